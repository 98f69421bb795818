"""`list_my_orders`, and the snapshot behind it."""

import csv
import os
import sqlite3
import time
from collections import defaultdict
from contextlib import closing
from datetime import UTC, datetime

import pytest

from counterhand.ingest.pipeline.order_history import undo_last_change
from counterhand.ingest.pipeline.order_status import follow_order_status_setting
from counterhand.ingest.pipeline.orders import import_orders
from counterhand.ingest.pipeline.source import Source
from counterhand.owner.demo.generate import GenerateOptions, generate
from counterhand.settings.loading import Settings
from counterhand.snapshots.order_status.reader import OrderStatusReader
from counterhand.snapshots.order_status.storage import ORDER_STATUS
from counterhand.snapshots.watcher import Watcher
from tests.driving import home_bytes, run
from tests.serve.http.signin.driving import ORDERS, SHEET

ON, OFF = Settings(shoppers={"order_status": True}), Settings()


@pytest.fixture
def publish(alerts, tmp_path):
    alerts.settings["shoppers"] = {"order_status": True}

    def published(text, settings=ON, columns=SHEET, **options):
        (sheet := tmp_path / "orders.csv").write_text(text)
        return import_orders(alerts.home, Source(sheet, columns=columns, currency="USD", **options), settings)

    return published


def ids(shopper):
    return [order["id"] for order in shopper.call("list_my_orders")["orders"]]


def reader_of(home):
    return Watcher(home, ORDER_STATUS, lambda *opened: OrderStatusReader(home, *opened)).current()[1]


def test_it_follows_imports_additions_and_undo(alerts, publish):
    ann = alerts.shopper(email="ANN@example.com")
    assert "does not mean that the shopper has none" in ann.error("list_my_orders")
    publish(ORDERS + "4,2025-11-01,Old cap,9,ann@example.com\n5,2026-06-03,Cap,9,ａnn@example.com\n")
    result = ann.call("list_my_orders")
    assert [order["id"] for order in result["orders"]] == ["3", "1"]
    assert result["orders"][1] | {"created_at": ""} == {
        "status_as_of": result["data_as_of"],
        "id": "1",
        "status": "unknown",
        "partly_shipped": False,
        "created_at": "",
        "shipped_at": None,
        "delivered_at": None,
        "total": "95.00",
        "refunded": None,
        "currency": "USD",
        "shipments": [],
        "items": [{"name": "Jacket", "sku": None, "quantity": 1, "unit": "pcs"}],
    }
    assert ("0 minutes ago" in result["note"], "since 2025-12-05" in result["note"], result["warnings"]) == (
        True,
        True,
        [],
    )
    many = "".join(f"{n},2026-07-01,Cap,9,ann@example.com\n" for n in range(10, 35))
    publish(f"No,Day,Item,Price,Email\n{many}", adds=True)
    alerts.wait(days=3, minutes=1)
    result = ann.call("list_my_orders")
    assert (len(result["orders"]), result["matched_count"], result["truncated"]) == (20, 27, True)
    assert "3 days old" in result["warnings"][0]
    undo_last_change(alerts.home, ON)
    assert ids(ann) == ["3", "1"]
    assert "No order was found" in alerts.shopper("zed").call("list_my_orders")["note"]
    assert "no verified email" in alerts.shopper(email="").error("list_my_orders")
    assert "signed-in shopper" in alerts.shopper("").error("list_my_orders")


def test_an_order_from_an_older_export_is_called_old_and_one_with_no_address_is_counted(
    alerts, publish, tmp_path
):
    (old := tmp_path / "old.csv").write_text(ORDERS)
    os.utime(old, (time.time() - 40.5 * 86_400,) * 2)
    import_orders(alerts.home, Source(old, columns=SHEET, currency="USD"), ON)
    report = publish(
        "No,Day,Item,Price,Email\n8,2026-06-09,Cap,9,bob@example.com\n9,2026-06-09,Cap,9,\n", adds=True
    )
    assert "since they have no email: 1." in "".join(report.notes.render())
    result = alerts.shopper("bob").call("list_my_orders")
    assert result["warnings"] == ["The shop's record of order 2 is 40 days old. It may have moved since."]
    assert "ask the shop about a missing one" in result["note"]
    (alerts.home / "history" / "customer.key").unlink()
    undo_last_change(alerts.home, ON)
    assert "cannot look orders up" in alerts.shopper("bob").error("list_my_orders")


