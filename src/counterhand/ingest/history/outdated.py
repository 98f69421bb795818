"""Finding the orders whose rows are out of date though their copies are not: by the clock, stock or costs."""

import json
import sqlite3
from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec.json import Decoder

from counterhand.ingest.history.products import Products, Sold
from counterhand.ingest.history.store import History
from counterhand.ingest.orders.model import REVERSED_STATUSES, Coverage
from counterhand.ingest.orders.signals import STOCK_EVIDENCE_MAX_AGE

SOLD = Decoder(Sold)

_CREATED = "SELECT number FROM order_rows WHERE created_at BETWEEN ? AND ?"
_REVERSED = f"{_CREATED} AND status IN {REVERSED_STATUSES}"
_LAST_MOVED = """
    SELECT number FROM order_rows o CROSS JOIN shipment_rows USING (number)
    WHERE updated_at BETWEEN ? AND ? AND o.status = 'shipped'
"""
_REVERSED_WITH_GOODS = f"""
    SELECT number FROM order_rows CROSS JOIN item_rows USING (number)
    WHERE status IN {REVERSED_STATUSES} AND goods IN (SELECT value FROM json_each(?))
"""
_UNCOSTED_GOODS = (
    "SELECT number FROM item_rows WHERE cost IS NULL AND goods IN (SELECT value FROM json_each(?))"
)


def outdated_keys(
    snapshot: sqlite3.Connection, history: History, products: Products, stuck_after_days: int
) -> set[str]:
    """`snapshot` is the earlier one, with its `build` database attached."""
    parts, queries = history.parts_of(), list[tuple[str, list[object]]]()
    for number, earlier in history.changes.earlier_times.items():
        queries += _overtaken(earlier, parts[number][1].coverage, stuck_after_days)
    if history.changes.has_new_products:
        restocked, costed = [], []
        for goods, record, was_sold_out, had_cost in snapshot.execute("SELECT * FROM build.goods"):
            is_sold_out, has_cost = listed_state(products, SOLD.decode(record))
            restocked += [goods] * (is_sold_out != was_sold_out)
            costed += [goods] * (has_cost and not had_cost)
        queries += [(_REVERSED_WITH_GOODS, [json.dumps(restocked)])] * bool(restocked)
        queries += [(_UNCOSTED_GOODS, [json.dumps(costed)])] * bool(costed)
    return {
        key
        for query, values in queries
        for (key,) in snapshot.execute(f"SELECT key FROM build.orders WHERE number IN ({query})", values)
    }


def listed_state(products: Products, sold: Sold) -> tuple[bool, bool]:
    """Return whether the goods are sold out, and whether any list has a cost for them."""
    listed = products.find(sold)
    return bool(listed and listed.is_sold_out), products.has_cost(sold)


def _overtaken(
    earlier: datetime, coverage: Coverage, stuck_after_days: int
) -> Iterator[tuple[str, list[object]]]:
    """For each rule about age, yield a query for the orders that have reached that age since `earlier`."""
    ages = {_LAST_MOVED: timedelta(days=stuck_after_days), _REVERSED: STOCK_EVIDENCE_MAX_AGE}
    if coverage.event_log_days:
        ages[_CREATED] = timedelta(days=coverage.event_log_days)
    for query, age in ages.items():
        start, stop = sorted((time - age).timestamp() for time in (earlier, coverage.as_of))
        # The rows' times are whole seconds.
        yield query, [start - 1, stop + 1]
