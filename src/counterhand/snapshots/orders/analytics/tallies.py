"""Counts and sums over a range of orders in constant time, using stored prefix sums."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Self

from counterhand.snapshots.orders.model import CAUSES, Cause

# Grouped by `currency, status, causes`, these are the rows that `Tally.of` takes.
SUMS = """
    currency, status, causes, count(*), count(total), count(revenue), count(profit),
    sum(total), sum(revenue), sum(refunded), sum(profit), sum(unpaid)
"""
_MEASURES = (
    *("orders", "with_total", "with_revenue", "with_profit"),
    *("ordered", "revenue", "refunded", "profit", "unpaid"),
)


def causes_in(bits: int) -> list[Cause]:
    return [cause for position, cause in enumerate(CAUSES) if bits >> position & 1]


def cause_bits(causes: Iterable[Cause]) -> int:
    return sum(1 << CAUSES.index(cause) for cause in causes)


class Tally:
    """By currency: each of the measures above, and the number of orders with each status and each cause."""

    def __init__(self) -> None:
        self.by_currency: dict[str, Counter[str]] = {}

    @classmethod
    def of(cls, rows: Iterable[Any]) -> Self:
        tally = cls()
        for currency, status, causes, *sums in rows:
            counts = dict.fromkeys([f"status:{status}", *causes_in(causes)], sums[0])
            counts.update(zip(_MEASURES, (value or 0 for value in sums), strict=True))
            tally.add({currency: counts})
        return tally

    def add(self, by_currency: Mapping[str, Mapping[str, int]], sign: int = 1) -> Self:
        for currency, counts in by_currency.items():
            if (own := self.by_currency.get(currency)) is None:
                own = self.by_currency[currency] = Counter()
            for measure, value in counts.items():
                own[measure] = own.get(measure, 0) + sign * value
        return self

    def count(self, measure: str) -> int:
        """Sum a count across currencies. Never use this for money."""
        return sum(counts[measure] for counts in self.by_currency.values())

    def currencies(self) -> list[tuple[str, Counter[str]]]:
        """Return the currencies that have orders, the most common first."""
        used = [(currency, counts) for currency, counts in self.by_currency.items() if counts["orders"]]
        return sorted(used, key=lambda pair: (-pair[1]["orders"], pair[0]))


def tally_between(database: sqlite3.Connection, numbers: range, *, has_periods: bool) -> Tally:
    before = _before(database, numbers.start, has_periods)
    return _before(database, numbers.stop, has_periods).add(before.by_currency, -1)


def _before(database: sqlite3.Connection, number: int, has_periods: bool) -> Tally:
    tally, start = Tally(), 0
    for table in ("period_tallies", "running_tallies") if has_periods else ("running_tallies",):
        query = f"SELECT number, tally FROM {table} WHERE number <= ? ORDER BY number DESC LIMIT 1"
        for start, stored in database.execute(query, [number]):  # noqa: B007 - the last start is used below
            tally.add(json.loads(stored))
    return tally.add(tally_of_rows(database, range(start, number)).by_currency)


def tally_of_rows(database: sqlite3.Connection, numbers: range) -> Tally:
    query = (
        f"SELECT {SUMS} FROM order_rows WHERE number >= ? AND number < ? GROUP BY currency, status, causes"
    )
    return Tally.of(database.execute(query, [numbers.start, numbers.stop]))
