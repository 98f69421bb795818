"""Folding a question into the form that the patterns in `locales/` expect."""

import re

from counterhand.core.text import without_accents


def folded(text: str) -> str:
    """Return the text in lower case, with no accents and one kind of dash."""
    return " ".join(re.sub("[‐-―−]", "-", without_accents(text).casefold()).replace("’", "'").split())
