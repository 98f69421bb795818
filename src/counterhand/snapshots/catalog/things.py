"""Telling which word of a name or query says what the thing is: "lock" in "Folding Bike Lock, Black"."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import cache, lru_cache

from inflection import pluralize, singularize

from counterhand.snapshots.catalog.glossary import kinds_of_goods
from counterhand.snapshots.catalog.model import Product
from counterhand.snapshots.catalog.tokenizer import Language, split_words

# What follows one of these only qualifies the thing: "Dress in Black", "Case for Phone".
PREPOSITIONS = frozenset({"for", "with", "without", "in", "on", "by", "to", "from", "that", "size"})
HEAD_COMES_FIRST = ("es", "fr", "it", "pt", "ro")

_LONGEST_NAME = 3
_PARTS_OF_A_NAME = re.compile(r"\s[-–—|+]\s|[,(:&/]|\s(?:and|of|und|et|y|и)\s")
# Alone, these say what a product is made of or is like, and not what it is. A whole name, such as "knitting
# wool", still counts.
_QUALITIES = """
    wool, merino, cashmere, alpaca, mohair, linen, cotton, silk, satin, velvet, lace, denim, tweed, fleece,
    down, leather, suede, fur, hemp, nylon, polyester, acrylic, resin, foam, rubber, silicone, plastic,
    ceramic, porcelain, wood, oak, pine, walnut, bamboo, cork, marble, metal, iron, steel, brass, copper,
    aluminum, aluminium, titanium, carbon, gold, silver, color, colour, tan, khaki, charcoal, pastel,
    pattern, fit, neck, line, speed, short, tight, flat, high, up, on, sun, stock, model, long sleeve,
    short sleeve, women, men, kids, gift, present, set, pack, kit, pair
"""
# These are no kind of goods either, yet "Bike Accessories" are not bikes.
_GOODS_IN_GENERAL = (
    *("accessory", "part", "supplies", "gear", "equipment", "product", "goods"),
    *("clothing", "clothes", "apparel", "garment", "wear"),
)


class _Role(Enum):
    GOODS = auto()
    QUALITY = auto()
    GENERAL = auto()


def names_no_thing(words: Sequence[str]) -> bool:
    return _names_of_goods().get(tuple(words), _Role.GOODS) is not _Role.GOODS


def goods_in(words: Sequence[str], language: Language) -> range | None:
    """Return where the last name of a kind of goods is. The glossary of goods is in English only."""
    names = _names_of_goods() if language.code == "en" else {}
    for stop in range(len(words), 0, -1):
        if (words[stop - 1],) in names:
            runs = (range(start, stop) for start in range(max(stop - _LONGEST_NAME, 0), stop))
            run = next(run for run in runs if tuple(words[run.start : stop]) in names)
            role = names[tuple(words[run.start : stop])]
            if role is _Role.GOODS or (role is _Role.GENERAL and goods_in(words[: run.start], language)):
                return run
    return None


def before_qualifier(words: Sequence[str], language: Language) -> Sequence[str]:
    """Cut the words at a preposition. The `in` of "4 in. pipe" or "Glow in the Dark Frameset" is none."""
    for at, word in enumerate(words):
        if at and not words[at - 1][0].isdigit():
            if language.code == "en":
                if word in ("for", "with") or (word in PREPOSITIONS and goods_in(words[:at], language)):
                    return words[:at]
            elif language.is_stop_word(word) and not language.is_stop_word(words[at - 1]):
                return words[:at]
    return words


def head_terms(label: str, language: Language) -> list[str]:
    """Return a term for each thing that a name or category names: `coat` and `jacket` for "Coats & Jackets".

    If it names no known goods, the term is that of the word where the language puts its noun.
    """
    known, guessed = _heads(label, language)
    return known or guessed


def things_of(product: Product, language: Language) -> set[str]:
    """Return the terms for what a product is, by its name and by every level of its categories."""
    labels = [product.name, *(level for path in product.categories for level in path.split(">"))]
    heads = [_heads(label, language) for label in labels]
    if language.code != "en":
        return {term for _, guessed in heads for term in guessed}
    # A name such as "The Chelsea" leaves it to the tags, the options and the first sentence.
    opening = re.split(r"[.!?\n]", product.description[:200], maxsplit=1)[0]
    return _known_terms(heads) or _known_terms(
        _heads(text, language)
        for text in (*product.keywords, *{each.title for each in product.variants}, opening)
    )


def _known_terms(heads: Iterable[tuple[list[str], list[str]]]) -> set[str]:
    return {term for known, _ in heads for term in known}


@lru_cache(maxsize=4096)
def _heads(label: str, language: Language) -> tuple[list[str], list[str]]:
    """Return the terms of the known goods that a label names, and a guess at the noun of each part."""
    known, guessed = [], []
    for part in _PARTS_OF_A_NAME.split(label.lower()):
        words = split_words(part)
        head = before_qualifier(words, language)
        if goods := goods_in(head, language):
            known.append(language.main_term(head[goods[-1]]))
        if nouns := [word for word in head if word[1:].isalpha()]:
            guessed.append(language.main_term(nouns[0 if language.code in HEAD_COMES_FIRST else -1]))
        if len(head) < len(words):
            break
    return known, guessed


@cache
def _names_of_goods() -> dict[tuple[str, ...], _Role]:
    """Return each kind's names and their last words, in the singular and the plural."""
    goods = [tuple(split_words(name)) for kind in kinds_of_goods() for name in kind.names]
    names = dict.fromkeys([*goods, *(name[-1:] for name in goods)], _Role.GOODS)
    names |= {tuple(text.split()): _Role.QUALITY for text in _QUALITIES.split(",")}
    names |= {(word,): _Role.GENERAL for word in _GOODS_IN_GENERAL}
    other_number = {word: _other_number(word) for word in {name[-1] for name in names}}
    return {(*name[:-1], other_number[name[-1]]): role for name, role in names.items()} | names


def _other_number(noun: str) -> str:
    return singular if (singular := singularize(noun)) != noun else pluralize(noun)
