"""The screens on made-up shops, which have what the real exports lack."""

import json
import re
import shutil
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from counterhand.core.notices import Notice
from counterhand.ingest.formats.notes import Notes
from counterhand.owner.console.downloads import csv_download
from counterhand.owner.console.words import CAUSES, plainly
from counterhand.owner.pages.tables import Table
from counterhand.serve.orders import server as orders_server
from counterhand.settings.loading import load_settings
from tests.database_servers import free_port
from tests.owner.ask.driving import ModelServer
from tests.owner.console.driving import dollars
from tests.shoppers.driving import CREATE, YES, catalog


@pytest.fixture
def demo(demo_home, tmp_path):
    return shutil.copytree(demo_home, tmp_path / "home")


def test_problems_stock_and_an_answer(console, demo, connect):
    tools = connect(orders_server.create_server(demo, load_settings(demo)))
    with ModelServer() as model:
        owner = console(COUNTERHAND_MODEL__BASE_URL=model.url)
        owner.click("Problems")
        for cause, words in CAUSES.items():
            listed = tools.call("list_orders", signal=cause, limit=50)["orders"]
            count, beside = owner.stat(words.title)
            owed = sum(Decimal(order.get("to_refund", 0)) for order in listed)
            assert count == str(len(listed))
            assert beside == f"{dollars(str(owed))} to refund" if owed else "$" not in beside
            assert [row[0] for row in owner.rows(words.title)] == [order["id"] for order in listed[:5]]
        owner.check_looks()
        order = tools.call("get_order", order_id=owner.rows("Charged twice")[0][0])
        owner.click(order["id"], owner.section("Charged twice"))
        for words in (
            f"paid {order['signals'][0]['to_refund']} USD too much",
            f"Total {dollars(order['total'])}",
            order["events"][-1]["message"],
        ):
            assert words in owner.text
        assert not re.search(r"\d\dT\d\d:", owner.text)
        owner.check_looks()
        owner.go("/order?id=nothing")
        assert "No order fits" in owner.text

        owner.menu("Home")
        first = tools.call("stock_report", limit=1)["items"][0]
        for link in owner.section("To do today").get_by_role("link").all():
            assert owner.page.request.get(owner.url + link.get_attribute("href")).ok
        owner.click(f"{first['name']}: 0 left, order {first['suggested_quantity']}")
        assert owner.column("SKU")[0] == first["sku"]

        owner.go("/stock?lead_days=30")
        items = tools.call("stock_report", lead_days=30, limit=10)["items"]
        assert [(row[1], row[5].removesuffix(" g")) for row in owner.rows("Reorder now")] == [
            (item["sku"], f"{item['suggested_quantity']:,}") for item in items
        ]
        assert items
        owner.check_looks()

        owner.click("Ask")
        owner.page.fill("[name=question]", "What were my best sellers in the last 30 days?")
        owner.page.keyboard.press("Enter")
        expect(owner.page.locator(".answer")).to_be_visible(timeout=60_000)
        (best,) = tools.call("sales_report", period="last_30_days", group_by="product", limit=1)["groups"]
        owner.page.reload()
        assert owner.rows()[0][0] == best["name"]
        assert "model has stopped" not in owner.text
        owner.check_looks()
        assert owner.page.input_value("[name=query]").startswith("Net sales by product from ")
        owner.page.fill("[name=query]", "Net sales by variant")
        owner.click("Run")
        every = tools.call("sales_report", group_by="variant", limit=100)
        assert len(owner.rows()) == 10 < every["matched_count"] == len(rows := owner.download("Answer"))
        assert rows[0]["Net sales"] == every["groups"][0]["net_sales"]
        owner.click("New question")
        model.script += ["What are wholesale sales?", "Yes."]
        owner.page.fill("[name=question]", "wholesale takings")
        owner.page.keyboard.press("Enter")
        owner.click("Net sales")
        assert owner.page.locator(".answer").inner_text().startswith("Net sales for all time")
        model.installed = []
        owner.click("New question")
        assert "ollama pull" in owner.text
    owner = console(COUNTERHAND_MODEL__BASE_URL=f"http://127.0.0.1:{free_port()}")
    owner.click("Ask")
    assert "Your model has stopped" in owner.text
    owner.click("Was anyone charged twice?")
    assert "charged twice" in owner.page.locator(".answer").inner_text()


