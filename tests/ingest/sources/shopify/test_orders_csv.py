import os

import pytest

from tests.driving import run, snapshot_bytes
from tests.ingest.sources.shopify.order_exports import (
    CANCELLED,
    PRODUCTS,
    export,
    line,
    order,
    publish,
    transactions,
)
from tests.orders_shop import as_workbook, causes


def test_statuses_and_refunds(books):
    unsent = {"Fulfillment Status": "unfulfilled"}
    rows = [
        (order(1, **CANCELLED), "cancelled", ["refund_not_arrived"]),
        (order(2, **CANCELLED, Financial_Status="refunded", Refunded_Amount="1205.50"), "cancelled", []),
        (order(3, **CANCELLED, Financial_Status="voided"), "cancelled", []),
        (order(4, **CANCELLED, Total="0.00", Discount_Amount="1205.50"), "cancelled", []),
        (order(5, Financial_Status="refunded", Refunded_Amount="1205.50"), "refunded", []),
        (order(6, Financial_Status="pending"), "shipped", []),
        (order(7, **unsent, Financial_Status="Partially refunded", Refunded_Amount="5.50"), "paid", []),
        (order(8, **unsent, Financial_Status="authorized"), "new", []),
        (order(9, Discount_Code="SALE"), "shipped", ["promo_not_applied"]),
    ]
    publish(books, export(*(row for row, _, _ in rows)))
    assert [(found["status"], causes(found)) for found in map(books.get, range(1, 10))] == [
        row[1:] for row in rows
    ]
    assert books.money()["revenue"] == "3611.00"
    assert books.money()["refunded"] == "2416.50"
    assert books.warnings == ""
    assert b"canary" not in snapshot_bytes(books.home).lower()


def test_later_rows_are_lines_of_the_same_order_in_any_order(books):
    publish(books, export(line(1001, "Mat", "10.00"), order(1002), order(1001), line(1001, "Cloth", "3.00")))
    found = books.get(1001)
    assert books.report.orders == 2
    assert found["total"] == "1205.50"
    assert found["created_at"] == "2026-06-14T06:30:00Z"
    assert [item["amount"] for item in found["items"]] == ["20.00", "1200.50", "6.00"]


@pytest.mark.parametrize("second", [(2, 3), (3, 2), (1, 2, 3)])
def test_overlapping_exports_pasted_together_count_once(books, second):
    def orders(*numbers):
        return export(*(row for number in numbers for row in (order(number), line(number, "Mat", "10.00"))))

    def paid(*numbers):
        header, *rows = transactions(*((n, "sale", "success", 1205.5) for n in (1, 2, 3))).splitlines(True)
        return "".join([header, *(rows[number - 1] for number in numbers)])

    publish(books, orders(1, 2) + orders(*second), transactions=paid(1, 2) + paid(*second))
    assert books.money()["ordered"] == "3616.50"
    assert books.report.signals == {}
    assert [(found["items_count"], len(found["payments"])) for found in map(books.get, (1, 2, 3))] == [
        (2, 1)
    ] * 3
    assert books.warnings.count("came earlier in the file, left out") == 2


def test_a_sheet_filled_down_and_summed_gives_the_same_order(books):
    publish(books, export(order(1), order(1, Lineitem_name="Mat"), {"Name": "Total", "Total": "1205.50"}))
    assert books.money()["ordered"] == "1205.50"
    assert books.get(1)["items_count"] == 2
    assert "Rows that are no order's, left out: 1" in books.warnings


def test_a_fulfilled_order_that_is_not_paid_says_so(books):
    publish(books, export(order(1), order(2, Financial_Status="pending")))
    assert (books.money()["revenue"], books.money()["unpaid"]) == ("2411.00", "1205.50")
    assert 'Its financial status is "pending"' in " ".join(books.get(2)["data_gaps"])


