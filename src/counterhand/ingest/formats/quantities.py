"""Stock quantities, in the number style of their file."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cached_property

from counterhand.core.errors import BadValueError
from counterhand.core.text import quoted_cell
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.numbers import AmountReader, is_ambiguous_count, read_count


class QuantityReader:
    def __init__(
        self,
        amounts: AmountReader,
        notes: Notes,
        every_quantity: Callable[[], Iterable[str]] = tuple,
        *,
        of_table: str = "",
    ) -> None:
        self._amounts = amounts
        self._notes = notes
        self._every_quantity = every_quantity
        self._of_table = of_table

    def read(self, text: str, place: int) -> Decimal | None:
        """Return the quantity, or None for a blank. An unreadable quantity is reported, and is None too."""
        try:
            return read_count(text, self._decimal_mark(text, place) if is_ambiguous_count(text) else None)
        except BadValueError as error:
            message = "the quantity cannot be read and is not used"
            self._notes.about_row(place, message, error, of_table=self._of_table)
            return None

    def _decimal_mark(self, text: str, place: int) -> str | None:
        if self._amounts.decimal_mark or not text.endswith(".000") or self._has_bare_integers:
            return self._amounts.decimal_mark
        # Some databases write five as 5.000.
        message = "the quantity is read as a decimal"
        self._notes.about_row(
            place, message, quoted_cell(text), of_table=self._of_table, remedy="set_thousands"
        )
        return "."

    @cached_property
    def _has_bare_integers(self) -> bool:
        return any(text.isdecimal() for text in self._every_quantity())
