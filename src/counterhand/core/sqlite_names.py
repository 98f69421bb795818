"""Names in SQLite's SQL."""

import re

_TOKEN = re.compile(r"""'[^']*'|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|(?:"[^"]*")+""", re.DOTALL)


def quote_name(name: str) -> str:
    return "`" + name.replace("`", "``").replace("\0", "") + "`"


def with_strict_names(query: str) -> str:
    """In double quotes, SQLite takes a misspelled column's name for a piece of text, and returns that."""

    def strictly(token: re.Match[str]) -> str:
        return quote_name(token[0][1:-1].replace('""', '"')) if token[0].startswith('"') else token[0]

    return _TOKEN.sub(strictly, query)
