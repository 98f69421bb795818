"""The words that each language is known by: for telling languages apart, and for mending typos."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any

from babel import Locale
from rapidfuzz import process
from rapidfuzz.distance import OSA

from counterhand.locales import CODES, language_file
from counterhand.owner.ask.folding import folded
from counterhand.owner.ask.planning.examples import every_example

WORD = re.compile(r"[^\W\d_]+")

_SHORTEST_MENDED = 4
_LONGEST_WITH_NO_WRONG_LETTER = 6
_OFTEN_DROPPED = "[aeioucаеиоу]{0,2}"
_SHORTEST_WITH_TWO_SLIPS = 9
_TEMPLATE_CODE = re.compile(r"\{[{%].*?[}%]\}")


@cache
def common_words(language: str) -> frozenset[str]:
    return frozenset(WORD.findall(folded(language_file(language)["common_words"])))


@cache
def vocabulary(language: str) -> frozenset[str]:
    file, locale = language_file(language), Locale(language)
    texts = [
        *(each.question for each in every_example() if each.plan["language"] == language and each.is_general),
        *(_TEMPLATE_CODE.sub(" ", text) for name in ("answers", "labels") for text in _texts(file[name])),
        *(name for names in (locale.months, locale.days) for name in names["format"]["wide"].values()),
        *(re.sub(r"\\\w|\(\?P<\w+>|\{\w+\}", " ", text) for text in _texts(file["dates"]["phrases"])),
    ]
    return common_words(language) | {word for word in WORD.findall(folded(" ".join(texts))) if len(word) > 3}


def language_scores(words: list[str]) -> dict[str, float]:
    """A word that several languages have is shared out among them."""
    scores = dict.fromkeys(CODES, 0.0)
    for word in words:
        having = [code for code in CODES if word in vocabulary(code)]
        for code in having:
            scores[code] += 1 / len(having)
    return scores


@cache
def alphabet(language: str) -> frozenset[str]:
    return frozenset("".join(vocabulary(language)))


def likely_meant(word: str, language: str) -> list[str]:
    """The known words that an unknown one may be a typo of, the nearest first."""
    if len(word) < _SHORTEST_MENDED or word in vocabulary(language):
        return []
    known = _spellings(language).get(word[0], [])
    slips = 1 + (len(word) >= _SHORTEST_WITH_TWO_SLIPS)
    near = [each for each, *_ in process.extract(word, known, scorer=OSA.distance, score_cutoff=slips)]
    if len(word) == _SHORTEST_MENDED:
        # So short a word is one slip from too many others, as sock from stock. Only its order is mended.
        near = [each for each in near if sorted(each) == sorted(word)]
    elif len(word) <= _LONGEST_WITH_NO_WRONG_LETTER:
        near = [each for each in near if len(each) != len(word) or sorted(each) == sorted(word)]
    shortened = re.compile(_OFTEN_DROPPED.join(word))
    return near + [
        each for each in known if len(each) - len(word) <= len(word) // 3 and shortened.fullmatch(each)
    ]


@cache
def _spellings(language: str) -> dict[str, list[str]]:
    """By first letter. The cues' own words are among them, though some are only stems."""
    cues = " ".join(re.sub(r"\\\w", " ", each) for each in language_file(language)["cues"].values())
    words = vocabulary(language) | {
        word for word in WORD.findall(folded(cues)) if len(word) > _SHORTEST_MENDED
    }
    return {letter: list(group) for letter, group in groupby(sorted(words), key=lambda word: word[0])}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    else:
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
