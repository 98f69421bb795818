"""Writing a whole catalog: the database, the search index and the offers."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import msgpack
from tantivy import Index

from counterhand.core.parallel import batched, map_batches
from counterhand.core.progress import Progress, no_progress
from counterhand.core.sqlite_rows import insert_rows
from counterhand.core.text import clean_line, lookup_key
from counterhand.ingest.catalog.batches import BATCH, Batch, Task, batch_of, make_batch
from counterhand.ingest.catalog.import_cache import WrittenText
from counterhand.ingest.catalog.indexer import WordCounts
from counterhand.ingest.catalog.references import Names, References, assign_references
from counterhand.ingest.catalog.selection import Selected, Selection
from counterhand.snapshots.catalog import storage
from counterhand.snapshots.catalog.model import Cart, Option, Product
from counterhand.snapshots.catalog.offers.writing import OfferWriter
from counterhand.snapshots.catalog.tokenizer import shared_language


class _Named(NamedTuple):
    # By the index of each published listing, in the order of the products.
    references: dict[int, References]
    cart: Cart | None


def write_catalog(folder: Path, selection: Selection, language: str, progress: Progress) -> WrittenText:
    references, cart = _named(selection)
    published = [each for at in references if (each := selection.listings[at])]
    shop = (selection.currency, language, cart.platform.value if cart else "", cart.shop_url if cart else "")
    tasks = map(msgpack.encode, batched(_tasks(selection, published, references)))
    batches = map(BATCH.decode, map_batches(partial(make_batch, language), tasks, len(published)))
    digest, unsearchable, has_urls = write_batches(
        folder,
        shop,
        batches,
        lambda number: selection.offers(published[number - 1]),
        len(published),
        progress,
    )
    numbers = [0] * len(selection.listings)
    for number, at in enumerate(references, 1):
        numbers[at] = number
    groups = {
        at: selection.published_members(each)
        for at, each in enumerate(selection.listings)
        if each and each.members
    }
    return WrittenText(
        digest=digest,
        currency=selection.currency,
        listing_digests=bytes(selection.digests),
        numbers=numbers,
        grouped={numbers[at] for group, members in groups.items() for at in (group, *members)},
        hidden=dict(selection.hidden),
        unsearchable=unsearchable,
        has_urls=has_urls,
        cart=cart,
    )


def write_products(folder: Path, products: Sequence[Product], language: str) -> None:
    """Write a catalog that is only searched, of products that have no variants."""
    batches = (batch_of(language, each) for each in batched(enumerate(products, 1)))
    write_batches(folder, ("", language, "", ""), batches, lambda _: b"[]", len(products), no_progress)


def write_batches(
    folder: Path,
    shop: Sequence[str],
    batches: Iterable[Batch],
    offers_of: Callable[[int], bytes],
    count: int,
    progress: Progress,
) -> tuple[bytes, int, bool]:
    """Return a digest of the text, how many products are kept out of search, and whether any has a link.

    `shop` is the row of that table, and `offers_of` gives the offers of the product with a number.
    """
    digest = hashlib.sha256(f"{' '.join(shop).strip()}\n".encode())
    words, origins, has_urls, unsearchable = WordCounts(), Counter[str](), False, 0
    (folder / storage.INDEX_FOLDER).mkdir()
    index = Index(storage.index_schema(), str(folder / storage.INDEX_FOLDER))
    index.config_reader("manual")
    with (
        closing(_new_database(folder / storage.DATABASE_FILE, storage.TABLES)) as database,
        closing(_new_database(folder / storage.OFFERS_FILE, storage.OFFERS_TABLE)) as offers_database,
        closing(OfferWriter(folder, shared_language(shop[1]))) as arrays,
        # A single thread keeps products in the given order, so the same products give the same index.
        index.writer(num_threads=1) as writer,
    ):
        for batch in batches:
            offers = [(number, offers_of(number)) for number, _ in batch.records]
            for entry in batch.entries:
                writer.add_document(entry.document())
            for labels, (_, record) in zip(batch.labels, offers, strict=True):
                arrays.add(labels, storage.OFFERS_RECORD.decode(record))
            insert_rows(database, "products", batch.records)
            insert_rows(database, "names", batch.names)
            insert_rows(database, "terms", [entry.terms_row() for entry in batch.entries])
            insert_rows(offers_database, "offers", offers)
            digest.update("".join(record for _, record in batch.records).encode())
            words.add(batch.words, batch.prominent_words)
            origins.update(batch.origins)
            has_urls |= batch.has_urls
            unsearchable += len(batch.records) - len(batch.entries)
            progress("Indexing", offers[-1][0], count)
        arrays.finish()
        insert_rows(database, "shop", [shop])
        insert_rows(database, "words", words.rows())
        insert_rows(database, "image_origins", list(origins.items()))
        database.commit()
        offers_database.commit()
    return digest.digest(), unsearchable, has_urls


def _named(selection: Selection) -> _Named:
    """Products are sorted by handle, so that the source's order has no effect."""
    names: dict[int, Names] = {}
    carts: dict[int, Cart] = {}
    # Most products have the same options, and a copy for each would take more memory than all the names.
    shared_options: dict[tuple[tuple[Option, ...], ...], tuple[tuple[Option, ...], ...]] = {}
    for at, text in selection.texts():
        handle = clean_line(text.handle) or "product"
        skus = tuple([variant.sku for variant in text.variants])
        options = tuple([variant.options for variant in text.variants])
        options = shared_options.setdefault(options, options)
        names[at] = Names(handle, text.source_id, text.is_handle_generated, text.sku, skus, options)
        if text.cart and any(variant.cart_id for variant in text.variants):
            carts[at] = text.cart
    order = sorted(names, key=lambda at: (lookup_key(names[at].handle), names[at].source_id))
    references = assign_references([names.pop(at) for at in order])
    return _Named(dict(zip(order, references, strict=True)), next(filter(None, map(carts.get, order)), None))


def _tasks(
    selection: Selection, published: Sequence[Selected], references: dict[int, References]
) -> Iterator[Task]:
    for number, (selected, own) in enumerate(zip(published, references.values(), strict=True), 1):
        members = None
        if selected.members:
            found = selection.published_members(selected).items()
            members = [(selection.text(member), references[at]) for at, member in found]
        yield Task(number, selection.text(selected), own, members)


def _new_database(path: Path, tables: str) -> sqlite3.Connection:
    database = sqlite3.connect(path)
    database.executescript(
        f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32000; {tables}"
    )
    return database
