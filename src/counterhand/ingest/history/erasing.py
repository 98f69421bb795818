"""Erasing from every stored copy, those kept for `import undo` included."""

from collections.abc import Callable, Iterator

from msgspec.json import encode

from counterhand.core.periods import utc_now
from counterhand.ingest.history.store import History
from counterhand.ingest.orders.erasure import (
    erase_buyer,
    erase_tracking_numbers,
    order_mark,
    without_typed_text,
)
from counterhand.ingest.orders.model import Order
from counterhand.ingest.orders.records import ORDER
from counterhand.settings.loading import Settings


def follow_settings(history: History, settings: Settings) -> None:
    """Erase the typed text or the tracking numbers, if the owner has turned them off."""
    contents = history.contents
    if contents.may_hold_typed_text and not settings.orders.keep_comments:
        _rewrite(history, _erase_typed_text, "instr(record, CAST('\"events\":' AS BLOB))")
        for _, part in history.parts_of(contents.imports).values():
            history.store_shop_events(part, without_typed_text(history.shop_events(part)))
        history.has_erased = True
    if contents.may_hold_tracking_numbers and not settings.shoppers.order_status:
        _rewrite(history, erase_tracking_numbers, "instr(record, CAST('\"tracking_number\":' AS BLOB))")
    contents.may_hold_typed_text = settings.orders.keep_comments
    contents.may_hold_tracking_numbers = settings.shoppers.order_status


def forget_buyer(history: History, address_hash: int) -> int:
    """Erase one buyer, and return how many orders were theirs."""
    forgotten = history.contents.forgotten
    orders = list(_orders_with(history, address_hash))
    # A database links its orders by a customer's ID, and some of them may have come without the address.
    for customer in {order.customer for order in orders if order.customer} - {address_hash}:
        orders += [order for order in _orders_with(history, customer) if order.email_key is None]
    forgotten.addresses[address_hash] = utc_now()
    forgotten.orders.update(marks := set(map(order_mark, orders)))
    erase_forgotten(history)
    history.has_erased = True
    return len(marks)


def erase_forgotten(history: History) -> None:
    """Erase the buyer from each copy of the orders that are listed as forgotten."""
    marks = history.contents.forgotten.orders

    def erase(order: Order) -> None:
        if order_mark(order) in marks:
            erase_buyer(order)

    history.database.create_function("is_marked", 1, {mark.partition("\n")[0] for mark in marks}.__contains__)
    _rewrite(
        history,
        erase,
        "is_marked(key) OR (remote_id NOT NULL AND is_marked(json_extract(CAST(record AS TEXT), '$.id')))",
    )


def _orders_with(history: History, buyer_hash: int) -> Iterator[Order]:
    query = "SELECT record FROM copies WHERE instr(record, ?)"
    for (record,) in history.database.execute(query, [str(buyer_hash).encode()]):
        order = ORDER.decode(record)
        if buyer_hash in (order.customer, order.email_key):
            yield order


def _erase_typed_text(order: Order) -> None:
    order.events = without_typed_text(order.events)


def _rewrite(history: History, erase: Callable[[Order], None], condition: str) -> None:
    """Apply `erase` to the copies that meet the SQL condition."""
    for copy, record in history.database.execute(f"SELECT id, record FROM copies WHERE {condition}"):
        erase(order := ORDER.decode(record))
        if (erased := encode(order)) != record:
            history.database.execute("UPDATE copies SET record = ? WHERE id = ?", [erased, copy])
            history.has_erased = history.changes.is_everything = True
