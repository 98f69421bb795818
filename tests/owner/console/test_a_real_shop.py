"""From an empty home to every screen, with real exports. Each figure is compared with the tools'."""

import re
import zipfile
from decimal import Decimal

from playwright.sync_api import expect

from counterhand.owner.report.audit_log import read_calls
from counterhand.serve.orders import server as orders_server
from counterhand.settings.loading import load_settings
from counterhand.snapshots.orders.model import NONE
from tests.driving import audit_records, home_bytes
from tests.owner.console.driving import dollars


def test_from_dropped_exports_to_sales_problems_stock_and_storefront(
    console, real_exports, shop, connect, tmp_path
):
    owner = console()
    assert "Welcome to Counterhand" in owner.text
    owner.check_looks()
    for screen in ("sales", "problems", "stock", "storefront", "ask"):
        owner.go(f"/{screen}")
        assert "Add your data" in owner.text
    with zipfile.ZipFile(archive := tmp_path / "orders_export.zip", "w") as zipped:
        for name in ("pets.csv", "transactions.csv"):
            zipped.write(real_exports / "shopify-orders" / name, name)
    owner.drop(archive, real_exports / "shopify-products" / "apparel.csv")
    assert "orders_export.zip/pets.csv: Shopify orders export" in owner.text
    assert not shop.home.exists()
    owner.check_looks()
    owner.page.fill("[name=name]", "Paws")
    owner.page.fill("[name=url]", "paws.example")
    result = owner.run_import(timezone="America/New_York")
    owner.check_looks()
    settings = load_settings(shop.home)
    assert (settings.shop.url, settings.shop.timezone) == ("https://paws.example", "America/New_York")
    tools = connect(orders_server.create_server(shop.home, settings))
    assert f"You now have {tools.call('summary_stats')['orders_count']:,} orders" in result
    assert f"Published {shop.search(None)['matched_count']} products" in result
    assert not re.search(r"--[a-z]|counterhand [a-z]", result)
    assert b"canary" not in home_bytes(shop.home).lower()

    # The export is old, so the screen opens on its last 30 days.
    owner.click("See your sales")
    assert owner.page.input_value("[name=since]") == "2023-05-03"
    assert "it is not compared" in owner.text
    span = {"since": "2023-05-18", "until": "2023-05-31"}
    for name, day in span.items():
        owner.page.fill(f"[name={name}]", day)
    owner.click("Show")
    (totals,) = tools.call("sales_report", **span, compare="previous_period")["totals"]
    assert totals["orders"] > 0
    assert owner.stat("Orders")[0] == f"{totals['orders']:,}"
    for label, name in (("Net sales", "net_sales"), ("Average order value", "average_order_value")):
        shown, change = owner.stat(label)
        assert shown == dollars(totals[name])
        assert change.removesuffix(" Why?").endswith(
            f"{abs(totals['change_percent'][name]):,}% from {dollars(totals['previous'][name])}"
        )
    for title, grouping in {
        "Best sellers": "product",
        "Countries": "country",
        "Channels": "channel",
        "Discount codes": "promo_code",
    }.items():
        groups = tools.call("sales_report", **span, group_by=grouping, limit=8)["groups"]
        groups *= [each["key"] for each in groups] != [NONE]
        at = 3 if grouping == "product" else 2
        assert [(row[1], row[at]) for row in owner.rows(title)] == [
            (f"{g['orders']:,}", dollars(g["net_sales"])) for g in groups
        ]
    days = {
        day["key"]: day["net_sales"]
        for day in tools.call("sales_report", **span, group_by="day", limit=31)["groups"]
    }
    charted = owner.rows("Net sales by day")
    assert len(charted) == owner.page.locator(".chart .serie-0 circle").count() == 14
    assert {row[0]: row[2] for row in charted if row[0] in days} == {
        key: dollars(net) for key, net in days.items()
    }
    assert sum(Decimal(re.sub("[$,]", "", row[3])) for row in charted) == Decimal(
        totals["previous"]["net_sales"]
    )
    owner.check_looks()

    owner.page.select_option("[name=period]", "all_time")
    owner.click("Show")
    everything = tools.call("sales_report", group_by="product", limit=1)
    downloaded = owner.download("Best sellers")
    assert len(downloaded) == everything["matched_count"] > 8
    assert sum(Decimal(row["Net sales"]) for row in downloaded) == Decimal(
        everything["totals"][0]["net_sales"]
    )
    (best,) = everything["groups"]
    owner.click(best["name"], owner.section("Best sellers"))
    owner.page.reload()
    assert owner.stat("Net sales")[0] == dollars(best["net_sales"])
    owner.page.go_back()
    assert owner.stat("Net sales")[0] == dollars(everything["totals"][0]["net_sales"])
    owner.click("See all: Best sellers")
    assert [row[0] for row in owner.rows()] == [row["Product"] for row in downloaded]

    owner.click("Problems")
    assert owner.stat("Stuck in delivery") == ("–", "Your data cannot show this")
    owner.click("Stock")
    assert "What your data cannot tell" in owner.text or owner.rows()

    owner.click("Storefront")
    owner.page.fill("[name=query]", "backpak")
    owner.click("Search")
    found = shop.storefront.call("search_products", query="backpak", limit=12)["results"]
    assert [(row[0], row[4]) for row in owner.rows()] == [
        (hit["name"], dollars(hit["price"])) for hit in found
    ]
    expect(owner.page.frame_locator("iframe").locator("article h2")).to_have_text(
        [hit["name"] for hit in found]
    )
    owner.check_looks()
    owner.click(found[0]["name"])
    assert [row[1] for row in owner.rows()] == [
        each["sku"] for each in shop.details(found[0]["sku"])["variants"]
    ]
    assert "console" in {record["caller"] for record in audit_records(shop.home)}
    assert "console" not in {call.caller for call in read_calls(shop.home).calls}
