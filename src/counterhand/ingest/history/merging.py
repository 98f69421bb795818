"""Making one order of its copies. Each kind of fact comes from the best copy that records it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cache, reduce
from typing import NamedTuple

from msgspec import structs

from counterhand.ingest.history.comparing import Copy, goods_of, is_behind, is_better, refunds
from counterhand.ingest.orders.credit_notes import as_refund
from counterhand.ingest.orders.model import Coverage, Event, Item, Order, Payment
from counterhand.ingest.orders.records import Part

# The order's fields that a source may have no column for, with the names of those columns.
_OPTIONAL_FIELDS = {
    **{name: name for name in ("paid_at", "shipped_at", "delivered_at", "delivery_method", "promo_code")},
    **{name: name for name in ("country", "channel", "payment_method", "fees")},
    "stated_refund": "refunded",
}
# These are taken from another copy whenever they are blank, since a shop never takes one back.
_LASTING_FIELDS = ("created_at", "customer", "email_key", "platform_id", "region")
# Two files may give one payment times this far apart, if one has lost its time zone.
_SAME_PAYMENT_TIME = timedelta(days=1)


class Sources(NamedTuple):
    """The number of the part that each kind of an order's facts comes from."""

    own: int
    items: int
    payments: int
    shipments: int
    events: int


class Merged(NamedTuple):
    order: Order
    sources: Sources
    # Those of its first copy.
    outlet: str
    step: int


def merged(copies: Sequence[Copy], addenda: Sequence[Copy] = ()) -> Merged:
    """`copies` are in the order of their import."""
    notes = [each for each in copies if any(refunds(each.order, other.order) for other in copies)]
    copies = [each for each in copies if each not in notes]
    first = copies[0]
    if len(copies) == 1 and not (addenda or notes):
        return Merged(first.order, all_from(first.part.number), first.outlet, first.step)
    # A copy with no total, such as a list of sold items, may lack tax and other amounts.
    own = _best([copy for copy in copies if copy.order.stated_total is not None] or copies)
    items, shipments, events = (
        own if has_them(own.order) else _best([copy for copy in copies if has_them(copy.order)] or [own])
        for has_them in (goods_of, lambda order: order.shipments, lambda order: order.events)
    )
    payments = _with_most_payments([*copies, *addenda], own)
    order = _own_fields(own, copies)
    order.items, order.stated_removal = items.order.items, items.order.stated_removal
    if all(item.unit_cost is None for item in order.items):
        order.items = [_with_cost(item, copies) for item in order.items]
    order.payments = _all_payments(payments, [*copies, *addenda])
    if goods_of(payments.order) != goods_of(items.order):
        # A refund names its lines by their places, in its own copy.
        order.payments = [structs.replace(payment, split=None) for payment in order.payments]
    for note in (each.order for each in reversed(notes)):
        if all(payment.created_at != note.created_at for payment in order.payments_that("refunded")):
            order.payments.append(as_refund(note, order))
    order.payouts = _all_payouts(addenda)
    order.shipments, order.events = shipments.order.shipments, _all_events(events, copies)
    order.has_days = any(copy.order.has_days for copy in (*copies, *addenda, *notes))
    order.sort_by_time()
    sources = Sources(*(copy.part.number for copy in (own, items, payments, shipments, events)))
    return Merged(order, sources, first.outlet, min(copy.step for copy in copies))


def coverage_of(sources: Sources, parts: Mapping[int, Part]) -> Coverage:
    """Return what is recorded of an order whose facts come from these parts."""
    own, items, payments, shipments, events = (parts[number].coverage for number in sources)
    tables = {"order_items": items, "payments": payments, "shipments": shipments, "events": events}
    borrowed = {table: source.columns[table] for table, source in tables.items() if table in source.columns}
    return replace(
        own,
        # A parcel is judged as of the time when it was last seen.
        as_of=shipments.as_of,
        columns={**own.columns, **borrowed},
        records_refunds=own.records_refunds or payments.records_refunds,
        event_log_days=events.event_log_days,
        has_separate_payments=payments.has_separate_payments,
        payments_begin=payments.payments_begin,
    )


