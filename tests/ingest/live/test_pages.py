"""Pages from a linked shop and from web addresses."""

import pytest

from counterhand.ingest.pipeline.live.linking import link_shop
from counterhand.owner.sync.rounds import run_round
from counterhand.settings.loading import load_settings
from tests.driving import run, snapshot_bytes


def link_and_sync(linked):
    section = dict(linked.api.settings[linked.platform])
    address = section.pop("shop", None) or section.pop("url")
    report = link_shop(linked.home, linked.platform, address, section, linked.api.sleep)
    steps = run_round(linked.home, load_settings(linked.home), sleep=linked.api.sleep).steps
    return report.readable, {step.name: step.state for step in steps}.get("pages")


def page_names(shop):
    return [each.name for each in shop.storefront.ask("list_resources").resources]


def test_shopify_gives_its_policies_and_public_pages(shopify, shop):
    assert link_and_sync(shopify) == (["products", "orders"], None)
    shopify.api.scopes |= {"read_legal_policies", "read_online_store_pages"}
    shopify.api.policies = [{"type": "REFUND_POLICY", "title": "Refunds", "body": "<p>Thirty days.</p>"}]
    page = {"title": "FAQ", "body": "<p>SECRET</p>", "isPublished": True}
    shopify.api.pages = [
        page | {"handle": "faq", "body": "<h2>Gift wrap?</h2><p>Free.</p>"},
        page | {"handle": "draft", "isPublished": False},
        page | {"handle": "wholesale", "metafield": {"value": "1"}},
        page | {"handle": "contact", "body": ""},
    ]
    assert link_and_sync(shopify) == (["products", "orders", "pages"], "published")
    assert page_names(shop) == ["faq", "refund-policy"]
    assert (
        shop.storefront.call("get_store_page", name="refund-policy")["content"] == "# Refunds\n\nThirty days."
    )
    assert b"SECRET" not in snapshot_bytes(shop.home)


def test_woocommerce_gives_the_pages_that_a_visitor_can_read(woocommerce, shop):
    def page(slug, html, *, protected=False):
        return {
            "slug": slug,
            "title": {"rendered": "Q &amp; A"},
            "content": {"rendered": html, "protected": protected},
        }

    pages = [
        page("faq", "<p>We wrap gifts.</p>"),
        page("trade", "<p>SECRET</p>", protected=True),
        page("cart", '<div class="wp-block-woocommerce-cart">Your cart is empty</div>'),
    ]
    woocommerce.api.before = lambda route, _: pages if route == "/wp-json/wp/v2/pages" else None
    assert link_and_sync(woocommerce) == (["products", "orders", "pages"], "published")
    assert page_names(shop) == ["faq"]
    assert shop.storefront.call("get_store_page", name="faq")["title"] == "Q & A"
    assert not any(each.headers["Authorization"] for each in woocommerce.web.asked if "wp/v2" in each.path)


def test_linking_does_not_replace_the_owners_own_pages(shopify, shop):
    (folder := shop.folder / "pages").mkdir()
    (folder / "mine.md").write_text("Mine.")
    run("import", "pages", folder)
    shopify.api.scopes.add("read_legal_policies")
    shopify.api.policies = [{"type": "REFUND_POLICY", "title": "Refunds", "body": "Thirty days."}]
    assert link_and_sync(shopify) == (["products", "orders"], None)


def test_sync_refreshes_pages_that_were_imported_by_address(shop, web):
    def sync():
        return run_round(shop.home, load_settings(shop.home), sleep=lambda _: None).steps[0].state

    def serve(text):
        html = f"<nav>Menu {len(web.asked)}</nav><main><h1>Visit</h1><p>{text}</p></main>".encode("cp1252")
        web.answer = lambda _: (200, {"Content-Type": "text/html; charset=windows-1252"}, html)

    serve("Café open at 9.")
    done = run("import", "pages", f"{web.url}/pages/visit-us?x=1", f"{web.url}/de/visit-us.html")
    assert "visit-us, visit-us-2" in done.stdout
    assert "sync will refresh them" in done.stdout
    serve("Café open at 9.")
    assert sync() == "unchanged"
    serve("Café open at 10.")
    assert sync() == "published"
    web.answer = lambda _: (404, {}, b"")
    assert sync() == "failed"
    assert shop.storefront.call("get_store_page", name="visit-us")["content"] == "# Visit\n\nCafé open at 10."


@pytest.mark.parametrize(
    ("kind", "body", "cause"),
    [
        ("application/pdf", "%PDF", "not HTML"),
        ("text/html", '<form action="/password">Soon</form>', "behind a password"),
    ],
)
def test_an_address_that_gives_no_page_is_refused(web, kind, body, cause):
    web.answer = lambda _: (200, {"Content-Type": kind}, body)
    assert cause in run("import", "pages", f"{web.url}/faq").stderr
