"""Tracked stock beside its sales: what to reorder, what does not sell, and what is sold out."""

from sqlite3 import Row
from typing import Literal

from counterhand.core.periods import TimeRange
from counterhand.core.weight import PRICED_GRAMS
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.sales.sums import time_bounds
from counterhand.snapshots.orders.storage import NO_TIME

StockView = Literal["reorder", "slow", "sold_out", "all"]

# A reorder is to last this long after it arrives.
DAYS_TO_STOCK_FOR = 30

# Quantities are in pieces or grams, as the stock is. The ledger counts 100 g as one unit.
_STOCKED = f"""
    WITH cancelled AS MATERIALIZED (
        SELECT number FROM order_rows WHERE status = 'cancelled'
    ), tracked AS (
        SELECT *, iif(unit = 'g', {PRICED_GRAMS}, 1) AS per_unit FROM variants WHERE stock NOT NULL
    ), stocked AS MATERIALIZED (
        SELECT *, max(stock, 0) * cost * 1.0 / per_unit AS value, (
            SELECT round(total(units) * per_unit, 3) FROM goods g CROSS JOIN ledger_lines ON goods = g.id
            WHERE variant = tracked.id AND time >= :start AND time < :stop AND number NOT IN cancelled
        ) AS sold
        FROM tracked
    )
    SELECT *, max(stock, 0) * :days / nullif(sold, 0) AS days_of_cover, (
        SELECT max((
            SELECT time FROM ledger_lines WHERE goods = g.id AND is_order AND time > {NO_TIME}
            ORDER BY time DESC LIMIT 1
        )) FROM goods g WHERE variant = stocked.id
    ) AS last_sold_at
    FROM stocked"""
_VIEWS: dict[StockView, str] = {
    "reorder": "WHERE is_active AND days_of_cover <= :lead_days ORDER BY days_of_cover, sold DESC, key",
    "slow": "WHERE stock > 0 AND sold = 0 ORDER BY value DESC, stock / per_unit DESC, key",
    "sold_out": "WHERE is_active AND stock <= 0 ORDER BY sold / per_unit DESC, key",
    "all": "ORDER BY stock / per_unit DESC, key",
}


def stock_rows(
    reader: OrdersReader, view: StockView, span: TimeRange, days: int, lead_days: int
) -> list[Row]:
    """`days` is how many days of `span` the data covers."""
    arguments = {**time_bounds(span), "days": days or None, "lead_days": lead_days}
    return reader.database.execute(f"{_STOCKED} {_VIEWS[view]}", arguments).fetchall()
