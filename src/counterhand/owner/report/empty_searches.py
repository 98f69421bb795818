"""Searches that matched nothing exactly or in meaning, and whether their filters were the reason."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel

from counterhand.core.text import comma_list, lookup_key
from counterhand.owner.report.audit_log import LoggedCall, grouped
from counterhand.serve.storefront.demand import sold_out_sought
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.filters import Filters
from counterhand.snapshots.catalog.search.searching import search
from counterhand.snapshots.catalog.tokenizer import Language

SEARCH_TOOLS = ("search_products", "search_services", "search_catalog")

_NOT_FILTERS = ("query", "limit", "cursor", "sort", "agent")
_MAX_SEARCHES_REPEATED = 500
_PAGE = 5


class EmptySearch(BaseModel):
    server: str
    query: str
    searches: int
    # How many of the searches had a filter, and the latest filters.
    filtered: int
    filters: str
    callers: int
    last_at: datetime


class EmptySearches(NamedTuple):
    not_sold: list[EmptySearch]
    # Those that the catalog has matches for, outside the filters.
    filtered_out: list[EmptySearch]
    # The calls whose filters hid products, with `sold_out` or `lacks_size` filled in.
    explained: list[LoggedCall]


def empty_searches(
    calls: Iterable[LoggedCall], language: Language, catalog: CatalogReader | None, now: datetime
) -> EmptySearches:
    """Forms of a word count as one search. The commonest filtered searches are repeated without filters."""

    def key(call: LoggedCall) -> tuple[bool, str]:
        return call.server == "services", " ".join(language.main_terms(_query(call))) or lookup_key(
            _query(call)
        )

    searches = (call for call in calls if call.tool in SEARCH_TOOLS and _query(call))
    empty = (call for call in searches if call.matched_count == 0 and not call.is_answered)
    found, repeats_left = EmptySearches([], [], []), _MAX_SEARCHES_REPEATED
    for group in sorted(grouped(empty, key).values(), key=len, reverse=True):
        filtered = [call for call in group if _filters(call) and call.server != "services"]
        unexplained = group
        if filtered and catalog and repeats_left:
            repeats_left -= 1
            query = _query(filtered[-1])
            if (page := search(catalog, query, Filters(), now, _PAGE)).matched_count:
                best, sold_out = page.hits[0].product, tuple(sold_out_sought(catalog, query, page))
                asked = {asked_size(call) for call in filtered} - {""}
                lacking = {size for size in asked if _is_lacking(catalog, query, size, now)}
                found.explained.extend(
                    replace(call, lacks_size=best.reference)
                    if asked_size(call) in lacking
                    else replace(call, sold_out=sold_out)
                    for call in filtered
                )
                if others := [call for call in filtered if asked_size(call) not in lacking]:
                    found.filtered_out.append(_row(others))
                unexplained = [call for call in group if not _filters(call)]
        if unexplained:
            found.not_sold.append(_row(unexplained))
    for rows in (found.not_sold, found.filtered_out):
        rows.sort(key=lambda each: (-each.callers, -each.searches, each.query))
    return found


def asked_size(call: LoggedCall) -> str:
    return str(call.arguments.get("size") or "")


def _is_lacking(catalog: CatalogReader, query: str, size: str, now: datetime) -> bool:
    """Whether no match for the query comes in that size, at any price."""
    return not search(catalog, query, Filters(size=size), now, 1).matched_count


def _row(calls: list[LoggedCall]) -> EmptySearch:
    filters = [filters for call in calls if (filters := _filters(call))]
    return EmptySearch(
        server=calls[-1].server,
        query=_query(calls[-1]),
        searches=len(calls),
        filtered=len(filters),
        filters=comma_list(filters[-1]) if filters else "",
        callers=len({call.caller for call in calls}),
        last_at=calls[-1].time,
    )


def _query(call: LoggedCall) -> str:
    return str(call.arguments.get("query") or "")


def _filters(call: LoggedCall) -> list[str]:
    return [
        f"{name}={value}"
        for name, value in call.arguments.items()
        if name not in _NOT_FILTERS and value not in (None, "") and str(value).lower() != "false"
    ]