@cache
def all_from(part: int) -> Sources:
    return Sources(part, part, part, part, part)


def _best(copies: Iterable[Copy]) -> Copy:
    return reduce(lambda best, later: later if is_better(later, best) else best, copies)


def _own_fields(own: Copy, copies: Sequence[Copy]) -> Order:
    order = structs.replace(own.order)
    lacking = [
        name for name, column in _OPTIONAL_FIELDS.items() if not own.part.coverage.has("orders", column)
    ]
    for other in (copy.order for copy in reversed(copies) if copy is not own):
        if other.stated_total is None and own.order.stated_total is not None and is_behind(order, other):
            order.status, order.shipped_at = other.status, other.shipped_at or order.shipped_at
        for name in (*lacking, *_LASTING_FIELDS):
            if not getattr(order, name) and getattr(other, name):
                setattr(order, name, getattr(other, name))
    return order


def _with_cost(item: Item, copies: Sequence[Copy]) -> Item:
    """An order that comes again without costs keeps those that an earlier copy recorded."""
    same = (
        other.unit_cost
        for copy in copies
        for other in copy.order.items
        if (other.product.sku, other.product.name) == (item.product.sku, item.product.name)
    )
    return structs.replace(item, unit_cost=next((cost for cost in same if cost is not None), None))


def _with_most_payments(copies: Sequence[Copy], own: Copy) -> Copy:
    """A file of payments may be older than the orders beside it, and an order's payments only grow."""
    paid = [copy for copy in copies if copy.order.payments]
    best = own if own.order.payments or not paid else _best(paid)
    if not best.part.coverage.has_separate_payments:
        return best
    return max([best, *paid], key=lambda copy: len(copy.order.payments))


def _all_payments(best: Copy, copies: Sequence[Copy]) -> list[Payment]:
    """Each month's file of payments has only that month's, so those clearly before or after are added."""
    payments = list(best.order.payments)
    for copy in copies if best.part.coverage.has_separate_payments else ():
        if times := [payment.created_at for payment in payments if payment.created_at]:
            start, end = min(times) - _SAME_PAYMENT_TIME, max(times) + _SAME_PAYMENT_TIME
            has_refund = any(payment.status == "refunded" for payment in payments)
            has_charge = any(payment.status != "refunded" for payment in payments)
            payments += [
                payment
                for payment in copy.order.payments
                # Where it has only the charges or only the refunds, none of the other kind can be a repeat.
                if not (has_refund if payment.status == "refunded" else has_charge)
                or (payment.created_at and not start <= payment.created_at <= end)
            ]
    return payments


def _all_payouts(addenda: Sequence[Copy]) -> list[Payment]:
    """Files of payouts may overlap, so each row counts as often as any one file has it."""
    payouts: list[Payment] = []
    for copy in addenda:
        known = Counter((each.status, each.amount, each.fee) for each in payouts)
        for each in copy.order.payouts:
            known[key := (each.status, each.amount, each.fee)] -= 1
            payouts += [each] * (known[key] < 0)
    return payouts


def _all_events(best: Copy, copies: Sequence[Copy]) -> list[Event]:
    """A shop keeps its log for only so long, so the events from before the best copy's first are added."""
    events = list(best.order.events)
    for copy in reversed(copies):
        if start := min((event.time for event in events if event.time), default=None):
            events += [event for event in copy.order.events if event.time and event.time < start]
    return events


def all_shop_events(lists: Iterable[Sequence[Event]]) -> list[Event]:
    """Return each event as often as any one list has it."""
    every: Counter[tuple[object, ...]] = Counter()
    for events in lists:
        every |= Counter(map(structs.astuple, events))
    return [Event(*fields) for fields in every.elements()]  # type: ignore[arg-type]
