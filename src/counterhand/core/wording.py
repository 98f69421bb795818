"""A language's templates and labels, with its numbers, dates and plurals."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta, tzinfo
from decimal import Decimal
from functools import cache
from typing import Any

from babel import Locale, dates, lists, numbers
from jinja2 import Environment, StrictUndefined, Template

from counterhand.core.notices import NoticeFormatter, Surface, worded
from counterhand.core.periods import Days
from counterhand.core.text import clean_line
from counterhand.locales import language_file

Number = Decimal | int | float | str

_ENGLISH_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# Babel has CLDR's names for plural forms. A template gives them in this order, those that its language has.
_PLURAL_FORMS = ("zero", "one", "two", "few", "many", "other")
# Answers are plain text. Whatever puts one into a page escapes it there.
_TEMPLATES = Environment(undefined=StrictUndefined, autoescape=False)


class Wording:
    """The shop's text is only ever a template's value, and never a template."""

    def __init__(self, language: str, zone: tzinfo, surface: Surface = "terminal") -> None:
        self.language, self._surface = language, surface
        self._file, self._locale, self._zone = language_file(language), Locale(language), zone

    def say(self, name: str, section: str = "answers", /, **values: Any) -> str:
        return _tidied(_template(self._file[section][name]).render(values, counted=self._counted))

    def notice(self, message: str) -> str:
        formatter = NoticeFormatter(self.number, lambda day: self.day(date.fromisoformat(day)))
        return _tidied(worded(message, self._surface, self.language, formatter))

    def label(self, kind: str, name: str) -> str:
        """A name that the file lacks, such as a shop's own type of event, stands for itself."""
        return str(self._file["labels"][kind].get(name, name))

    def column(self, name: str) -> str:
        return self.label("column", name)

    def listed(self, items: Iterable[str]) -> str:
        return lists.format_list(list(items), locale=self._locale)

    def number(self, value: Number) -> str:
        return numbers.format_decimal(Decimal(str(value)), "#,##0.##", self._locale)

    def quantity(self, value: Number, unit: str) -> str:
        return self.say("grams", number=self.number(value)) if unit == "g" else self.number(value)

    def money(self, amount: Number | None, currency: str, *, is_signed: bool = False) -> str:
        if amount is None:
            return self.say("unknown")
        text = numbers.format_currency(Decimal(str(amount)), currency, "#,##0.00 ¤¤", self._locale)
        return f"+{text}" if is_signed and Decimal(str(amount)) > 0 else text

    def percent(self, value: Number, *, is_signed: bool = False) -> str:
        text = numbers.format_percent(
            round(Decimal(str(value)), 1) / 100, locale=self._locale, decimal_quantization=False
        )
        return f"+{text}" if is_signed and Decimal(str(value)) > 0 else text

    def local(self, moment: str) -> datetime:
        return datetime.fromisoformat(moment).astimezone(self._zone)

    def day(self, value: date | str | None) -> str:
        """Text is a result's UTC time."""
        if not value:
            return ""
        day = self.local(value).date() if isinstance(value, str) else value
        return dates.format_date(day, "long", self._locale)

    def time(self, moment: str | None) -> str:
        if not moment:
            return ""
        local = self.local(moment)
        return f"{dates.format_date(local.date(), locale=self._locale)} {local:%H:%M}"

    def days(self, days: Days) -> str:
        first, last = self.day(days.first), self.day(days.last)
        if not days.first or not days.last:
            return self.say("since" if first else "until" if last else "all_time", day=first or last)
        if days.first == days.last:
            return self.say("one_day", day=first)
        if days.first.day == (days.last + timedelta(days=1)).day == 1 and (days.last - days.first).days < 31:
            return self.say("month", month=self.month(days.first))
        return self.say("days", first=first, last=last)

    def month(self, first: date) -> str:
        return dates.format_skeleton("yMMMM", first, fuzzy=False, locale=self._locale)

    def weekday(self, english: str) -> str:
        return str(self._locale.days["stand-alone"]["wide"][_ENGLISH_WEEKDAYS.index(english)])

    def country(self, code: str) -> str:
        return str(self._locale.territories.get(code, code))

    def group(self, dimension: str, key: str, name: str) -> str:
        """Return what the reader calls a group of a report. Most are the shop's own text."""
        if dimension == "country":
            return self.country(key)
        return self.label(dimension, key) if dimension in ("customer_type", "status") else name

    def _counted(self, count: int, *forms: str) -> str:
        """The last form also serves for those after it."""
        names = [name for name in _PLURAL_FORMS if name in {*self._locale.plural_form.tags, "other"}]
        place = names.index(self._locale.plural_form(count))
        return f"{self.number(count)} {forms[min(place, len(forms) - 1)]}"


def _tidied(text: str) -> str:
    """A Russian date ends with a full stop of its own."""
    return re.sub(r"(?<=\w\.)\.(?= |$)", "", clean_line(text))


@cache
def _template(text: str) -> Template:
    return _TEMPLATES.from_string(text)
