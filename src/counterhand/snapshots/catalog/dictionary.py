"""Telling a real word from a typo, and a thing from a quality."""

from collections.abc import Mapping
from functools import lru_cache

from inflection import pluralize, singularize

# A countable noun has at least this many uses in the plural for each in the singular.
_LEAST_PLURALS = 0.15
# The dictionary's counts up to this are too small to compare.
_RARE = 100
_ADJECTIVE_ENDINGS = (
    "able",
    "ible",
    "al",
    "an",
    "ant",
    "ed",
    "ent",
    "ful",
    "ic",
    "ing",
    "ive",
    "less",
    "ous",
    "proof",
    "y",
)


def is_real_word(word: str, language: str) -> bool:
    """False for every word of a language that has no dictionary."""
    return word in _dictionary(language)


def may_be_a_noun(word: str) -> bool:
    """Whether an English word is in the dictionary, and does not end as adjectives do."""
    return word in _dictionary("en") and not word.endswith(_ADJECTIVE_ENDINGS)


def is_countable(word: str) -> bool:
    """Whether an English word is a plural or often has one, as "ruler" does, and "cashmere" does not."""
    frequencies, singular = _dictionary("en"), singularize(word)
    if singular != word:
        return singular in frequencies
    plurals = frequencies.get(plural, 0) if (plural := pluralize(word)) != word else 0
    return plurals > max(_RARE, _LEAST_PLURALS * frequencies.get(word, 0))


@lru_cache(maxsize=2)
def _dictionary(language: str) -> Mapping[str, int]:
    """Return how often each word occurs."""
    from spellchecker import SpellChecker  # Most queries have no typo, and a server starts sooner without it.

    return SpellChecker(language).word_frequency.dictionary if language in SpellChecker.languages() else {}
