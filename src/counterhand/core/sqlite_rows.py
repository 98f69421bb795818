"""Inserting many rows into SQLite."""

import sqlite3
from collections.abc import Sequence
from itertools import chain

# SQLite allows 32,766 parameters.
_ROWS_IN_A_STATEMENT = 100

# Without an adapter, sqlite3 searches for one at each None, and binding it takes four times as long.
sqlite3.register_adapter(type(None), lambda _: None)


def insert_rows(database: sqlite3.Connection, table: str, rows: Sequence[Sequence[object]]) -> None:
    """`table` may be followed by its columns. Many rows in a statement are quicker than one in each."""
    if not rows:
        return
    size, values = _ROWS_IN_A_STATEMENT, f"(?{', ?' * (len(rows[0]) - 1)})"
    whole = len(rows) - len(rows) % size
    if whole:
        database.executemany(
            f"INSERT INTO {table} VALUES {', '.join([values] * size)}",
            (tuple(chain.from_iterable(rows[at : at + size])) for at in range(0, whole, size)),
        )
    database.executemany(f"INSERT INTO {table} VALUES {values}", rows[whole:])
