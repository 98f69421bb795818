"""Importing and searching products, beside Meilisearch and beside ourselves at ten times the size."""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import quantiles

from benchmarks.bench import Bench, Row
from benchmarks.exports import CATEGORIES, made_up, write_documents
from benchmarks.meilisearch import meilisearch
from benchmarks.processes import milliseconds
from counterhand.core.periods import utc_now
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.filters import Filters
from counterhand.snapshots.catalog.search.searching import search
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.watcher import Watcher

_QUERIES, _FOR_WARMING = 1000, 200
_FILTERS = {
    "no filter": (Filters(), None),
    "price and stock": (Filters(max_price=50, in_stock_only=True), "price <= 50 AND on_hand = true"),
    "category": (Filters(category=CATEGORIES[6]), f"category = '{CATEGORIES[6]}'"),
}


def catalog(bench: Bench) -> Iterator[Row]:
    chosen = random.Random(1).sample(bench.home_depot.queries(for_tuning=False), _FOR_WARMING + _QUERIES)
    # What is compared is measured close together, since a machine's speed drifts.
    large, small = bench.catalog(bench.large), bench.catalog(bench.small)
    documents = write_documents(
        bench.scratch / "products.ndjson", made_up(bench.home_depot.titles, bench.small)
    )
    with meilisearch(bench) as peer:
        searchable = ["name", "brand", "category", "tags", "sizes", "skus", "description"]
        indexing = peer.index(documents, searchable, ["brand", "category", "price", "on_hand"])
        searches = {
            name: (
                _p95([peer.search(query, written)["processingTimeMs"] for query in chosen]),
                _searching(small.home, chosen, filters),
                _searching(large.home, chosen, filters),
            )
            for name, (filters, written) in _FILTERS.items()
        }
    work, share = f"Import {bench.small:,} products", small.cost.cpu_seconds / indexing.cpu_seconds
    yield Row(
        f"{work}: CPU",
        f"{small.cost.cpu_seconds:.1f} s",
        f"Meilisearch {indexing.cpu_seconds:.1f} s",
        f"{share:.2f}×",
        "≤ 0.5×",
        share <= 0.5,
    )
    yield Row(
        f"{work}: memory",
        f"{small.cost.megabytes:,.0f} MB",
        f"Meilisearch {indexing.megabytes:,.0f} MB",
        f"{small.cost.megabytes / indexing.megabytes:.2f}×",
        "< 1,000 MB",
        small.cost.megabytes < 1000,
    )
    yield Row(
        f"Import {bench.large:,} products", f"{large.cost.seconds:.0f} s, {large.cost.megabytes:,.0f} MB"
    )
    for name, (theirs, ours, at_scale) in searches.items():
        yield Row(
            f"Search {bench.small:,}, {name}: p95",
            f"{ours:.1f} ms",
            f"Meilisearch {theirs:.0f} ms",
            f"{ours / theirs:.2f}×" if theirs else "",
            "≤ 1×",
            ours <= theirs,
        )
        yield Row(
            f"Search {bench.large:,}, {name}: p95",
            f"{at_scale:.1f} ms",
            "Ours at a tenth",
            f"{at_scale / ours:.1f}×",
            "≤ 8×",
            at_scale <= 8 * ours,
        )


def _searching(home: Path, queries: Sequence[str], filters: Filters) -> float:
    """Opened anew, so that no query has been seen before."""
    _, opened = Watcher(home, CATALOG, CatalogReader).current()
    return _p95([milliseconds(partial(search, opened, query, filters, utc_now(), 10)) for query in queries])


def _p95(times: Sequence[float]) -> float:
    return quantiles(times[_FOR_WARMING:], n=20)[-1]
