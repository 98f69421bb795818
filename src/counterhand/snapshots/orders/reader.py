"""Read-only access to an orders snapshot. Any other database is refused."""

import sqlite3
import weakref
from contextlib import closing
from datetime import tzinfo
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from counterhand.core.errors import CounterhandError
from counterhand.snapshots.manifest import REBUILD_COMMAND
from counterhand.snapshots.orders.days import with_days_in
from counterhand.snapshots.orders.metrics.definitions import Dimension
from counterhand.snapshots.orders.metrics.query import (
    Filters,
    Query,
    add_functions,
    sql_of,
    sum_up_days,
    values_sql,
    variants_sql,
)
from counterhand.snapshots.orders.storage import (
    APPLICATION_ID,
    ORDERS,
    OrdersMetadata,
    format_money,
    from_unix_time,
)

_HOW_TO_MAKE_ONE = f"Make a snapshot with: {ORDERS.command}"
# How many short results are kept. A screen of the console asks for the same totals with each of its tables.
_REMEMBERED = 64
# It holds the ledger of 100,000 orders, and is filled only as reports read that.
_CACHE_KIB = 32_000


class OrdersReader:
    def __init__(self, path: Path, zone: tzinfo | None = None, first_weekday: int = 0) -> None:
        """`zone` is the shop's, in which days begin. It defaults to the zone of the import."""
        if format_version_of(path) > ORDERS.format_version:
            raise CounterhandError(f"A newer Counterhand wrote {path}. Upgrade this one.")
        self.path, self.first_weekday = path, first_weekday
        try:
            with closing(self._open_file()) as file:
                (record,) = file.execute("SELECT record FROM about").fetchone()
            self.metadata = OrdersMetadata.model_validate_json(record)
            self.zone = zone or ZoneInfo(self.metadata.zone or "UTC")
            self.database = self.connect()
            weakref.finalize(self, self.database.close)
            self.database.row_factory = sqlite3.Row
            self.database.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
            self._remembered = lru_cache(_REMEMBERED)(partial(_fetch, self.database))
            self._digits = dict(self.database.execute("SELECT code, digits FROM currencies").fetchall())
            self.undated: int = self.value("SELECT count(*) FROM order_rows WHERE created_at IS NULL")
            self.first_order_at = from_unix_time(self.value("SELECT min(created_at) FROM order_rows"))
            self.last_order_at = from_unix_time(self.value("SELECT max(created_at) FROM order_rows"))
            self.first_event_at = from_unix_time(self.value("SELECT min(time) FROM event_rows"))
            self.value("SELECT 1 FROM spellings, event_trigrams LIMIT 0")
        except (sqlite3.Error, ValueError, TypeError):
            raise CounterhandError(f"{path} is a damaged orders snapshot. Run: {REBUILD_COMMAND}") from None

    @cached_property
    def size(self) -> int:
        return int(self.value("SELECT count(*) FROM order_rows"))

    @property
    def currencies(self) -> list[str]:
        """The shop's own currency comes first."""
        return sorted(self._digits, key=lambda code: (code != self.metadata.currency, code))

    def rows(self, query: Query) -> list[sqlite3.Row]:
        statement, parameters = sql_of(query, self.zone)
        if query.dimensions:
            return self.database.execute(statement, parameters).fetchall()
        return self._remembered(statement, **parameters)

    def keys_of(self, dimension: Dimension) -> dict[str, str]:
        """Return the key of each value that the dimension has, the commonest first."""
        return dict(map(tuple, self._remembered(values_sql(dimension))))

    def variants(self, filters: Filters | None = None) -> list[sqlite3.Row]:
        statement, parameters = variants_sql(filters or {})
        return self._remembered(statement, **parameters)

    def connect(self) -> sqlite3.Connection:
        """The shop's zone may have changed since the import. Its days are then worked out again."""
        database, has_moved = self._open_file(), self.metadata.zone != str(self.zone)
        if has_moved and self.metadata.has_days:
            with closing(database) as file:
                database = with_days_in(file, ZoneInfo(self.metadata.zone), self.zone)
        add_functions(database, self.zone, self.first_weekday)
        if has_moved:
            sum_up_days(database, "temp")
        database.execute("PRAGMA query_only = ON")
        return database

    def _open_file(self) -> sqlite3.Connection:
        address = f"{self.path.absolute().as_uri()}?mode=ro&immutable=1"
        return sqlite3.connect(address, uri=True, check_same_thread=False)

    def value(self, query: str, *arguments: object) -> Any:
        row = self.database.execute(query, arguments).fetchone()
        return row[0] if row else None

    def money(self, smallest_units: int | None, currency: str) -> str | None:
        return None if smallest_units is None else self.amount(smallest_units, currency)

    def amount(self, smallest_units: int, currency: str) -> str:
        return format_money(smallest_units, self._digits[currency])


def _fetch(database: sqlite3.Connection, statement: str, /, **parameters: object) -> list[sqlite3.Row]:
    return database.execute(statement, parameters).fetchall()


def format_version_of(path: Path) -> int:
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
    return int.from_bytes(header[60:64])
