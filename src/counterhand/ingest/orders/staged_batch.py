"""The staged rows of some whole orders, in a form that can be sent to another process."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from counterhand.ingest.orders.copies import one_copy
from counterhand.ingest.orders.model import Order
from counterhand.ingest.orders.row_parser import RowParser
from counterhand.ingest.orders.staging import STAGED, Row

# The tables of an order's parts, with their names in a warning.
PARTS = {"order_items": "Items", "payments": "Payments", "shipments": "Shipments", "events": "Events"}
_BLANK_ROWS = {table: dict.fromkeys(columns) for table, columns in STAGED.items()}
_EARLIEST_TIME = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class StagedBatch:
    # The columns that the source gives, by table.
    columns: dict[str, tuple[str, ...]]
    # Before those, a row has the batch's number, its order's number and, for an order, how often it repeats.
    rows: dict[str, list[tuple[Any, ...]]]

    def orders(self, parser: RowParser, *, repeats_whole_orders: bool) -> Iterator[Order]:
        by_order = {table: self._by_order(table) for table in PARTS}
        for _, number, repeats, *cells in self.rows["orders"]:
            if not (order := parser.order(self._row("orders", cells))):
                continue
            copies = 1 + repeats if repeats_whole_orders else 1
            items, payments, shipments, events = (
                [self._row(table, each) for each in _without_copies(by_order[table][number], copies)]
                for table in PARTS
            )
            order.items = [parser.item(row, order) for row in items]
            order.payments = parser.payments(payments, order)
            order.shipments = [parser.shipment(row, order) for row in shipments]
            order.events = [parser.event(row, order) for row in events]
            order.payments.sort(key=lambda payment: payment.created_at or _EARLIEST_TIME)
            order.shipments.sort(key=lambda shipment: shipment.updated_at or _EARLIEST_TIME)
            order.events.sort(key=lambda event: event.time or _EARLIEST_TIME)
            yield order

    def _by_order(self, table: str) -> dict[int, list[tuple[Any, ...]]]:
        by_order = defaultdict(list)
        for row in self.rows.get(table, ()):
            by_order[row[1]].append(row[2:])
        return by_order

    def _row(self, table: str, cells: Sequence[Any]) -> Row:
        row = _BLANK_ROWS[table].copy()
        row.update(zip(self.columns[table], cells, strict=False))
        return row


def _without_copies(rows: list[tuple[Any, ...]], copies: int) -> list[tuple[Any, ...]]:
    """Rows that all come as often as their order does are taken once."""
    once, are_copies = one_copy(rows, copies, tuple) if copies > 1 else (rows, False)
    return once if are_copies else rows
