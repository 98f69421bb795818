"""Where the history of orders is kept: in `history/`, under the name of the snapshot built from it."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from msgspec import DecodeError

from counterhand.core.buyers import KEY_BYTES, BuyerKey
from counterhand.core.private_files import write_private
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.orders.history.files import RECORDS_SUFFIX, SUFFIX, open_published
from counterhand.ingest.orders.history.records import read_parts
from counterhand.ingest.orders.history.store import OrderHistory
from counterhand.ingest.publish import SnapshotDraft, folders_in_use
from counterhand.snapshots.manifest import served_manifest
from counterhand.snapshots.orders.storage import ORDERS

KEY_FILE = "customer.key"


def history_folder(home: Path) -> Path:
    return home / "history"


def customer_key(home: Path) -> BuyerKey:
    """The key has a file of its own, so that a copy of the hashes cannot be tested against an address."""
    path = history_folder(home) / KEY_FILE
    if not path.exists() or path.stat().st_size != KEY_BYTES:
        write_private(path, secrets.token_bytes(KEY_BYTES))
    return BuyerKey(path.read_bytes())


def served_history(home: Path) -> Path | None:
    """None if no orders are served, or if they were imported by a release that kept no history."""
    served = served_manifest(home, ORDERS)
    path = history_folder(home) / f"{served.folder}{SUFFIX}" if served else None
    return path if path and path.exists() else None


@contextmanager
def new_history(
    home: Path, draft: SnapshotDraft, earlier: Path | None, notes: Notes
) -> Iterator[OrderHistory]:
    """On exit, remove every history whose snapshot is neither served nor kept. The caller holds the lock."""
    fingerprint, folder = customer_key(home).fingerprint, history_folder(home)
    try:
        with closing(
            OrderHistory(folder / f"{draft.folder.name}{SUFFIX}", earlier, fingerprint, notes)
        ) as history:
            yield history
    finally:
        wanted = folders_in_use(home, ORDERS)
        for path in list(folder.iterdir()):
            if path.suffix in (SUFFIX, RECORDS_SUFFIX) and path.stem not in wanted:
                path.unlink()


def served_formats(home: Path) -> set[str]:
    """Return the formats that the served orders came in. There are none if the history cannot be read."""
    with suppress(sqlite3.DatabaseError, DecodeError):
        if path := served_history(home):
            with closing(open_published(path)) as database:
                return {part.format for part in read_parts(database).values()}
    return set()
