"""Each kind of fact comes from the best copy that records it, and a line keeps its first cost."""

import pytest

from counterhand.ingest.history.file import history_path
from counterhand.ingest.history.resolving import Resolver
from counterhand.ingest.history.store import read_history
from counterhand.settings.loading import Settings
from tests.ingest.history.driving import ETSY_ITEMS, ETSY_ORDERS, WITH_IDS, mug_costing, mugs, sheet
from tests.ingest.sources.shopify.order_exports import export, transactions
from tests.orders_shop import causes

MARCH, DECEMBER = export(mugs(1, "200", "2026-03-10")), export(mugs(2, "20", "2025-12-10"))


def test_payments_stay_when_a_later_export_comes_without_them(owner):
    twice = transactions((1, "sale", "success", "20"), (1, "sale", "success", "20"))
    owner.imports(export(mugs(1, "20", Fulfillment_Status="unfulfilled")), "--transactions", twice)
    owner.imports(export(mugs(1, "20"), mugs(2, "20")), "--add")
    order = owner.call("get_order", order_id="1")
    assert (order["status"], len(order["payments"]), causes(order)) == ("shipped", 2, ["double_charge"])
    assert not [gap for gap in order["data_gaps"] if "payments" in gap]


def test_each_months_payments_add_up_and_none_is_counted_twice(owner):
    sale, refund = transactions((1, "sale", "success", "20")), transactions((1, "refund", "success", "5"))
    for payments in (sale, refund.replace("06-14", "07-20"), sale.replace(" -0400", "")):
        owner.imports(export(mugs(1, "20")), "--transactions", payments, "--add")
    order = owner.call("get_order", order_id="1")
    assert [payment["status"] for payment in order["payments"]] == ["succeeded", "refunded"]


@pytest.mark.parametrize("files", [(ETSY_ORDERS, ETSY_ITEMS), (ETSY_ITEMS, ETSY_ORDERS)])
def test_etsys_two_files_give_one_at_a_time_what_they_give_together(owner, files):
    def figures():
        report = owner.call("sales_report", group_by="product")
        return report["totals"], report["groups"], report["data_gaps"]

    owner.imports(ETSY_ORDERS, ETSY_ITEMS)
    together = figures()
    assert (together[0][0]["total_sales"], len(together[1])) == ("48.00", 3)
    owner.imports(files[0])
    owner.imports(files[1], "--add")
    assert figures() == together


def profit(owner, order_id):
    return owner.call("get_order", order_id=order_id)["profit"]


def test_a_line_keeps_its_first_cost_while_stock_follows_the_newest_list(owner):
    owner.imports(MARCH, "--products", mug_costing(50))
    owner.imports(DECEMBER, MARCH, "--products", mug_costing(15), "--add")
    assert (profit(owner, "1"), profit(owner, "2")) == ("150.00", "5.00")
    assert owner.call("get_product", sku="MUG")["stock"] == 15


def test_a_missing_cost_comes_from_the_first_list_that_has_it_and_goes_with_that_import(owner):
    owner.imports(MARCH)
    for cost in (50, 60):
        owner.imports(mug_costing(cost), "--add")
    assert profit(owner, "1") == "150.00"
    owner.does("import", "remove", 2)
    assert profit(owner, "1") == "140.00"


