"""A reference database written by hand, and the orders server over what was imported from it."""

import csv
import io
import os
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import cached_property

import openpyxl
import pytest

from counterhand.core.errors import CounterhandError
from counterhand.ingest.pipeline.orders import import_orders
from counterhand.ingest.pipeline.source import Source
from counterhand.serve.orders import server as orders
from counterhand.settings.loading import Settings

NOW = datetime(2026, 6, 17, 12, tzinfo=UTC)  # A Wednesday.
TABLES = {
    "customers": "id name email phone city created_at",
    "products": "id sku name category unit price cost stock is_active group_name brand",
    "orders": "id customer_id status created_at paid_at shipped_at delivered_at closed_at "
    "delivery_method delivery_cost promo_code discount country channel customer_key region",
    "order_items": "id order_id product_id quantity unit_price unit_cost",
    "payments": "id order_id provider amount fee status created_at",
    "shipments": "id order_id carrier tracking_number status updated_at",
    "events": "id order_id time type message",
}
MUG, TEA, SOLD_OUT = 1, 2, 3


def ago(days):
    return f"{NOW - timedelta(days=days):%Y-%m-%d %H:%M:%S}"


class Books:
    def __init__(self, folder, connect):
        self.folder = folder
        self.home = folder / "home"
        self.now = NOW
        self.settings = {"limits": {"calls_per_minute": 0}}
        self.rows = {table: [] for table in TABLES}
        self._connect = connect
        self.add("customers", name="Canary Customer", email="canary@example.com", phone="+1 303 555 0199")
        for sku, name, category, unit, price, stock in (
            ("MUG", "Mug", "Kitchen", "pcs", 50, 9),
            ("TEA", "Green Tea", "Tea", "g", 480, 2500),
            ("POT", "Teapot", "Kitchen", "pcs", 100, 0),
        ):
            self.add(
                "products",
                sku=sku,
                name=name,
                category=category,
                unit=unit,
                price=price,
                stock=stock,
                is_active=1,
            )

    def add(self, table, **row):
        self.rows[table].append({"id": len(self.rows[table]) + 1, **row})

    def order(
        self, status="delivered", *, items=((MUG, 2, 50, 20),), payments=(100,), events=(), moved=None, **row
    ):
        """By default, two mugs for 100, paid once. A payment is an amount, or (amount, status, fee)."""
        row = {"id": 1001 + len(self.rows["orders"]), "created_at": ago(10), "customer_id": 1, **row}
        self.add("orders", status=status, **row)
        of_order = {"order_id": row["id"]}
        for item in items:
            fields = dict(zip(("product_id", "quantity", "unit_price", "unit_cost"), item, strict=False))
            self.add("order_items", **of_order, **fields)
        for payment in payments:
            amount, state, *fee = payment if isinstance(payment, tuple) else (payment, "succeeded")
            self.add(
                "payments", **of_order, amount=amount, status=state, fee=next(iter(fee), 0), created_at=ago(9)
            )
        for kind, message, *days in events:
            self.add("events", **of_order, type=kind, message=message, time=ago(next(iter(days), 8)))
        if moved is not None:
            parcel = {"carrier": "Bluefox", "tracking_number": "RA123456785XY", "status": "in_transit"}
            self.add("shipments", **of_order, **parcel, updated_at=ago(moved))
        return row["id"]

    def database(self, without=()):
        path = self.folder / "shop.db"
        for stale in self.folder.glob("shop.db*"):
            stale.unlink()
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("PRAGMA journal_mode = WAL")
            for table, names in TABLES.items():
                if table not in without:
                    columns = list(
                        dict.fromkeys([*names.split(), *(name for row in self.rows[table] for name in row)])
                    )
                    database.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
                    rows = [[row.get(column) for column in columns] for row in self.rows[table]]
                    database.executemany(
                        f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows
                    )
        os.utime(path, (NOW.timestamp(), NOW.timestamp()))
        return path

    def file(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        os.utime(path, (NOW.timestamp(), NOW.timestamp()))
        return path

    def publish(self, source=None, *, currency="USD", mapping=None, **options):
        if mapping and "[" in str(mapping):
            mapping = self.file("mapping.toml", mapping)
        given = Source(source or self.database(), mapping, currency=currency, **options)
        self.report = import_orders(self.home, given, Settings(**self.settings))
        self.warnings = "\n".join(self.report.notes.render())
        return self.report

    def refusal(self, source=None, **options):
        with pytest.raises(CounterhandError) as raised:
            self.publish(source, **options)
        return str(raised.value)

    def serve(self, **options):
        return self._connect(
            orders.create_server(self.home, Settings(**self.settings), lambda: self.now, **options)
        )

    @cached_property
    def server(self):
        return self.serve()

    def get(self, order_id):
        return self.server.call("get_order", order_id=order_id)

    def one(self, *status, **order):
        """Add an order, import, and give it as the tool does."""
        order_id = self.order(*status, **order)
        self.publish()
        return self.get(order_id)

    def summary(self, **arguments):
        return self.server.call("summary_stats", **arguments)

    def money(self, **arguments):
        (sums,) = self.summary(**arguments)["money"]
        return sums

    def sales(self, **arguments):
        return self.server.call("sales_report", **arguments)

    def totals(self, **arguments):
        (totals,) = self.sales(**arguments)["totals"]
        return totals

    def by(self, group_by, *names, **arguments):
        groups = self.sales(group_by=group_by, limit=100, **arguments)["groups"]
        return {group["key"]: [group[name] for name in names] for group in groups}

    def listed(self, **arguments):
        return [order["id"] for order in self.server.call("list_orders", **arguments)["orders"]]

    def every_order(self, **arguments):
        page = {"next_cursor": ""}
        while page["next_cursor"] is not None:
            page = self.server.call("list_orders", limit=50, cursor=page["next_cursor"], **arguments)
            yield from page["orders"]


def as_workbook(text):
    workbook, data = openpyxl.Workbook(), io.BytesIO()
    for row in csv.reader(io.StringIO(text)):
        workbook.active.append([float(cell) if cell.replace(".", "").isdigit() else cell for cell in row])
    workbook.save(data)
    return data.getvalue()


def causes(order):
    return [signal["cause"] for signal in order["signals"]]
