"""The catalog's words: candidates for correcting a typo, and the compounds that end in a word."""

import math
import re
import sqlite3
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from counterhand.snapshots.catalog.dictionary import is_real_word
from counterhand.snapshots.catalog.tokenizer import Language, fold

# Subtracted from a candidate's log-likelihood for each edit.
EDIT_PENALTY = 4
_PHONETIC_KEY = str.maketrans("kqz", "ccs", "aeiouy")
_VOWELS = frozenset("aeiouy")
_MAX_GUESSES, _MAX_OF_ONE_LENGTH = 4, 20
_MIN_PREFIX_LENGTH = 4
_SHORTEST_PART, _MAX_COMPOUNDS = 3, 100


class Correction(NamedTuple):
    word: str
    edits: float
    # The number of products that contain the word.
    products: int
    # If true, other query words must support it: a short word is one edit from many (wool, tool).
    needs_context: bool
    # If true, its products count as exact matches. "jaket" must mean jacket, but "racket" may be intended.
    counts_as_exact: bool


class _Entry(NamedTuple):
    word: str
    products: int
    is_prominent: bool


class _Words:
    """The words of one length, the most common first."""

    def __init__(self, rows: Sequence[tuple[str, str, int, bool]]) -> None:
        self.folded = [row[0] for row in rows]
        self.entries = [_Entry(*row[1:]) for row in rows]
        self._by_first: dict[str, dict[int, str]] = {}
        self._by_last: dict[str, dict[int, str]] = {}
        for at, word in enumerate(self.folded):
            self._by_first.setdefault(word[:1], {})[at] = self._by_last.setdefault(word[-1:], {})[at] = word

    def sharing_an_end_with(self, typed: str) -> dict[int, str]:
        """Return, by position, the folded words that have its first or its last letter."""
        return self._by_first.get(typed[0], {}) | self._by_last.get(typed[-1], {})