def test_turning_it_off_removes_the_file_and_orders_with_no_address_publish_none(alerts, publish):
    publish(ORDERS)
    ann, folder = alerts.shopper(), ORDER_STATUS.root(alerts.home)
    verified = run("verify", env=os.environ | alerts.variables())
    assert (verified.returncode, "pass  home        order status" in verified.stdout) == (0, True), (
        verified.stdout
    )
    for turn_off in (lambda: follow_order_status_setting(alerts.home, OFF), lambda: publish(ORDERS, OFF)):
        assert ids(ann) == ["3", "1"]
        turn_off()
        assert not home_bytes(folder)
        assert not (alerts.home / "state" / "order_status.key").exists()
        assert "cannot look orders up" in ann.error("list_my_orders")
        follow_order_status_setting(alerts.home, ON)
    report = publish(ORDERS.replace("@", " at "))
    assert "No recent order has its buyer's email" in "".join(report.notes.render())
    assert not home_bytes(folder)
    del alerts.settings["shoppers"]
    assert "list_my_orders" not in alerts.shopper().tools()


def test_a_shop_database_gives_tracking_and_nothing_else_of_anyone(tmp_path):
    home, made = (
        tmp_path / "home",
        generate(tmp_path, GenerateOptions(1, datetime(2026, 6, 17, tzinfo=UTC), orders=60)),
    )
    with closing(sqlite3.connect(made.database)) as shop, shop:
        shop.execute("UPDATE shipments SET status = 'Signed by Canary' WHERE id = 1")
        people = shop.execute("SELECT name, email, phone FROM customers").fetchall()
        comments = shop.execute("SELECT message FROM events WHERE type = 'comment'").fetchall()
        rows = shop.execute(
            "SELECT c.email, o.id, o.status, s.tracking_number FROM orders o JOIN customers c ON c.id = "
            "o.customer_id LEFT JOIN shipments s ON s.order_id = o.id"
        ).fetchall()
    everything = Settings(shoppers={"order_status": True, "order_days": 3650}, shop={"currency": "USD"})
    import_orders(home, Source(made.database), everything)
    reader = reader_of(home)
    told = {
        (email, int(order.id), order.status, order.shipments[0].tracking_number if order.shipments else None)
        for _, email, _ in people
        for order in reader.orders_of(email.upper(), 100)[0]
    }
    assert told == set(rows)
    published, tracking = home_bytes(ORDER_STATUS.root(home)), [row[3].encode() for row in rows if row[3]]
    private = [text for row in (*people, *comments, ["Canary", "cost", "profit"]) for text in row]
    assert not [text for text in private if text.encode() in published]
    assert (home / "history" / "customer.key").read_bytes() not in published
    assert not [number for number in tracking if number in home_bytes(home / "snapshots" / "orders")]
    (sheet := tmp_path / "more.csv").write_text(ORDERS.replace("\n", "\nS").removesuffix("S"))
    import_orders(home, Source(sheet, columns=SHEET, currency="USD", adds=True), OFF)
    assert not [number for number in tracking if number in home_bytes(home)]


def test_each_buyer_of_a_real_export_gets_their_own_orders_and_totals(real_exports, tmp_path):
    export, expected = real_exports / "shopify-orders" / "pets.csv", defaultdict(dict)
    with export.open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            if row["Total"] and row["Email"]:
                expected[row["Email"].lower()][row["Name"].lstrip("#")] = f"{float(row['Total']):.2f}"
    import_orders(tmp_path, Source(export), Settings(shoppers={"order_status": True, "order_days": 3650}))
    reader = reader_of(tmp_path)
    assert len(expected) > 10
    assert {
        email: {o.id: o.total for o in reader.orders_of(email, 5000)[0]} for email in expected
    } == expected
    assert b"canary" not in home_bytes(tmp_path).lower()
