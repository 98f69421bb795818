"""A summary's breakdowns: whole orders by day, month or carrier, and lines by product or category."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from itertools import groupby
from sqlite3 import Row
from typing import Literal, NamedTuple

from counterhand.core.periods import day_start
from counterhand.snapshots.orders.analytics.blocks import BREAKDOWNS, NONE
from counterhand.snapshots.orders.analytics.tallies import Tally
from counterhand.snapshots.orders.reader import OrdersReader

GroupBy = Literal["day", "month", "product", "category", "carrier"]

MAX_DATES = 100
MAX_GROUPS = 50


class OrderGroup(NamedTuple):
    key: str
    currency: str
    counts: Counter[str]


def by_date(
    reader: OrdersReader, numbers: range, unit: Literal["day", "month"], zone: tzinfo
) -> tuple[list[OrderGroup], int]:
    """The latest days or months that have orders, oldest first, and how many there are in all."""
    runs = list(_dated_runs(reader, numbers, unit, zone))
    groups = [
        OrderGroup(key, currency, counts)
        for key, run in reversed(runs[:MAX_DATES])
        for currency, counts in reader.tally(run).currencies()
    ]
    return groups, len(groups) + len(runs[MAX_DATES:])


def by_carrier(reader: OrdersReader, numbers: range) -> tuple[list[OrderGroup], int]:
    """The carriers with the most orders first. An order counts for the carrier of its latest shipment."""
    rows = reader.database.execute(
        f"{BREAKDOWNS['carrier'].summed(numbers, reader.block_sizes)} ORDER BY label"
    )
    groups = [
        OrderGroup(carrier, currency, counts)
        for carrier, sums in groupby(rows, key=lambda row: row[0])
        for currency, counts in Tally.of(row[1:] for row in sums).currencies()
    ]
    groups.sort(key=lambda group: -group.counts["orders"])
    return groups[:MAX_GROUPS], len(groups)


def by_goods(
    reader: OrdersReader, numbers: range, of: Literal["product", "category"]
) -> tuple[list[Row], int]:
    """Sum the line items of orders that count as revenue, the highest revenue first in each currency."""
    rows = reader.database.execute(
        f"""
        SELECT *, label AS key, unit = last_unit AS has_one_unit,
            CASE WHEN NOT uncosted THEN margin END AS profit, count(*) OVER () AS groups,
            row_number() OVER (PARTITION BY currency ORDER BY revenue DESC, label) AS place
        FROM ({BREAKDOWNS[of].summed(numbers, reader.block_sizes)})
        ORDER BY place, currency LIMIT {MAX_GROUPS}
        """
    ).fetchall()
    return rows, rows[0]["groups"] if rows else 0


def _dated_runs(reader: OrdersReader, numbers: range, unit: str, zone: tzinfo) -> Iterator[tuple[str, range]]:
    """Yield each day or month with its range of orders, latest first. Empty days are skipped at no cost."""
    stop = numbers.stop
    query = """
        SELECT number, created_at FROM order_rows WHERE number >= ? AND number < ?
        ORDER BY number DESC LIMIT 1
    """
    while latest := reader.database.execute(query, [numbers.start, stop]).fetchone():
        number, created_at = latest
        if created_at is None:
            yield NONE, range(numbers.start, stop)
            return
        day = datetime.fromtimestamp(created_at, UTC).astimezone(zone).date()
        first = day.replace(day=1) if unit == "month" else day
        start = max(numbers.start, min(number, reader.first_number_at_or_after(day_start(first, zone))))
        yield f"{day:%Y-%m}" if unit == "month" else day.isoformat(), range(start, stop)
        stop = start