def test_health_and_what_shoppers_wait_for(console, alerts, books, tmp_path):
    alerts.waiting("ann", "bob")
    alerts.shopper(answer=YES).call(CREATE, sku="cap1")
    alerts.shopper().call("search_products", query="umbrella")
    books.add("products", sku="J-M", name="Jacket, M", price=95, stock=0, is_active=1)
    books.order()
    books.publish()
    alerts.mail.replies["bob@example.com"] = "450 Try later"
    (export := tmp_path / "export.csv").write_text("not an export")
    source = {"COUNTERHAND_SOURCES__PRODUCTS": str(export), "COUNTERHAND_SHOP__CURRENCY": "USD"}
    owner = console(**alerts.variables(), **source)
    owner.click("Stock")
    assert [[*row.values()][-1] for row in owner.download("Sold out") if row["SKU"] == "J-M"] == ["2"]
    assert "Waiting shoppers are told when you do" in owner.text
    assert owner.download("Searches that found nothing")[0]["Search"] == "umbrella"

    owner.click("Storefront")
    owner.page.frame_locator("iframe").get_by_role("button", name="Notify me").first.click()
    expect(owner.page.frame_locator("iframe").get_by_role("status").filter(has_text="ign in")).to_be_visible()
    owner.go("/storefront?query=umbrella")
    owner.click("Add to Cursor")
    (entry,) = json.loads((tmp_path / "user" / ".cursor" / "mcp.json").read_text())["mcpServers"].values()
    assert entry["args"][-3:] == ["storefront", "--home", str(alerts.home)]

    def after(button):
        owner.click("Health")
        owner.click(button)
        result = owner.finish()
        owner.click("Back to Health")
        return result

    assert "not recognised" in after("Sync now")
    assert owner.rows("Your data")[0][:2] == ["Products", "Failed"]
    export.write_text(catalog(medium=5))
    after("Sync now")
    assert owner.rows("Your data")[0][:2] == ["Products", "Fresh"]
    assert "Messages in the queue 1 Could not be sent 1" in owner.text
    assert "checks failed" in after("Run the checks")
    evidence = json.loads((alerts.home / "verify" / "evidence.json").read_text())
    assert len(owner.rows("Checks")) == len(evidence["checks"])
    assert "The backup is saved" in after("Take a backup")
    assert str(next((alerts.home / "backups").iterdir())) in owner.text
    owner.check_looks()
    owner.click("What assistants did")
    assert owner.rows("Searches that found nothing")[0][0] == "umbrella"
    assert not re.search("p95|(?i:caller)", owner.text)
    owner.check_looks()


def test_the_demo_has_pictures(console, tmp_path):
    owner = console("--demo", "--home", tmp_path / "demo")
    owner.menu("Storefront")
    picture = owner.page.frame_locator("iframe").locator("article img").first
    expect(picture).not_to_have_js_property("naturalWidth", 0)


def test_a_download_keeps_text_as_text_and_figures_as_figures():
    table = Table("A list", "", ["Name", "Sum"], [["=1+1", -5], [" @x", 1000], ['Café, "hot"', None]], 3)
    assert (
        csv_download(table).body.decode()
        == '\ufeffName,Sum\r\n\'=1+1,-5\r\n\' @x,1000\r\n"Café, ""hot""",\r\n'
    )


def test_a_flag_in_a_message_becomes_something_to_do_here():
    said = plainly(Notice("unclear_date", "set_dates", place="Row 2", text="02/07"))
    assert re.fullmatch(r"Row 2: 02/07 can be read [^.]*\. Choose the order of dates .*", said)
    (notes := Notes()).about_row(2, "the quantity is read as a decimal", remedy="set_thousands")
    assert plainly(notes.render()[0]).startswith(
        "Row 2: the quantity is read as a decimal. If it is thousands, choose"
    )


def test_sales_by_quarter_and_year_are_a_click_away(console, books):
    for day in ("2025-12-31", "2026-01-01", "2026-03-31", "2026-04-01"):
        books.order(created_at=f"{day} 10:00:00")
    books.publish()
    owner = console()
    for unit, expected in {
        "Quarter": [("2025-Q4, in part", "1"), ("2026-Q1", "2"), ("2026-Q2, in part", "1")],
        "Year": [("2025, in part", "1"), ("2026, in part", "3")],
    }.items():
        owner.go("/sales?period=all_time")
        owner.click(unit, owner.page.get_by_label("Sales by", exact=True))
        assert [tuple(row[:2]) for row in owner.rows()] == expected
