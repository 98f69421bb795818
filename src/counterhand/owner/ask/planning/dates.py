"""The days that a text names, by the patterns of a language's file."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

from counterhand.core.periods import Days
from counterhand.core.text import without_accents
from counterhand.locales import language_file
from counterhand.owner.ask.planning.calendar_units import UNIT_DAYS, months_on, unit_around
from counterhand.owner.ask.planning.date_patterns import date_patterns
from counterhand.owner.ask.planning.folding import DATE, folded

_DAY = timedelta(days=1)
_CALENDAR_RULES = ("iso", "numeric", "slashed", "days", "week_number", "quarter_number", "month", "year")
_BOUNDS = (
    "first_week",
    "first_half",
    "second_half",
    "since_middle",
    "since",
    "after",
    "until",
    "earlier_than",
)


class FoundDays(NamedTuple):
    ranges: list[Days]
    # A length of time that does not say when: "three weeks".
    duration_days: int | None
    is_future: bool
    # The text, with `DATE` for each date, so that no other pattern matches there or across it.
    rest: str


@dataclass(frozen=True)
class _Mention:
    start: int
    end: int
    rule: str
    first: date | None
    last: date
    unit: str = ""
    lacks_year: bool = False
    is_followed_by_year: bool = False

    def in_year(self, year: int) -> "_Mention":
        assert self.first
        months = 12 * (year - self.last.year)
        ends_a_month = (self.last + _DAY).day == 1
        last = months_on(self.last + _DAY, months) - _DAY if ends_a_month else months_on(self.last, months)
        return replace(self, first=months_on(self.first, months), last=last, lacks_year=False)


class DateReader:
    """`earlier` is the last question's range, which "the week before" counts back from."""

    def __init__(
        self,
        language: str,
        today: date,
        *,
        is_month_first: bool,
        earlier: Days | None,
        first_weekday: int = 0,
    ) -> None:
        self._first_weekday = first_weekday
        self.language, self._today, self._is_month_first = language, today, is_month_first
        self._words = language_file(language)["dates"]
        self._earlier = earlier

    def read(self, text: str) -> FoundDays:
        """Raises ValueError for a day that no calendar has."""
        text = rest = folded(text)
        found: list[_Mention] = []
        for rule, pattern in date_patterns(self.language):
            for match in pattern.finditer(rest):
                if mention := self._mention(rule, match, found):
                    found.append(mention)
                    rest = rest[: match.start()] + DATE * len(match[0]) + rest[match.end() :]
        found.sort(key=lambda mention: mention.start)
        lengths = [(m.last - m.first).days + 1 for m in found if m.first and m.rule in ("duration", "next")]
        mentions = self._joined(self._joined(found, text, self._qualified), text, self._spanned)
        mentions = [each for each in mentions if each.rule != "next"]
        ranges = list(dict.fromkeys(self._bounded(each, text, each is mentions[0]) for each in mentions))
        if len(mentions) == 2 and mentions[1].unit == "year" != mentions[0].unit and mentions[0].first:
            # "June against last year" means last year's June.
            moved = mentions[0].in_year(mentions[1].last.year)
            ranges = list(dict.fromkeys([ranges[0], Days(moved.first, moved.last)]))
        if len(mentions) == 1 and self._follows("than", mentions[0], text):
            ranges = list(dict.fromkeys([self._compared_with(mentions[0]), *ranges]))
        is_future = any(mention.rule == "next" for mention in found)
        for word in _BOUNDS:
            rest = re.sub(
                rf"\b(?:{self._word(word)})(?=\s*(?:(?:{self._word('filler')})\s*)*{DATE})", DATE, rest
            )
        return FoundDays(ranges, max(lengths, default=None), is_future, re.sub(f"{DATE}+", DATE, rest))

    def _mention(self, rule: str, match: re.Match[str], found: list[_Mention]) -> _Mention | None:
        parts = {name: value for name, value in match.groupdict().items() if value}
        if rule in _CALENDAR_RULES:
            if not (days := self._calendar_days(rule, parts)):
                return None
            return _Mention(*match.span(), rule, *days, lacks_year="year" not in parts)
        unit = next((name for name in UNIT_DAYS if self._is(name, parts.get("unit", ""))), "day")
        count = self._number("numbers", parts["n"]) if "n" in parts else 1
        before = [each.first for each in found if each.end <= match.start() and each.first]
        anchor = before[-1] if before else (self._earlier or Days()).first or self._today
        return _Mention(*match.span(), rule, *self._relative_days(rule, parts, unit, count, anchor), unit)

    def _relative_days(
        self, rule: str, parts: dict[str, str], unit: str, count: int, anchor: date
    ) -> tuple[date | None, date]:
        today, length = self._today, count * UNIT_DAYS[unit] * _DAY
        if rule in ("recent", "duration", "next"):
            return today - length + _DAY, today
        if rule == "hours":
            return today - math.ceil(count / 24) * _DAY, today
        if rule == "older":
            return None, today - length
        if rule == "before":
            return (
                (anchor - length, anchor - _DAY)
                if "n" in parts
                else unit_around(anchor, unit, -1, self._first_weekday)
            )
        if rule == "weekday":
            back = (today.weekday() - self._number("weekdays", parts["weekday"]) + 1) % 7
            return unit_around(today, "day", -(back or 7 * ("was" in parts)))
        back = {"this": 0, "today": 0, "last": 1, "yesterday": 1, "before_last": 2, "ago": count}[rule]
        # On a weekday, "this weekend" can only mean the last one.
        return unit_around(
            today, unit, -(back or (unit == "weekend" and today.weekday() < 5)), self._first_weekday
        )

    def _calendar_days(self, rule: str, parts: dict[str, str]) -> tuple[date, date] | None:
        year = int(parts["year"]) % 100 + 2000 if "year" in parts else None
        if rule == "year":
            # A later one is an order's number.
            return unit_around(date(year, 1, 1), "year", 0) if year and year <= self._today.year + 1 else None
        if rule == "week_number":
            week = int(parts["number"])
            year = year or self._today.year - (week > self._today.isocalendar().week)
            return unit_around(date.fromisocalendar(year, week, 1), "week", 0)
        if rule == "quarter_number":
            month = 3 * self._number("ordinals", parts["ordinal"]) - 2
            return unit_around(self._latest(year, month, 1), "quarter", 0)
        if rule in ("numeric", "slashed"):
            day, month = int(parts["day"]), int(parts["number"])
            if (rule == "slashed" and self._is_month_first and day <= 12) or month > 12:
                day, month = month, day
            if not (1 <= month <= 12 and 1 <= day <= 31) or (
                rule == "numeric" and month != int(parts["number"])
            ):
                return None
        else:
            month = int(parts["number"]) if "number" in parts else self._month(parts)
            day = int(parts.get("day", 1))
        first = self._latest(year, month, day)
        if "day" not in parts:
            return unit_around(first, "month", 0)
        # In "28 to 3 June" and "May 28 to 3", the range crosses into another month.
        start, end = (int(parts.get(name, day)) for name in ("from", "to"))
        return (
            months_on(first, -(start > day)).replace(day=start),
            months_on(first, end < day).replace(day=end),
        )

    def _month(self, parts: dict[str, str]) -> int:
        if "month" in parts:
            return self._number("months", parts["month"])
        is_past = int(parts.get("from", parts["day"])) <= self._today.day
        return self._today.month if is_past else (self._today.replace(day=1) - _DAY).month

    def _latest(self, year: int | None, month: int, day: int) -> date:
        """With no year, it is the latest such month that has begun."""
        return date(year or self._today.year - (month > self._today.month), month, day)

    def _joined(
        self, mentions: list[_Mention], text: str, join: Callable[[_Mention, _Mention, str], _Mention | None]
    ) -> list[_Mention]:
        joined: list[_Mention] = []
        for mention in mentions:
            if joined and (both := join(joined[-1], mention, text)):
                joined[-1] = replace(both, start=joined[-1].start, end=mention.end)
            else:
                joined.append(mention)
        # "April and May 2025" are of one year.
        for place in reversed(range(len(joined) - 1)):
            if joined[place].lacks_year and joined[place + 1].is_followed_by_year:
                moved = joined[place].in_year(joined[place + 1].last.year)
                is_earlier = moved.last < joined[place + 1].last
                joined[place] = replace(moved, is_followed_by_year=True) if is_earlier else joined[place]
        return joined

    def _qualified(self, one: _Mention, other: _Mention, text: str) -> _Mention | None:
        """Two mentions of one time: "May last year", "Monday 8 June", "the first week of May"."""
        if not self._is("filler", text[one.end : other.start].strip(" ,")) or not other.first:
            return None
        if one.lacks_year and (other.rule == "year" or other.unit == "year"):
            return replace(one.in_year(other.last.year), is_followed_by_year=True)
        for weekday, around in ((one, other), (other, one)):
            if weekday.rule == "weekday" and around.first and (around.last - around.first).days < 7:
                day = min(around.first + (weekday.last - around.first).days % 7 * _DAY, around.last)
                return replace(around, first=day, last=day)
        if (
            one.rule in ("last", "recent")
            and one.first
            and one.unit in ("day", "week")
            and other.rule == "month"
        ):
            return replace(other, first=other.last - (one.last - one.first))
        return None

    def _spanned(self, one: _Mention, other: _Mention, text: str) -> _Mention | None:
        between = text[one.end : other.start].strip(" ,")
        is_range = (
            between in ("..", "...", "→")
            or self._is("to", between)
            or (self._is("and", between) and self._follows("between", one, text))
        )
        if not is_range or not one.first or self._follows("compare", one, text, anywhere=True):
            return None
        is_reversed = other.last < one.first
        if is_reversed and other.lacks_year:
            other = other.in_year(other.last.year + 1)
        elif is_reversed and one.rule == "weekday":
            one = replace(one, first=one.first - 7 * _DAY)
        elif is_reversed and one.lacks_year:
            one = one.in_year(other.last.year - (one.last.month > other.last.month))
        return (
            replace(other, first=one.first, rule="range") if one.first and one.first <= other.last else None
        )

    def _bounded(self, mention: _Mention, text: str, is_first: bool) -> Days:
        first, last = mention.first, mention.last
        if not first or mention.rule == "range":
            return Days(first, last)
        bounds = {
            "first_week": Days(first, first + 6 * _DAY),
            "first_half": Days(first, first + 14 * _DAY),
            "second_half": Days(first + 15 * _DAY, last),
            "since_middle": Days(first + 14 * _DAY, max(last, self._today)),
        }
        bounds = bounds if 27 <= (last - first).days <= 30 else {}
        # With its word for "since", Russian also starts a range of days, and names what is compared with.
        is_compared = not is_first and self._follows("compare", mention, text, anywhere=True)
        if (mention.rule not in ("days", "numeric") or first == last) and not is_compared:
            bounds |= {
                "since": Days(first, max(first, self._today)),
                "after": Days(last + _DAY, max(last + _DAY, self._today)),
                "until": Days(None, last),
                "earlier_than": Days(None, first - _DAY),
            }
        return next(
            (days for word, days in bounds.items() if self._follows(word, mention, text)), Days(first, last)
        )

    def _compared_with(self, mention: _Mention) -> Days:
        """What "better than last week" is about: the last question's range, or else this week."""
        if self._earlier and self._earlier.first:
            return self._earlier
        unit = mention.unit or ("month" if mention.rule == "month" else "day")
        return Days(*unit_around(self._today, unit, 0, self._first_weekday))

    def _follows(self, word: str, mention: _Mention, text: str, *, anywhere: bool = False) -> bool:
        ending = "" if anywhere else rf"\s*(?:(?:{self._word('filler')})\s*)*$"
        before = text[max(0, mention.start - 60) : mention.start]
        return bool(re.search(rf"\b(?:{self._word(word)}){ending}", before))

    def _word(self, name: str) -> str:
        return without_accents(self._words["words"][name])

    def _is(self, word: str, text: str) -> bool:
        return bool(re.fullmatch(self._word(word), text)) or (word == "filler" and not text)

    def _number(self, names: str, text: str) -> int:
        if text.isdecimal():
            return int(text)
        spellings = self._words[names]
        numbered = spellings.items() if isinstance(spellings, dict) else enumerate(spellings, 1)
        return next(int(number) for number, each in numbered if re.fullmatch(without_accents(each), text))
