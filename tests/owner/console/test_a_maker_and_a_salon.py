"""An Etsy and Square maker, and a salon, from an empty home with real exports."""

import json

from counterhand.serve import services
from counterhand.serve.orders import server as orders_server
from counterhand.settings.loading import load_settings
from tests.driving import home_bytes
from tests.owner.console.driving import dollars


def test_a_maker_keeps_two_outlets_names_things_and_removes_an_import(console, real_exports, shop, connect):
    owner, etsy, square = console(), real_exports / "etsy", real_exports / "square"
    owner.page.get_by_text("Where do I get an export?").click()
    assert "Etsy: " in owner.text
    assert "Square: " in owner.text
    owner.drop(etsy / "sold-orders.csv", etsy / "sold-items.csv", etsy / "listings.csv")
    owner.run_import()
    owner.menu("Problems")
    assert "Only 2 of the 6 checks can be run" in owner.text
    assert "No problem was found" not in owner.text

    owner.drop(square / "item-sales.csv", square / "items.csv")
    assert "This would remove 92 of your 92 products" in owner.run_import()
    assert "Done" not in owner.text
    owner.check_looks()
    owner.click("Keep my products")
    assert "You now have 405 orders" in owner.finish()
    assert shop.search(None)["matched_count"] == 92
    for screen in ("home", "sales", "problems", "stock", "customers", "sales/accountant"):
        assert "Shopify" not in owner.go(f"/{screen}").text()

    def report(by):
        tools = connect(orders_server.create_server(shop.home, load_settings(shop.home)))
        return {each["name"]: each for each in tools.call("sales_report", group_by=by, limit=100)["groups"]}

    def on_names(action):
        owner.menu("Set up")
        owner.click("Name channels, and join products")
        action()
        assert "Saved" in owner.finish()

    def name_channel():
        owner.page.get_by_label("Channel 1, 296 orders").fill("Cart")
        owner.check_looks()
        owner.click("Save the names")

    def join():
        owner.page.get_by_text("Join two others").click()
        owner.page.select_option("select[name=name]", title)
        owner.page.select_option("select[name=same_as]", "sticker")
        owner.click("Join these two")

    on_names(name_channel)
    assert report("channel")["Cart"]["orders"] == 296
    before = report("product")
    title = next(name for name in before if name.startswith("quali-tea boba"))
    on_names(join)
    assert report("product")["sticker"]["units"] == before["sticker"]["units"] + before[title]["units"]
    on_names(lambda: owner.click("Part them"))
    assert report("product") == before

    owner.drop(etsy / "sold-orders.csv")
    owner.page.get_by_label("Replace them").check()
    assert "This would remove 333 of your 405 orders" in owner.run_import()
    owner.click("Keep my orders")
    assert "Import 2: square, 296 orders of 23 Jun 2026 to 27 Jun 2026 From item-sales.csv" in owner.text
    owner.check_looks()
    assert "You now have 109 orders" in owner.confirm("Remove import 2")
    owner.go("/sales?period=all_time")
    assert owner.stat("Net sales")[0] == dollars(report("outlet")["etsy"]["net_sales"])


def test_likely_twins_are_offered_and_joined_with_a_tick(console, shop):
    owner = console()
    for outlet, name in (("", "Speckled Mug"), ("fair", "Speckled Mug | handmade stoneware")):
        owner.drop(shop.file(f"Date,Item,Price\n2026-06-01,{name},{len(name)}\n", f"sales{outlet}.csv"))
        if outlet:
            owner.page.fill("[name=outlet]", outlet)
        else:
            owner.click("Sales that I made")
        owner.run_import()
    owner.go("/setup/names")
    owner.page.get_by_role("checkbox", name="handmade stoneware").check()
    owner.click("Join the ticked ones")
    owner.finish()
    owner.go("/sales/product?period=all_time")
    assert [row[:2] for row in owner.rows()] == [["Speckled Mug", "2"]]


def test_a_salon_drops_its_price_list_and_pages_and_tries_them(
    console, real_exports, shop, connect, web, tmp_path
):
    owner = console()
    owner.drop(shop.file("Service,Price,Paid to stylist\nBalayage,from 180,canary\n", "prices.csv"))
    owner.click("Services that I offer")
    assert "The columns Paid to stylist" in owner.run_import()
    assert b"canary" not in home_bytes(shop.home)
    owner.click("Try your storefront")
    assert owner.rows() == [["Balayage", "from 180 (USD)"]]

    owner.drop(
        real_exports / "services" / "fresha.csv", shop.file("# Terms\n\nCancel a day before.", "terms.md")
    )
    assert "To be removed Balayage" in owner.run_import()
    owner.click("Remove them and import")
    assert "Published 33 services" in owner.finish()
    owner.drop(shop.file("We are open Tuesday to Saturday, 9 to 6.\nCome in, or call.\n", "hours.txt"))
    owner.click("A page, such as opening hours")
    owner.check_looks()
    owner.run_import()
    web.answer = lambda _: (
        200,
        {"Content-Type": "text/html"},
        "<h1>Parking</h1><p>Park behind the bank.</p>",
    )
    owner.menu("Set up")
    owner.page.fill("[name=addresses]", f"{web.url}/parking")
    owner.click("Read these pages")
    assert "Published 3 pages" in owner.finish()
    owner.menu("Health")
    owner.click("Sync now")
    assert "attention" not in owner.finish()

    tools = connect(services.create_server(shop.home, load_settings(shop.home)))
    listed = tools.call("search_services")["matches"]
    owner.menu("Storefront")
    assert [(row[0], row[2]) for row in owner.rows()] == [
        (each["name"], f"{each['price']['text']} (USD)") for each in listed
    ]
    owner.check_looks()
    owner.click(listed[0]["name"])
    assert f"Minutes {listed[0]['duration_minutes']}" in owner.text
    for query, passage in {
        "when are you open": "Tuesday to Saturday",
        "where can I park": "behind the bank",
    }.items():
        owner.menu("Storefront")
        owner.click("Store pages")
        owner.page.fill("[name=query]", query)
        owner.click("Search")
        assert passage in owner.page.locator("section").first.inner_text()
        assert passage in tools.call("search_store_pages", query=query)["results"][0]["passage"]
    owner.check_looks()
    owner.click("Add to Cursor")
    entries = json.loads((tmp_path / "user" / ".cursor" / "mcp.json").read_text())["mcpServers"]
    assert list(entries) == ["counterhand-services"]

    owner.menu("Set up")
    owner.confirm("Remove the page Terms")
    assert "Terms" not in owner.text
    owner.confirm("Remove your services")
    assert "Services: 33" not in owner.text
