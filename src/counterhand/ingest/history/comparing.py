"""Comparing two copies that have one ID: whether they are one order at all, and which is the better."""

from datetime import timedelta, tzinfo
from decimal import Decimal
from typing import NamedTuple

from counterhand.core.text import lookup_key
from counterhand.ingest.orders.model import REVERSED_STATUSES, ZERO, Order
from counterhand.ingest.orders.records import Part
from counterhand.ingest.orders.totals import totals_of
from counterhand.ingest.orders.variants import NOT_ITEMISED

OTHER_PLATFORM_ID = "another ID at its platform"
# A file with no times, or in another zone, moves an order by less than this.
_SAME_TIME = timedelta(hours=36)


class Copy(NamedTuple):
    """An order as one part has it, with its days placed in the shop's zone."""

    order: Order
    part: Part
    outlet: str
    # The step since which the part has held the order.
    step: int = 0

    @property
    def total(self) -> Decimal | None:
        return totals_of(self.order, self.part.coverage).total


def difference(one: Copy, other: Copy, zone: tzinfo) -> str:
    """Return what shows that the two are different orders, or a blank if they are one."""
    a, b = one.order, other.order
    if a.platform_id and b.platform_id and a.platform_id != b.platform_id:
        return OTHER_PLATFORM_ID
    if refunds(a, b) or refunds(b, a):
        return ""
    is_same_moment = a.created_at == b.created_at and not (a.has_days or b.has_days)
    if is_same_moment and (one.part.is_shops_own or other.part.is_shops_own):
        return ""
    # WooCommerce numbers every shop's orders from 1, so two live shops' equal IDs show nothing.
    has_same_platform_id = a.platform_id and b.platform_id and not (one.part.shop and other.part.shop)
    if not has_same_platform_id and _has_other_buyer(one, other):
        return "another buyer"
    has_other_goods = bool(goods_of(a) and goods_of(b)) and not _share_goods(a, b)
    if not a.created_at or not b.created_at or is_same_moment:
        return ""
    is_same_day = a.created_at.astimezone(zone).date() == b.created_at.astimezone(zone).date()
    if abs(a.created_at - b.created_at) >= _SAME_TIME or (a.has_days and b.has_days and not is_same_day):
        may_be_redated = has_same_platform_id or one.part.shop or other.part.shop
        return "" if may_be_redated and (one.total == other.total or not has_other_goods) else "another day"
    # With the same day and total, a name was only reworded.
    is_reworded = is_same_day and one.total == other.total
    return "other goods" if has_other_goods and not (is_reworded or has_same_platform_id) else ""


def refunds(note: Order, sale: Order) -> bool:
    """Whether the first is a later credit note for the second, as in the next month's sheet."""
    if not note.is_credit_note or sale.is_credit_note or not note.created_at or not sale.created_at:
        return False
    return note.created_at > sale.created_at and note.currency == sale.currency


def adds_to(addendum: Copy, copy: Copy) -> bool:
    a, b = addendum.order, copy.order
    is_other_shops = a.platform_id and b.platform_id and a.platform_id != b.platform_id
    return addendum.outlet == copy.outlet and a.currency == b.currency and not is_other_shops


def is_same_sale(one: Copy, other: Copy, zone: tzinfo) -> bool:
    """Whether two outlets' copies agree in time and total, as they do when one shop is read in two ways."""
    a, b = one.order, other.order
    if not a.created_at or not b.created_at or one.total != other.total:
        return False
    if a.platform_id and b.platform_id and a.platform_id != b.platform_id:
        return False
    if not (a.has_days or b.has_days):
        return abs(a.created_at - b.created_at) < timedelta(minutes=1)
    # Two stalls may well each take 7.00 for their first sale of a day.
    is_same_day = a.created_at.astimezone(zone).date() == b.created_at.astimezone(zone).date()
    return is_same_day and (_share_goods(a, b) or not (goods_of(a) and goods_of(b)))


def is_better(later: Copy, earlier: Copy) -> bool:
    """Whether a copy that was imported later has the order's own fields in their newer or fuller form.

    Copying a file gives it a new time, so what the two copies show counts before their files' times.
    """
    if later.part.shop and earlier.part.shop:
        return True
    if later.part.shop:
        return not _outdates_live_copy(earlier, later)
    if earlier.part.shop:
        return _outdates_live_copy(later, earlier)
    if is_behind(earlier.order, later.order):
        return True
    if is_behind(later.order, earlier.order):
        return False
    return later.part.as_of(later.order) >= earlier.part.as_of(earlier.order)


def is_behind(order: Order, other: Order) -> bool:
    """Whether the other has been paid, shipped, refunded or cancelled further, and no step says otherwise."""
    steps = list(zip(_progress(order), _progress(other), strict=True))
    if all(own == others for own, others in steps):
        # A file that was cut in two may end in the middle of an order.
        goods, other_goods = goods_of(order), goods_of(other)
        is_cut = 0 < len(goods) < len(other_goods) and goods == other_goods[: len(goods)]
        return is_cut and order.stated_total is not None and order.stated_total == other.stated_total
    return all(own <= others for own, others in steps)


def goods_of(order: Order) -> list[tuple[str, Decimal | None]]:
    """Return the name and quantity on each line. A line that only stands for all the goods does not count."""
    return [
        (item.product.name, item.quantity) for item in order.items if item.product.name != NOT_ITEMISED.name
    ]


def _outdates_live_copy(exported: Copy, live: Copy) -> bool:
    """The shop's own copy yields only to later news."""
    is_later = exported.part.as_of(exported.order) > live.part.as_of(live.order)
    return is_later and is_behind(live.order, exported.order)


def _progress(order: Order) -> tuple[float, ...]:
    is_reversed = order.status in REVERSED_STATUSES
    refunded = sum(payment.amount or ZERO for payment in order.payments_that("refunded"))
    return (
        is_reversed or (order.status not in ("new", "unknown") and order.payment_state != "unpaid"),
        is_reversed or order.status in ("shipped", "delivered"),
        is_reversed or order.status == "delivered",
        is_reversed,
        order.status == "cancelled",
        float(max(refunded, order.stated_refund or ZERO)),
    )


def _has_other_buyer(one: Copy, other: Copy) -> bool:
    a, b = one.order, other.order
    if one.part.key_fingerprint != other.part.key_fingerprint:
        return False
    if a.email_key and b.email_key:
        return a.email_key != b.email_key
    # One source's customer ID cannot be compared with another's, or with an address.
    are_ids = one.part.format == other.part.format and not (a.email_key or b.email_key)
    return bool(are_ids and a.customer and b.customer and a.customer != b.customer)


def _share_goods(one: Order, other: Order) -> bool:
    own, others = (
        {lookup_key(text) for item in order.items for text in (item.product.sku, item.product.name) if text}
        for order in (one, other)
    )
    return not own.isdisjoint(others)
