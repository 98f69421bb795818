"""Precision at 5 on needs in a shopper's own words, and what is offered for goods that a shop lacks.

    python -m benchmarks.needs FOLDER [held_out | tuning | in_french]

FOLDER is `REAL_EXPORTS`, as for the tests. With `tuning`, each need's scores are shown.
COUNTERHAND_CATALOG__MEANING_MODEL names another model.
"""

import re
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from counterhand.core.periods import utc_now
from counterhand.ingest.pipeline.products import import_products
from counterhand.ingest.pipeline.source import Source
from counterhand.settings.loading import Settings
from counterhand.settings.shop import CatalogSettings
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.filters import Filters
from counterhand.snapshots.catalog.search.paging import Hit
from counterhand.snapshots.catalog.search.searching import search
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.manifest import served_manifest

NEEDS = tomllib.loads(Path(__file__).with_name("needs.toml").read_text("utf-8"))
UNSOLD = NEEDS.pop("unsold")
_TOP = 5


def top_hits(catalog: CatalogReader, query: str) -> list[Hit]:
    return search(catalog, query, Filters(), utc_now(), _TOP).hits


def precision(catalog: CatalogReader, query: str, pattern: str) -> float:
    """A page with fewer than five results loses for the empty places."""
    labels = (
        f"{''.join(hit.product.categories[:1])} | {hit.product.name}" for hit in top_hits(catalog, query)
    )
    return sum(bool(re.search(pattern, label, re.IGNORECASE)) for label in labels) / _TOP


def opened(home: Path, *, by_meaning: bool) -> CatalogReader:
    manifest = served_manifest(home, CATALOG)
    return CatalogReader(
        CATALOG.root(home) / manifest.folder, manifest, CatalogSettings(search_by_meaning=by_meaning)
    )


def report(homes: dict[str, Path], half: str) -> Iterator[str]:
    scores, offered = defaultdict(list), []
    for shop, home in homes.items():
        words, meaning = opened(home, by_meaning=False), opened(home, by_meaning=True)
        for query, pattern in NEEDS[shop][half]:
            pair = precision(words, query, pattern), precision(meaning, query, pattern)
            scores[shop].append(pair)
            if half == "tuning":
                yield f"{pair[0]:.1f} {pair[1]:.1f} {query}"
        offered += [
            f"{query} ({shop})"
            for query in UNSOLD[half]
            if any(hit.match == "meaning" for hit in top_hits(meaning, query))
        ]
    scores["all"] = list(chain(*scores.values()))
    for shop, pairs in scores.items():
        by_words, with_meaning = map(fmean, zip(*pairs, strict=True))
        yield f"{shop}, {len(pairs)} needs: {by_words:.2f} by words, {with_meaning:.2f} with meaning"
    yield f"Unsold goods matched in meaning: {len(offered)} of {len(homes) * len(UNSOLD[half])} {offered}"


def main() -> None:
    exports, half = Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else "held_out"
    settings = Settings(
        shop={"language": "fr" if half == "in_french" else "en"}, catalog={"search_by_meaning": True}
    )
    with TemporaryDirectory() as scratch:
        homes = {shop: Path(scratch, shop) for shop in NEEDS if NEEDS[shop].get(half)}
        for shop, home in homes.items():
            import_products(
                home, Source(next(exports.glob(f"*-products/{shop}.csv")), currency="USD"), settings
            )
        print(*report(homes, half), sep="\n")


if __name__ == "__main__":
    main()
