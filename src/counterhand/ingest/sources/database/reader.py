"""Opening a database of any kind, and reading the reference schema's tables from it."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC
from difflib import get_close_matches
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import comma_list
from counterhand.ingest.formats.cells import as_text
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.reference_schema import (
    COLUMNS,
    CUSTOMER_COLUMNS,
    MAPPED_COLUMNS,
    UNREAD_COLUMNS,
    every_column,
)
from counterhand.ingest.sources.database.connection import QueryError, Rows, SourceConnection
from counterhand.ingest.sources.database.folder import FolderConnection, open_folder
from counterhand.ingest.sources.database.mapping import (
    BUYERS,
    CONTACTS,
    SchemaMapping,
    builtin_mapping_names,
    load_mapping,
)
from counterhand.ingest.sources.database.sqlite_file import is_sqlite_file, open_copy

CUSTOMERS = "customers"
# The columns of `customers` that make up each of `CONTACT_COLUMNS`. No other column of that table is read.
_CUSTOMER_DETAILS = (
    ("email",),
    ("name", "full_name", "first_name", "last_name"),
    ("address", "address1", "address2", "street", "city", "zip", "postcode", "postal_code"),
)
_READ_COLUMNS = COLUMNS | {CUSTOMERS: ("id", *chain.from_iterable(_CUSTOMER_DETAILS))}
_ADDRESS = re.compile(r"[A-Za-z][\w+:]+://")
_MAY_HOLD_PASSWORD = re.compile(r":.*@|(?i:password|pwd) *=")


@dataclass
class SourceDatabase:
    connection: SourceConnection
    mapping: SchemaMapping | None
    context: ImportContext

    def place(self, table: str) -> str:
        """Where a table's rows come from, for messages."""
        return f"the mapping's {table} query" if self.mapping else f"the {table} table"

    def read(self, table: str, *, without: Collection[str] = ()) -> tuple[list[str], Rows] | None:
        """Return the table's known columns that the source has, and its rows with only those columns."""
        with self._explaining(table):
            query = self.mapping.query(table) if self.mapping else self._reference_query(table, without)
            if not query:
                return None
            given, rows = self.connection.run(query)
        return self._known_columns(table, given, rows, every_column(table), without)

    @property
    def is_folder(self) -> bool:
        return isinstance(self.connection, FolderConnection)

    def unread_columns(self, table: str, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, list[str]]]:
        """Yield columns that an owner added to a folder's file, with their values in the order of `read`."""
        for name in self.connection.columns(table) if self.is_folder and not self.mapping else ():
            if name.lower() not in COLUMNS[table] and is_wanted(name):
                _, rows = self.connection.run(
                    f"SELECT {self.connection.quote(name)} FROM {table} ORDER BY id"
                )
                yield name, [as_text(value) for (value,) in rows]

    def read_more_of_orders(self, name: str) -> tuple[list[str], Rows] | None:
        """Return what one of the mapping's optional queries adds to the orders. Raises `QueryError`."""
        if not self.mapping or not (query := self.mapping.query(name)):
            return None
        given, rows = self.connection.run(query)
        known = ("id", "country", "region", "channel", *CUSTOMER_COLUMNS, *MAPPED_COLUMNS["orders"])
        return self._known_columns(name, given, rows, known)

    def read_contacts(self) -> Rows | None:
        """Return each order's ID and the `CONTACT_COLUMNS` of its customer. Raises `QueryError`."""
        connection, tables = self.connection, {name.lower(): name for name in self.connection.tables()}
        if CUSTOMERS not in tables:
            return None
        orders, customers = (
            {name.lower(): connection.quote(name) for name in connection.columns(tables[table])}
            for table in ("orders", CUSTOMERS)
        )
        names = [name for name in chain.from_iterable(_CUSTOMER_DETAILS) if name in customers]
        if "customer_id" not in orders or "id" not in customers or not names:
            return None
        _, rows = connection.run(
            f"SELECT o.{orders['id']}, {', '.join(f'c.{customers[name]}' for name in names)} "
            f"FROM {connection.quote(tables['orders'])} o "
            f"JOIN {connection.quote(tables[CUSTOMERS])} c ON c.{customers['id']} = o.{orders['customer_id']}"
        )
        places = [
            [1 + names.index(name) for name in details if name in names] for details in _CUSTOMER_DETAILS
        ]
        if all(len(each) == 1 for each in places):
            return rows
        return (
            (row[0], *["\n".join([str(row[at]) for at in each if row[at]]) for each in places])
            for row in rows
        )

    def check(self, key: Literal["refuse_orders_if", "refuse_products_if"]) -> None:
        """Raise with the mapping's own message if its query of that name returns a row."""
        if self.mapping and (query := self.mapping.prefixed(getattr(self.mapping, key))):
            with self._explaining(key):
                reasons = [as_text(row[0]) for row in self.connection.run(query)[1]]
            if reasons:
                raise CounterhandError(reasons[0])

    def missing_table_error(self, table: str) -> CounterhandError:
        if self.mapping:
            return CounterhandError(f"The mapping has no {table} query.")
        of_folder = " An export is passed as a file, not as its folder." if self.is_folder else ""
        return _needs_mapping(
            f"{self.connection.name} has no {table} table of the reference schema. "
            f"Its tables: {comma_list(self.connection.tables(), 12) or 'none'}.{of_folder}"
        )

    def _reference_query(self, table: str, without: Collection[str]) -> str:
        found = next((name for name in self.connection.tables() if name.lower() == table), None)
        if not found:
            return ""
        present = self.connection.columns(found)
        columns = [name for name in present if name.lower() in set(COLUMNS[table]).difference(without)]
        if COLUMNS[table][0] not in map(str.lower, columns):
            raise _needs_mapping(
                f"The {table} table of {self.connection.name} has no column {COLUMNS[table][0]}, "
                f"so it is not in the reference schema. Its columns: {comma_list(present, 12)}."
            )
        quote = self.connection.quote
        # A server returns rows in any order, which would change an order's lines from import to import.
        order = "".join(f" ORDER BY {quote(name)}" for name in present if name.lower() == "id")
        return f"SELECT {', '.join(map(quote, columns))} FROM {quote(found)}{order}"

    def _known_columns(
        self,
        table: str,
        given: Sequence[str],
        rows: Rows,
        known: Sequence[str],
        without: Collection[str] = (),
    ) -> tuple[list[str], Rows]:
        given = [name.lower() for name in given]
        self._check_columns(table, given, known)
        names = [name for name in known if name in given and name not in without]
        return names, self._picked(table, rows, [given.index(name) for name in names])

    def _check_columns(self, table: str, given: Sequence[str], known: Sequence[str]) -> None:
        absent = [name for name in known if name not in given]
        extra = [name for name in given if name not in known and name not in UNREAD_COLUMNS]
        problems = [f"returns two columns named {name}" for name in known if given.count(name) > 1]
        for name in extra:
            problems += [
                f"returns the column {name}, which is not known. Did you mean {meant}? If not, leave it out"
                for meant in get_close_matches(name, absent, 1, 0.85)
            ]
        if known[0] in absent:
            problems.append(f"has no column {known[0]}. It returns: {comma_list(given, 15) or 'nothing'}")
        if problems:
            raise CounterhandError(f"The mapping's {table} query {problems[0]}.")
        if extra:
            self.context.notes.about_file(
                f"The mapping's {table} query returns columns that are not used: {comma_list(extra)}. "
                f"The known ones are: {comma_list(known, 30)}."
            )

    def _picked(self, table: str, rows: Rows, positions: Sequence[int]) -> Rows:
        with self._explaining(table):
            if len(positions) > 1:
                yield from map(itemgetter(*positions), rows)
            else:
                yield from ([row[positions[0]]] for row in rows)

    @contextmanager
    def _explaining(self, table: str) -> Iterator[None]:
        try:
            yield
        except QueryError as error:
            message = f"{self.place(table).capitalize()} cannot be read: {error}."
            if "no such table" in str(error):
                message += f" {self.connection.name} has: {comma_list(self.connection.tables(), 12)}."
            raise CounterhandError(message) from None


