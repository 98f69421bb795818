"""Amounts and times of an export, for a reader that has to add or join them before they are staged."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

from counterhand.core.errors import BadValueError
from counterhand.ingest.formats.cells import CellReader
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.dates import is_day
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.numbers import unambiguous_text
from counterhand.ingest.orders.export_table import ExportTable
from counterhand.ingest.orders.model import ZERO

# Staged in place of an amount that cannot be worked out. A blank would count as 0.
_UNREADABLE = "(unreadable)"


class ExportCells:
    def __init__(
        self, export: ExportTable, amounts: Sequence[str], times: Sequence[str], context: ImportContext
    ) -> None:
        """`amounts` and `times` are the fields whose values settle how to read an ambiguous one."""
        self._export = export
        self._reader = CellReader(lambda: export.values(*amounts), lambda: export.values(*times), context)
        self.dates = self._reader.dates

    def amount(self, row: Row, text: str) -> Decimal | None:
        """A blank is 0. None means that it cannot be read."""
        try:
            return self._reader.number(text, self._export.place(row)) or ZERO
        except BadValueError:
            return None

    def currency(self, row: Row, text: str) -> str | None:
        """The currency that an amount's sign or code names."""
        try:
            amount = self._reader.amounts.read_signed(text, self._export.place(row))
        except BadValueError:
            return None
        return amount.currency if amount else None

    def time(self, row: Row, text: str) -> str:
        """Return the time, or the day alone, as ISO 8601. What cannot be read stays, to be reported later."""
        place = self._export.place(row)
        try:
            if not (moment := self._reader.time(text, place)):
                return ""
            written = self.dates.as_written(text.strip(), place)
        except BadValueError:
            return text
        return (written.date() if is_day(written) else moment).isoformat()


def added(amounts: Iterable[Decimal | None]) -> Decimal | None:
    known = list(amounts)
    return None if None in known else sum(filter(None, known), ZERO)


def less(amount: Decimal | None, *taken: Decimal | None) -> Decimal | None:
    return None if amount is None or (whole := added(taken)) is None else amount - whole


def as_staged(amount: Decimal | None) -> str:
    if amount is None:
        return _UNREADABLE
    return unambiguous_text(amount)
