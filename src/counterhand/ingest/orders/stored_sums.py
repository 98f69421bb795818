"""Writing the sums that let a summary of any range read only a few rows."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from msgspec.json import encode

from counterhand.snapshots.orders.analytics import blocks
from counterhand.snapshots.orders.analytics.tallies import Tally, tally_of_rows

# The number of orders between two running tallies.
_STRIDE = 32


def store_sums(database: sqlite3.Connection, numbers: Iterable[int]) -> Tally:
    """Sum anew the blocks and periods that these numbers are in. Return the tally of all orders."""
    starts, smaller, period = set(numbers), 0, blocks.SIZES[1]
    # Smallest blocks first, since each is summed from the smaller ones.
    for size in blocks.SIZES:
        starts = {number - number % size for number in starts}
        spans = [{"start": start, "stop": start + size} for start in sorted(starts)]
        for breakdown in blocks.BREAKDOWNS.values():
            sums = (
                breakdown.blocks_between(smaller, ":start", ":stop")
                if smaller
                else breakdown.orders_between(":start", ":stop")
            )
            table = breakdown.table
            database.executemany(f"DELETE FROM {table} WHERE size = {size} AND start = :start", spans)
            database.executemany(f"INSERT INTO {table} SELECT {size}, :start, * FROM ({sums})", spans)
        if size == period:
            database.executemany(
                "DELETE FROM running_tallies WHERE number >= :start AND number < :stop", spans
            )
            for start in sorted(starts):
                rows = _running_tallies(database, range(start, start + size))
                database.executemany("INSERT INTO running_tallies VALUES (?, ?)", rows)
        smaller = size
    return _store_period_tallies(database, period)


def _running_tallies(database: sqlite3.Connection, period: range) -> Iterator[tuple[int, str]]:
    query = "SELECT number FROM order_rows WHERE number >= ? AND number < ?"
    if numbers := [number for (number,) in database.execute(query, [period.start, period.stop])]:
        running = Tally()
        yield period.start, _as_json(running)
        for start, stop in pairwise([period.start, *numbers[_STRIDE::_STRIDE]]):
            yield stop, _as_json(running.add(tally_of_rows(database, range(start, stop)).by_currency))


def _store_period_tallies(database: sqlite3.Connection, period: int) -> Tally:
    database.execute("DELETE FROM period_tallies")
    rows = database.execute(
        """
        SELECT start, currency, status, causes, sum(orders), sum(with_total), sum(with_revenue),
            sum(with_profit), sum(ordered), sum(revenue), sum(refunded), sum(profit), sum(unpaid)
        FROM carrier_blocks WHERE size = ? GROUP BY start, currency, status, causes ORDER BY start
        """,
        [period],
    )
    running = Tally()
    for start, sums in groupby(rows, key=lambda row: row[0]):
        database.execute("INSERT INTO period_tallies VALUES (?, ?)", [start, _as_json(running)])
        running.add(Tally.of(row[1:] for row in sums).by_currency)
    return running


def _as_json(tally: Tally) -> str:
    return encode(tally.by_currency).decode()
