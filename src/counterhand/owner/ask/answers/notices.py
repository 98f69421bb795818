"""The server's warnings, data gaps and errors, in the question's language.

Snapshots store their gaps as English sentences, so these are known by their wording.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

from counterhand.owner.ask.answers.wording import Wording

_SLOTS = {
    "day": r"\d{4}-\d\d-\d\d",
    "last": r"\d{4}-\d\d-\d\d",
    "count": r"[\d,.]+",
    "text": r".+?",
    "names": r".+?",
}
_SUGGESTION = re.compile(r'Did you mean "(.+)"\?$')


class Notice(NamedTuple):
    name: str
    text: str
    # Without it the answer would mislead, so it goes on the first line.
    is_urgent: bool


class _Known(NamedTuple):
    name: str
    pattern: re.Pattern[str]
    is_urgent: bool
    # The only kinds of question that it matters to. With none, it matters to all.
    wants: list[str]


def translated(messages: Iterable[str], words: Wording, want: str | None) -> list[Notice]:
    """A sentence that is not known stays in English."""
    return list(dict.fromkeys(each for message in messages for each in _translated(message, words, want)))


def suggested_order(error: str) -> str | None:
    match = _SUGGESTION.search(error)
    return match[1] if match else None


def _translated(message: str, words: Wording, want: str | None) -> Iterator[Notice]:
    while message := message.strip():
        known, match = next(((k, m) for k in _known() if (m := k.pattern.match(message))), (None, None))
        if not known or not match:
            yield Notice("", message, is_urgent=False)
            return
        message = message[match.end() :]
        if known.name != "for_models" and (not known.wants or not want or want in known.wants):
            values = {name: _shown(words, name, match.groupdict().get(name)) for name in _SLOTS}
            yield Notice(known.name, words.say(known.name, "notices", **values), known.is_urgent)


def _shown(words: Wording, slot: str, value: str | None) -> str:
    if value and slot in ("day", "last"):
        return words.day(date.fromisoformat(value))
    return words.number(value.replace(",", "")) if value and slot == "count" else value or ""


@cache
def _known() -> list[_Known]:
    entries = tomllib.loads(Path(__file__).with_name("server_notices.toml").read_text("utf-8"))
    return [
        _Known(name, _pattern(wording), entry.get("urgent", False), entry.get("for", []))
        for name, entry in entries.items()
        for wording in entry["said"]
    ]


def _pattern(wording: str) -> re.Pattern[str]:
    escaped = re.escape(wording).replace(r"\(s\)", "s?").replace(r"\{\}", ".+?")
    slotted = re.sub(r"\\\{(\w+)\\\}", lambda slot: f"(?P<{slot[1]}>{_SLOTS[slot[1]]})", escaped)
    # A name may hold a full stop, so a sentence that ends with names ends with the message.
    return re.compile(slotted + ("$" if re.search(r"\{(names)?\}[.?]$", wording) else r"(?= |$)"))
