"""Read-only access to an orders snapshot. Any other database is refused."""

import sqlite3
import weakref
from contextlib import closing
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo

from counterhand.core.errors import CounterhandError
from counterhand.snapshots.manifest import REBUILD_COMMAND
from counterhand.snapshots.orders.days import with_days_in
from counterhand.snapshots.orders.storage import (
    APPLICATION_ID,
    ORDERS,
    OrdersMetadata,
    format_money,
    from_unix_time,
)

_HOW_TO_MAKE_ONE = f"Make a snapshot with: {ORDERS.command}"


class OrdersReader:
    def __init__(self, path: Path, zone: tzinfo | None = None) -> None:
        """`zone` is the shop's, in which an order with a day but no time is placed."""
        if format_version_of(path) > ORDERS.format_version:
            raise CounterhandError(f"A newer Counterhand wrote {path}. Upgrade this one.")
        self.path, self._zone = path, zone
        self._labels: dict[str, list[str]] = {}
        try:
            with closing(self._open_file()) as file:
                (record,) = file.execute("SELECT record FROM about").fetchone()
            self.metadata = OrdersMetadata.model_validate_json(record)
            self.database = self.connect()
            weakref.finalize(self, self.database.close)
            self.database.row_factory = sqlite3.Row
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

    def labels(self, column: Literal["promo_code", "channel", "country"]) -> list[str]:
        """Return the values that orders have in this column, the commonest first."""
        if column not in self._labels:
            query = (
                f"SELECT {column} FROM order_rows WHERE {column} != '' GROUP BY 1 ORDER BY count(*) DESC, 1"
            )
            self._labels[column] = [label for (label,) in self.database.execute(query)]
        return self._labels[column]

    def connect(self) -> sqlite3.Connection:
        database, imported_zone = self._open_file(), self.metadata.zone_of_days
        if self._zone and imported_zone not in ("", str(self._zone)):
            with closing(database) as file:
                database = with_days_in(file, ZoneInfo(imported_zone), self._zone)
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
