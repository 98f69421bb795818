"""Ranges of time, from a named period or from dates, in the shop's time zone."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Literal, NamedTuple, Self, get_args

from counterhand.core.errors import RequestError
from counterhand.core.text import quoted

Period = Literal[
    "today",
    "yesterday",
    "this_week",
    "last_week",
    "last_3_days",
    "last_7_days",
    "last_14_days",
    "last_30_days",
    "last_90_days",
    "this_month",
    "last_month",
    "this_year",
    "last_year",
]

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class TimeRange:
    """From `start` up to, but not including, `end`. None leaves that side open."""

    start: datetime | None = None
    end: datetime | None = None


class Days(NamedTuple):
    """Both ends are included. None leaves that side open."""

    first: date | None = None
    last: date | None = None

    @classmethod
    def of(cls, span: TimeRange, zone: tzinfo) -> Self:
        last_moment = span.end and span.end - timedelta(microseconds=1)
        return cls(*(moment and moment.astimezone(zone).date() for moment in (span.start, last_moment)))


def utc_now() -> datetime:
    """The default clock wherever a test can inject another."""
    return datetime.now(UTC)


def day_start(day: date, zone: tzinfo) -> datetime:
    """Return the day's first moment, even where daylight saving skips or repeats midnight."""
    return datetime.combine(day, time(), zone).astimezone(UTC)


def next_month(first: date) -> date:
    """Take the first day of a month, and return that of the next."""
    return (first + 31 * _DAY).replace(day=1)


def week_start(day: date, first_weekday: int) -> date:
    """Return the first day of the day's week. `first_weekday` is 0 for Monday."""
    return day - (day.weekday() - first_weekday) % 7 * _DAY


def named_range(period: Period, now: datetime, zone: tzinfo, first_weekday: int = 0) -> TimeRange:
    first, after = _days(period, now.astimezone(zone).date(), first_weekday)
    return TimeRange(day_start(first, zone), day_start(after, zone))


def parse_range(start: str | None, end: str | None, zone: tzinfo, names: tuple[str, str]) -> TimeRange:
    """A date without a time includes that whole day. `names` are the argument names for error messages."""
    span = TimeRange(
        _moment(start, zone, names[0], is_end=False) if start else None,
        _moment(end, zone, names[1], is_end=True) if end else None,
    )
    if span.start and span.end and span.start >= span.end:
        raise RequestError(
            f"`{names[0]}` must be before `{names[1]}`. For one whole day, give its date, with no "
            "time, in both."
        )
    return span


def _days(period: Period, today: date, first_weekday: int) -> tuple[date, date]:
    """The period's first day, and the day after its last."""
    week = week_start(today, first_weekday)
    month, year = today.replace(day=1), today.replace(month=1, day=1)
    calendar = {
        "today": (today, today + _DAY),
        "yesterday": (today - _DAY, today),
        "this_week": (week, week + 7 * _DAY),
        "last_week": (week - 7 * _DAY, week),
        "this_month": (month, next_month(month)),
        "last_month": ((month - _DAY).replace(day=1), month),
        "this_year": (year, year.replace(year=year.year + 1)),
        "last_year": (year.replace(year=year.year - 1), year),
    }
    return calendar.get(period) or (today - (int(period.split("_")[1]) - 1) * _DAY, today + _DAY)


def _moment(text: str, zone: tzinfo, name: str, *, is_end: bool) -> datetime:
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.upper())
        if 1900 < moment.year < 9999 and "W" not in text.upper() and text[10:11] not in ("+", "-"):
            if len(text) <= len("2026-01-31"):
                return day_start(moment.date() + is_end * _DAY, zone)
            return as_utc(moment)
    raise RequestError(
        f"`{name}` must be a date such as 2026-01-31 or a time such as 2026-01-31T09:00:00Z, "
        f"not {quoted(text)}. For a range such as last week, use `period`."
    )


def as_utc(moment: datetime) -> datetime:
    """A time with no offset is taken to be in UTC."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
