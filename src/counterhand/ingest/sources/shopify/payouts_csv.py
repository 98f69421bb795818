"""Shopify Payments' fees, from its export of payout transactions: a row for each charge or refund."""

from counterhand.ingest.formats.cells import Cell, as_id
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.tables import Table
from counterhand.ingest.orders.export_table import ExportTable
from counterhand.ingest.orders.staging import SourceInfo, Staging
from counterhand.ingest.sources.shopify.order_rules import OUTLET
from counterhand.snapshots.orders.model import order_id

NAME = "Shopify payouts export"

_NAMES = {
    "order": ("Order",),
    "time": ("Transaction Date",),
    "amount": ("Amount",),
    "fee": ("Fee",),
    "currency": ("Currency",),
}


def recognises(table: Table) -> bool:
    return table.has("Payout Date", "Payout Status") and all(map(table.has, ("Order", "Amount", "Fee")))


def stage_payouts(file: SourceFile, table: Table, context: ImportContext, staging: Staging) -> SourceInfo:
    export, staged = ExportTable(table, _NAMES, context.notes), set()
    for row, cells in export.rows(context.progress):
        if not (key := order_id(as_id(cells["order"]))):
            export.fault("Payouts that belong to no order, such as adjustments, left out", row)
            continue
        if key not in staged:
            staged.add(key)
            staging.add_row("orders", {"id": key, "currency": cells["currency"]})
        # A negative amount makes it a refund.
        payout: dict[str, Cell] = {
            "status": "succeeded",
            "amount": cells["amount"],
            "fee": cells["fee"],
            "is_payout": True,
        }
        staging.add_row("payments", {"order_id": key, "created_at": cells["time"], **payout})
    return SourceInfo(
        file.name,
        NAME,
        OUTLET,
        file.modified_at,
        context,
        zone_warning="",
        records_refunds=False,
        is_addendum=True,
        column_names={f"payments.{field}": _NAMES[field][0] for field in ("amount", "fee")},
    )