def test_promo_codes(books):
    named = order(1, Billing_Name="Canary Finch", Discount_Code="CanaryFinch10", Discount_Amount="1")
    chance = order(2, Billing_Name="Robin Winter", Discount_Code="WINTER10", Shipping="0.00")
    publish(books, export(named, chance))
    assert [books.get(number)["promo_code"] for number in (1, 2)] == ["[name]10", "WINTER10"]
    assert books.get(2)["signals"][0]["likely"]


def test_dates_that_nothing_settles_are_read_as_the_owner_says(books):
    path = books.file("orders.csv", export(order(Created_at="02/07/2025 10:00", Paid_at="")))
    assert "orders.csv, Created at:" in books.refusal(path)
    for flag, day in (("day-first", "2025-07-02"), ("month-first", "2025-02-07")):
        assert run("import", "orders", path, "--dates", flag).returncode == 0
        assert books.get(1001)["created_at"].startswith(day)


CLEAN = export(order(1), line(1, "Mat", "0.00"), order(2, **CANCELLED))
SAVED = {
    "semicolons and decimal commas": export(
        order(1), line(1, "Mat", "0.00"), order(2, **CANCELLED), delimiter=";"
    )
    .replace("1205.", "1.205,")
    .replace(".", ",")
    .replace("1,205", "1.205"),
    "a title and blank rows": "Orders, June\n\n" + CLEAN.replace("\r\n", "\r\n\r\n"),
    "capitals": CLEAN.partition("\n")[0].upper() + "\n" + CLEAN.partition("\n")[2].replace("paid", "PAID"),
    "other dates": CLEAN.replace("2026-06-13", "13/06/2026").replace("2026-06-14", "14 Jun 2026"),
    "UTF-16": CLEAN.encode("utf-16"),
    "xlsx": as_workbook(CLEAN),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_same_snapshot(books, form):
    assert publish(books, CLEAN).metadata.revision == publish(books, SAVED[form]).metadata.revision
    assert books.warnings == ""


def test_times_that_lost_their_offset_are_the_shops_and_say_so(books):
    books.settings["shop"] = {"timezone": "America/Los_Angeles"}
    publish(books, export(order()).replace(" -0700", ""))
    assert books.get(1001)["created_at"] == "2026-06-14T06:30:00Z"
    assert "read in America/Los_Angeles" in books.warnings


def test_a_shifted_row_never_shows_what_slipped(books):
    pushed = export(order(2)).partition("\n")[2].replace("CANARY street", "CANARY, street")
    pulled = export(order(3)).partition("\n")[2].replace("CANARY note,", "")
    publish(books, export(order(1)) + pushed + pulled)
    assert "more cells than the header, left out: 1. See orders.csv, row 3" in books.warnings
    assert "do not line up with the header, left out: 1. See orders.csv, row 4" in books.warnings
    assert books.listed() == ["1"]
    assert "canary" not in books.warnings.lower()
    assert b"canary" not in snapshot_bytes(books.home).lower()


def test_transactions_are_payments(books):
    paid = transactions(
        *((1, "sale", "success", 1205.5), (1, "sale", "success", 1205.5)),
        *((2, "authorization", "success", 1205.5), (2, "capture", "success", 1205.5)),
        *((3, "sale", "failure", 1205.5), (2, "refund", "pending", 5), (9, "sale", "success", 1)),
    )
    publish(
        books,
        export(order(1), order(2), order(3, **CANCELLED, Financial_Status="pending")),
        transactions=paid,
    )
    assert [causes(books.get(number)) for number in (1, 2, 3)] == [["double_charge"], [], ["payment_failed"]]
    assert 'Payments without an order, left out: 1. See order_id "9"' in books.warnings


def test_another_shops_transactions_are_noticed(books):
    publish(books, export(order(1, Currency="EUR")), transactions=transactions((1, "refund", "success", 5)))
    assert books.money()["refunded"] == "0.00"
    assert '"USD" for an order in "EUR"' in books.warnings
    paid = transactions((1, "sale", "success", 5), (2, "sale", "success", 5))
    publish(books, export(order(1, Id="5375181234567"), order(2, Id="4100000000002")), transactions=paid)
    assert "perhaps another shop's: 1. See transactions.csv, row 3" in books.warnings


def test_the_product_export_gives_cost_stock_and_category(books):
    refunded = {**CANCELLED, "Financial Status": "refunded", "Refunded Amount": "1205.50"}
    rows = [order(1, Total="3025.50"), line(1, "Café table - Pine", "900"), line(1, "Renamed", "10", "007")]
    publish(
        books,
        export(*rows, order(2, **refunded), order(3, Lineitem_sku="", Lineitem_name="Gone")),
        products=PRODUCTS,
    )
    assert books.get(1)["profit"] == "1512.50"
    assert books.get(3)["profit"] is None
    assert causes(books.get(2)) == ["out_of_stock_cancel"]
    assert [group["key"] for group in books.summary(group_by="category")["groups"]] == [
        "Furniture",
        "(none)",
        "Rugs",
    ]
    mat = books.server.call("get_product", sku="007")
    assert (mat["stock"], mat["is_active"], mat["currency"]) == (None, False, "USD")
    assert "match no one variant of the product export, kept with no cost: 1" in books.warnings


@pytest.mark.parametrize(
    ("content", "files", "cause"),
    [
        (PRODUCTS, {}, "is an export of products, with no orders. Use: counterhand import products"),
        (CLEAN, {"products": transactions()}, "Pass it with --transactions"),
        ("id,total\n1,2\n", {}, "needs --mapping"),
        (CLEAN.replace("Cancelled at", "Other"), {}, "has no column Cancelled at"),
        (export(), {}, "has no orders"),
        (export(order(Financial_Status="")), {}, "abandoned checkouts"),
        (export(order(Currency="")), {}, "import with --currency"),
        (export(order(Created_at="02/07/2026 10:00", Paid_at="")), {}, "day first or month first"),
    ],
)
def test_a_refusal_names_its_cause(books, content, files, cause):
    paths = {role: books.file(f"{role}.csv", text) for role, text in files.items()}
    assert cause in books.refusal(books.file("orders.csv", content), currency=None, **paths)


@pytest.mark.parametrize("tracker", ["no", "0", "FALSCH", ""])
def test_an_untracked_variant_is_untracked_for_the_catalog_and_the_orders_alike(books, shop, tracker):
    products = PRODUCTS.replace("700,shopify,0", f"700,{tracker},0")
    publish(books, export(order()), products=products)
    shop.publish(products)
    assert books.server.call("get_product", sku="TABLE-OAK")["stock"] is None
    assert shop.availability("TABLE-OAK")["status"] == "in_stock"


def test_a_product_export_added_alone_updates_stock(books):
    listed = books.file("listed.csv", PRODUCTS)
    assert "with no orders" in books.refusal(listed, adds=True)
    publish(books, export(order(1)), products=PRODUCTS)
    together = books.report.metadata.revision
    publish(books, export(order(1)))
    assert books.get(1)["profit"] is None
    assert "with no orders" in books.refusal(listed)
    assert "--currency" in books.refusal(listed, adds=True, currency=None)
    assert books.publish(listed, adds=True).metadata.revision == together
    header = "Handle,Option1 Value,SKU,Location,Available\n"
    inventory = books.file(
        "inventory.csv", f"{header}table,Oak,,Shop,4\ntable,Oak,,Depot,5\ntable,Pine,,Shop,n/a\n"
    )
    assert "Give the product export with it" in books.refusal(inventory, adds=True)
    books.publish(books.file("listed.csv", PRODUCTS.replace(",700,", ",600,")), more=[inventory], adds=True)
    assert books.server.call("get_product", sku="TABLE-OAK")["stock"] == 9
    assert [item["stock"] for item in books.server.call("stock_report", view="all")["items"]] == [9]
    assert books.get(1)["profit"] == "500.50", "A line keeps its first cost."
    os.utime(listed, (1e9, 1e9))
    books.publish(listed, adds=True)
    assert "is not used" in books.warnings
    assert books.server.call("get_product", sku="TABLE-OAK")["stock"] == 9
