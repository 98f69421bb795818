"""Taking out of an order what the owner does not keep: typed text, tracking numbers, or a whole person."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from counterhand.ingest.orders.model import Event, Order
from counterhand.ingest.orders.out_of_stock_phrases import OUT_OF_STOCK_REASON, says_out_of_stock

# Events that are nothing but what somebody typed.
_TYPED_EVENTS = ("comment", "note")
# Events whose message the shop's software writes. Any other may hold a reason that somebody typed.
_GENERATED_EVENTS = (
    *("created", "payment", "payment_failed", "promo_rejected", "delivery_update", "auto_cancel"),
    "refund_failed",
)


class Forgotten(Struct):
    """The people whom the owner has erased, so that a later import does not bring them back."""

    # The keyed hash of each address, and when it was erased. Orders placed after that are kept as usual.
    addresses: dict[int, datetime] = {}
    # Their orders, by `order_mark`, for a later copy of one that comes without the address.
    orders: set[str] = set()

    def covers(self, order: Order) -> bool:
        if not self.addresses:
            return False
        if order_mark(order) in self.orders:
            return True
        erased_at = self.addresses.get(order.email_key or 0) or self.addresses.get(order.customer or 0)
        created_at = order.created_at
        return bool(erased_at and not (created_at and created_at.timestamp() > erased_at.timestamp()))


def order_mark(order: Order) -> str:
    return f"{order.id}\n{order.created_at}"


def erase_buyer(order: Order) -> None:
    """Remove the order's free text, and all that links it to a person. Its money stays."""
    order.customer = order.email_key = None
    order.events = [_without_message(event) for event in order.events if event.type not in _TYPED_EVENTS]
    erase_tracking_numbers(order)


def erase_tracking_numbers(order: Order) -> None:
    for shipment in order.shipments:
        shipment.tracking_number = ""


def without_typed_text(events: Iterable[Event]) -> list[Event]:
    return [
        event if event.type in _GENERATED_EVENTS else _without_message(event)
        for event in events
        if event.type not in _TYPED_EVENTS
    ]


def _without_message(event: Event) -> Event:
    """That an order was cancelled for lack of stock is a fact about the shop, so that much is kept."""
    return Event(event.type, OUT_OF_STOCK_REASON if says_out_of_stock(event.message) else "", event.time)
