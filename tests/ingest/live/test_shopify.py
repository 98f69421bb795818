import os
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from counterhand.ingest.pipeline.live.shops import LiveShops
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.sources.shopify import admin_queries
from counterhand.serve.storefront.server import create_server
from counterhand.snapshots.manifest import is_published
from counterhand.snapshots.orders.storage import ORDERS
from tests.driving import COMMAND, home_bytes
from tests.ingest.live.made_up_shop import (
    JACKET,
    MUG,
    TODAY,
    Order,
    Product,
    Variant,
    iso,
    level,
    made_orders,
    money,
    orders_export,
)
from tests.ingest.live.shopify_stand_in import CLIENT_ID, LASTING_TOKEN, SECRET, checked
from tests.orders_shop import causes

QUERIES = {name: text for name, text in vars(admin_queries).items() if str(text).startswith("query ")}
MUGS = (MUG, MUG.variants[0], 2)
SMALL_JACKET = (JACKET, JACKET.variants[0], 1)


def days_ago(days):
    return TODAY - timedelta(days=days)


def refund_line(order, at, quantity, amount, tax):
    line = {"id": order["lineItems"][at]["id"]}
    return {"quantity": quantity, "lineItem": line, "subtotalSet": money(amount), "totalTaxSet": money(tax)}


def test_every_query_is_valid_on_the_published_schema_and_a_misspelt_one_is_not():
    assert {name: checked(query)[1] for name, query in QUERIES.items()} == {name: [] for name in QUERIES}
    assert (
        "Cannot query field 'totalPrize'"
        in checked(admin_queries.ORDERS.replace("totalPriceSet", "totalPrize"))[1][0]
    )


def test_every_query_runs_and_nested_lists_are_read_to_their_end(shopify, shop, books):
    socks = Product(
        40, "Socks", "Socks", [Variant(100 + n, f"SOCK-{n}", "4.00", f"No. {n}") for n in range(25)]
    )
    order = Order(1, days_ago(9), [(socks, variant, 1) for variant in socks.variants])
    order.refund = 48 + order.shipping
    api = shopify.open([order], [socks])
    api.products[0]["variants"][24]["inventoryItem"]["inventoryLevels"] = [level(0)] * 6 + [level(2)]
    api.orders[0]["refunds"][0] |= {
        "refundLineItems": [refund_line(api.orders[0], at, 1, 4, 0) for at in range(12)],
        "refundShippingLines": [{"subtotalAmountSet": money(n), "taxAmountSet": money(0)} for n in (1, 1, 3)],
    }
    shopify.published()
    assert shop.variants("socks")[24] == ("No. 24", "4.00", "low_stock")
    assert books.get(1)["items_count"] == 25
    assert (books.totals()["returns"], books.totals()["shipping"]) == ("48.00", "0.00")
    assert books.by("variant", "returns")["SOCK-11"] == ["4.00"]
    api.touch(api.products[0])
    shopify.published()
    api.touch(api.orders[0])
    api.scopes |= {"read_legal_policies", "read_online_store_pages"}
    shopify.published(force=True)
    with LiveShops(shop.home, shopify.settings, sleep=api.sleep) as live:
        live.read_anew("shopify")
    with LiveShops(shop.home, shopify.settings, sleep=api.sleep) as live:
        assert live.pages(Source("shopify")) == []
    assert set(api.operations) == {checked(query)[0].definitions[0].name.value for query in QUERIES.values()}


def test_only_stock_that_sells_online_and_published_variants_reach_shoppers(shopify, shop, books):
    small, _, large = shopify.api.products[0]["variants"]
    small["inventoryItem"]["inventoryLevels"] = [level(1), level(50, online=False)]
    large["publishedStatus"] = "unpublished"
    shopify.api.products[1]["onlineStoreUrl"] = None
    shopify.published()
    assert shop.variants("rain-jacket") == [("S", "90.00", "low_stock"), ("M", "95.00", "out_of_stock")]
    assert shop.lacks("MUG")
    assert books.server.call("get_product", sku="J-S")["stock"] == 51
    link = shop.storefront.call("get_checkout_link", items=[{"sku": "J-S"}])
    assert link["url"] == "https://shop.example/cart/11:1"


def test_without_the_scope_for_locations_shopifys_own_total_is_used(shopify, shop):
    shopify.api.scopes.remove("read_locations")
    shopify.api.products[0]["variants"][0].update(sellableOnlineQuantity=1, inventoryQuantity=51)
    shopify.published()
    assert shop.availability("J-S")["status"] == "low_stock"
    assert "read_locations" in str(shopify.orders.warnings)
    shopify.published()


