"""Tables from delimited text and workbooks. The header need not be the first row."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

from counterhand.core.errors import CounterhandError
from counterhand.core.progress import Progress, no_progress
from counterhand.core.text import comma_list, quoted, quoted_cell
from counterhand.ingest.formats.delimited import Row, delimited_rows
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.workbooks import note_unread_sheets, read_sheets

_SEPARATORS = ",;\t|"
_ROWS_BEFORE_HEADER = 25
_SAMPLE_ROWS = 3


def column_key(name: str) -> str:
    """A column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name[:200]).casefold())


class Cells(dict[str, str]):
    """A row's cells by field. A field whose column the table lacks is blank."""

    def __missing__(self, field: str) -> str:
        return ""


@dataclass
class Table:
    file_name: str
    header: Row
    sample: list[Row]
    every_row: Callable[[Progress], Iterator[Row]]

    @cached_property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.header.cells]

    @cached_property
    def _columns(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, key in enumerate(self.keys):
            columns.setdefault(key, []).append(column)
        return columns

    def has(self, *names: str) -> bool:
        return any(column_key(name) in self._columns for name in names)

    def column(self, *names: str) -> int | None:
        """Return the column index of the first of these names that the table has."""
        for name in names:
            found = self._columns.get(column_key(name), [])
            if len(found) > 1 and any(len({row.cell(c) for c in found}) > 1 for row in self.rows()):
                raise CounterhandError(
                    f"{self.file_name} has two columns named {quoted(name)} that differ. Remove one."
                )
            if found:
                return found[0]
        return None

    def columns(self, names: Mapping[str, Sequence[str]]) -> dict[str, int]:
        """Return the column index of each field that the table has under one of its names."""
        found = {field: self.column(*headers) for field, headers in names.items()}
        return {field: column for field, column in found.items() if column is not None}

    def refuse_if_missing(self, headers: Sequence[str]) -> None:
        """`headers` are those that a reader needs and did not find."""
        if headers:
            raise CounterhandError(
                f"{self.file_name} has no column {comma_list(headers)}. Export it again with all columns."
            )

    def rows(self, progress: Progress = no_progress) -> Iterator[Row]:
        """Yield the rows below the header, except blanks, repeats of the header and a code fence."""
        for row in self.every_row(progress):
            if row.number > self.header.number and row.cells not in (self.header.cells, ["```"]):
                yield row

    def values(self, *columns: int | None) -> Iterator[str]:
        return (row.cell(column) for row in self.rows() for column in columns)

    def misplaced(self, row: Row, column: int | None) -> str:
        """Describe, for a warning, a cell that holds another column's value."""
        return f"{quoted_cell(row.cell(column))} stands under {quoted(self.header.cell(column))}"


def candidate_tables(file: SourceFile) -> Iterator[Table]:
    """Yield each way to read the file as a table: every separator or sheet, and every early row as header.

    Titles, notes and `sep=` lines can look like anything, so the caller picks the candidate whose columns it
    recognises.
    """
    row_readers: list[Callable[[Progress], Iterator[Row]]]
    if file.is_workbook:
        row_readers = [partial(_sheet_rows, sheet) for sheet in read_sheets(file)]
    else:
        row_readers = [partial(delimited_rows, file, separator) for separator in _SEPARATORS]
    errors = []
    tops = []
    for row_reader in row_readers:
        top: list[Row] = []
        try:
            top.extend(islice(row_reader(no_progress), _ROWS_BEFORE_HEADER + _SAMPLE_ROWS))
        except CounterhandError as error:
            errors.append(error)
        tops.append((top, row_reader))
    if not file.is_workbook:
        tops.sort(key=lambda pair: _regularity(pair[0]), reverse=True)
    for top, row_reader in tops:
        for index, row in enumerate(top[:_ROWS_BEFORE_HEADER]):
            if sum(1 for cell in row.cells if cell.strip()) > 1:
                yield Table(file.name, row, top[index + 1 : index + 1 + _SAMPLE_ROWS], row_reader)
    # A wrong separator can cause quoting errors, so the file is invalid only if every separator fails.
    if len(errors) == len(row_readers) and errors:
        raise errors[0]


def note_how_read(file: SourceFile, notes: Notes) -> None:
    """Warn of a guessed encoding, or of a workbook's sheets that were not read."""
    file.note_encoding(notes)
    note_unread_sheets(file, notes)


def _regularity(rows: list[Row]) -> int:
    """Score a separator. The right one splits many rows into the same, large number of cells."""
    widths = Counter(len(row.cells) for row in rows)
    return max(((width - 1) * count for width, count in widths.items() if count > 1), default=0)


def _sheet_rows(sheet: Sequence[list[str]], progress: Progress) -> Iterator[Row]:
    for number, cells in enumerate(sheet, 1):
        progress("Reading", number, len(sheet))
        if any(map(str.strip, cells)):
            yield Row(number, cells)
