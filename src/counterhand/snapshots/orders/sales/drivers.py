"""Finding the groups that account for a change in net sales.

The largest group moves most whenever everything moves, so size says little. A group is a driver if it moved
otherwise than the rest of the shop, by more than chance would. Each driver's sales are then set aside, so
that the category of a product that sold out is not named as a second cause.
"""

import math
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from counterhand.core.periods import TimeRange
from counterhand.snapshots.orders.metrics.definitions import (
    CURRENCY,
    SALES_DIMENSIONS,
    SALES_FIGURES,
    SQUARES,
    Dimension,
)
from counterhand.snapshots.orders.metrics.query import Filters, Query, largest_orders_sql
from counterhand.snapshots.orders.reader import OrdersReader

MAX_DRIVERS = 5
# Where two explain a change about as well, the earlier here is the plainer reason.
_DIMENSIONS = [
    SALES_DIMENSIONS[name]
    for name in (
        *("outlet", "product", "promo_code", "channel", "category", "brand"),
        *("country", "region", "payment_method", "customer_type", "variant"),
    )
]
_ABOUT_AS_WELL = 0.85
# In standard deviations. About ten dimensions are tried, so a group needs more than the shop does.
_UNLIKELY_FOR_A_GROUP, _UNLIKELY_FOR_THE_SHOP = 2.8, 2.5
_UNLIKELY_TO_END = 2
# At least this share of a driver's change is its own, and its change is this share of the shop's or more.
_LEAST_SHARE = 0.15
# A group with more than this share of the sales is most of any change.
_MOST = 0.8
# An order is huge if it is this many times the next largest of both ranges, and a third of the change.
_HUGE = 3
_EARLIER_PERIODS = 8
_NET = SALES_FIGURES["net_sales"]


class Driver(NamedTuple):
    dimension: str
    key: str
    name: str
    # Net sales, in the currency's smallest unit.
    now: float
    before: float
    # By how many standard deviations it moved otherwise than the rest of the shop.
    surprise: float = math.inf

    @property
    def change(self) -> float:
        return self.now - self.before

    @property
    def began_or_ended(self) -> bool:
        return min(self.now, self.before) <= 0


class _Sum(NamedTuple):
    net: float = 0
    variance: float = 0


class Explanation(NamedTuple):
    # The largest first.
    drivers: list[Driver]
    is_usual: bool


