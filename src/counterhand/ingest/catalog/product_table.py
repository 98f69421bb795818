"""What readers of a table of products share: rows by field, shifted rows, prices, stock and flags."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from counterhand.core.errors import BadValueError, CounterhandError
from counterhand.core.text import lookup_key, quoted, quoted_cell
from counterhand.ingest.catalog.listing import Listing
from counterhand.ingest.catalog.stock_status import Stock
from counterhand.ingest.catalog.table_checks import heed_unread_columns
from counterhand.ingest.formats.alignment import Alignment
from counterhand.ingest.formats.cells import as_id
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.flags import TYPED_FLAGS
from counterhand.ingest.formats.numbers import Amount, AmountReader
from counterhand.ingest.formats.tables import Cells, Table, column_key
from counterhand.ingest.formats.totals_row import is_totals_row
from counterhand.snapshots.catalog.model import StockStatus

# What a cell of quantities may say in place of a number, by `column_key`.
_STOCK_WORDS = {
    **dict.fromkeys(("instock", "unlimited", "available", "yes"), Stock(is_tracked=False)),
    **dict.fromkeys(("outofstock", "soldout", "no"), Stock(stated=StockStatus.OUT_OF_STOCK)),
}


def read_cost(amounts: AmountReader, text: str, place: int, context: ImportContext) -> Decimal | None:
    """A cost that cannot be read is not known. The warning does not quote it, since costs are secret."""
    try:
        return amount.value if text and (amount := amounts.read(text, "")) else None
    except (BadValueError, CounterhandError):
        context.notes.about_row(place, "its cost cannot be read, so its profit is unknown")
        return None


class ProductTable:
    def __init__(
        self,
        table: Table,
        at: Mapping[str, int],
        context: ImportContext,
        *,
        prices: Sequence[str],
        quantities: Sequence[str] = ("quantity",),
    ) -> None:
        """`at` is each field's column, and no other is read. `prices` and `quantities` name fields."""
        self.at, self._table, self._context = at, table, context
        self._amounts = context.amounts(lambda: table.values(*map(at.get, prices)))
        self._quantities = context.quantities(self._amounts, lambda: table.values(*map(at.get, quantities)))
        published = (column for field, column in at.items() if field != "cost")
        self._alignment = Alignment(table, published, context.notes, amounts=map(at.get, prices))

    def require(self, **headers: str) -> None:
        """Refuse the file unless it has these fields. Each comes with the header to ask for."""
        self._table.refuse_if_missing([header for field, header in headers.items() if field not in self.at])

    def rows(self) -> Iterator[tuple[Row, Cells, bool]]:
        """Yield each row, its cells, and whether they line up. One that does not is reported."""
        for row in self._table.rows(self._context.progress):
            if is_totals_row(row):
                self._context.notes.about_row(row.number, "left out, because it holds totals")
                continue
            if evidence := self._alignment.fault(row):
                self._context.leave_out_shifted(row.number, evidence)
            yield row, Cells((field, row.cell(column)) for field, column in self.at.items()), not evidence

    def amount(self, row: Row, field: str, *, signed: bool = False) -> Amount | None:
        read = self._amounts.read_signed if signed else self._amounts.read
        return read(row.cell(self.at.get(field)), f"{self._table.file_name}, row {row.number}")

    def cost(self, row: Row) -> Decimal | None:
        return read_cost(self._amounts, row.cell(self.at.get("cost")), row.number, self._context)

    def stock(self, row: Row, field: str = "quantity") -> Stock:
        text = row.cell(self.at.get(field))
        return _STOCK_WORDS.get(column_key(text)) or Stock(quantity=self._quantities.read(text, row.number))

    def sku(self, row: Row) -> str:
        return self._context.identifier(as_id(row.cell(self.at.get("sku"))), row.number)

    def flag(self, row: Row, field: str) -> bool | None:
        """None for a blank."""
        if not (text := row.cell(self.at.get(field))):
            return None
        if (flag := TYPED_FLAGS.get(lookup_key(text))) is None:
            header = self._table.header.cell(self.at[field])
            raise BadValueError(f"{quoted(header)} is {quoted_cell(text)}, not yes or no")
        return flag

    def heed_other_columns(self, listings: Sequence[Listing]) -> None:
        heed_unread_columns(self._table, set(self.at.values()), listings, self._context.notes)
