import shlex

import pytest

from counterhand.owner.sync.rounds import run_round
from counterhand.settings.loading import load_settings
from tests.driving import home_bytes, run

STOCK = """\
Spring list,,,,,
Item,Cost,Sale Price,Qty,Supplier's $ note,Show?
Candle,31415.92,8.00,12,Canary,yes
Mug,5.17,14.00,0,Canary,Y
Teapot,9.17,40.00,5,Canary,
Total,31430.26,62.00,17,,
"""
NAMED = {"name": "item", "price": "sale price", "quantity": "Qty", "visible": "Show?"}
SALES = """\
Receipt,Date,Customer,Item,Qty,Price
1,13/06/2026,Canary,Mug,2,14.00
1,13/06/2026,Canary,Candle,1,8.00
2,02/06/2026,canary,Mug,1,14.00
Total,,,,4,36.00
"""
SOLD = {"order_id": "Receipt", "created_at": "Date", "name": "Item", "quantity": "Qty", "unit_price": "Price"}


def test_only_named_columns_are_read(shop):
    assert shop.publish(STOCK, columns=NAMED).hidden == {"not visible": 1}
    assert [shop.variants(name)[0][1:] for name in ("candle", "mug")] == [
        ("8.00", "in_stock"),
        ("14.00", "out_of_stock"),
    ]
    assert shop.warnings == "Row 6: left out, because it holds totals."
    assert not [word for word in (b"canary", b"31415.92", b"teapot") if word in home_bytes(shop.home).lower()]


def test_a_column_that_may_hide_products_does_so_until_it_is_named_or_waved_off(shop):
    columns = {"name": "Item", "price": "Sale Price"}
    assert shop.publish(STOCK, columns=columns).products == 2
    assert "--column visible=" in shop.warnings
    assert shop.publish(STOCK, columns=columns | {"visible": ""}).products == 3
    assert shop.variants("mug")[0][2] == "unknown"
    assert (
        shop.publish(STOCK.replace("Show?", "Hidden"), columns=columns | {"visible": "Hidden"}).products == 1
    )


def test_rows_of_one_name_are_sizes_only_where_a_size_is_named(shop):
    sheet, columns = "Item,Size,Price\nTee,S,9\nTee,M,10\n", {"name": "Item", "price": "Price"}
    assert shop.publish(sheet, columns=columns).products == 2
    shop.publish(sheet, columns=columns | {"size": "Size"})
    assert [variant[:2] for variant in shop.variants("tee")] == [("S", "9.00"), ("M", "10.00")]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"name": "Item", "price": "Sale Prize"}, 'no column "Sale Prize". Is it "Sale Price"?'),
        ({"name": "Item", "margin": "Cost"}, '"margin" is not a field of products'),
        ({"price": "Cost"}, "--column name=HEADER"),
    ],
)
def test_a_wrong_name_is_explained(shop, columns, cause):
    assert cause in shop.refusal(STOCK, columns=columns)


def test_an_unknown_table_publishes_nothing_and_its_error_ends_in_a_command_that_works(shop):
    path = shop.file(STOCK, "my $tock.csv")
    refused = run("import", "products", path, "--currency", "USD")
    assert (refused.returncode, (shop.home / "snapshots/catalog/current.json").exists()) == (1, False)
    assert '"Item", "Cost", "Sale Price"' in refused.stderr
    command = refused.stderr.partition(": counterhand ")[2]
    assert '--column name="Item" --column price="Sale Price"' in command
    assert run(*shlex.split(command)).returncode == 0
    assert shop.variants("candle")[0][1:] == ("8.00", "in_stock")
    assert 'price="HEADER"' in shop.refusal("Item,Cost\nMug,5\n")


def test_a_sheet_of_sales(books):
    books.publish(books.file("sales.csv", SALES), columns=SOLD | {"customer": "Customer"})
    assert (books.get(1)["total"], books.get(2)["created_at"][:10]) == ("36.00", "2026-06-02")
    assert (books.totals()["net_sales"], books.totals()["returning_orders"]) == ("50.00", 1)
    assert b"canary" not in home_bytes(books.home).lower()
    assert 'unit_price="Price"' in books.refusal(books.file("sales.csv", SALES))


def test_sales_with_no_ids_can_be_added_again_and_sync_takes_the_columns_from_the_settings(books):
    sheet = books.file("sales.csv", "Date,Item,Price\n2026-06-01,Mug,14\n2026-06-01,Mug,14\n")
    books.home.mkdir()
    (books.home / "counterhand.toml").write_text(
        f"[shop]\ncurrency = 'USD'\n[sources]\nproducts = ['{sheet}']\norders = '{sheet}'\nadd_orders = "
        "true\n"
        "product_columns = {name = 'Item', price = 'Price'}\n"
        "order_columns = ['created_at=Date', 'name=Item', 'unit_price=Price']\n"
    )
    assert [step.state for step in run_round(books.home, load_settings(books.home)).steps[:2]] == [
        "published"
    ] * 2
    sheet.write_text("Date,Item,Price\n2026-06-01,Mug,14\n2026-06-02,Candle,8\n")
    run_round(books.home, load_settings(books.home))
    assert (books.totals()["orders"], books.totals()["net_sales"]) == (2, "22.00")


def test_sheets_of_sales_lose_nothing_to_each_other(books):
    header, columns = (
        "No,Date,Item,Price,Status\n",
        {"created_at": "Date", "name": "Item", "unit_price": "Price"},
    )
    stall = books.file(
        "stall.csv", header + "1,2026-03-01,Mug,10,Completed\n2,2026-03-01,Pot,500,Cancelled\n"
    )
    books.publish(stall, more=[books.file("web.csv", header + "1,2026-03-01,Mug,12,\n")], columns=columns)
    assert (books.totals()["net_sales"], "--column status" in books.warnings) == ("522.00", True)
    columns |= {"order_id": "No", "status": "Status"}
    books.publish(stall, columns=columns)
    assert books.totals()["net_sales"] == "10.00"
    april = books.file("april.csv", header + "1,2026-04-05,Mug,10,Paid\n")
    assert "--outlet" in books.refusal(april, columns=columns, adds=True)


def test_two_brands_stay_apart_and_a_newer_sheet_hides_what_an_older_shows(shop):
    header, columns = (
        "Item,Brand,Size,Show\n",
        {"name": "Item", "brand": "Brand", "size": "Size", "visible": "Show"},
    )
    older = shop.file(header + "Tee,Osier,M,yes\nTee,Larch,M,yes\nTee,Larch,M,yes\n", "older.csv")
    assert (shop.publish(older, columns=columns).variants, "repeats an earlier size" in shop.warnings) == (
        2,
        True,
    )
    shop.publish(older, more=[shop.file(header + "Tee,Osier,M,no\n", "newer.csv")], columns=columns)
    assert [hit["brand"] for hit in shop.search("tee")["results"]] == ["Larch"]


def test_a_sheet_added_again_after_the_zone_is_corrected_is_not_counted_twice(books):
    sheet = books.file("sales.csv", "Date,Price\n2026-03-01,10\n2026-03-02T10:00:00+01:00,10\n")
    for zone in ("UTC", "America/Denver"):
        books.settings["shop"] = {"timezone": zone}
        assert (
            books.publish(sheet, columns={"created_at": "Date", "unit_price": "Price"}, adds=True).orders == 2
        )
    assert (
        books.server.call("list_orders", sort="oldest")["orders"][0]["created_at"] == "2026-03-01T07:00:00Z"
    )
