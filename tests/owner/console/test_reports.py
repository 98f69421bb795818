"""Home, Sales, Orders, Customers and Stock, from an empty home with a real shop's exports."""

import re
from decimal import Decimal

import pytest

from counterhand.serve.orders import server as orders_server
from counterhand.settings.loading import load_settings
from tests.driving import run
from tests.exports import product, shopify
from tests.ingest.sources.shopify.order_exports import export, order
from tests.owner.console.driving import dollars

SPAN = {"since": "2023-05-18", "until": "2023-05-31"}
SALES = "/sales?since=2023-05-18&until=2023-05-31"


@pytest.fixture
def pets(console, real_exports, shop, connect):
    owner = console()
    owner.drop(*(real_exports / "shopify-orders" / name for name in ("pets.csv", "transactions.csv")))
    owner.run_import(timezone="America/New_York")
    return owner, connect(orders_server.create_server(shop.home, load_settings(shop.home)))


def test_home_tells_of_the_last_days_of_an_old_export_and_sales_sorts_filters_and_explains(pets):
    owner, tools = pets
    owner.menu("Home")
    week = {"since": "2023-05-26", "until": "2023-06-01"}
    (change,) = tools.call("explain_change", **week)["changes"]
    assert "The last seven days of your orders: 26 May 2023 to 1 Jun 2023" in owner.text
    assert owner.stat("Net sales")[0] == dollars(change["net_sales"])
    assert f"The period before had {dollars(change['previous'])}" in owner.text
    owner.check_looks()
    owner.click("Net sales")
    assert owner.stat("Net sales")[0] == dollars(change["net_sales"])

    owner.go(SALES)
    owner.page.get_by_text("Add a filter").click()
    owner.page.select_option("[name=filter]", "customer_type")
    owner.page.locator("datalist option[value=new]").wait_for(state="attached")
    owner.page.fill("[name=value]", "new")
    owner.check_looks()
    owner.click("Filter", owner.page.locator("[data-filter]"))
    owner.page.get_by_text("Choose figures").click()
    owner.page.get_by_role("checkbox", name="Discounts").check()
    owner.click("Use these figures")
    asked = SPAN | {"customer_type": "new", "compare": "previous_period"}
    report = tools.call("sales_report", **asked)
    assert owner.stat("Discounts")[0] == dollars(report["totals"][0]["discounts"])
    owner.click("Discounts", owner.page.locator(".stats"))
    assert sum(Decimal(re.sub("[$,]", "", row[2])) for row in owner.rows("Discounts by day")) == Decimal(
        report["totals"][0]["discounts"]
    )

    owner.sort_by("Discounts", owner.section("Best sellers"))
    assert "Type of customer: new" in owner.text
    for is_ascending in (False, True):
        by_tool = {"group_by": "product", "sort": "discounts", "ascending": is_ascending, "limit": 100}
        groups = tools.call("sales_report", **asked, **by_tool)["groups"]
        assert owner.column("Discounts") == [dollars(each["discounts"]) for each in groups]
        owner.sort_by("Discounts")
    owner.sort_by("Product")
    assert owner.column("Product") == sorted(owner.column("Product"), key=str.casefold)
    assert [row["Product"] for row in owner.download("Best sellers")][:100] == owner.column("Product")
    owner.check_looks()

    owner.go(SALES)
    owner.click("Why: Net sales")
    (change,) = tools.call("explain_change", **SPAN)["changes"]
    assert f"{dollars(change['parts']['orders'])} is from the number of orders" in owner.text
    groups = tools.call("sales_report", **SPAN, compare="previous_period", group_by="product", limit=100)[
        "groups"
    ]
    moved = max(groups, key=lambda each: abs(Decimal(each["change"])))
    assert owner.rows()[0][:3] == [moved["name"], dollars(moved["previous"]), dollars(moved["net_sales"])]
    owner.check_looks()
    for query in ("since=&until=2023-05-31", "since=2023-05-18&until=", "since=&until=", "period=never"):
        assert owner.go(f"/sales?{query}").status == 200
    owner.go("/sales?since=2026-02-30")
    assert '"2026-02-30" is not a day' in owner.text


