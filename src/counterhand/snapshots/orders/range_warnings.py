"""Warnings that a range reaches past what a snapshot holds, where a bare 0 would mislead."""

from datetime import datetime, timedelta, tzinfo

from counterhand.core.periods import TimeRange
from counterhand.snapshots.orders.reader import OrdersReader

# Data newer than this is treated as current.
_STALE_AFTER = timedelta(hours=2)
_DAY = timedelta(days=1)


def order_warnings(reader: OrdersReader, span: TimeRange, now: datetime, zone: tzinfo) -> list[str]:
    first, last = reader.first_order_at, reader.last_order_at
    if not span.start and not span.end:
        return []
    if not first or not last:
        return ["No order has a time, so no range finds any."]
    held = f"orders from {_day(first, zone)} to {_day(last, zone)}"
    if (span.end and span.end <= first) or (span.start and span.start > last):
        return [f"The range lies outside the data, which has {held}."]
    warnings = []
    if span.start and span.start < first - _DAY:
        warnings.append(f"The range starts before the data, which has {held}.")
    if undated := reader.undated:
        warnings.append(f"Orders with no time are in no range. There are {undated:,}.")
    return warnings + _staleness(reader, span, now, zone)


def event_warnings(reader: OrdersReader, span: TimeRange, now: datetime, zone: tzinfo) -> list[str]:
    if not reader.first_event_at:
        return (
            [] if reader.value("SELECT 1 FROM event_rows") else ["The data has no events, so none can match."]
        )
    days = reader.metadata.event_log_days
    starts = (
        min(reader.first_event_at, reader.metadata.data_as_of - days * _DAY)
        if days
        else reader.first_event_at
    )
    kept = f"The event log starts on {_day(starts, zone)}{f': the shop keeps {days} days' if days else ''}."
    if span.end and span.end <= starts:
        return [f"The range lies outside the data. {kept}"]
    return ([kept] if span.start and span.start < starts - _DAY else []) + _staleness(reader, span, now, zone)


def _staleness(reader: OrdersReader, span: TimeRange, now: datetime, zone: tzinfo) -> list[str]:
    as_of = reader.metadata.data_as_of
    if (
        not (span.start or span.end)
        or max(min(span.end or now, now), span.start or as_of) - as_of < _STALE_AFTER
    ):
        return []
    return [
        f"The data ends at {as_of.astimezone(zone):%Y-%m-%d %H:%M} local time. The range goes on past that."
    ]


def _day(moment: datetime, zone: tzinfo) -> str:
    return moment.astimezone(zone).date().isoformat()
