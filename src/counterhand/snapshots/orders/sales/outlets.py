"""Where one outlet's orders begin later or end sooner than the others'. That reads as a rise or a fall."""

from datetime import datetime, timedelta

from counterhand.core.notices import Notice
from counterhand.core.periods import TimeRange
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.sales.calendar import whole_days

# A silence in which an outlet would usually have this many orders may be the edge of its export.
_ORDERS_MISSED = 3
# It must also be about as long as the outlet's usual time from one day with orders to the next.
_DAYS_MISSED = 0.9
# An outlet that has been silent for so long is taken to have closed.
_CLOSED_AFTER = timedelta(days=366)


def outlet_warnings(reader: OrdersReader, span: TimeRange, besides: TimeRange | None = None) -> list[str]:
    """Name each outlet that lacks a part of the range which another has, but none named for `besides`."""
    warnings: list[str] = []
    if len(reader.metadata.outlets) < 2 or not reader.first_order_at or not reader.last_order_at:
        return []
    first, last = whole_days(reader.first_order_at, reader.last_order_at, reader.zone)
    start, end = max(span.start or first, first), min(span.end or last, last)

    def day(moment: datetime) -> str:
        return f"{moment.astimezone(reader.zone):%Y-%m-%d}"

    for outlet in reader.metadata.outlets if start < end and (span.start or span.end) else ():
        begins, ends = whole_days(outlet.first, outlet.last, reader.zone)
        # A stall that opens once a week is silent for six days, however much it sells.
        silence = (ends - begins) * max(_ORDERS_MISSED / outlet.orders, _DAYS_MISSED / outlet.days)
        if not outlet.is_live and last - ends >= silence and start - _CLOSED_AFTER < ends < end:
            warnings.append(Notice("outlet_ends", name=outlet.name, day=day(outlet.last)))
        if begins - first >= silence and start < begins < end + _CLOSED_AFTER:
            warnings.append(Notice("outlet_begins", name=outlet.name, day=day(outlet.first)))
    known = outlet_warnings(reader, besides) if besides else []
    return [each for each in warnings if each not in known]
