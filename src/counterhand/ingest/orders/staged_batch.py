"""Assembling the staged rows of one batch into whole orders."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import astuple

from counterhand.core.text import quoted
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.orders.copies import one_copy
from counterhand.ingest.orders.credit_notes import as_refund
from counterhand.ingest.orders.delivery_discounts import apply_subtotal
from counterhand.ingest.orders.model import Order
from counterhand.ingest.orders.names_and_addresses import Contact
from counterhand.ingest.orders.row_parser import RowParser
from counterhand.ingest.orders.staging import MORE_OF_ORDERS, Row, is_usable_id, unpacked

# The tables of an order's parts, with their names in a warning.
_PARTS = {"order_items": "Items", "payments": "Payments", "shipments": "Shipments", "events": "Events"}


class StagedBatch:
    def __init__(self, pieces: Iterable[bytes], notes: Notes) -> None:
        # By table, and then by the key of their order.
        self._rows: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for chunk in unpacked(pieces):
            by_order = self._rows[chunk.table]
            for row in chunk.as_rows():
                by_order[row.key].append(row)
        self.keys = dict.fromkeys(filter(is_usable_id, self._rows["orders"]))
        self._report_left_out(notes)

    def orders(self, parser: RowParser, *, repeats_whole_orders: bool) -> Iterator[tuple[Order, Contact]]:
        items, payments, shipments, events = parts = [self._rows[table] for table in _PARTS]
        for key in self.keys:
            row, *repeats = self._rows["orders"][key]
            for more in self._rows[MORE_OF_ORDERS].get(key, ()):
                for column in more.__struct_fields__:
                    setattr(row, column, getattr(more, column))
            if not (order := parser.order(row)):
                continue
            for rows in parts if repeats and repeats_whole_orders else ():
                rows[key] = _without_copies(rows[key], 1 + len(repeats))
            order.items = [parser.item(each, order) for each in items[key] if not each.credit_note]
            order.payments = parser.payments(payments[key], order)
            if order.payments and payments[key][0].is_payout:
                order.payouts, order.payments = order.payments, []
            if row.subtotal and order.discount and (subtotal := parser.subtotal(row, order)) is not None:
                apply_subtotal(order, subtotal)
            for later in repeats:
                if later.credit_note and (note := parser.order(later)):
                    note.items = [
                        parser.item(each, order)
                        for each in items[key]
                        if each.credit_note == later.credit_note
                    ]
                    order.payments.append(as_refund(note, order))
                    order.has_days |= note.has_days
            order.shipments = [parser.shipment(each, order) for each in shipments[key]]
            order.events = [parser.event(each, order) for each in events[key]]
            order.sort_by_time()
            yield order, Contact(str(row.buyer_name or ""), str(row.buyer_address or ""))

    def _report_left_out(self, notes: Notes) -> None:
        for key in self.keys:
            for row in self._rows["orders"][key][1:]:
                if not row.credit_note:
                    notes.count("Repeats of an order's ID, left out", f"order {quoted(key)}")
        for table, plural in _PARTS.items():
            for key, rows in self._rows[table].items():
                for _ in rows if key not in self.keys and (key or table != "events") else ():
                    notes.count(f"{plural} without an order, left out", f"order_id {quoted(key)}")


def _without_copies(rows: list[Row], copies: int) -> list[Row]:
    """Rows that all come as often as their order does are taken once."""
    once, are_copies = one_copy(rows, copies, lambda row: astuple(row)[2:])
    return once if are_copies else rows
