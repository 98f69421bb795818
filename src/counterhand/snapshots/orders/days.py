"""Keeping an order that has a day but no time on that day, after the shop's time zone has changed.

A snapshot places such an order at the start of its day, in the zone that the shop had at the import.
"""

import sqlite3
from datetime import datetime, tzinfo

from counterhand.core.periods import day_start
from counterhand.snapshots.orders.storage import NO_TIME

_TIME_COLUMNS = {
    "order_rows": ("created_at", "paid_at", "shipped_at", "delivered_at", "closed_at"),
    "payment_rows": ("created_at",),
    "shipment_rows": ("updated_at",),
    "event_rows": ("time",),
    "ledger_lines": ("time",),
    "ledger_orders": ("time",),
}


def with_days_in(snapshot: sqlite3.Connection, imported_zone: tzinfo, zone: tzinfo) -> sqlite3.Connection:
    """Return a temporary copy of the snapshot in which each day starts in `zone`."""

    def moved(seconds: int | None) -> int | None:
        if seconds is None or seconds == NO_TIME:
            return seconds
        day = datetime.fromtimestamp(seconds, imported_zone).date()
        is_day = day_start(day, imported_zone).timestamp() == seconds
        return int(day_start(day, zone).timestamp()) if is_day else seconds

    copy = sqlite3.connect("", check_same_thread=False)
    snapshot.backup(copy)
    copy.create_function("moved", 1, moved)
    for table, columns in _TIME_COLUMNS.items():
        copy.execute(f"""
            UPDATE {table} SET {", ".join(f"{name} = moved({name})" for name in columns)}
            WHERE number IN (SELECT number FROM order_rows WHERE has_days)
        """)
    copy.commit()
    return copy