def test_a_quarter_for_the_accountant_and_the_orders_and_their_customers(pets):
    owner, tools = pets
    owner.menu("Sales")
    owner.click("For your accountant")
    rows = owner.download_by(owner.page.get_by_role("button", name="Download it all"))
    (totals,) = tools.call("sales_report", since="2023-04-01", until="2023-06-30")["totals"]
    assert (rows[0]["By"], rows[0]["Name"], rows[0]["Tax"]) == ("Total", "2023-Q2", totals["tax"])
    assert (rows[0]["Payment fees"], totals["fees"]) == ("", None)
    for breakdown in ("Month", "Country", "Payment method"):
        own = [row for row in rows if row["By"] == breakdown]
        assert sum(Decimal(row["Total sales"]) for row in own) == Decimal(totals["total_sales"])
    assert any("Payment fees are unknown" in row["Name"] for row in rows if row["By"] == "Note")
    owner.check_looks()

    owner.menu("Orders")
    assert owner.column("Order") == [each["id"] for each in tools.call("list_orders", limit=50)["orders"]]
    owner.page.select_option("[name=status]", "refunded")
    owner.click("Show")
    owner.sort_by("Total")
    listed = tools.call("list_orders", status="refunded", sort="largest", limit=50)
    assert owner.column("Total") == [dollars(each["total"]) for each in listed["orders"]]
    assert len(owner.download("Orders")) == listed["matched_count"] > 0
    owner.check_looks()
    owner.click("Show all orders")
    owner.page.fill("[name=search]", "4500")
    owner.click("Show")
    assert owner.column("Order") == ["PS-4500"]
    owner.go("/order?id=4500")
    owner.click("PS-4500")
    assert f"Total {dollars(tools.call('get_order', order_id='PS-4500')['total'])}" in owner.text

    owner.menu("Customers")
    summary = tools.call("customer_report")["summary"]
    assert owner.stat("Customers")[0] == f"{summary['customers']:,}"
    assert owner.stat("Ordered again")[0] == f"{summary['repeat_rate_percent']}%"
    first = tools.call("customer_report", view="cohorts")["cohorts"][0]
    share = f"{100 * first['active'][1] / first['customers']:.1f}%"
    assert owner.rows("By the month of their first order")[0][1:3] == [f"{first['customers']:,}", share]
    assert owner.page.locator("td.shade-5").count() > 0
    owner.check_looks()
    owner.click("What each has spent")
    assert owner.download("What each has spent")[0]["Month 0"] == first["net_sales_per_customer"][0]


def test_stock_has_pictures_and_follows_an_import_on_the_command_line(console, shop, web):
    web.answer = lambda _: (
        200,
        {"Content-Type": "image/svg+xml"},
        '<svg xmlns="http://www.w3.org/2000/svg"/>',
    )
    owner = console()
    owner.drop(shop.file(export(order(1), order(2)), "orders.csv"))
    owner.run_import()
    listed = shop.file(shopify(product("Table", sku="TABLE-OAK", quantity=1, image=f"{web.url}/table.svg")))
    assert run("import", "products", listed).returncode == 0
    owner.menu("Stock")
    assert owner.column("In stock", "Reorder now") == ["1"]
    owner.page.wait_for_function("() => document.querySelector('.pictured img').naturalWidth > 0")
    assert [(each.path, each.headers["Referer"]) for each in web.asked] == [("/table.svg", None)]
    (row,) = owner.download_by(owner.page.get_by_role("link", name="Download what to reorder"))
    assert (row["SKU"], row["To order"]) == ("TABLE-OAK", owner.column("To order", "Reorder now")[0])
    assert web.url not in owner.go("/sales").headers["content-security-policy"]
