"""The keys by which filters and query words find brands, categories and options."""

import re
from collections.abc import Iterator, Sequence

from counterhand.snapshots.catalog.model import Option
from counterhand.snapshots.catalog.option_kinds import OptionKind, is_false_size, kind_of
from counterhand.snapshots.catalog.sizes import LETTER_SIZE, alternatives, size_key, size_keys
from counterhand.snapshots.catalog.things import HEAD_COMES_FIRST, head_terms
from counterhand.snapshots.catalog.tokenizer import Language, dimensions, split_words

_MAX_LABEL_WORDS = 12
_LIST_SEPARATOR = re.compile(r"[,&/]|\s(?:and|und|et|y|и)\s")
# The M of "3-6M" is months, and no letter size.
_LETTER_AFTER_NUMBER = re.compile(r"(?<=\d) ?[sml]\b")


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
        keys.update(word(noun) for each in listed_things(path) for noun in head_terms(each, language))
        for level in levels:
            keys.update(key for each in listed_things(level) for key in _wider_kinds(each, language))
    return keys


def _wider_kinds(label: str, language: Language) -> Iterator[str]:
    """The category "Women's Dresses" is among the "Dresses". "Dress Shoes" is not."""
    terms = label_key(label, language).split()
    for length in range(1, min(len(terms), _MAX_LABEL_WORDS) + 1):
        yield f"whole:{' '.join(terms[:length] if language.code in HEAD_COMES_FIRST else terms[-length:])}"


def listed_things(category: str) -> list[str]:
    """Return "coats" and "jackets" for "Clothing > Coats & Jackets"."""
    return _LIST_SEPARATOR.split(category.rpartition(">")[2].lower())


def of_options(
    options: tuple[Option, ...], sizes: Sequence[str], colors_in_name: Sequence[str], language: Language
) -> set[str]:
    """`sizes` has the names of the options that are sizes."""
    keys = {f"size:{key}" for key in size_keys(tuple(o for o in options if not is_false_size(o, sizes)))}
    keys |= {color(name, language) for name in colors_in_name}
    for option in options:
        if kind := kind_of(option, sizes, language):
            keys.add(has_kind(kind))
        for value in map(str.lower, option.values):
            if kind is not OptionKind.SIZE:
                keys.update(_runs("color", value, language))
            if kind is not OptionKind.COLOR:
                keys.update(whole_value(each, language) for each in alternatives(value))
            if kind is not OptionKind.COLOR and not is_false_size(option, sizes):
                value = _with_size_keys(_LETTER_AFTER_NUMBER.sub("", value))
            words = split_words(value, for_index=True)
            keys.update(word(term) for each in words for term in language.terms(each))
            keys.update(map(word, dimensions(words)))
    return keys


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
