"""Real shops' sales, against sums that a plain CSV reader makes."""

import csv
from collections import Counter, defaultdict
from decimal import Decimal

import pytest

from tests.exports import to_csv
from tests.ingest.pipeline.test_real_orders import ONLINE_RETAIL

MAY = {"since": "2023-05-01", "until": "2023-05-31"}


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def summed(books, group_by, name):
    return {key: Decimal(value) for key, (value,) in books.by(group_by, name).items()}


def test_the_pet_shops_may(books, real_exports):
    books.settings["shop"] = {"timezone": "America/Los_Angeles"}
    books.publish(real_exports / "shopify-orders/pets.csv")
    expected = {
        "orders": 3484,
        "gross_sales": "359746.50",
        "discounts": "72225.06",
        "average_order_value": "82.53",
        "tax_before_refunds": "20253.10",
        "refunded_orders": 146,
    }
    assert expected.items() <= books.totals(**MAY).items()
    assert books.totals(promo_code="CODE17")["orders"] == 282
    assert "PS-4764" in books.listed(partly_shipped=True)
    april, may, *_ = books.sales(group_by="month")["groups"]
    assert (april["partial"], may.get("partial")) == (True, None)
    # Nine more ramps were in orders that were later cancelled or refunded, which the dashboard counts.
    assert books.totals(product="PawRamp Natural", **MAY)["gross_sales"] == "90145.00"
    ramp = books.summary(group_by="product", **MAY)["groups"][0]
    assert ramp["revenue"] == "88804.00"


def test_a_real_lines_own_discount_stays_on_it(books, real_exports):
    books.settings["shop"] = {"timezone": "America/Los_Angeles"}
    rows = rows_of(real_exports / "shopify-orders/pets.csv")
    reversed_orders = {
        row["Name"] for row in rows if row["Cancelled at"] or row["Financial Status"] == "refunded"
    }
    kept = [row | {"Discount Amount": "", "Taxes": ""} for row in rows if row["Name"] not in reversed_orders]
    books.publish(books.file("kept.csv", to_csv([kept[0], *(row.values() for row in kept)])))
    ramp = books.totals(product="PawRamp Natural", **MAY)
    assert ramp["gross_sales"] == "88804.00"
    assert Decimal(ramp["gross_sales"]) - Decimal(ramp["discounts"]) == Decimal("72965.30")


@pytest.mark.parametrize("name", ["pets.csv", "tax-included.csv"])
def test_shopify(books, real_exports, name):
    rows = rows_of(real_exports / "shopify-orders" / name)
    orders = [row for row in rows if row["Financial Status"]]
    with_pending_lines = {row["Name"] for row in rows if row["Lineitem fulfillment status"] == "pending"}
    kept, units = defaultdict(Decimal), Counter()
    for order in orders:
        is_reversed = order["Cancelled at"] or order["Financial Status"] == "refunded"
        kept["total_sales"] += (
            0 if is_reversed else Decimal(order["Total"]) - Decimal(order["Refunded Amount"])
        )
        if order["Name"] in with_pending_lines and order["Fulfillment Status"] == "fulfilled":
            kept["total_sales"] -= Decimal(order["Outstanding Balance"])
        kept["discounts"] += Decimal(order["Discount Amount"])
        is_tax_included = Decimal(order["Total"]) == Decimal(order["Subtotal"]) + Decimal(order["Shipping"])
        kept["gross_sales"] -= Decimal(order["Taxes"]) if is_tax_included else 0
    for row in (row for row in rows if row["Lineitem name"] != "Tip"):
        kept["gross_sales"] += Decimal(row["Lineitem price"]) * int(row["Lineitem quantity"])
        units[row["Created at"][:10]] += int(row["Lineitem quantity"])
    books.settings["shop"] = {"timezone": "America/Los_Angeles" if name == "pets.csv" else "Europe/Brussels"}
    books.publish(real_exports / "shopify-orders" / name)
    totals = books.totals()
    assert {figure: Decimal(totals[figure]) for figure in kept} == kept
    assert totals["returning_orders"] == len(orders) - len({order["Email"].lower() for order in orders})
    assert +Counter(summed(books, "day", "units")) == units
    countries = Counter(order["Shipping Country"] or order["Billing Country"] or "(none)" for order in orders)
    assert summed(books, "country", "orders") == countries
    known = {"580111": "web", "3890849": "Shop app", "shopify_draft_order": "Draft orders"}
    assert summed(books, "channel", "orders") == Counter(known.get(o["Source"], o["Source"]) for o in orders)


def test_olist(books, real_exports):
    status = {row["order_id"]: row["order_status"] for row in rows_of(real_exports / "olist/orders.csv")}
    items = rows_of(real_exports / "olist/order_items.csv")
    kept = [item for item in items if status[item["order_id"]] not in ("canceled", "unavailable")]
    books.publish(real_exports / "olist", mapping="olist")
    totals = books.totals()
    assert (totals["orders"], totals["units"]) == (len(status), len(items))
    assert Decimal(totals["gross_sales"]) == sum(Decimal(item["price"]) for item in items)
    assert Decimal(totals["net_sales"]) == sum(Decimal(item["price"]) for item in kept)
    assert Decimal(totals["shipping"]) == sum(Decimal(item["freight_value"]) for item in kept)


def test_online_retail_whose_credit_notes_are_returns(books, real_exports):
    rows = rows_of(real_exports / "online-retail/invoices.csv")
    amounts = [int(row["Quantity"]) * Decimal(row["UnitPrice"]) for row in rows]
    with_buyers = ONLINE_RETAIL.replace(
        "AS id,", "AS id, min(Country) AS country, min(CustomerID) AS customer_key,"
    )
    books.publish(real_exports / "online-retail/invoices.csv", mapping=with_buyers, currency=None)
    totals = books.totals()
    assert totals["orders"] == len({row["InvoiceNo"] for row in rows if int(row["Quantity"]) > 0})
    assert Decimal(totals["gross_sales"]) == sum(amount for amount in amounts if amount > 0)
    assert Decimal(totals["returns"]) == -sum(amount for amount in amounts if amount < 0)
    irish = sum(amount for row, amount in zip(rows, amounts, strict=True) if row["Country"] == "EIRE")
    assert summed(books, "country", "net_sales")["IE"] == irish
    assert books.warnings == ""
