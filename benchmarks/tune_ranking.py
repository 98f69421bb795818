"""Tunes the ranking weights on Home Depot's tuning queries, by coordinate ascent from the current ones.

    python -m benchmarks.tune_ranking path/to/train.csv.zip

The reported queries are never read. A pass takes some minutes, and the search stops after one with no gain.
"""

import sys
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.exports import titles_only, write_export
from benchmarks.home_depot import HomeDepot, ndcg
from counterhand.core.periods import utc_now
from counterhand.ingest.pipeline.products import import_products
from counterhand.ingest.pipeline.source import Source
from counterhand.settings.loading import Settings
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search import ranking
from counterhand.snapshots.catalog.search.filters import Filters
from counterhand.snapshots.catalog.search.searching import search
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.watcher import Watcher

_FACTORS = (0.7, 1.4)
# A smaller gain in nDCG@10 is taken for noise.
_MIN_GAIN = 0.0005


def mean_ndcg(catalog: CatalogReader, judged: HomeDepot, weights: ranking.Weights) -> float:
    ranking.WEIGHTS = weights

    def found(query: str) -> list[str]:
        return [hit.product.reference[1:] for hit in search(catalog, query, Filters(), utc_now(), 10).hits]

    return fmean(ndcg(found(query), judged.gains[query]) for query in judged.queries(for_tuning=True))


def tune(catalog: CatalogReader, judged: HomeDepot) -> None:
    best, before = ranking.WEIGHTS, None
    best_score = mean_ndcg(catalog, judged, best)
    print(f"{best_score:.4f} now", flush=True)
    while best != before:
        before = best
        for name in best._fields:
            for factor in _FACTORS:
                tried = best._replace(**{name: round(getattr(best, name) * factor, 1)})
                score = mean_ndcg(catalog, judged, tried)
                print(f"{score:.4f} with {name} = {getattr(tried, name)}", flush=True)
                if score > best_score + _MIN_GAIN:
                    best, best_score = tried, score
    print(f"{best_score:.4f} with {best}")


def main() -> None:
    judged = HomeDepot(Path(sys.argv[1]))
    with TemporaryDirectory() as scratch:
        home, export = (
            Path(scratch, "home"),
            write_export(Path(scratch, "titles.csv"), titles_only(judged.titles)),
        )
        import_products(home, Source(export, currency="USD"), Settings())
        tune(Watcher(home, CATALOG, CatalogReader).current()[1], judged)


if __name__ == "__main__":
    main()
