"""A language's phrases with their meanings: the labels of the figures and dimensions, and `[words]`."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from counterhand.locales import language_file
from counterhand.owner.ask.planning.folding import DATE, VALUE, words_of
from counterhand.owner.ask.planning.query import CONDITIONS, DIMENSIONS, FIGURES

FILLER = "filler"
# In words, with its fillers.
_LONGEST_PHRASE = 20


class Match(NamedTuple):
    start: int
    end: int
    meanings: tuple[str, ...]


class _Phrase(NamedTuple):
    # For each word, its spellings. One that ends in * stands for all that begin so.
    words: list[tuple[str, ...]]
    meanings: tuple[str, ...]


class Lexicon:
    def __init__(self, language: str) -> None:
        file = language_file(language)
        labels, synonyms = file["labels"], file["words"]
        labelled = {
            **{name: labels["figure"][name] for name in (*FIGURES, "orders")},
            **{name: labels["field"][name] for name in DIMENSIONS},
            **{f"each {name}": labels["by"][name] for name in DIMENSIONS},
            "previous_period": labels["compare"]["previous_period"],
            **{k: v for k, v in (labels["status"] | labels["problem"]).items() if k in CONDITIONS},
        }
        self._spellings = {key: phrases.split(",")[0].strip() for key, phrases in synonyms.items()} | labelled
        self._phrases = [
            *(
                _Phrase([(word,) for word in words_of(text)], (*key.split(),))
                for key, text in labelled.items()
            ),
            *(
                _Phrase(list(_alternatives(phrase)), (*key.split(),))
                for key, phrases in synonyms.items()
                for phrase in phrases.split(",")
                if phrase.strip()
            ),
        ]
        self._fillers = frozenset(words_of(file["fillers"]))
        self._beginning_with = lru_cache(maxsize=4096)(
            lambda word: [each for each in enumerate(self._phrases) if _fits(word, each[1].words[0])]
        )
        self.words = {word for each in self._phrases for spellings in each.words for word in spellings}

    def spelling(self, meaning: str) -> str:
        """Return the phrase with which a query is written."""
        return str(self._spellings[meaning])

    def matches(self, words: Sequence[str]) -> list[Match]:
        """Return the phrases and fillers among the words, in order. A longer phrase has the first claim."""
        found = [
            (-len(phrase.words), end - start, start, number, Match(start, end, phrase.meanings))
            for start, word in enumerate(words)
            for number, phrase in self._beginning_with(word)
            if (end := self._end(phrase, words, start))
        ]
        candidates = [match for *_, match in sorted(found)]
        candidates += [Match(at, at + 1, (FILLER,)) for at, word in enumerate(words) if word in self._fillers]
        taken: set[int] = set()
        chosen = []
        for match in candidates:
            if taken.isdisjoint(places := range(match.start, match.end)):
                taken.update(places)
                chosen.append(match)
        return sorted(chosen)

    def _end(self, phrase: _Phrase, words: Sequence[str], start: int) -> int:
        """Return where the phrase ends, or 0 if it does not start here. Fillers may interrupt it."""
        at = start
        for spellings in phrase.words:
            while at < len(words) and not _fits(words[at], spellings):
                if at - start > _LONGEST_PHRASE or words[at] not in self._fillers:
                    return 0
                at += 1
            at += 1
        return at if at <= len(words) else 0


lexicon = cache(Lexicon)


def _alternatives(phrase: str) -> Iterator[tuple[str, ...]]:
    for word in re.split(r"[\s'-]+", phrase.strip()):
        spellings = ("".join(words_of(each)) + "*" * each.endswith("*") for each in word.split("/"))
        yield {"{date}": (DATE,), "{name}": (VALUE,)}.get(word) or tuple(spellings)


def _fits(word: str, spellings: tuple[str, ...]) -> bool:
    return word in spellings or any(each[-1] == "*" and word.startswith(each[:-1]) for each in spellings)
