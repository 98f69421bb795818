"""Turning figures, dimensions, filters and a range into SQL. No other part of a report knows the engine."""

import json
import math
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from statistics import median
from typing import Any

from counterhand.core.periods import TimeRange, day_start
from counterhand.snapshots.orders.metrics.definitions import (
    CALENDAR,
    CURRENCY,
    ORDER_DIMENSIONS,
    ORDER_FIGURES,
    PERIODS,
    VARIANT_ID,
    Dimension,
    Figure,
    Grain,
)
from counterhand.snapshots.orders.storage import AMOUNTS_OF_ORDERS, NO_TIME

Filters = Mapping[Dimension, Sequence[Any]]

# A range that holds no sale.
NEVER = TimeRange(datetime.min.replace(tzinfo=UTC), datetime.min.replace(tzinfo=UTC))

_SHARED = (*AMOUNTS_OF_ORDERS, "fees")
_LINES = "variants v CROSS JOIN goods g ON g.variant = v.id CROSS JOIN ledger_lines e ON e.goods = g.id"
_ITEMS = "order_rows e CROSS JOIN item_rows USING (number) JOIN goods g ON g.id = goods"
# A tip or a gift card has a name but no key.
_IS_SOLD_ITEM = "e.revenue NOT NULL AND (g.key NOT NULL OR g.name IS NULL)"
_MOVED_ANYTHING = "total(e.units) OR sum(e.gross) OR sum(e.discounts) OR sum(e.returns) OR sum(e.profit)"
_IN_DAILY_ORDERS = {*PERIODS.values(), CURRENCY, ORDER_DIMENSIONS["carrier"]}


@dataclass(frozen=True)
class Query:
    """A row of its result has each figure by its name, and for each dimension `NAME_key` and `NAME_name`."""

    figures: Sequence[Figure]
    dimensions: Sequence[Dimension] = ()
    filters: Filters = field(default_factory=dict)
    span: TimeRange = field(default_factory=TimeRange)


def sql_of(query: Query, zone: tzinfo) -> tuple[str, dict[str, object]]:
    """Return the statement and its parameters."""
    used = {*query.dimensions, *query.filters}
    figure_grains, dimension_grains = ({each.grain for each in some} for some in (query.figures, used))
    grains, figures = figure_grains | dimension_grains, {each.name: each.sql for each in query.figures}
    time = "created_at" if grains & {"order", "item"} else "time"
    times = in_range(time, query.span)
    conditions = [*_filtering(query.filters), times]
    if "item" in grains:
        tables = _ITEMS
        conditions.append(_IS_SOLD_ITEM)
    elif "order" in grains and used <= _IN_DAILY_ORDERS:
        tables, figures = f"({_whole_days_and_ends(query.span, zone)}) e", {n: f"sum({n})" for n in figures}
    elif "order" in grains:
        tables = "order_rows e"
    elif "line" not in dimension_grains:
        tables = "ledger_orders e"
    elif "entry" in figure_grains:
        tables = f"({_parts_of_entries(query)}) e CROSS JOIN variants v ON v.id = e.variant"
        conditions = [each for each in conditions if each not in _filtering(query.filters, "line")]
    else:
        tables = _LINES
        if any(each.grain == "entry" for each in query.dimensions):
            tables += " CROSS JOIN ledger_orders USING (time, number, part)"
        elif of_entries := _filtering(query.filters, "entry"):
            # A set of the orders' numbers takes half the time of a join.
            entries = f"SELECT number FROM ledger_orders WHERE {' AND '.join([*of_entries, times])}"
            conditions = [each for each in conditions if each not in of_entries] + [f"number IN ({entries})"]
        figures = {each.name: each.sql_over_lines or each.sql for each in query.figures}
    columns = [f'{sql} AS "{name}"' for name, sql in figures.items()]
    for each in query.dimensions:
        key = each.key_sql or each.sql
        columns += [f'{key} AS "{each.name}_key"', f'{each.name_sql or "NULL"} AS "{each.name}_name"']
    statement = f"SELECT {', '.join(columns)}\nFROM {tables}\nWHERE {' AND '.join(conditions)}"
    if query.dimensions:
        statement += f"\nGROUP BY {', '.join(each.sql for each in query.dimensions)}"
    if any(each.grain == "line" and each is not VARIANT_ID for each in query.dimensions):
        statement += f"\nHAVING {_MOVED_ANYTHING}"
    return statement.format(time=time), _parameters(query.filters)


def values_sql(dimension: Dimension) -> str:
    """Return the statement for each of the dimension's values beside its key, the commonest first."""
    table = {"line": "variants v", "entry": "ledger_orders e", "order": "order_rows e"}[dimension.grain]
    return (
        f"SELECT {dimension.sql}, {dimension.key_sql or dimension.sql} FROM {table} "
        f"WHERE {dimension.sql} != '' GROUP BY 1 ORDER BY count(*) DESC, 2"
    )


def largest_orders_sql(filters: Filters, span: TimeRange, count: int) -> tuple[str, dict[str, object]]:
    """Return the statement for the IDs and net sales of the largest orders. No filter may be about goods."""
    conditions = " AND ".join([*_filtering(filters), in_range("time", span), "is_order"])
    return (
        f"""SELECT id, net FROM (
            SELECT number, gross - ifnull(discounts, 0) - returns AS net FROM ledger_orders e
            WHERE {conditions} ORDER BY net DESC LIMIT {count}
        ) JOIN order_rows USING (number)""",
        _parameters(filters),
    )


