"""Leaving out the tags that the owner keeps private."""

import re
from collections.abc import Iterable
from fnmatch import translate
from functools import cache

from counterhand.core.text import lookup_key
from counterhand.ingest.formats.markup import plain_line


def public_tags(tags: Iterable[str], private: tuple[str, ...]) -> list[str]:
    if not private:
        return list(tags)
    return [tag for tag in tags if not _any_of(private).fullmatch(lookup_key(plain_line(tag)))]


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Only * is special. A tag may well hold ? or [, so those are escaped."""
    return re.compile(
        "|".join(translate(re.sub(r"[?\[]", r"[\g<0>]", lookup_key(each))) for each in patterns)
    )
