"""Sums by carrier, product and category, stored for blocks of orders so that a long range needs few rows.

Running sums, as in `tallies`, would repeat every product in every row.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from counterhand.snapshots.orders.analytics.tallies import SUMS
from counterhand.snapshots.orders.numbering import PER_SECOND

# How many numbers a block spans: about 2 hours, 36 hours and 24 days. Each is a multiple of the one before.
SIZES = (2**13 * PER_SECOND, 2**17 * PER_SECOND, 2**21 * PER_SECOND)
SIZES_BEFORE_VERSION_3 = (256, 4096, 65_536)
NONE = "(none)"


class Breakdown(NamedTuple):
    """`of_orders` and `of_blocks` both give the table's columns that follow `size` and `start`."""

    table: str
    keys: str
    of_orders: str
    source: str
    of_blocks: str

    def summed(self, numbers: range, sizes: Sequence[int]) -> str:
        """Return SQL that sums these orders from the stored blocks, which have these sizes."""
        pieces = [
            f"SELECT 0, 0, * FROM ({self.orders_between(run.start, run.stop)})"
            if size == 1
            else self._blocks_between(size, run.start, run.stop)
            for size, run in _split_into_blocks(numbers, [1, *sizes])
        ]
        # The first piece is there to name the columns.
        rows = " UNION ALL ".join([f"SELECT * FROM {self.table} WHERE 0", *pieces])
        return f"SELECT {self.of_blocks} FROM ({rows}) GROUP BY {self.keys}"

    def orders_between(self, start: int | str, stop: int | str) -> str:
        """Return SQL that sums single orders. A bound is a number or an SQL expression."""
        return (
            f"SELECT {self.of_orders} {self.source} AND o.number >= {start} AND o.number < {stop} "
            f"GROUP BY {self.keys}"
        )

    def blocks_between(self, size: int, start: str, stop: str) -> str:
        """Return SQL that sums the blocks of one size."""
        return (
            f"SELECT {self.of_blocks} FROM ({self._blocks_between(size, start, stop)}) GROUP BY {self.keys}"
        )

    def _blocks_between(self, size: int, start: int | str, stop: int | str) -> str:
        return f"SELECT * FROM {self.table} WHERE size = {size} AND start >= {start} AND start < {stop}"


def _by_goods(table: str, column: str) -> Breakdown:
    """Build a breakdown of the line items of orders that count as revenue, without tips."""
    return Breakdown(
        table,
        "label, currency",
        f"""coalesce({column}, '{NONE}') AS label, currency, min(name), min(unit), max(unit),
            count(DISTINCT o.number), sum(quantity), coalesce(sum(amount), 0),
            sum(amount - cost), count(*) - count(cost)""",
        """FROM order_rows o CROSS JOIN item_rows i ON i.number = o.number JOIN goods g ON g.id = goods
            WHERE o.revenue IS NOT NULL AND (g.key IS NOT NULL OR g.name IS NULL)""",
        """label, currency, min(name) AS name, min(unit) AS unit, max(last_unit) AS last_unit,
            sum(orders) AS orders, sum(quantity) AS quantity, sum(revenue) AS revenue,
            sum(margin) AS margin, sum(uncosted) AS uncosted""",
    )


BREAKDOWNS = {
    "product": _by_goods("product_blocks", "g.key"),
    "category": _by_goods("category_blocks", "category"),
    "carrier": Breakdown(
        "carrier_blocks",
        "label, currency, status, causes",
        f"coalesce(carrier, '{NONE}') AS label, {SUMS}",
        "FROM order_rows o WHERE 1",
        """label, currency, status, causes, sum(orders), sum(with_total), sum(with_revenue), sum(with_profit),
            sum(ordered), sum(revenue), sum(refunded), sum(profit), sum(unpaid)""",
    ),
}


def _split_into_blocks(numbers: range, sizes: list[int]) -> Iterator[tuple[int, range]]:
    """Cover the range with the largest whole blocks that fit, and single orders at either end."""
    if not numbers:
        return
    *smaller, size = sizes
    whole = range(-(-numbers.start // size) * size, numbers.stop // size * size)
    if whole:
        yield size, whole
    rest = (range(numbers.start, whole.start), range(whole.stop, numbers.stop)) if whole else (numbers,)
    for each in rest:
        yield from _split_into_blocks(each, smaller)
