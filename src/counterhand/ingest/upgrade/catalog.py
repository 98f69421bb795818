"""Formats 1 and 3 of the catalog. The products are kept as they are, and indexed anew."""

import sqlite3
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from msgspec import json

from counterhand.core.errors import CounterhandError
from counterhand.core.parallel import batched
from counterhand.core.private_files import link_folder
from counterhand.core.progress import no_progress
from counterhand.ingest.catalog.batches import batch_of
from counterhand.ingest.catalog.writer import write_batches
from counterhand.ingest.publish import new_snapshot
from counterhand.snapshots.catalog.meaning.files import MEANING_FOLDER, has_meaning
from counterhand.snapshots.catalog.model import Offer, Product, StockStatus
from counterhand.snapshots.catalog.storage import CATALOG, DATABASE_FILE, OFFERS_FILE, PRODUCT_RECORD
from counterhand.snapshots.checksums import damaged_files
from counterhand.snapshots.manifest import outdated_manifest

_NO_OFFER = Offer(StockStatus.UNKNOWN, None, None, None)


def upgrade_catalog(home: Path, target: Path) -> None:
    """Publish the home's catalog in `target`, which is the home itself unless that cannot be written to."""
    with new_snapshot(target, CATALOG) as draft:
        if not (served := outdated_manifest(home, CATALOG.name)):
            return
        folder = CATALOG.root(home) / served.folder
        if damaged_files(folder, served.files, read_all=True):
            raise CounterhandError(f"The catalog in {home} is damaged. Run: {CATALOG.command}")
        with closing(_opened(folder / DATABASE_FILE)) as old, ExitStack() as stack:
            # Format 1 has no cart, and its products have their offers within them.
            shop = (*old.execute("SELECT * FROM shop").fetchone(), "", "")[:4]
            (count,) = old.execute("SELECT count(*) FROM products").fetchone()
            offers_of = partial(_offers_within, old)
            if served.format_version > 1:
                offers_of = partial(
                    _offers_apart, stack.enter_context(closing(_opened(folder / OFFERS_FILE)))
                )
            products = (
                (n, _without_offers(record))
                for n, record in old.execute("SELECT * FROM products ORDER BY id")
            )
            batches = (batch_of(shop[1], each) for each in batched(products))
            write_batches(draft.folder, shop, batches, offers_of, count, no_progress)
        if has_meaning(served):
            link_folder(folder / MEANING_FOLDER, draft.folder / MEANING_FOLDER)
        draft.publish(served.revision, served.data_as_of, served.snapshot_at)


def _opened(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True)


def _offers_within(products: sqlite3.Connection, number: int) -> bytes:
    (record,) = products.execute("SELECT record FROM products WHERE id = ?", [number]).fetchone()
    variants = PRODUCT_RECORD.decode(record).variants
    return json.encode([Offer(each.status, each.price, each.compare_at, each.sale) for each in variants])


def _offers_apart(offers: sqlite3.Connection, number: int) -> bytes:
    return bytes(offers.execute("SELECT record FROM offers WHERE id = ?", [number]).fetchone()[0])


def _without_offers(record: str) -> Product:
    product = PRODUCT_RECORD.decode(record)
    return product.with_offers([_NO_OFFER] * len(product.variants))
