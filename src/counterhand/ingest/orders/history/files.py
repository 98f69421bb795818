"""A history's two SQLite files.

NAME.sqlite lists the orders, and is copied for each snapshot. NAME.records holds their JSON, which is most of
the bytes. It is never changed once it is published, so an import that adds a few orders shares it with the
earlier history, and keeps the new JSON in NAME.sqlite.
"""

import os
import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from msgspec.json import encode

from counterhand.core.errors import CounterhandError
from counterhand.core.private_files import link_or_copy
from counterhand.core.sqlite_rows import insert_rows
from counterhand.ingest.orders.history.records import EVENT, ORDER
from counterhand.snapshots.checksums import FileChecksum, checksum_of, damaged_files

FORMAT_VERSION = 2
SUFFIX, RECORDS_SUFFIX = ".sqlite", ".records"

_VERSION_1 = """
CREATE TABLE about (customer_key TEXT NOT NULL);
CREATE TABLE parts (id INTEGER PRIMARY KEY AUTOINCREMENT, record BLOB NOT NULL);
-- `record` is the order's JSON, or since version 2, it may be the ID of that in the file of records.
CREATE TABLE orders (
    key TEXT NOT NULL UNIQUE, created_at INTEGER, remote_id TEXT, record BLOB NOT NULL, part INTEGER NOT NULL
);
CREATE INDEX orders_in_sequence ON orders (created_at, length(key), key);
CREATE INDEX orders_by_remote_id ON orders (remote_id) WHERE remote_id IS NOT NULL;
-- Events that belong to no order. `copy` numbers those that are alike, so that adding them again adds none.
CREATE TABLE shop_events (
    record BLOB NOT NULL, copy INTEGER NOT NULL, type TEXT NOT NULL, UNIQUE (record, copy)
);
-- At most one row. The lines of `part` already refer to these products.
CREATE TABLE product_list (part INTEGER NOT NULL, record BLOB NOT NULL);
"""
_VERSION_2 = """
-- What no order has, because the owner's settings drop it: `comments` or `tracking_numbers`.
CREATE TABLE dropped (name TEXT PRIMARY KEY);
-- What `build_state` keeps of the snapshot that was built from this history.
CREATE TABLE build (made TEXT NOT NULL, record BLOB NOT NULL);
CREATE TABLE built_orders (
    number INTEGER PRIMARY KEY, customer INTEGER, is_repeat INTEGER, part INTEGER NOT NULL,
    flags INTEGER NOT NULL, digest INTEGER NOT NULL
);
UPDATE shop_events SET record = encoded_anew(record);
PRAGMA user_version = 2;
"""
_RECORDS = "CREATE TABLE {}.records (id INTEGER PRIMARY KEY, record BLOB NOT NULL)"
# Read orders from this view. A record that is missing reads as one that is damaged.
_WHOLE_ORDERS = """
CREATE TEMP VIEW whole_orders AS
SELECT o.rowid AS row, key, created_at, part,
    iif(typeof(o.record) = 'integer', coalesce(r.record, x''), o.record) AS record
FROM orders o LEFT JOIN shared.records r ON r.id = o.record
"""
# A file that fails is removed, so it needs no journal.
_PRAGMAS = "PRAGMA {0}.journal_mode = OFF; PRAGMA {0}.synchronous = OFF; PRAGMA {0}.secure_delete = ON;"


