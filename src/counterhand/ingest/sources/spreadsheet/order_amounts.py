"""A sheet's amounts that belong to a whole order, such as its shipping, though they stand on its rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal

from counterhand.core.text import quoted
from counterhand.ingest.formats.cells import Cell
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.orders.export_cells import ExportCells, added, as_staged
from counterhand.ingest.orders.export_table import ExportTable
from counterhand.ingest.orders.staging import Staging

# Each such field, and the column of `orders` that it fills.
STAGED_AS = {
    "discount": "discount",
    "shipping": "delivery_cost",
    "tax": "tax",
    "total": "total",
    "refund": "refunded",
    "fee": "fees",
}
# A blank among these is not known. Among the others it is 0.
_UNKNOWN_IF_BLANK = ("total", "fee")


class OrderAmounts:
    def __init__(self, export: ExportTable, parser: ExportCells) -> None:
        self._export, self._parser = export, parser
        self._fields = [field for field in STAGED_AS if field in export.at]
        # By order, and then by row, each field's amount.
        self._rows: dict[str, list[tuple[Decimal | None, ...]]] = defaultdict(list)
        self._filled: dict[str, set[str]] = {field: set() for field in _UNKNOWN_IF_BLANK}

    def of_row(self, cells: Mapping[str, str]) -> dict[str, Cell]:
        """Return the staged columns of a row that stands by itself."""
        return {STAGED_AS[field]: cells[field] for field in self._fields if field != "refund"}

    def add(self, key: str, row: Row, cells: Mapping[str, str], *, is_negative: bool) -> None:
        """Sheets write a discount, a refund or a fee with either sign, so the row's own sign decides."""
        if not self._fields:
            return
        amounts = {field: self._parser.amount(row, cells[field]) for field in self._fields}
        for field in amounts.keys() - {"total"}:
            if amount := amounts[field]:
                amounts[field] = -abs(amount) if is_negative and field != "refund" else abs(amount)
        self._rows[key].append(tuple(amounts.values()))
        for field, keys in self._filled.items():
            if cells[field]:
                keys.add(key)

    def stage(self, staging: Staging, notes: Notes) -> None:
        """An amount is added up over an order's rows, unless the sheet repeats it on all of them."""
        repeated = [self._is_repeated(at) for at in range(len(self._fields))]
        for field in (
            field for field, is_repeated in zip(self._fields, repeated, strict=True) if is_repeated
        ):
            header = quoted(self._export.table.header.cell(self._export.at[field]))
            notes.about_file(
                f"{header} is the same on all the rows of each order, so it counts once for each."
            )

        def staged(key: str, rows: Sequence[Sequence[Decimal | None]]) -> list[Cell]:
            return [
                as_staged(rows[0][at] if repeated[at] else added(row[at] for row in rows))
                if field not in self._filled or key in self._filled[field]
                else None
                for at, field in enumerate(self._fields)
            ]

        if self._rows:
            columns = ["id", *(STAGED_AS[field] for field in self._fields)]
            staging.add_to_orders(columns, ([key, *staged(key, rows)] for key, rows in self._rows.items()))

    def _is_repeated(self, at: int) -> bool:
        amounts = [{row[at] for row in rows} for rows in self._rows.values() if len(rows) > 1]
        return all(len(each) == 1 for each in amounts) and any(map(any, amounts))
