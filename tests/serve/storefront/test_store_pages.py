import pytest
from mcp import MCPError

from counterhand.core.errors import CounterhandError
from counterhand.ingest.pipeline.pages import import_pages
from counterhand.ingest.pipeline.source import Source
from tests.driving import snapshot_bytes
from tests.exports import product, shopify


def publish(shop, files):
    folder = shop.folder / "pages"
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return import_pages(shop.home, Source(folder))


def test_pages_appear_in_a_running_server_as_resources_and_a_tool(shop):
    assert "get_store_page" not in shop.storefront.tools()
    assert "There is no tool" in shop.storefront.error("get_store_page", name="returns")
    publish(shop, {"Size Guide.MD": "# Sizes\r\n\r\n    S: 36", "Größen.md": "Klein".encode("utf-16")})
    assert shop.storefront.tools()["get_store_page"].description.endswith("The pages: grössen, size-guide.")
    resources = shop.storefront.ask("list_resources").resources
    assert [resource.title for resource in resources] == ["Grössen", "Sizes"]
    texts = [shop.storefront.ask("read_resource", resource.uri).contents[0].text for resource in resources]
    assert texts == ["Klein", "# Sizes\n\n    S: 36"]
    assert shop.storefront.call("get_store_page", name="size guide")["content"] == texts[1]


def test_an_unknown_page_lists_the_pages(shop):
    publish(shop, {"returns.md": "Thirty days."})
    assert "The pages are: returns." in shop.storefront.error("get_store_page", name="../counterhand.toml")
    for uri in ("pages://absent", "file:///etc/hosts"):
        with pytest.raises(MCPError, match="There is no") as raised:
            shop.storefront.ask("read_resource", uri)
        assert raised.value.code == -32602


def test_what_a_browser_would_not_show_is_not_published(shop):
    report = publish(
        shop,
        {
            "returns.md": "---\nauthor: secret\n---\n# Returns\u200b\n<!-- secret -->Thirty days.",
            "sale.md": '---\n\n# not ready\n"draft": true\n---\nsecret',
            "costs.xlsx": "secret",
        },
    )
    assert (report.names, report.drafts) == (["returns"], 1)
    assert report.notes.render() == ["Not pages, or copies of Markdown ones, so not published: costs.xlsx."]
    assert shop.storefront.call("get_store_page", name="returns")["content"] == "# Returns\nThirty days."
    assert b"secret" not in snapshot_bytes(shop.home)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "has no Markdown files"),
        ({"a.md": ""}, "a.md is empty"),
        ({"a b.md": "x", "a-b.md": "y"}, 'page name "a-b"'),
        ({"a.md": "x" * 1_000_001}, "larger than the limit"),
        ({"a.md": "---\ndraft: true\n---\nx"}, "nothing is published"),
    ],
)
def test_a_bad_folder_names_its_cause(shop, files, cause):
    with pytest.raises(CounterhandError, match=cause):
        publish(shop, files)


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("shipping cost", "delivery"),
        ("Versandkosten", "delivery"),
        ("can I get a refund", "faq"),
        ("our story", "about"),
    ],
)
def test_a_search_about_the_shop_points_to_its_page(shop, query, name):
    shop.publish(shopify(product("Slip", body="No slipping. Low cost. Can get wet. A story.")))
    pages = {"delivery.md": "# Delivery", "faq.md": "# Questions\n\n## Returns\n", "about.md": "# Our story"}
    publish(shop, pages)
    page = shop.search(query)
    assert f'get_store_page with the name "{name}"' in page["note"]
    assert page["corrected_query"] is None
    assert all(hit["exact"] for hit in page["results"])


def test_with_no_such_page_a_search_says_so_and_still_finds_products(shop):
    shop.publish(shopify(product("Cargo Bike"), product("Costume", body="Low cost.")))
    page = shop.search("shipping cost")
    assert (page["results"], page["note"]) == ([], "The shop has published no page on shipping here.")
    page = shop.search("delivery bike")
    assert page["results"][0]["name"] == "Cargo Bike"
    assert "no page" not in page["note"]


