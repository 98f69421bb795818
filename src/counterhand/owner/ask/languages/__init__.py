"""The languages of `ask`. Each is one TOML file here, named by its code."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent
CODES = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))
FALLBACK = "en"


@cache
def language_file(code: str) -> dict[str, Any]:
    return tomllib.loads((_FOLDER / f"{code if code in CODES else FALLBACK}.toml").read_text("utf-8"))


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def folded(text: str) -> str:
    """Text as the files' patterns expect it: lower case, with no accents and one kind of dash."""
    return " ".join(re.sub("[‐-―−]", "-", without_accents(text).casefold()).replace("’", "'").split())
