"""A sheet of sales with a row for each line, whose columns the owner named."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import lookup_key
from counterhand.ingest.formats.cells import Cell, as_id
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.totals_row import is_totals_row
from counterhand.ingest.orders.export_cells import ExportCells
from counterhand.ingest.orders.export_table import ExportTable
from counterhand.ingest.orders.staging import NO_STATUSES, SourceInfo, Staging, assumed_zone_warning
from counterhand.ingest.sources.spreadsheet.columns import named_table

NAME = "sheet of orders"

# Beside the names of our own statuses.
_STATUSES = {
    **dict.fromkeys(("pending", "unpaid", "open", "on hold"), "new"),
    **dict.fromkeys(("complete", "completed", "fulfilled", "sent", "dispatched", "done"), "shipped"),
    **dict.fromkeys(("processing", "sold"), "paid"),
    "returned": "refunded",
}
_NO_IDS = (
    "With no order_id, each row is an order. A later version of this sheet replaces the days that it has."
)
_OF_A_SALE = ("created_at", "quantity", "unit_price", "amount")
_OF_ITEM = ("quantity", "unit_price", "amount", "unit_cost", "category")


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
    # An ID that is made from the row must stay the same when the shop's zone is corrected.
    zone = context.zone if "order_id" in export.at else UTC
    parser = ExportCells(export, ("unit_price", "amount"), ("created_at",), replace(context, zone=zone))
    days: dict[str, str] = {}
    repeats: Counter[str] = Counter()
    for row, cells in export.rows(context.progress, unpublished=("customer", "country")):
        if is_totals_row(row):
            export.fault("Rows of totals, left out", row)
            continue
        if not any(map(str.isdigit, "".join(cells[field] for field in _OF_A_SALE))):
            export.fault("Rows with no day, quantity or price, left out", row)
            continue
        time = parser.time(row, cells["created_at"])
        if "order_id" in export.at:
            key = as_id(cells["order_id"])
        else:
            numbers = [float(parser.amount(row, cells[field]) or 0) for field in _OF_A_SALE[1:]]
            key = _made_id([time, cells["name"], cells["sku"], *numbers], repeats)
        if not key:
            export.fault("Rows with no order ID, left out", row)
            continue
        if key not in days:
            days[key] = time[:10]
            currency = cells["currency"] or parser.currency(row, cells["unit_price"] or cells["amount"])
            # A time of day is staged as written, since it was not read above in the shop's zone.
            created_at = time if time == days[key] else cells["created_at"]
            staging.add_row("orders", _order(key, cells, created_at, currency))
        elif time and time[:10] != days[key]:
            export.fault("Rows of another day than their order's first, counted on that day", row)
        item: dict[str, Cell] = {
            "order_id": key,
            "name": cells["name"] or cells["sku"] or "Item",
            "quantity": 1,
        }
        item["sku"] = export.identifier(row, cells["sku"])
        staging.add_row(
            "order_items", item | {field: cells[field] for field in _OF_ITEM if field in export.at}
        )
    return SourceInfo(
        name=file.name,
        format=NAME,
        outlet="sheet",
        data_as_of=file.modified_at,
        context=context,
        zone_warning=assumed_zone_warning(context) if str(context.zone) == "UTC" else "",
        records_refunds=False,
        uses_listed_costs="unit_cost" not in export.at,
        column_names={
            f"{'orders' if field == 'created_at' else 'order_items'}.{field}": name
            for field, name in columns.items()
        },
        gaps=[NO_STATUSES] * ("status" not in export.at),
        file_digest=hashlib.sha256(file.data).hexdigest()[:16],
        lacks_ids="order_id" not in export.at,
        hints=[_NO_IDS] * ("order_id" not in export.at),
    )


def _order(key: str, cells: dict[str, str], created_at: str, currency: str | None) -> dict[str, Cell]:
    order: dict[str, Cell] = {
        "id": key,
        "status": _STATUSES.get(status := lookup_key(cells.get("status", "paid")), status),
        "created_at": created_at,
        "currency": currency,
    }
    named = {"country": "country", "customer_key": "customer"}
    return order | {column: cells[field] for column, field in named.items() if field in cells}


def _made_id(content: Sequence[object], repeats: Counter[str]) -> str:
    """Each row is then an order. Its ID comes from its content, so that it stays between imports."""
    digest = hashlib.sha256(ascii(content).encode()).hexdigest()[:12]
    repeats[digest] += 1
    return f"R{digest.upper()}-{repeats[digest]}"
