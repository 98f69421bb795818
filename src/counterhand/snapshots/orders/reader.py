"""Read-only access to an orders snapshot. Any other database is refused."""

import math
import sqlite3
import weakref
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from counterhand.core.errors import CounterhandError, RequestError
from counterhand.core.periods import TimeRange
from counterhand.snapshots.orders.analytics import blocks
from counterhand.snapshots.orders.analytics.tallies import Tally, tally_between
from counterhand.snapshots.orders.storage import (
    APPLICATION_ID,
    ORDERS,
    OrdersMetadata,
    format_money,
    from_unix_time,
)

_HOW_TO_MAKE_ONE = f"Make a snapshot with: {ORDERS.command}"


class OrdersReader:
    def __init__(self, path: Path) -> None:
        self._has_periods = _checked_version(path) >= 3
        self.block_sizes = blocks.SIZES if self._has_periods else blocks.SIZES_BEFORE_VERSION_3
        self.path = path
        self._labels: dict[str, list[str]] = {}
        try:
            self.database = self.connect()
            weakref.finalize(self, self.database.close)
            self.database.row_factory = sqlite3.Row
            self.metadata = OrdersMetadata.model_validate_json(self.value("SELECT record FROM about"))
            self._digits = dict(self.database.execute("SELECT code, digits FROM currencies").fetchall())
            self._numbers = range(self.value("SELECT coalesce(max(number) + 1, 0) FROM order_rows"))
            self.size = self.tally(self._numbers).count("orders")
            self.undated = self.tally(range(self.first_number_at_or_after(None))).count("orders")
            self.first_order_at = from_unix_time(self.value("SELECT min(created_at) FROM order_rows"))
            self.last_order_at = from_unix_time(self.value("SELECT max(created_at) FROM order_rows"))
            self.first_event_at = from_unix_time(self.value("SELECT min(time) FROM event_rows"))
            self.value("SELECT 1 FROM product_blocks, event_trigrams LIMIT 0")
        except (sqlite3.Error, ValueError):
            raise CounterhandError(f"{path} is a damaged orders snapshot. {_HOW_TO_MAKE_ONE}") from None

    @property
    def currencies(self) -> list[str]:
        """The shop's own currency comes first."""
        return sorted(self._digits, key=lambda code: (code != self.metadata.currency, code))

    def require_ledger(self) -> None:
        if self.metadata.sales_gaps is None:
            raise RequestError(
                "These orders were imported by an earlier Counterhand, so this needs a fresh import. "
                f"The owner should run: {ORDERS.command}. Until then, use summary_stats.",
                code="needs_import",
            )

    def labels(self, column: Literal["promo_code", "channel", "country"]) -> list[str]:
        """Return the values that orders have in this column, the commonest first."""
        if column not in self._labels:
            query = (
                f"SELECT {column} FROM order_rows WHERE {column} != '' GROUP BY 1 ORDER BY count(*) DESC, 1"
            )
            self._labels[column] = [label for (label,) in self.database.execute(query)]
        return self._labels[column]

    def connect(self) -> sqlite3.Connection:
        address = f"{self.path.absolute().as_uri()}?mode=ro&immutable=1"
        database = sqlite3.connect(address, uri=True, check_same_thread=False)
        database.execute("PRAGMA query_only = ON")
        return database

    def value(self, query: str, *arguments: object) -> Any:
        row = self.database.execute(query, arguments).fetchone()
        return row[0] if row else None

    def money(self, smallest_units: int | None, currency: str) -> str | None:
        return None if smallest_units is None else self.amount(smallest_units, currency)

    def amount(self, smallest_units: int, currency: str) -> str:
        return format_money(smallest_units, self._digits[currency])

    def numbers_in(self, span: TimeRange) -> range:
        """Return the numbers of orders created in `span`. Only an unbounded span has undated orders."""
        if not span.start and not span.end:
            return self._numbers
        start = self.first_number_at_or_after(span.start)
        return range(
            start, max(start, self.first_number_at_or_after(span.end)) if span.end else self._numbers.stop
        )

    def tally(self, numbers: range) -> Tally:
        return tally_between(self.database, numbers, has_periods=self._has_periods)

    def first_number_at_or_after(self, moment: datetime | None) -> int:
        """The number of the first order created at that moment or later."""
        query = "SELECT number FROM order_rows WHERE created_at >= ? ORDER BY created_at, number LIMIT 1"
        number = self.value(query, math.ceil(moment.timestamp()) if moment else -math.inf)
        return self._numbers.stop if number is None else int(number)


def _checked_version(path: Path) -> int:
    """Check the raw header: even a read-only connection would lock a live database and create WAL files."""
    if not path.is_file():
        raise CounterhandError(
            f"{path} {'is not a file' if path.exists() else 'does not exist'}. {_HOW_TO_MAKE_ONE}"
        )
    with path.open("rb") as file:
        header = file.read(100)
    if not header.startswith(b"SQLite format 3\0") or int.from_bytes(header[68:72]) != APPLICATION_ID:
        raise CounterhandError(
            f"{path} is not a Counterhand orders snapshot. The server never opens a shop's own database or a "
            f"copy of it, which hold customers. {_HOW_TO_MAKE_ONE}"
        )
    if (version := int.from_bytes(header[60:64])) > ORDERS.format_version:
        raise CounterhandError(f"A newer Counterhand wrote {path}. Upgrade this one.")
    return version
