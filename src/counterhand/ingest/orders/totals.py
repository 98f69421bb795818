"""An order's totals. Every amount is rounded to the currency's precision, or is None if unknown."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

from msgspec import Struct

from counterhand.core.money import round_to_currency
from counterhand.core.weight import Unit, priced_units
from counterhand.ingest.formats.numbers import LARGEST_AMOUNT
from counterhand.ingest.orders.model import ZERO, Coverage, Item, Order, Payment
from counterhand.snapshots.orders.model import REVENUE_STATUSES


class Totals(Struct):
    lines: list[Decimal | None]
    costs: list[Decimal | None]
    items_total: Decimal | None
    total: Decimal | None
    # What an edit or an exchange took off the total with no money going back, and the total less that.
    removed: Decimal
    due: Decimal | None
    # The sums of successful payments and of refunds.
    paid: Decimal | None
    refunded: Decimal | None
    # None if the source has none for this order.
    fees: Decimal | None
    revenue: Decimal | None
    profit: Decimal | None
    # Revenue that has not been received yet, as with cash on delivery.
    unpaid: Decimal | None
    # What the customer still owes, whether or not the order counts as revenue yet.
    outstanding: Decimal | None
    # The tax that the prices of the goods include, and that the price of delivery includes.
    tax_in_goods: Decimal | None
    tax_in_delivery: Decimal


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
        costs.append(line_amount(quantity, item.unit_cost, unit, order.currency) if item.is_goods else ZERO)
    items_total = _sum(lines) if lines else None
    before_tax = _sum([_less(items_total, order.discount), order.delivery_cost])
    states_total = order.stated_total is not None or order.is_total_unreadable
    total = order.stated_total if states_total else _sum([before_tax, order.tax])

    succeeded = order.payments_that("succeeded")
    paid = _sum([payment.amount for payment in succeeded])
    refunded = _sum([payment.amount for payment in order.payments_that("refunded")])
    # The orders and transactions exports may differ in age. Refunds only grow, so the larger sum is newer.
    refunded = None if refunded is None or order.stated_refund is None else max(refunded, order.stated_refund)

    removed = _removed(order, lines, total, refunded)
    due = _less(total, removed)
    tax_in_goods, tax_in_delivery = _tax_in_prices(order, lines, before_tax)
    fees = _fees(order, succeeded, coverage)
    revenue = profit = unpaid = None
    # Without the sum paid, a refund cannot be distinguished from the return of an overpayment.
    is_known = refunded is not None and (paid is not None or not refunded)
    if order.status in REVENUE_STATUSES and total is not None and is_known:
        kept = total - removed - partial_refund(total - removed, paid or ZERO, refunded or ZERO)
        # A gift card is revenue only when it is spent.
        gift_cards = sum(
            (line or ZERO for item, line in zip(order.items, lines, strict=True) if item.is_gift_card), ZERO
        )
        revenue = kept - _share(gift_cards, kept, total - removed, order.currency)
        returned = total - gift_cards - revenue
        untaxed = _less(returned, _tax_share(order, returned, total - gift_cards))
        charged = [payment.fee for payment in succeeded] if fees is None else [fees]
        spent = [*map(_cost_kept, order.items, costs), *charged]
        profit = _less(items_total, _sum([*spent, gift_cards, order.discount, untaxed, tax_in_goods]))
        unpaid = _unpaid(order, kept, removed, coverage)
    outstanding = _outstanding(order, due, paid, unpaid)
    return Totals(
        lines, costs, items_total, total, removed, due, paid, refunded, fees,
        revenue, profit, unpaid, outstanding, tax_in_goods, tax_in_delivery,
    )  # fmt: skip


def partial_refund(total: Decimal, paid: Decimal, refunded: Decimal) -> Decimal:
    """Return the amount by which refunds reduce revenue. A returned overpayment does not count."""
    overpaid = max(paid - total, ZERO)
    return max(min(refunded - overpaid, total), ZERO)


def _fees(order: Order, succeeded: Sequence[Payment], coverage: Coverage) -> Decimal | None:
    """A file of payouts that has only an order's refund does not say what its charge cost."""
    if order.fees is not None:
        return order.fees
    if order.payouts and any(each.status == "succeeded" for each in order.payouts):
        return _sum(each.fee for each in order.payouts)
    return _sum([each.fee for each in succeeded]) if succeeded and coverage.records_fees else None


