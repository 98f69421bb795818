"""The interface to an open source database, for any engine."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from operator import methodcaller
from typing import Protocol

from counterhand.core.sqlite_names import backtick_identifiers, quote_name
from counterhand.ingest.formats.cells import Cell, as_cell

Rows = Iterator[Sequence[Cell]]


class QueryError(Exception):
    """The engine's error message for a failed query, with any password removed."""


class SourceConnection(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def data_as_of(self) -> datetime: ...

    def tables(self) -> list[str]: ...

    def columns(self, table: str) -> list[str]: ...

    def quote(self, name: str) -> str: ...

    def run(self, query: str) -> tuple[list[str], Rows]:
        """The result's column names and rows. Read the rows before the next query."""


@dataclass
class SqliteConnection:
    """A connection to a private copy of the source, never to the owner's file."""

    name: str
    data_as_of: datetime
    database: sqlite3.Connection

    def __post_init__(self) -> None:
        self.database.text_factory = methodcaller("decode", "utf-8", "replace")

    def tables(self) -> list[str]:
        _, rows = self.run("SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY name")
        return [str(name) for (name,) in rows]

    def columns(self, table: str) -> list[str]:
        return [name for (name,) in self.database.execute("SELECT name FROM pragma_table_xinfo(?)", [table])]

    def quote(self, name: str) -> str:
        return quote_name(name)

    def run(self, query: str) -> tuple[list[str], Rows]:
        try:
            cursor = self.database.execute(backtick_identifiers(query))
        except sqlite3.Error as error:
            raise QueryError(str(error)) from None
        return [column[0] for column in cursor.description or ()], self._rows(cursor)

    def allow_only_reading(self) -> None:
        self.database.execute("PRAGMA query_only = ON")
        self.database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)

    def _rows(self, cursor: sqlite3.Cursor) -> Rows:
        try:
            while rows := cursor.fetchmany(1000):
                has_bytes = bytes in map(type, chain.from_iterable(rows))
                yield from (tuple(map(as_cell, row)) for row in rows) if has_bytes else rows
        except sqlite3.Error as error:
            raise QueryError(str(error)) from None
