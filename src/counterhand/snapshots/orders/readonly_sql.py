"""Running a model's own SELECT on a snapshot, within a deadline and caps."""

import json
import math
import re
import sqlite3
import time
import weakref
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from counterhand.core.errors import RequestError
from counterhand.core.sqlite_names import backtick_identifiers, rewrite_strings
from counterhand.core.text import clean_line, shorten
from counterhand.snapshots.orders.reader import OrdersReader

DEADLINE_SECONDS = 3
MAX_ROWS = 100
MAX_BYTES = 20_000
MAX_SQL_LENGTH = 4000
# The deadline is checked only between SQLite's steps, so this limits the work of a single step.
_MAX_VALUE_BYTES = 16_000
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
# With buyers' numbers, one person's orders could be listed. The other two show the file's own pages.
_PRIVATE_TABLES = ("buyer_entries", "sqlite_dbpage", "dbstat")
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d[\d:.]*|[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d))")
_HINTS = {
    "no such table": " The tables are orders, order_items, sales, payments, shipments, events, signals "
    "and products.",
    "no such column": " SELECT * shows a table's columns. Text goes in single quotes.",
}

Value = str | int | float | None


class SqlResult(NamedTuple):
    columns: list[str]
    rows: list[list[Value]]
    is_cut: bool


class SqlRunner:
    """Opens its own connection along with the snapshot, since the next import removes the file."""

    def __init__(self, reader: OrdersReader) -> None:
        self._database = reader.connect()
        weakref.finalize(self, self._database.close)
        self._database.text_factory = lambda data: data.decode(errors="replace")
        self._database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        self._database.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 200)
        self._database.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, 100)
        self._database.set_authorizer(_authorize)

    def run(self, sql: str, seconds: float = DEADLINE_SECONDS) -> SqlResult:
        # The authorizer is not asked about a column that a query only joins on, with USING. SQLite has no
        # escapes in names, so a query cannot use a table without spelling it out.
        if private := next((table for table in _PRIVATE_TABLES if table in sql.lower()), None):
            raise RequestError(f"{private} cannot be read. To count customers, use customer_report.")
        deadline = time.monotonic() + seconds
        self._database.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
        cursor = self._database.cursor()
        try:
            cursor.execute(rewrite_strings(backtick_identifiers(sql), _as_view_time))
            if not cursor.description:
                raise RequestError("Send one SELECT statement.")
            result = SqlResult([shorten(column[0], 100) for column in cursor.description], [], False)
            size = len(json.dumps(result.columns))
            for row in cursor:
                values = [_plain(value) for value in row]
                size += len(json.dumps(values, ensure_ascii=False).encode())
                if len(result.rows) == MAX_ROWS or size > MAX_BYTES:
                    return result._replace(is_cut=True)
                result.rows.append(values)
            return result
        except (sqlite3.Error, MemoryError) as error:
            raise RequestError(_error_message(str(error), seconds)) from None
        finally:
            cursor.close()


def _as_view_time(text: str) -> str:
    """SQL compares times as text, so one from a tool's result must be spelled as the views spell it."""
    if _ISO_TIME.fullmatch(text):
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(text)
            return (moment.astimezone(UTC) if moment.tzinfo else moment).replace(tzinfo=None).isoformat(" ")
    return text


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    is_unsafe_function = action == sqlite3.SQLITE_FUNCTION and second in ("load_extension", "fts3_tokenizer")
    # A table such as pragma_database_list would give away the file's path.
    is_pragma_table = action == sqlite3.SQLITE_READ and (first or "").lower().startswith("pragma_")
    return (
        sqlite3.SQLITE_OK
        if action in _READING and not (is_unsafe_function or is_pragma_table)
        else sqlite3.SQLITE_DENY
    )


def _plain(value: object) -> Value:
    if isinstance(value, float):
        # Summing thousands of floats leaves rounding error from about the twelfth digit.
        return round(value, max(3, 12 - len(f"{abs(value):.0f}"))) if math.isfinite(value) else str(value)
    if isinstance(value, str):
        return clean_line(value)
    return value if value is None or isinstance(value, int) else "[binary]"


def _error_message(problem: str, seconds: float) -> str:
    if problem == "interrupted":
        return f"The query took more than {seconds:g} seconds. Narrow it, or use summary_stats."
    if any(
        words in problem for words in ("authoriz", "prohibited", "readonly", "cannot modify", "one statement")
    ):
        return "Only reading is allowed: send one SELECT statement."
    hint = _HINTS.get(problem.partition(":")[0], "")
    return f"The query failed: {shorten(clean_line(problem), 200)}.{hint}"
