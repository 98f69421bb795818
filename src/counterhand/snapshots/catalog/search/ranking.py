"""Reranking the top matches, which the index scores only by their words' rarity."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from counterhand.snapshots.catalog.offers.table import Floats, Numbers
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.exclusions import clearness
from counterhand.snapshots.catalog.search.query_terms import QueryTerm, head_noun
from counterhand.snapshots.catalog.search.request import SearchRequest
from counterhand.snapshots.catalog.synonyms import Spelling


class Weights(NamedTuple):
    """The most that each feature adds to a score. It is shared among the query's words."""

    index_score: float = 2.4
    rarity_in_name: float = 1.8
    rarity_anywhere: float = 1.8
    words_anywhere: float = 2.3
    # Unstemmed, since `lighting` is not quite `lights`.
    words_as_written: float = 2.3
    adjacent_words: float = 1.1
    numbers_with_units: float = 1.2
    name_is_the_thing: float = 0.3


# Tuned on half of Home Depot's queries. `benchmarks/tune_ranking.py` searches for better ones.
WEIGHTS = Weights()
# These are set by hand.
_CATEGORY_IS_THE_THING = 6.0
_HEAD_NOUN_IN_NAME = 1.0
_LAST_WORD_IN_NAME = 0.6
_WHOLE_NAME = 2.0
_CLEARLY_WITHOUT = 2.0

# Meaning's weights, set on the tuning halves of Home Depot's queries and of `benchmarks/needs.toml`.
_COSINE, _KIND_WITH_WORDS, _KIND_ALONE, _STRAY_WORDS = 4.0, 0.5, 7.0, 0.05
_KIND_AMONG_EXACT = 2.0
# Words are not trusted if the best product's word score is at the first of these, and wholly at the second.
_TRUST_RANGE = (5.0, 7.0)
# A sentence has more words that a product may have by chance, so its best score has to be this much higher.
_SENTENCE_DOUBT = 1.5

_AFTER_A_NUMBER = re.compile(r" (?<=\d )[a-z]+(?: x)?(?= )")
_MAX_SPELLINGS = 4


class _Texts(NamedTuple):
    """One entry for each matched product: its terms, separated and surrounded by spaces."""

    as_written: Sequence[str]
    names: Sequence[str]
    others: Sequence[str]


def word_scores(
    catalog: CatalogReader, query_terms: Sequence[QueryTerm], products: Numbers, index_scores: Floats
) -> Floats:
    """Score each product's words. One that has none of them, or only half of a two-word spelling, gets 0."""
    ids = products.tolist()
    if not ids:
        return np.zeros(0)
    rows = catalog.database.execute(
        f"SELECT * FROM terms WHERE product_id IN ({','.join('?' * len(ids))})", ids
    )
    stored = {row[0]: row[1:] for row in rows}
    texts = _Texts(*zip(*map(stored.__getitem__, ids), strict=True))
    scores: list[float] = (WEIGHTS.index_score * index_scores / (index_scores.max() or 1)).tolist()
    required = [query_term for query_term in query_terms if query_term.is_required and not query_term.is_unit]
    rarity = sum(query_term.weight for query_term in required)
    found: set[int] = set()
    for query_term in required:
        in_name = _texts_containing(query_term.spellings, texts.names)
        anywhere = (
            in_name | _texts_containing(query_term.spellings, texts.others)
            if len(in_name) < len(ids)
            else in_name
        )
        _add_score(scores, in_name, WEIGHTS.rarity_in_name * query_term.weight / rarity)
        _add_score(
            scores,
            anywhere,
            WEIGHTS.rarity_anywhere * query_term.weight / rarity + WEIGHTS.words_anywhere / len(required),
        )
        found |= anywhere
    for places, bonus in _ranking_bonuses(catalog, query_terms, texts):
        _add_score(scores, places, bonus)
    return np.array([score if at in found else 0 for at, score in enumerate(scores)], float)


