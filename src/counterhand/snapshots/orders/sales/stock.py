"""Tracked stock beside its sales: what to reorder, what does not sell, and what is sold out."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Row
from typing import Any, Literal

from counterhand.core.periods import TimeRange
from counterhand.core.weight import PRICED_GRAMS
from counterhand.snapshots.orders.metrics.definitions import UNITS_KEPT, VARIANT_ID
from counterhand.snapshots.orders.metrics.query import Query
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.storage import NO_TIME, from_unix_time

StockView = Literal["reorder", "slow", "sold_out", "all"]

# A reorder is to last this long after it arrives.
DAYS_TO_STOCK_FOR = 30


@dataclass
class Stocked:
    """Quantities are in pieces or grams, as the stock is. The ledger counts 100 g as one unit."""

    variant: Row
    stock: float
    per_unit: int
    sold: float
    # At cost, in the currency's smallest unit.
    value: float | None
    days_of_cover: float | None


def stocked(
    reader: OrdersReader, view: StockView, span: TimeRange, days: int, lead_days: int
) -> list[Stocked]:
    """`days` is how many days of `span` the data covers."""
    units = {
        row["variant_id_key"]: row[UNITS_KEPT.name]
        for row in reader.rows(Query([UNITS_KEPT], [VARIANT_ID], span=span))
    }
    items = []
    for row in reader.database.execute("SELECT * FROM variants WHERE stock NOT NULL ORDER BY key"):
        per_unit, on_hand = PRICED_GRAMS if row["unit"] == "g" else 1, max(row["stock"], 0)
        sold = round(units.get(row["id"], 0) * per_unit, 3)
        value = None if row["cost"] is None else on_hand * row["cost"] / per_unit
        cover = on_hand * days / sold if sold and days else None
        items.append(Stocked(row, row["stock"], per_unit, sold, value, cover))
    # For each view, what it lists and how it sorts that.
    views: dict[StockView, tuple[Callable[[Stocked], object], Callable[[Stocked], Any]]] = {
        "reorder": (
            lambda s: s.variant["is_active"] and s.days_of_cover is not None and s.days_of_cover <= lead_days,
            lambda s: (s.days_of_cover, -s.sold),
        ),
        "slow": (
            lambda s: s.stock > 0 and not s.sold,
            lambda s: (s.value is None, -(s.value or 0), -s.stock / s.per_unit),
        ),
        "sold_out": (lambda s: s.variant["is_active"] and s.stock <= 0, lambda s: -s.sold / s.per_unit),
        "all": (lambda s: True, lambda s: -s.stock / s.per_unit),
    }
    is_listed, rank = views[view]
    return sorted(filter(is_listed, items), key=rank)


def last_sold_at(reader: OrdersReader, variant: int) -> datetime | None:
    query = f"""
        SELECT max((
            SELECT time FROM ledger_lines WHERE goods = g.id AND is_order AND time > {NO_TIME}
            ORDER BY time DESC LIMIT 1
        )) FROM goods g WHERE variant = ?"""
    return from_unix_time(reader.value(query, variant))
