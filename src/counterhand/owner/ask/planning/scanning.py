"""Accounting for every word of a text: as a date, a phrase of the language, a value, or as not placed."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, groupby
from typing import NamedTuple

from counterhand.locales import language_file
from counterhand.owner.ask.planning.dates import DateReader, FoundDays
from counterhand.owner.ask.planning.folding import DATE, VALUE, WORD, folded, words_of
from counterhand.owner.ask.planning.lexicon import FILLER, lexicon
from counterhand.owner.ask.planning.query import BOUNDS, UnclearError

QUOTED = re.compile(r'["“„«]([^"“”„«»]{1,200})["”“»]|(?<!\w)[\'‘]([^\'‘’]{1,200})[\'’](?!\w)')
# A number that might pass for a year or a day, with the words or sign before it.
_NUMBER_AFTER = r"(?P<before>[#№$€£]|(?:[^\W\d]+\.? ){1,2})\s?(?P<number>\d[\w.,/-]+\w)"


class Value(NamedTuple):
    """A quoted name, or a word with a digit."""

    text: str
    # The meanings of the phrases on either side of it.
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


class Scan(NamedTuple):
    language: str
    meanings: list[str]
    values: list[Value]
    dates: FoundDays
    # Each run of words that mean nothing here, as it was typed.
    unplaced: list[str]
    # Those that were read as dates, folded.
    date_words: frozenset[str]
    fillers: frozenset[str]

    def has(self, *meanings: str) -> bool:
        return any(each in self.meanings for each in meanings)


def scan(text: str, dates: DateReader) -> Scan:
    """Raises `UnclearError` for a day that no calendar has."""
    rest, set_aside = _with_values_set_aside(text, dates.language)
    try:
        found = dates.read(rest)
    except (ValueError, OverflowError):
        raise UnclearError("no_such_day") from None
    words = WORD.findall(found.rest)
    matches = lexicon(dates.language).matches(words)
    fillers = {match.start for match in matches if match.meanings == (FILLER,)}
    opening = next((at for at in range(len(words)) if at not in fillers), 0)
    # Only as a text's first words does "cancel" give an order, and "and" join it to the last question.
    matches = [match for match in matches if match.meanings != ("change",) or match.start == opening]
    meanings = [
        meaning
        for match in matches
        for meaning in match.meanings
        if meaning != FILLER and (meaning != "also" or match.start == opening)
    ]
    meaning_at = {at: match.meanings for match in matches for at in range(match.start, match.end)}
    placed = set(meaning_at)
    typed = {folded(word): word for word in WORD.findall(text)}
    values = []
    for at, word in enumerate(words):
        if value := next(set_aside) if word == VALUE else at not in placed and _number(word, dates.language):
            values.append(Value(typed.get(value, value), *_neighbours(at, meaning_at)))
            placed.add(at)
    unplaced = []
    for is_placed, places in groupby(range(len(words)), lambda at: at in placed or words[at] == DATE):
        if not is_placed:
            start, *_ = run = list(places)
            before, _after = _neighbours(start, meaning_at)
            typed_run = " ".join(typed.get(words[at], words[at]) for at in run)
            if "mentioning" in before:
                values.append(Value(typed_run))
            else:
                unplaced.append(typed_run)
    date_words = frozenset(words_of(rest)) - set(words)
    return Scan(
        dates.language, meanings, values, found, unplaced, date_words, frozenset(words[at] for at in fillers)
    )


def _with_values_set_aside(text: str, language: str) -> tuple[str, Iterator[str]]:
    """Keep names and such numbers as "order 2025" and "over 2000" from being read as dates."""
    values = []

    def set_aside(match: re.Match[str]) -> str:
        if not (before := match["before"]):
            values.append((match[1] or match[2]).strip())
            return f" {VALUE} "
        lead = words_of(before)
        meanings = {
            each
            for last in lexicon(language).matches(lead)
            if last.end == len(lead)
            for each in last.meanings
        }
        if len(before) > 1 and not meanings & {"order_number", *BOUNDS}:
            return match[0]
        values.append(match["number"])
        return f" {lexicon(language).spelling('order_number') if before in '#№' else before} {VALUE} "

    pattern = rf"{QUOTED.pattern}|(?<!\w){_NUMBER_AFTER}"
    return re.sub(pattern, set_aside, text), iter(values)


@lru_cache(maxsize=4096)
def _number(word: str, language: str) -> str:
    """Return the word if it has a digit, and the digits of a number from two up that is spelled out."""
    spelled = language_file(language)["dates"]["numbers"].items()
    numbers = (number for number, each in spelled if number != "1" and re.fullmatch(folded(each), word))
    return word if re.search(r"\d", word) else next(numbers, "")


def _neighbours(at: int, meaning_at: dict[int, tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    """Yield the meanings before the word, and those after it. Fillers are passed over."""
    for places in (count(at - 1, -1), count(at + 1)):
        yield next(each for place in places if (each := meaning_at.get(place, ())) != (FILLER,))
