"""Counts and sums of whole orders in a range: in total, or by day, month, carrier, product or category."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import tzinfo
from itertools import groupby
from sqlite3 import Row
from typing import Any, Literal, NamedTuple

from counterhand.core.periods import TimeRange
from counterhand.snapshots.orders.model import NONE, causes_in
from counterhand.snapshots.orders.queries import created_in
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.sales.calendar import key_function

GroupBy = Literal["day", "month", "product", "category", "carrier"]

MAX_DATES = 100
MAX_GROUPS = 50

_MEASURES = {
    "orders": "count(*)",
    "with_total": "count(total)",
    "with_revenue": "count(revenue)",
    "with_profit": "count(profit)",
    "ordered": "sum(total)",
    "revenue": "sum(revenue)",
    "refunded": "sum(refunded)",
    "profit": "sum(profit)",
    "unpaid": "sum(unpaid)",
}


class Tally:
    """By currency: each of the measures above, and the number of orders with each status and each cause."""

    def __init__(self, rows: Iterable[Any]) -> None:
        """A row is a group's key, a currency, a status, the bits of its causes, and then the measures."""
        self._by_currency: dict[str, Counter[str]] = defaultdict(Counter)
        for _, currency, status, causes, *sums in rows:
            counts = self._by_currency[currency]
            counts.update(dict.fromkeys([f"status:{status}", *causes_in(causes)], sums[0]))
            counts.update({name: value or 0 for name, value in zip(_MEASURES, sums, strict=True)})

    def count(self, measure: str) -> int:
        """Sum a count across currencies. Never use this for money."""
        return sum(counts[measure] for counts in self._by_currency.values())

    def currencies(self) -> list[tuple[str, Counter[str]]]:
        """Return the currencies that have orders, the most common first."""
        return sorted(self._by_currency.items(), key=lambda pair: (-pair[1]["orders"], pair[0]))


class OrderGroup(NamedTuple):
    key: str
    currency: str
    counts: Counter[str]


def tally_of(reader: OrdersReader, span: TimeRange) -> Tally:
    return _tallies(reader, span, "''").get("", Tally(()))


def by_date(
    reader: OrdersReader, span: TimeRange, unit: Literal["day", "month"], zone: tzinfo
) -> tuple[list[OrderGroup], int]:
    """The latest days or months that have orders, oldest first, and how many there are in all."""
    reader.database.create_function("calendar_key", 1, key_function(unit, zone))
    key = f"iif(created_at IS NULL, '{NONE}', calendar_key(created_at / 900))"
    tallies = list(_tallies(reader, span, key).items())
    groups = _groups(tallies[-MAX_DATES:])
    return groups, len(groups) + len(tallies[:-MAX_DATES])


def by_carrier(reader: OrdersReader, span: TimeRange) -> tuple[list[OrderGroup], int]:
    """The carriers with the most orders first. An order counts for the carrier of its latest shipment."""
    groups = _groups(_tallies(reader, span, f"coalesce(carrier, '{NONE}')").items())
    groups.sort(key=lambda group: -group.counts["orders"])
    return groups[:MAX_GROUPS], len(groups)


def by_goods(
    reader: OrdersReader, span: TimeRange, of: Literal["product", "category"]
) -> tuple[list[Row], int]:
    """Sum the line items of orders that count as revenue, the highest revenue first in each currency.

    Tips, which have a name but no key, are left out.
    """
    rows = reader.database.execute(
        f"""
        SELECT *, count(*) OVER () AS groups,
            row_number() OVER (PARTITION BY currency ORDER BY revenue DESC, key) AS place
        FROM (
            SELECT coalesce({"g.key" if of == "product" else "category"}, '{NONE}') AS key, currency,
                min(name) AS name, min(unit) AS unit, min(unit) = max(unit) AS has_one_unit,
                count(DISTINCT o.number) AS orders, sum(quantity) AS quantity,
                coalesce(sum(amount), 0) AS revenue,
                iif(count(cost) = count(*), sum(amount - cost), NULL) AS profit
            FROM order_rows o CROSS JOIN item_rows i ON i.number = o.number JOIN goods g ON g.id = goods
            WHERE {created_in(span)} AND o.revenue IS NOT NULL AND (g.key IS NOT NULL OR g.name IS NULL)
            GROUP BY 1, currency
        )
        ORDER BY place, currency LIMIT {MAX_GROUPS}
        """
    ).fetchall()
    return rows, rows[0]["groups"] if rows else 0


def _tallies(reader: OrdersReader, span: TimeRange, key: str) -> dict[str, Tally]:
    """Return a tally for each value of the SQL expression `key`, in ascending order."""
    rows = reader.database.execute(f"""
        SELECT {key}, currency, status, causes, {", ".join(_MEASURES.values())}
        FROM order_rows o WHERE {created_in(span)} GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4
    """)
    return {value: Tally(group) for value, group in groupby(rows, key=lambda row: row[0])}


def _groups(tallies: Iterable[tuple[str, Tally]]) -> list[OrderGroup]:
    return [OrderGroup(key, *pair) for key, tally in tallies for pair in tally.currencies()]
