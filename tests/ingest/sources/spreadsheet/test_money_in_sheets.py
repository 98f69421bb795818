"""Refunds, tax and other amounts in a sheet of sales, and sheets that must not be read as they stand."""

import io
import shlex

import openpyxl
import pytest

from tests.ingest.history.driving import Owner

COLUMNS = {"order_id": "Order", "created_at": "Date", "name": "Item", "amount": "Amount"}


def publish(books, *rows, more=(), adds=False):
    header = ",".join([*COLUMNS.values(), *more])
    file = books.file(f"sales{len(rows)}{adds}.csv", "\n".join([header, *rows, ""]))
    books.publish(file, columns=COLUMNS | {name: name for name in more}, adds=adds)


def by_month(books):
    return books.by("month", "orders", "gross_sales", "discounts", "returns")


SALE, REFUND = "1,2026-04-10,Mug,40", "1,2026-05-02,Mug,-15"


@pytest.mark.parametrize(
    "files",
    [[[SALE, REFUND]], [[REFUND, SALE]], [[SALE], [REFUND]], [[REFUND], [SALE]], [[REFUND], [SALE, REFUND]]],
)
def test_a_later_negative_row_is_a_return_on_its_own_day_however_it_comes(books, files):
    for at, rows in enumerate(files):
        publish(books, *rows, adds=at > 0)
    assert by_month(books) == {"2026-04": [1, "40.00", None, "0.00"], "2026-05": [0, "0.00", None, "15.00"]}
    assert (books.listed(), books.get(1)["refunded"], books.money()["revenue"]) == (["1"], "15.00", "25.00")


@pytest.mark.parametrize(
    ("row", "discounts", "returns"),
    [
        ("1,2026-04-10,Loyalty voucher,-5", "5.00", "0.00"),
        ("1,2026-04-10,Mug,(5.00)", None, "5.00"),
        ("1,2026-04-10,Refund,-5", None, "5.00"),
        ("2,2026-04-11,Soap,-5", None, "5.00"),
    ],
)
def test_a_negative_row_is_a_discount_only_beside_its_orders_goods(books, row, discounts, returns):
    publish(books, SALE, row)
    assert by_month(books) == {"2026-04": [1, "40.00", discounts, returns]}


def test_a_spreadsheets_count_of_days_is_that_day(books):
    publish(books, "1,46083,Mug,40", "2,46084.75,Mug,40")
    assert [books.get(n)["created_at"] for n in (1, 2)] == ["2026-03-02T00:00:00Z", "2026-03-03T18:00:00Z"]


def test_what_a_sheet_has_no_column_for_is_unknown(books):
    publish(books, SALE)
    report, order = books.sales(), books.get(1)
    assert [report["totals"][0][name] for name in ("discounts", "shipping", "tax", "tips")] == [None] * 4
    assert [order[name] for name in ("discount", "delivery_cost", "tax")] == [None] * 3
    assert (report["totals"][0]["total_sales"], order["total"]) == ("40.00", "40.00")
    assert all(any("does not record tax" in gap for gap in each["data_gaps"]) for each in (report, order))


@pytest.mark.parametrize("second", ["4,5,3.60", ",,", "0,0,0"])
def test_an_orders_amounts_count_once_whether_or_not_its_rows_repeat_them(books, second):
    rows = ("1,2026-04-10,Mug,30,4,5,3.60", f"1,2026-04-10,Cup,10,{second}", "2,2026-04-10,Cup,10,-1,0,0.90")
    publish(books, *rows, more=("discount", "shipping", "tax"))
    totals = books.totals()
    assert [totals[name] for name in ("discounts", "shipping", "tax", "total_sales")] == [
        "5.00", "5.00", "4.50", "54.50",
    ]  # fmt: skip
    assert ("counts once" in books.warnings) == second.startswith("4")


def test_amounts_of_lines_add_up_and_a_total_shows_that_prices_include_tax(books):
    rows = ("1,2026-04-10,Mug,24,4,24,6,web,TEN", "1,2026-04-10,Cup,12,2,12,,,")
    publish(books, *rows, more=("tax", "total", "refund", "channel", "promo_code"))
    assert books.by("channel", "gross_sales", "returns") == {"web": ["30.00", "5.00"]}
    assert (books.get(1)["promo_code"], books.totals()["total_sales"]) == ("TEN", "30.00")