class HistoryFiles:
    """A new history, which starts as a copy of `earlier`."""

    def __init__(self, path: Path, earlier: Path | None) -> None:
        self._path, self._earlier = path, earlier
        path.touch(mode=0o600, exist_ok=False)
        if earlier:
            shutil.copyfile(earlier, path)
        self.database = sqlite3.connect(path.absolute().as_uri(), uri=True)
        try:
            self._open()
        except BaseException:
            self.database.close()
            raise

    def _open(self) -> None:
        database = self.database
        database.executescript(_PRAGMAS.format("main"))
        if not self._earlier:
            database.executescript(_VERSION_1)
        if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise CounterhandError("A newer Counterhand wrote the history of orders. Upgrade to add to it.")
        self.recorded_settings = version >= 2
        if version < 2:
            # Events are compared by their JSON, which version 1 spelled otherwise.
            database.create_function("encoded_anew", 1, lambda record: encode(EVENT.decode(record)))
            database.executescript(_VERSION_2)
        if self._earlier:
            _attach_records_of(database, self._earlier)
        else:
            self._attach_new_records("shared")
        database.execute(_WHOLE_ORDERS)

    def stored(self, records: Sequence[bytes]) -> Sequence[int | bytes]:
        """Return the values for these orders' `record` column."""
        if self._earlier:
            return records
        (first,) = self.database.execute("SELECT coalesce(max(id), 0) + 1 FROM shared.records").fetchone()
        insert_rows(self.database, "shared.records", list(enumerate(records, first)))
        return range(first, first + len(records))

    def shared_records_hold(self, text: bytes) -> bool:
        """The file also has the earlier copies of orders that were replaced since it was written."""
        query = "SELECT 1 FROM shared.records WHERE instr(record, ?)"
        return bool(self.database.execute(query, [text]).fetchone())

    def can_share_records(self, checksum: FileChecksum) -> bool:
        """Whether the earlier file of records is as it was written."""
        path = self._earlier and self._earlier.with_suffix(RECORDS_SUFFIX)
        return path is not None and not damaged_files(path.parent, {path.name: checksum})

    def share_records(self) -> None:
        assert self._earlier
        link_or_copy(self._earlier.with_suffix(RECORDS_SUFFIX), self._path.with_suffix(RECORDS_SUFFIX))

    def write_records(self) -> FileChecksum:
        """Give this history a file of its own, without the records that no order has any longer."""
        database = self.database
        database.commit()
        if self._earlier:
            self._attach_new_records("packed")
            database.executescript("""
                INSERT INTO packed.records SELECT row, record FROM whole_orders ORDER BY row;
                UPDATE orders SET record = rowid;
            """)
            # VACUUM may change row IDs, but `record` holds the old ones.
            database.executescript("DROP VIEW whole_orders; VACUUM main;")
        return checksum_of(self._path.with_suffix(RECORDS_SUFFIX))

    def save(self) -> None:
        """Call this after `share_records` or `write_records`."""
        self.database.commit()
        for path in (self._path.with_suffix(RECORDS_SUFFIX), self._path):
            with path.open("rb+") as file:
                os.fsync(file.fileno())

    def _attach_new_records(self, name: str) -> None:
        (path := self._path.with_suffix(RECORDS_SUFFIX)).touch(mode=0o600, exist_ok=False)
        self.database.execute(f"ATTACH ? AS {name}", [path.absolute().as_uri()])
        # Larger pages waste less room after their last record.
        self.database.executescript(
            f"PRAGMA {name}.page_size = 32768; {_PRAGMAS.format(name)} {_RECORDS.format(name)}"
        )


def open_published(path: Path) -> sqlite3.Connection:
    """Open a history of any version for reading."""
    database = sqlite3.connect(_read_only(path), uri=True)
    try:
        _attach_records_of(database, path)
        database.execute(_WHOLE_ORDERS)
    except BaseException:
        database.close()
        raise
    return database


def write_as_one_file(path: Path, copy: Path) -> None:
    """Write a history that needs no file of records, for a backup. Raises if a record is damaged."""
    with closing(HistoryFiles(copy, path).database) as database:
        for (record,) in database.execute("SELECT record FROM whole_orders"):
            ORDER.decode(record)
        database.executescript("""
            DELETE FROM build; DELETE FROM built_orders;
            UPDATE orders SET record = (SELECT record FROM shared.records WHERE id = orders.record)
            WHERE typeof(record) = 'integer';
        """)


def _attach_records_of(database: sqlite3.Connection, history: Path) -> None:
    if (records := history.with_suffix(RECORDS_SUFFIX)).exists():
        database.execute("ATTACH ? AS shared", [_read_only(records)])
        database.execute("SELECT max(id) FROM shared.records")
    elif database.execute("SELECT 1 FROM orders WHERE typeof(record) = 'integer'").fetchone():
        raise sqlite3.DatabaseError("the history's file of records is missing")
    else:
        database.executescript(f"ATTACH ':memory:' AS shared; {_RECORDS.format('shared')}")


def _read_only(path: Path) -> str:
    return f"{path.absolute().as_uri()}?mode=ro&immutable=1"
