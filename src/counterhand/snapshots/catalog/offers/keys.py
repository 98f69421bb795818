"""The keys by which filters and query words find brands, categories and options."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from counterhand.snapshots.catalog.glossary import kinds_of_goods
from counterhand.snapshots.catalog.model import Option
from counterhand.snapshots.catalog.option_kinds import OptionKind, kind_of
from counterhand.snapshots.catalog.sizes import LETTER_SIZE, alternatives, size_key, size_keys
from counterhand.snapshots.catalog.tokenizer import Language, dimensions, split_words

_MAX_LABEL_WORDS = 12
# What follows these only qualifies the thing: "Dress in Black", "Case for Phone", "Mug - Large".
_QUALIFIER = re.compile(r"\s(?:in|for|with|by|of|[-–—|])\s|[,(:]")
_LIST_SEPARATOR = re.compile(r"[,&/]|\s(?:and|und|et|y|и)\s")
# The M of "3-6M" is months, and no letter size.
_LETTER_AFTER_NUMBER = re.compile(r"(?<=\d) ?[sml]\b")
_COLLECTIVE_NOUNS = ("set", "pack", "kit", "pair")
_HEAD_COMES_FIRST = ("es", "fr", "it", "pt", "ro")


def label_key(label: str, language: Language) -> str:
    """Return the stemmed form that filters compare, so `jacket` matches `Jackets`, and `grey` `Gray`."""
    return " ".join("gray" if term == "grey" else term for term in language.main_terms(label))


def whole(label: str, language: Language) -> str:
    return f"whole:{label_key(label, language)}"


def part(label: str, language: Language) -> str:
    return f"part:{label_key(label, language)}"


def color(label: str, language: Language) -> str:
    return f"color:{label_key(label, language)}"


def size(label: str) -> str:
    return f"size:{size_key(label)}"


def word(term: str) -> str:
    return f"word:{term}"


def whole_value(text: str, language: Language) -> str:
    return f"value:{label_key(_with_size_keys(text.lower()), language)}"


def has_kind(kind: OptionKind) -> str:
    return f"kind:{kind}"


def of_brand(brand: str, language: Language) -> set[str]:
    return {whole(brand, language), *_runs("part", brand, language)} if label_key(brand, language) else set()


def of_categories(paths: Sequence[str], language: Language) -> set[str]:
    """A category is found by its whole path, one level, some of its words, or the kind of thing it names."""
    keys = set()
    for path in paths:
        levels = path.split(">")
        keys |= {whole(label, language) for label in (path, *levels) if label_key(label, language)}
        keys.update(_runs("part", path, language))
        keys.update(word(noun) for each in listed_things(path) if (noun := head_term(each, language)))
    return keys


def listed_things(category: str) -> list[str]:
    """Return "coats" and "jackets" for "Clothing > Coats & Jackets"."""
    return _LIST_SEPARATOR.split(category.rpartition(">")[2].lower())


def of_options(options: tuple[Option, ...], colors_in_name: Sequence[str], language: Language) -> set[str]:
    keys = {f"size:{key}" for key in size_keys(options)} | {color(name, language) for name in colors_in_name}
    for option in options:
        if kind := kind_of(option, language):
            keys.add(has_kind(kind))
        for value in map(str.lower, option.values):
            if kind is not OptionKind.SIZE:
                keys.update(_runs("color", value, language))
            if kind is not OptionKind.COLOR:
                keys.update(whole_value(each, language) for each in alternatives(value))
                value = _with_size_keys(_LETTER_AFTER_NUMBER.sub("", value))
            words = split_words(value, for_index=True)
            keys.update(word(term) for each in words for term in language.terms(each))
            keys.update(map(word, dimensions(words)))
    return keys


def head_term(label: str, language: Language) -> str:
    """Return the term for what a name or category is, as `rack` for "Bike Racks", or else a blank."""
    words = split_words(_QUALIFIER.split(label.lower(), 1)[0])
    nouns, likeliest = _nouns_for_goods(language), ""
    for each in words if language.code in _HEAD_COMES_FIRST else reversed(words):
        if each[1:].isalpha():
            # A model's name may follow the noun, as in "Chelsea Boot Classic".
            if (term := language.main_term(each)) in nouns:
                return term
            likeliest = likeliest or term
    return likeliest


@lru_cache(maxsize=16)
def _nouns_for_goods(language: Language) -> frozenset[str]:
    kinds = kinds_of_goods() if language.code == "en" else ()
    nouns = {split_words(name)[-1] for kind in kinds for name in kind.names}.difference(_COLLECTIVE_NOUNS)
    return frozenset(map(language.main_term, nouns))


def _with_size_keys(text: str) -> str:
    """X-Large becomes the one word xl, so that it is not found by "large"."""
    return LETTER_SIZE.sub(lambda found: f" {size_key(found[0])} ", text)


def _runs(prefix: str, label: str, language: Language) -> Iterator[str]:
    """Yield a key for each run of adjacent words, and one for them all."""
    terms = label_key(label, language).split()
    if terms:
        yield f"{prefix}:{' '.join(terms)}"
    terms = terms[-_MAX_LABEL_WORDS:]
    for start in range(len(terms)):
        for stop in range(start, len(terms)):
            yield f"{prefix}:{' '.join(terms[start : stop + 1])}"
