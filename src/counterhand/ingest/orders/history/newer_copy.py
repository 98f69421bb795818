"""Which of two copies of an order is the newer, and whether they are one order at all."""

from datetime import timedelta

from counterhand.ingest.orders.history.records import Part
from counterhand.ingest.orders.model import REVERSED_STATUSES, ZERO, Order
from counterhand.ingest.orders.variants import NOT_ITEMISED

# A file with no times, or in another zone, moves an order by less than this.
_SAME_TIME = timedelta(hours=36)


def is_another_order(one: Order, other: Order, *, may_be_redated: bool) -> bool:
    """Two shops, or two months of one sheet, can give different orders the same number."""
    if not one.created_at or not other.created_at or abs(one.created_at - other.created_at) < _SAME_TIME:
        return False
    return not (may_be_redated and (_have_same_total(one, other) or _goods(one) == _goods(other)))


def is_less_complete(order: Order, other: Order) -> bool:
    """Whether it lacks the other's total, or has fewer lines and no total to show that this is meant."""
    return order.stated_total is None and (
        other.stated_total is not None or len(order.items) < len(other.items)
    )


def replaces(added: Order, added_part: Part, stored: Order, stored_part: Part) -> bool:
    """Copying a file gives it a new time, so what the two copies show counts before their files' times."""
    if added_part.shop and stored_part.shop:
        return True
    if added_part.shop:
        return not _outdates_live_copy(stored, stored_part, added, added_part)
    if stored_part.shop:
        return _outdates_live_copy(added, added_part, stored, stored_part)
    if is_behind(stored, added):
        return True
    if is_behind(added, stored):
        return False
    return added_part.as_of(added) >= stored_part.as_of(stored)


def is_behind(order: Order, other: Order) -> bool:
    """Whether the other has been paid, shipped, refunded or cancelled further, and no step says otherwise."""
    steps = list(zip(_progress(order), _progress(other), strict=True))
    if all(own == others for own, others in steps):
        # A file that was cut in two may end in the middle of an order, and one of totals lists no goods.
        goods, other_goods = _goods(order), _goods(other)
        return (
            _have_same_total(order, other)
            and len(goods) < len(other_goods)
            and goods == other_goods[: len(goods)]
        )
    return all(own <= others for own, others in steps)


def _outdates_live_copy(exported: Order, file: Part, live: Order, shop: Part) -> bool:
    """The shop's own copy has payments and parcels, so it yields only to later news."""
    return file.as_of(exported) > shop.as_of(live) and is_behind(live, exported)


def _progress(order: Order) -> tuple[float, ...]:
    is_reversed = order.status in REVERSED_STATUSES
    refunds = sum(payment.amount or ZERO for payment in order.payments_that("refunded"))
    return (
        is_reversed or (order.status not in ("new", "unknown") and order.payment_state != "unpaid"),
        is_reversed or order.status in ("shipped", "delivered"),
        is_reversed or order.status == "delivered",
        is_reversed,
        order.status == "cancelled",
        float(max(refunds, order.stated_refund or ZERO)),
    )


def _have_same_total(one: Order, other: Order) -> bool:
    return one.stated_total is not None and one.stated_total == other.stated_total


def _goods(order: Order) -> list[tuple[object, ...]]:
    return [
        (item.product.name, item.quantity) for item in order.items if item.product.name != NOT_ITEMISED.name
    ]
