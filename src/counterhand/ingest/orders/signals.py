"""Rules that detect six kinds of order problem from the data alone, each with its evidence.

A rule that depends on the time or on stock must also be known to `ingest/history/outdated.py`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from counterhand.core.money import round_to_currency, smallest_unit
from counterhand.core.text import comma_list, counted, quoted, shorten
from counterhand.ingest.orders.model import REVERSED_STATUSES, ZERO, Coverage, Order, Payment
from counterhand.ingest.orders.out_of_stock_phrases import says_out_of_stock
from counterhand.ingest.orders.totals import Totals
from counterhand.snapshots.orders.model import Cause

# Today's stock says little about the day an older order was cancelled.
STOCK_EVIDENCE_MAX_AGE = timedelta(days=30)

_CANCELLATIONS = ("auto_cancel", "cancelled")
_EVENTS_WITH_REASONS = (*_CANCELLATIONS, "refund", "refund_failed", "delivery_update")
_STATES_WITH_PAYMENT = ("paid", "partly_paid")
_DELIVERED_STATUSES = ("delivered", "picked_up", "collected", "received")


class Signal(NamedTuple):
    cause: Cause
    evidence: str
    # True if the data suggests this cause but does not prove it.
    is_likely: bool = False
    # What the shop has yet to send back to the customer, where the problem is one of money.
    to_refund: Decimal | None = None


@dataclass(slots=True)
class _OrderFacts:
    order: Order
    totals: Totals
    coverage: Coverage
    stuck_after_days: int

    def money(self, amount: Decimal | None) -> str:
        currency = self.order.currency
        return "an unknown amount" if amount is None else f"{round_to_currency(amount, currency)} {currency}"

    def listed(self, payments: Sequence[Payment]) -> str:
        return comma_list((f"{self.money(p.amount)}{_at(p.created_at)}" for p in payments), 4)


def signals_of(order: Order, totals: Totals, coverage: Coverage, stuck_after_days: int) -> list[Signal]:
    facts = _OrderFacts(order, totals, coverage, stuck_after_days)
    return [signal for rule in _RULES if (signal := rule(facts))]


def _double_charge(facts: _OrderFacts) -> Signal | None:
    order, totals = facts.order, facts.totals
    payments = [payment for payment in order.payments_that("succeeded") if (payment.amount or 0) > 0]
    if len(payments) < 2 or totals.due is None or totals.paid is None or totals.refunded is None:
        return None
    amounts = [payment.amount or ZERO for payment in payments]
    owed = ZERO if order.status in REVERSED_STATUSES else totals.due
    on_its_way = sum(payment.amount or ZERO for payment in order.payments_that("refund_pending"))
    overpaid = min(totals.paid - totals.due, totals.paid - totals.refunded - on_its_way - owed)
    tolerance = _rounding_tolerance(order, totals, amounts)
    if overpaid <= tolerance or overpaid < min(amounts) - tolerance:
        return None
    unsure = not facts.coverage.records_refunds and not totals.refunded
    returned = "The source does not record refunds" if unsure else f"{facts.money(totals.refunded)} went back"
    evidence = (
        f"{len(payments)} payments succeeded ({facts.listed(payments)}) for an order that costs "
        f"{facts.money(totals.due)}. {returned}, so the customer paid {facts.money(overpaid)} too much."
    )
    return Signal("double_charge", f"Likely: {evidence}" if unsure else evidence, unsure, overpaid)


def _rounding_tolerance(order: Order, totals: Totals, payments: Sequence[Decimal]) -> Decimal:
    """Return the rounding tolerance between the shop's total and ours. Some shops charge whole units only."""
    parts = [*totals.lines, order.discount, order.delivery_cost, order.tax, totals.total]
    charges_whole = not any(amount % 1 for amount in payments) and any(part % 1 for part in parts if part)
    step = Decimal(1) if charges_whole else smallest_unit(order.currency)
    return step * max(2, len(totals.lines) + 1) / 2


def _stuck_in_delivery(facts: _OrderFacts) -> Signal | None:
    shipments = facts.order.shipments
    if facts.order.status != "shipped" or not shipments or not all(s.updated_at for s in shipments):
        return None
    # Some shops add a row for each scan, so only a parcel's latest counts.
    latest = {shipment.parcel: shipment for shipment in shipments}.values()
    waiting = [s for s in latest if s.status.lower().replace(" ", "_") not in _DELIVERED_STATUSES]
    last_update = shipments[-1].updated_at or facts.coverage.as_of
    if not waiting or facts.coverage.as_of - last_update < timedelta(days=facts.stuck_after_days):
        return None
    parcel = waiting[-1]
    carrier = f" with {quoted(parcel.carrier)}" if parcel.carrier else ""
    state = f", as {quoted(parcel.status)}" if parcel.status else ""
    return Signal(
        "stuck_in_delivery",
        f"The parcel{carrier} was last updated{_at(parcel.updated_at)}{state}. "
        f"It has not moved for {counted(facts.stuck_after_days, 'day')} or more.",
    )


