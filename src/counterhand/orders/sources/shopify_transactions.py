"""Payments for a Shopify shop's orders, from its transactions export."""

from collections.abc import Mapping

from counterhand.core.files import SourceFile
from counterhand.core.text import quoted
from counterhand.databases.cells import as_id
from counterhand.orders.model import order_id
from counterhand.orders.sources.faults import Faults
from counterhand.orders.sources.shopify_tables import TRANSACTIONS, open_export
from counterhand.orders.sources.staging import Staging

# Not `Order`, which holds an ID that spreadsheets round to 5.37518E+12.
_NAMES = {
    "order": ("Name",),
    "kind": ("Kind",),
    "provider": ("Gateway",),
    "time": ("Created At",),
    "status": ("Status",),
    "amount": ("Amount",),
    "currency": ("Currency",),
}
_PAYMENT_STATUSES = {
    **{(kind, "success"): "succeeded" for kind in ("sale", "capture")},
    **{
        (kind, status): "failed"
        for kind in ("sale", "capture", "authorization")
        for status in ("failure", "error")
    },
    ("refund", "success"): "refunded",
}
# An authorization only holds money until a capture takes it or a void lets it go.
_MOVES_NO_MONEY = (("authorization", "success"), ("void", "success"))


def stage_transactions(
    file: SourceFile, currencies: Mapping[str, str], staging: Staging, faults: Faults
) -> None:
    """`currencies` has each order's, by its ID."""
    export = open_export(file, TRANSACTIONS, _NAMES, faults)
    export.require(_NAMES, "order", "kind", "status", "amount")
    for row, cells in export.rows():
        outcome = cells["kind"].lower(), cells["status"].lower()
        currency, of_order = cells["currency"].upper(), currencies.get(order_id(as_id(cells["order"])))
        if currency and of_order and currency != of_order:
            kind = "Transactions in another currency than their order, left out"
            export.fault(kind, row, f"{quoted(currency)} for an order in {of_order}")
        elif status := _PAYMENT_STATUSES.get(outcome):
            staged = [cells["order"], cells["provider"], cells["amount"], status, cells["time"]]
            staging.add("payments", ("order_id", "provider", "amount", "status", "created_at"), [staged])
        elif outcome not in _MOVES_NO_MONEY:
            export.fault(
                "Transactions that are no payment or completed refund, left out",
                row,
                quoted(" ".join(outcome)),
            )