def _needs_mapping(problem: str) -> CounterhandError:
    names = comma_list(builtin_mapping_names())
    return CounterhandError(Notice("needs_mapping", "name_mapping", problem=problem, names=names))


def is_database(source: str | Path) -> bool:
    """Whether the source is a URL, a folder or a SQLite file, rather than an export."""
    return is_url(source) or Path(source).is_dir() or is_sqlite_file(Path(source))


@contextmanager
def open_database(
    source: str | Path,
    mapping_name: str | Path | None,
    tables: Sequence[str],
    context: ImportContext,
    *,
    scratch: Path,
    is_live: bool = False,
) -> Iterator[SourceDatabase]:
    """`tables` lists the tables that will be read. `scratch` is a private temporary folder."""
    mapping = load_mapping(mapping_name) if mapping_name else None
    context = _with_mapping(context, mapping) if mapping else replace(context, zone=UTC)
    queries = {t: mapping.query(t) if mapping else " ".join((t, *_READ_COLUMNS[t])) for t in tables}
    if mapping and "orders" in tables:
        queries |= {name: mapping.query(name) for name in (BUYERS, CONTACTS)}
    with _connect(source, scratch, queries, context, is_live) as connection:
        yield SourceDatabase(connection, mapping, context)


def _with_mapping(context: ImportContext, mapping: SchemaMapping) -> ImportContext:
    if context.currency and mapping.currency not in ("", context.currency):
        context.notes.about_file(
            f"The mapping's currency is {mapping.currency}, so {context.currency} is not used."
        )
    return replace(
        context,
        currency=mapping.currency or context.currency,
        decimal_mark=context.decimal_mark or mapping.decimal,
        zone=ZoneInfo(mapping.timezone or "UTC"),
    )


def _connect(
    source: str | Path, scratch: Path, queries: dict[str, str], context: ImportContext, is_live: bool
) -> AbstractContextManager[SourceConnection]:
    if str(source).lower().startswith("sqlite:///"):
        source = Path(str(source)[len("sqlite:///") :])
    if is_url(source):
        from counterhand.ingest.sources.database.server import (
            open_server,  # SQLAlchemy takes a while to load.
        )

        return open_server(str(source))
    path = Path(source)
    if not path.exists():
        raise CounterhandError(f"{path} does not exist.")
    return (
        open_copy(path, scratch, is_live=is_live)
        if is_sqlite_file(path)
        else open_folder(path, queries, context)
    )


def is_url(source: str | Path) -> bool:
    """A mistyped URL also counts: treated as a path, it would appear in an error with its password."""
    text = str(source)
    return bool(_ADDRESS.match(text) or (_MAY_HOLD_PASSWORD.search(text) and not Path(text).exists()))
