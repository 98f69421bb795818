"""A private copy of a live shop: its products as it gave them, its orders masked, and how far each was read.

It is a cache. If it is lost, the shop is read again, and the history keeps orders that it no longer shows.
"""

import json
import secrets
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Literal

from msgspec.json import Decoder, encode
from pydantic import BaseModel, Field

from counterhand.ingest.code_version import code_version
from counterhand.ingest.fetch.shop_api import Bookmark, RemoteOrder, ShopFacts
from counterhand.ingest.formats.json_records import JsonObject
from counterhand.ingest.orders.erasure import Forgotten, erase_buyer
from counterhand.ingest.orders.model import Order, OrderedProduct
from counterhand.ingest.orders.records import ORDER, StoredOrder
from counterhand.snapshots.orders.storage import to_unix_time

_FORMAT_VERSION = 1
# Raise it when a reader starts to keep more of a record, or to read one otherwise.
_READERS_VERSION = 2
_TABLES = """
CREATE TABLE state (record TEXT NOT NULL);
-- `reading` is the number of the last reading that saw the record.
CREATE TABLE products (id TEXT PRIMARY KEY, record TEXT NOT NULL, reading INTEGER NOT NULL);
-- An order with no record is one to take out of the history: it was deleted, or is a draft.
CREATE TABLE orders (
    id TEXT PRIMARY KEY, version TEXT, key TEXT, created_at INTEGER, record BLOB,
    is_under_way INTEGER NOT NULL, reading INTEGER NOT NULL
);
-- The last change to each record since its list was last checked whole.
CREATE TABLE changes (list TEXT, id TEXT, change INTEGER NOT NULL, PRIMARY KEY (list, id));
-- A product's variants as the orders' list has them, and the version of the code that made them so.
CREATE TABLE ordered_products (id TEXT PRIMARY KEY, code TEXT NOT NULL, record BLOB NOT NULL);
"""
_ORDERED_PRODUCTS = Decoder(list[OrderedProduct])


class Reading(BaseModel):
    """One pass over a list, which a later process can take up."""

    # `versions` lists every order, and then asks only for those that differ.
    kind: Literal["all", "changes", "versions"]
    started_at: datetime
    advanced_at: datetime
    # The shop's own clock at the start, once it has answered.
    shop_time: datetime | None = None
    position: str = ""


class ListState(BaseModel):
    # Changes are asked for from this time, by the shop's clock. None until the first reading is complete.
    since: datetime | None = None
    # When the last complete reading started, and the last one of the whole list.
    read_at: datetime | None = None
    checked_at: datetime | None = None
    readings: int = 0
    unfinished: Reading | None = None
    # It is renewed whenever a record changes.
    revision: str = Field(default_factory=secrets.token_hex)
    # It is renewed by each check of the whole list, so that a day's first import takes nothing for granted.
    series: str = Field(default_factory=secrets.token_hex)
    changes: int = 0

    @property
    def bookmark(self) -> Bookmark:
        return Bookmark(self.series, self.changes)


class MirrorState(BaseModel):
    # The shop's address, the customer key's fingerprint and what is asked for. A change voids the mirror.
    identity: str
    facts: ShopFacts | None = None
    facts_at: datetime | None = None
    products: ListState = Field(default_factory=ListState)
    orders: ListState = Field(default_factory=ListState)
    # Each order that could not be read, by its ID, with the reason.
    unreadable: dict[str, str] = {}
    # The Unix time until which the shop asked to be left alone.
    not_before: float = 0
    readers_version: int = 1

    def read_all_again(self) -> None:
        """What is held stays until it is read, so orders that the shop no longer shows are not lost."""
        self.readers_version, self.facts = _READERS_VERSION, None
        for each in (self.products, self.orders):
            each.since = each.unfinished = None


