"""The range that a screen shows, from its address."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Self

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.core.text import quoted
from counterhand.owner.console.formats import day, local_day
from counterhand.owner.console.view import View
from counterhand.owner.own_calls import Result

PERIODS = {
    "today": "Today",
    "yesterday": "Yesterday",
    "last_7_days": "Last 7 days",
    "last_30_days": "Last 30 days",
    "last_90_days": "Last 90 days",
    "this_week": "This week",
    "last_week": "Last week",
    "this_month": "This month",
    "last_month": "Last month",
    "this_year": "This year",
    "last_year": "Last year",
    "all_time": "All time",
}
_DAY = timedelta(days=1)
_YEARS = range(1971, 2200)
_USUAL_DAYS = 30
# With no order for longer than this, the data is taken for an old export.
_QUIET_DAYS = 7


@dataclass(frozen=True)
class ChosenRange:
    """Either `period` or the dates are set."""

    period: str = ""
    since: str = ""
    until: str = ""

    @classmethod
    async def of(cls, view: View, usual: str = "last_30_days") -> Self:
        """Unless one is asked for, an old export shows its own last 30 days, where today's would be empty."""
        if (period := view.asked("period")) in PERIODS:
            return cls(period)
        if view.asked("since") or view.asked("until"):
            days = [_checked_day(view.asked(name)) for name in ("since", "until")]
            return cls("", *(sorted(days) if all(days) else days))
        today = utc_now().astimezone(view.shop.settings.shop.zone).date()
        last = usual != "all_time" and await order_day(view, "newest", until=str(today))
        if not last or last > today - _QUIET_DAYS * _DAY:
            return cls(usual)
        return cls("", str(last - (_USUAL_DAYS - 1) * _DAY), str(last))

    @property
    def can_be_compared(self) -> bool:
        """A range with an open end has no earlier one of its length."""
        return self.period != "all_time" and bool(self.period or (self.since and self.until))

    @property
    def arguments(self) -> dict[str, str]:
        return {"period": self.period, "since": self.since, "until": self.until}


def _checked_day(text: str) -> str:
    with suppress(ValueError):
        if not text or date.fromisoformat(text).year in _YEARS:
            return text and str(date.fromisoformat(text))
    raise CounterhandError(f"{quoted(text)} is not a day. Choose one from the calendar.")


async def last_day(view: View, data_as_of: datetime) -> date:
    """Return the day on which the data ends. An export's file can be years younger than its last order."""
    as_of = data_as_of.astimezone(view.shop.settings.shop.zone).date()
    last = await order_day(view, "newest", until=str(as_of))
    return last if last and last <= as_of - _QUIET_DAYS * _DAY else as_of


async def order_day(view: View, sort: str, **span: str) -> date | None:
    """Return the day of the newest or the oldest order."""
    listed = await view.shop.orders("list_orders", sort=sort, limit=1, **{"since": "1970-01-02"} | span)
    orders = listed["orders"]
    return local_day(orders[0]["created_at"], view.shop.settings.shop.zone) if orders else None


def days_of(used: Result) -> tuple[date | None, date | None]:
    """Return the first and the last day of a result's `range`."""
    since, until = (
        text and datetime.fromisoformat(text) for text in (used["local_since"], used["local_until"])
    )
    return since and since.date(), until and (until - timedelta(seconds=1)).date()


def in_words(used: Result) -> str:
    first, last = days_of(used)
    if first and last:
        return day(first) if first == last else f"{day(first)} to {day(last)}"
    return f"From {day(first)}" if first else f"Up to {day(last)}" if last else "All time"
