"""Filling a page with products that are close in meaning, or that have some of the words."""

import numpy as np

from counterhand.snapshots.catalog.offers.table import Numbers
from counterhand.snapshots.catalog.search import ranking
from counterhand.snapshots.catalog.search.exact_matches import ExactMatches
from counterhand.snapshots.catalog.search.filtering import sort_values
from counterhand.snapshots.catalog.search.filters import Filters
from counterhand.snapshots.catalog.search.keyword import Scored, among_labelled, any_word, matches
from counterhand.snapshots.catalog.search.paging import RERANK_DEPTH, Hit
from counterhand.snapshots.catalog.search.request import SearchRequest

# A filter may leave too few of the index's best matches. This many times as many are fetched at first,
# and then again.
_FIRST_GROWTH, _GROWTH = 4, 10
_NO_FILTERS = Filters()


def near_hits(request: SearchRequest, exact: ExactMatches, limit: int, among: Numbers | None) -> list[Hit]:
    """`among` limits them to these products, so that no trousers are offered for shoes in a missing size."""
    catalog, closeness = request.catalog, request.closeness
    scored, products = _with_some_words(request, exact.offers.products)
    if closeness:
        close = _passing(request, closeness.close_products, exact.offers.products)
        products = np.union1d(products, close[np.argsort(-closeness.of(close), kind="stable")[:RERANK_DEPTH]])
    if among is not None:
        products = np.intersect1d(products, among)
    if not len(products):
        return []
    agreeing, passing = (
        request.meeting_every_condition(products),
        request.passing(catalog.offers.of_products(products)),
    )
    words = ranking.word_scores(catalog, request.query_terms, products, scored.scores_of(products))
    is_by_meaning = np.zeros(len(products), bool)
    if closeness:
        # A product of the wrong colour or size is no match in meaning, however close its text.
        is_by_meaning = np.isin(products, close) & np.isin(products, agreeing.products)
    order = np.argsort(-ranking.near_scores(request, products, words), kind="stable")
    order = order[(is_by_meaning | (words > 0))[order]]
    if request.sort != "relevance":
        order = order[is_by_meaning[order]] if is_by_meaning.any() else order[:limit]
        order = order[np.argsort(sort_values(passing, request.sort, request.moment)[order], kind="stable")]
    return [
        Hit.of(
            catalog.product(number),
            agreeing.positions_of(number) or passing.positions_of(number),
            "meaning" if is_meaning else "partial",
        )
        for number, is_meaning in zip(products[order[:limit]].tolist(), is_by_meaning[order], strict=False)
    ]


def _with_some_words(request: SearchRequest, shown: Numbers) -> tuple[Scored, Numbers]:
    """Return the index's scores, and its best matches that pass the filters and are not shown already."""
    catalog, filters, most = request.catalog, request.filters, RERANK_DEPTH + len(shown)
    if filters != _NO_FILTERS or request.exclusions:
        most *= _FIRST_GROWTH
    query = among_labelled(catalog, any_word(catalog, request.query_terms), filters.category, filters.brand)
    while True:
        scored = matches(catalog, query, most)
        products = _passing(request, scored.products, shown)
        if len(products) >= RERANK_DEPTH or len(scored.products) < most:
            best = np.argsort(-scored.scores_of(products), kind="stable")[:RERANK_DEPTH]
            return scored, np.sort(products[best])
        most *= _GROWTH


def _passing(request: SearchRequest, products: Numbers, shown: Numbers) -> Numbers:
    others = products[~np.isin(products, shown)] if len(shown) else products
    if request.filters == _NO_FILTERS and not request.exclusions:
        return np.sort(others)
    return request.passing(request.catalog.offers.of_products(others)).products
