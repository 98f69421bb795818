"""Noting in the audit record what a shopper wanted and cannot buy, for the owner's report."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from counterhand.core.errors import RequestError
from counterhand.serve.gate.current_call import current_audit_record
from counterhand.snapshots.catalog.model import is_sold_out
from counterhand.snapshots.catalog.reader import CatalogReader, FoundProduct
from counterhand.snapshots.catalog.search.paging import Hit, ResultPage
from counterhand.snapshots.watcher import SnapshotSource

# More sold-out variants than this are recorded as their product.
_MAX_VARIANTS = 10
# A search with more exact matches than this is for a kind of thing, and not for these products.
_MAX_PRODUCTS = 3


def record_demand(found: FoundProduct, size: str | None = None) -> None:
    """Record the requested variants if all are sold out, or the product if it lacks the size."""
    record = current_audit_record()
    try:
        variants = found.variants_in(size)
    except RequestError:
        if any(variant.options for variant in found.product.variants):
            record.lacks_size = found.product.reference
        return
    if is_sold_out(variants):
        is_particular = len(variants) <= (_MAX_VARIANTS if size else 1)
        record.sold_out = [v.reference for v in variants] if is_particular else [found.product.reference]


def record_search(catalog: CatalogReader, query: str, page: ResultPage, *, has_page: bool = False) -> None:
    record = current_audit_record()
    record.sold_out = sold_out_sought(catalog, query, page)
    record.is_answered = has_page or (
        not page.is_lacking and any(hit.match == "meaning" for hit in page.hits)
    )


def sold_out_sought(catalog: CatalogReader, query: str, page: ResultPage) -> list[str]:
    """Return the sold-out products that the query names or finds first, or its few matches if all are."""
    sold_out = [hit for hit in page.hits if hit.is_exact and is_sold_out(hit.variants)]
    if sold_out and (not query or len(sold_out) < page.matched_count or page.matched_count > _MAX_PRODUCTS):
        terms = set(catalog.language.main_terms(page.corrected_query or query))
        sold_out = [
            each
            for each in sold_out
            if (query and each is page.hits[0])
            or set(catalog.language.main_terms(each.product.name)) <= terms
        ]
    return [_reference(hit) for hit in sold_out]


def record_refused(catalogs: SnapshotSource[CatalogReader], arguments: Mapping[str, Any]) -> None:
    """A shopper who is not signed in and asks for an alert wants the product all the same."""
    sku, size = (str(arguments.get(name) or "")[:300] for name in ("sku", "size"))
    if sku and (served := catalogs.current_if_any()):
        with suppress(RequestError, UnicodeError):
            record_demand(served[1].find(sku), size)


def _reference(hit: Hit) -> str:
    return hit.variants[0].reference if len(hit.variants) == 1 else hit.product.reference
