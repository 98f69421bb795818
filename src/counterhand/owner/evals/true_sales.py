"""Sales as a dashboard counts them, from the true orders. It shares no code with the importer's ledger."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple, Self

from counterhand.owner.evals.days import Days
from counterhand.owner.evals.truth import Goods, TrueOrder, money

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class _Row(NamedTuple):
    """A sale or a return, in cents. The row for an order's shipping has no goods."""

    day: str
    order: TrueOrder
    goods: Goods | None
    is_sale: bool
    quantity: int = 0
    gross: int = 0
    discount: int = 0
    returned: int = 0
    cost: int = 0
    shipping: int = 0

    def label(self, by: str) -> str | None:
        if by == "weekday":
            return WEEKDAYS[date.fromisoformat(self.day).weekday()]
        if by in ("country", "channel", "promo_code"):
            return getattr(self.order, by) or None
        return getattr(self.goods, "sku" if by == "variant" else by) if self.goods else None


class Sales:
    def __init__(self, rows: Iterable[_Row]) -> None:
        self._rows = list(rows)

    @classmethod
    def of(cls, orders: Iterable[TrueOrder]) -> Self:
        return cls(row for order in orders if order.payments for row in _rows_of(order))

    def within(self, days: Days, **labels: str) -> "Sales":
        rows = (row for row in self._rows if days[0] <= row.day <= days[1])
        return Sales(row for row in rows if all(row.label(by) == label for by, label in labels.items()))

    def grouped(self, by: str) -> dict[str, "Sales"]:
        groups = defaultdict(list)
        for row in self._rows:
            if label := row.label(by):
                groups[label].append(row)
        return {label: Sales(rows) for label, rows in groups.items()}

    def figures(self) -> dict[str, Decimal | int]:
        """By the names that `sales_report` gives them."""
        gross, discounts, returns, cost, shipping = (
            money(sum(getattr(row, name) for row in self._rows))
            for name in ("gross", "discount", "returned", "cost", "shipping")
        )
        orders = len({row.order.id for row in self._rows if row.is_sale})
        units = sum(Decimal(row.quantity) / row.goods.per for row in self._rows if row.goods)
        net = gross - discounts - returns
        return {
            "orders": orders,
            "units": units if units % 1 else int(units),
            "discounts": discounts,
            "returns": returns,
            "net_sales": net,
            "shipping": shipping,
            "total_sales": net + shipping,
            "average_order_value": ratio(gross - discounts, orders, "0.01"),
            "gross_profit": net - cost,
            "margin_percent": ratio(100 * (net - cost), net, "0.1"),
        }


def ratio(part: Decimal | int, whole: Decimal | int, step: str) -> Decimal:
    return (Decimal(part) / whole).quantize(Decimal(step), ROUND_HALF_UP) if whole else Decimal(0)


def _rows_of(order: TrueOrder) -> Iterator[_Row]:
    """A generated order has one refund at most."""
    discounts = _shared(order.discount_cents, [line.cents for line in order.lines])
    yield _Row(order.day, order, None, True, shipping=order.delivery_cents)
    for line, discount in zip(order.lines, discounts, strict=True):
        yield _Row(
            order.day, order, line.goods, True, line.quantity, line.cents, discount, cost=line.cost_cents
        )
    is_whole = order.status in ("cancelled", "refunded")
    if not (amount := order.total_cents if is_whole else order.given_back_cents):
        return
    day = order.refunds[-1].day if order.refunds else order.closed_day or order.day
    charged = [line.cents - discount for line, discount in zip(order.lines, discounts, strict=True)]
    *parts, shipping = _shared(amount, [*charged, order.delivery_cents])
    yield _Row(day, order, None, False, shipping=-shipping)
    for line, part in zip(order.lines, parts, strict=True):
        yield _Row(day, order, line.goods, False, returned=part, cost=-line.cost_cents if is_whole else 0)


def _shared(cents: int, weights: Sequence[int]) -> list[int]:
    """The odd cents go to the largest remainders."""
    exact = [divmod(cents * weight, sum(weights)) for weight in weights]
    odd = cents - sum(part for part, _ in exact)
    favoured = sorted(range(len(exact)), key=lambda place: exact[place][1], reverse=True)[:odd]
    return [part + (place in favoured) for place, (part, _) in enumerate(exact)]
