"""An order's totals. Every amount is rounded to the currency's precision, or is None if unknown."""

from collections.abc import Iterable
from decimal import Decimal

from msgspec import Struct

from counterhand.core.money import round_to_currency
from counterhand.core.weight import Unit, priced_units
from counterhand.ingest.formats.numbers import LARGEST_AMOUNT
from counterhand.ingest.orders.model import ZERO, Coverage, Order
from counterhand.snapshots.orders.model import REVENUE_STATUSES


class Totals(Struct):
    lines: list[Decimal | None]
    costs: list[Decimal | None]
    items_total: Decimal | None
    total: Decimal | None
    # The sums of successful payments and of refunds.
    paid: Decimal | None
    refunded: Decimal | None
    revenue: Decimal | None
    profit: Decimal | None
    # Revenue that has not been received yet, as with cash on delivery.
    unpaid: Decimal | None
    # What the customer still owes, whether or not the order counts as revenue yet.
    outstanding: Decimal | None
    tax_in_prices: Decimal | None


def line_amount(quantity: Decimal | None, price: Decimal | None, unit: Unit, currency: str) -> Decimal | None:
    """250 g at 480 is 1200.00, because goods sold by weight are priced per 100 g."""
    if quantity is None or price is None:
        return None
    amount = priced_units(quantity, unit) * price
    return round_to_currency(amount, currency) if abs(amount) < LARGEST_AMOUNT else None


def totals_of(order: Order, coverage: Coverage) -> Totals:
    """The order's own amounts are already rounded to the currency's precision. Unit prices need not be."""
    lines, costs = [], []
    for item in order.items:
        quantity, unit = item.quantity, item.product.unit
        amount = item.stated_amount
        lines.append(
            line_amount(quantity, item.unit_price, unit, order.currency) if amount is None else amount
        )
        costs.append(ZERO if item.is_tip else line_amount(quantity, item.unit_cost, unit, order.currency))
    items_total = _sum(lines) if lines else None
    before_tax = _sum([_less(items_total, order.discount), order.delivery_cost])
    states_total = order.stated_total is not None or order.is_total_unreadable
    total = order.stated_total if states_total else _sum([before_tax, order.tax])

    succeeded = order.payments_that("succeeded")
    paid = _sum([payment.amount for payment in succeeded])
    refunded = _sum([payment.amount for payment in order.payments_that("refunded")])
    # The orders and transactions exports may differ in age. Refunds only grow, so the larger sum is newer.
    refunded = None if refunded is None or order.stated_refund is None else max(refunded, order.stated_refund)

    revenue = profit = unpaid = None
    tax = _tax_in_prices(order, before_tax)
    # Without the sum paid, a refund cannot be distinguished from the return of an overpayment.
    is_known = refunded is not None and (paid is not None or not refunded)
    if order.status in REVENUE_STATUSES and total is not None and is_known:
        revenue_refunded = partial_refund(total, paid or ZERO, refunded or ZERO)
        revenue = total - revenue_refunded
        fees = _sum([payment.fee for payment in succeeded])
        returned = _less(revenue_refunded, _tax_share(order, revenue_refunded, total))
        profit = _less(items_total, _sum([*costs, order.discount, fees, returned, tax]))
        unpaid = _unpaid(order, revenue, coverage)
    outstanding = _outstanding(order, total, paid, unpaid)
    return Totals(lines, costs, items_total, total, paid, refunded, revenue, profit, unpaid, outstanding, tax)


def partial_refund(total: Decimal, paid: Decimal, refunded: Decimal) -> Decimal:
    """Return the amount by which refunds reduce revenue. A returned overpayment does not count."""
    overpaid = max(paid - total, ZERO)
    return max(min(refunded - overpaid, total), ZERO)


def _tax_share(order: Order, refund: Decimal, total: Decimal) -> Decimal | None:
    """Return the part of a refund that is tax, which was never profit."""
    if not refund:
        return ZERO
    return None if order.tax is None else round_to_currency(refund * order.tax / total, order.currency)


def _unpaid(order: Order, revenue: Decimal, coverage: Coverage) -> Decimal | None:
    """An order that was edited after payment still says that it is paid, but has a balance."""
    if order.stated_balance is not None and order.stated_balance > 0:
        return min(order.stated_balance, revenue)
    return revenue if _awaits_payment(order, coverage) else None


def _outstanding(
    order: Order, total: Decimal | None, paid: Decimal | None, unpaid: Decimal | None
) -> Decimal | None:
    if order.status == "unknown":
        return None
    if order.status != "new":
        return unpaid or ZERO
    owed = _less(total, paid) if order.stated_balance is None else order.stated_balance
    return None if owed is None else max(owed, ZERO)


def _awaits_payment(order: Order, coverage: Coverage) -> bool:
    if order.payment_state:
        return order.payment_state in ("unpaid", "partly_paid")
    is_received = order.paid_at or any(payment.status != "failed" for payment in order.payments)
    return coverage.records_payments and not is_received and not coverage.lacks_payments_of(order)


def _tax_in_prices(order: Order, before_tax: Decimal | None) -> Decimal | None:
    """Return the tax included in prices. No export states this, so infer it if the total did not add tax."""
    if order.stated_total is None or order.tax == 0:
        return ZERO
    if before_tax is None or order.tax is None:
        return None
    added = order.stated_total - before_tax
    return order.tax if abs(added) < abs(added - order.tax) else ZERO


def _sum(amounts: Iterable[Decimal | None]) -> Decimal | None:
    total = ZERO
    for amount in amounts:
        if amount is None:
            return None
        total += amount
    return total


def _less(amount: Decimal | None, taken: Decimal | None) -> Decimal | None:
    return None if amount is None or taken is None else amount - taken
