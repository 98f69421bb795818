"""The words that people read, in one TOML file for each language. A file is named by its language's code."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent
CODES = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))
FALLBACK = "en"


@cache
def language_file(code: str) -> dict[str, Any]:
    return tomllib.loads((_FOLDER / f"{code if code in CODES else FALLBACK}.toml").read_text("utf-8"))


@cache
def search_words(name: str) -> tuple[str, ...]:
    """Return the phrases of one list in `[search]`, from every language."""
    phrases = (phrase.strip() for code in CODES for phrase in language_file(code)["search"][name].split(","))
    return tuple(dict.fromkeys(filter(None, phrases)))
