"""The numbers in a sentence, however its language groups digits, leaving out dates and times."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from counterhand.core.money import is_currency

_LANGUAGES = ("en", "ru", "de", "es", "fr")
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.?º)?"
_UNTIL = r"\s?(?:[-–—]|to|through|по|bis(?: zum)?|al|au)\s?"
_DAYS = rf"{_DAY}(?:\.?{_UNTIL}{_DAY})?"
_BETWEEN = (
    rf"\b(?:between|между|zwischen(?: dem)?|entre(?: el| le)?) {_DAY}\.? (?:and|и|und|y|et)(?: dem| el| le)? "
)
_MONEY_WORDS = r"dollar|dólar|euro|pound|rouble|ruble|yen|руб|доллар|долл|евро|грн|тенге|US\$"
# In "May 34 602,75" and "May 45 USD", what follows the month is an amount.
_NO_AMOUNT = rf"\b(?![.,]\d|\s\d{{3}}\b|\s?(?:[$€£₽]|(?-i:[A-Z]{{3}}\b)|{_MONEY_WORDS}))"
# In "April 12 orders", it is a count.
_NO_COUNT = r"(?!\s(?:orders|units|bestellungen|stück)\b)"
_YEAR = rf"(?:(?:[.,]|\sde)?\s(?:19|20)\d\d{_NO_AMOUNT})"
_IN_DIGITS = (
    r"(?<![\d.,])(?:\d{4}-\d\d-\d\d(?:T[\d:]+(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?)?|\d\d?:\d\d(?::\d\d)?"
    rf"|(?:(?:\d\d?\.){{1,2}}{_UNTIL})?\d\d?([./])\d\d?\1(?:\d{{4}}|\d\d)(?![.,]?\d))"
    rf"|\b(?:с|по|am|vom|bis) [0-3]?\d\.(?:0\d|1[0-2]|\d(?=\.)){_NO_AMOUNT}"
)
_LOOSELY = (
    r"\b20\d\d\b|\b\d\d?/\d\d?\b|\d(?:st|nd|rd|th)\b|\d (?:days|дн)"
    r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day|\b(?:понедельник|вторник|сред[ауы]|четверг|"
    r"пятниц|суббот|воскресен)"
)
_NUMBER = re.compile(
    r"(?<!\d)(?:\d{1,3}(?:,\d\d(?=,\d)){0,6}(?:[ ,.'’\u00a0\u202f\u2009]\d{3}(?!\d)){1,6}|\d{1,40})"
    r"(?:[.,]\d{1,3}(?!\d))?"
)
_BEFORE = re.compile(r"(?:[$€£¥₽₹₴₸₩]|\b([A-Z]{3}))[\s*-]{0,3}$")
_AFTER = re.compile(rf"[\s*]{{0,3}}(?:[$€£¥₽₹₴₸₩]|([A-Z]{{3}})\b|(?i:{_MONEY_WORDS}))")
_OF_AN_ORDER = re.compile(
    r"(?i)(?:[#№]|\b(?:order|заказ[ауе]?|заказом)(?: (?:id|no\.|number|номер))?:?"
    r"|\b(?:orders|заказы)(?: [#№]?\d+(?:,| and| и|, and))*)[\s*]{0,3}$"
)


class Figure(NamedTuple):
    text: str
    # `1,234` can be a thousand and more, or little over one.
    values: frozenset[Decimal]
    is_money: bool
    is_order_number: bool
    is_percentage: bool


def without_dates(text: str) -> str:
    return _date().sub(" | ", text)


def names_a_date(text: str) -> bool:
    return bool(_date().search(text) or _loose_date().search(text))


def figures_in(text: str) -> Iterator[Figure]:
    text = without_dates(text)
    for match in _NUMBER.finditer(text):
        before, after = text[max(0, match.start() - 60) : match.start()], text[match.end() : match.end() + 12]
        marks = [mark for mark in (_BEFORE.search(before), _AFTER.match(after)) if mark]
        yield Figure(
            match[0],
            _values(match[0]),
            is_money=any(not mark[1] or is_currency(mark[1]) for mark in marks),
            is_order_number=bool(_OF_AN_ORDER.search(before)),
            is_percentage=after.lstrip().startswith("%"),
        )


@cache
def _date() -> re.Pattern[str]:
    """Only English puts the day after the month."""
    month, english = _months(_LANGUAGES, "wide", "abbreviated"), _months(["en"], "wide", "abbreviated")
    return re.compile(
        rf"{_IN_DIGITS}|(?<!\bim )\b(?:{english}|sept\b)\.?\s{_DAYS}{_NO_AMOUNT}{_NO_COUNT}{_YEAR}?"
        rf"|(?:{_BETWEEN})?(?<![\d.,]){_DAYS}(?:\.(?=\s(?!{english}\.?\s\d\d?\b)))?"
        rf"\s(?:of |de )?{month}{_YEAR}?"
        rf"|\b{month}{_YEAR}",
        re.IGNORECASE,
    )


@cache
def _loose_date() -> re.Pattern[str]:
    """Spanish abbreviations are left out, because "ago" is one."""
    month = f"{_months(_LANGUAGES, 'wide')}|{_months(['en'], 'abbreviated')}"
    return re.compile(rf"\b(?!may (?:i|we)\b)(?:{month}|sept\b)|{_LOOSELY}", re.IGNORECASE)


def _months(languages: Sequence[str], *widths: str) -> str:
    from babel import Locale  # Its data is slow to load, and most commands read no dates.

    names = {
        name.lower().rstrip(".")
        for language in languages
        for context in ("format", "stand-alone")
        for width in widths
        for name in Locale(language).months[context][width].values()
    }
    # Babel has a Russian month in two cases, and "в мае" is a third.
    patterns = {re.sub("[ая]$", "[аяе]", name) for name in names}
    return rf"(?:{'|'.join(sorted(patterns))})\b"


def _values(text: str) -> frozenset[Decimal]:
    *groups, last = re.split(r"\D", text)
    whole = Decimal("".join([*groups, last]))
    marks = re.findall(r"\D", text)
    if not marks or marks[-1] not in ".," or marks[-1] in marks[:-1]:
        return frozenset([whole])
    fraction = Decimal(f"{''.join(groups)}.{last}")
    may_be_grouped = len(marks) == 1 and len(last) == 3 and len(groups[0]) <= 3 and int(groups[0])
    return frozenset([whole, fraction] if may_be_grouped else [fraction])
