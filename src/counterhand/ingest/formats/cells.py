"""Parsing database cells, which may hold typed values or free-form text."""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache

from counterhand.core.errors import BadValueError
from counterhand.core.text import clean_line, lookup_key, quoted_cell
from counterhand.core.weight import Unit
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.dates import is_day
from counterhand.ingest.formats.flags import FLAGS
from counterhand.ingest.formats.numbers import LARGEST_AMOUNT, unambiguous_text

Cell = str | int | float | None

# Excludes three decimals, which could be a thousands group. The source's other amounts decide those.
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,13}(?:\.(?:[0-9]{1,2}|[0-9]{4,20}))?")
_UNITS: dict[str, Unit] = {
    **dict.fromkeys(("", "pcs", "pc", "piece", "pieces", "each", "ea", "unit", "units", "шт"), "pcs"),
    **dict.fromkeys(("g", "gr", "gram", "grams", "gramme", "grammes", "г", "гр"), "g"),
}
_FLAGS = FLAGS | {"t": True, "y": True, "f": False, "n": False}


def as_cell(value: object) -> Cell:
    """Convert a value from a database driver to one that SQLite can store."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int):
        return int(value) if abs(value) < 2**63 else str(value)
    if isinstance(value, float):
        return value if value == value else "NaN"
    if isinstance(value, Decimal):
        return unambiguous_text(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        # MySQL's BIT(1) comes as one byte.
        return value[0] if value in (b"\0", b"\1") else value.decode(errors="backslashreplace")
    return str(value)


def as_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return clean_line(cell)
    return "" if cell is None else str(cell).removesuffix(".0")


def as_id(cell: Cell) -> str:
    """Normalise an ID. Spreadsheets and data frames write 17 as '17 or 17.0."""
    if isinstance(cell, int):
        return str(cell)
    text = as_text(cell).removeprefix("'")
    whole, _, fraction = text.partition(".")
    return whole if fraction == "0" and whole.isdecimal() else text


def as_flag(cell: Cell) -> bool:
    if (flag := _FLAGS.get(lookup_key(as_text(cell)))) is None:
        raise BadValueError(f"{quoted_cell(as_text(cell))} is not 1 or 0")
    return flag


def as_unit(cell: Cell) -> Unit:
    if unit := _UNITS.get(lookup_key(as_text(cell)).rstrip(".")):
        return unit
    raise BadValueError(f"{quoted_cell(cell)} is not pcs or g")


class CellReader:
    """Parses one source's amounts and times, using its other cells to resolve ambiguous formats.

    `place` names a column, for the error about a value that stays ambiguous.
    """

    def __init__(
        self,
        every_amount: Callable[[], Iterable[Cell]],
        every_time: Callable[[], Iterable[Cell]],
        context: ImportContext,
    ) -> None:
        self.amounts = context.amounts(lambda: _texts(every_amount()))
        self.dates = context.dates(lambda: _texts(every_time()))

    def number(self, cell: Cell, place: str, currency: str = "") -> Decimal | None:
        """Return None for a blank. An amount in a currency other than `currency` is an error."""
        if cell is None:
            return None
        if not isinstance(cell, str):
            return _as_decimal(cell)
        if _PLAIN_NUMBER.fullmatch(cell):
            return Decimal(cell)
        amount = self.amounts.read_signed(cell.strip(), place)
        if amount and currency and amount.currency not in (None, currency):
            raise BadValueError(f"{quoted_cell(cell)} is not in {currency}")
        return amount.value if amount else None

    def time(self, cell: Cell, place: str) -> datetime | None:
        """Return the cell's time, or None for a blank and for the zero date that MySQL writes for one."""
        if cell is None:
            return None
        text = str(cell).strip()
        return None if text.startswith("0000-00-00") else self.dates.start(text, place)

    def time_or_day(self, cell: Cell, place: str) -> datetime | None:
        """Like `time`, but a day with no time is returned without a zone."""
        if isinstance(cell, str) and ":" in cell and not cell.lstrip().startswith("0000-00-00"):
            return self.dates.start(cell.strip(), place)
        if cell is None or not (text := str(cell).strip()) or text.startswith("0000-00-00"):
            return None
        written = self.dates.as_written(text, place)
        return written if is_day(written) else self.time(cell, place)


def _texts(cells: Iterable[Cell]) -> Iterable[str]:
    return (cell.strip() for cell in cells if isinstance(cell, str))


@lru_cache(maxsize=4096, typed=True)
def _as_decimal(cell: float) -> Decimal:
    # Rounding to 15 significant digits removes floating-point error, so 0.1 + 0.2 gives 0.3.
    number = Decimal(cell if isinstance(cell, int) else f"{cell:.15g}")
    if abs(number) >= LARGEST_AMOUNT:
        raise BadValueError(f"{quoted_cell(cell)} is too large")
    return number