class Mirror:
    """Changes last only once `save` is called, together with the state that describes them."""

    def __init__(self, path: Path, identity: str) -> None:
        self._path = path
        try:
            self._connect()
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            (record,) = self._database.execute("SELECT record FROM state").fetchone()
            self.state = MirrorState.model_validate_json(record)
            if (version, self.state.identity) == (_FORMAT_VERSION, identity):
                if self.state.readers_version != _READERS_VERSION:
                    self.state.read_all_again()
                return
        except (sqlite3.DatabaseError, ValueError, TypeError):
            pass
        self.discard()
        self._connect()
        self._database.executescript(f"PRAGMA user_version = {_FORMAT_VERSION}; {_TABLES}")
        self.state = MirrorState(identity=identity, readers_version=_READERS_VERSION)
        self.save()

    def _connect(self) -> None:
        self._path.touch(mode=0o600)
        self._database = sqlite3.connect(self._path)
        self._database.execute("PRAGMA secure_delete = ON")

    def close(self) -> None:
        self._database.close()

    def discard(self) -> None:
        self.close()
        self._path.unlink(missing_ok=True)

    def save(self) -> None:
        self._database.execute("DELETE FROM state")
        self._database.execute("INSERT INTO state VALUES (?)", [self.state.model_dump_json()])
        self._database.commit()

    def count(self, table: Literal["products", "orders"]) -> int:
        return int(self._database.execute(f"SELECT count(record) FROM {table}").fetchone()[0])

    def put_products(self, records: Mapping[str, JsonObject | None]) -> None:
        state = self.state.products
        for number, record in records.items():
            text = record and json.dumps(record, default=str, sort_keys=True)
            self._note_change(state, "products", number, text)
            if text:
                self._database.execute(
                    "REPLACE INTO products VALUES (?, ?, ?)", [number, text, state.readings]
                )
            else:
                self._database.execute("DELETE FROM products WHERE id = ?", [number])

    def drop_unseen_products(self) -> None:
        query = "SELECT id FROM products WHERE reading < ?"
        unseen = self._database.execute(query, [self.state.products.readings]).fetchall()
        self.put_products({number: None for (number,) in unseen})

    def start_series(self, table: Literal["products", "orders"]) -> None:
        getattr(self.state, table).series = secrets.token_hex()
        self._database.execute("DELETE FROM changes WHERE list = ?", [table])

    def changed_products(self, after: int) -> dict[str, JsonObject | None]:
        """Return the products that changed after this change, by ID. A deleted one is None."""
        query = """
            SELECT id, record FROM changes LEFT JOIN products USING (id)
            WHERE list = 'products' AND change > ? ORDER BY length(id), id
        """
        return {
            number: record and json.loads(record) for number, record in self._database.execute(query, [after])
        }

    def ordered_products(self, convert: Callable[[JsonObject], list[OrderedProduct]]) -> list[OrderedProduct]:
        """Return every variant. Only the products that have changed are converted again."""
        database, code = self._database, code_version()
        query = (
            "SELECT id, record FROM products WHERE id NOT IN (SELECT id FROM ordered_products WHERE code = ?)"
        )
        made = [
            (n, code, encode(convert(json.loads(record)))) for n, record in database.execute(query, [code])
        ]
        database.executemany("REPLACE INTO ordered_products VALUES (?, ?, ?)", made)
        database.commit()
        rows = database.execute("SELECT record FROM ordered_products ORDER BY length(id), id")
        return [variant for (record,) in rows for variant in _ORDERED_PRODUCTS.decode(record)]

    def products(self) -> Iterator[JsonObject]:
        for (record,) in self._database.execute("SELECT record FROM products ORDER BY length(id), id"):
            yield json.loads(record)

    def put_order(self, remote: RemoteOrder, order: Order | None) -> None:
        key, created_at, _, _, record = StoredOrder.of(order) if order else (None,) * 5
        self._note_change(self.state.orders, "orders", remote.id, record)
        is_under_way = bool(order and any(s.updated_at and s.status != "delivered" for s in order.shipments))
        self._database.execute(
            "REPLACE INTO orders VALUES (?, ?, ?, ?, ?, ?, ?)",
            [remote.id, remote.version, key, created_at, record, is_under_way, self.state.orders.readings],
        )

    def outdated(self, listed: Iterable[RemoteOrder]) -> list[str]:
        """Mark these as seen. Return those that have changed, or whose parcel may have moved unannounced."""
        query = "UPDATE orders SET reading = ? WHERE id = ?"
        outdated = []
        for remote in listed:
            self._database.execute(query, [self.state.orders.readings, remote.id])
            if not self._database.execute(
                "SELECT 1 FROM orders WHERE id = ? AND version = ? AND NOT is_under_way",
                [remote.id, remote.version],
            ).fetchone():
                outdated.append(remote.id)
        return outdated

    def drop_unseen_orders(self, visible_from: datetime | None) -> None:
        """An order from before `visible_from` has only gone out of sight."""
        query = (
            "SELECT id FROM orders WHERE reading < ?1 AND record IS NOT NULL AND (?2 IS NULL OR created_at "
            "> ?2)"
        )
        unseen = self._database.execute(query, [self.state.orders.readings, to_unix_time(visible_from)])
        for (number,) in unseen.fetchall():
            self.put_order(RemoteOrder(number, "", ""), None)

    def orders(self, after: int | None) -> Iterator[tuple[str, StoredOrder | None]]:
        """Yield each order after its ID in the shop. Those that are gone come first, and are None.

        With `after`, only those that changed after that change.
        """
        changed = "WHERE id IN (SELECT id FROM changes WHERE list = 'orders' AND change > :after)"
        query = f"""
            SELECT id, key, created_at, record FROM orders {"" if after is None else changed}
            ORDER BY record IS NOT NULL, length(id), id
        """
        for number, key, created_at, record in self._database.execute(query, {"after": after}):
            yield number, StoredOrder(key, created_at, None, number, record) if record else None

    def _note_change(self, state: ListState, table: str, number: str, record: object) -> None:
        (before,) = self._database.execute(
            f"SELECT record FROM {table} WHERE id = ?", [number]
        ).fetchone() or [None]
        if before != record:
            state.revision = secrets.token_hex()
            state.changes += 1
            self._database.execute("REPLACE INTO changes VALUES (?, ?, ?)", [table, number, state.changes])
            if table == "products":
                self._database.execute("DELETE FROM ordered_products WHERE id = ?", [number])


def erase_from_mirror(path: Path, forgotten: Forgotten) -> None:
    """The caller holds the mirror's lock. An unreadable mirror is removed, since it is only a cache."""
    try:
        with closing(sqlite3.connect(path)) as database:
            for number, record in database.execute("SELECT id, record FROM orders WHERE record NOT NULL"):
                if forgotten.covers(order := ORDER.decode(record)):
                    erase_buyer(order)
                    database.execute("UPDATE orders SET record = ? WHERE id = ?", [encode(order), number])
            database.executescript("VACUUM")
    except (sqlite3.DatabaseError, ValueError):
        path.unlink()