FAQ = """# Questions

## Orders

**Do you gift wrap?**

Yes, in brown paper, for 3.00.

Can I change my order?
Until it is packed.

## Care

Wash wool by hand. Dry a [jumper](https://shop.example/wrap) flat.
"""
VISIT = "# Visit us\n\n12 Mill Lane, Kendal.\n\n## When\n\nTuesday to Saturday, 9 to 5."


@pytest.mark.parametrize(
    ("query", "page", "ending"),
    [
        ("gift wrapping", "faq", "**Do you gift wrap?**\nYes, in brown paper, for 3.00."),
        ("can I change an order?", "faq", "Until it is packed."),
        ("how do I wash a sweater", "faq", "flat."),
        ("jumpr", "faq", "flat."),
        ("when are you open?", "visit-us", "9 to 5."),
        ("Öffnungszeiten", "visit-us", "9 to 5."),
        ("where are you", "visit-us", "Kendal."),
    ],
)
def test_a_question_finds_the_passage_that_answers_it(shop, query, page, ending):
    publish(shop, {"faq.md": FAQ, "visit-us.md": VISIT})
    best = shop.storefront.call("search_store_pages", query=query)["results"][0]
    assert (best["page"], best["passage"][-len(ending) :]) == (page, ending)


def test_with_no_passage_the_pages_are_named_and_a_long_page_is_cut(shop):
    publish(shop, {"terms.md": "Plain words. " * 5000 + "\n\n" + "x" * 5000})
    found = shop.storefront.call("search_store_pages", query="do you do plumbing")
    assert (found["results"], found["pages"]) == ([], ["terms"])
    found = shop.storefront.call("search_store_pages", query="plain", limit=10)
    assert found["truncated"]
    assert max(len(each["passage"]) for each in found["results"]) <= 800


def test_a_product_search_points_to_a_passage_that_answers_better(shop):
    shop.publish(
        shopify(product("Handlebar Tape", body="Easy to wrap, and a fine gift."), product("Wool Hat"))
    )
    publish(shop, {"faq.md": FAQ})
    page = shop.search("gift wrap")
    assert page["results"] == []
    assert 'the name "faq"' in page["note"]
    assert "in brown paper" in page["note"]
    assert shop.search("wool")["note"] is None


def test_html_and_text_pages_keep_their_structure_and_lose_what_a_browser_hides(shop, tmp_path):
    (folder := tmp_path / "pages").mkdir()
    (folder / "Size Guide.HTML").write_text(
        "<!doctype html><title>SECRET</title><script>SECRET</script><body><nav>SECRET</nav><h1>Sizes "
        "&amp; fit</h1>"
        "<!-- SECRET --><p hidden>SECRET</p><p style='display:none'>SECRET</p>"
        "<table><tr><td>Size<td>Chest<tr><td>M<td>96</table>"
        "<p><a href='https://shop.example/fit'>More</a> <a href='javascript:SECRET'>Close</a></p>"
    )
    (folder / "returns.txt").write_text("Within 30 days.\n")
    (folder / "sale.md").write_text("---\ndraft: true\n---\nSECRET")
    (folder / "sale.html").write_text("<p>SECRET</p>")
    assert import_pages(shop.home, Source(folder)).names == ["returns", "size-guide"]
    page = shop.storefront.call("get_store_page", name="size-guide")
    assert page["title"] == "Sizes & fit"
    assert "| M | 96 |\n\n[More](https://shop.example/fit) Close" in str(page).replace("\\n", "\n")
    assert b"SECRET" not in snapshot_bytes(shop.home)
    (folder / "deep.html").write_text("<div>" * 3000 + "text")
    with pytest.raises(CounterhandError, match="past the limit for HTML"):
        import_pages(shop.home, Source(folder))
