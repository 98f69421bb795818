"""Inserting many rows into SQLite."""

import sqlite3
from collections.abc import Sequence
from itertools import chain

# SQLite allows 32,766 parameters.
_ROWS_IN_A_STATEMENT = 100

# Without an adapter, sqlite3 searches for one at each None, and binding it takes four times as long.
sqlite3.register_adapter(type(None), lambda _: None)


def insert_rows(database: sqlite3.Connection, table: str, rows: Sequence[Sequence[object]]) -> None:
    """`table` may be followed by its columns."""
    if rows:
        insert_values(database, table, len(rows[0]), list(chain.from_iterable(rows)))


def insert_values(database: sqlite3.Connection, table: str, columns: int, values: Sequence[object]) -> int:
    """Insert rows that are laid end to end, and return how many. Many in a statement are quicker than one."""
    row = f"(?{', ?' * (columns - 1)})"
    done = 0
    for rows in (_ROWS_IN_A_STATEMENT, 1):
        size = rows * columns
        end = len(values) - (len(values) - done) % size
        if end > done:
            statements = (values[at : at + size] for at in range(done, end, size))
            database.executemany(f"INSERT INTO {table} VALUES {', '.join([row] * rows)}", statements)
        done = end
    return len(values) // columns
