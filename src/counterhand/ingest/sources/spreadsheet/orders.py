"""A sheet of sales with a row for each line, whose columns the owner named."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC
from typing import NamedTuple

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import lookup_key
from counterhand.ingest.formats.cells import Cell, as_id
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.numbers import without_minus
from counterhand.ingest.formats.totals_row import is_totals_row
from counterhand.ingest.orders.export_cells import ExportCells
from counterhand.ingest.orders.export_table import ExportTable
from counterhand.ingest.orders.gift_cards import is_named_gift_card
from counterhand.ingest.orders.model import Unrecorded
from counterhand.ingest.orders.staging import NO_STATUSES, SourceInfo, Staging, assumed_zone_warning
from counterhand.ingest.sources.spreadsheet.columns import named_table
from counterhand.ingest.sources.spreadsheet.order_amounts import STAGED_AS, OrderAmounts

NAME = "sheet of orders"

# Beside the names of our own statuses.
_STATUSES = {
    **dict.fromkeys(("pending", "unpaid", "open", "on hold"), "new"),
    **dict.fromkeys(("complete", "completed", "fulfilled", "sent", "dispatched", "done"), "shipped"),
    **dict.fromkeys(("processing", "sold", "partially refunded", "partially_refunded"), "paid"),
    "returned": "refunded",
}
_NO_IDS = (
    "With no order_id, each row is an order. A later version of this sheet replaces the days that it has."
)
_TAX_ON_TOP = (
    "Tax is taken to be charged on top of the prices. If they include it, also name the column of what was "
    "paid, as the total."
)
_NUMBERS = ("quantity", "unit_price", "amount")
_OF_ITEM = (*_NUMBERS, "unit_cost", "category", "brand")
# The staged column of each field that is an order's label.
_LABELS = {name: name for name in ("country", "region", "channel", "promo_code", "payment_method")}
_LABELS["customer"] = "customer_key"
_UNRECORDED: dict[str, Unrecorded] = {"discount": "discounts", "shipping": "shipping", "tax": "tax"}


class _Line(NamedTuple):
    row: Row
    cells: dict[str, str]
    key: str
    # In ISO 8601, or as it was written if it cannot be read.
    time: str

    @property
    def is_negative(self) -> bool:
        return any(without_minus(self.cells[field]) != self.cells[field] for field in _NUMBERS)


def stage(
    file: SourceFile, columns: Mapping[str, str], context: ImportContext, staging: Staging
) -> SourceInfo:
    table = named_table(file, "orders", columns)
    export = ExportTable(table, {field: [name] for field, name in columns.items() if name}, context.notes)
    if "created_at" not in export.at or not export.at.keys() & {"unit_price", "amount"}:
        raise CounterhandError(Notice("no_sale_columns", name=file.name))
    if "quantity" not in export.at:
        context.notes.about_file("No column is named for quantity, so each row counts as one item.")
    if "status" not in columns and table.has("Status", "Order Status", "Payment Status"):
        context.notes.about_file(Notice("no_status_column", name=file.name))
    has_returns = _Sheet(export, context, staging).stage_rows()
    return SourceInfo(
        name=file.name,
        format=NAME,
        outlet="sheet",
        data_as_of=file.modified_at,
        context=context,
        zone_warning=assumed_zone_warning(context) if str(context.zone) == "UTC" else "",
        records_refunds=has_returns or "refund" in export.at,
        unrecorded=frozenset(
            ["tips", *(name for field, name in _UNRECORDED.items() if field not in export.at)]
        ),
        uses_listed_costs="unit_cost" not in export.at,
        column_names={
            f"order_items.{field}" if field in _OF_ITEM else f"orders.{STAGED_AS.get(field, field)}": name
            for field, name in columns.items()
        },
        gaps=[NO_STATUSES] * ("status" not in export.at),
        file_digest=hashlib.sha256(file.data + file.tab.encode()).hexdigest()[:16],
        lacks_ids="order_id" not in export.at,
        hints=[_NO_IDS] * ("order_id" not in export.at)
        + [_TAX_ON_TOP] * ("tax" in export.at and "total" not in export.at),
    )


class _Sheet:
    def __init__(self, export: ExportTable, context: ImportContext, staging: Staging) -> None:
        self._export, self._context, self._staging = export, context, staging
        # An ID that is made from the row must stay the same when the shop's zone is corrected.
        zone = context.zone if "order_id" in export.at else UTC
        amounts = ("unit_price", "amount", *STAGED_AS)
        self._parser = ExportCells(export, amounts, ("created_at",), replace(context, zone=zone))
        self._amounts = OrderAmounts(export, self._parser)
        # The day of each order that is staged.
        self._days: dict[str, str] = {}

    def stage_rows(self) -> bool:
        """Return whether any row is negative. Those come last, since a newest-first sheet has them first."""
        negative = []
        for line in self._lines():
            if line.is_negative:
                negative.append(line)
            else:
                self._stage(line)
        for number, line in enumerate(sorted(negative, key=lambda line: line.time), 1):
            if line.time[:10] > self._days.get(line.key, line.time):
                amounts = self._amounts.of_row(line.cells)
                self._staging.add_row("orders", self._order(line) | amounts | {"credit_note": number})
                self._staging.add_row("order_items", self._item(line) | {"credit_note": number})
            else:
                self._stage(line)
        self._amounts.stage(self._staging, self._context.notes)
        return bool(negative)

    def _lines(self) -> Iterator[_Line]:
        export, parser, repeats = self._export, self._parser, Counter[str]()
        for row, cells in export.rows(self._context.progress, unpublished=("customer", "country", "region")):
            if is_totals_row(row):
                export.fault("Rows of totals, left out", row)
                continue
            if not any(map(str.isdigit, "".join(cells[field] for field in ("created_at", *_NUMBERS)))):
                export.fault("Rows with no day, quantity or price, left out", row)
                continue
            time = parser.time(row, cells["created_at"])
            if "order_id" in export.at:
                key = as_id(cells["order_id"])
            else:
                numbers = [float(parser.amount(row, cells[field]) or 0) for field in _NUMBERS]
                key = _made_id([time, cells["name"], cells["sku"], *numbers], repeats)
            if key:
                yield _Line(row, cells, key, time)
            else:
                export.fault("Rows with no order ID, left out", row)

    def _stage(self, line: _Line) -> None:
        if line.key not in self._days:
            self._days[line.key] = line.time[:10]
            self._staging.add_row("orders", self._order(line))
        elif line.time and line.time[:10] != self._days[line.key]:
            self._export.fault("Rows of another day than their order's first, counted on that day", line.row)
        self._staging.add_row("order_items", self._item(line))
        self._amounts.add(line.key, line.row, line.cells, is_negative=line.is_negative)

    def _order(self, line: _Line) -> dict[str, Cell]:
        row, cells, key, time = line
        return {
            "id": key,
            "status": _STATUSES.get(status := lookup_key(cells.get("status", "paid")), status),
            # A time of day is staged as written, since it may not have been read in the shop's zone.
            "created_at": time if len(time) <= 10 else cells["created_at"],
            "currency": cells["currency"]
            or self._parser.currency(row, cells["unit_price"] or cells["amount"]),
            **{column: cells[field] for field, column in _LABELS.items() if field in cells},
        }

    def _item(self, line: _Line) -> dict[str, Cell]:
        row, cells, key, _ = line
        return {
            "order_id": key,
            "name": cells["name"] or cells["sku"] or "Item",
            "quantity": 1,
            "sku": self._export.identifier(row, cells["sku"]),
            # A negative line of that name is a card that was spent. It is no discount either.
            "is_gift_card": is_named_gift_card(cells["name"]),
            **{field: cells[field] for field in _OF_ITEM if field in cells},
        }


def _made_id(content: Sequence[object], repeats: Counter[str]) -> str:
    """Each row is then an order. Its ID comes from its content, so that it stays between imports."""
    digest = hashlib.sha256(ascii(content).encode()).hexdigest()[:12]
    repeats[digest] += 1
    return f"R{digest.upper()}-{repeats[digest]}"
