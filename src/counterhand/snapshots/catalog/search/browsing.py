"""Listing products with no query."""

from datetime import datetime

import numpy as np

from counterhand.core.text import comma_list
from counterhand.snapshots.catalog.offers.facets import FACET_FIELDS, facet
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.exclusions import (
    clearness,
    exclusion_notes,
    exclusions_for,
    without,
)
from counterhand.snapshots.catalog.search.filtering import check_request, filtered, label_hint, sort_values
from counterhand.snapshots.catalog.search.filters import Filters, Sort
from counterhand.snapshots.catalog.search.negation import listed_as_ruled_out
from counterhand.snapshots.catalog.search.paging import Hit, ResultPage, next_offset

MAX_FACET_VALUES = 30


def browse(
    catalog: CatalogReader,
    filters: Filters,
    moment: datetime,
    limit: int,
    offset: int = 0,
    sort: Sort = "relevance",
    *,
    with_facets: bool = False,
) -> ResultPage:
    """With no other order asked for, products on hand come first."""
    check_request(catalog, filters, sort)
    exclusions = exclusions_for(catalog, listed_as_ruled_out(filters.exclude))
    offers = without(filtered(catalog, catalog.offers.everything(), filters, moment), exclusions)
    is_missing = ~offers.any_by_product(offers.column("is_on_hand"))
    first_by = (
        -clearness(offers.products, exclusions) if sort == "relevance" else sort_values(offers, sort, moment)
    )
    order = np.lexsort([is_missing, first_by])
    hits = [
        Hit.of(catalog.product(number), offers.positions_of(number), "exact")
        for number in offers.products[order[offset : offset + limit]].tolist()
    ]
    notes, facets = [*exclusion_notes(exclusions), label_hint(catalog, filters)], None
    if with_facets:
        found = {name: facet(offers, name, MAX_FACET_VALUES + 1) for name in FACET_FIELDS}
        facets = {name: values[:MAX_FACET_VALUES] for name, values in found.items()}
        if cut := [name for name in found if found[name] != facets[name]]:
            notes.append(f"`facets` has only the {MAX_FACET_VALUES} commonest {comma_list(cut)}.")
    count = len(order)
    return ResultPage(
        hits, count, next_offset(offset, limit, count), notes=tuple(filter(None, notes)), facets=facets
    )
