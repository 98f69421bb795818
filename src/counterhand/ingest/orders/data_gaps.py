"""Statements of what the data lacks, so that a model does not invent the missing facts."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from functools import cache
from typing import NamedTuple

from counterhand.core.notices import Notice
from counterhand.core.text import quoted
from counterhand.ingest.orders.ledger import Doubt
from counterhand.ingest.orders.model import REVERSED_STATUSES, Coverage, Order
from counterhand.ingest.orders.signals import Signal
from counterhand.ingest.orders.totals import Totals
from counterhand.snapshots.orders.model import HIDDEN_BY, REVENUE_STATUSES, Cause

# A gap is made once, though a million orders may have it.
_gap = cache(Notice)
_OF_ONE_ORDER: dict[Doubt, str] = {"adjusted": "order_is_adjusted", "inferred_removal": "order_lost_a_line"}


class Covered(NamedTuple):
    """The orders that came from one source."""

    coverage: Coverage
    orders: int
    # What that source lacks, beyond what `coverage` shows.
    gap_codes: Sequence[str]


class SnapshotGaps(NamedTuple):
    event_log_days: int | None
    data_gaps: list[str]
    unseen_causes: dict[Cause, list[str]]
    sales_gaps: list[str]


def combined_gaps(sources: Sequence[Covered]) -> SnapshotGaps:
    """A gap that only some of the sources have says how many orders it concerns."""
    if not sources:
        return SnapshotGaps(None, [_gap("no_imports")], {}, [_gap("no_imports")])
    total = sum(source.orders for source in sources)

    def combined(gaps_of: Callable[[Covered], Iterable[Notice]]) -> list[str]:
        orders: Counter[Notice] = Counter()
        for source in sources:
            orders.update(dict.fromkeys(gaps_of(source), source.orders))
        return [gap if n == total else gap.for_orders(n) for gap, n in orders.items()]

    def reasons(cause: Cause) -> list[str]:
        return combined(lambda source: filter(None, [_undetectable_causes(source.coverage).get(cause)]))

    causes = dict.fromkeys(cause for source in sources for cause in _undetectable_causes(source.coverage))
    latest = max((source.coverage for source in sources), key=lambda coverage: coverage.as_of)
    return SnapshotGaps(
        latest.event_log_days,
        combined(lambda source: [*_source_gaps(source.coverage), *map(_gap, source.gap_codes)]),
        {cause: reasons(cause) for cause in causes},
        combined(_sales_gaps),
    )


def _sales_gaps(source: Covered) -> list[Notice]:
    codes = [*["only_whole_returns"] * (not source.coverage.records_refunds), *source.gap_codes]
    return [*map(_gap, codes), *_unrecorded(source.coverage)]


def _unrecorded(coverage: Coverage) -> list[Notice]:
    return [_gap(f"unrecorded_{name}") for name in sorted(coverage.unrecorded)]


def is_uncovered(order: Order, coverage: Coverage) -> bool:
    """Whether money changed hands for the order, but the file of payments has none of it."""
    if not coverage.lacks_payments_of(order):
        return False
    was_paid = order.payment_state != "unpaid" if order.payment_state else order.status in REVENUE_STATUSES
    return was_paid and order.stated_total != 0


def _source_gaps(coverage: Coverage) -> list[Notice]:
    has, uncovered = coverage.has, coverage.uncovered_orders
    gaps = {
        _gap("no_statuses"): not has("orders", "status"),
        _gap("no_order_times"): not has("orders", "created_at"),
        _gap("no_order_items"): not has("order_items"),
        _gap("no_costs", "add_products"): not has("order_items", "unit_cost"),
        _gap("no_payments"): not coverage.records_payments,
        Notice("some_payments", count=uncovered): coverage.records_payments and uncovered > 0,
        _gap("no_refunds"): not coverage.records_refunds,
        _gap("no_tracking"): not has("shipments", "updated_at"),
        _gap("no_codes"): not has("orders", "promo_code"),
        _gap("no_discounts"): has("orders", "promo_code") and not has("orders", "discount"),
        _gap("no_stock_counts"): not has("products", "stock"),
        _gap("no_events"): not has("events"),
    }
    return [gap for gap, holds in gaps.items() if holds]


def _undetectable_causes(coverage: Coverage) -> dict[Cause, Notice]:
    """Return the causes that cannot be detected in this source, each with the reason."""
    gaps = {gap.code: gap.with_remedy("may_be_hidden") for gap in _source_gaps(coverage)}
    if coverage.has("events"):
        # An event can give a lack of stock as the reason for a cancellation.
        gaps.pop("no_stock_counts", None)
    return {cause: gaps[code] for cause, codes in HIDDEN_BY.items() for code in codes if code in gaps}


def order_gaps(
    order: Order, totals: Totals, signals: Sequence[Signal], doubts: Sequence[Doubt], coverage: Coverage
) -> list[Notice]:
    """Return the gaps that affect this order. None of them has the order's dates or numbers."""
    gaps = (
        [_gap("unreadable", text=what) for what in dict.fromkeys(order.unreadable)]
        if order.unreadable
        else []
    )
    if not order.created_at:
        gaps.append(_gap("order_has_no_time"))
    if not order.items:
        gaps.append(_gap("order_has_no_items"))
    if totals.total is None:
        gaps.append(_gap("order_has_no_total"))
    elif order.status in REVENUE_STATUSES and None in totals.costs:
        gaps.append(_gap("order_lacks_cost", "add_products"))
    if doubts:
        gaps += [_gap(_OF_ONE_ORDER[doubt]) for doubt in doubts if doubt in _OF_ONE_ORDER]
    if coverage.unrecorded:
        gaps += _unrecorded(coverage)
    if totals.unpaid and totals.revenue and totals.unpaid < totals.revenue:
        gaps.append(_gap("partly_unpaid"))
    elif totals.unpaid and (stated := order.stated_payment):
        gaps.append(_gap("unpaid_as_stated", field=stated.field_name, text=quoted(stated.word)))
    elif totals.unpaid:
        gaps.append(_gap("unpaid"))
    if any(payment.fee is None for payment in order.payments):
        gaps.append(_gap("order_lacks_fee"))
    if not coverage.records_payments:
        gaps.append(_gap("no_payments"))
    elif is_uncovered(order, coverage):
        gaps.append(_gap("order_is_uncovered"))
    elif not order.payments and order.paid_at and totals.total != 0:
        gaps.append(_gap("order_has_no_payment"))
    if order.status in REVERSED_STATUSES and not coverage.records_refunds_of(order):
        gaps.append(_gap("no_refunds"))
    if order.status == "shipped" and not coverage.has("shipments", "updated_at"):
        gaps.append(_gap("no_tracking"))
    elif order.status == "shipped" and not (order.shipments and all(s.updated_at for s in order.shipments)):
        gaps.append(_gap("parcel_is_undated"))
    if order.promo_code and not coverage.has("orders", "discount"):
        gaps.append(_gap("no_discounts"))
    return gaps + _event_gaps(order, signals, coverage)


def _event_gaps(order: Order, signals: Sequence[Signal], coverage: Coverage) -> list[Notice]:
    remedy = ""
    if not signals and not order.events:
        remedy = "cause_is_unknown" if order.status in REVERSED_STATUSES else "no_problem_shows"
    days = coverage.event_log_days
    if days and order.created_at and coverage.as_of - order.created_at > timedelta(days=days):
        return [_gap("older_than_log", remedy, count=days)]
    return (
        []
        if order.events
        else [_gap("order_has_no_events" if coverage.has("events") else "no_events", remedy)]
    )
