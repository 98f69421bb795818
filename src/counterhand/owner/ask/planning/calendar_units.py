"""Days, weeks, months, quarters and years of the calendar."""

import calendar
from datetime import date, timedelta

from counterhand.core.periods import week_start

_DAY = timedelta(days=1)
UNIT_DAYS = {"day": 1, "weekend": 7, "week": 7, "month": 30, "quarter": 90, "year": 365}
_UNIT_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def months_on(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def unit_around(day: date, unit: str, shift: int, first_weekday: int = 0) -> tuple[date, date]:
    """The calendar's day, week or month that holds `day`, moved by `shift` of them."""
    if months := _UNIT_MONTHS.get(unit):
        first = months_on(date(day.year, (day.month - 1) // months * months + 1, 1), shift * months)
        return first, months_on(first, months) - _DAY
    if unit == "day":
        return day + shift * _DAY, day + shift * _DAY
    first = week_start(day, 0 if unit == "weekend" else first_weekday) + 7 * shift * _DAY
    return first + (5 * _DAY if unit == "weekend" else timedelta()), first + 6 * _DAY
