"""Statements of what the data lacks, so that a model does not invent the missing facts."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from typing import NamedTuple

from counterhand.core.text import counted, quoted
from counterhand.ingest.orders.model import REVERSED_STATUSES, Coverage, Order
from counterhand.ingest.orders.signals import Signal
from counterhand.ingest.orders.totals import Totals
from counterhand.snapshots.orders.model import REVENUE_STATUSES, Cause

_NO_ORDERS = "No import of orders is in use, so there are none."
_NO_REFUNDS = "The source does not record refunds, so whether money went back is unknown."
_ONLY_WHOLE_RETURNS = "The source does not record refunds, so returns are only of whole orders."
_NO_TRACKING = "The source has no parcel tracking, so a stuck parcel cannot be seen."
_UNSEEN = "double charges, failed payments and fees cannot be seen."
_NO_PAYMENTS = f"The source lists no payments, so {_UNSEEN}"
_NO_DISCOUNTS = "The source has no discounts, so whether a promo code was applied is unknown."
_NO_EVENTS = "The source has no event log."
_NO_STOCK = "The source has no stock counts."
_NO_CODES = "The source has no promo codes."


class Covered(NamedTuple):
    """The orders that came from one source."""

    coverage: Coverage
    orders: int
    # What that source lacks, beyond what `coverage` shows.
    gaps: Sequence[str]


class SnapshotGaps(NamedTuple):
    event_log_days: int | None
    data_gaps: list[str]
    unseen_causes: dict[Cause, str]
    sales_gaps: list[str]


def combined_gaps(sources: Sequence[Covered]) -> SnapshotGaps:
    """A gap that only some of the sources have says how many orders it concerns."""
    if not sources:
        return SnapshotGaps(None, [_NO_ORDERS], {}, [_NO_ORDERS])
    total = sum(source.orders for source in sources)

    def combined(gaps_of: Callable[[Covered], Iterable[str]]) -> list[str]:
        orders: Counter[str] = Counter()
        for source in sources:
            orders.update(dict.fromkeys(gaps_of(source), source.orders))
        return [gap if n == total else f"For {counted(n, 'order')}: {gap}" for gap, n in orders.items()]

    def reasons(cause: Cause) -> list[str]:
        return combined(lambda source: filter(None, [_undetectable_causes(source.coverage).get(cause)]))

    causes = dict.fromkeys(cause for source in sources for cause in _undetectable_causes(source.coverage))
    latest = max((source.coverage for source in sources), key=lambda coverage: coverage.as_of)
    return SnapshotGaps(
        latest.event_log_days,
        combined(lambda source: [*_source_gaps(source.coverage), *source.gaps]),
        {cause: " ".join(reasons(cause)) for cause in causes},
        combined(
            lambda source: [*[_ONLY_WHOLE_RETURNS] * (not source.coverage.records_refunds), *source.gaps]
        ),
    )


def is_uncovered(order: Order, coverage: Coverage) -> bool:
    """Whether money changed hands for the order, but the file of payments has none of it."""
    if not coverage.lacks_payments_of(order):
        return False
    was_paid = order.payment_state != "unpaid" if order.payment_state else order.status in REVENUE_STATUSES
    return was_paid and order.stated_total != 0


def uncovered_gap(coverage: Coverage) -> str:
    orders = counted(coverage.uncovered_orders, "paid order")
    return f"The file of payments does not cover {orders}, whose {_UNSEEN}"


def _source_gaps(coverage: Coverage) -> list[str]:
    has = coverage.has
    gaps = {
        "The source has no order statuses, so no order counts as revenue.": not has("orders", "status"),
        "The source has no order times, so no range finds any order.": not has("orders", "created_at"),
        "The source has no items of orders.": not has("order_items"),
        "The source has no costs, so profit is unknown.": not has("order_items", "unit_cost"),
        _NO_PAYMENTS: not coverage.records_payments,
        uncovered_gap(coverage): coverage.records_payments and coverage.uncovered_orders > 0,
        _NO_REFUNDS: not coverage.records_refunds,
        _NO_TRACKING: not has("shipments", "updated_at"),
        _NO_CODES: not has("orders", "promo_code"),
        _NO_DISCOUNTS: has("orders", "promo_code") and not has("orders", "discount"),
        _NO_STOCK: not has("products", "stock"),
        _NO_EVENTS: not has("events"),
    }
    return [gap for gap, holds in gaps.items() if holds]


def _undetectable_causes(coverage: Coverage) -> dict[Cause, str]:
    """Return the causes that cannot be detected in this source, each with the reason."""
    needs: dict[Cause, tuple[str, ...]] = {
        "double_charge": (_NO_PAYMENTS, uncovered_gap(coverage)),
        "stuck_in_delivery": (_NO_TRACKING,),
        "promo_not_applied": (_NO_CODES, _NO_DISCOUNTS),
        "refund_not_arrived": (_NO_REFUNDS,),
        "out_of_stock_cancel": () if coverage.has("events") else (_NO_STOCK,),
        "payment_failed": (_NO_PAYMENTS, uncovered_gap(coverage)),
    }
    gaps = _source_gaps(coverage)
    return {cause: gap for cause, reasons in needs.items() for gap in reasons if gap in gaps}


def order_gaps(order: Order, totals: Totals, signals: Sequence[Signal], coverage: Coverage) -> list[str]:
    """Return the gaps that affect this order. No message includes the order's dates or numbers."""
    gaps = (
        [f"In the source, {what} cannot be read." for what in dict.fromkeys(order.unreadable)]
        if order.unreadable
        else []
    )
    if not order.created_at:
        gaps.append("The order has no time, so it is in no range.")
    if not order.items:
        gaps.append("The source has no items for this order.")
    if totals.total is None:
        gaps.append("The total is unknown, and is in no sum.")
    elif order.status in REVENUE_STATUSES and None in totals.costs:
        gaps.append("An item's cost is missing, so profit is unknown.")
    if totals.unpaid and totals.unpaid != totals.revenue:
        gaps.append("The order counts as revenue, but a part of it is still owed.")
    elif totals.unpaid:
        stated = order.stated_payment
        state = f" Its {stated.field_name} is {quoted(stated.word)}." if stated else ""
        gaps.append(f"The order counts as revenue, but is not recorded as paid.{state}")
    if not coverage.records_payments:
        gaps.append(_NO_PAYMENTS)
    elif is_uncovered(order, coverage):
        gaps.append(f"The file of payments does not cover this order, so {_UNSEEN}")
    elif not order.payments and order.paid_at and totals.total != 0:
        gaps.append("The source lists no payment for this order.")
    if order.status in REVERSED_STATUSES and not coverage.records_refunds_of(order):
        gaps.append(_NO_REFUNDS)
    if order.status == "shipped" and not coverage.has("shipments", "updated_at"):
        gaps.append(_NO_TRACKING)
    elif order.status == "shipped" and not (order.shipments and all(s.updated_at for s in order.shipments)):
        gaps.append("The parcel has no dated update, so whether it is stuck is unknown.")
    if order.promo_code and not coverage.has("orders", "discount"):
        gaps.append(_NO_DISCOUNTS)
    return gaps + _event_gaps(order, signals, coverage)


def _event_gaps(order: Order, signals: Sequence[Signal], coverage: Coverage) -> list[str]:
    days = coverage.event_log_days
    is_older = days and order.created_at and coverage.as_of - order.created_at > timedelta(days=days)
    if is_older:
        why = f"The shop keeps events for {days} days, and this order is older."
    elif order.events:
        return []
    else:
        why = "The event log has nothing on this order." if coverage.has("events") else _NO_EVENTS
    if signals or order.events:
        return [why]
    if order.status in REVERSED_STATUSES:
        return [f"{why} With no signal either, the cause is unknown."]
    return [f"{why} No problem shows in the data. If there was one, its cause is unknown."]
