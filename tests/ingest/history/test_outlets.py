"""An order is its outlet and its ID."""

import pytest

from tests.ingest.history.driving import WITH_IDS, mugs, sheet
from tests.ingest.sources.shopify.order_exports import export

FIRST = export(mugs(1001, "100.00"), mugs(1002, "50.00"))
CANDLE = {"Lineitem_name": "Candle", "Lineitem_sku": "CAN"}


@pytest.mark.parametrize(
    "other",
    [
        mugs(1001, "7.00", Id="999001"),
        mugs(1001, "7.00", Id="9.99E+12", Email="other@example.com"),
        mugs(1001, "7.00", "2026-06-11", Id="", Email="", **CANDLE),
    ],
    ids=["platform ID", "buyer", "goods and day"],
)
def test_another_shops_order_with_a_known_id_is_refused_until_its_outlet_is_named(owner, other):
    owner.imports(FIRST)
    assert "--outlet" in owner.is_refused(export(other), "--add")
    assert owner.totals() == {"1001": "100.00", "1002": "50.00"}
    owner.imports(export(other), "--add", "--outlet", "Shop B")
    assert owner.totals() == {"shopify:1001": "100.00", "shop b:1001": "7.00", "1002": "50.00"}
    assert '"shop b:1001", "shopify:1001"' in owner.books.serve().error("get_order", order_id="#1001")
    for written, total in (("Shop B:#1001", "7.00"), ("shopify:1002", "50.00")):
        assert owner.call("get_order", order_id=written)["total"] == total
    owner.does("import", "remove", 1)
    assert owner.totals() == {"1001": "7.00"}


def test_an_order_that_the_shop_has_edited_is_the_same_order(owner):
    owner.imports(FIRST)
    owner.imports(export(mugs(1001, "7.00", Email="corrected@example.com", **CANDLE)), "--add")
    assert owner.totals() == {"1001": "7.00", "1002": "50.00"}


def test_a_sheet_is_its_own_outlet(owner):
    owner.imports(FIRST)
    owner.imports(sheet("1001,2026-06-10,Market candle,7.00"), "--add", columns=WITH_IDS)
    assert owner.sales()["net_sales"] == "157.00"


@pytest.mark.parametrize("day", ["2026-06-10", "2026-06-11"])
def test_two_stalls_that_both_number_from_one_are_refused_together(owner, day):
    stalls = (
        sheet("1,2026-06-10,Vase,100", "2,2026-06-10,Bowl,50"),
        sheet(f"1,{day},Candle,7", f"2,{day},Soap,5"),
    )
    assert "--outlet" in owner.is_refused(*stalls, columns=WITH_IDS)
    for name, stall in zip("AB", stalls, strict=True):
        owner.imports(stall, "--add", "--outlet", name, columns=WITH_IDS)
    assert owner.sales()["net_sales"] == "162.00"


def test_a_sheets_corrected_name_or_price_updates_its_order(owner):
    for row in ("Candel,7", "Candle,7", "Candle,8"):
        owner.imports(sheet(f"1,2026-06-10,{row}"), "--add", columns=WITH_IDS)
    assert owner.totals() == {"1": "8.00"}


def test_one_shop_under_two_names_counts_once_even_where_a_total_has_changed(owner):
    owner.imports(export(mugs(1, "10"), mugs(2, "20"), mugs(3, "30")))
    owner.imports(
        export(mugs(1, "10"), mugs(2, "20"), mugs(3, "35"), mugs(4, "40")), "--add", "--outlet", "web"
    )
    assert "taken to be one shop" in owner.said
    assert owner.totals() == {"1": "10.00", "2": "20.00", "3": "35.00", "4": "40.00"}


def test_two_stalls_whose_first_sales_cost_the_same_stay_two(owner):
    for name, item in (("a", "Candle"), ("b", "Soap")):
        owner.imports(sheet(f"1,2026-06-10,{item},7"), "--add", "--outlet", name, columns=WITH_IDS)
    assert owner.totals() == {"a:1": "7.00", "b:1": "7.00"}


def test_an_outlets_name_cannot_hold_the_colon_that_ends_it(owner):
    assert "--outlet: an outlet's name" in owner.is_refused(FIRST, "--outlet", "a:b")


def test_two_stalls_with_one_price_list_are_not_one_shop(owner):
    for outlet, last in (("north", "Vase,30"), ("south", "Cake,12")):
        sales = sheet("1,2026-06-10,Candle,7", "2,2026-06-10,Candle,7", f"3,2026-06-10,{last}")
        owner.imports(sales, "--add", "--outlet", outlet, columns=WITH_IDS)
    assert owner.sales()["net_sales"] == "70.00"
