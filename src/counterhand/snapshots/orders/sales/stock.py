"""Tracked stock beside its sales: what to reorder, what does not sell, and what is sold out."""

import json
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from sqlite3 import Row
from typing import Any, Literal

from counterhand.core.periods import TimeRange
from counterhand.core.weight import PRICED_GRAMS
from counterhand.snapshots.orders.metrics.definitions import LAST_SALE, UNITS_KEPT, VARIANT_ID
from counterhand.snapshots.orders.metrics.query import Query
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.storage import NO_TIME, from_unix_time

StockView = Literal["reorder", "slow", "sold_out", "never_sold", "all"]

# A reorder is to last this long after it arrives.
DAYS_TO_STOCK_FOR = 30


@dataclass
class Stocked:
    """Quantities are in pieces or grams, as the stock is. The ledger counts 100 g as one unit."""

    # The variants that sell from this stock, and the first of them.
    ids: list[int]
    variant: Row
    # 0 if it is not tracked.
    stock: float
    per_unit: int
    sold: float
    sold_per_day: float
    # At cost, in the currency's smallest unit.
    value: float | None

    @property
    def is_shared(self) -> bool:
        return len(self.ids) > 1

    @property
    def days_of_cover(self) -> float | None:
        return max(self.stock, 0) / self.sold_per_day if self.sold_per_day else None


def stocked(
    reader: OrdersReader, view: StockView, span: TimeRange, days: Sequence[date], lead_days: int
) -> list[Stocked]:
    """`days` are those of `span` that the data covers."""
    sales = {
        row["variant_id_key"]: row
        for row in reader.rows(Query([UNITS_KEPT, LAST_SALE], [VARIANT_ID], span=span))
    }
    by_stock: dict[str | int, list[Row]] = {}
    is_wanted = "TRUE" if view == "never_sold" else "stock NOT NULL"
    for row in reader.database.execute(
        f"SELECT * FROM variants WHERE {is_wanted} ORDER BY is_active DESC, key"
    ):
        by_stock.setdefault(row["product"] if row["shares_stock"] else row["id"], []).append(row)
    items = []
    for rows in by_stock.values():
        row, ids = rows[0], [each["id"] for each in rows]
        own = [sales[each] for each in ids if each in sales]
        per_unit = PRICED_GRAMS if row["unit"] == "g" else 1
        sold, selling_days = round(sum(each[UNITS_KEPT.name] for each in own) * per_unit, 3), len(days)
        stock = row["stock"] or 0
        if stock <= 0 and sold and (last := max(each[LAST_SALE.name] or 0 for each in own)) > 0:
            # What is sold out could not sell since its last sale.
            selling_days = bisect(days, datetime.fromtimestamp(last, reader.zone).date())
        value = None if None in (row["cost"], row["stock"]) else max(stock, 0) * row["cost"] / per_unit
        items.append(Stocked(ids, row, stock, per_unit, sold, selling_days and sold / selling_days, value))
    items.sort(key=lambda item: item.variant["key"])
    # For each view, what it lists and how it sorts that.
    views: dict[StockView, tuple[Callable[[Stocked], object], Callable[[Stocked], Any]]] = {
        "reorder": (
            lambda s: (
                s.variant["is_active"]
                and s.days_of_cover is not None
                and round(s.days_of_cover, 6) <= lead_days
            ),
            lambda s: (s.days_of_cover, -s.sold),
        ),
        "slow": (
            lambda s: s.stock > 0 and not s.sold,
            lambda s: (s.value is None, -(s.value or 0), -s.stock / s.per_unit),
        ),
        "sold_out": (lambda s: s.variant["is_active"] and s.stock <= 0, lambda s: -s.sold / s.per_unit),
        "never_sold": (
            lambda s: s.variant["is_active"] and s.variant["is_listed"] and not s.sold,
            lambda s: -(s.value or 0),
        ),
        "all": (lambda s: True, lambda s: -s.stock / s.per_unit),
    }
    is_listed, rank = views[view]
    return sorted(filter(is_listed, items), key=rank)


def last_sold_at(reader: OrdersReader, variants: Sequence[int]) -> datetime | None:
    query = f"""
        SELECT max((
            SELECT time FROM ledger_lines WHERE goods = g.id AND is_order AND time > {NO_TIME}
            ORDER BY time DESC LIMIT 1
        )) FROM goods g WHERE variant IN (SELECT value FROM json_each(?))"""
    return from_unix_time(reader.value(query, json.dumps(variants)))