def _thing_scores(request: SearchRequest, products: Numbers) -> Floats:
    """The thing itself outranks its accessories."""
    by_category, by_name = (request.is_the_thing(products, field) for field in ("category", "noun"))
    return np.where(by_category, _CATEGORY_IS_THE_THING, WEIGHTS.name_is_the_thing * by_name)


def exact_scores(request: SearchRequest, products: Numbers, index_scores: Floats) -> Floats:
    scores = word_scores(request.catalog, request.query_terms, products, index_scores)
    scores = scores + _thing_scores(request, products)
    return (
        scores + _KIND_AMONG_EXACT * request.closeness.kind_gains(products) if request.closeness else scores
    )


def near_scores(request: SearchRequest, products: Numbers, by_words: Floats) -> Floats:
    """Words lead where some product has most of them. Otherwise meaning does."""
    scores = (
        by_words
        + _thing_scores(request, products)
        + _CLEARLY_WITHOUT * clearness(products, request.exclusions)
    )
    if not (closeness := request.closeness):
        return scores
    is_sentence = not all(each.is_required or each.is_unit for each in request.query_terms)
    trust = float(np.interp(by_words.max() - _SENTENCE_DOUBT * is_sentence, _TRUST_RANGE, (0, 1)))
    blended: Floats = (
        (_STRAY_WORDS + (1 - _STRAY_WORDS) * trust) * scores
        + _COSINE * closeness.cosines(products)
        + (_KIND_ALONE + (_KIND_WITH_WORDS - _KIND_ALONE) * trust) * closeness.kind_gains(products)
    )
    return blended


def _ranking_bonuses(
    catalog: CatalogReader, query_terms: Sequence[QueryTerm], texts: _Texts
) -> Iterator[tuple[set[int], float]]:
    """For each feature, the positions of the products that have it, and its bonus."""
    words, names = [query_term.word for query_term in query_terms], texts.names
    for word in words:
        yield _texts_containing([(word,)], texts.as_written), WEIGHTS.words_as_written / len(words)
    measures = [pair for pair in pairwise(query_terms) if pair[1].is_unit]
    for number, unit in measures:
        yield (
            _texts_containing(_adjacent_spellings(number, unit), names),
            WEIGHTS.numbers_with_units / len(measures),
        )
    pairs = list(pairwise(query_term for query_term in query_terms if query_term.is_required))
    pairs = [pair for pair in pairs if not pair[1].is_unit]
    if any(first.word[0].isdigit() for first, _ in pairs):
        # Also try the name without its units, so that "2x4" is adjacent in "2 in. x 4 in.".
        names = [name + _AFTER_A_NUMBER.sub("", name) for name in names]
    for first, second in pairs:
        yield (
            _texts_containing(_adjacent_spellings(first, second), names),
            WEIGHTS.adjacent_words / len(pairs),
        )
    whole = f" {' '.join(map(catalog.language.main_term, words))} "
    yield {at for at, name in enumerate(texts.names) if name == whole}, _WHOLE_NAME
    noun, is_certain = head_noun(catalog, query_terms)
    if noun:
        # Only the words before "for" or "with" count: a "case for a phone" is not a phone.
        heads = [name.partition(" for ")[0].partition(" with ")[0] + " " for name in texts.names]
        yield (
            _texts_containing(noun.spellings, heads),
            _HEAD_NOUN_IN_NAME if is_certain else _LAST_WORD_IN_NAME,
        )


def _adjacent_spellings(first: QueryTerm, second: QueryTerm) -> list[Spelling]:
    """Spellings of the two terms side by side. One that both share is already their compound."""
    return [
        a if a == b else a + b
        for a, b in product(first.spellings[:_MAX_SPELLINGS], second.spellings[:_MAX_SPELLINGS])
    ]


def _texts_containing(spellings: Iterable[Spelling], texts: Sequence[str]) -> set[int]:
    phrases = [f" {' '.join(spelling)} " for spelling in spellings]
    return {at for phrase in phrases for at, text in enumerate(texts) if phrase in text}


def _add_score(scores: list[float], places: Iterable[int], bonus: float) -> None:
    for at in places:
        scores[at] += bonus