def test_recost_corrects_every_earlier_order_and_can_be_undone(owner):
    owner.imports(MARCH, "--products", mug_costing(5))
    assert "none was given" in owner.is_refused(MARCH, "--recost")
    owner.imports(mug_costing(50), "--recost")
    owner.imports(DECEMBER, "--products", mug_costing(15), "--add")
    assert (profit(owner, "1"), profit(owner, "2")) == ("150.00", "5.00")
    owner.does("import", "remove", 2)
    assert profit(owner, "1") == "195.00"


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Pacific/Auckland"])
def test_a_day_with_no_time_stays_when_the_zone_changes(owner, zone):
    def days():
        return [
            group["key"] for group in owner.call("sales_report", group_by="day")["groups"] if group["orders"]
        ]

    owner.does("init", "--timezone", "America/New_York", "--currency", "USD")
    owner.imports(ETSY_ORDERS)
    owner.imports(sheet("1,2026-06-05,Mug,5", "2,2026-06-06 00:00:00,Mug,5"), "--add", columns=WITH_IDS)
    owner.does("init", "--timezone", zone, "--force")
    owner.books.settings["shop"] = {"timezone": zone}
    assert days() == ["2026-06-01", "2026-06-02", "2026-06-05", "2026-06-06"]
    owner.imports(ETSY_ORDERS, "--add")
    assert days() == ["2026-06-01", "2026-06-02", "2026-06-05", "2026-06-06"]


def test_the_history_keeps_regions_payment_methods_fees_brands_and_shipping_times(owner):
    shopify = export(mugs(1, "20", Shipping_Country="CA", Payment_Method="Shopify Payments")).splitlines()
    owner.imports(ETSY_ORDERS, f"{shopify[0]},Shipping Province,Vendor\n{shopify[1]},ON,Kelvane\n")
    with read_history(history_path(owner.home)) as history:
        resolver = Resolver(history, Settings().shop.zone)
        orders = {key: resolver.orders(held)[0].order for key, held in history.holdings(resolver.parts)}
    assert {key: (each.region, each.payment_method, str(each.fees)) for key, each in orders.items()} == {
        "1": ("CA-ON", "Shopify Payments", "None"),
        "3001": ("US-CO", "Credit Card", "1.39"),
        "3002": ("", "PayPal", "0.55"),
    }
    assert (orders["1"].items[0].product.brand, orders["3001"].shipped_at.day) == ("Kelvane", 3)


@pytest.mark.parametrize("beside", [[export(mugs(2, "20")), "--transactions"], []])
def test_this_months_refund_of_last_months_order_is_kept(owner, beside):
    owner.imports(export(mugs(1, "20")), "--transactions", transactions((1, "sale", "success", "20")))
    later = transactions((1, "refund", "success", "5"), (9, "sale", "success", "7")).replace("06-14", "07-20")
    owner.imports(*beside, later, "--add")
    assert 'Payments without an order, left out: 1. See order_id "9"' in owner.said
    assert owner.sales(since="2026-07-01")["returns"] == "5.00"
    assert [each["orders"] for each in owner.listed()] == [1, len(beside) // 2]
    owner.does("import", "remove", 1)
    assert list(owner.totals()) == ["2"] * bool(beside)


def test_sync_keeps_first_costs_and_corrected_ones(owner):
    orders, products = owner.file(MARCH), owner.file(mug_costing(5))
    owner.home.mkdir(exist_ok=True)
    (owner.home / "counterhand.toml").write_text(
        f"[sync]\nsettle_seconds = 0\n[sources]\norders = ['{orders}', '{products}']\n"
    )
    owner.does("sync")
    orders.write_text(export(mugs(1, "200", "2026-03-10"), mugs(2, "20")))
    products.write_text(mug_costing(15))
    owner.does("sync")
    assert (profit(owner, "1"), profit(owner, "2")) == ("195.00", "5.00")
    owner.imports(mug_costing(7), "--recost")
    orders.write_text(export(mugs(1, "200", "2026-03-10"), mugs(2, "20"), mugs(3, "20")))
    owner.does("sync")
    assert [profit(owner, each) for each in "123"] == ["193.00", "13.00", "5.00"]


def test_recost_keeps_to_an_outlet_that_is_named(owner):
    owner.imports(MARCH, mug_costing(5))
    owner.imports(DECEMBER, mug_costing(5), "--add", "--outlet", "b")
    owner.imports(mug_costing(15), "--recost", "--outlet", "b")
    assert (profit(owner, "1"), profit(owner, "2")) == ("195.00", "5.00")
