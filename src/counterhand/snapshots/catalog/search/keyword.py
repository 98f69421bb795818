"""Matching a query's words in the text index."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from tantivy import Query

from counterhand.snapshots.catalog.index_queries import any_of, boolean_query, phrase, term, with_score
from counterhand.snapshots.catalog.offers.table import Floats, Numbers
from counterhand.snapshots.catalog.option_kinds import SIZE_WORDS
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.query_terms import (
    QueryTerm,
    queries_for_all,
    query_dimensions,
    rarity_weight,
    stated_sizes,
)
from counterhand.snapshots.catalog.search.wanted_thing import wanted_thing
from counterhand.snapshots.catalog.synonyms import Spelling

# The index returns about this many matches in the time that it takes to look up one ID.
_HITS_PER_ID = 10


class Scored(NamedTuple):
    """Products in rising order of ID, with their BM25 scores."""

    products: Numbers
    scores: Floats

    def scores_of(self, products: Numbers) -> Floats:
        """A product that did not match scores 0."""
        if not len(self.products):
            return np.zeros(len(products))
        at = np.minimum(self.products.searchsorted(products), len(self.products) - 1)
        return np.where(self.products[at] == products, self.scores[at], 0)

    def among(self, products: Numbers) -> "Scored":
        is_kept = np.isin(self.products, products)
        return Scored(self.products[is_kept], self.scores[is_kept])


NO_MATCHES = Scored(np.array([], np.int64), np.array([]))


def matches(catalog: CatalogReader, query: Query, most: int | None = None) -> Scored:
    """Return every match, or only the `most` that score highest."""
    limit = catalog.searcher.num_docs if most is None else min(most, catalog.searcher.num_docs)
    hits = catalog.searcher.search(query, limit=limit, count=False).hits if limit else []
    if not hits:
        return NO_MATCHES
    products = np.array(catalog.searcher.fast_field_values("id", [address for _, address in hits]), np.int64)
    order = products.argsort()
    return Scored(products[order], np.array([score for score, _ in hits], float)[order])


def every_product(catalog: CatalogReader) -> Scored:
    products = catalog.offers.everything().products
    return Scored(products, np.zeros(len(products)))


def with_every_word(catalog: CatalogReader, query_terms: Sequence[QueryTerm]) -> Scored:
    """Return the products that have every word, and are the thing that the words name."""
    required = {tuple(each.phrases()): each for each in query_terms if each.is_required}.values()
    if not required or not all(query_term.spellings for query_term in required):
        return NO_MATCHES
    thing = wanted_thing(catalog, query_terms)
    conditions = [
        *(term(catalog.schema, "text", each) for each in query_dimensions(query_terms)),
        *([thing.condition] if thing else []),
        *(_is_a_size(catalog, size) for size in stated_sizes(query_terms)),
    ]
    query = boolean_query(
        must=[*queries_for_all(catalog, required), *(with_score(0, each) for each in conditions)],
        should=_weighted(catalog, query_terms, name=2, labels=1),
        must_not=_denials_of(catalog, required),
    )
    # The index sets aside room for as many as are asked for, and no more can match than have the rarest word.
    return matches(catalog, query, min(each.frequency(catalog) for each in required))


def any_word(catalog: CatalogReader, query_terms: Sequence[QueryTerm]) -> Query:
    """A plain union, so that the index can skip most products."""
    dimensions = (term(catalog.schema, "text", each) for each in query_dimensions(query_terms))
    return any_of([*_weighted(catalog, query_terms, name=1, text=1), *dimensions])


def among_labelled(catalog: CatalogReader, query: Query, *labels: str | None) -> Query:
    """Keep the matches whose labels have these words. A filter by a category or brand keeps no others."""
    terms = {text for label in labels for text in catalog.language.main_terms(label or "")} - {"gray", "grey"}
    conditions = [with_score(0, term(catalog.schema, "labels", text)) for text in terms]
    return boolean_query(must=[query, *conditions]) if conditions else query


def named_with(catalog: CatalogReader, among: Numbers, spellings: Sequence[Spelling]) -> Numbers:
    """Return those of the products whose names have every term of a spelling."""
    schema = catalog.schema
    in_name = any_of(boolean_query(must=[term(schema, "name", text) for text in each]) for each in spellings)
    most = sum(min(catalog.searcher.doc_freq("name", text) for text in each) for each in spellings if each)
    if most < _HITS_PER_ID * len(among):
        return np.intersect1d(matches(catalog, in_name, most).products, among)
    query = boolean_query(must=[in_name, Query.term_set_query(schema, "id", among.tolist())])
    return matches(catalog, query, len(among)).products


def _denials_of(catalog: CatalogReader, query_terms: Iterable[QueryTerm]) -> list[Query]:
    """A "leather-free bag" has the words of "leather bag", and is its opposite."""
    terms = (catalog.language.main_term(each.word) for each in query_terms)
    return [
        term(catalog.schema, "denied", text) for text in terms if catalog.searcher.doc_freq("denied", text)
    ]


def _is_a_size(catalog: CatalogReader, size: QueryTerm) -> Query:
    """In a description, a number is a size only after a word for size."""
    schema, size_words = catalog.schema, set(map(catalog.language.main_term, SIZE_WORDS))
    return any_of(
        [
            *(term(schema, field, each[-1]) for field in ("name", "labels") for each in size.spellings),
            *(phrase(schema, "text", (word, *each)) for word in size_words for each in size.spellings),
        ]
    )


def _weighted(catalog: CatalogReader, query_terms: Sequence[QueryTerm], **weights: float) -> list[Query]:
    """Each term's score is scaled, so that a rare variant form cannot outweigh the query word."""
    boosts: dict[str, float] = {}
    for query_term in query_terms:
        for spelling in query_term.spellings if query_term.is_required and not query_term.is_unit else ():
            for text in spelling:
                boost = query_term.weight / len(spelling) / rarity_weight(catalog, [(text,)])
                boosts[text] = max(boosts.get(text, 0), min(1, boost))
    return [
        term(catalog.schema, field, text, weight * boost)
        for field, weight in weights.items()
        for text, boost in boosts.items()
    ]
