"""Saying why nothing matches exactly: the shop lacks the thing, or a quality, or what a filter asks for."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from counterhand.core.text import comma_list, quoted
from counterhand.snapshots.catalog.index_queries import boolean_query
from counterhand.snapshots.catalog.offers.facets import facet
from counterhand.snapshots.catalog.offers.table import Numbers
from counterhand.snapshots.catalog.search.filtering import filtered
from counterhand.snapshots.catalog.search.filters import Filters
from counterhand.snapshots.catalog.search.keyword import Scored, with_every_word
from counterhand.snapshots.catalog.search.query_terms import stated_sizes
from counterhand.snapshots.catalog.search.request import SearchRequest
from counterhand.snapshots.catalog.search.wanted_thing import WantedThing, other_name
from counterhand.snapshots.catalog.sizes import in_size_order

_MAX_VALUES = 30
# A query of more words than this describes a need, and few products have all its words by chance.
_LONGEST_NAME = 3


class Shortfall(NamedTuple):
    notes: Sequence[str] = ()
    # Whether the shop has nothing of what was asked for.
    is_lacking: bool = False
    # The products that are the thing, if they fail only in size, colour or stock. No others are then offered.
    candidates: Numbers | None = None


def shortfall(request: SearchRequest, worded: Scored) -> Shortfall:
    """`worded` has the products with the query's words, none of which meets every condition."""
    if sizes := stated_sizes(request.query_terms):
        worded = with_every_word(request.catalog, [each for each in request.query_terms if each not in sizes])
    if not len(worded.products):
        return _lack(request)
    notes = _unmet_filters(
        request, worded.products, request.filters.size or (sizes[0].word if sizes else None)
    )
    return Shortfall(notes, candidates=worded.products if notes else None)


def _lack(request: SearchRequest) -> Shortfall:
    catalog, thing = request.catalog, request.thing
    required = [each for each in request.query_terms if each.is_required and not each.is_unit]
    if not thing or len(required) > _LONGEST_NAME or _describes_a_need(request, thing):
        return Shortfall()
    if not catalog.has_match(thing.condition):
        if name := other_name(catalog, thing):
            return Shortfall([f"The shop lists this kind of goods as {quoted(name)}."])
        note = (
            f"The shop lists no product as {quoted(thing.name)}. Results only have its words, or are related."
        )
        return Shortfall([note], is_lacking=True)
    unsaid = [
        quoted(each.word)
        for each in required
        if each not in thing.query_terms
        and not catalog.has_match(boolean_query(must=[thing.condition, each.query(catalog)]))
    ]
    if unsaid and required[-1] in thing.query_terms:
        note = f"No product listed as {quoted(thing.name)} says {comma_list(unsaid)}. Do not say that any is."
        return Shortfall([note], is_lacking=True)
    return Shortfall()


def _describes_a_need(request: SearchRequest, thing: WantedThing) -> bool:
    """The query "protect my head" does not ask for a head, nor "crash protection" for goods of that name."""
    leading = request.query_terms[: request.query_terms.index(thing.query_terms[0])]
    if any(first.is_required and not second.is_required for first, second in pairwise(leading)):
        return True
    return bool(not thing.is_known and request.closeness and len(request.closeness.close_products))


def _unmet_filters(request: SearchRequest, products: Numbers, size: str | None) -> list[str]:
    """Say what these products do come in."""
    catalog, filters, notes = request.catalog, request.filters, []
    offers = catalog.offers.of_products(products)

    def passes(alone: Filters) -> bool:
        return bool(len(filtered(catalog, offers, alone, request.moment).rows))

    def values(name: str) -> list[str]:
        return [value for value, _ in facet(offers, name, _MAX_VALUES)]

    def lacks(what: str, offered: list[str]) -> str:
        others = f" They come in: {comma_list(offered, _MAX_VALUES)}." if offered else ""
        return f"The shop has such products, but none in {what}.{others}"

    if size and not passes(Filters(size=size)):
        notes.append(lacks(f"size {quoted(size)}", in_size_order(values("sizes"))))
    if filters.color and not passes(Filters(color=filters.color)):
        notes.append(lacks(quoted(filters.color), values("colors")))
    if filters.in_stock_only and not passes(Filters(in_stock_only=True)):
        notes.append(lacks("stock", []))
    return notes
