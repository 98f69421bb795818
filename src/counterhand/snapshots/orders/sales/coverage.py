"""Which times a snapshot's orders cover. No export says so, so it is judged from the orders themselves."""

from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple, Self

from counterhand.core.notices import Notice
from counterhand.core.periods import TimeRange
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.sales.calendar import Comparison, earlier_by, whole_days

# A silence in which the shop would usually have this many orders is taken for the edge of the export.
_ORDERS_MISSED = 10
_LONGEST_SILENCE = timedelta(days=366)
_NEGLIGIBLE = timedelta(hours=1)


class Covered(NamedTuple):
    # The start of the first order's day, and the end of the last one's.
    first: datetime
    last: datetime
    # How long the shop may plausibly go with no order.
    silence: timedelta
    # Nothing later can be known: the time of the export, or now if that is earlier.
    known_until: datetime

    @classmethod
    def of(cls, reader: OrdersReader, now: datetime) -> Self | None:
        """Return what the snapshot's orders cover, or None if no order has a time."""
        if not reader.first_order_at or not reader.last_order_at:
            return None
        first, last = whole_days(reader.first_order_at, reader.last_order_at, reader.zone)
        silence = _LONGEST_SILENCE
        if reader.size >= _ORDERS_MISSED:
            silence = min((last - first) / reader.size * _ORDERS_MISSED, silence)
        known_until = max(min(reader.metadata.data_as_of, now), reader.last_order_at + timedelta(seconds=1))
        return cls(first, last, silence, known_until)

    def start_within(self, start: datetime | None) -> datetime:
        """Return `start`, or where the data begins if that is clearly later."""
        return start if start and self.first - start <= self.silence else self.first

    def end_within(self, end: datetime | None) -> datetime:
        """Return `end`, or where the data ends if that is clearly earlier."""
        end = min(end, self.known_until) if end else self.known_until
        return end if end - self.last <= self.silence else self.last


def days_covered(covered: Covered | None, span: TimeRange, zone: tzinfo) -> list[date]:
    """Return the shop's days in the range, from that of its first order on. One that has begun counts."""
    if not covered:
        return []
    start, end = max(span.start or covered.first, covered.first), covered.end_within(span.end)
    first, last = start.astimezone(zone).date(), (end - timedelta(seconds=1)).astimezone(zone).date()
    return [first + timedelta(days) for days in range((last - first).days + 1)] if start < end else []


def previous_range(
    covered: Covered | None, span: TimeRange, comparison: Comparison, zone: tzinfo
) -> tuple[TimeRange | None, list[str]]:
    """Return the range to compare with, or None if that would mislead, and any warnings."""
    if not covered or not span.start:
        return None, [Notice("compare_needs_start")]
    end = covered.end_within(span.end)
    if min(end, covered.last) <= span.start:
        return None, [Notice("compare_outside")]
    whole_end = span.end or whole_days(end, end - timedelta(seconds=1), zone)[1]
    earlier = earlier_by(comparison, span.start, whole_end, zone)
    start, stop = earlier(span.start), earlier(end)
    begins = f"{covered.first.astimezone(zone):%Y-%m-%d}"
    if stop <= covered.first or covered.start_within(start) > start:
        return None, [
            Notice("earlier_outside" if stop <= covered.first else "earlier_partly_outside", day=begins)
        ]
    if stop <= start:
        return None, [Notice("no_such_earlier_day")]
    warnings: list[str] = []
    if start < covered.first:
        warnings.append(Notice("earlier_starts_before", day=begins))
    if whole_end - end > _NEGLIGIBLE:
        warnings.append(Notice("earlier_is_cut"))
    else:
        stop = earlier(whole_end)
    return TimeRange(start, stop), warnings
