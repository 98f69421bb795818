"""The bounds of a period in the shop's zone, and the earlier range that a range is compared with."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import Literal

from counterhand.core.periods import day_start, next_month
from counterhand.snapshots.orders.metrics.definitions import Dimension

Comparison = Literal["previous_period", "previous_year"]

_DAY = timedelta(days=1)


def period_around(
    unit: Dimension, seconds: int, zone: tzinfo, first_weekday: int
) -> tuple[datetime, datetime]:
    """Return the start and the end of the day, month or other period that this Unix time is in."""
    assert unit.key_at
    first = last = datetime.fromtimestamp(seconds, zone)
    key = unit.key_at(first, first_weekday)
    while unit.key_at(first - _DAY, first_weekday) == key:
        first -= _DAY
    while unit.key_at(last + _DAY, first_weekday) == key:
        last += _DAY
    return whole_days(first, last, zone)


def whole_days(start: datetime, end: datetime, zone: tzinfo) -> tuple[datetime, datetime]:
    """Return the start of the first moment's day, and the end of the second's."""
    first, last = start.astimezone(zone).date(), end.astimezone(zone).date()
    return day_start(first, zone), day_start(last + _DAY, zone)


def earlier_by(
    comparison: Comparison, start: datetime, end: datetime, zone: tzinfo
) -> Callable[[datetime], datetime]:
    """Return a function that moves a moment of the range back, by the shop's clock and calendar."""
    first, after = (moment.astimezone(zone).replace(tzinfo=None) for moment in (start, end))
    are_months = all(each.day == 1 and each.time() == time() for each in (first, after))
    months = (after.year - first.year) * 12 + after.month - first.month if are_months else 0
    months = 12 if comparison == "previous_year" else months

    def earlier(moment: datetime) -> datetime:
        local = moment.astimezone(zone).replace(tzinfo=None)
        moved = datetime.min + 2 * _DAY  # noqa: DTZ901
        with suppress(OverflowError, ValueError):
            moved = _months_before(local, months) if months else local - (after - first)
            if months and not are_months and local > first and f"{local:%m-%d %H:%M}" == "03-01 00:00":
                # A range that ends with 28 February does not gain a leap day.
                moved = min(moved, _months_before(local - _DAY, months) + _DAY)
        return moved.replace(tzinfo=zone).astimezone(UTC)

    return earlier


def _months_before(local: datetime, months: int) -> datetime:
    """A day that the earlier month lacks becomes that month's end."""
    year, month = divmod(local.year * 12 + local.month - 1 - months, 12)
    first = local.replace(year=year, month=month + 1, day=1)
    following = datetime.combine(next_month(first), time())
    return min(first + (local.day - 1) * _DAY, following)
