"""The right answers, from the generated shop's own database. It shares no code with the importer."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from typing import NamedTuple

from counterhand.owner.evals.days import Days


class Line(NamedTuple):
    sku: str
    name: str
    stock: int
    cents: int
    cost_cents: int


@dataclass
class TrueOrder:
    id: str
    status: str
    day: str
    delivery_cents: int
    discount_cents: int
    cause: str | None
    carrier: str | None = None
    lines: list[Line] = field(default_factory=list)
    payments: list[int] = field(default_factory=list)
    fee_cents: int = 0
    refunded_cents: int = 0
    messages: list[str] = field(default_factory=list)

    @property
    def total_cents(self) -> int:
        return sum(line.cents for line in self.lines) - self.discount_cents + self.delivery_cents

    @property
    def earns(self) -> bool:
        return self.status in ("paid", "shipped", "delivered") and bool(self.lines)

    @property
    def given_back_cents(self) -> int:
        overpaid = max(0, sum(self.payments) - self.total_cents)
        return max(0, self.refunded_cents - overpaid)

    @property
    def profit_cents(self) -> int:
        margins = sum(line.cents - line.cost_cents for line in self.lines)
        return margins - self.discount_cents - self.fee_cents - self.given_back_cents

    def mentions(self, words: str) -> int:
        """How many of its events have the words."""
        return sum(words in message.lower() for message in self.messages)


class Truth:
    """`orders` are oldest first."""

    def __init__(
        self, shop: sqlite3.Connection, incidents: Iterable[Mapping[str, str]], zone: tzinfo
    ) -> None:
        causes = {incident["order_id"]: incident["cause_category"] for incident in incidents}
        orders: dict[int, TrueOrder] = {}
        query = "SELECT id, status, created_at, delivery_cost, discount FROM orders ORDER BY created_at, id"
        for number, status, created_at, delivery, discount in shop.execute(query):
            day = datetime.fromisoformat(created_at).replace(tzinfo=UTC).astimezone(zone).date().isoformat()
            orders[number] = TrueOrder(
                str(number), status, day, _cents(delivery), _cents(discount), causes.get(str(number))
            )
        query = """SELECT order_id, sku, name, stock, unit, quantity, unit_price, unit_cost
            FROM order_items JOIN products ON products.id = product_id"""
        for number, sku, name, stock, unit, quantity, *prices in shop.execute(query):
            per = 100 if unit == "g" else 1
            amounts = ((quantity * _cents(price) + per // 2) // per for price in prices)
            orders[number].lines.append(Line(sku, name, stock, *amounts))
        for number, status, amount, fee in shop.execute("SELECT order_id, status, amount, fee FROM payments"):
            if status == "succeeded":
                orders[number].payments.append(_cents(amount))
                orders[number].fee_cents += _cents(fee)
            elif status == "refunded":
                orders[number].refunded_cents += _cents(amount)
        for number, carrier in shop.execute("SELECT order_id, carrier FROM shipments"):
            orders[number].carrier = carrier
        for number, message in shop.execute("SELECT order_id, message FROM events"):
            orders[number].messages.append(message)
        self.orders = list(orders.values())

    def within(self, days: Days | None) -> list[TrueOrder]:
        return [order for order in self.orders if not days or days[0] <= order.day <= days[1]]

    def count(self, days: Days | None = None, status: str | None = None) -> int:
        return sum(status in (None, order.status) for order in self.within(days))

    def revenue(self, days: Days) -> Decimal:
        return money(sum(o.total_cents - o.given_back_cents for o in self.within(days) if o.earns))

    def profit(self, days: Days) -> Decimal:
        earning = [order for order in self.within(days) if order.earns]
        margins = sum(line.cents - line.cost_cents for order in earning for line in order.lines)
        return money(margins - sum(o.discount_cents + o.fee_cents + o.given_back_cents for o in earning))

    def best_seller(self, days: Days) -> Line:
        sales: dict[str, list[Line]] = defaultdict(list)
        for line in (line for order in self.within(days) if order.earns for line in order.lines):
            sales[line.sku].append(line)
        return max(sales.values(), key=lambda lines: sum(line.cents for line in lines))[0]

    def largest(self, days: Days) -> TrueOrder:
        return max(self.within(days), key=lambda order: order.total_cents)

    def with_cause(self, cause: str) -> list[TrueOrder]:
        return [order for order in self.orders if order.cause == cause]

    def stuck_by_carrier(self) -> Counter[str]:
        return Counter(order.carrier or "" for order in self.with_cause("stuck_in_delivery"))

    def untroubled(self) -> list[TrueOrder]:
        """Delivered, paid once and never refunded, newest first."""
        return [
            order
            for order in reversed(self.orders)
            if order.status == "delivered" and not (order.cause or order.refunded_cents)
            if order.lines and len(order.payments) == 1
        ]


def money(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


def _cents(amount: float) -> int:
    return round(amount * 100)
