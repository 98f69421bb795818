"""What a product's text says that it lacks: "nut-free", "no nuts", "sleeveless", "ohne Zucker"."""

import re
from collections.abc import Iterator
from functools import cache

from counterhand.locales import search_words
from counterhand.snapshots.catalog.model import Product
from counterhand.snapshots.catalog.tokenizer import Language, split_words

_WORD = r"[^\W\d_]+"


def denied_terms(product: Product, language: Language) -> set[str]:
    """What the name, brand, categories or options state outright is not denied, whatever else is said."""
    labels = "\n".join((product.name, product.brand, *product.categories)).lower()
    denied = set(_denied_words(f"{labels}\n{product.description.lower()}"))
    if not denied:
        return denied
    options = "\n".join(variant.title for variant in product.variants).lower()
    stated = language.main_terms(_denial().sub(" ", f"{labels}\n{options}"))
    return set(map(language.main_term, denied)).difference(stated)


def _denied_words(text: str) -> Iterator[str]:
    if _cue().search(text):
        for found in _denial().finditer(text):
            yield from split_words(found["after"] or found["before"] or found["stem"])


@cache
def _cue() -> re.Pattern[str]:
    """Most texts deny nothing, and this finds that out sooner than `_denial` does."""
    return re.compile(
        rf" (?:{_any('lacking')})[ -]|^(?:{_any('lacking')})|free|{_any('lacking_endings')}", re.M
    )


@cache
def _denial() -> re.Pattern[str]:
    """A list counts only if it ends its clause: "no nuts, eggs or dairy", not "no nuts and real honey"."""
    rest_of_list = rf"(?:, {_WORD}){{0,9}},? (?:{_any('joining')}) {_WORD}(?= ?(?:[^\w -]|$))"
    return re.compile(
        rf"\b(?:(?:{_any('lacking')})[ -](?:any )?(?P<after>{_WORD}(?:{rest_of_list})?)"
        rf"|(?P<before>{_WORD})[ -]free\b(?! (?:of|from)\b)"
        rf"|(?P<stem>[^\W\d_]{{3,30}}?)(?:{_any('lacking_endings')})\b)"
    )


def _any(name: str) -> str:
    return "|".join(map(re.escape, sorted(search_words(name), key=len, reverse=True)))
