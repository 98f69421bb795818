"""What shoppers wanted, from real calls."""

from mcp.types import ElicitResult
from playwright.sync_api import expect

from tests.driving import run
from tests.exports import product, shopify, variant
from tests.owner.report.driving import report, summary
from tests.shoppers.driving import CREATE, JACKET

SHIRTS = shopify(
    product("Linen Overshirt", name1="Size", value1="S", sku="LO-S", quantity=0),
    variant("linen-overshirt", "M", sku="LO-M", quantity=0),
    product("Wool Overshirt"),
    product("Cap", quantity=0),
)


def test_it_tells_what_shoppers_could_not_find_or_buy(alerts):
    alerts.waiting("ann", "bo")
    host = alerts.shopper("cy")
    for query in ("Piano", "piano ", "jacket", "harp"):
        host.call("search_products", query=query)
    for sku, size in (("jacket", "M"), ("CAP1", None), ("CAP1", None), ("jacket", "S")):
        host.call("check_product_availability", sku=sku, size=size)
    told = summary()
    assert [(each["query"], each["searches"]) for each in told["empty_searches"]] == [
        ("piano", 2),
        ("harp", 1),
    ]
    assert [(e["name"], e["waiting"], e["checks"]) for e in told["sold_out"]] == [
        ("Jacket (M)", 2, 1),
        ("Cap 1", 0, 2),
    ]
    assert told["totals"]["writes"] == 2
    alerts.stock(caps=5)
    assert [each["sku"] for each in summary()["sold_out"]] == ["J-M"]


def test_searches_and_every_kind_of_press_count_as_demand(hosting):
    hosting.shop.publish(SHIRTS)
    hosting.settings["http"]["public_browsing"] = True
    server = hosting.serve()
    for _ in range(8):
        server.call(None, arguments={"query": "linen overshirt"})
    server.call(None, arguments={"query": "linen overshirts", "in_stock_only": True})
    server.call(None, arguments={"query": "overshirt"})
    server.call(None, "get_product_details", {"sku": "cap"})
    assert server.post(None, CREATE, {"sku": "LO-M"}).status_code == 401
    server.call(server.token("bo"), CREATE, {"sku": "LO-M"}, can_ask=False)
    server.create(server.token("cy"), {"sku": "LO-S"})
    told = summary()
    names = ("name", "searches", "checks", "alert_requests", "waiting", "unconfirmed", "variants")
    assert [[row[name] for name in names] for row in told["sold_out"]] == [
        ["Linen Overshirt", 9, 0, 3, 1, 1, ["M", "S"]],
        ["Cap", 0, 1, 0, 0, 0, []],
    ]
    assert (told["totals"]["calls"], told["refusals"]) == (14, {"not_signed_in": 1})


def test_a_press_is_one_call_and_a_no_is_a_refusal(alerts):
    alerts.waiting("ann")
    host = alerts.shopper("bo", answer=ElicitResult(action="decline"))
    host.error(CREATE, **JACKET)
    host.ask("read_resource", "ui://storefront/cards.html")
    told = summary()
    assert [(row["tool"], row["calls"], row["refusals"], row["writes"]) for row in told["tools"]] == [
        (CREATE, 2, 1, 2)
    ]
    assert (told["totals"]["calls"], told["refusals"]) == (2, {"declined": 1})


def test_sizes_that_are_not_offered_are_listed(alerts):
    host = alerts.shopper()
    host.error("check_product_availability", sku="jacket", size="extra large")
    host.error(CREATE, sku="jacket", size="XL")
    assert [(row["name"], row["size"], row["times"]) for row in summary()["sizes_not_offered"]] == [
        ("Jacket", "XL", 2)
    ]


def test_only_what_is_not_sold_is_to_be_stocked(alerts):
    host = alerts.shopper()
    host.call("search_products", query="jacket", max_price=5)
    host.call("search_products", query="Tent", max_price=5)
    host.call("search_products", query="tents")
    told = summary()
    assert [(row["query"], row["searches"]) for row in told["empty_searches"]] == [("tents", 2)]
    assert [(row["query"], row["filters"]) for row in told["filtered_searches"]] == [
        ("jacket", "max_price=5")
    ]


def test_what_to_do_comes_first_and_fits_a_phone(alerts, page, tmp_path):
    alerts.waiting("ann")
    report("--html", file := tmp_path / "report.html")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(file.as_uri())
    expect(page.locator("h2").first).to_have_text("Most wanted, and sold out")
    cells = page.locator("section").first.locator("td")
    expect(cells.first).to_have_text("Jacket (M)")
    for box in (cell.bounding_box() for cell in cells.all()):
        assert box["x"] + box["width"] <= 360
        assert box["y"] < 700


def test_only_an_earlier_report_is_overwritten(alerts, tmp_path):
    for _ in range(2):
        assert report("--html", tmp_path / "report.html").exit_code == 0
    (mine := tmp_path / "index.html").write_text("<title>My shop</title>")
    assert "is not a report" in run("report", "--html", mine).stderr
    assert mine.read_text() == "<title>My shop</title>"


def test_a_sold_out_top_hit_is_wanted_and_a_missing_size_is_one(alerts, shop, tmp_path):
    shop.publish(
        shopify(
            product("Linen Overshirt Natural", name1="Size", value1="S", sku="LO-S", quantity=0),
            product("Wool Overshirt", body="Warmer than linen.", name1="Size", value1="S", sku="WO-S"),
        )
    )
    host = alerts.shopper("cy")
    assert host.call("search_products", query="linen overshirt")["results"][0]["status"] == "out_of_stock"
    host.call("search_products", query="wool overshirt", size="XXL")
    host.call("search_products", query="wool overshirt", size="S", max_price=1)
    told = summary()
    assert [(each["sku"], each["searches"]) for each in told["sold_out"]] == [("LO-S", 1)]
    assert [(each["name"], each["size"]) for each in told["sizes_not_offered"]] == [("Wool Overshirt", "XXL")]
    assert [(each["filters"], each["searches"]) for each in told["filtered_searches"]] == [
        ("size=S, max_price=1", 1)
    ]
    report("--html", page := tmp_path / "report.html")
    assert "No mail is set up, so waiting shoppers cannot be told." in page.read_text()
