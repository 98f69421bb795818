"""Orders whose export is easy to sum wrongly."""

import sys

import pytest

from counterhand.ingest.history import products as costs
from tests.driving import snapshot_bytes
from tests.ingest.sources.shopify.order_exports import (
    CANCELLED,
    PRODUCTS,
    export,
    line,
    order,
    publish,
    transactions,
)
from tests.orders_shop import causes


def test_a_shifted_address_is_not_quoted(books):
    publish(books, export(order(1), order(2, Financial_Status="canary@example.com", Total="303 555 0132 x")))
    assert "Financial Status" in books.warnings
    assert "canary" not in books.warnings
    assert "555" not in books.warnings
    assert b"canary" not in snapshot_bytes(books.home).lower()


@pytest.mark.parametrize("sku", ["5.01234E+12", "5.01234E+012", "5012340000000", "1/2/2026"])
def test_products_whose_skus_were_destroyed_stay_apart(books, sku):
    rounded = {"Lineitem sku": sku}
    publish(books, export(order(1, **rounded), order(2, **rounded, Lineitem_name="Stove")))
    groups = books.summary(group_by="product")["groups"]
    assert [group["revenue"] for group in groups] == ["1200.50"] * 2
    assert "a spreadsheet has rounded" in books.warnings


def test_transactions_cover_only_their_own_orders(books):
    publish(books, export(order(1), order(2)), transactions=transactions((2, "sale", "success", "1205.50")))
    assert any("does not cover this order" in gap for gap in books.get(1)["data_gaps"])
    assert not any("cover" in gap for gap in books.get(2)["data_gaps"])
    assert any("does not cover 1 paid order" in gap for gap in books.summary()["data_gaps"])


@pytest.mark.parametrize("sort_by", ["Lineitem name", "Name", "Lineitem price"])
def test_overlapping_exports_count_once_however_they_are_sorted(books, sort_by):
    twice = [order(1), line(1, "Mat", "10"), line(1, "Mat", "10"), line(1, "Zinc bowl", "3")]
    rows = sorted([*twice, order(2), *twice], key=lambda row: row[sort_by])
    publish(books, export(*rows))
    assert sorted(item["name"] for item in books.get(1)["items"]) == [
        "Café table - Oak",
        "Mat",
        "Mat",
        "Zinc bowl",
    ]
    assert books.money()["revenue"] == "2411.00"


def test_change_from_the_till_is_no_double_charge(books):
    paid = [(1, "sale", "success", "1205.50"), (1, "change", "success", "1000.00")]
    publish(
        books,
        export(order(1, Total="411.00")),
        transactions=transactions(paid[0], paid[1], (1, "sale", "success", "205.50")).replace("card", "cash"),
    )
    found = books.get(1)
    assert [payment["amount"] for payment in found["payments"]] == ["205.50", "205.50"]
    assert causes(found) == []


@pytest.mark.parametrize("name", ["Tip", "Trinkgeld"])
def test_a_tip_has_no_cost_and_is_no_product(books, name):
    tip = line(1, name, "2.00")
    publish(books, export(order(1, Total="1209.50"), tip), products=PRODUCTS)
    assert books.get(1)["profit"] == "504.50"
    assert len(books.summary(group_by="product")["groups"]) == 1
    assert books.warnings == ""


def test_a_draft_with_an_active_products_sku_does_not_hide_its_cost(books):
    draft = "copy,Café table,Furniture,Oak,TABLE-OAK,1200.50,1,shopify,0,draft\n"
    publish(books, export(order(1)), products=PRODUCTS + draft)
    assert books.get(1)["profit"] == "500.50"


def test_what_is_still_owed_is_shown(books):
    publish(books, export(order(1, Outstanding_Balance="70.00"), order(2)))
    assert (books.get(1)["unpaid"], books.get(2)["unpaid"]) == ("70.00", None)
    assert books.money()["unpaid"] == "70.00"


def test_finding_a_cost_does_not_scan_the_variants_that_share_a_sku(books):
    count, lines_run = 300, []

    def count_lines(frame, *_):
        if frame.f_code.co_filename == costs.__file__:
            lines_run.append(frame.f_lineno)
            return count_lines
        return None

    products = "Handle,Title,SKU,Price,Cost per item\n" + "".join(
        f"p{n},Print {n},SAME,2000,200\n" for n in range(count)
    )
    # The products were renamed since, so a line is found only by the SKU that they all share.
    orders = (order(n, Lineitem_name=f"Poster {n}", Lineitem_sku="SAME") for n in range(count))
    sys.settrace(count_lines)
    try:
        publish(books, export(*orders), products=products)
    finally:
        sys.settrace(None)
    assert books.get(200)["profit"] == "1000.50"
    assert count < len(lines_run) < count * count


@pytest.mark.parametrize(("old", "new"), [("1205.50", "1205.5"), ("00:00:00 -0400", "04:00:00 +0000")])
def test_a_transaction_pasted_in_another_spelling_is_no_double_charge(books, old, new):
    once = transactions((1, "sale", "success", "1205.50"))
    publish(books, export(order(1)), transactions=once + once.replace(old, new))
    assert len(books.get(1)["payments"]) == 1


def test_a_later_copy_that_is_cancelled_is_reported(books):
    publish(books, export(order(1), order(1, **CANCELLED)))
    assert "copies differ" in books.warnings
    assert (books.get(1)["status"], books.get(1)["items_count"]) == ("cancelled", 1)
