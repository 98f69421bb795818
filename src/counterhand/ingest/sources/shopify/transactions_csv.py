"""Payments for a Shopify shop's orders, from its transactions export."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from counterhand.core.text import quoted_cell
from counterhand.ingest.formats.cells import as_id
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.tables import Table
from counterhand.ingest.orders.export_table import ExportTable
from counterhand.ingest.orders.staging import SourceInfo, Staging, assumed_zone_warning
from counterhand.ingest.sources.shopify.export_table import TRANSACTIONS
from counterhand.ingest.sources.shopify.order_rules import OUTLET, PAYMENT_STATUSES, whole_id
from counterhand.snapshots.orders.model import order_id

NAME = f"Shopify {TRANSACTIONS}"

_NAMES = {
    # Not usable as a join key, because spreadsheets round it to 5.37518E+12.
    "shopify_id": ("Order",),
    "order": ("Name",),
    "kind": ("Kind",),
    "provider": ("Gateway",),
    "time": ("Created At",),
    "status": ("Status",),
    "amount": ("Amount",),
    "currency": ("Currency",),
}


class ExportedOrder(NamedTuple):
    """An order's fields from the orders export, to check its transactions against."""

    shopify_id: str
    currency: str
    financial_status: str


class _Transaction(NamedTuple):
    export: ExportTable
    row: Row
    cells: dict[str, str]
    identity: tuple[str, ...]


class Transactions:
    """The rows of one or more exports, which are handed out to the files of orders that they belong to."""

    def __init__(self, tables: Iterable[Table], notes: Notes) -> None:
        self._by_order: dict[str, list[_Transaction]] = defaultdict(list)
        self._staged: set[str] = set()
        for table in tables:
            export = ExportTable(table, _NAMES, notes)
            export.require("order", "kind", "status", "amount")
            for row, cells in export.rows():
                transaction = _Transaction(export, row, cells, _identity(cells))
                self._by_order[order_id(as_id(cells["order"]))].append(transaction)
        counts = Counter(each.identity for rows in self._by_order.values() for each in rows)
        # One payment made twice within a second is possible. Several are exports that overlap, sorted.
        self._is_pasted = sum(count > 1 for count in counts.values()) > 1

    def stage(self, orders: Mapping[str, ExportedOrder], repeated: Collection[str], staging: Staging) -> None:
        """`repeated` are the orders that their file held more than once."""
        for key, rows in self._by_order.items():
            if key in orders:
                self._staged.add(key)
                _stage_order(
                    rows, orders[key], staging, may_repeat=not self._is_pasted and key not in repeated
                )

    @property
    def has_others(self) -> bool:
        """Whether some are of no order in these files, as is this month's refund of last month's sale."""
        return len(self._staged) < len(self._by_order)

    def stage_others(self, file: SourceFile, context: ImportContext, staging: Staging) -> SourceInfo:
        for key, rows in self._by_order.items():
            if key not in self._staged:
                cells = rows[0].cells
                order = ExportedOrder(cells["shopify_id"], cells["currency"].upper(), "")
                staging.add_row(
                    "orders",
                    {"id": key, "currency": order.currency, "platform_id": whole_id(order.shopify_id)},
                )
                _stage_order(rows, order, staging, may_repeat=not self._is_pasted)
        return SourceInfo(
            file.name,
            NAME,
            OUTLET,
            file.modified_at,
            context,
            assumed_zone_warning(context),
            records_refunds=True,
            has_separate_payments=True,
            is_addendum=True,
        )


def _stage_order(
    rows: Iterable[_Transaction], order: ExportedOrder, staging: Staging, *, may_repeat: bool
) -> None:
    """`may_repeat` says whether a row that is the same as the one above it is a second payment."""
    seen_at: dict[tuple[str, ...], tuple[ExportTable, int]] = {}
    for export, row, cells, identity in rows:
        outcome = cells["kind"].lower(), cells["status"].lower()
        status, currency = PAYMENT_STATUSES.get(outcome), cells["currency"].upper()
        same_row_at = seen_at.get(identity)
        if same_row_at and (same_row_at != (export, row.number - 1) or not may_repeat):
            export.fault("Transactions that came earlier in the file, left out", row)
        elif currency and order.currency not in ("", currency):
            kind = "Transactions in another currency than their order, left out"
            export.fault(kind, row, f"{quoted_cell(currency)} for an order in {quoted_cell(order.currency)}")
        elif status:
            seen_at[identity] = export, row.number
            if same_row_at:
                export.fault("Transactions the same as the row above, to the second, and counted again", row)
            if _differ(order.shopify_id, cells["shopify_id"]):
                export.fault(
                    "Transactions whose Order is not their order's Id, so perhaps another shop's", row
                )
            staged = [cells["order"], cells["provider"], cells["amount"], status, cells["time"]]
            staging.add("payments", ("order_id", "provider", "amount", "status", "created_at"), [staged])
        else:
            kind = "Transactions that are no payment or refund, left out"
            export.fault(kind, row, quoted_cell(" ".join(outcome)))


def _identity(cells: Mapping[str, str]) -> tuple[str, ...]:
    """What two copies of a transaction share, even if a spreadsheet saved one or the zone has changed."""
    amount, time = re.sub(r"\.0{1,2}$|(?<=\.\d)0$", "", cells["amount"].replace(",", ".")), cells["time"]
    with suppress(ValueError):
        if (moment := datetime.fromisoformat(time)).tzinfo:
            time = str(moment.timestamp())
    words = (cells[field].lower() for field in ("order", "kind", "status", "provider", "currency"))
    return (*words, amount, time)


def _differ(one_id: str, other_id: str) -> bool:
    """Whether two IDs differ by more than a spreadsheet's rounding explains."""
    try:
        one, other = float(one_id.replace(",", ".")), float(other_id.replace(",", "."))
    except ValueError:
        return False
    return not math.isclose(one, other, rel_tol=0.005)
