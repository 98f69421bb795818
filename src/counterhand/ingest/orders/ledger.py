"""An order as entries of the sales ledger: its sale, and a return for each time that money went back.

Amounts are whole numbers of the currency's smallest unit, and shares always add up to what is shared.
An order's entries add up to its total, less its refunds and what an edit or an exchange took off it.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Literal, NamedTuple

from msgspec import Struct

from counterhand.core.money import currency_scale
from counterhand.core.weight import priced_units
from counterhand.ingest.orders.model import REVERSED_STATUSES, Item, Order, RefundSplit, ReturnedLine
from counterhand.ingest.orders.totals import Totals
from counterhand.snapshots.orders.model import REVENUE_STATUSES

# What the ledger had to assume or leave out for an order. Each is the code of a notice that counts them.
Doubt = Literal[
    "adjusted", "inferred_removal", "unknown_amount", "unknown_status",
    "no_items", "undated_return", "shared_refund", "not_a_sale",
]  # fmt: skip
# A negative line with such a name is a return. With another name of its own it is a discount.
_NAMES_A_REFUND = re.compile(r"refund|return|reembols|rembours|erstatt|retour|devolu|возврат", re.IGNORECASE)
# The time, the amount, and what it was for if the source says.
_Refund = tuple[datetime | None, int, RefundSplit | None]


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
    """The amounts that belong to no line are negative in a return."""

    time: datetime | None
    lines: list[Line] = []
    shipping: int = 0
    tax: int = 0
    tips: int = 0
    gift_cards: int = 0
    # What the order's total holds beyond its stated parts.
    adjustments: int = 0

    @property
    def amounts(self) -> tuple[int, ...]:
        return self.shipping, self.tax, self.tips, self.gift_cards, self.adjustments

    @property
    def is_order(self) -> bool:
        """Of a sale. A credit note, whose lines are all returns, is no order. Nor are gift cards alone."""
        return any(line.is_sold for line in self.lines) or not (self.lines or self.gift_cards)

    @property
    def total(self) -> int:
        return sum([line.net for line in self.lines]) + sum(self.amounts)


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
            elif item.is_gift_card:
                entry.gift_cards += whole(amount)
            elif amount and amount < 0 and self._is_voucher(item):
                vouchers -= whole(amount)
            else:
                entry.lines.append(self._line(item, amount, cost))
        if not order.items:
            self.doubts.append("no_items")
            goods = whole(totals.total) + discount - entry.shipping - entry.tax
            is_credit_note = whole(totals.total) < 0
            entry.lines.append(
                Line(None, returned=-goods)
                if is_credit_note
                else Line(None, gross=max(goods, 0), is_sold=True)
            )
        if discount or vouchers or any(item.discount for item in order.items):
            self._share_discount(entry, discount + vouchers)
        if totals.tax_in_goods:
            _take_out_tax(entry, whole(totals.tax_in_goods))
        entry.shipping -= whole(totals.tax_in_delivery)
        if totals.total is not None and (unexplained := whole(totals.total) - entry.total):
            entry.adjustments = unexplained
            self.doubts.append("adjusted")
        if order.status == "unknown":
            self.doubts.append("unknown_status")
        return entry

    def _is_voucher(self, item: Item) -> bool:
        """Whether a negative line is a discount on the order's other lines, and not a return."""
        name, order = item.product.name, self._order
        if (item.quantity and item.quantity < 0) or order.is_credit_note or _NAMES_A_REFUND.search(name):
            return False
        amounts = zip(order.items, self._totals.lines, strict=True)
        return not any(each.product.is_like(item.product) and (amount or 0) > 0 for each, amount in amounts)

    def returns(self, sale: Entry) -> Iterator[Entry]:
        """Take each refund off what has not been returned yet."""
        is_reversed = self._order.status in REVERSED_STATUSES
        if not (is_reversed or self._whole(self._totals.refunded) or self._totals.removed):
            return
        sold = [line for line in sale.lines if line.is_sold]
        left = [max(part, 0) for part in (*(line.net for line in sold), *sale.amounts)]
        if exchanged := sum(line.returned for line in sale.lines):
            left = shares(max(sum(left) - exchanged, 0), left)
        kept, costs = sale.total, [line.cost or 0 for line in sold]
        for time, refund, split in self._refunds(sale, is_reversed):
            is_last = refund >= kept
            stated, costs_back = self._stated_parts(split, sold)
            parts = _refund_parts(sum(left) if is_last else refund, stated, left)
            left = [before - part for before, part in zip(left, parts, strict=True)]
            # Goods come back, and with them their cost, where the refund names them or ends the order.
            costs_back = costs if is_last else list(map(min, costs_back, costs))
            costs = [before - back for before, back in zip(costs, costs_back, strict=True)]
            lines = [
                Line(line.item, returned=part, cost=line.cost and -back)
                for line, part, back in zip(sold, parts, costs_back, strict=False)
            ]
            entry = Entry(time, lines, *(-part for part in parts[len(sold) :]))
            kept += entry.total
            if is_last:
                # What was negative in the sale is undone as well, unless the sale was a credit note.
                entry.adjustments -= kept if sale.total >= 0 else 0
                yield entry
                return
            if len(sold) > 1 and not any(stated) and "shared_refund" not in self.doubts:
                self.doubts.append("shared_refund")
            yield entry

    def _stated_parts(self, split: RefundSplit | None, sold: Sequence[Line]) -> tuple[list[int], list[int]]:
        """Return what went back for each line and each of an entry's `amounts`, and each line's cost."""
        amounts, costs = [0] * len(sold), [0] * len(sold)
        if not split:
            return [*amounts, 0, 0, 0, 0, 0], costs
        places = {id(line.item): at for at, line in enumerate(sold)}
        for returned in split.lines:
            item = self._order.items[returned.item]
            if (at := places.get(id(item))) is not None:
                amounts[at] += self._whole(returned.amount)
                if item.quantity:
                    costs[at] += round((sold[at].cost or 0) * returned.quantity / item.quantity)
        return [*amounts, self._whole(split.shipping), self._whole(split.tax), 0, 0, 0], costs

    def _refunds(self, sale: Entry, is_reversed: bool) -> Iterator[_Refund]:
        """The first amount that goes back is for the lines that were removed, unless the source says more."""
        order, whole = self._order, self._whole
        if removed := whole(self._totals.removed):
            if order.stated_removal is None:
                self.doubts.append("inferred_removal")
            # No source dates the line that an exchange adds, so both halves count on the order's day.
            yield order.created_at, removed, self._removed_lines(sale, removed)
        due = sale.total - removed
        overpaid = max(whole(self._totals.paid) - max(due, 0), 0)
        dated = [payment for payment in order.payments_that("refunded") if payment.created_at]
        undated = whole(self._totals.refunded) - sum(whole(payment.amount) for payment in dated)
        latest = None
        for payment in dated:
            if (amount := whole(payment.amount)) > overpaid:
                split = payment.split or (None if removed or latest else self._removed_lines(sale, amount))
                yield (latest := payment.created_at), amount - overpaid, split
            overpaid = max(overpaid - amount, 0)
        if is_reversed or undated > overpaid:
            closed_at = (order.closed_at or latest) if is_reversed else None
            if not closed_at:
                self.doubts.append("undated_return")
            amount = due if is_reversed else undated - overpaid
            split = None if removed or latest else self._removed_lines(sale, amount)
            yield closed_at or order.created_at, amount, split

    def _removed_lines(self, sale: Entry, amount: int) -> RefundSplit | None:
        """Take `amount` to be for the units that were taken off the order, and for their tax."""
        order, scale = self._order, self._scale
        nets = {id(line.item): line.net for line in sale.lines}
        lines = [
            ReturnedLine(at, item.removed, nets.get(id(item), 0) * item.removed / item.quantity / scale)
            for at, item in enumerate(order.items)
            if item.removed and item.quantity
        ]
        if not (goods := sum(line.amount for line in lines)):
            return None
        # A line's own tax may be rounded a little above its share of the order's.
        most_tax = sale.tax * goods * scale / max(sum(nets.values()), 1) + len(nets)
        return RefundSplit(lines, tax=min(amount - goods * scale, most_tax) / scale)

    def _line(self, item: Item, amount: Decimal | None, cost: Decimal | None) -> Line:
        value, quantity = self._whole(amount), item.quantity
        known_cost = None if cost is None or amount is None else self._whole(cost)
        if value < 0 or (quantity is not None and quantity < 0):
            return Line(item, returned=-value, cost=known_cost and -abs(known_cost))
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
    """Take the tax that their prices include off the lines. What exceeds them comes off shipping."""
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
