"""Importing and searching products, beside Meilisearch and beside ourselves at ten times the size."""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import quantiles

from benchmarks.bench import Bench, Row, at_most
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
    searches: dict[int, dict[str, float]] = {}
    for size, megabytes in ((bench.small, 1000), (bench.large, 1500)):
        # What is compared is measured close together, since a machine's speed drifts.
        documents = write_documents(bench.scratch / "products.ndjson", made_up(bench.home_depot.titles, size))
        with meilisearch(bench) as peer:
            searchable = ["name", "brand", "category", "tags", "sizes", "skus", "description"]
            indexing = peer.index(documents, searchable, ["brand", "category", "price", "on_hand"])
            ours, searches[size] = bench.catalog(size), {}
            for name, (filters, written) in _FILTERS.items():
                theirs = _p95([peer.search(query, written)["processingTimeMs"] for query in chosen])
                searches[size][name] = own = _searching(ours.home, chosen, filters)
                yield at_most(1, f"Search {size:,}, {name}: p95", own, "Meilisearch", theirs, "ms")
        work, cost = f"Import {size:,} products", ours.cost
        yield at_most(0.7, f"{work}: CPU", cost.cpu_seconds, "Meilisearch", indexing.cpu_seconds, "s")
        yield Row(f"{work}: time", f"{cost.seconds:,.1f} s", f"Meilisearch {indexing.seconds:,.1f} s")
        beside = f"Meilisearch {indexing.megabytes:,.0f} MB"
        yield Row(
            f"{work}: memory",
            f"{cost.megabytes:,.0f} MB",
            beside,
            "",
            f"≤ {megabytes:,} MB",
            cost.megabytes <= megabytes,
        )
    for name, own in searches[bench.large].items():
        yield at_most(
            8,
            f"Search {bench.large:,}, {name}: p95",
            own,
            "Ours at a tenth",
            searches[bench.small][name],
            "ms",
        )


def _searching(home: Path, queries: Sequence[str], filters: Filters) -> float:
    """Opened anew, so that no query has been seen before."""
    _, opened = Watcher(home, CATALOG, CatalogReader).current()
    return _p95([milliseconds(partial(search, opened, query, filters, utc_now(), 10)) for query in queries])


def _p95(times: Sequence[float]) -> float:
    return quantiles(times[_FOR_WARMING:], n=20)[-1]