def variants_sql(filters: Filters) -> tuple[str, dict[str, object]]:
    """Return the statement for the variants that pass those of the filters that are about goods."""
    conditions = " AND ".join(_filtering(filters, "line")) or "TRUE"
    return f"SELECT * FROM variants v WHERE {conditions}", _parameters(filters)


def in_range(column: str, span: TimeRange) -> str:
    """Return the condition that the time is in the range. Only a range with no bounds has undated rows."""
    if not span.start and not span.end:
        return "TRUE"
    start = math.ceil(span.start.timestamp()) if span.start else NO_TIME + 1
    return f"{column} >= {start}" + (f" AND {column} < {math.ceil(span.end.timestamp())}" if span.end else "")


def add_functions(database: sqlite3.Connection, zone: tzinfo, first_weekday: int = 0) -> None:
    """Give the connection the functions that the definitions name: a median, and the calendar's units."""
    database.create_function("median_of", 1, lambda listed: listed and median(json.loads(f"[{listed}]")))

    def of_quarter_hours(key_at: Callable[[datetime, int], str]) -> Callable[[int | None], str]:
        return lru_cache(maxsize=2**16)(
            lambda at: (
                ""
                if at is None or at < NO_TIME // 1000
                else key_at(datetime.fromtimestamp(at * 900, zone), first_weekday)
            )
        )

    for name, each in CALENDAR.items():
        assert each.key_at
        database.create_function(f"{name}_of", 1, of_quarter_hours(each.key_at), deterministic=True)


def sum_up_days(database: sqlite3.Connection, schema: str = "main") -> None:
    """Make `daily_orders`, the one stored rollup: every figure of whole orders, by the shop's days."""
    database.execute(f"DROP TABLE IF EXISTS {schema}.daily_orders")
    database.execute(f"CREATE TABLE {schema}.daily_orders AS {_daily_orders(TimeRange())}")


def _daily_orders(span: TimeRange) -> str:
    figures = ", ".join(f"{each.sql} AS {name}" for name, each in ORDER_FIGURES.items())
    return f"""
        SELECT min(created_at) AS created_at, currency, carrier, {figures} FROM order_rows e
        WHERE {in_range("created_at", span)} GROUP BY day_of(created_at / 900), currency, carrier"""


def _whole_days_and_ends(span: TimeRange, zone: tzinfo) -> str:
    """The range's whole days are read from `daily_orders`, and the hours before and after are summed now."""
    start, end = span.start, span.end
    first = start and day_start(
        (start - timedelta(microseconds=1)).astimezone(zone).date() + timedelta(1), zone
    )
    last = end and day_start(end.astimezone(zone).date(), zone)
    if first and last and first >= last:
        return _daily_orders(span)
    ends = [TimeRange(start, first)] * (start != first) + [TimeRange(last, end)] * (last != end)
    stored = f"SELECT * FROM daily_orders WHERE {in_range('created_at', TimeRange(first, last))}"
    return " UNION ALL ".join([stored, *map(_daily_orders, ends)])


def _parts_of_entries(query: Query) -> str:
    """Return rows like those of `ledger_orders`, but each for only the lines of one group of goods.

    Such a part has its share of what belongs to no line, by its net sales or else its gross sales.
    """
    goods = [each.sql for each in query.dimensions if each.grain == "line"]
    conditions = [*_filtering(query.filters, "line"), in_range("time", query.span)]
    net, so_far = "l.gross - ifnull(l.discounts, 0) - l.returns", ""

    def share(name: str, net: str, gross: str) -> str:
        whole = "o.gross - ifnull(o.discounts, 0) - o.returns"
        return f"iif({name}, round({name} * coalesce(({net}) / ({whole}), ({gross}) / o.gross, 0)), {name})"

    shares = {name: share(name, net, "l.gross") for name in _SHARED}
    if goods:
        # What is rounded is the running sum over an entry's parts, so that they add up to the entry.
        over = "OVER (PARTITION BY time, number, part ORDER BY min(v.id))"
        so_far = f""",
                sum(total(gross - returns) - total(discounts)) {over} AS nets,
                sum(total(gross)) {over} AS grosses"""
        shares = {
            name: f"{share(name, 'nets', 'grosses')} - {share(name, f'nets - ({net})', 'grosses - l.gross')}"
            for name in _SHARED
        }
    # Where two columns have one name, SQLite gives it to the first. So `o.*` adds only the entry's labels.
    return f"""
        SELECT l.*, {", ".join(f"{sql} AS {name}" for name, sql in shares.items())}, 0 AS gift_cards, o.*
        FROM (
            SELECT time, number, part, min(v.id) AS variant, max(is_order) AS is_order, total(units) AS units,
                total(gross) AS gross, sum(discounts) AS discounts, sum(returns) AS returns,
                sum(profit) AS profit, sum(costed) AS costed{so_far}
            FROM {_LINES} WHERE {" AND ".join(conditions)}
            GROUP BY {", ".join(["time", "number", "part", *goods])}
        ) l CROSS JOIN ledger_orders o USING (time, number, part)"""


def _filtering(filters: Filters, only: Grain | None = None) -> list[str]:
    conditions = []
    for each in (each for each in filters if only in (None, each.grain)):
        values = (
            f"(:{each.name})" if len(filters[each]) == 1 else f"(SELECT value FROM json_each(:{each.name}))"
        )
        conditions.append(each.filter_sql.format(values=values) or f"{each.sql} IN {values}")
    return conditions


def _parameters(filters: Filters) -> dict[str, object]:
    return {
        each.name: values[0] if len(values) == 1 else json.dumps(values) for each, values in filters.items()
    }
