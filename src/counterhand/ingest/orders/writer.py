"""Writing an orders snapshot's file, from nothing or from a copy of an earlier one."""

import hashlib
import json
import marshal
import shutil
import sqlite3
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from counterhand.core.money import currency_digits
from counterhand.core.parallel import batched
from counterhand.core.sqlite_rows import insert_rows
from counterhand.core.text import lookup_key
from counterhand.ingest.orders.ledger_rows import LEDGER_COLUMNS
from counterhand.ingest.orders.model import Event, OrderedProduct
from counterhand.ingest.orders.order_rows import COLUMNS, Row, Tables, count, event_row, smallest_units
from counterhand.ingest.orders.shared_values import SharedValues
from counterhand.ingest.orders.stored_sums import store_sums
from counterhand.snapshots.orders import storage
from counterhand.snapshots.orders.analytics import blocks
from counterhand.snapshots.orders.analytics.tallies import Tally
from counterhand.snapshots.orders.storage import OrdersMetadata

_COLUMNS = {table: f"number, {columns}" for table, columns in (COLUMNS | LEDGER_COLUMNS).items()}
_COLUMNS["ledger_lines"] = f"variant, {_COLUMNS['ledger_lines']}"
_COLUMNS["ledger_orders"] = f"is_repeat, {_COLUMNS['ledger_orders']}"


class OrdersWriter:
    def __init__(self, path: Path, values: SharedValues, earlier: Path | None = None) -> None:
        path.touch(mode=0o600, exist_ok=False)
        if earlier:
            shutil.copyfile(earlier, path)
        self._database, self._values, self._is_new = sqlite3.connect(path), values, not earlier
        self._database.executescript("""
            PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;
            PRAGMA cache_size = -16000; PRAGMA threads = 2;
        """)
        if self._is_new:
            self._database.executescript(f"""
                PRAGMA application_id = {storage.APPLICATION_ID};
                PRAGMA user_version = {storage.ORDERS.format_version};
                {storage.TABLES}
            """)
        # A number in each block whose sums are out of date.
        self._changed: set[int] = set()
        self._last_kept_event = 0
        # Of what belongs to no order.
        self.digest = hashlib.sha256()

    def close(self) -> None:
        self._database.close()

    def remove(self, numbers: Collection[int]) -> None:
        """Remove these orders and all that belongs to no order. Call it once, before anything is added."""
        database, removed = self._database, [json.dumps(list(numbers))]
        is_removed = "number IN (SELECT value FROM json_each(?))"
        database.execute(
            f"""INSERT INTO event_trigrams (event_trigrams, rowid, folded)
            SELECT 'delete', rowid, folded FROM event_rows WHERE {is_removed} OR number IS NULL""",
            removed,
        )
        for table in _COLUMNS if numbers else ():
            database.execute(f"DELETE FROM {table} WHERE {is_removed}", removed)
        database.execute("DELETE FROM event_rows WHERE number IS NULL")
        for table in ("about", "currencies", "goods", "gap_lists", "product_rows", "variants"):
            database.execute(f"DELETE FROM {table}")
        (self._last_kept_event,) = database.execute(
            "SELECT coalesce(max(rowid), 0) FROM event_rows"
        ).fetchone()
        self._note_changes(numbers)

    def add(self, tables: Tables, is_repeat: Mapping[int, int | None]) -> None:
        """Each row starts with its order's number, and one of `ledger_lines` with its variant's key too."""
        ids = self._values.ids
        gap_lists, goods, variants, spelled = ids.gap_lists, ids.goods, ids.variants, ids.spellings
        with_ids = {
            "order_rows": [
                (row[0], gap_lists.setdefault(row[1], len(gap_lists)), *row[2:])
                for row in tables["order_rows"]
            ],
            "item_rows": [(row[0], goods[row[1]], *row[2:]) for row in tables["item_rows"]],
            "ledger_lines": [(variants[row[0]], *row[1:]) for row in tables["ledger_lines"]],
            "ledger_orders": [
                (is_repeat[row[0]], row[0], spelled[row[1]], spelled[row[2]], *row[3:])
                for row in tables["ledger_orders"]
            ],
        }
        for table, rows in (tables | with_ids).items():
            self._insert(f"{table} ({_COLUMNS[table]})", rows)
        self._note_changes(is_repeat)

    def set_repeats(self, is_repeat: Mapping[int, int]) -> None:
        for value in set(is_repeat.values()):
            numbers = json.dumps([number for number, each in is_repeat.items() if each == value])
            query = "UPDATE ledger_orders SET is_repeat = ? WHERE number IN (SELECT value FROM json_each(?))"
            self._database.execute(query, [value, numbers])

    def add_shop_events(self, events: Iterable[Event]) -> None:
        for rows in batched(map(event_row, events)):
            self._insert_and_hash(f"event_rows ({COLUMNS['event_rows']})", rows)

    def store_sums(self) -> Tally:
        """Call this once every order is added. It returns the tally of all orders."""
        goods = self._values.ids.goods.items()
        self._insert("goods", [(number, *(text or None for text in texts)) for texts, number in goods])
        return store_sums(self._database, self._changed)

    def add_products(
        self, listed: Iterable[OrderedProduct], currency: str, currencies: Iterable[str]
    ) -> None:
        """`currency` is that of the products' prices."""
        scale = 10 ** currency_digits(currency)
        products = [
            (
                *(lookup_key(p.sku), lookup_key(p.name), p.sku, p.name or None, p.category or None, p.unit),
                *(smallest_units(p.price, scale), count(p.stock), p.is_active),
            )
            for p in sorted(listed, key=lambda product: (product.sku, product.name))
        ]
        self._insert_and_hash("product_rows", products)
        self._insert("variants", variants := list(self._values.variant_rows(scale)))
        self._hash([row[1:] for row in variants])
        digits = {code: currency_digits(code) for code in currencies}
        self._insert("currencies", [(code, n, 10**n) for code, n in digits.items()])

    def finish(self, metadata: OrdersMetadata) -> None:
        database, ids = self._database, self._values.ids
        self._insert(
            "gap_lists", [(n, json.dumps(gaps, ensure_ascii=False)) for gaps, n in ids.gap_lists.items()]
        )
        self._insert("about", [(metadata.model_dump_json(),)])
        if self._is_new:
            database.executescript(storage.INDEXES + storage.VIEWS)
        query = (
            "INSERT INTO event_trigrams (rowid, folded) SELECT rowid, folded FROM event_rows WHERE rowid > ?"
        )
        database.execute(query, [self._last_kept_event])
        if self._is_new:
            database.execute("INSERT INTO event_trigrams (event_trigrams) VALUES ('optimize')")
        database.commit()

    def _note_changes(self, numbers: Iterable[int]) -> None:
        size = blocks.SIZES[0]
        self._changed.update(number - number % size for number in numbers)

    def _insert_and_hash(self, table: str, rows: list[Row]) -> None:
        self._insert(table, rows)
        self._hash(rows)

    def _hash(self, rows: list[Row]) -> None:
        self.digest.update(marshal.dumps(rows, 2))

    def _insert(self, table: str, rows: list[Row]) -> None:
        insert_rows(self._database, table, rows)
