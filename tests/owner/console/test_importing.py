"""Set up: sheets, bad files, markup, adding and replacing, cancelling, and a live shop."""

import shutil

from playwright.sync_api import expect

from counterhand.ingest.publish import import_lock
from counterhand.settings.loading import load_settings
from counterhand.snapshots.catalog.storage import CATALOG
from tests.driving import home_bytes
from tests.exports import product, shopify
from tests.ingest.history.driving import mugs
from tests.ingest.sources.shopify.order_exports import export, order
from tests.shoppers.driving import catalog

MARKUP = "=<img src=x onerror=alert(1)></script>{{7*7}}" + "W" * 120


def test_a_sheet_with_markup_unclear_dates_and_a_second_month(console, shop):
    owner = console()
    header = "Receipt,When,What,Each,Buyer\n"
    owner.drop(shop.file(f"{header}1,02/07/2026,{MARKUP},5,canary\n2,03/07/2026,Cap,7,canary\n", "<b>.csv"))
    assert owner.rows()[1] == ["2", "03/07/2026", "Cap", "7", "canary"]
    owner.click("Sales that I made")
    owner.check_looks()
    columns = {
        "column_order_id": "Receipt",
        "column_created_at": "When",
        "column_name": "What",
        "column_unit_price": "Each",
    }
    owner.page.fill("[name=name]", MARKUP)
    assert "Choose the order of dates" in owner.run_import(**columns)
    owner.click("Change a choice and try again")
    assert "You now have 2 orders" in owner.run_import(dates="day-first")
    assert owner.go("/setup/confirm").url.endswith("/setup")
    assert b"canary" not in home_bytes(shop.home)
    for path in ("/order?id=1", "/sales/product", "/sales"):
        owner.go(path)
        assert MARKUP in owner.text
        assert owner.page.locator("main img, b").count() == 0
    owner.check_looks()
    assert owner.download("Best sellers")[1]["Product"] == f"'{MARKUP}"

    def with_august(choice):
        owner.drop(
            shop.file(header + "".join(f"3,2026-08-01,Hat {n},9,\n" for n in range(100)), "august.csv")
        )
        assert "as you chose last time" in owner.text
        owner.page.get_by_label(choice).check()
        return owner.run_import()

    assert "You now have 3 orders" in with_august("Add to them")
    owner.go("/sales/product?period=all_time")
    owner.click("Next page")
    assert [row[0] for row in owner.rows()] == ["Cap", MARKUP]
    assert "This would remove 2 of your 3 orders" in with_august("Replace them")
    owner.click("Remove them and import")
    assert 'choose "Undo"' in owner.finish()
    owner.go("/setup")
    owner.click("Undo")
    assert "You have 3 orders again" in owner.finish()


def test_a_bad_or_cancelled_import_leaves_the_last_data_and_a_reload_finds_one_going(
    console, shop, real_exports
):
    shop.publish(catalog(title="Tom &amp; <3 Jerry"))
    owner = console()
    owner.menu("Storefront")
    expect(owner.page.frame_locator("iframe").get_by_role("heading", name="Tom & <3 Jerry")).to_be_visible()
    for content, message in (
        (b"", "is empty"),
        (b"\x89PNG\0\1\2\xff" * 50, "is not an export"),
        (b"PK\3\4cut", "damaged"),
    ):
        owner.drop(shop.file(content))
        assert message in owner.text
    owner.drop(real_exports / "shopify-products" / "nothing-published.csv")
    assert "has no published products" in owner.run_import()

    owner.drop(shop.file(catalog(title="Canary coat")))
    with import_lock(shop.home, CATALOG):
        owner.page.fill("[name=name]", "Renamed")
        owner.page.select_option("[name=currency]", "EUR")
        owner.click("Import", owner.page.locator("form.steps"))
        expect(owner.page.locator("#stage")).to_contain_text("Reading the products", timeout=60_000)
        owner.page.reload()
        owner.check_looks()
        owner.click("Storefront")
        owner.click("See how far it is")
        owner.click("Cancel")
        assert "Cancelled" in owner.finish()
    assert owner.go("/setup/confirm").url.endswith("/setup")
    assert shop.found("jerry") == ["Tom & <3 Jerry"]
    assert b"Canary" not in home_bytes(shop.home)
    assert load_settings(shop.home).shop.model_dump(include={"name", "currency"}) == {
        "name": "",
        "currency": "",
    }


def test_later_drops_update_stock_add_a_currency_and_change_nothing_if_they_fail(console, shop):
    owner = console()
    listed = shopify(product("Table", sku="TABLE-OAK", quantity=0))
    euros = order(2, Currency="EUR", Lineitem_name="Vase", Lineitem_sku="VASE")
    owner.drop(shop.file(export(order(1), euros), "orders.csv"), shop.file(listed))
    owner.run_import()
    owner.drop(shop.file(shopify(product("Table", sku="TABLE-OAK", quantity=7))))
    assert "Your orders now go by this stock" in owner.run_import()
    owner.go("/stock")
    assert "Nothing is sold out" in owner.text

    owner.go("/sales?since=2026-06-30&until=2026-06-01")
    assert [row[0] for row in owner.rows("Net sales by day")] == ["2026-06-14"]
    owner.click("in EUR")
    assert [(row["Product"], row["Currency"]) for row in owner.download("Best sellers")] == [("Vase", "EUR")]

    owner.drop(shop.file("Date,Item,Each\n2026-06-01,Mug,5\n", "sales.csv"))
    owner.click("Sales that I made")
    failed = owner.run_import(timezone="Asia/Tokyo", column_unit_price="")
    assert "Choose the columns of sales.csv that hold the day and the price." in failed
    assert load_settings(shop.home).shop.timezone == "UTC"
    owner.click("Change a choice and try again")
    assert owner.page.input_value("[name=timezone]") == "Asia/Tokyo"

    owner.drop(shop.file("Item,Each,Active\nMug,5,yes\nCup,4,no\n"))
    owner.click("Products that I sell")
    owner.page.get_by_label("Publish every row").check()
    owner.run_import(column_name="Item", column_price="Each")
    owner.click("Remove them and import")
    assert "Published 2 products" in owner.finish()


def test_a_second_shop_is_named_and_a_lost_snapshot_is_rebuilt(console, shop):
    owner = console()
    owner.drop(shop.file(export(mugs(1, "100.00")), "first.csv"))
    owner.run_import()
    owner.drop(shop.file(export(mugs(1, "7.00", Id="9")), "second.csv"))
    owner.page.get_by_label("Add to them").check()
    assert "so they are two orders" in owner.run_import()
    assert "--outlet" not in owner.text
    owner.click("Change a choice and try again")
    owner.page.get_by_label("Add to them").check()
    owner.page.fill("[name=outlet]", "second")
    assert "You now have 2 orders" in owner.run_import()
    shutil.rmtree(shop.home / "snapshots")
    owner.go("/sales?period=all_time")
    assert owner.stat("Net sales")[0] == "$107.00"


def test_a_page_says_that_its_import_has_stopped_with_the_console(console, open_console, shop):
    owner = console()
    owner.drop(shop.file(catalog()))
    with import_lock(shop.home, CATALOG):
        owner.page.select_option("[name=currency]", "USD")
        owner.click("Import", owner.page.locator("form.steps"))
        open_console.process.terminate()
        expect(owner.page.locator("main")).to_contain_text("The console has stopped", timeout=30_000)
    assert "goes on" not in owner.text