def test_a_stock_level_a_cost_and_a_deletion_are_seen_in_the_next_round(shopify, shop, books):
    api = shopify.api
    shopify.published()
    assert books.get(1003)["profit"] is None
    small, _, large = api.products[0]["variants"]
    api.touch(small["inventoryItem"]["inventoryLevels"][0], quantities=[{"name": "available", "quantity": 8}])
    shopify.published()
    assert shop.availability("J-S")["status"] == "in_stock"
    small["inventoryItem"]["inventoryLevels"] = [level(8)]
    api.touch(large["inventoryItem"], unitCost={"amount": "50.00"})
    deleted = {"id": "gid://shopify/BasicEvent/1", "action": "destroy", "subjectType": "PRODUCT"}
    api.events.append(deleted | {"subjectId": api.products.pop(2)["id"], "createdAt": iso(datetime.now(UTC))})
    shopify.published()
    assert books.get(1003)["profit"] is not None
    assert "POT" in books.server.error("get_product", sku="POT")


def test_more_changes_than_one_answer_holds_make_it_read_all(shopify, shop):
    api = shopify.open(
        [], [Product(n, f"Cup {n}", "Cups", [Variant(n, f"C{n}", "3.00")]) for n in range(1, 8)]
    )
    api.is_cost_linear = True
    shopify.round()
    for product in api.products:
        api.touch(product, vendor="Osier")
    shopify.round()
    assert shop.storefront.call("search_products", brand="Osier")["matched_count"] == 7


def test_it_is_paced_by_the_reported_cost_and_waits_out_a_throttle(shopify, books):
    api = shopify.open(made_orders(200))
    shopify.published()
    assert (api.throttled, api.operations.count("Orders")) == (0, 4)

    def take_all_points(name):
        api.before, api.points = lambda _: None, 0

    api.before, api.throttled = take_all_points, 0
    shopify.published()
    assert api.throttled


def test_pages_shrink_until_a_query_is_cheap_enough(shopify, books):
    shopify.api.is_cost_linear = True
    shopify.published()
    assert len(books.listed()) == 12


def test_an_expired_token_is_renewed_midway_but_a_lasting_one_cannot_be(shopify, books):
    api = shopify.api
    api.before = lambda name: api.tokens.clear() if api.operations.count("Orders") == 1 else None
    shopify.published()
    assert [asked.path for asked in shopify.web.asked].count("/admin/oauth/access_token") == 2
    api.settings["shopify"] = {"shop": shopify.web.url, "token": LASTING_TOKEN}
    assert shopify.round() == ("failed", "failed")
    assert "does not accept the credentials" in shopify.orders.message
    api.tokens.add(LASTING_TOKEN)
    shopify.published()


@pytest.mark.parametrize(
    ("scope", "states"),
    [
        ("read_orders", ("published", "failed")),
        ("read_inventory", ("failed", "published")),
        ("read_products", ("failed", "published")),
    ],
)
def test_a_missing_scope_is_named_and_the_rest_is_read(shopify, scope, states):
    shopify.api.scopes.remove(scope)
    assert shopify.round() == states
    assert f"needs the scope {scope}" in (shopify.products, shopify.orders)[states.index("failed")].message
    shopify.api.scopes.add(scope)
    shopify.published()


def test_protected_data_that_is_withheld_is_explained(shopify, books):
    shopify.api.withheld = {"orders"}
    assert shopify.round() == ("published", "failed")
    assert "protected customer data" in shopify.orders.message
    shopify.api.withheld = {"email", "phone"}
    shopify.published()
    assert "returning customers are not told apart" in str(shopify.orders.warnings)
    assert books.totals()["orders"] == 12


def test_sixty_days_are_explained_outlive_the_window_and_are_extended_by_an_export(shopify, books):
    orders = [Order(n, days_ago(days), [MUGS], buyer=1) for n, days in enumerate((300, 90, 55, 5), 1)]
    api = shopify.open(orders)
    api.scopes.remove("read_all_orders")
    shopify.published()
    assert "only the last 60 days" in str(shopify.orders.warnings)
    assert "--add" in str(shopify.orders.warnings)
    books.publish(export := books.file("old.csv", orders_export(orders[:3])), adds=True)
    assert (books.totals()["orders"], books.totals()["returning_orders"]) == (4, 3)
    assert books.get(1)["profit"] == "10.38", "An export's lines take their costs from the live products."
    assert books.get(3)["payments"], "The shop's fuller copy stays."
    # Order 3 ages out of sight, and a later export shows its refund.
    api.touch(api.orders[2], processedAt=iso(days_ago(61)))
    shopify.published()
    api.orders[2]["createdAt"] = iso(days_ago(61))
    orders[2].created_at, orders[2].refund = days_ago(61), orders[2].total
    export.write_text(orders_export(orders[2:3]))
    books.publish(export, adds=True)
    shopify.published(force=True)
    assert not shopify.orders.warnings
    assert (len(books.listed()), books.get(3)["status"]) == (4, "refunded")


