"""Building one made-up order's history, as rows of the reference schema.

Amounts are computed in whole cents, independently of the importer, so that each checks the other.
"""

import random
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from counterhand.core.periods import day_start, week_start

MINUTE, HOUR, DAY = 60, 3600, 86_400

WORDS: dict[str, Any] = tomllib.loads(Path(__file__).with_name("order_words.toml").read_text("utf-8"))


class Goods(NamedTuple):
    id: int
    sku: str
    name: str
    category: str
    unit: str
    price: float
    cost: float
    stock: int
    group_name: str | None = None
    brand: str | None = None
    # How likely a shopper is to choose it, against the other goods. With 0, it never sells.
    popularity: float = 1


def _listed_goods() -> Iterator[Goods]:
    rows = [(fields, 1) for fields in WORDS["products"]] + [(fields, 0) for fields in WORDS["unsold"]]
    for number, (fields, popularity) in enumerate(rows, 1):
        goods = Goods(number, *fields)
        yield goods._replace(brand=WORDS["brands"].get(goods.category), popularity=popularity)


GOODS = tuple(_listed_goods())


class Shelf:
    """The goods that sell. Those with no stock ran out when last week began."""

    def __init__(self, goods: Sequence[Goods], now: int) -> None:
        selling = [each for each in goods if each.popularity]
        self.on_hand = [each for each in selling if each.stock]
        self.sold_out = [each for each in selling if not each.stock]
        today = datetime.fromtimestamp(now, UTC).date()
        self._ran_out_at = day_start(week_start(today, 0) - timedelta(weeks=1), UTC).timestamp()
        self._selling = selling

    def at(self, time: int) -> list[Goods]:
        return self._selling if time < self._ran_out_at else self.on_hand


def email_of(customer: int) -> str:
    return f"shopper{customer}@example.com"


def phone_of(customer: int, *, is_local: bool = False) -> str:
    """Return a number in the 555-01xx range, which North America reserves for fiction."""
    area, line = (303, 208, 503, 406, 505)[customer % 5], 100 + customer % 100
    return f"({area}) 555-0{line}" if is_local else f"+1 {area} 555 0{line}"


class OrderBuilder:
    """Each step advances a clock. A step that would end after `now` is skipped, as are all later ones."""

    def __init__(
        self, order_id: int, customer: int, created_at: int, now: int, shelf: Shelf, rng: random.Random
    ) -> None:
        self.rng, self.shelf = rng, shelf
        self.id, self._customer = order_id, customer
        self.time, self._now = created_at, now
        self.status = "new"
        self.times = {"created_at": created_at}
        self.method, self.delivery_cents, self._carriers = rng.choice(WORDS["delivery"])
        self.promo_code: str | None = None
        self.discount_cents = self.items_cents = 0
        self.provider = rng.choice(WORDS["providers"])
        self.tracking = f"NP{rng.randrange(10**9):09}US"
        # Rows by table, without the row ID and order ID columns. Times are Unix seconds.
        self.rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)

    @property
    def total_cents(self) -> int:
        return int(self.items_cents - self.discount_cents + self.delivery_cents)

    def after(self, least: float, most: float) -> bool:
        self.time += int(self.rng.uniform(least, most))
        return self.time <= self._now

    def log(self, kind: str, message: str) -> None:
        self.rows["events"].append((self.time, kind, message))

    def order(
        self, choices: Sequence[Goods] = (), also: Goods | None = None, *, may_use_promo: bool = True
    ) -> None:
        choices, count = choices or self.shelf.at(self.time), self.rng.choice((1, 1, 2, 2, 3, 4))
        chosen = list(
            dict.fromkeys(self.rng.choices(choices, [each.popularity for each in choices], k=count))
        )
        for goods in [also, *chosen[1:]] if also else chosen:
            by_weight = goods.unit == "g"
            quantity = self.rng.choice(WORDS["grams"] if by_weight else (1, 1, 1, 1, 2, 3))
            cents = quantity * round(goods.price * 100)
            self.items_cents += (cents + 50) // 100 if by_weight else cents
            self.rows["order_items"].append((goods.id, quantity, goods.price, goods.cost))
        if may_use_promo and self.rng.random() < 0.15:
            self.promo_code, percent = self.rng.choice(WORDS["promos"])
            self.discount_cents = self.items_cents * percent // 100
        self.log("created", f"Order {self.id} placed for {_format_cents(self.total_cents)}")

    def pay(self, cents: int | None = None, provider: str | None = None) -> bool:
        if not self.after(20, 4 * MINUTE):
            return False
        cents = self.total_cents if cents is None else cents
        fee = 0 if provider else (cents * 29 + 500) // 1000 + 30
        self._payment(cents, fee, "succeeded", provider)
        self.log("payment", f"Payment of {_format_cents(cents)} received")
        self.status = "paid"
        self.times.setdefault("paid_at", self.time)
        return True

    def fail_to_pay(self) -> bool:
        if happened := self.after(20, 10 * MINUTE):
            self._payment(self.total_cents, 0, "failed")
            self.log("payment_failed", f"Payment declined: {self.rng.choice(WORDS['declines'])}")
        return happened

    def refund(self, cents: int | None = None) -> None:
        cents = self.total_cents if cents is None else cents
        self._payment(cents, 0, "refunded")
        self.log("refund", f"Refund of {_format_cents(cents)} sent")

    def close(self, status: str, kind: str, message: str) -> None:
        self.status, self.times["closed_at"] = status, self.time
        self.log(kind, message)

    def ship(self, stops: int, *, arrives: bool = True) -> bool:
        """Ship the order, with a scan at least every two days. Returns whether it was delivered."""
        if not self.after(4 * HOUR, 30 * HOUR):
            return False
        carrier = self.rng.choice(self._carriers)
        self.status, self.times["shipped_at"] = "shipped", self.time
        self._scan(carrier, "in_transit", f"Handed to {carrier}, tracking {self.tracking}")
        for _ in range(stops):
            if not self.after(10 * HOUR, 46 * HOUR):
                return False
            self._scan(carrier, "in_transit", f"Arrived at {self.rng.choice(WORDS['places'])}")
        if not arrives or not self.after(6 * HOUR, 30 * HOUR):
            return False
        self._scan(carrier, "delivered", "Delivered")
        self.status, self.times["delivered_at"], self.times["closed_at"] = "delivered", self.time, self.time
        return True

    def deliver(self) -> bool:
        return self.ship(self.rng.randint(1, 2))

    def comment(self) -> None:
        text = self.rng.choice(WORDS["comments"])
        if "{tracking}" in text and not self.rows["shipments"]:
            return
        details = {"phone": phone_of(self._customer), "local_phone": phone_of(self._customer, is_local=True)}
        message = text.format(
            email=email_of(self._customer), tracking=self.tracking, order=self.id, **details
        )
        time = self.times["shipped_at"] + HOUR if "{tracking}" in text else self.times["created_at"] + 5
        self.rows["events"].append((min(time, self._now), "comment", message))

    def _payment(self, cents: int, fee: int, status: str, provider: str | None = None) -> None:
        self.rows["payments"].append((provider or self.provider, cents / 100, fee / 100, status, self.time))

    def _scan(self, carrier: str, status: str, message: str) -> None:
        self.rows["shipments"] = [(carrier, self.tracking, status, self.time)]
        self.log("delivery_update", message)


Scenario = Callable[[OrderBuilder], None]


def _format_cents(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"