def _promo_not_applied(facts: _OrderFacts) -> Signal | None:
    order = facts.order
    if not order.promo_code or order.discount != 0 or not facts.coverage.has("orders", "discount"):
        return None
    if order.has_delivery_discount:
        return None
    evidence = f"The code {quoted(order.promo_code)} was entered, and the discount is {facts.money(ZERO)}."
    if not facts.coverage.discounts_include_delivery and order.delivery_cost == 0:
        caveat = "Delivery was free, which may be what the code was for."
        return Signal("promo_not_applied", f"{evidence} {caveat}", is_likely=True)
    return Signal("promo_not_applied", evidence + _last_event(order, "promo_rejected"))


def _refund_not_arrived(facts: _OrderFacts) -> Signal | None:
    order = facts.order
    if (
        order.status not in REVERSED_STATUSES
        or not facts.coverage.records_refunds_of(order)
        or facts.totals.refunded != 0
    ):
        return None
    # A payment whose status cannot be read may be the refund.
    if order.payment_state == "refunded" or any(
        p.status in ("refund_pending", "unknown") for p in order.payments
    ):
        return None
    if not (proof := _proof_of_payment(facts)):
        return None
    evidence = f"The order is {order.status} after payment ({proof}), and no money went back."
    # With no payments listed, only the order's status shows that it was paid, and perhaps only in part.
    paid = facts.totals.paid or (facts.totals.total if order.payment_state == "paid" else None)
    return Signal("refund_not_arrived", evidence + _last_event(order, "refund_failed"), to_refund=paid)


def _out_of_stock_cancel(facts: _OrderFacts) -> Signal | None:
    order = facts.order
    if order.status not in REVERSED_STATUSES:
        return None
    # Some shops change a payment's own row to refunded, and leave none that succeeded.
    was_paid = order.paid_at or facts.totals.refunded or order.payment_state == "refunded"
    if not (was_paid or _proof_of_payment(facts)):
        return None
    was_cancelled = order.status == "cancelled" or any(e.type in _CANCELLATIONS for e in order.events)
    if not was_cancelled:
        return None
    for event in order.events:
        if event.type in _EVENTS_WITH_REASONS and says_out_of_stock(event.message):
            evidence = (
                f"The order was cancelled after payment.{_quote_event(event.type, event.time, event.message)}"
            )
            return Signal("out_of_stock_cancel", evidence)
    sold_out = [item.product for item in order.items if item.product.is_sold_out]
    if (
        not sold_out
        or not order.created_at
        or facts.coverage.as_of - order.created_at >= STOCK_EVIDENCE_MAX_AGE
    ):
        return None
    names = comma_list(dict.fromkeys(quoted(product.name or product.sku) for product in sold_out), 3)
    evidence = f"Likely: the order was cancelled after payment, and the stock of {names} is now 0."
    return Signal("out_of_stock_cancel", evidence, is_likely=True)


def _payment_failed(facts: _OrderFacts) -> Signal | None:
    order = facts.order
    if order.status != "cancelled" or not order.payments or any(p.status != "failed" for p in order.payments):
        return None
    if order.payment_state not in (None, "unpaid"):
        return None
    evidence = (
        f"{counted(len(order.payments), 'payment')} failed ({facts.listed(order.payments)}), none succeeded, "
        "and the order was cancelled."
    )
    return Signal("payment_failed", evidence + _last_event(order, "payment_failed"))


_RULES: tuple[Callable[[_OrderFacts], Signal | None], ...] = (
    _double_charge,
    _stuck_in_delivery,
    _promo_not_applied,
    _refund_not_arrived,
    _out_of_stock_cancel,
    _payment_failed,
)


def _proof_of_payment(facts: _OrderFacts) -> str:
    order = facts.order
    if payments := [payment for payment in order.payments_that("succeeded") if payment.amount != 0]:
        return facts.listed(payments)
    stated = order.stated_payment
    if order.payments_that("voided"):
        return ""
    if stated and stated.state in _STATES_WITH_PAYMENT and facts.totals.total != 0:
        return f"{stated.field_name} {stated.word}, total {facts.money(facts.totals.total)}"
    return ""


def _last_event(order: Order, of_type: str) -> str:
    events = [event for event in order.events if event.type == of_type and event.message]
    return _quote_event(of_type, events[-1].time, events[-1].message) if events else ""


def _quote_event(of_type: str, time: datetime | None, message: str) -> str:
    return f' The {of_type} event{_at(time)} reads "{shorten(message, 160)}".'


def _at(time: datetime | None) -> str:
    return f" at {time:%Y-%m-%dT%H:%M:%SZ}" if time else ""
