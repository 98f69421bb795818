"""The ledger's sums for a range, in total and by group. Each is for one currency, and null if empty."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import tzinfo
from sqlite3 import Row
from typing import Literal, get_args

from counterhand.core.periods import TimeRange
from counterhand.core.text import lookup_key
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.sales.calendar import CalendarUnit, key_function
from counterhand.snapshots.orders.storage import NO_TIME

GoodsUnit = Literal["product", "variant", "category"]
SalesGroupBy = Literal[CalendarUnit, GoodsUnit, "country", "channel", "promo_code", "customer_type"]

_SUMS = """sum(e.units) AS units, sum(e.gross) AS gross, sum(e.discounts) AS discounts,
    sum(e.returns) AS returns, sum(e.profit) AS profit"""
# Subtracting the few lines with no cost is quicker than summing the others.
_COSTED = """iif(sum(e.profit) IS NULL, NULL, sum(e.gross) - sum(e.discounts) - sum(e.returns)
    - coalesce(sum(e.gross - e.discounts - e.returns) FILTER (WHERE e.profit IS NULL), 0)) AS costed"""
_IN_RANGE = "e.time >= :start AND e.time < :stop AND e.currency = :currency"
_SHARE = "coalesce(l.net / o.whole, 1.0 * l.gross / o.gross, 0)"
# The sales and returns of orders, counting only some variants. These get their share of the other amounts.
_PARTS_OF_ORDERS = f"""(
    SELECT time, number, part, currency, country, channel, promo_code, is_repeat, has_refund,
        l.is_order, l.units, l.gross, l.discounts, l.returns, l.profit, l.costed,
        round(shipping * {_SHARE}) AS shipping, round(tax * {_SHARE}) AS tax,
        round(tips * {_SHARE}) AS tips
    FROM (
        SELECT time, number, part, max(is_order) AS is_order, {_SUMS}, {_COSTED},
            total(gross - discounts - returns) AS net
        FROM goods g CROSS JOIN ledger_lines e ON e.goods = g.id
        WHERE variant IN (SELECT value FROM json_each(:variants)) AND {_IN_RANGE}
        GROUP BY time, number, part
    ) l
    CROSS JOIN (SELECT *, gross - discounts - returns AS whole FROM ledger_orders) o
        USING (time, number, part)
)"""
# The ledger holds these labels as keys of the table `spellings`.
_SPELLED = ("channel", "promo_code")
_GOODS_COLUMNS = {
    "product": ("product", "product_name"),
    "variant": ("key", "name"),
    "category": ("category",) * 2,
}


@dataclass(frozen=True)
class Selection:
    """What a report counts. None means that there is no such filter."""

    variants: Sequence[int] | None = None
    country: Sequence[str] | None = None
    channel: Sequence[str] | None = None
    promo_code: Sequence[str] | None = None


def time_bounds(span: TimeRange) -> dict[str, int]:
    """Only an unbounded range holds what has no time."""
    earliest = NO_TIME + 1 if span.end else NO_TIME
    return {
        "start": math.ceil(span.start.timestamp()) if span.start else earliest,
        "stop": math.ceil(span.end.timestamp()) if span.end else -NO_TIME,
    }


class SalesSums:
    def __init__(self, reader: OrdersReader, selection: Selection, zone: tzinfo) -> None:
        self._database, self._zone = reader.database, zone
        self._filters = {
            name: json.dumps(list(map(lookup_key, values)) if name in _SPELLED else values)
            for name, values in asdict(selection).items()
            if values is not None
        }
        self._orders = "ledger_orders" if selection.variants is None else _PARTS_OF_ORDERS
        self._of_orders = "".join(
            f" AND {name} IN (SELECT value FROM json_each(:{name}))"
            for name in self._filters
            if name != "variants"
        )

    def totals(self, span: TimeRange, currency: str) -> Row:
        query = f"""
            SELECT count(*) AS entries, sum(is_order) AS orders, {_SUMS}, sum(costed) AS costed,
                sum(shipping) AS shipping, sum(tips) AS tips, sum(tax) AS tax,
                sum(tax) FILTER (WHERE is_order) AS tax_before_refunds,
                count(*) FILTER (WHERE is_order AND has_refund) AS refunded_orders,
                sum(is_repeat) FILTER (WHERE is_order) AS returning_orders
            FROM {self._orders} e WHERE {_IN_RANGE}{self._of_orders}"""
        return self._rows(query, span, currency)[0]

    def groups(self, group_by: SalesGroupBy, span: TimeRange, currency: str) -> list[Row]:
        if group_by in _GOODS_COLUMNS:
            return self._rows(self._by_goods(*_GOODS_COLUMNS[group_by]), span, currency)
        key: str = group_by
        if group_by == "customer_type":
            key = "CASE is_repeat WHEN 1 THEN 'returning' WHEN 0 THEN 'new' ELSE '' END"
        elif group_by in get_args(CalendarUnit):
            self._database.create_function("calendar_key", 1, key_function(group_by, self._zone))
            key = f"iif(time = {NO_TIME}, '', calendar_key(time / 900))"
        shown = f"(SELECT text FROM spellings s WHERE s.key = e.{key})" if key in _SPELLED else key
        query = f"""
            SELECT {shown} AS key, NULL AS name, sum(is_order) AS orders, {_SUMS}, sum(costed) AS costed
            FROM {self._orders} e WHERE {_IN_RANGE}{self._of_orders} GROUP BY {key}"""
        return self._rows(query, span, currency)

    def _by_goods(self, key: str, name: str) -> str:
        orders = " CROSS JOIN ledger_orders USING (time, number, part)" if self._of_orders else ""
        chosen = (
            " AND v.id IN (SELECT value FROM json_each(:variants))" if "variants" in self._filters else ""
        )
        return f"""
            SELECT v.{key} AS key, v.{name} AS name, {_SUMS}, {_COSTED},
                count(DISTINCT number) FILTER (WHERE e.is_order) AS orders
            FROM variants v CROSS JOIN goods g ON g.variant = v.id
            CROSS JOIN ledger_lines e ON e.goods = g.id{orders}
            WHERE {_IN_RANGE}{chosen}{self._of_orders} GROUP BY v.{key}
            HAVING sum(e.units) OR sum(e.gross) OR sum(e.discounts) OR sum(e.returns) OR sum(e.profit)"""

    def _rows(self, query: str, span: TimeRange, currency: str) -> list[Row]:
        return self._database.execute(
            query, {**time_bounds(span), **self._filters, "currency": currency}
        ).fetchall()
