"""The history's one SQLite file, which is never changed in place.

A change is made in a copy, which is given a checksum and then takes the file's place. So a killed command
leaves the history whole, and a change to any byte of it is noticed before an order is read.
"""

import os
import secrets
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from counterhand.core.buyers import KEY_BYTES, BuyerKey
from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.private_files import write_private
from counterhand.ingest.publish import replace_file
from counterhand.snapshots.orders.storage import ORDERS

FORMAT_VERSION = 3
KEY_FILE = "history/customer.key"

# Two fields that SQLite's header leaves to the application. The second holds the file's checksum.
_VERSION_BYTES, _CHECKSUM_BYTES = slice(60, 64), slice(68, 72)
_TABLES = """
CREATE TABLE contents (record BLOB NOT NULL);
-- Each distinct copy of an order, however many imports hold it. The columns are those of `StoredOrder`.
CREATE TABLE copies (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL, time INTEGER, day TEXT, remote_id TEXT, record BLOB NOT NULL
);
CREATE INDEX copies_by_key ON copies (key);
CREATE INDEX copies_by_remote_id ON copies (remote_id) WHERE remote_id IS NOT NULL;
-- A part holds the copies from `first` to `last`, and has held their orders since `step`.
-- A file that is added again takes one row. The R-tree finds the rows that span a given copy.
CREATE VIRTUAL TABLE holds USING rtree_i32(id, first, last, +part, +step);
-- Each distinct list of products, or of events that belong to no order.
CREATE TABLE lists (number INTEGER PRIMARY KEY, record BLOB NOT NULL);
"""


class DamagedHistoryError(CounterhandError):
    def __init__(self, path: Path) -> None:
        state = "damaged" if path.exists() else "missing"
        super().__init__(Notice("history_is_lost", "restore_history", path=str(path), state=state))


def history_path(home: Path) -> Path:
    return home / ORDERS.history


def damaged_path(home: Path) -> Path:
    """Where a damaged history is kept once the owner has replaced it, in case something can be saved."""
    return history_path(home).with_suffix(".damaged")


def customer_key(home: Path) -> BuyerKey:
    """The key has a file of its own, so that a copy of the hashes cannot be tested against an address."""
    path = home / KEY_FILE
    if not path.exists() or path.stat().st_size != KEY_BYTES:
        write_private(path, secrets.token_bytes(KEY_BYTES))
    return BuyerKey(path.read_bytes())


def format_version_of(path: Path) -> int:
    with path.open("rb") as file:
        return int.from_bytes(file.read(100)[_VERSION_BYTES])


def check(path: Path) -> None:
    """Raise unless the file is exactly as this version of the format wrote it."""
    stored, computed = _checksums(path)
    if stored != computed or not path.stat().st_size:
        raise DamagedHistoryError(path)
    if format_version_of(path) > FORMAT_VERSION:
        raise CounterhandError("A newer Counterhand wrote the history of orders. Upgrade this one.")


def open_checked(path: Path) -> sqlite3.Connection:
    check(path)
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True)


class Draft:
    """The copy in which a change is made."""

    def __init__(self, path: Path, database: sqlite3.Connection) -> None:
        self._path, self.database = path, database

    def save_as(self, target: Path) -> None:
        self.database.commit()
        self.database.close()
        _, checksum = _checksums(self._path)
        with self._path.open("rb+") as file:
            file.seek(_CHECKSUM_BYTES.start)
            file.write(checksum)
            file.flush()
            os.fsync(file.fileno())
        replace_file(self._path, target)


@contextmanager
def new_draft(folder: Path, earlier: Path | None) -> Iterator[Draft]:
    """Yield a copy of `earlier`, or an empty history. The caller keeps other commands out of `folder`."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The name is always the same, so that the next change removes what a killed one left.
    (path := folder / "orders.draft").unlink(missing_ok=True)
    try:
        path.touch(mode=0o600)
        if earlier:
            check(earlier)
            shutil.copyfile(earlier, path)
        with closing(sqlite3.connect(path)) as database:
            database.executescript("""
                PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;
                PRAGMA cache_size = -16000;
            """)
            if not earlier:
                database.executescript(
                    f"PRAGMA page_size = 16384; PRAGMA user_version = {FORMAT_VERSION}; {_TABLES}"
                )
            yield Draft(path, database)
    finally:
        path.unlink(missing_ok=True)


def _checksums(path: Path) -> tuple[bytes, bytes]:
    """Return the checksum that the file's header holds, and the checksum of all its other bytes."""
    with path.open("rb") as file:
        header = file.read(100)
        checksum = zlib.crc32(header[: _CHECKSUM_BYTES.start] + header[_CHECKSUM_BYTES.stop :])
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return header[_CHECKSUM_BYTES], checksum.to_bytes(4)
