"""Taking private tags out of the served catalog, for an owner who has no export at hand."""

import hashlib
import sqlite3
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from counterhand.core.errors import CounterhandError
from counterhand.core.parallel import batched
from counterhand.core.private_files import link_folder
from counterhand.core.progress import Progress
from counterhand.ingest.catalog.batches import batch_of
from counterhand.ingest.catalog.tags import public_tags
from counterhand.ingest.catalog.writer import write_batches
from counterhand.ingest.publish import intact_snapshot, new_snapshot
from counterhand.snapshots.catalog.meaning.files import MEANING_FOLDER, has_meaning
from counterhand.snapshots.catalog.model import Product
from counterhand.snapshots.catalog.storage import CATALOG, DATABASE_FILE, OFFERS_FILE, PRODUCT_RECORD
from counterhand.snapshots.manifest import served_manifest


def drop_private_tags(home: Path, private: tuple[str, ...], progress: Progress) -> int:
    """Publish the catalog again without those tags, and return how many products had one."""
    changed = 0

    def without_them(record: str) -> Product:
        nonlocal changed
        product = PRODUCT_RECORD.decode(record)
        tags = tuple(public_tags(product.keywords, private))
        changed += tags != product.keywords
        return replace(product, keywords=tags)

    with new_snapshot(home, CATALOG) as draft:
        folder, served = intact_snapshot(home, CATALOG), served_manifest(home, CATALOG)
        if not folder or not served:
            raise CounterhandError("The products are missing or damaged. Import them again.")
        with (
            closing(sqlite3.connect(folder / DATABASE_FILE)) as text,
            closing(sqlite3.connect(folder / OFFERS_FILE)) as offers,
        ):

            def offers_of(number: int) -> bytes:
                return bytes(offers.execute("SELECT record FROM offers WHERE id = ?", [number]).fetchone()[0])

            shop = text.execute("SELECT * FROM shop").fetchone()
            (count,) = text.execute("SELECT count(*) FROM products").fetchone()
            rows = text.execute("SELECT * FROM products ORDER BY id")
            products = ((number, without_them(record)) for number, record in rows)
            batches = (batch_of(shop[1], each) for each in batched(products))
            digest, *_ = write_batches(draft.folder, shop, batches, offers_of, count, progress)
        # No tag is embedded, so the vectors stay true.
        if has_meaning(served):
            link_folder(folder / MEANING_FOLDER, draft.folder / MEANING_FOLDER)
        if changed:
            draft.publish(
                hashlib.sha256(digest + served.revision.encode()).hexdigest()[:16], served.data_as_of
            )
    return changed
