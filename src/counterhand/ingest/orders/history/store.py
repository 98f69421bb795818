"""The history's SQLite file. Each snapshot has its own, so the two are published and undone together."""

import os
import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.core.text import quoted
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.orders.history.newer_copy import is_another_order, is_less_complete, replaces
from counterhand.ingest.orders.history.records import (
    EVENT,
    ORDER,
    PART,
    PRODUCT_LIST,
    Part,
    ProductList,
    StoredOrder,
    read_parts,
)
from counterhand.ingest.orders.model import COMMENT, Event, Order

FORMAT_VERSION = 1

_TABLES = """
CREATE TABLE about (customer_key TEXT NOT NULL);
CREATE TABLE parts (id INTEGER PRIMARY KEY AUTOINCREMENT, record BLOB NOT NULL);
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


class OrderHistory:
    """A new file, which starts as a copy of `earlier`. It has no journal, since a failed one is removed."""

    def __init__(self, path: Path, earlier: Path | None, key_fingerprint: str, notes: Notes) -> None:
        self._path, self._notes = path, notes
        path.touch(mode=0o600, exist_ok=False)
        if earlier:
            shutil.copyfile(earlier, path)
        self._database = sqlite3.connect(path)
        try:
            self._open(key_fingerprint, is_new=not earlier)
        except BaseException:
            self.close()
            raise
        self.parts = read_parts(self._database)

    def _open(self, key_fingerprint: str, *, is_new: bool) -> None:
        database = self._database
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;"
        )
        if is_new:
            database.executescript(f"PRAGMA user_version = {FORMAT_VERSION}; {_TABLES}")
            database.execute("INSERT INTO about VALUES (?)", [key_fingerprint])
        elif database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise CounterhandError("A newer Counterhand wrote the history of orders. Upgrade to add to it.")
        elif database.execute("SELECT customer_key FROM about").fetchone()[0] != key_fingerprint:
            self._notes.about_file(
                "history/customer.key has been lost or replaced, so earlier buyers count as new. "
                "Put it back, or import all orders again."
            )

    def close(self) -> None:
        self._database.close()

    def save(self) -> None:
        self._database.commit()
        with self._path.open("rb+") as file:
            os.fsync(file.fileno())

    def add_part(self, part: Part) -> int:
        cursor = self._database.execute("INSERT INTO parts (record) VALUES (?)", [PART.dump_json(part)])
        self.parts[number := cursor.lastrowid or 0] = part
        return number

    def offer_products(self, products: ProductList | None, part: int) -> None:
        """A live shop's list gives way to no file's, and a file's to none that is older."""
        if not products:
            return
        _, known = self.product_list()
        if products.shop or not known or (not known.shop and products.as_of >= known.as_of):
            self._database.execute("DELETE FROM product_list")
            record = PRODUCT_LIST.dump_json(products, exclude_defaults=True)
            self._database.execute("INSERT INTO product_list VALUES (?, ?)", [part, record])
        else:
            kept = "the live shop's" if known.shop else "those of a later export"
            self._notes.about_file(
                f"The stock and costs in these files are not used, since {kept} are known."
            )

    def add_order(self, added: StoredOrder, part: int) -> None:
        """Raises if another order has its ID."""
        database = self._database
        if added.remote_id:
            added = self._with_own_key(added)
        if database.execute("INSERT OR IGNORE INTO orders VALUES (?, ?, ?, ?, ?)", (*added, part)).rowcount:
            return
        record, stored_part = database.execute(
            "SELECT record, part FROM orders WHERE key = ?", [added.key]
        ).fetchone()
        if self._is_newer(added, self.parts[part], record, self.parts[stored_part]):
            database.execute("REPLACE INTO orders VALUES (?, ?, ?, ?, ?)", (*added, part))

    def _is_newer(self, added: StoredOrder, part: Part, record: bytes, stored_part: Part) -> bool:
        order, stored = added.order(), ORDER.validate_json(record)
        if is_another_order(order, stored, may_be_redated=bool(part.shop or stored_part.shop)):
            raise CounterhandError(
                f"Order {quoted(order.id)} is of {order.created_at:%Y-%m-%d} in the {part.format}, but "
                f"another order of {stored.created_at:%Y-%m-%d} has that ID in the {stored_part.format}. "
                "Nothing was changed. Give them different IDs, give each shop its own home, or import "
                "without --add."
            )
        is_newer = replaces(order, part, stored, stored_part)
        if not is_newer and not part.shop and not stored_part.shop and added.record != record:
            self._notes.count("Orders of which a newer copy is known, kept as it is", quoted(order.id))
        elif is_newer and is_less_complete(order, stored):
            kind = (
                "Orders whose new copy has fewer lines or no total. If unmeant, run `counterhand import undo`"
            )
            self._notes.count(kind, quoted(order.id))
        return is_newer

    def _with_own_key(self, added: StoredOrder) -> StoredOrder:
        """Remove a live order's earlier copies. If another live order has its number, add its ID to that."""
        self.remove_order(added.remote_id or "")
        shop_id = (added.remote_id or "").rpartition("/")[2]
        # A shop's database names the order by its ID, where the API gives the number that a plugin made.
        self._database.execute(
            "DELETE FROM orders WHERE key = ? AND key <> ? AND created_at = ? AND remote_id IS NULL",
            [shop_id, added.key, added.created_at],
        )
        query = "SELECT 1 FROM orders WHERE key = ? AND remote_id IS NOT NULL AND created_at IS NOT ?"
        if not self._database.execute(query, [added.key, added.created_at]).fetchone():
            return added
        return StoredOrder.of(replace(added.order(), id=f"{added.key}-{shop_id}"), added.remote_id)

    def remove_order(self, remote_id: str) -> None:
        self._database.execute("DELETE FROM orders WHERE remote_id = ?", [remote_id])

    def add_shop_events(self, events: Iterable[Event]) -> None:
        copies: Counter[int] = Counter()
        for event in events:
            copies[hash(record := EVENT.dump_json(event))] += 1
            row = (record, copies[hash(record)], event.type)
            self._database.execute("INSERT OR IGNORE INTO shop_events VALUES (?, ?, ?)", row)

    def drop_comments(self) -> bool:
        """Return whether there were any."""
        changes = self._database.total_changes
        self._database.execute("DELETE FROM shop_events WHERE type = ?", [COMMENT])
        for order in self._rewriting(f'"type":"{COMMENT}"'):
            order.events = [event for event in order.events if event.type != COMMENT]
        return self._database.total_changes > changes

    def drop_tracking_numbers(self) -> bool:
        """Return whether there were any."""
        changes = self._database.total_changes
        for order in self._rewriting('"tracking_number":'):
            order.shipments = [replace(shipment, tracking_number="") for shipment in order.shipments]
        return self._database.total_changes > changes

    def _rewriting(self, text: str) -> Iterator[Order]:
        """Yield each order whose JSON has this text, and store it as the caller leaves it."""
        query = "SELECT rowid, record FROM orders WHERE instr(record, ?)"
        for row, record in self._database.execute(query, [text.encode()]):
            yield (order := ORDER.validate_json(record))
            self._database.execute(
                "UPDATE orders SET record = ? WHERE rowid = ?", [StoredOrder.of(order).record, row]
            )

    def drop_empty_parts(self) -> dict[int, int]:
        """Return how many orders each remaining part has."""
        sizes = dict(self._database.execute("SELECT part, count(*) FROM orders GROUP BY part"))
        self._database.executemany(
            "DELETE FROM parts WHERE id = ?", [[n] for n in self.parts if n not in sizes]
        )
        self.parts = {number: self.parts[number] for number in sizes}
        return sizes

    def count(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM orders").fetchone()[0])

    def product_list(self) -> tuple[int, ProductList | None]:
        """Return the list, after the number of the part that brought it."""
        row = self._database.execute("SELECT part, record FROM product_list").fetchone()
        return (row[0], PRODUCT_LIST.validate_json(row[1])) if row else (0, None)

    def orders(self) -> Iterator[tuple[Order, int]]:
        """Yield each order with the number of its part, oldest first."""
        query = "SELECT record, part FROM orders ORDER BY created_at, length(key), key"
        for record, part in self._database.execute(query):
            yield ORDER.validate_json(record), part

    def shop_events(self) -> Iterator[Event]:
        for (record,) in self._database.execute("SELECT record FROM shop_events ORDER BY rowid"):
            yield EVENT.validate_json(record)
