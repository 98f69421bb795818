"""Products that a code names, or that have every word and one variant which meets every condition."""

from typing import NamedTuple

import numpy as np

from counterhand.core.text import counted
from counterhand.snapshots.catalog.offers.table import Flags, Floats, Numbers, Selection
from counterhand.snapshots.catalog.search import ranking
from counterhand.snapshots.catalog.search.by_code import CodeMatches
from counterhand.snapshots.catalog.search.exclusions import clearness
from counterhand.snapshots.catalog.search.filtering import sort_values
from counterhand.snapshots.catalog.search.keyword import Scored
from counterhand.snapshots.catalog.search.paging import RERANK_DEPTH, Hit, ResultPage, next_offset
from counterhand.snapshots.catalog.search.request import SearchRequest

# Just enough to break a tie.
_ON_HAND_SCORE = 0.5


class ExactMatches(NamedTuple):
    offers: Selection
    # Of those products, the ones that a code names, the best first.
    by_code: Numbers
    # Every product whose text has every word, whatever its variants.
    worded: Scored


def exact_matches(request: SearchRequest, codes: CodeMatches, worded: Scored) -> ExactMatches:
    if not codes.products:
        return ExactMatches(request.meeting_every_condition(worded.products), worded.products[:0], worded)
    coded, by_code = request.passing(codes.offers), np.array(codes.products)
    by_words = request.meeting_every_condition(np.setdiff1d(worded.products, by_code))
    offers = Selection(coded.table, np.union1d(coded.rows, by_words.rows))
    return ExactMatches(offers, by_code[np.isin(by_code, coded.products)], worded)


def exact_page(request: SearchRequest, exact: ExactMatches, limit: int, offset: int) -> ResultPage:
    offers, notes, left_out = exact.offers, [], 0
    if not len(offers.rows):
        return ResultPage()
    if request.sort == "relevance":
        order = _by_relevance(request, exact, offset + limit, is_reranked=offset < RERANK_DEPTH)
    else:
        order = offers.products[np.argsort(sort_values(offers, request.sort, request.moment), kind="stable")]
        is_kept = _is_worth_sorting(request, order)
        if left_out := int(np.count_nonzero(~is_kept)):
            order = order[is_kept]
            notes.append(
                f"Left out: {counted(left_out, 'product')} with these words that may be of another kind, "
                "such as accessories. Search without `sort` to see them."
            )
    hits = [
        Hit.of(request.catalog.product(number), offers.positions_of(number), "exact")
        for number in order[offset : offset + limit].tolist()
    ]
    count = len(offers.products) - left_out
    return ResultPage(hits, count, next_offset(offset, limit, count), notes=tuple(notes))


def _by_relevance(request: SearchRequest, exact: ExactMatches, needed: int, *, is_reranked: bool) -> Numbers:
    """Return at least the first `needed` products, in order."""
    offers = exact.offers
    products = offers.products
    scores = exact.worded.scores_of(products) + _ON_HAND_SCORE * offers.any_by_product(
        offers.column("is_on_hand")
    )
    is_the_thing = request.is_the_thing(products, "category")
    # For "cookies without nuts", those that say "nut-free" go before those that say nothing.
    clear = clearness(products, request.exclusions)
    # The thing itself goes before every other product, whatever their scores.
    order = _highest(
        scores + (scores.max() + 1) * (is_the_thing + 2 * clear),
        max(needed, RERANK_DEPTH) + len(exact.by_code),
    )
    if len(exact.by_code):
        order = order[~np.isin(products[order], exact.by_code)]
    if is_reranked and len(top := order[:RERANK_DEPTH]) > 1:
        close = ranking.exact_scores(request, products[top], scores[top])
        order[:RERANK_DEPTH] = top[np.lexsort((-close, -clear[top]))]
    return np.concatenate([exact.by_code, products[order]])


def _highest(values: Floats, count: int) -> Numbers:
    """Return the positions of the `count` highest values, as a stable sort of them all would order them."""
    at = max(len(values) - count, 0)
    (places,) = np.nonzero(values >= np.partition(values, at)[at])
    return places[np.argsort(-values[places], kind="stable")[:count]]


def _is_worth_sorting(request: SearchRequest, products: Numbers) -> Flags:
    """The cheapest "bike" is not a bike bell. So where the thing itself can be told, only it is sorted."""
    by_category, by_name = (request.is_the_thing(products, field) for field in ("category", "noun"))
    if by_category.any() or 2 * np.count_nonzero(by_name) >= len(products):
        return by_category | by_name
    return np.ones(len(products), bool)