def test_what_only_the_api_knows(shopify, books):
    orders = [Order(n, days_ago(20), [MUGS, SMALL_JACKET]) for n in range(1, 8)]
    orders[0].refund = orders[1].refund = 90
    returned, with_tax_inside, stuck, untracked, free_delivery, sold_out, trial = shopify.open(orders).orders
    returned["refunds"][0]["refundLineItems"] = [refund_line(returned, 1, 1, 90, 0)]
    with_tax_inside.update(taxesIncluded=True, totalPriceSet=money(120), totalTaxSet=money(23))
    with_tax_inside["transactions"][0]["amountSet"] = money(120)
    with_tax_inside["refunds"][0]["refundLineItems"] = [refund_line(with_tax_inside, 1, 1, 90, 18)]
    stuck["fulfillments"][0]["events"] = [{"status": "IN_TRANSIT", "happenedAt": iso(days_ago(9))}]
    stuck["transactions"][0]["fees"] = [{"amount": {"amount": "3.10", "currencyCode": "USD"}}]
    untracked["fulfillments"][0]["events"] = [{"status": "LABEL_PRINTED", "happenedAt": iso(days_ago(19))}]
    free_delivery.update(discountCodes=["SHIP"], totalDiscountsSet=money(5))
    free_delivery["shippingLine"]["discountedPriceSet"] = money(0)
    sold_out.update(cancelledAt=iso(days_ago(19)), cancelReason="INVENTORY")
    trial["test"] = True
    shopify.published()
    assert [causes(books.get(n)) for n in (3, 4, 5, 6)] == [
        ["stuck_in_delivery"],
        [],
        [],
        ["refund_not_arrived", "out_of_stock_cancel"],
    ]
    assert (books.get(3)["profit"], books.get(4)["profit"]) == ("57.28", "60.38")
    assert (books.get(5)["discount"], books.get(5)["delivery_cost"]) == ("0.00", "0.00")
    assert books.totals()["orders"] == 6
    day = f"{days_ago(17):%Y-%m-%d}"
    # The jacket came back twice, for 90 and for 72 without its tax, and its cost of 40 with it.
    returns = books.by("product", "returns", "gross_profit", since=day, until=day)
    assert returns["Rain Jacket"] == ["162.00", "-82.00"]
    # A scan changes no date of the order's, so the daily check asks about parcels under way.
    stuck["fulfillments"][0]["deliveredAt"] = iso(days_ago(1))
    shopify.published(force=True)
    assert causes(books.get(3)) == []


def test_a_killed_first_read_leaves_no_buyer_on_disk_and_resumes(shopify, books, tmp_path):
    api = shopify.open(made_orders(60))
    (scratch := tmp_path / "scratch").mkdir()
    variables = {
        "SHOPIFY__SHOP": shopify.web.url,
        "SHOPIFY__CLIENT_ID": CLIENT_ID,
        "SHOPIFY__CLIENT_SECRET": SECRET,
    }
    environment = {f"COUNTERHAND_{name}": value for name, value in variables.items()}

    def kill_at_the_second_page(name):
        if api.operations.count("Orders") == 2:
            process.kill()

    api.before, api.has_limit = kill_at_the_second_page, False
    command = [*COMMAND, "import", "orders", "shopify"]
    with subprocess.Popen(command, env=os.environ | environment | {"TMPDIR": str(scratch)}) as process:
        assert process.wait(60) < 0
    assert not is_published(shopify.home, ORDERS)
    assert b"canary" not in home_bytes(tmp_path).lower()
    api.before, first_page = lambda _: None, api.orders[0]
    first_page["name"] = "#read-again"
    shopify.published()
    assert (books.summary()["orders_count"], books.get(1001)["id"]) == (60, "1001")


def test_orders_that_a_lost_scope_hides_are_not_taken_as_deleted(shopify, books):
    shopify.open(made_orders(10, days=80))
    shopify.published()
    shopify.api.scopes.remove("read_all_orders")
    shopify.published(force=True)
    assert len(books.listed()) == 10


def test_tracking_is_read_only_while_buyers_may_see_their_orders(shopify, shop, connect, monkeypatch):
    api = shopify.open([order := Order(1, days_ago(2), [MUGS])])
    shopify.published()
    assert b"CANARY123456" not in home_bytes(shop.home)
    api.settings["shoppers"] = {"order_status": True}
    shopify.published()
    monkeypatch.setenv("STOREFRONT_SHOPPER_ID", "buyer")
    monkeypatch.setenv("STOREFRONT_SHOPPER_EMAIL", order.email)
    (mine,) = connect(create_server(shop.home, shopify.settings)).call("list_my_orders")["orders"]
    assert "CANARY123456" in str(mine)
