"""A folder of CSV or xlsx files, loaded as a SQLite database with a table for each file.

Only the files that the queries name are opened. In the columns that they name, numbers and dates are
normalised first, because SQLite would silently sum "15,20" as 15.
"""

import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.core.sqlite_names import quote_name
from counterhand.core.text import clean_line, comma_list, quoted, quoted_cell
from counterhand.ingest.formats.alignment import Alignment
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.files import SourceFile, open_source
from counterhand.ingest.formats.spreadsheet_damage import is_destroyed_id
from counterhand.ingest.formats.tables import Table, candidate_tables, column_key, note_how_read
from counterhand.ingest.sources.database.column_types import BLANKS, column_readers
from counterhand.ingest.sources.database.connection import SqliteConnection

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
_MAX_COLUMNS = 2000
_FOOTER = re.compile(r"(?:grand |sub)?totals?:?|sum|summe|gesamt|итого:?|всего|```", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(?:(?<!pa)id|sku|code)$", re.IGNORECASE)
_COST = re.compile(r"^(?:unit_?)?cost", re.IGNORECASE)
_NAME_IN_QUERY = re.compile(r"""'[^']*'|--.*|"([^"]+)"|`([^`]+)`|\[([^\]]+)\]|(\w+)""")


@dataclass
class FolderConnection(SqliteConnection):
    every_table: list[str]

    def tables(self) -> list[str]:
        return self.every_table


@contextmanager
def open_folder(path: Path, queries: Mapping[str, str], context: ImportContext) -> Iterator[FolderConnection]:
    """`queries` is keyed by reference table. `path` may be one file, which is then the only table."""
    names = _QueryNames("\n".join(queries.values()))
    # A list of products or customers is often exported once and reused, so its age is not the data's.
    non_product_names = _QueryNames(
        "\n".join(query for table, query in queries.items() if table not in ("products", "customers"))
    )
    files = _table_files(path)
    tables = {file: names.as_in_queries(file.stem) for file in files}
    loaded: dict[str, Path] = {}
    times = []
    # An empty name gives a temporary database that no other process can open and no crash leaves behind.
    with closing(sqlite3.connect("")) as database:
        for file, table in tables.items():
            if not names.has(table):
                continue
            if (other := loaded.setdefault(table.lower(), file)) != file:
                raise CounterhandError(
                    f"{other.name} and {file.name} would both be the table {table}. Move one."
                )
            source = open_source(file, context.encoding)
            if non_product_names.has(table) or len(queries) == 1:
                times.append(source.modified_at)
            _load(database, table, _best_table(source, names), names, context)
            note_how_read(source, context.notes)
        database.commit()
        data_as_of = min(times, default=datetime.now(UTC))
        connection = FolderConnection(path.resolve().name, data_as_of, database, list(tables.values()))
        connection.allow_only_reading()
        yield connection


class _QueryNames:
    """The identifiers that the queries use. A file's `Order ID` matches a query's `order_id`."""

    def __init__(self, queries: str) -> None:
        found = ["".join(groups) for groups in _NAME_IN_QUERY.findall(queries)]
        self._exact = {name.lower() for name in found if name}
        # Reversed so that the first use wins: in `OrderID AS order_id`, that is the file's name.
        self._by_key = {column_key(name): name for name in reversed(found) if column_key(name)}

    def has(self, name: str) -> bool:
        return name.lower() in self._exact

    def as_in_queries(self, written: str) -> str:
        name = clean_line(written)
        return name if self.has(name) else self._by_key.get(column_key(name), name)


def _table_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(
        file
        for file in path.iterdir()
        # Skip Excel's lock files and macOS's hidden metadata files.
        if file.suffix.lower() in _SUFFIXES and not file.name.startswith(("~$", "."))
    )
    if not files:
        raise CounterhandError(f"{path} is a folder with no CSV or xlsx files.")
    return files


def _best_table(file: SourceFile, names: _QueryNames) -> Table:
    """The header is the row with the most names that the queries use."""

    def known_names(table: Table) -> int:
        return len({name for name in map(names.as_in_queries, table.header.cells) if names.has(name)})

    table = max(candidate_tables(file), key=known_names, default=None)
    if not table:
        raise CounterhandError(f"{file.name} is not a table with a header and at least two columns.")
    if len(table.header.cells) > _MAX_COLUMNS:
        raise CounterhandError(f"{file.name} has more than the limit of {_MAX_COLUMNS:,} columns.")
    return table


def _why_not_data(table: Table, row: Row, alignment: Alignment) -> str | None:
    if alignment.is_overlong(row):
        return "the row has more cells than the header"
    filled = [cell.strip() for cell in row.cells if cell.strip()]
    is_footer = _FOOTER.fullmatch(filled[0][:20]) and len(filled) < len(table.header.cells)
    return "it is a total or a footer" if is_footer else alignment.fault(row)


def _load(
    database: sqlite3.Connection, name: str, table: Table, names: _QueryNames, context: ImportContext
) -> None:
    columns: dict[str, tuple[str, int]] = {}
    for position, written in enumerate(table.header.cells):
        if column := names.as_in_queries(written):
            if column.lower() in columns and names.has(column):
                table.column(written)  # Raises if same-named columns differ.
            columns.setdefault(column.lower(), (column, position))
    used = {position: column for column, position in columns.values() if names.has(column)}
    readers = column_readers(table, used, context)
    declared = ", ".join(
        f"{quote_name(column)} {readers[position].sql_type if position in readers else 'TEXT'}"
        for column, position in columns.values()
    )
    positions = [position for _, position in columns.values()]

    kept = (position for position, column in used.items() if not _COST.search(column))
    alignment = Alignment(table, kept, context.notes, of_table=table.file_name)
    identifiers = {position for position, column in used.items() if _IDENTIFIER.search(column)}

    def value(position: int, cell: str, row: int) -> object:
        if cell in BLANKS:
            return None
        if position in identifiers and is_destroyed_id(cell):
            message = f"a spreadsheet has rounded {used[position]} or made it a date, so it is not used"
            context.notes.about_row(row, message, quoted(cell), of_table=table.file_name)
            return None
        return readers[position].read(cell, row) if position in readers else cell

    def rows() -> Iterator[Sequence[object]]:
        for row in table.rows(context.progress):
            if reason := _why_not_data(table, row, alignment):
                context.notes.about_row(row.number, f"left out, because {reason}", of_table=table.file_name)
            else:
                yield [value(position, row.cell(position), row.number) for position in positions]

    try:
        database.execute(f"CREATE TABLE {quote_name(name)} ({declared})")
    except sqlite3.OperationalError as error:
        shown = comma_list(map(quoted_cell, table.header.cells), 6)
        raise CounterhandError(
            f"{table.file_name} cannot be a table: {error}. Its columns: {shown}."
        ) from None
    database.executemany(f"INSERT INTO {quote_name(name)} VALUES ({', '.join('?' * len(positions))})", rows())
    # Without indexes, a correlated subquery would scan its whole table for each order.
    for position, column in used.items():
        if position not in readers or readers[position].sql_type == "INTEGER":
            index = quote_name(f"{name} by {column}")
            database.execute(f"CREATE INDEX {index} ON {quote_name(name)} ({quote_name(column)})")
    database.execute(f"ANALYZE {quote_name(name)}")
