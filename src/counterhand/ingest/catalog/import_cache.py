"""What an import of products leaves for the next, so that it can tell if only offers have changed.

It is a cache, and is kept out of the snapshot because it counts what is hidden.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, msgpack

from counterhand.core.errors import CounterhandError
from counterhand.core.private_files import write_private
from counterhand.ingest.code_version import code_version
from counterhand.ingest.fetch.shop_api import Bookmark
from counterhand.snapshots.catalog.model import Cart, StockStatus


class WrittenText(Struct):
    """What stays true of a catalog while only its offers change."""

    # Of all that is published but the offers.
    digest: bytes
    currency: str
    # As in `Selection`, and each listing's product number, which is 0 if it is hidden.
    listing_digests: bytes
    numbers: list[int]
    # The numbers of groups and of their members.
    grouped: set[int]
    hidden: dict[str, int]
    unsearchable: int
    has_urls: bool
    cart: Cart | None

    @property
    def products(self) -> int:
        return len(self.numbers) - sum(self.hidden.values())


class ImportCache(Struct):
    text: WrittenText
    statuses: dict[StockStatus, int]
    # For a live shop: how far its changes were taken in, and each listing's ID.
    bookmark: Bookmark | None
    places: list[int]


def save_import_cache(home: Path, snapshot: Path, settings: object, last: ImportCache) -> None:
    """`settings` are those that the text depends on."""
    record = msgpack.encode(last)
    # The snapshot is published by now, and without this file the next import is only slower.
    with suppress(OSError, CounterhandError):
        write_private(_path(home), _seal(record, snapshot, settings) + record)


def load_import_cache(home: Path, snapshot: Path, settings: object) -> ImportCache | None:
    """None unless it is intact, and this code wrote it for this snapshot with these settings."""
    try:
        data = _path(home).read_bytes()
    except OSError:
        return None
    seal, record = data[:32], data[32:]
    return msgpack.decode(record, type=ImportCache) if seal == _seal(record, snapshot, settings) else None


def _seal(record: bytes, snapshot: Path, settings: object) -> bytes:
    return hashlib.sha256(ascii((code_version(), snapshot.name, settings)).encode() + record).digest()


def _path(home: Path) -> Path:
    return home / "cache" / "catalog_import.bin"
