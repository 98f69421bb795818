"""How often a search calls the wrong product `exact`, on real shops.

    python -m benchmarks.exactness FOLDER [held_out | tuning]

FOLDER is `REAL_EXPORTS`, as for the tests. With `tuning`, each fault is shown.
"""

import re
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.needs import opened
from counterhand.core.periods import utc_now
from counterhand.ingest.pipeline.products import import_products
from counterhand.ingest.pipeline.source import Source
from counterhand.settings.loading import Settings
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.filters import Filters
from counterhand.snapshots.catalog.search.paging import Hit
from counterhand.snapshots.catalog.search.searching import search

REQUESTS = tomllib.loads(Path(__file__).with_name("exactness.toml").read_text("utf-8"))
_NOTHING = "(?!)"
# A tool's default page.
_TOP = 5


def is_right(hit: Hit, thing: str, unwanted: str = _NOTHING) -> bool:
    product = hit.product
    options = " ".join(variant.title for variant in hit.variants)
    text = f"{product.name} | {options} | {product.description}"
    label = f"{''.join(product.categories[:1])} | {product.name}"
    return bool(re.search(f"(?i){thing}", label)) and not re.search(f"(?i){unwanted}", text)


def report(catalogs: dict[str, CatalogReader], half: str) -> Iterator[str]:
    for kind in ("negated", "lacked", "stocked"):
        counts = Counter[str]()
        for shop, catalog in catalogs.items():
            for request in REQUESTS[shop][half][kind]:
                query, *labels = [request, _NOTHING] if kind == "lacked" else request
                page = search(catalog, query, Filters(), utc_now(), _TOP)
                exact = [hit for hit in page.hits if hit.is_exact]
                wrong = [hit.product.name for hit in exact if not is_right(hit, *labels)]
                is_found = len(wrong) < len(exact)
                is_shown = any(is_right(hit, *labels) for hit in page.hits)
                counts.update(asked=1, wrong=bool(wrong), found=is_found, shown=is_shown)
                if half == "tuning" and (wrong or (kind != "lacked" and not is_found)):
                    yield f"  {query}: {wrong or 'no exact match'} {' '.join(page.notes)}"
        yield (
            f"{kind}, {counts['asked']} requests: {counts['wrong']} with a wrong exact match, "
            f"{counts['found']} with a right one, {counts['shown']} with a right product on the page"
        )


def main() -> None:
    exports, half = Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else "held_out"
    settings = Settings(catalog={"search_by_meaning": True})
    with TemporaryDirectory() as scratch:
        shops = [shop for shop in REQUESTS if half in REQUESTS[shop]]
        for shop in shops:
            source = Source(exports / "shopify-products" / f"{shop}.csv", currency="USD")
            import_products(Path(scratch, shop), source, settings)
        catalogs = {shop: opened(Path(scratch, shop), by_meaning=True) for shop in shops}
        print(*report(catalogs, half), sep="\n")


if __name__ == "__main__":
    main()
