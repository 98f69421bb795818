"""Where one outlet's orders begin later or end sooner than the others'. That reads as a rise or a fall."""

from datetime import datetime, timedelta

from counterhand.core.notices import Notice
from counterhand.core.periods import TimeRange
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.sales.calendar import whole_days

# A silence in which an outlet would usually have this many orders may be the edge of its export.
_ORDERS_MISSED = 3
# An outlet that has been silent for so long is taken to have closed.
_CLOSED_AFTER = timedelta(days=366)


def outlet_warnings(reader: OrdersReader, span: TimeRange) -> list[str]:
    """Name each outlet that lacks a part of the range which another has."""
    warnings: list[str] = []
    if len(reader.metadata.outlets) < 2 or not reader.first_order_at or not reader.last_order_at:
        return warnings
    first, last = whole_days(reader.first_order_at, reader.last_order_at, reader.zone)
    start, end = max(span.start or first, first), min(span.end or last, last)

    def day(moment: datetime) -> str:
        return f"{moment.astimezone(reader.zone):%Y-%m-%d}"

    for outlet in reader.metadata.outlets if start < end and (span.start or span.end) else ():
        begins, ends = whole_days(outlet.first, outlet.last, reader.zone)
        silence = (ends - begins) / outlet.orders * _ORDERS_MISSED
        if not outlet.is_live and last - ends >= silence and start - _CLOSED_AFTER < ends < end:
            warnings.append(Notice("outlet_ends", name=outlet.name, day=day(outlet.last)))
        if begins - first >= silence and start < begins < end + _CLOSED_AFTER:
            warnings.append(Notice("outlet_begins", name=outlet.name, day=day(outlet.first)))
    return warnings
