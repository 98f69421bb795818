from mcp.client.extension import advertise

from counterhand.serve.storefront import server as storefront
from counterhand.settings.loading import Settings
from tests.exports import product, shopify, variant

URI = "ui://storefront/cards.html"
ROWS = [
    product("Tee", name1="Color", value1="Red", name2="Size", value2="S", sku="R-S"),
    variant("tee", "Blue", value2="S", sku="B-S", quantity=0, price="22"),
    product("Red Tee", image="https://CDN.example:8443/a.jpg"),
]
CALLS = {
    "search_products": {"query": "tee", "in_stock_only": True},
    "get_product_details": {"sku": "R-S"},
    "find_similar_products": {"sku": "red-tee"},
}


def test_only_a_host_with_the_extension_gets_more_and_the_model_never_does(shop, connect):
    shop.publish(shopify(*ROWS))
    apps = advertise("io.modelcontextprotocol/ui", {"mimeTypes": ["text/html;profile=mcp-app"]})
    plain, drawing = (
        shop.storefront,
        connect(storefront.create_server(shop.home, Settings(), lambda: shop.now), extensions=[apps]),
    )
    assert {name for name, tool in drawing.tools().items() if tool.meta} == set(CALLS)
    for tool, given in CALLS.items():
        ours, theirs = (host.ask("call_tool", tool, given) for host in (plain, drawing))
        assert (ours.content, ours.structured_content) == (theirs.content, theirs.structured_content)
        assert "counterhand/sizes" not in (ours.meta or {})
        plainly = {"title": "S", "compare_at_price": None, "image_url": None}
        variants = theirs.meta["counterhand/sizes"]["tee"]["variants"]
        assert [each.pop("is_asked_for") for each in variants] == [True, False]
        assert variants == [
            {"sku": "R-S", "row": "Red", "status": "in_stock", "price": "20.00", **plainly},
            {"sku": "B-S", "row": "Blue", "status": "out_of_stock", "price": "22.00", **plainly},
        ]
    assert [[each.uri for each in host.ask("list_resources").resources] for host in (plain, drawing)] == [
        [],
        [URI],
    ]


def test_the_policy_follows_the_catalog_and_takes_nothing_but_hosts_from_it(shop):
    sly = (
        product("Sly", image="https://a.example;script-src*/b.jpg"),
        product("Wild", image="https://*.example/c"),
    )
    for rows, origins in (
        (sly, []),
        (ROWS, ["https://cdn.example:8443"]),
        ([product("Book", image="https://bücher.example/a.jpg")], ["https://xn--bcher-kva.example"]),
    ):
        shop.publish(shopify(*rows))
        (page,) = shop.storefront.ask("read_resource", URI).contents
        assert page.mime_type == "text/html;profile=mcp-app"
        assert page.meta["ui"]["csp"] == {"resourceDomains": origins}
        assert f"default-src 'none'; img-src {' '.join(origins) or repr('none')};" in page.text
