"""The context passed to every reader: the source's value formats, and where to report warnings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from decimal import Decimal

from counterhand.core.errors import BadValueError, CounterhandError
from counterhand.core.notation import DateOrder, DecimalMark
from counterhand.core.progress import Progress, no_progress
from counterhand.core.text import clean_line, quoted
from counterhand.ingest.formats.dates import DateReader
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.numbers import AmountReader
from counterhand.ingest.formats.quantities import QuantityReader
from counterhand.ingest.formats.spreadsheet_damage import is_destroyed_id


@dataclass(frozen=True)
class ImportContext:
    """The first five fields are defaults, used only where the source does not specify its own."""

    currency: str = ""
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    encoding: str | None = None
    zone: tzinfo = UTC
    shop_url: str = ""
    # The order of day and month in the platform's own exports.
    usual_date_order: DateOrder | None = None
    # The names of the locations that sell online. With none, all do.
    locations: Sequence[str] = ()
    notes: Notes = field(default_factory=Notes)
    progress: Progress = no_progress

    def amounts(self, every_amount: Callable[[], Iterable[str]]) -> AmountReader:
        return AmountReader(every_amount, self.currency, self.decimal_mark)

    def dates(self, every_date: Callable[[], Iterable[str]]) -> DateReader:
        return DateReader(every_date, self.zone, self.date_order, self.usual_date_order)

    def quantities(
        self, amounts: AmountReader, every_quantity: Callable[[], Iterable[str]], of_table: str = ""
    ) -> QuantityReader:
        return QuantityReader(amounts, self.notes, every_quantity, of_table=of_table)

    def identifier(self, text: str, place: int, noun: str = "SKU") -> str:
        """Return a SKU or ID as the shop has it, or a blank if a spreadsheet destroyed it."""
        # Exporters put an apostrophe before a SKU to stop spreadsheets from reading it as a number.
        written = clean_line(text).removeprefix("'")
        if is_destroyed_id(written):
            message = f"a spreadsheet has rounded the {noun} or made it a date, so it is not used"
            self.notes.about_row(place, message, quoted(written))
            return ""
        return written

    def json_quantity(self, text: str, place: int) -> Decimal | None:
        return self.quantities(AmountReader(tuple, decimal_mark="point"), tuple).read(text, place)

    @contextmanager
    def optional(self, noun: str, place: int) -> Iterator[None]:
        """Read a value that the product can be sold without. One that cannot be read gets a warning."""
        try:
            yield
        except (BadValueError, CounterhandError) as error:
            self.notes.about_row(place, f"published without its {noun}, which cannot be read", error)

    def leave_out(self, place: int, error: Exception) -> None:
        self.notes.about_row(place, "left out, because a value cannot be read", error)

    def leave_out_shifted(self, place: int, evidence: str) -> None:
        self.notes.about_row(place, "left out, because the cells do not line up with the header", evidence)
