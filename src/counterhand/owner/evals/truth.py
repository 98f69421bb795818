"""The right answers, from the generated shop's own database. It shares no code with the importer."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, tzinfo
from decimal import Decimal
from typing import Literal, NamedTuple

from counterhand.owner.evals.days import Days

StockView = Literal["reorder", "slow", "sold_out"]

_LEAD_DAYS = 14


class Goods(NamedTuple):
    sku: str
    name: str
    # The name that its sizes share.
    product: str
    category: str
    # How much of it the price is for: 1 piece or 100 grams.
    per: int
    price_cents: int
    stock: int


class Line(NamedTuple):
    goods: Goods
    quantity: int
    cents: int
    cost_cents: int


class Refund(NamedTuple):
    day: str
    cents: int


@dataclass
class TrueOrder:
    id: str
    status: str
    day: str
    closed_day: str | None
    delivery_cents: int
    discount_cents: int
    cause: str | None
    country: str
    channel: str
    promo_code: str | None
    carrier: str | None = None
    lines: list[Line] = field(default_factory=list)
    payments: list[int] = field(default_factory=list)
    fee_cents: int = 0
    refunds: list[Refund] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)

    @property
    def total_cents(self) -> int:
        return sum(line.cents for line in self.lines) - self.discount_cents + self.delivery_cents

    @property
    def earns(self) -> bool:
        return self.status in ("paid", "shipped", "delivered") and bool(self.lines)

    @property
    def refunded_cents(self) -> int:
        return sum(refund.cents for refund in self.refunds)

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
    """`orders` are oldest first, and `goods` are by SKU."""

    def __init__(
        self, shop: sqlite3.Connection, incidents: Iterable[Mapping[str, str]], zone: tzinfo
    ) -> None:
        query = """SELECT sku, name, coalesce(group_name, name), category, iif(unit = 'g', 100, 1),
            CAST(round(price * 100) AS INTEGER), stock FROM products"""
        self.goods = {row[0]: Goods(*row) for row in shop.execute(query)}
        causes = {incident["order_id"]: incident["cause_category"] for incident in incidents}
        orders: dict[int, TrueOrder] = {}
        query = """SELECT id, status, created_at, closed_at, delivery_cost, discount,
            country, channel, promo_code FROM orders ORDER BY created_at, id"""
        for number, status, created_at, closed_at, delivery, discount, *labels in shop.execute(query):
            orders[number] = TrueOrder(
                str(number),
                status,
                _day(created_at, zone),
                closed_at and _day(closed_at, zone),
                _cents(delivery),
                _cents(discount),
                causes.get(str(number)),
                *labels,
            )
        query = """SELECT order_id, sku, quantity, unit_price, unit_cost
            FROM order_items JOIN products ON products.id = product_id ORDER BY order_items.id"""
        for number, sku, quantity, *prices in shop.execute(query):
            goods = self.goods[sku]
            amounts = ((quantity * _cents(price) + goods.per // 2) // goods.per for price in prices)
            orders[number].lines.append(Line(goods, quantity, *amounts))
        query = "SELECT order_id, status, amount, fee, created_at FROM payments"
        for number, status, amount, fee, created_at in shop.execute(query):
            if status == "succeeded":
                orders[number].payments.append(_cents(amount))
                orders[number].fee_cents += _cents(fee)
            elif status == "refunded":
                orders[number].refunds.append(Refund(_day(created_at, zone), _cents(amount)))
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
        return money(sum(order.profit_cents for order in self.within(days) if order.earns))

    def refunded(self, days: Days) -> Decimal:
        """On the orders placed in these days, whenever the money went back."""
        return money(sum(order.refunded_cents for order in self.within(days)))

    def earning_lines(self, days: Days) -> list[Line]:
        return [line for order in self.within(days) if order.earns for line in order.lines]

    def best_seller(self, days: Days) -> Goods:
        sales: dict[Goods, int] = defaultdict(int)
        for line in self.earning_lines(days):
            sales[line.goods] += line.cents
        return max(sales, key=sales.__getitem__)

    def largest(self, days: Days) -> TrueOrder:
        return max(self.within(days), key=lambda order: order.total_cents)

    def stock_list(self, view: StockView, days: Days) -> list[Goods]:
        sold: Counter[Goods] = Counter()
        for order in self.within(days):
            if order.payments and order.status != "cancelled":
                sold.update({line.goods: line.quantity for line in order.lines})
        length = (date.fromisoformat(days[1]) - date.fromisoformat(days[0])).days + 1

        def is_listed(goods: Goods) -> bool:
            if view == "reorder":
                return bool(sold[goods]) and goods.stock * length <= sold[goods] * _LEAD_DAYS
            return bool(goods.stock) and not sold[goods] if view == "slow" else not goods.stock

        return list(filter(is_listed, self.goods.values()))

    def with_cause(self, cause: str) -> list[TrueOrder]:
        return [order for order in self.orders if order.cause == cause]

    def stuck_by_carrier(self) -> Counter[str]:
        return Counter(order.carrier or "" for order in self.with_cause("stuck_in_delivery"))

    def untroubled(self) -> list[TrueOrder]:
        """Delivered, paid once and never refunded, newest first."""
        return [
            order
            for order in reversed(self.orders)
            if order.status == "delivered" and not (order.cause or order.refunds)
            if order.lines and len(order.payments) == 1
        ]


def money(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


def _cents(amount: float) -> int:
    return round(amount * 100)


def _day(utc_time: str, zone: tzinfo) -> str:
    return datetime.fromisoformat(utc_time).replace(tzinfo=UTC).astimezone(zone).date().isoformat()
