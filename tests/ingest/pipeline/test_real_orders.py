"""Real shops' orders give, through the tools, the figures that a plain CSV reader gave."""

import csv
import json
from collections import Counter
from decimal import Decimal

import pytest

from tests.driving import home_bytes, snapshot_bytes

ONLINE_RETAIL = '''
currency = "GBP"
timezone = "Europe/London"
[queries]
orders = """
SELECT InvoiceNo AS id, min(InvoiceDate) AS created_at,
    CASE WHEN InvoiceNo LIKE 'C%' THEN 'refunded' ELSE 'shipped' END AS status
FROM invoices GROUP BY InvoiceNo"""
order_items = """
SELECT InvoiceNo AS order_id, StockCode AS sku, Description AS name, Quantity, UnitPrice AS unit_price
FROM invoices"""
'''
SOURCES = {
    "shopify-orders/pets.csv": None,
    "shopify-orders/tax-included.csv": None,
    "olist/": "olist",
    "online-retail/invoices.csv": ONLINE_RETAIL,
}


@pytest.mark.parametrize("name", SOURCES)
def test_the_figures_are_right_to_the_cent(books, real_exports, name):
    expected = json.loads((real_exports / "expected.json").read_text())[name]
    books.publish(real_exports / name, mapping=SOURCES[name], currency=None)
    summary = books.summary(group_by="month")
    (sums,) = summary["money"]
    orders = list(books.every_order())
    found = {
        **sums,
        "orders": summary["orders_count"],
        "statuses": summary["statuses"],
        "signals": {cause: summary["signals"][cause] for cause in expected.get("signals", ())},
        "orders_without_items": sum(not order["items_count"] for order in orders),
    }
    if "orders_with_several_payments" in expected:
        query = "SELECT count(*) FROM (SELECT 1 FROM payments GROUP BY order_id HAVING count(*) > 1)"
        found["orders_with_several_payments"] = books.serve(allow_sql=True).call(
            "run_readonly_sql", sql=query
        )["rows"][0][0]
    if name.endswith("pets.csv"):
        # A plain sum of this file holds 19 lines that were removed by an edit, and never paid for.
        expected = expected | {"revenue": str(Decimal(expected["revenue"]) - Decimal("859.45"))}
    assert {figure: found[figure] for figure in expected} == expected
    assert sum(Decimal(order["total"] or 0) for order in orders) == Decimal(expected["ordered"])
    assert sum(Decimal(group["ordered"]) for group in summary["groups"]) == Decimal(expected["ordered"])
    assert Counter(cause for order in orders for cause in order["signals"]) == +Counter(
        expected.get("signals")
    )
    assert books.warnings == ""


@pytest.mark.parametrize("name", ["shopify-orders/pets.csv", "shopify-orders/tax-included.csv"])
def test_two_overlapping_parts_give_what_the_whole_gives_and_no_canary_is_stored(books, real_exports, name):
    whole = books.publish(real_exports / name).metadata.revision
    with (real_exports / name).open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert "canary" in str(rows[0]).lower()
    for adds, part in enumerate((rows[len(rows) // 2 :], rows[: len(rows) * 3 // 5])):
        with (path := books.folder / "part.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *part])
        revision = books.publish(path, adds=bool(adds)).metadata.revision
        assert (revision == whole) == bool(adds)
    assert b"canary" not in home_bytes(books.home).lower()


def test_tax_inside_real_prices_comes_off_the_profit(books, real_exports):
    products = books.file(
        "products.csv", "Handle,Title,Variant Price,Cost per item\nwaffle,Waffly Waffle,4.99,1.00\n"
    )
    books.publish(real_exports / "shopify-orders/tax-included.csv", products=products)
    order = books.get("#1003")
    assert (order["total"], order["tax"], order["profit"]) == ("4.99", "0.87", "3.12")


def test_a_real_product_export_gives_costs_and_no_canary(books, real_exports):
    products = real_exports / "shopify-products/pets-no-quantities.csv"
    books.publish(real_exports / "shopify-orders/pets.csv", products=products)
    assert books.money()["profit_orders"] > 3000
    assert "canary" not in books.warnings.lower()
    assert b"canary" not in snapshot_bytes(books.home).lower()


def test_real_transactions_join_on_the_orders_name(books, real_exports):
    totals = {"#1020": "199.96", "#1008": "44.90", "#1004": "499.90"}
    rows = "".join(
        f"{name},paid,fulfilled,2023-06-28 10:00:00 -0400,,USD,{total}\n" for name, total in totals.items()
    )
    export = books.file(
        "orders.csv",
        "Name,Financial Status,Fulfillment Status,Created at,Cancelled at,Currency,Total\n" + rows,
    )
    books.publish(export, transactions=real_exports / "shopify-orders/transactions.csv")
    assert [payment["status"] for payment in books.get(1008)["payments"]] == ["failed", "failed", "succeeded"]
    assert (books.money()["refunded"], books.money()["revenue"]) == ("199.96", "544.80")
    assert "Payments without an order, left out: 24" in books.warnings


def test_a_real_shops_week_tips_costs_and_balances(books, real_exports):
    books.settings["shop"] = {"timezone": "America/Los_Angeles"}
    products = real_exports / "shopify-products/pets-no-quantities.csv"
    books.publish(real_exports / "shopify-orders/pets.csv", products=products)
    assert books.money(date_from="2023-05-22", date_to="2023-05-28")["revenue"] == "69304.64"
    assert books.get("PS-4861")["profit"] is not None
    assert (books.get("PS-4412")["unpaid"], books.money()["unpaid"]) == (None, "0.01")
    query = "SELECT DISTINCT cost / quantity FROM order_items WHERE sku = 'PeePad_XL'"
    costs = books.serve(allow_sql=True).call("run_readonly_sql", sql=query)["rows"]
    assert {round(cost, 2) for (cost,) in costs} == {5.4}
