"""Square's item sales: a row for each item that was sold or refunded.

Only the columns named here are read. Notes and modifiers are not, because staff type names into them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from counterhand.core.errors import BadValueError
from counterhand.core.text import lookup_key
from counterhand.ingest.formats.cells import Cell, as_id
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.dates import is_day
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.tables import Table
from counterhand.ingest.orders.export_cells import ExportCells, added, as_staged, less
from counterhand.ingest.orders.export_table import ExportTable
from counterhand.ingest.orders.gift_cards import is_named_gift_card, mentions_gift_card
from counterhand.ingest.orders.staging import (
    OrderReader,
    SourceInfo,
    Staging,
    assumed_zone_warning,
)
from counterhand.ingest.sources.square.items_csv import ONLY_VARIATION
from counterhand.ingest.sources.square.time_zones import square_zone

NAME = "Square export of item sales"

_NAMES = {
    "id": ("Transaction ID",),
    "date": ("Date",),
    "time": ("Time",),
    "zone": ("Time Zone",),
    "category": ("Category",),
    "item": ("Item",),
    "variation": ("Price Point Name",),
    "sku": ("SKU",),
    "quantity": ("Qty",),
    # Where both stand, as in Australia, Gross Sales is after discounts and with tax.
    "gross": ("Product Sales", "Gross Sales"),
    "net": ("Net Sales",),
    "tax": ("Tax", "VAT", "GST"),
    "event": ("Event Type",),
    "kind": ("Itemization Type",),
    "channel": ("Channel",),
    "customer": ("Customer ID",),
}
_COLUMN_NAMES = {
    "orders.created_at": "Date",
    "orders.tax": "Tax",
    "orders.discount": "Net Sales",
    "order_items.discount": "Net Sales",
    "order_items.quantity": "Qty",
    "order_items.amount": "Gross Sales",
}
_SMALLEST_QUANTITY = Decimal("0.00001")


class _Line(NamedTuple):
    row: Row
    cells: dict[str, str]
    time: datetime | None
    # Before and after discounts.
    gross: Decimal | None
    net: Decimal | None
    is_refund: bool


def recognises(table: Table) -> bool:
    return all(table.has(*_NAMES[field]) for field in ("id", "item", "quantity", "gross", "net"))


def readers(tables: Sequence[tuple[SourceFile, Table]], context: ImportContext) -> Iterator[OrderReader]:
    return (partial(_stage, file, table, context) for file, table in tables)


def _stage(file: SourceFile, table: Table, context: ImportContext, staging: Staging) -> SourceInfo:
    export = ExportTable(table, _NAMES, context.notes)
    export.require("date", "tax")
    parser = ExportCells(export, ("gross", "net", "tax"), ("date",), context)
    orders: dict[str, list[_Line]] = defaultdict(list)
    for row, cells in export.rows(context.progress, unpublished=("customer", "zone", "event", "kind")):
        if not (key := as_id(cells["id"])):
            export.fault("Rows with no Transaction ID, left out", row)
            continue
        line = _line(export, parser, row, cells)
        # A refund may have its sale's ID and be in a later file, where it must not replace the sale.
        day = f"-{line.time:%Y%m%d}" if line.time else ""
        orders[f"{key}-refund{day}" if line.is_refund else key].append(line)
    for key, lines in orders.items():
        staging.add_row("orders", _order(key, lines, export, parser))
        for line in lines:
            staging.add_row("order_items", _item(key, line, export, parser))
    has_refunds = any(lines[0].is_refund for lines in orders.values())
    return SourceInfo(
        name=file.name,
        format=NAME,
        outlet="square",
        data_as_of=file.modified_at,
        context=context,
        zone_warning=assumed_zone_warning(context),
        records_refunds=True,
        column_names=_COLUMN_NAMES,
        unrecorded=frozenset(("shipping", "tips")),
        gaps=["square_no_statuses", *["square_credit_notes"] * has_refunds],
    )


def _line(export: ExportTable, parser: ExportCells, row: Row, cells: dict[str, str]) -> _Line:
    gross, net = (parser.amount(row, cells[field]) if cells[field] else None for field in ("gross", "net"))
    is_refund = lookup_key(cells["event"]) == "refund" or (parser.amount(row, cells["quantity"]) or 0) < 0
    try:
        # A workbook gives the day with a time of midnight.
        day = parser.dates.as_written(cells["date"], export.place(row))
        time = parser.dates.as_written(f"{day:%Y-%m-%d} {cells['time']}", "") if cells["time"] else day
    except BadValueError:
        return _Line(row, cells, None, gross, net, is_refund)
    if cells["time"] and not time.tzinfo:
        time = time.replace(tzinfo=square_zone(cells["zone"]))
    return _Line(row, cells, time, gross, net, is_refund)


def _order(key: str, lines: Sequence[_Line], export: ExportTable, parser: ExportCells) -> dict[str, Cell]:
    row, cells, time, _, _, is_refund = lines[0]
    order: dict[str, Cell] = {
        "id": key,
        "platform_id": key,
        "status": "delivered",
        "created_at": f"{cells['date']} {cells['time']}".strip(),
        "currency": parser.currency(row, cells["gross"]),
        "discount": "0" if is_refund else as_staged(added(less(line.gross, line.net) for line in lines)),
        "tax": as_staged(added(parser.amount(line.row, line.cells["tax"]) for line in lines)),
    }
    if time:
        order["created_at"] = (time.date() if not cells["time"] and is_day(time) else time).isoformat()
    if "channel" in export.at:
        order["channel"] = cells["channel"]
    if "customer" in export.at:
        order["customer_key"] = cells["customer"] and f"square:{cells['customer']}"
    return order


def _item(key: str, line: _Line, export: ExportTable, parser: ExportCells) -> dict[str, Cell]:
    cells, quantity = line.cells, parser.amount(line.row, line.cells["quantity"])
    variation = "" if lookup_key(cells["variation"]) in ONLY_VARIATION else cells["variation"]
    amount = line.net if line.is_refund else line.gross
    if line.is_refund and quantity is not None:
        quantity = -abs(quantity or Decimal(1))
    unit_price = None
    if amount is not None and quantity is not None and abs(quantity) >= _SMALLEST_QUANTITY:
        unit_price = as_staged(round(amount / quantity, 4))
    return {
        "order_id": key,
        "name": " - ".join(filter(None, (cells["item"] or "Item", variation))),
        "group_name": cells["item"],
        "is_gift_card": mentions_gift_card(cells["kind"].replace("_", " "))
        or (is_named_gift_card(cells["item"]) and not parser.amount(line.row, cells["tax"])),
        "sku": export.identifier(line.row, cells["sku"]),
        "category": "" if lookup_key(cells["category"]) == "none" else cells["category"],
        "quantity": as_staged(quantity),
        "unit_price": unit_price,
        "amount": as_staged(amount),
        "discount": None if line.is_refund else as_staged(less(line.gross, line.net)),
    }
