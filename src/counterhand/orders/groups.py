"""A summary's breakdowns: whole orders by day, month or carrier, and lines by product or category."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from itertools import groupby
from sqlite3 import Row
from typing import Literal, NamedTuple

from counterhand.core.periods import day_start
from counterhand.orders.book import OrderBook
from counterhand.orders.tallies import SUMS, Tally, tally_between

GroupBy = Literal["day", "month", "product", "category", "carrier"]

MOST_DATES = 100
MOST_GROUPS = 50
NONE = "(none)"


class OrderGroup(NamedTuple):
    key: str
    currency: str
    counts: Counter[str]


def by_date(
    book: OrderBook, numbers: range, unit: Literal["day", "month"], zone: tzinfo
) -> tuple[list[OrderGroup], int]:
    """The latest days or months that have orders, oldest first, and how many there are in all."""
    runs = list(_dated_runs(book, numbers, unit, zone))
    groups = [
        OrderGroup(key, currency, counts)
        for key, run in reversed(runs[:MOST_DATES])
        for currency, counts in tally_between(book.database, run).currencies()
    ]
    return groups, len(groups) + len(runs[MOST_DATES:])


def by_carrier(book: OrderBook, numbers: range) -> tuple[list[OrderGroup], int]:
    """The carriers with the most orders first. An order counts for the carrier of its latest shipment."""
    rows = book.database.execute(
        f"""SELECT carrier, {SUMS} FROM order_rows WHERE number >= ? AND number < ?
        GROUP BY carrier, currency, status, causes ORDER BY carrier""",
        [numbers.start, numbers.stop],
    )
    groups = [
        OrderGroup(carrier or NONE, currency, counts)
        for carrier, sums in groupby(rows, key=lambda row: row[0])
        for currency, counts in Tally.of(row[1:] for row in sums).currencies()
    ]
    groups.sort(key=lambda group: -group.counts["orders"])
    return groups[:MOST_GROUPS], len(groups)


def by_goods(book: OrderBook, numbers: range, of: Literal["product", "category"]) -> tuple[list[Row], int]:
    """The lines of the orders that count as revenue, the best selling first within each currency."""
    rows = book.database.execute(
        f"""
        SELECT *, count(*) OVER () AS groups,
            row_number() OVER (PARTITION BY currency ORDER BY revenue DESC, key) AS place
        FROM (
            SELECT coalesce({"g.key" if of == "product" else "category"}, :none) AS key, currency,
                min(name) AS name, min(unit) AS unit, min(unit) = max(unit) AS has_one_unit,
                count(DISTINCT o.number) AS orders, sum(quantity) AS quantity,
                coalesce(sum(amount), 0) AS revenue,
                CASE WHEN count(cost) = count(*) THEN sum(amount - cost) END AS profit
            FROM order_rows o CROSS JOIN item_rows i ON i.number = o.number JOIN goods g ON g.id = goods
            WHERE o.number >= :start AND o.number < :stop AND o.revenue IS NOT NULL
            GROUP BY 1, currency
        )
        ORDER BY place, currency LIMIT :most
        """,
        {"start": numbers.start, "stop": numbers.stop, "none": NONE, "most": MOST_GROUPS},
    ).fetchall()
    return rows, rows[0]["groups"] if rows else 0


def _dated_runs(book: OrderBook, numbers: range, unit: str, zone: tzinfo) -> Iterator[tuple[str, range]]:
    """Each day or month with its orders, latest first. Idle days cost nothing, since it steps by orders."""
    stop = numbers.stop
    while stop > numbers.start:
        created_at = book.value("SELECT created_at FROM order_rows WHERE number = ?", stop - 1)
        if created_at is None:
            yield NONE, range(numbers.start, stop)
            return
        day = datetime.fromtimestamp(created_at, UTC).astimezone(zone).date()
        first = day.replace(day=1) if unit == "month" else day
        start = max(numbers.start, min(stop - 1, book.first_from(day_start(first, zone))))
        yield f"{day:%Y-%m}" if unit == "month" else day.isoformat(), range(start, stop)
        stop = start
