"""The words of a query that choose among a product's variants, such as "black" and "size M"."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from counterhand.snapshots.catalog.offers import keys
from counterhand.snapshots.catalog.offers.table import Flags, Numbers, Selection
from counterhand.snapshots.catalog.option_kinds import SIZE_WORDS, OptionKind, basic_colors
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.query_terms import QueryTerm, query_dimensions, stated_sizes
from counterhand.snapshots.catalog.sizes import LETTER_SIZE, size_key
from counterhand.snapshots.catalog.synonyms import Spelling

_AFTER_SIZE_WORD = re.compile(rf"\b(?:{'|'.join(SIZE_WORDS)}) $")
_LONGEST_VALUE = 4


class OptionWord(NamedTuple):
    # A variant has the word if its options have every term of one spelling.
    spellings: Sequence[Spelling]
    # Set for a letter size, a stated size and a basic colour.
    kind: OptionKind | None
    # How a product's name would have it. It is empty for a stated size, which no name stands in for.
    in_name: Sequence[Spelling]


class WholeValue(NamedTuple):
    """Adjacent query words that are all of some option's value."""

    key: str
    start: int
    stop: int


def whole_values(catalog: CatalogReader, query_terms: Sequence[QueryTerm]) -> list[WholeValue]:
    """The longest come first."""
    words = [query_term.word for query_term in query_terms]
    runs = (
        WholeValue(keys.whole_value(" ".join(words[at : at + length]), catalog.language), at, at + length)
        for length in range(_LONGEST_VALUE, 0, -1)
        for at in range(len(words) - length + 1)
        if query_terms[at].is_required and (length > 1 or not query_terms[at].is_unit)
    )
    return [run for run in runs if catalog.offers.has_key("options", run.key)]


def option_words(catalog: CatalogReader, query_terms: Sequence[QueryTerm]) -> list[OptionWord]:
    """Return those that can rule out some variant of this catalog."""
    table = catalog.offers
    return [
        word
        for word in _candidates(catalog, query_terms)
        if (word.kind and table.has_key("options", keys.has_kind(word.kind)))
        or any(table.has_key("options", keys.word(spelling[0])) for spelling in word.spellings)
    ]


def agreeing(
    offers: Selection,
    words: Sequence[OptionWord],
    values: Sequence[WholeValue],
    named_with: Callable[[Sequence[Spelling]], Numbers],
) -> Selection:
    """Keep the offers that no word rules out. `offers` must hold every offer of its products.

    A word rules out a variant that lacks it if another variant has it, or if it is a size or colour and the
    variant is of another. The product's name may stand in for it: a "Black Tea Mug" is found in white.
    `named_with` returns the products whose names have one of these spellings.
    """
    if not words and not values:
        return offers
    is_kept = _has_whole_values(offers, values)
    for word in words:
        has = has_word(offers, word)
        is_offered = offers.any_sibling(has)
        is_out = ~has & is_offered
        if word.kind:
            is_out |= ~has & offers.has_key("options", keys.has_kind(word.kind))
        # Where the size or colour is on offer, it is what the shopper means, whatever the name says.
        is_doubtful = is_out & ~is_offered if word.kind else is_out
        if word.in_name and is_doubtful.any():
            is_out &= ~(is_doubtful & np.isin(offers.owners, named_with(word.in_name)))
        is_kept &= ~is_out
    return offers.where(is_kept)


def _has_whole_values(offers: Selection, values: Sequence[WholeValue]) -> Flags:
    """Where a product offers the very value that is named, only that is meant: King, not California King."""
    is_kept = np.ones(len(offers.rows), bool)
    longer: list[tuple[WholeValue, Flags]] = []
    for value in values:
        has = offers.has_key("options", value.key)
        is_meant = offers.any_sibling(has)
        for other, is_other_meant in longer:
            if other.start < value.stop and value.start < other.stop:
                is_meant &= ~is_other_meant
        is_kept &= has | ~is_meant
        longer.append((value, is_meant))
    return is_kept


def has_word(offers: Selection, word: OptionWord) -> Flags:
    has = np.zeros(len(offers.rows), bool)
    for spelling in word.spellings:
        has |= np.logical_and.reduce([offers.has_key("options", keys.word(term)) for term in spelling])
    return has


def _candidates(catalog: CatalogReader, query_terms: Sequence[QueryTerm]) -> Iterator[OptionWord]:
    text = " ".join(query_term.word for query_term in query_terms)
    in_letter_sizes: set[int] = set()
    for found in LETTER_SIZE.finditer(text):
        before = text[: found.start()]
        first = before.count(" ")
        in_letter_sizes.update(range(first, first + len(found[0].split())))
        as_typed = tuple(catalog.language.main_terms(found[0]))
        spellings = [tuple(catalog.language.main_terms(size_key(found[0]))), as_typed]
        yield OptionWord(spellings, OptionKind.SIZE, [] if _AFTER_SIZE_WORD.search(before) else [as_typed])
    stated, colors = stated_sizes(query_terms), basic_colors(catalog.language)
    for at, query_term in enumerate(query_terms):
        if query_term.is_required and not query_term.is_unit and at not in in_letter_sizes:
            if query_term in stated:
                yield OptionWord(query_term.spellings, OptionKind.SIZE, [])
            else:
                is_color = catalog.language.main_term(query_term.word) in colors
                kind = OptionKind.COLOR if is_color else None
                yield OptionWord(query_term.spellings, kind, query_term.spellings)
    for dimension in query_dimensions(query_terms):
        yield OptionWord([(dimension,)], None, [])
