"""Warnings that a range reaches past what a snapshot holds, where a bare 0 would mislead."""

from datetime import datetime, timedelta, tzinfo

from counterhand.core.notices import Notice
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
        return [Notice("no_times")]
    held = {"day": _day(first, zone), "last": _day(last, zone)}
    if (span.end and span.end <= first) or (span.start and span.start > last):
        return [Notice("outside", **held)]
    warnings: list[str] = []
    if span.start and span.start < first - _DAY:
        warnings.append(Notice("starts_before", **held))
    if undated := reader.undated:
        warnings.append(Notice("undated", count=undated))
    return warnings + _staleness(reader, span, now, zone)


def event_warnings(reader: OrdersReader, span: TimeRange, now: datetime, zone: tzinfo) -> list[str]:
    if not reader.first_event_at:
        return [] if reader.value("SELECT 1 FROM event_rows") else [Notice("log_is_empty")]
    days = reader.metadata.event_log_days
    starts = (
        min(reader.first_event_at, reader.metadata.data_as_of - days * _DAY)
        if days
        else reader.first_event_at
    )
    kept: str = Notice("log_is_kept" if days else "log_starts", day=_day(starts, zone), count=days)
    if span.end and span.end <= starts:
        return [Notice("outside_log", day=_day(starts, zone), text=str(kept))]
    return ([kept] if span.start and span.start < starts - _DAY else []) + _staleness(reader, span, now, zone)


def _staleness(reader: OrdersReader, span: TimeRange, now: datetime, zone: tzinfo) -> list[str]:
    as_of = reader.metadata.data_as_of
    if (
        not (span.start or span.end)
        or max(min(span.end or now, now), span.start or as_of) - as_of < _STALE_AFTER
    ):
        return []
    return [
        Notice("data_ends", "import_newer", day=_day(as_of, zone), time=f"{as_of.astimezone(zone):%H:%M}")
    ]


def _day(moment: datetime, zone: tzinfo) -> str:
    return moment.astimezone(zone).date().isoformat()
