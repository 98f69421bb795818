"""A new snapshot from an earlier one, where only prices and stock have changed."""

import hashlib
import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from counterhand.core.private_files import link_folder, link_or_copy
from counterhand.ingest.catalog.import_cache import ImportCache, WrittenText
from counterhand.ingest.catalog.selection import DIGEST_BYTES, Selection
from counterhand.snapshots.catalog import storage
from counterhand.snapshots.catalog.model import StockStatus
from counterhand.snapshots.catalog.offers import files
from counterhand.snapshots.catalog.offers.writing import replace_offers

_FILES_WITH_OFFERS = (storage.OFFERS_FILE, files.PRODUCTS_FILE, files.OFFERS_FILE)
_FILES_WITH_TEXT = (storage.DATABASE_FILE, files.KEYS_FILE, files.CODES_FILE)


def offers_of_all(selection: Selection, text: WrittenText) -> dict[int, bytes] | None:
    """Return each product's offers by its number. None means that more than offers has changed."""
    if selection.currency != text.currency or selection.digests != text.listing_digests:
        return None
    return {
        n: selection.offers(each) for n, each in zip(text.numbers, selection.listings, strict=True) if each
    }


def offers_of_some(changed: Selection, last: ImportCache) -> dict[int, bytes] | None:
    """The same, for only the changed listings of a live shop, where a listing's `place` is its ID."""
    text, offers = last.text, {}
    indexes = {place: at for at, place in enumerate(last.places)}
    for own, (place, selected) in enumerate(zip(changed.places, changed.listings, strict=True)):
        at = indexes.get(place)
        if at is None or _digest(changed.digests, own) != _digest(text.listing_digests, at):
            return None
        if selected:
            offers[text.numbers[at]] = selected.offers
    return offers if changed.currency == text.currency and text.grouped.isdisjoint(offers) else None


def write_with_offers(folder: Path, earlier: Path, offers: Mapping[int, bytes]) -> Counter[StockStatus]:
    """Fill `folder` with the earlier snapshot and these offers. Return how each status's count changes."""
    link_folder(earlier / storage.INDEX_FOLDER, folder / storage.INDEX_FOLDER)
    for name in _FILES_WITH_TEXT:
        link_or_copy(earlier / name, folder / name)
    for name in _FILES_WITH_OFFERS:
        shutil.copyfile(earlier / name, folder / name)
    statuses: Counter[StockStatus] = Counter()
    with closing(sqlite3.connect(folder / storage.OFFERS_FILE)) as database:
        replaced = {n: old for n, old in _every_offer(database) if offers.get(n, old) != old}
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;"
        )
        database.executemany("UPDATE offers SET record = ? WHERE id = ?", [(offers[n], n) for n in replaced])
        database.commit()
    new = {number: storage.OFFERS_RECORD.decode(offers[number]) for number in replaced}
    replace_offers(folder, new)
    for number, old in replaced.items():
        statuses.update(offer.status for offer in new[number])
        statuses.subtract(offer.status for offer in storage.OFFERS_RECORD.decode(old))
    return statuses


def revision_of(folder: Path, text: WrittenText) -> str:
    """A hash of all that is published."""
    digest = hashlib.sha256(text.digest)
    with closing(sqlite3.connect(folder / storage.OFFERS_FILE)) as database:
        for _, record in _every_offer(database):
            digest.update(record)
    return digest.hexdigest()[:16]


def _every_offer(database: sqlite3.Connection) -> Iterator[tuple[int, bytes]]:
    return database.execute("SELECT id, record FROM offers ORDER BY id")


def _digest(digests: bytes | bytearray, at: int) -> bytes:
    return bytes(digests[at * DIGEST_BYTES : (at + 1) * DIGEST_BYTES])
