"""A language file's phrases for dates, as compiled patterns."""

import re
from collections.abc import Iterator
from functools import cache

from counterhand.core.text import without_accents
from counterhand.locales import language_file
from counterhand.owner.ask.planning.calendar_units import UNIT_DAYS

_IN_EVERY_LANGUAGE = {
    "iso": [r"(?P<year>20\d\d)[-/.](?P<number>[01]?\d)(?:[-/.](?P<day>[0-3]?\d)(?!\d))?"],
    "numeric": [
        r"(?<![\d.])(?:(?P<from>\d\d?)\.? ?(?:-|{to}) ?)?(?P<day>\d\d?)\.(?P<number>\d\d?)"
        r"(?:\.(?P<year>20\d\d|\d\d)?)?",
        r"(?P<day>\d\d?)-(?P<number>\d\d?)-(?P<year>20\d\d)",
    ],
    "slashed": [r"(?P<day>\d\d?)/(?P<number>\d\d?)(?:/(?P<year>20\d\d|\d\d))?"],
    "quarter_number": [r"[qt](?P<ordinal>[1-4])"],
    "month": [r"(?P<number>[01]?\d)[./](?P<year>20\d\d)"],
    "year": [r"(?<![#№])(?P<year>20[0-3]\d)"],
}
# The longer phrase comes first: "the day before yesterday", then "the day before", then "yesterday".
_RULE_ORDER = (
    *("iso", "numeric", "slashed", "before_last", "days", "week_number", "quarter_number", "month", "next"),
    *(
        "older",
        "ago",
        "hours",
        "recent",
        "weekday",
        "this",
        "today",
        "yesterday",
        "last",
        "before",
        "duration",
        "year",
    ),
)


@cache
def date_patterns(language: str) -> list[tuple[str, re.Pattern[str]]]:
    return list(_compiled(language))


def _compiled(language: str) -> Iterator[tuple[str, re.Pattern[str]]]:
    dates = language_file(language)["dates"]
    words = dates["words"]
    day = r"(?:[12]\d|3[01]|0?[1-9])(?!\d|[.,:]\d)"
    slots = {
        "unit": f"(?P<unit>{'|'.join(words[unit] for unit in UNIT_DAYS)})",
        "n": rf"(?P<n>[1-9]\d{{0,2}}|{'|'.join(dates['numbers'].values())})",
        "month": f"(?P<month>{'|'.join(dates['months'])})",
        "weekday": f"(?P<weekday>{'|'.join(dates['weekdays'])})",
        "ordinal": f"(?P<ordinal>[1-4]|{'|'.join(dates['ordinals'])})",
        "number": r"(?P<number>[1-5]?\d)",
        "to": f"(?:{words['to']})",
        **{name: f"(?P<{name}>{day})(?:{words['day_ending']})?" for name in ("day", "from")},
        "last_day": f"(?P<to>{day})(?:{words['day_ending']})?",
    }
    for rule in _RULE_ORDER:
        for written in (*dates["phrases"].get(rule, ()), *_IN_EVERY_LANGUAGE.get(rule, ())):
            pattern = re.sub(r"\{([a-z_]+)\}", lambda slot: slots[slot[1]], written)
            yield rule, re.compile(rf"(?<!\w)(?:{without_accents(pattern)})(?!\w)")
