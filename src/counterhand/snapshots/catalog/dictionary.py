"""Telling a real word from a typo."""

from collections.abc import Container
from functools import lru_cache


def is_real_word(word: str, language: str) -> bool:
    """False for every word of a language that has no dictionary."""
    return word in _dictionary(language)


@lru_cache(maxsize=2)
def _dictionary(language: str) -> Container[str]:
    from spellchecker import SpellChecker  # Most queries have no typo, and a server starts sooner without it.

    return SpellChecker(language).word_frequency.dictionary if language in SpellChecker.languages() else ()
