"""Whether a row's cells stand under their own headers. A shifted row could publish a cost as a price."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import groupby, islice

from counterhand.core.text import quoted, quoted_cell
from counterhand.ingest.formats.dates import looks_like_a_date
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.numbers import is_amount, without_minus
from counterhand.ingest.formats.tables import Table

_SPLIT_AMOUNT = re.compile(r"\D{0,4}[\d. ]+,\d{1,3}(\.\d+)?\D{0,4}")
_CELLS_TO_SAMPLE = 500_000
# Bounds the work on one row. A row that lost more cells in its middle fails the readers' own checks.
_MAX_SHIFT = 50


class Alignment:
    """`kept` are the columns that the reader keeps, and every other counts as private.

    `amounts` are the columns in which a decimal comma may have split a cell in two.
    """

    def __init__(
        self,
        table: Table,
        kept: Iterable[int | None],
        notes: Notes,
        *,
        amounts: Iterable[int | None] = (),
        of_table: str = "",
    ) -> None:
        self._table = table
        self._kept = set(kept)
        self._notes = notes
        self._amounts = [column for column in amounts if column is not None]
        self._of_table = of_table
        self._width = max(column for column, name in enumerate(table.header.cells) if name.strip()) + 1

    def fault(self, row: Row, *, may_hold_private: bool = True) -> str | None:
        """Say why the row must be left out, or return None. Stray quotes only get a warning."""
        if row.broken_quote == "unclosed":
            return "a quote is not closed, so it runs into the next rows"
        if fault := self._too_long(row) or (may_hold_private and self._too_short(row)):
            return fault
        if row.broken_quote:
            message = "a cell's quotes are broken, so it is read as typed. Check its text"
            self._notes.about_row(row.number, message, of_table=self._of_table)
        return None

    def is_overlong(self, row: Row) -> bool:
        """Whether the row has an extra cell, even a blank one. Some programs add one to every data row."""
        usual = min((len(each.cells) for each in self._table.sample), default=0)
        return len(row.cells) > max(len(self._table.header.cells), usual) or self._fills_extra_cells(row)

    def _fills_extra_cells(self, row: Row) -> bool:
        return any(map(str.strip, row.cells[self._width :]))

    def _too_long(self, row: Row) -> str | None:
        if self._fills_extra_cells(row):
            return "it has more cells than the header"
        if len(row.cells) > len(self._table.header.cells):
            for column in self._amounts:
                if _SPLIT_AMOUNT.fullmatch(joined := f"{row.cell(column)},{row.cell(column + 1)}"):
                    return f"{quoted_cell(joined)} is split over two cells"
        return None

    def _too_short(self, row: Row) -> str | None:
        """The row either lacks trailing blanks, which is harmless, or has lost cells in its middle."""
        shortfall = self._width - len(row.cells)
        if shortfall <= 0:
            return None
        filled = [(column, text) for column, cell in enumerate(row.cells) if (text := cell.strip())]
        may_be_trimmed = row.cells[-1].strip() and not self._sample.has_trailing_blanks
        for shift in range(1, min(shortfall, _MAX_SHIFT) + 1):
            if (column := self._exposed_column(filled, shift, len(row.cells))) is None:
                continue
            # In a file that drops trailing blanks, they are the likelier cause of a shortfall that the
            # shift does not explain, unless most rows fill the private column or the cell is like its own.
            is_known_private = self._sample.is_more_like(column + shift, column, row)
            is_known_private |= self._sample.is_mostly_filled(column + shift)
            if shift == shortfall or not may_be_trimmed or is_known_private:
                kept, private = (quoted(self._table.header.cell(each)) for each in (column, column + shift))
                return f"it has fewer cells than the header, so {private} may stand under {kept}"
        return None

    def _exposed_column(self, filled: Sequence[tuple[int, str]], shift: int, length: int) -> int | None:
        """Return the kept column that holds a private cell, if the row's end fits `shift` columns later."""
        sample = self._sample
        for column, text in reversed(filled):
            source = column + shift
            is_at_home = sample.has_value(column, text, length) and not sample.has_value(source, text, length)
            if is_at_home or not sample.has_type_of(source, text, length):
                return None
            if column in self._kept and source not in self._kept:
                return column
        return None

    @cached_property
    def _sample(self) -> "_Sample":
        return _Sample(islice(self._table.rows(), _CELLS_TO_SAMPLE // self._width))


class _Sample:
    """What each column holds in a table's first rows. Only a longer row is evidence about a short one."""

    def __init__(self, rows: Iterable[Row]) -> None:
        # The length of the longest row that has a value, or a type of value, in a column.
        self._values: dict[tuple[int, str], int] = {}
        self._types: dict[tuple[int, str], int] = {}
        self._shapes: dict[tuple[int, str], int] = {}
        self.has_trailing_blanks = False
        self._rows, self._filled = 0, Counter[int]()
        for row in sorted(rows, key=lambda row: len(row.cells)):
            self.has_trailing_blanks |= not row.cells[-1].strip()
            self._rows += 1
            for column, cell in enumerate(row.cells):
                if text := cell.strip()[:60]:
                    self._filled[column] += 1
                    self._values[column, text] = self._types[column, _type_of(text)] = len(row.cells)
                    self._shapes[column, _shape_of(text)] = len(row.cells)

    def is_more_like(self, other: int, column: int, row: Row) -> bool:
        """Whether the other column has the very value of the row's cell, or alone has values of its shape."""
        text, length = row.cell(column)[:60], len(row.cells)
        in_other, in_own = (self._shapes.get((each, _shape_of(text)), 0) > length for each in (other, column))
        return self.has_value(other, text, length) or (in_other and not in_own)

    def is_mostly_filled(self, column: int) -> bool:
        return 2 * self._filled[column] > self._rows

    def has_value(self, column: int, text: str, length: int) -> bool:
        return self._values.get((column, text[:60]), 0) > length

    def has_type_of(self, column: int, text: str, length: int) -> bool:
        return self._types.get((column, _type_of(text[:60])), 0) > length


@lru_cache(maxsize=4096)
def _type_of(text: str) -> str:
    if text.startswith(("http://", "https://")):
        return "link"
    if looks_like_a_date(text):
        return "date"
    if "@" in text:
        return "email"
    return "number" if is_amount(without_minus(text)) else "text"


@lru_cache(maxsize=4096)
def _shape_of(text: str) -> str:
    """A number's rough size, or the pattern of a text's words: `Aa Aa` for a person's name."""
    if whole := re.fullmatch(r"(\d{1,12})(?:[.,]\d+)?", text):
        return str(int(whole[1]).bit_length())
    kinds = ("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text)
    return "".join(kind for kind, _ in groupby(kinds))
