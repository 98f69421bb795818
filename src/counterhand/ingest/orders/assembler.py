"""Sorting staged rows into batches of whole orders, oldest first."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from operator import itemgetter
from typing import Any

from counterhand.core import parallel
from counterhand.core.text import quoted
from counterhand.ingest.formats.spreadsheet_damage import is_destroyed_id
from counterhand.ingest.orders.model import Coverage, Event
from counterhand.ingest.orders.row_parser import RowParser
from counterhand.ingest.orders.staged_batch import PARTS, StagedBatch
from counterhand.ingest.orders.staging import SourceInfo, Staging
from counterhand.snapshots.orders.model import order_id

MAX_ID_LENGTH = 100

_TIME_TO_PAY = timedelta(days=3)


class OrderAssembler:
    def __init__(self, staging: Staging, source_info: SourceInfo) -> None:
        self._staging, self._database = staging, staging.database
        self._notes = source_info.context.notes
        self.parser = RowParser(source_info, staging.columns(), staging.cells, {})
        for row in staging.rows("products"):
            self.parser.add_product(row)
        self.coverage = Coverage(
            source_info.data_as_of,
            staging.columns(),
            source_info.records_refunds,
            source_info.event_log_days,
            source_info.discounts_include_delivery,
            source_info.has_separate_payments,
            self._payments_begin(staging) if source_info.has_file_per_table else None,
        )
        self._number_orders()
        self._report_orphan_rows()
        self.count: int = self._database.execute("SELECT count(*) FROM sequence").fetchone()[0]

    def is_order(self, written: str) -> bool:
        query = "SELECT 1 FROM sequence WHERE key IN (?, upper(?))"
        return self._database.execute(query, [order_id(written)] * 2).fetchone() is not None

    def batches(self) -> Iterator[StagedBatch]:
        given = self.coverage.columns
        columns = {table: ("key", *given.get(table, ())) for table in ("orders", *PARTS)}
        parts = {table: self._sorted(table, columns[table]) for table in PARTS}
        upcoming = {table: next(groups, None) for table, groups in parts.items()}
        orders = self._database.execute(f"""
            SELECT s.number / {parallel.BATCH_SIZE}, s.number, s.repeats, {_qualified("o", columns["orders"])}
            FROM sequence s CROSS JOIN orders o ON o.rowid = s.row ORDER BY s.number
        """)
        for batch, order_rows in groupby(orders, itemgetter(0)):
            rows = {"orders": list(order_rows)}
            for table, group in upcoming.items():
                if group and group[0] == batch:
                    rows[table] = list(group[1])
                    upcoming[table] = next(parts[table], None)
            yield StagedBatch(columns, rows)

    def shop_events(self) -> Iterator[Event]:
        """Yield the events that belong to no order, such as a payment provider's outage."""
        for row in self._staging.rows("events", "key = ''"):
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
        for table, plural in PARTS.items():
            for (key,) in self._database.execute(
                f"SELECT key FROM {table} WHERE key NOT IN (SELECT key FROM sequence)"
            ):
                if key or table != "events":
                    self._notes.count(f"{plural} without an order, left out", f"order_id {quoted(key)}")

    def _sorted(self, table: str, columns: Sequence[str]) -> Iterator[tuple[int, Iterator[Any]]]:
        """Yield the number and the rows of each batch that has any."""
        rows = self._database.execute(f"""
            SELECT s.number / {parallel.BATCH_SIZE}, s.number, {_qualified("p", columns)}
            FROM {table} p CROSS JOIN sequence s ON s.key = p.key ORDER BY s.number, p.rowid
        """)
        return groupby(rows, itemgetter(0))


def _qualified(table: str, columns: Sequence[str]) -> str:
    return ", ".join(f"{table}.{name}" for name in columns)