def _removed(
    order: Order, lines: Sequence[Decimal | None], total: Decimal | None, refunded: Decimal | None
) -> Decimal:
    """Shopify's export keeps a removed line in the total, and shows its worth as an outstanding balance."""
    if order.stated_removal is not None:
        return order.stated_removal
    if not total or not any(item.removed for item in order.items):
        return ZERO
    nets = [(line or ZERO) - (item.discount or ZERO) for item, line in zip(order.items, lines, strict=True)]
    goods = sum((net for item, net in zip(order.items, nets, strict=True) if item.removed), ZERO)
    if order.stated_balance and order.stated_balance > 0:
        return min(order.stated_balance, goods + (order.tax or ZERO))
    if refunded:
        return ZERO
    return _share(total - (order.delivery_cost or ZERO), goods, sum(nets, ZERO), order.currency)


def _cost_kept(item: Item, cost: Decimal | None) -> Decimal | None:
    if not item.removed or not item.quantity:
        return cost
    kept = 1 - item.removed / item.quantity
    return cost and (cost * kept).quantize(cost) if kept else ZERO


def _share(amount: Decimal, part: Decimal, whole: Decimal, currency: str) -> Decimal:
    return round_to_currency(amount * part / whole, currency) if amount and whole else ZERO


def _tax_share(order: Order, refund: Decimal, total: Decimal) -> Decimal | None:
    """Return the part of a refund that is tax, which was never profit."""
    if not refund:
        return ZERO
    return None if order.tax is None else _share(order.tax, refund, total, order.currency)


def _unpaid(order: Order, kept: Decimal, removed: Decimal, coverage: Coverage) -> Decimal | None:
    """An order that gained a line after payment still says that it is paid, but has a balance."""
    balance = (order.stated_balance or ZERO) - (removed if order.stated_removal is None else ZERO)
    if balance > 0:
        return min(balance, kept)
    return kept if _awaits_payment(order, coverage) else None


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
    is_received = order.paid_at or any(each.status not in ("failed", "voided") for each in order.payments)
    return coverage.records_payments and not is_received and not coverage.lacks_payments_of(order)


def _tax_in_prices(
    order: Order, lines: Sequence[Decimal | None], before_tax: Decimal | None
) -> tuple[Decimal | None, Decimal]:
    """Return the tax within the goods and within delivery. Prices include it if the total did not add it."""
    if order.stated_total is None or order.tax == 0:
        return ZERO, ZERO
    if before_tax is None or order.tax is None:
        return None, ZERO
    added, delivery = order.stated_total - before_tax, order.delivery_cost or ZERO
    if abs(added) >= abs(added - order.tax):
        return ZERO, ZERO
    untaxed = sum(line or ZERO for item, line in zip(order.items, lines, strict=True) if not item.is_goods)
    taxed = before_tax - untaxed
    if rate := order.tax_rate:
        # Some shops do not tax delivery. The rate then fits the goods alone better than it fits both.
        without, with_delivery = (
            abs(each * rate / (1 + rate) - order.tax) for each in (taxed - delivery, taxed)
        )
        delivery = ZERO if without < with_delivery else delivery
    in_delivery = _share(order.tax, min(delivery, taxed, key=abs), taxed, order.currency)
    return order.tax - in_delivery, in_delivery


def _sum(amounts: Iterable[Decimal | None]) -> Decimal | None:
    total = ZERO
    for amount in amounts:
        if amount is None:
            return None
        total += amount
    return total


def _less(amount: Decimal | None, taken: Decimal | None) -> Decimal | None:
    return None if amount is None or taken is None else amount - taken