def test_a_row_that_lost_a_cell_does_not_publish_its_cost(shop):
    text = "Item,Qty,Price,Cost,Notes\nVase,6,21,9\nLamp,11,8,3\nTray,31,14\nPot,2,26,11,cracked\n"
    shop.publish(text, columns={"name": "Item", "quantity": "Qty", "price": "Price"})
    assert (shop.found("Tray"), len(shop.found("Lamp"))) == ([], 1)
    assert "row 4" in "\n".join(shop.report.notes.render()).lower()


@pytest.mark.parametrize("columns", [{}, {"name": "Vase", "price": "21.00"}, {"name": "Vase"}])
def test_a_sheet_with_no_header_row_is_refused(shop, columns):
    assert "no header row" in shop.refusal("Vase,6,21.00\nLamp,11,8.50\nPot,2,26.00\n", columns=columns)


def workbook(**tabs):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in tabs.items():
        tab = book.create_sheet(name)
        for row in rows:
            tab.append(row)
    book.save(data)
    return data.getvalue()


def test_the_owner_names_the_tab_where_several_fit(shop):
    header, columns = ["Item", "Price"], {"name": "Item", "price": "Price"}
    notes = [["To do", "Who"], ["Dust", "me"]]
    file = shop.file(
        workbook(Wholesale=[header, ["Mug", 9]], Retail=[header, ["Mug", 20]], Notes=notes), "a.xlsx"
    )
    for given in ({}, columns):
        assert '"Wholesale", "Retail". Which is meant?' in shop.refusal(file, columns=given)
    assert 'has no tab "Trade"' in shop.refusal(file, columns=columns, tabs=["Trade"])
    shop.publish(file, columns=columns, tabs=["retail"])
    assert shop.variants("mug")[0][1] == "20.00"


def test_several_tabs_of_sales_add_up(books):
    header = ["Date", "Item", "Amount"]
    months = workbook(May=[header, ["2026-05-01", "Mug", 9]], June=[header, ["2026-06-01", "Mug", 20]])
    columns = {field: name for field, name in COLUMNS.items() if field != "order_id"}
    books.publish(books.file("sales.xlsx", months), columns=columns, tabs=["May", "June"])
    assert books.totals()["net_sales"] == "29.00"


PAYMENTS = """\
Date,Name,Type,Currency,Gross,Fee,Payer Email,Item Title,Quantity
06/21/2026,Canary Buyer,Payment,USD,24.00,-1.00,canary@example.com,Oak Tray,2
"""
OTHER_ORDERS = """\
Order ID,Financial Status,Currency,Shipping,Taxes,Amount Refunded,Total,Created at,Lineitem quantity,\
Lineitem name,Lineitem price,Billing Name
7,PAID,USD,4.00,1.00,0.00,35.00,2026-06-09 10:00:00 -0400,2,Oak Tray,12.00,Canary Buyer
7,,,,,,,,1,Soap,6.00,
"""


def suggested(owner, *arguments):
    assert owner.run(*arguments).returncode == 1
    assert "There is no reader for" in owner.said
    return shlex.split(owner.said.rpartition(": counterhand ")[2])


@pytest.mark.parametrize(("text", "total"), [(PAYMENTS, "24.00"), (OTHER_ORDERS, "35.00")])
def test_the_suggested_command_reads_another_platforms_orders_and_names_no_people(books, text, total):
    owner = Owner(books)
    command = suggested(owner, "import", "orders", owner.file(text))
    assert not {"name=Name", "name=Billing Name"} & set(command)
    owner.does(*command)
    assert (books.by("product", "gross_sales")["Oak Tray"], books.totals()["total_sales"]) == (
        ["24.00"],
        total,
    )


def test_people_are_not_suggested_as_products(books):
    owner = Owner(books)
    assert "name=Name" not in suggested(
        owner, "import", "products", owner.file(PAYMENTS.replace("Item T", "T"))
    )


def test_magentos_export_gets_a_command_that_publishes_its_special_price(books, shop):
    owner = Owner(books)
    text = "sku,product_type,name,product_online,price,special_price,qty\nV1,simple,Vase,1,50,35,4\n"
    owner.does(*suggested(owner, "import", "products", owner.file(text)))
    assert shop.variants("V1")[0][1] == "35.00"
