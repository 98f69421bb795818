"""A product's name from its variants' titles, such as "Ski Jacket — Black, Size M"."""

import re
from collections.abc import Sequence

from counterhand.core.text import slug

_TITLE_BREAK = re.compile(r"\s+[-–—|/]\s+|,\s+|\s+[(\[]")
# A number keeps its unit: "250 g" is one word.
_WORD = re.compile(r"\d[\d.,]* [^\W\d]{1,3}(?!\S)|\S+")
_OPTION_NAMES = {"size", "color", "colour"}
_PUNCTUATION = " -–—|/,:"


def split_titles(titles: Sequence[str], option_values: Sequence[str]) -> tuple[str, list[str]]:
    """Return the words common to all titles, and each title's extra words that are not option values.

    A single title cannot serve as the name: the 83-inch television would get the 48-inch one's price.
    """
    if len(titles) > 1 and len(set(map(_key, titles))) == 1:
        return titles[0], [""] * len(titles)
    option_words = [_OPTION_NAMES | set(_key(values).split("-")) for values in option_values]
    names = [_without_options(title, words) for title, words in zip(titles, option_words, strict=True)]
    name_words = [_WORD.findall(name) for name in names]
    shared = set.intersection(*({_key(word) for word in words} for words in name_words)) | {""}
    additions = [
        " ".join(word for word in words if _key(word) not in shared and not _has_only_words(word, known))
        for words, known in zip(name_words, option_words, strict=True)
    ]
    kept = [word for word in name_words[0] if _key(word) in shared]
    if len(kept) == len(name_words[0]):
        name = names[0]
    else:
        name = " ".join(word for word in kept if _key(word) not in _OPTION_NAMES).strip(_PUNCTUATION)
    return name or " / ".join(dict.fromkeys(filter(None, names))), [a.strip(_PUNCTUATION) for a in additions]


def _without_options(title: str, option_words: set[str]) -> str:
    for title_break in _TITLE_BREAK.finditer(title, 1, 300):
        if _has_only_words(title[title_break.start() :], option_words):
            return title[: title_break.start()]
    return title


def _has_only_words(text: str, words: set[str]) -> bool:
    return set(_key(text).split("-")) <= words


def _key(text: str) -> str:
    """Normalise case and punctuation, but keep "+" so that S25+ differs from S25."""
    return slug(text.replace("+", " plus "))
