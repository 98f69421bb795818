"""An order as entries of the sales ledger: its sale, and a return for each time that money went back.

Amounts are whole numbers of the currency's smallest unit, and shares always add up to what is shared.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Literal, NamedTuple

from msgspec import Struct

from counterhand.core.money import currency_scale
from counterhand.core.weight import priced_units
from counterhand.ingest.orders.model import REVERSED_STATUSES, Item, Order, RefundSplit
from counterhand.ingest.orders.totals import Totals
from counterhand.snapshots.orders.model import REVENUE_STATUSES

# What the ledger had to assume or leave out for an order. Each is the code of a notice that counts them.
Doubt = Literal["unknown_amount", "no_items", "undated_return", "not_a_sale"]


class Line(Struct):
    # None where the source lists no items.
    item: Item | None
    units: float = 0
    gross: int = 0
    discount: int = 0
    returned: int = 0
    # None if it is not known. It is negative where the goods came back.
    cost: int | None = None
    is_sold: bool = False

    @property
    def net(self) -> int:
        return self.gross - self.discount - self.returned


class Entry(Struct):
    """Shipping, tax and tips are negative in a return."""

    time: datetime | None
    lines: list[Line] = []
    shipping: int = 0
    tax: int = 0
    tips: int = 0


class OrderLedger(NamedTuple):
    # The sale comes first.
    entries: list[Entry]
    doubts: list[Doubt]


def shares(amount: int, weights: Sequence[int]) -> list[int]:
    """Share `amount` in proportion to weights that are not negative. With no weight, the first gets all."""
    if not (whole := sum(weights)):
        return [amount, *[0] * (len(weights) - 1)]
    parts = [amount * weight // whole for weight in weights]
    by_remainder = sorted(range(len(weights)), key=lambda at: -(amount * weights[at] % whole))
    for at in by_remainder[: amount - sum(parts)]:
        parts[at] += 1
    return parts


def is_sale(order: Order) -> bool:
    if order.is_sale is not None:
        return order.is_sale
    was_paid_or_shipped = order.paid_at or order.shipped_at or order.payments_that("succeeded")
    return order.status in (*REVENUE_STATUSES, "refunded") or bool(was_paid_or_shipped)


def ledger_of(order: Order, totals: Totals) -> OrderLedger:
    if not is_sale(order):
        return OrderLedger([], ["not_a_sale"])
    builder = _Builder(order, totals)
    sale = builder.sale()
    return OrderLedger([sale, *builder.returns(sale)], builder.doubts)


class _Builder:
    def __init__(self, order: Order, totals: Totals) -> None:
        self._order, self._totals = order, totals
        self._scale = currency_scale(order.currency)
        self.doubts: list[Doubt] = []

    def sale(self) -> Entry:
        order, totals, whole = self._order, self._totals, self._whole
        entry = Entry(order.created_at, [], whole(order.delivery_cost), whole(order.tax))
        discount, vouchers = whole(order.discount), 0
        for item, amount, cost in zip(order.items, totals.lines, totals.costs, strict=True):
            if item.is_tip:
                entry.tips += whole(amount)
            elif amount and amount < 0 and not (item.quantity and item.quantity < 0):
                vouchers -= whole(amount)
            else:
                entry.lines.append(self._line(item, amount, cost))
        if not order.items:
            self.doubts.append("no_items")
            goods = whole(totals.total) + discount - entry.shipping - entry.tax
            entry.lines.append(Line(None, gross=max(goods, 0), is_sold=True))
        if discount or vouchers or any(item.discount for item in order.items):
            self._share_discount(entry, discount + vouchers)
        if totals.tax_in_prices:
            _take_out_tax(entry, whole(totals.tax_in_prices))
        return entry

    def returns(self, sale: Entry) -> Iterator[Entry]:
        """Take each refund off what has not been returned yet."""
        is_reversed = self._order.status in REVERSED_STATUSES
        if not is_reversed and not self._whole(self._totals.refunded):
            return
        sold = [line for line in sale.lines if line.is_sold]
        left = [max(part, 0) for part in (*(line.net for line in sold), sale.shipping, sale.tax, sale.tips)]
        if exchanged := sum(line.returned for line in sale.lines):
            left = shares(max(sum(left) - exchanged, 0), left)
        # The total may hold more than the ledger knows of, such as duties.
        total_left = max(self._whole(self._totals.total), 0) or sum(left)
        costs = [line.cost or 0 for line in sold]
        for time, refund, split in self._refunds(total_left, is_reversed):
            is_last = refund >= total_left
            amount = sum(left) if is_last else (2 * refund * sum(left) + total_left) // (2 * total_left)
            stated, costs_back = self._stated_parts(split, sold)
            *returned, shipping, tax, tips = parts = _refund_parts(amount, stated, left)
            left = [before - part for before, part in zip(left, parts, strict=True)]
            total_left -= refund
            # Goods come back, and with them their cost, where the refund names them or ends the order.
            costs_back = costs if is_last else list(map(min, costs_back, costs))
            costs = [before - back for before, back in zip(costs, costs_back, strict=True)]
            lines = [
                Line(line.item, returned=part, cost=line.cost and -back)
                for line, part, back in zip(sold, returned, costs_back, strict=True)
            ]
            yield Entry(time, lines, -shipping, -tax, -tips)
            if is_last:
                return

    def _stated_parts(self, split: RefundSplit | None, sold: Sequence[Line]) -> tuple[list[int], list[int]]:
        """Return what went back for each line, shipping, tax and tips, and each line's cost."""
        amounts, costs = [0] * len(sold), [0] * len(sold)
        if not split:
            return [*amounts, 0, 0, 0], costs
        places = {id(line.item): at for at, line in enumerate(sold)}
        for returned in split.lines:
            item = self._order.items[returned.item]
            if (at := places.get(id(item))) is not None:
                amounts[at] += self._whole(returned.amount)
                if item.quantity:
                    costs[at] += round((sold[at].cost or 0) * returned.quantity / item.quantity)
        return [*amounts, self._whole(split.shipping), self._whole(split.tax), 0], costs

    def _refunds(
        self, total: int, is_reversed: bool
    ) -> Iterator[tuple[datetime | None, int, RefundSplit | None]]:
        order, whole = self._order, self._whole
        overpaid = max(whole(self._totals.paid) - total, 0)
        dated = [payment for payment in order.payments_that("refunded") if payment.created_at]
        undated = whole(self._totals.refunded) - sum(whole(payment.amount) for payment in dated)
        latest = None
        for payment in dated:
            if (amount := whole(payment.amount)) > overpaid:
                yield (latest := payment.created_at), amount - overpaid, payment.split
            overpaid = max(overpaid - amount, 0)
        if is_reversed or undated > overpaid:
            closed_at = (order.closed_at or latest) if is_reversed else None
            if not closed_at:
                self.doubts.append("undated_return")
            yield closed_at or order.created_at, total if is_reversed else undated - overpaid, None

    def _line(self, item: Item, amount: Decimal | None, cost: Decimal | None) -> Line:
        value, quantity = self._whole(amount), item.quantity
        known_cost = None if cost is None or amount is None else self._whole(cost)
        if quantity is not None and quantity < 0:
            return Line(item, returned=-value, cost=known_cost)
        units = float(priced_units(quantity, item.product.unit)) if quantity else 0
        return Line(item, units, value, cost=known_cost, is_sold=True)

    def _share_discount(self, entry: Entry, discount: int) -> None:
        """The order's discount includes its lines' own. What exceeds the goods is a discount on shipping."""
        if not (sold := [line for line in entry.lines if line.is_sold]):
            entry.lines.append(Line(None, discount=discount))
            return
        for line in sold:
            if line.item and line.item.discount:
                line.discount = min(max(self._whole(line.item.discount), 0), line.gross)
        if own := sum(line.discount for line in sold):
            discount = max(discount - own, 0)
        weights = [line.net for line in sold]
        on_goods = min(discount, sum(weights))
        entry.shipping -= max(min(discount - on_goods, entry.shipping), 0)
        for line, share in zip(sold, shares(on_goods, weights), strict=True):
            line.discount += share

    def _whole(self, amount: Decimal | None) -> int:
        if amount is not None:
            return int(amount * self._scale) if amount else 0
        if "unknown_amount" not in self.doubts:
            self.doubts.append("unknown_amount")
        return 0


def _refund_parts(amount: int, stated: Sequence[int], left: Sequence[int]) -> list[int]:
    """Give a refund first to what it was stated to be for, and share the rest over what is left."""
    stated = [min(max(part, 0), most) for part, most in zip(stated, left, strict=True)]
    if sum(stated) >= amount:
        return shares(amount, stated)
    rest = shares(amount - sum(stated), [most - part for part, most in zip(stated, left, strict=True)])
    return [part + share for part, share in zip(stated, rest, strict=True)]


def _take_out_tax(entry: Entry, tax: int) -> None:
    """No source says which prices hold the tax, so it comes off the goods, and only the rest off shipping."""
    # A credit note's amounts, its tax among them, are all negative.
    sign = 1 if tax > 0 else -1
    lines = [line for line in entry.lines if sign * line.net > 0]
    weights = [abs(line.net) for line in lines]
    in_goods = min(abs(tax), sum(weights))
    entry.shipping -= tax - sign * in_goods
    for line, share in zip(lines, shares(in_goods, weights) if lines else (), strict=True):
        if sign < 0:
            line.returned -= share
            continue
        in_discount = (2 * line.discount * share + line.net) // (2 * line.net)
        line.gross -= share + in_discount
        line.discount -= in_discount
