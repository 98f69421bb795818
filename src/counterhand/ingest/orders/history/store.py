"""The orders that were imported, masked. Each snapshot has its own history, so both are undone together."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.json import encode
from msgspec.structs import replace

from counterhand.core.errors import CounterhandError
from counterhand.core.sqlite_rows import insert_rows
from counterhand.core.text import quoted
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.orders.history.files import HistoryFiles
from counterhand.ingest.orders.history.newer_copy import is_another_order, is_less_complete, replaces
from counterhand.ingest.orders.history.records import (
    EVENT,
    ORDER,
    PRODUCT_LIST,
    Part,
    ProductList,
    StoredOrder,
    read_parts,
)
from counterhand.ingest.orders.model import COMMENT, Event, Order

# The creation times of the orders that are added, replaced or removed. REPLACE fires a delete's trigger too.
_CHANGED = """
PRAGMA recursive_triggers = ON;
CREATE TEMP TABLE changed (time INTEGER);
CREATE TEMP TRIGGER note_added AFTER INSERT ON main.orders
    BEGIN INSERT INTO changed VALUES (new.created_at); END;
CREATE TEMP TRIGGER note_removed AFTER DELETE ON main.orders
    BEGIN INSERT INTO changed VALUES (old.created_at); END;
"""
_CHANGED_ORDERS = "(SELECT DISTINCT time FROM changed) CROSS JOIN orders ON created_at IS time"
_COMMENT_TEXT, _TRACKING_TEXT = f'"type":"{COMMENT}"'.encode(), b'"tracking_number":'


class OrderHistory:
    """A new history, which starts as a copy of `earlier`."""

    def __init__(self, path: Path, earlier: Path | None, key_fingerprint: str, notes: Notes) -> None:
        self.files, self._notes = HistoryFiles(path, earlier), notes
        self.database = database = self.files.database
        try:
            self.parts = read_parts(database)
            row = database.execute("SELECT part, record FROM product_list").fetchone()
            # The list, after the number of the part that brought it.
            self.product_list = (row[0], PRODUCT_LIST.decode(row[1])) if row else (0, None)
            if not earlier:
                database.execute("INSERT INTO about VALUES (?)", [key_fingerprint])
            else:
                self._check_key(key_fingerprint)
                database.executescript(_CHANGED)
        except BaseException:
            self.close()
            raise
        self.earlier_parts, self.earlier_product_list = dict(self.parts), self.product_list
        # Set where the earlier records may hold what the owner no longer wants kept.
        self.must_be_repacked = False

    @property
    def keeps_less_than_before(self) -> bool:
        """Whether the owner has turned off comments or tracking numbers since the earlier history."""
        return self.must_be_repacked and self.files.recorded_settings

    def _check_key(self, fingerprint: str) -> None:
        if self.database.execute("SELECT customer_key FROM about").fetchone()[0] != fingerprint:
            self._notes.about_file(
                "history/customer.key has been lost or replaced, so earlier buyers count as new. "
                "Put it back, or import all orders again."
            )

    def close(self) -> None:
        self.database.close()

    def add_part(self, part: Part, in_place_of: int | None = None) -> int:
        cursor = self.database.execute("REPLACE INTO parts VALUES (?, ?)", [in_place_of, encode(part)])
        self.parts[number := cursor.lastrowid or 0] = part
        return number

    def offer_products(self, products: ProductList | None, part: int) -> None:
        """A live shop's list gives way to no file's, and a file's to none that is older."""
        if not products:
            return
        _, known = self.product_list
        if products.shop or not known or (not known.shop and products.as_of >= known.as_of):
            self.database.execute("DELETE FROM product_list")
            self.database.execute("INSERT INTO product_list VALUES (?, ?)", [part, encode(products)])
            self.product_list = part, products
        else:
            kept = "the live shop's" if known.shop else "those of a later export"
            self._notes.about_file(
                f"The stock and costs in these files are not used, since {kept} are known."
            )

    def add_orders(self, orders: Sequence[StoredOrder], part: int) -> None:
        """Add orders of a file or database, which have distinct keys and no remote IDs."""
        query = "SELECT key FROM orders WHERE key IN (SELECT value FROM json_each(?))"
        known = {key for (key,) in self.database.execute(query, [json.dumps([each.key for each in orders])])}
        new = [each for each in orders if each.key not in known]
        records = self.files.stored([each.record for each in new])
        rows = [(each.key, each.created_at, record, part) for each, record in zip(new, records, strict=True)]
        insert_rows(self.database, "orders (key, created_at, record, part)", rows)
        for each in orders:
            if each.key in known:
                self.add_order(each, part)

    def add_order(self, added: StoredOrder, part: int) -> None:
        """Raises if another order has its ID."""
        database = self.database
        if added.remote_id:
            added = self._with_own_key(added)
        row = (added.key, added.created_at, added.remote_id, *self.files.stored([added.record]), part)
        if database.execute("INSERT OR IGNORE INTO orders VALUES (?, ?, ?, ?, ?)", row).rowcount:
            return
        query = "SELECT record, part FROM whole_orders WHERE key = ?"
        record, stored_part = database.execute(query, [added.key]).fetchone()
        if self._is_newer(added.order(), self.parts[part], ORDER.decode(record), self.parts[stored_part]):
            database.execute("REPLACE INTO orders VALUES (?, ?, ?, ?, ?)", row)

    def _is_newer(self, order: Order, part: Part, stored: Order, stored_part: Part) -> bool:
        if is_another_order(order, stored, may_be_redated=bool(part.shop or stored_part.shop)):
            raise CounterhandError(
                f"Order {quoted(order.id)} is of {order.created_at:%Y-%m-%d} in the {part.format}, but "
                f"another order of {stored.created_at:%Y-%m-%d} has that ID in the {stored_part.format}. "
                "Nothing was changed. Give them different IDs, give each shop its own home, or import "
                "without --add."
            )
        is_newer = replaces(order, part, stored, stored_part)
        if not is_newer and not part.shop and not stored_part.shop and order != stored:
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
        self.database.execute(
            "DELETE FROM orders WHERE key = ? AND key <> ? AND created_at = ? AND remote_id IS NULL",
            [shop_id, added.key, added.created_at],
        )
        query = "SELECT 1 FROM orders WHERE key = ? AND remote_id IS NOT NULL AND created_at IS NOT ?"
        if not self.database.execute(query, [added.key, added.created_at]).fetchone():
            return added
        return StoredOrder.of(replace(added.order(), id=f"{added.key}-{shop_id}"), added.remote_id)

    def remove_order(self, remote_id: str) -> None:
        self.database.execute("DELETE FROM orders WHERE remote_id = ?", [remote_id])

    def add_shop_events(self, events: Iterable[Event]) -> None:
        copies: Counter[int] = Counter()
        for event in events:
            copies[hash(record := encode(event))] += 1
            row = (record, copies[hash(record)], event.type)
            self.database.execute("INSERT OR IGNORE INTO shop_events VALUES (?, ?, ?)", row)

    def drop_comments(self, *, are_kept: bool) -> bool:
        """Follow the owner's setting, and return whether the earlier history holds any."""
        if not self._is_newly_dropped("comments", are_kept):
            return False
        changes = self.database.total_changes
        self.database.execute("DELETE FROM shop_events WHERE type = ?", [COMMENT])
        for order in self._rewriting(_COMMENT_TEXT):
            order.events = [event for event in order.events if event.type != COMMENT]
        return self.database.total_changes > changes or self.files.shared_records_hold(_COMMENT_TEXT)

    def drop_tracking_numbers(self, *, are_kept: bool) -> bool:
        """Follow the owner's setting, and return whether the earlier history holds any."""
        if not self._is_newly_dropped("tracking_numbers", are_kept):
            return False
        changes = self.database.total_changes
        for order in self._rewriting(_TRACKING_TEXT):
            order.shipments = [replace(shipment, tracking_number="") for shipment in order.shipments]
        return self.database.total_changes > changes or self.files.shared_records_hold(_TRACKING_TEXT)

    def _is_newly_dropped(self, name: str, is_kept: bool) -> bool:
        """Version 1 did not record the settings, so for it, this is true even if they are as before."""
        if is_kept:
            self.database.execute("DELETE FROM dropped WHERE name = ?", [name])
            return False
        is_new = bool(self.database.execute("INSERT OR IGNORE INTO dropped VALUES (?)", [name]).rowcount)
        self.must_be_repacked |= is_new
        return is_new

    def _rewriting(self, text: bytes) -> Iterator[Order]:
        """Yield each order whose JSON has this text, and store it as the caller leaves it."""
        query = "SELECT row, record FROM whole_orders WHERE instr(record, ?)"
        for row, record in self.database.execute(query, [text]):
            yield (order := ORDER.decode(record))
            self.database.execute("UPDATE orders SET record = ? WHERE rowid = ?", [encode(order), row])

    def drop_parts_except(self, kept: Collection[int]) -> None:
        self.database.executemany(
            "DELETE FROM parts WHERE id = ?", [[n] for n in self.parts if n not in kept]
        )

    def count(self) -> int:
        return int(self.database.execute("SELECT count(*) FROM orders").fetchone()[0])

    def records(self) -> Iterator[tuple[int | None, int, bytes]]:
        """Yield each order's creation time, part and JSON, oldest first."""
        return self.database.execute(
            "SELECT created_at, part, record FROM whole_orders ORDER BY created_at, length(key), key"
        )

    def mark_changed(self, times: Iterable[int | None]) -> None:
        """Changes are noted by the second in which the order was created, if there is an `earlier`."""
        self.database.executemany("INSERT INTO changed VALUES (?)", ([time] for time in times))

    def changed_times(self) -> list[int | None]:
        return [time for (time,) in self.database.execute("SELECT DISTINCT time FROM changed")]

    def count_changed(self) -> int:
        return int(self.database.execute(f"SELECT count(*) FROM {_CHANGED_ORDERS}").fetchone()[0])

    def changed_records(self) -> Iterator[tuple[int | None, int, bytes]]:
        """Like `records`, for every order of the changed seconds."""
        return self.database.execute(f"""
            SELECT created_at, part, record FROM whole_orders
            WHERE row IN (SELECT orders.rowid FROM {_CHANGED_ORDERS}) ORDER BY +created_at, length(key), key
        """)

    def shop_events(self) -> Iterator[Event]:
        for (record,) in self.database.execute("SELECT record FROM shop_events ORDER BY rowid"):
            yield EVENT.decode(record)
