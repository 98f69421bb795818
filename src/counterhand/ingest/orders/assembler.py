"""Joining staged rows into whole orders, oldest first and one at a time."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from sqlite3 import Row

from counterhand.core.text import quoted
from counterhand.ingest.formats.spreadsheet_damage import is_destroyed_id
from counterhand.ingest.orders.copies import one_copy
from counterhand.ingest.orders.model import Coverage, Event, Order
from counterhand.ingest.orders.row_parser import RowParser
from counterhand.ingest.orders.staging import SourceInfo, Staging
from counterhand.snapshots.orders.model import order_id

MAX_ID_LENGTH = 100

_PARTS = {"order_items": "Items", "payments": "Payments", "shipments": "Shipments", "events": "Events"}
_EARLIEST_TIME = datetime.min.replace(tzinfo=UTC)
_TIME_TO_PAY = timedelta(days=3)


class OrderAssembler:
    def __init__(self, staging: Staging, source_info: SourceInfo) -> None:
        self._database = staging.database
        self._notes = source_info.context.notes
        self.parser = RowParser(staging, source_info)
        self.coverage = Coverage(
            source_info.data_as_of,
            staging.columns(),
            source_info.records_refunds,
            source_info.event_log_days,
            source_info.discounts_include_delivery,
            source_info.has_separate_payments,
            self._payments_begin(staging) if source_info.has_file_per_table else None,
        )
        self._repeats_whole_orders = source_info.repeats_whole_orders
        self._number_orders()
        self._report_orphan_rows()
        self.count: int = self._database.execute("SELECT count(*) FROM sequence").fetchone()[0]

    def is_order(self, written: str) -> bool:
        query = "SELECT 1 FROM sequence WHERE key IN (?, upper(?))"
        return self._database.execute(query, [order_id(written)] * 2).fetchone() is not None

    def orders(self) -> Iterator[Order]:
        parser = self.parser
        items, payments, shipments, events = (_RowsByOrder(self._sorted(table)) for table in _PARTS)
        query = """
            SELECT s.number, s.repeats, o.* FROM sequence s CROSS JOIN orders o ON o.rowid = s.row
            ORDER BY s.number
        """
        for row in self._database.execute(query):
            if not (order := parser.order(row)):
                continue
            order.customer = row["customer_key"] or row["customer_id"]
            order.email_key = row["email_key"]
            number, copies = row["number"], 1 + row["repeats"] * self._repeats_whole_orders
            order.items = [parser.item(part, order) for part in items.of(number, copies)]
            order.payments = parser.payments(payments.of(number, copies), order)
            order.shipments = [parser.shipment(part, order) for part in shipments.of(number, copies)]
            order.events = [parser.event(part, order) for part in events.of(number, copies)]
            order.payments.sort(key=lambda payment: payment.created_at or _EARLIEST_TIME)
            order.shipments.sort(key=lambda shipment: shipment.updated_at or _EARLIEST_TIME)
            order.events.sort(key=lambda event: event.time or _EARLIEST_TIME)
            yield order

    def shop_events(self) -> Iterator[Event]:
        """Yield the events that belong to no order, such as a payment provider's outage."""
        for row in self._database.execute("SELECT * FROM events WHERE key = '' ORDER BY rowid"):
            yield self.parser.event(row, None)

    def _payments_begin(self, staging: Staging) -> datetime | None:
        times = filter(None, map(self.parser.created_at, staging.cells([("payments", "created_at")])))
        first = min(times, default=None)
        return first and first - _TIME_TO_PAY

    def _number_orders(self) -> None:
        database = self._database
        database.execute("CREATE TABLE dated (row INTEGER PRIMARY KEY, key TEXT, created_at INTEGER)")
        database.executemany("INSERT INTO dated VALUES (?, ?, ?)", self._dated())
        # With min(), SQLite takes the other columns from the row that has the minimum.
        database.executescript("""
            CREATE TABLE sequence (number INTEGER PRIMARY KEY, row INTEGER, key TEXT, repeats INTEGER);
            INSERT INTO sequence (row, key, repeats)
                SELECT min(row), key, count(*) - 1 FROM dated GROUP BY key
                ORDER BY created_at, length(key), key;
            CREATE UNIQUE INDEX sequence_by_key ON sequence (key);
            DROP TABLE dated;
        """)

    def _dated(self) -> Iterator[tuple[int, str, int | None]]:
        for number, key, written in self._database.execute("SELECT rowid, key, created_at FROM orders"):
            if not 0 < len(key) <= MAX_ID_LENGTH:
                kind = f"Orders whose ID is blank or over {MAX_ID_LENGTH} characters, left out"
                self._notes.count(kind, f"row {number:,} of the orders")
                continue
            if is_destroyed_id(key):
                self._notes.count(
                    "Orders whose ID a spreadsheet has rounded or made a date, left out", quoted(key)
                )
                continue
            created_at = self.parser.created_at(written)
            yield number, key, int(created_at.timestamp()) if created_at else None

    def _report_orphan_rows(self) -> None:
        for key, repeats in self._database.execute("SELECT key, repeats FROM sequence WHERE repeats"):
            for _ in range(repeats):
                self._notes.count("Repeats of an order's ID, left out", f"order {quoted(key)}")
        for table, plural in _PARTS.items():
            for (key,) in self._database.execute(
                f"SELECT key FROM {table} WHERE key NOT IN (SELECT key FROM sequence)"
            ):
                if key or table != "events":
                    self._notes.count(f"{plural} without an order, left out", f"order_id {quoted(key)}")

    def _sorted(self, table: str) -> Iterator[Row]:
        return self._database.execute(
            f"SELECT s.number, p.* FROM {table} p CROSS JOIN sequence s ON s.key = p.key ORDER BY "
            "s.number, p.rowid"
        )


class _RowsByOrder:
    """Iterates over one table's rows, sorted by order number, one order at a time."""

    def __init__(self, rows: Iterator[Row]) -> None:
        self._rows = rows
        self._next = next(rows, None)

    def of(self, number: int, copies: int) -> list[Row]:
        """Rows that all come as often as their order does are taken once."""
        rows = list(self._every_row_of(number))
        once, are_copies = one_copy(rows, copies, tuple) if copies > 1 else (rows, False)
        return once if are_copies else rows

    def _every_row_of(self, number: int) -> Iterator[Row]:
        while self._next and self._next[0] <= number:
            if self._next[0] == number:
                yield self._next
            self._next = next(self._rows, None)