class ChangeExplainer:
    def __init__(
        self, reader: OrdersReader, now: TimeRange, before: TimeRange, filters: Filters, currency: str
    ) -> None:
        self._reader, self._spans = reader, (now, before)
        self._filters = {**filters, **({CURRENCY: [currency]} if len(reader.currencies) > 1 else {})}
        self._totals = [self._total(span) for span in self._spans]
        self._change = self._totals[0].net - self._totals[1].net

    def explain(self) -> Explanation:
        drivers, filters = list(self._huge_orders()), dict(self._filters)
        by_dimension = {each: self._candidates(each, filters) for each in _DIMENSIONS}
        first_pass = dict(by_dimension)
        while len(drivers) < MAX_DRIVERS and (best := _best(by_dimension, _UNLIKELY_FOR_A_GROUP)):
            dimension = SALES_DIMENSIONS[best.dimension]
            drivers.append(self._whole(best, first_pass[dimension]))
            filters[dimension] = self._values_without(dimension, drivers, filters)
            by_dimension = {
                each: self._candidates(each, filters)
                for each, candidates in by_dimension.items()
                if any(other.surprise >= _UNLIKELY_FOR_A_GROUP and other is not best for other in candidates)
            }
        is_usual = not drivers and abs(self._change) <= _UNLIKELY_FOR_THE_SHOP * self._usual_swing()
        if self._change:
            drivers = drivers or self._likeliest(first_pass)
            drivers += list(self._more_products(drivers, first_pass[SALES_DIMENSIONS["product"]]))
        return Explanation(sorted(drivers, key=lambda each: -abs(each.change)), is_usual)

    def _likeliest(self, found: dict[Dimension, list[Driver]]) -> list[Driver]:
        """Where no group stands out beyond doubt, return one that came or went, or is half of the change."""
        # In a short history, new buyers turn into returning ones with no change in the shop.
        large = {
            dimension: [
                each
                for each in candidates
                if 2 * each.change / self._change >= 1 and each.before <= _MOST * self._totals[1].net
            ]
            for dimension, candidates in found.items()
            if dimension.name != "customer_type"
        }
        ended = {dimension: [d for d in each if d.began_or_ended] for dimension, each in found.items()}
        return [best] if (best := _best(ended, _UNLIKELY_TO_END) or _best(large, 0)) else []

    def _more_products(self, drivers: list[Driver], products: list[Driver]) -> Iterator[Driver]:
        """Yield the products that moved most with the shop, until half of the change is accounted for."""
        largest = max((abs(each.change / self._change) for each in drivers), default=math.inf)
        explained = sum(each.change for each in drivers) / self._change
        others = (
            each for each in products if 0 < each.change / self._change < largest and each not in drivers
        )
        for each in sorted(others, key=lambda each: -abs(each.change))[: MAX_DRIVERS - len(drivers)]:
            if explained >= 0.5:
                return
            explained += each.change / self._change
            yield each

    def _candidates(self, dimension: Dimension, filters: Filters) -> list[Driver]:
        """Return the dimension's groups that did not just move as the rest did."""
        names: dict[str, str | None] = {}
        sums = []
        for span in self._spans:
            rows = self._reader.rows(Query([_NET, SQUARES], [dimension], filters, span))
            names |= {row[f"{dimension.name}_key"]: row[f"{dimension.name}_name"] for row in rows}
            sums.append(
                {row[f"{dimension.name}_key"]: _Sum(row[_NET.name], row[SQUARES.name]) for row in rows}
            )
        totals = [_Sum(*map(sum, zip(*each.values(), strict=True))) for each in sums]
        candidates = []
        for key in filter(None, names):
            now, before = (each.get(key, _Sum()) for each in sums)
            own_move, surprise = _against_the_rest(now, before, *totals)
            # Among many groups, one is often far off by chance.
            surprise = math.sqrt(max(surprise**2 - 2 * math.log(max(len(names) - 1, 1)), surprise**2 / 4))
            change = now.net - before.net
            is_large = abs(change) >= _LEAST_SHARE * min(abs(self._change), _LEAST_SHARE * totals[1].net)
            if is_large and change and own_move / change >= _LEAST_SHARE:
                name = names[key] or dimension.name_of(key)
                driver = Driver(dimension.name, key, name, now.net, before.net, surprise)
                # A group that moved against the shop is no cause, unless it came or went.
                candidates += [driver] * (change * self._change > 0 or driver.began_or_ended)
        return candidates

    def _whole(self, driver: Driver, first_pass: list[Driver]) -> Driver:
        """Give a driver all its sales, also those that an earlier driver has set aside."""
        if whole := next((each for each in first_pass if each.key == driver.key), None):
            return whole
        dimension = SALES_DIMENSIONS[driver.dimension]
        values = [value for value, key in self._reader.keys_of(dimension).items() if key == driver.key]
        now, before = (self._total(span, {dimension: values}).net for span in self._spans)
        return driver._replace(now=now, before=before)

    def _values_without(self, dimension: Dimension, drivers: list[Driver], filters: Filters) -> list[object]:
        named = {each.key for each in drivers if each.dimension == dimension.name}
        keys = self._reader.keys_of(dimension)
        return [value for value in filters.get(dimension, ["", *keys]) if keys.get(value) not in named]

    def _huge_orders(self) -> Iterator[Driver]:
        orders = [
            Driver("order", key, key, *((net, 0) if span is self._spans[0] else (0, net)))
            for span in self._spans
            for key, net in self._reader.database.execute(*largest_orders_sql(self._filters, span, 2))
        ]
        orders.sort(key=lambda each: -abs(each.change))
        if len(orders) > 2 and orders[0].change * self._change > 0:
            size = abs(orders[0].change)
            if size >= _HUGE * abs(orders[1].change) and 3 * size >= abs(self._change):
                yield orders[0]

    def _usual_swing(self) -> float:
        """Return the standard deviation of such a change: by chance, or as the earlier periods show it."""
        by_chance, (start, end) = (
            math.sqrt(sum(each.variance for each in self._totals)),
            _ends(self._spans[1]),
        )
        sums = [self._totals[1].net]
        for back in range(1, _EARLIER_PERIODS + 1):
            span = TimeRange(start - back * (end - start), end - back * (end - start))
            if not span.start or not self._reader.first_order_at or span.start < self._reader.first_order_at:
                break
            sums.append(self._total(span).net)
        swings = [abs(later - earlier) for later, earlier in pairwise(sums)]
        # Half of a normal distribution lies within 0.6745 standard deviations of its middle.
        return max(by_chance, median(swings) / 0.6745 if len(swings) >= 4 else 0)

    def _total(self, span: TimeRange, more: Filters | None = None) -> _Sum:
        (row,) = self._reader.rows(Query([_NET, SQUARES], (), {**self._filters, **(more or {})}, span))
        return _Sum(row[_NET.name] or 0, row[SQUARES.name])


def _ends(span: TimeRange) -> tuple[datetime, datetime]:
    assert span.start
    assert span.end
    return span.start, span.end


def _against_the_rest(now: _Sum, before: _Sum, all_now: _Sum, all_before: _Sum) -> tuple[float, float]:
    """Return by how much a group moved otherwise than the rest, as an amount and in standard deviations.

    This is the usual test of two proportions: had it moved alike, its share would be the same in both ranges.
    """
    whole, own = all_now.net + all_before.net, now.net + before.net
    if min(all_now.net, all_before.net) <= 0 or not 0 < own < whole:
        return 0, 0
    share_of_now, share = all_now.net / whole, own / whole
    own_variance = now.variance + before.variance
    rest_variance = all_now.variance + all_before.variance - own_variance
    variance = (
        share_of_now * (1 - share_of_now) * ((1 - share) ** 2 * own_variance + share**2 * rest_variance)
    )
    beyond = now.net - share_of_now * own
    return beyond / (1 - share_of_now) / (1 - share), abs(beyond) / math.sqrt(variance)


def _best(by_dimension: dict[Dimension, list[Driver]], least_surprise: float) -> Driver | None:
    """Of a dimension's two groups, each is as surprising as the other. The plainer change is taken."""
    leaders = [
        max(each, key=lambda driver: (round(driver.surprise, 6), driver.began_or_ended, abs(driver.change)))
        for each in by_dimension.values()
        if each
    ]
    bar = max(_ABOUT_AS_WELL * max((each.surprise for each in leaders), default=0), least_surprise)
    return next((each for each in leaders if each.surprise >= bar), None)
