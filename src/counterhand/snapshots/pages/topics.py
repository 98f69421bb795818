"""What people ask a shop about besides its goods, such as shipping, in any of the languages that we have."""

import re
from functools import cache

from counterhand.locales import CODES, FALLBACK, language_file


def topics_in(text: str) -> set[str]:
    words = text.lower().replace("-", " ")
    return {topic for topic, pattern in patterns("topics").items() if pattern.search(words)}


@cache
def patterns(table: str) -> dict[str, re.Pattern[str]]:
    """Join each pattern of a table in `[search]` over all languages. It matches from the start of a word."""
    tables = [language_file(code)["search"][table] for code in CODES]
    return {
        name: re.compile(rf"\b(?:{'|'.join(each[name] for each in tables)})", re.IGNORECASE)
        for name in language_file(FALLBACK)["search"][table]
    }
