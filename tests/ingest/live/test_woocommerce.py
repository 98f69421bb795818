from datetime import UTC, datetime, timedelta

from tests.driving import home_bytes
from tests.ingest.live.made_up_shop import JACKET, MUG, TODAY, Order, gmt, made_orders
from tests.orders_shop import causes


def test_drafts_passwords_the_trash_and_shared_stock(woocommerce, shop, books):
    api = woocommerce.api
    jacket, mug, teapot = api.products
    teapot.update(status="publish", post_password="canary")
    jacket.update(sku="JACKET")
    jacket["attributes"].append(
        {"name": "Supplier", "visible": False, "variation": False, "options": ["Ashgrove"]}
    )
    small, medium, large = jacket["variations"]
    small.update(sku="JACKET", manage_stock="parent", stock_quantity=1)
    medium.update(attributes=[], date_on_sale_to_gmt="2026-06-15T11:59:59", sale_price="50")
    large.update(status="private")
    api.orders[0]["status"] = "checkout-draft"
    woocommerce.published()
    assert shop.variants("JACKET") == [("S", "90.00", "low_stock"), ("Any Size", "95.00", "out_of_stock")]
    shop.now -= timedelta(seconds=1)
    assert shop.variants("JACKET")[1][1] == "50.00"
    assert (shop.lacks("POT"), shop.found("Ashgrove"), len(books.listed())) == (True, [], 11)
    assert b"canary" not in home_bytes(woocommerce.home)
    api.touch(mug, status="trash")
    api.touch(api.orders[0], status="processing")
    woocommerce.published()
    assert (shop.lacks("MUG"), len(books.listed())) == (True, 12)


def test_a_refund_changes_the_orders_date_but_deleting_it_waits_for_the_daily_check(woocommerce, books):
    api = woocommerce.open(
        [Order(1, TODAY - timedelta(days=9), [(MUG, MUG.variants[0], 2), (JACKET, JACKET.variants[0], 1)])]
    )
    woocommerce.published()
    line = {
        "quantity": -1,
        "total": "-90.00",
        "total_tax": "-4.50",
        "meta_data": [{"key": "_refunded_item_id", "value": "11"}],
    }
    refund = {
        "id": 2,
        "amount": "94.50",
        "reason": "",
        "date_created_gmt": gmt(TODAY - timedelta(days=1)),
        "line_items": [line],
    }
    api.touch(api.orders[0], refunds=[refund])
    woocommerce.published()
    assert books.by("product", "returns") == {"MUG": ["0.00"], "Rain Jacket": ["90.00"]}
    assert (books.get(1)["status"], books.totals()["tax"]) == ("shipped", "1.25")
    api.orders[0].update(date_modified_gmt=gmt(datetime.now(UTC) - timedelta(hours=1)))
    woocommerce.published(force=True)
    api.orders[0]["refunds"] = []
    assert woocommerce.round() == ("unchanged", "unchanged")
    woocommerce.published(force=True)
    assert books.totals()["returns"] == "0.00"


def test_fees_failed_payments_free_shipping_and_a_plugins_status(woocommerce, books):
    with_fee, failed, free_shipping, _, custom = woocommerce.api.orders[:5]
    with_fee.update(fee_lines=[{"id": 9, "name": "Gift wrap", "total": "3.00"}], total="34.25")
    failed.update(status="failed", date_paid_gmt=None, date_completed_gmt=None)
    free_shipping["coupon_lines"] = [{"code": "ship", "free_shipping": True}]
    custom["status"] = "packed"
    woocommerce.published()
    assert books.get(1001)["profit"] == "13.38"
    assert [causes(books.get(n)) for n in (1002, 1003)] == [["payment_failed"], []]
    assert books.get(1005)["status"] == "unknown"
    assert '"packed"' in str(woocommerce.orders.warnings)


def test_orders_deleted_during_the_read_make_it_miss_no_other(woocommerce, books):
    api = woocommerce.open(made_orders(210))

    def delete_some(route, query):
        if route == "orders" and query["offset"] == "99" and len(api.orders) == 210:
            del api.orders[:5]

    api.before = delete_some
    woocommerce.published()
    assert books.summary()["orders_count"] == 210


def test_a_server_that_ignores_paging_is_refused(woocommerce):
    api = woocommerce.open(made_orders(110))
    api.before = lambda route, query: query.update(offset=0)
    assert woocommerce.round()[1] == "failed"
    assert "does not page its orders" in woocommerce.orders.message


def test_an_older_version_is_asked_for_each_products_variations_and_each_orders_refunds(
    woocommerce, shop, books
):
    woocommerce.api.has_shop_wide_lists = False
    woocommerce.published()
    assert len(shop.variants("rain-jacket")) == 3
    assert [payment["status"] for payment in books.get(1003)["payments"]] == ["succeeded", "refunded"]


def test_an_order_from_the_database_is_replaced_though_a_plugin_renumbers_it(woocommerce, books):
    order = woocommerce.open(made_orders(1)).orders[0]
    order["number"] = "INV-7"
    books.order(id=1001, created_at=order["date_created_gmt"])
    books.order(id=77)
    books.publish(outlet="woocommerce")
    woocommerce.published()
    assert sorted(books.listed()) == ["77", "INV-7"]
    assert "from a shop database, are kept beside" in str(woocommerce.orders.warnings)


def test_an_order_that_cannot_be_read_is_reported_until_it_can(woocommerce, books):
    woocommerce.published()
    woocommerce.api.touch(order := woocommerce.api.orders[0], total="lots")
    woocommerce.published()
    assert 'order "1001" (total is not' in str(woocommerce.orders.warnings)
    woocommerce.api.touch(order, total="31.25")
    woocommerce.published()
    assert (woocommerce.orders.warnings, books.get(1001)["total"]) == ([], "31.25")
