"""Format 1 of the catalog, whose products had their offers within them. They are written anew."""

import sqlite3
from contextlib import closing
from pathlib import Path

from msgspec import json

from counterhand.core.errors import CounterhandError
from counterhand.core.parallel import batched
from counterhand.core.progress import no_progress
from counterhand.ingest.catalog.batches import batch_of
from counterhand.ingest.catalog.writer import write_batches
from counterhand.ingest.publish import new_snapshot
from counterhand.snapshots.catalog.model import Offer, Product, StockStatus
from counterhand.snapshots.catalog.storage import CATALOG, DATABASE_FILE, PRODUCT_RECORD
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
        address = f"{(folder / DATABASE_FILE).absolute().as_uri()}?mode=ro&immutable=1"
        with closing(sqlite3.connect(address, uri=True)) as old:
            currency, language = old.execute("SELECT currency, language FROM shop").fetchone()
            (count,) = old.execute("SELECT count(*) FROM products").fetchone()

            def offers_of(number: int) -> bytes:
                (record,) = old.execute("SELECT record FROM products WHERE id = ?", [number]).fetchone()
                variants = PRODUCT_RECORD.decode(record).variants
                return json.encode(
                    [Offer(each.status, each.price, each.compare_at, each.sale) for each in variants]
                )

            products = (
                (n, _without_offers(record))
                for n, record in old.execute("SELECT * FROM products ORDER BY id")
            )
            batches = (batch_of(language, each) for each in batched(products))
            write_batches(draft.folder, (currency, language, "", ""), batches, offers_of, count, no_progress)
        draft.publish(served.revision, served.data_as_of, served.snapshot_at)


def _without_offers(record: str) -> Product:
    product = PRODUCT_RECORD.decode(record)
    return product.with_offers([_NO_OFFER] * len(product.variants))
