"""Finding the orders whose rows are out of date though their records are not: by the clock, or by stock."""

import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta

from counterhand.ingest.orders.history.batches import SoldItem
from counterhand.ingest.orders.history.rules import BuildRules
from counterhand.ingest.orders.model import REVERSED_STATUSES, Coverage, Item
from counterhand.ingest.orders.signals import STOCK_EVIDENCE_MAX_AGE

_REVERSED = (
    f"SELECT created_at FROM order_rows WHERE created_at BETWEEN ? AND ? AND +status IN {REVERSED_STATUSES}"
)
_CREATED = "SELECT created_at FROM order_rows WHERE created_at BETWEEN ? AND ?"
_LAST_MOVED = """
    SELECT created_at FROM shipment_rows s CROSS JOIN order_rows o USING (number)
    WHERE updated_at BETWEEN ? AND ? AND o.status = 'shipped'
"""
_FOR_EVER = 2**62


def outdated_times(
    snapshot: sqlite3.Connection, before: BuildRules, after: BuildRules, sold: Iterable[SoldItem]
) -> set[int | None] | None:
    """Return the creation times of such orders. None means that any order may be, as when a cost changes."""
    times: set[int | None] = set()
    for part, old in before.coverages.items():
        new = after.coverages[part]
        if replace(new, as_of=old.as_of) != old:
            return None
        if new.as_of != old.as_of:
            times.update(_overtaken(snapshot, old, new, after.stuck_after_days))
    restocked = set()
    for line in sold if _may_link_otherwise(before, after) else ():
        if line.part in before.parts:
            (was, was_sold_out), (now, is_sold_out) = _linked(line, before), _linked(line, after)
            if was != now:
                return None
            if was_sold_out != is_sold_out:
                restocked.add(line.part)
    for part in restocked:
        since = (after.coverages[part].as_of - STOCK_EVIDENCE_MAX_AGE).timestamp() - 1
        times.update(time for (time,) in snapshot.execute(_REVERSED, [since, _FOR_EVER]))
    return times


def _overtaken(
    snapshot: sqlite3.Connection, old: Coverage, new: Coverage, stuck_after_days: int
) -> Iterator[int | None]:
    """For each rule about age, yield the orders that reached that age between the two times."""
    ages = {_LAST_MOVED: timedelta(days=stuck_after_days), _REVERSED: STOCK_EVIDENCE_MAX_AGE}
    if new.event_log_days:
        ages[_CREATED] = timedelta(days=new.event_log_days)
    for query, age in ages.items():
        start, stop = sorted((coverage.as_of - age).timestamp() for coverage in (old, new))
        # The rows' times are whole seconds.
        yield from (time for (time,) in snapshot.execute(query, [start - 1, stop + 1]))


def _may_link_otherwise(before: BuildRules, after: BuildRules) -> bool:
    return before.listed is not after.listed or before.unlinked != after.unlinked & before.parts.keys()


def _linked(line: SoldItem, rules: BuildRules) -> tuple[object, bool]:
    """Return what the line's rows take from the list, and whether its product is sold out."""
    rules.link(item := Item(line.product, None, None, line.unit_cost), line.currency, line.part)
    product = item.product
    named = (product.sku, product.name, product.category, product.unit, product.listed_id)
    return (named if product.listed_id else product, item.unit_cost), product.is_sold_out
