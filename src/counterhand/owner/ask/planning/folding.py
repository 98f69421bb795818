"""Folding a question into the form that `locales/` expects, and cutting it into words."""

import re

from counterhand.core.text import without_accents

# `DateReader` leaves the first where a date stood. The second stands for a name or number that was set aside.
DATE, VALUE = "\0", "\1"
# A word with a digit keeps its inner marks, as PS-4500 and 1,200.50 do. Any other ends at a hyphen.
WORD = re.compile(r"(?=[\w-]{0,40}\d)\w+(?:[-.,/]\w+)*|\w+|[\x00-\x01%+<>=&]")


def folded(text: str) -> str:
    """Return the text in lower case, with no accents or trademark signs, and one kind of dash."""
    plain = re.sub("[‐-―−]", "-", without_accents(re.sub("[™®℠]", "", text)).casefold()).replace("’", "'")
    return " ".join(plain.replace("n't", " not").split())


def words_of(text: str) -> list[str]:
    return WORD.findall(folded(text))
