"""A file as people really save it gives the catalog that the clean file gives."""

import csv
import io
import re
import unicodedata

import openpyxl
import pytest

from tests.exports import product, shopify_rows, to_csv, variant

ROWS = shopify_rows(
    product(
        "Café Crème Mug",
        body='<p>Größe: 12", très "chic";\nfür Männer</p>',
        tags="a, b",
        price="1299.50",
        sku="17",
    ),
    product("Piñata", name1="Size", value1="10", quantity=2, price="8.25"),
    variant("piñata", "12", quantity=0, price="9.00"),
    product("Draft", published="false"),
)
CLEAN = to_csv(ROWS)


def each_cell(change):
    return [ROWS[0], *([change(cell) for cell in row] for row in ROWS[1:])]


def prices_as(change):
    return each_cell(lambda cell: change(cell) if re.fullmatch(r"\d+\.\d\d", cell) else cell)


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def typed(cell):
    return {"true": True, "false": False, "": None}.get(
        cell, float(cell) if re.fullmatch(r"[\d.]+", cell) else cell
    )


SAVED = {
    "semicolons": to_csv(ROWS, delimiter=";"),
    "tabs": to_csv(ROWS, delimiter="\t"),
    "pipes": to_csv(ROWS, delimiter="|"),
    "a sep line": "sep=;\n" + to_csv(ROWS, delimiter=";"),
    "all quoted": to_csv(ROWS, quoting=csv.QUOTE_ALL),
    "decimal commas": to_csv(prices_as(lambda price: price.replace(".", ",")), delimiter=";"),
    "thousands points": to_csv(
        prices_as(lambda p: p.replace(".", ",").replace("1299", "1.299")), delimiter=";"
    ),
    "currency signs": to_csv(prices_as(lambda price: f"${price}")),
    "German booleans": to_csv(each_cell(lambda cell: {"true": "WAHR", "false": "FALSCH"}.get(cell, cell))),
    "a BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a BOM": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "upper-case headers": to_csv([[f" {name.upper()} " for name in ROWS[0]], *ROWS[1:]]),
    "blank rows": to_csv([[], ROWS[0], [""] * 20, ROWS[1], ["  "], *ROWS[2:], [], []]),
    "a title": to_csv([["Products, spring", "exported Monday"], [], *ROWS]),
    "two exports joined": to_csv([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "reversed columns": to_csv([row[::-1] for row in ROWS]),
    "reordered products": to_csv([ROWS[0], *ROWS[2:], ROWS[1]]),
    "a trailing separator": to_csv([[*row, ""] for row in ROWS]),
    "a totals row": CLEAN + "Total" + "," * 15 + "1336.75,,,,\n",
    "xlsx": workbook(each_cell(typed)),
    "xlsx with notes first": workbook([["Read me", "first"]], [[], *([None, *row] for row in ROWS)]),
}


@pytest.mark.parametrize("name", SAVED)
def test_the_same_catalog_is_published(shop, name):
    revision = shop.publish(CLEAN).revision
    assert shop.publish(SAVED[name]).revision == revision
    assert shop.variants("17") == [("Café Crème Mug", "1299.50", "in_stock")]


def test_a_guessed_code_page_is_reported_and_can_be_overridden(shop):
    data = to_csv(shopify_rows(product("Żółw", handle="a"))).encode("cp1250")
    shop.publish(data)
    assert "is not UTF-8 and was read as" in shop.warnings
    shop.publish(data, encoding="cp1250")
    assert shop.details("a")["name"] == "Żółw"
    assert shop.warnings == ""


def test_a_workbooks_three_decimals_are_not_thousands(shop):
    shop.publish(workbook([["Name", "Regular price"], ["Dates", 1.234]]), currency="KWD")
    assert shop.variants("dates")[0][1] == "1.234"


def test_a_tab_that_is_not_read_is_warned_of(shop, books):
    first, second = (
        [["Name", "Regular price", "Day"], ["Mug", 5, "2026-03-01"]],
        [["To do", "Who"], ["Dust", "me"]],
    )
    shop.publish(workbook(first, []))
    assert "tab" not in shop.warnings
    shop.publish(both := workbook(first, second))
    books.publish(
        books.file("sales.xlsx", both), columns={"created_at": "Day", "unit_price": "Regular price"}
    )
    assert all("Only one tab of" in warnings for warnings in (shop.warnings, books.warnings))
