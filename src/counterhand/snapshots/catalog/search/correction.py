"""Spelling correction: choosing the candidate that best fits the rest of the query."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from tantivy import Query

from counterhand.snapshots.catalog.dictionary import is_real_word
from counterhand.snapshots.catalog.index_queries import any_of, boolean_query, phrase, with_score
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.query_terms import (
    QueryTerm,
    own_spellings,
    queries_for_all,
    rarity_weight,
)
from counterhand.snapshots.catalog.synonyms import Spelling
from counterhand.snapshots.catalog.things import goods_in
from counterhand.snapshots.catalog.vocabulary import EDIT_PENALTY, Correction

_MAX_CORRECTIONS = 5
# Weights in a candidate's log-likelihood score, along with `EDIT_PENALTY`.
_AGREEMENT_WEIGHT, _FREQUENCY_WEIGHT, _DOUBT_WEIGHT = 8, 0.5, -1
_PRODUCTS_SAMPLED = 5
# A word that is in the catalog is corrected only to one that is this many times as common.
_MIN_FREQUENCY_RATIO = 10
# A real word is corrected only if that makes a phrase which this many products have.
_MIN_PRODUCTS_WITH_PHRASE = 5


def correct_unknown_words(catalog: CatalogReader, query_terms: Sequence[QueryTerm]) -> dict[str, Correction]:
    """Return corrections for the required query words that are not in the catalog."""
    unknown = dict.fromkeys(
        query_term.word for query_term in query_terms if query_term.is_required and not query_term.spellings
    )
    others = [query_term for query_term in query_terms if query_term.is_required and query_term.spellings]
    chosen = {}
    # A shopper who asks for underwear does not mean outerwear.
    for word in [word for word in unknown if not goods_in([word], catalog.language)][:_MAX_CORRECTIONS]:
        guesses = [*catalog.vocabulary.guesses(word), *_missing_space_corrections(catalog, word)]
        if guesses and is_real_word(word, catalog.language.code):
            fitting = (guess for guess in guesses if _makes_a_phrase(catalog, query_terms, word, guess))
            guesses = [guess._replace(counts_as_exact=False) for guess in fitting]
        if guess := _best_correction(catalog, guesses, others):
            chosen[word] = guess
    return chosen


def correct_rare_word(catalog: CatalogReader, query_terms: Sequence[QueryTerm]) -> dict[str, Correction]:
    """If no product has every word, treat the rarest as a typo for a far more common one: `step adder`."""
    required = [query_term for query_term in query_terms if query_term.is_required]
    if len(required) < 2 or not all(query_term.spellings for query_term in required):
        return {}
    rarest = max(required, key=lambda query_term: query_term.weight)
    min_frequency = _MIN_FREQUENCY_RATIO * rarest.frequency(catalog)
    if min_frequency > catalog.searcher.num_docs / 20:
        return {}
    for guess in catalog.vocabulary.one_edit_from(rarest.word):
        if guess.products >= min_frequency:
            guessed = _correction_query(catalog, guess)
            others = [each.query(catalog, guessed) for each in required if each is not rarest]
            if (
                catalog.has_match(boolean_query(must=[guessed, *others]))
                and not catalog.has_match(boolean_query(must=queries_for_all(catalog, required)))
                and (
                    _makes_a_phrase(catalog, query_terms, rarest.word, guess)
                    or not is_real_word(rarest.word, catalog.language.code)
                )
            ):
                return {rarest.word: guess._replace(counts_as_exact=False)}
    return {}


def with_likely_slip(catalog: CatalogReader, query_terms: Sequence[QueryTerm]) -> Sequence[QueryTerm]:
    """Let the rarest word also stand for one a letter away that products have beside its neighbour.

    A real word is not corrected, but it may be a slip: for "birch tee", birch trees lead the partial matches.
    """
    required = [query_term for query_term in query_terms if query_term.is_required and not query_term.is_unit]
    if len(required) < 2:
        return query_terms
    own, _, rarest = min((each.frequency(catalog), at, each) for at, each in enumerate(required))
    guesses = (guess for guess in catalog.vocabulary.one_edit_from(rarest.word) if guess.products > 2 * own)
    support, word = max(
        ((_phrase_frequency(catalog, query_terms, rarest.word, guess.word), guess.word) for guess in guesses),
        default=(0, ""),
    )
    if not support or _phrase_frequency(catalog, query_terms, rarest.word, rarest.word):
        return query_terms
    spellings = [*own_spellings(catalog, word), *rarest.spellings]
    widened = replace(rarest, spellings=spellings, weight=rarity_weight(catalog, spellings))
    return [widened if each is rarest else each for each in query_terms]


def _makes_a_phrase(
    catalog: CatalogReader, query_terms: Sequence[QueryTerm], word: str, guess: Correction
) -> bool:
    return _phrase_frequency(catalog, query_terms, word, guess.word) >= _MIN_PRODUCTS_WITH_PHRASE


def _phrase_frequency(catalog: CatalogReader, query_terms: Sequence[QueryTerm], word: str, other: str) -> int:
    """Count the products that have `other` beside the neighbour of `word`, as "step ladder"."""
    terms = tuple(catalog.language.main_terms(other))
    phrases: list[Spelling] = []
    for first, second in pairwise(query_terms):
        if first.word == word and second.is_required:
            phrases += [terms + spelling for spelling in second.spellings]
        if second.word == word and first.is_required:
            phrases += [spelling + terms for spelling in first.spellings]
    return max(map(catalog.frequency, phrases), default=0)


def _correction_query(catalog: CatalogReader, guess: Correction) -> Query:
    return boolean_query(
        must=[
            any_of(phrase(catalog.schema, "text", spelling) for spelling in own_spellings(catalog, word))
            for word in guess.word.split()
        ]
    )


def _missing_space_corrections(catalog: CatalogReader, word: str) -> Iterator[Correction]:
    """Split a word into two catalog words that are never adjacent there, as in `beveragecooler`."""
    for at in range(3, min(len(word), 30) - 2):
        halves = word[:at], word[at:]
        products = min(max(map(catalog.frequency, own_spellings(catalog, half))) for half in halves)
        if products and word.isalpha():
            yield Correction(
                " ".join(halves), 1, products, needs_context=min(map(len, halves)) < 4, counts_as_exact=False
            )


def _best_correction(
    catalog: CatalogReader, guesses: Sequence[Correction], others: Sequence[QueryTerm]
) -> Correction | None:
    if len(guesses) == 1 and not guesses[0].needs_context:
        return guesses[0]
    total_weight = sum(query_term.weight for query_term in others)
    ranked = []
    for guess in guesses:
        guessed = _correction_query(catalog, guess)
        query = boolean_query(
            must=[with_score(0, guessed)],
            should=[with_score(each.weight / total_weight, each.query(catalog, guessed)) for each in others],
        )
        scores = [
            score for score, _ in catalog.searcher.search(query, limit=_PRODUCTS_SAMPLED, count=False).hits
        ]
        # The share of the other query terms matched, averaged between the best product and the top few.
        agreement = (max(scores, default=0) + sum(scores) / _PRODUCTS_SAMPLED) / 2
        if scores and (agreement or not guess.needs_context):
            likelihood = (
                _AGREEMENT_WEIGHT * agreement
                + _FREQUENCY_WEIGHT * math.log(guess.products)
                + _DOUBT_WEIGHT * guess.needs_context
            )
            ranked.append((likelihood - EDIT_PENALTY * guess.edits, guess))
    return max(ranked)[1] if ranked else None