class Vocabulary:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._by_length: dict[int, _Words] = {}
        self._by_ending: dict[str, list[str]] = {}

    def is_prominent(self, word: str) -> bool:
        """Whether the word occurs outside descriptions."""
        query = "SELECT 1 FROM words WHERE length = ? AND folded = ? AND is_prominent"
        return bool(self._database.execute(query, (len(folded := fold(word)), folded)).fetchone())

    def compounds_of(self, word: str, language: Language) -> list[str]:
        """Return the commonest words of names and labels that end in this one, whatever their own endings.

        A short word ends many others by chance, so the rest must then be a word: Kräutertee, not Basmatireis.
        """
        if not self._by_ending:
            for (each,) in self._database.execute(
                "SELECT word FROM words WHERE is_prominent ORDER BY -products"
            ):
                term = language.main_term(each)
                for start in range(_SHORTEST_PART, len(term) - _SHORTEST_PART + 1):
                    self._by_ending.setdefault(term[start:], []).append(each)
        compounds = self._by_ending.get(language.main_term(word), [])
        if len(word) <= _SHORTEST_PART:
            compounds = [each for each in compounds if is_real_word(each.rpartition(word)[0], language.code)]
        return compounds[:_MAX_COMPOUNDS]

    def guesses(self, word: str) -> list[Correction]:
        """Return catalog words that are a few edits from `word`, or start with it, the likeliest first."""
        typed = fold(word)
        guesses = self._near(typed, 1)
        if not guesses and len(typed) >= 5:
            guesses = self._near(typed, 2 if len(typed) < 9 else 3)
        if len(typed) >= _MIN_PREFIX_LENGTH and all(guess.needs_context for guess in guesses):
            guesses += self._completions(typed)
        return guesses

    def one_edit_from(self, word: str) -> list[Correction]:
        return self._near(fold(word), 1)

    def _near(self, typed: str, max_edits: int) -> list[Correction]:
        from rapidfuzz import process  # Most queries have no typo, and a server starts sooner without it.
        from rapidfuzz.distance import OSA

        if len(typed) < 3 or not typed.isalpha():
            return []
        near, max_length_change = [], min(max_edits, 2)
        for length in range(len(typed) - max_length_change, len(typed) + max_length_change + 1):
            words = self._words(length)
            # One edit leaves the first or the last letter as it is.
            candidates = words.sharing_an_end_with(typed) if max_edits == 1 else words.folded
            found = process.extract(
                typed, candidates, scorer=OSA.distance, score_cutoff=max_edits, limit=None
            )
            closest = sorted((edits, at) for _, edits, at in found)[:_MAX_OF_ONE_LENGTH]
            near += [(edits, words.folded[at], words.entries[at]) for edits, at in closest if edits]
        # Most short words are two edits from some unrelated word in a description: wedding, wearing.
        near = [each for each in near if each[2].is_prominent or each[0] == 1 or len(typed) >= 4 * each[0]]
        near.sort(key=lambda each: EDIT_PENALTY * each[0] - math.log(each[2].products))
        guesses = []
        for edits, folded, entry in near[:_MAX_GUESSES]:
            needs_context = _needs_context(typed, folded, edits, is_prominent=entry.is_prominent)
            counts_as_exact = not needs_context and not _may_be_another_word(typed, folded)
            guesses.append(
                Correction(
                    entry.word,
                    edits - _typo_discount(typed, folded),
                    entry.products,
                    needs_context,
                    counts_as_exact,
                )
            )
        return guesses

    def _completions(self, typed: str) -> list[Correction]:
        lengths = range(len(typed) + 2, len(typed) + 9)
        rows = self._database.execute(
            f"""
            SELECT word, products FROM words
            WHERE length IN ({", ".join("?" * len(lengths))}) AND folded > ? AND folded < ? AND is_prominent
            ORDER BY products DESC LIMIT 2
            """,
            (*lengths, typed, f"{typed}\U0010ffff"),
        )
        return [
            Correction(word, 1.5, products, needs_context=len(typed) < 6, counts_as_exact=False)
            for word, products in rows
        ]

    def _words(self, length: int) -> _Words:
        if length not in self._by_length:
            query = """
                SELECT folded, word, products, is_prominent FROM words WHERE length = ? ORDER BY products DESC
            """
            self._by_length[length] = _Words(self._database.execute(query, (length,)).fetchall())
        return self._by_length[length]


def _typo_discount(typed: str, candidate: str) -> float:
    """Discount two common kinds of typo: phonetic misspellings and transposed letters."""
    return (
        0.4 if _phonetic_key(typed) == _phonetic_key(candidate) or sorted(typed) == sorted(candidate) else 0
    )


def _phonetic_key(word: str) -> list[str]:
    return [letter for letter, _ in groupby(word.translate(_PHONETIC_KEY))]


def _needs_context(typed: str, candidate: str, edits: float, *, is_prominent: bool) -> bool:
    is_swap = sorted(typed) == sorted(candidate)
    starts_alike = typed[0] == candidate[0] or is_swap
    if edits > 1:
        return not starts_alike or len(typed) < 4 * edits
    if max(len(typed), len(candidate)) > 5:
        return False
    is_other_word = len(typed) == len(candidate) <= 4 and not is_swap
    return is_other_word or not starts_alike or not is_prominent or len(candidate) <= 3


def _may_be_another_word(typed: str, candidate: str) -> bool:
    """Whether `typed` may be a real word, such as skirt or short for shirt, or plants for pants.

    A dropped or transposed letter seldom makes one.
    """
    lost = {letter for letter in candidate if candidate.count(letter) > typed.count(letter)}
    gained = {letter for letter in typed if typed.count(letter) > candidate.count(letter)}
    if lost and gained:
        first_vowels = {tuple(re.findall("[aeiouy]+", word)[:1]) for word in (typed, candidate)}
        return not lost | gained <= _VOWELS or (len(typed) < 8 and len(first_vowels) > 1)
    return len(typed) < 7 and not gained <= set(candidate)
