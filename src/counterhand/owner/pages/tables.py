"""A table, as the terminal, a page and a download all take it."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple


class Cell(NamedTuple):
    text: str
    # Set for a figure: the plain number, as a download gives it. Blank if it is not known.
    number: str | None = None
    link: str = ""
    # Shows the text as a badge: good, warn, bad or plain.
    tone: str = ""
    # How a day or a time is sorted and downloaded: as 2026-06-14, where its text is 14 Jun 2026.
    iso: str = ""
    # The address of a picture to show before the text. Blank keeps room for one.
    picture: str | None = None
    # How strongly the cell is shaded, from 1 to 5. 0 leaves it plain.
    shade: int = 0


class Link(NamedTuple):
    text: str
    url: str


class Sorting(NamedTuple):
    # Where a click on the column's heading leads.
    url: str
    # "ascending" or "descending", if the table is in this column's order.
    order: str = ""


class Table(NamedTuple):
    title: str
    about: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell | str | int | float | None]]
    # With those that are left out.
    row_count: int
    if_empty: str = "None."
    links: Sequence[Link] = ()
    # By column.
    sorting: Mapping[str, Sorting] = {}

    def cells(self) -> list[list[Cell]]:
        return [list(map(as_cell, row)) for row in self.rows]

    def sorted_by(self, column: str, *, is_ascending: bool) -> "Table":
        """What is not known comes last, in either direction."""
        at = self.columns.index(column)

        def value(row: list[Cell]) -> float | str:
            cell = row[at]
            return float(cell.number) if cell.number else cell.iso or cell.text.casefold()

        rows = self.cells()
        known = sorted((row for row in rows if row[at].number != ""), key=value, reverse=not is_ascending)
        return self._replace(rows=known + [row for row in rows if row[at].number == ""])

    def without(self, *columns: str) -> "Table":
        kept = [name not in columns for name in self.columns]
        rows = [list(compress(row, kept)) for row in self.rows]
        return self._replace(columns=list(compress(self.columns, kept)), rows=rows)

    def without_unknown_figures(self) -> "Table":
        """Leave out each column of figures in which none is known."""
        by_column = zip(self.columns, zip(*self.cells(), strict=True), strict=False)
        return self.without(*(name for name, cells in by_column if all(cell.number == "" for cell in cells)))


def figure(value: int | float | None) -> str:
    return "–" if value is None else f"{value:,}"


def as_cell(value: Cell | str | int | float | None) -> Cell:
    if isinstance(value, Cell):
        return value
    return Cell(value) if isinstance(value, str) else Cell(figure(value), "" if value is None else str(value))
