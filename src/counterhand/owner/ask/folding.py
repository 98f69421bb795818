"""Folding a question into the form that the patterns in `locales/` expect."""

import re
import unicodedata


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def folded(text: str) -> str:
    """Return the text in lower case, with no accents and one kind of dash."""
    return " ".join(re.sub("[‐-―−]", "-", without_accents(text).casefold()).replace("’", "'").split())
