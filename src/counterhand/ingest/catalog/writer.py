"""Writing published products into a snapshot's database and search index."""

import hashlib
import re
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing, suppress
from pathlib import Path

from pydantic import AnyUrl, ValidationError
from tantivy import Index

from counterhand.core.progress import Progress
from counterhand.core.text import lookup_key
from counterhand.ingest.catalog.indexer import Indexer
from counterhand.ingest.catalog.published_products import PublishedProducts
from counterhand.snapshots.catalog import storage
from counterhand.snapshots.catalog.codes import barcode_name
from counterhand.snapshots.catalog.model import Product
from counterhand.snapshots.catalog.offers.writing import write_offers
from counterhand.snapshots.catalog.tokenizer import Language

_BATCH = 2000
# Matches only characters valid in a Content-Security-Policy host, so an origin cannot inject directives.
_ORIGIN = re.compile(r"(?ai)https?://[a-z0-9.-]+(:\d+)?(?=[/?#]|$)")


def write_catalog(folder: Path, published: PublishedProducts, language: str, progress: Progress) -> str:
    """Fill `folder` and return the revision, a hash of the published content."""
    products, cart, tokenizer = published.products, published.cart, Language(language)
    shop = (published.currency, language, cart.platform.value if cart else "", cart.shop_url if cart else "")
    revision = hashlib.sha256(f"{' '.join(shop).strip()}\n".encode())
    write_offers(folder, products, tokenizer)
    indexer = Indexer(tokenizer)
    (folder / storage.INDEX_FOLDER).mkdir()
    index = Index(storage.index_schema(), str(folder / storage.INDEX_FOLDER))
    index.config_reader("manual")
    rows: dict[str, list[tuple[object, ...]]] = defaultdict(list, shop=[shop])
    origins: Counter[str] = Counter()
    # A single thread keeps products in the given order, so the same products give the same index.
    with (
        closing(sqlite3.connect(folder / storage.DATABASE_FILE)) as database,
        index.writer(num_threads=1) as writer,
    ):
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32000; "
            f"{storage.TABLES}"
        )
        for number, product in enumerate(products, 1):
            record = storage.PRODUCT_RECORD.dump_json(product, exclude_defaults=True)
            revision.update(record)
            rows["products"].append((number, record.decode()))
            rows["names"] += _names(number, product)
            origins.update(_image_origins(product))
            if product.is_searchable:
                document, terms = indexer.entry(number, product)
                writer.add_document(document)
                rows["terms"].append((number, *terms))
            progress("Indexing", number, len(products))
            if number % _BATCH == 0:
                _flush(database, rows)
        rows["words"] += indexer.words()
        rows["image_origins"] += origins.items()
        _flush(database, rows)
        database.commit()
    return revision.hexdigest()[:16]


def _flush(database: sqlite3.Connection, rows: dict[str, list[tuple[object, ...]]]) -> None:
    for table, values in rows.items():
        if values:
            database.executemany(f"INSERT INTO {table} VALUES (?{', ?' * (len(values[0]) - 1)})", values)
    rows.clear()


def _names(number: int, product: Product) -> list[tuple[str, int, int, bool]]:
    """Return rows for the `names` table. A key that is both a SKU and a reference counts as a reference."""
    names = {(product.sku, -1): False, (product.reference, -1): True, (product.handle, -1): True}
    for position, variant in enumerate(() if product.is_group else product.variants):
        names[variant.sku, position] = False
        names[variant.reference, position] = True
    keys: dict[tuple[str, int], bool] = {}
    for (name, position), is_reference in names.items():
        if name:
            key = lookup_key(name), position
            keys[key] = is_reference or keys.get(key, False)
    for position, variant in enumerate(() if product.is_group else product.variants):
        if variant.barcode:
            keys[barcode_name(variant.barcode), position] = False
    return [(key, number, position, is_reference) for (key, position), is_reference in keys.items()]


def _image_origins(product: Product) -> set[str]:
    urls = {product.image_url, *(variant.image_url for variant in product.variants)}
    return {origin[0].lower() for url in urls if url and (origin := _ORIGIN.match(_in_ascii(url)))}


def _in_ascii(url: str) -> str:
    with suppress(ValidationError):
        return url if url.isascii() else str(AnyUrl(url))
    return url
