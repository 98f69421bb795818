"""Writing an orders snapshot, from nothing or from a copy of an earlier one.

Beside the served file is `build.sqlite`, which no server opens. It has what the next build needs.
"""

import hashlib
import json
import marshal
import shutil
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from counterhand.core.money import currency_digits
from counterhand.core.sqlite_rows import insert_rows, insert_values
from counterhand.core.text import lookup_key
from counterhand.ingest.orders.ledger_rows import LEDGER_COLUMNS
from counterhand.ingest.orders.model import Event, OrderedProduct
from counterhand.ingest.orders.order_rows import COLUMNS, Row, count, event_row, smallest_units
from counterhand.ingest.orders.renaming import Sales, latest_names
from counterhand.ingest.orders.variants import Variants
from counterhand.snapshots.orders import storage
from counterhand.snapshots.orders.metrics.query import add_functions, sum_up_days
from counterhand.snapshots.orders.model import CAUSES, STATUSES, Cause, OrderStatus
from counterhand.snapshots.orders.storage import DATABASE_FILE, OrdersMetadata

# The tables that have rows of single orders, with their columns.
ORDER_TABLES = {table: f"number, {columns}" for table, columns in (COLUMNS | LEDGER_COLUMNS).items()}

_BUILD_FILE = "build.sqlite"
_BUILD_TABLES = """
-- The version of the history that the snapshot was built from, and the code and settings that built it.
CREATE TABLE build.about (history TEXT NOT NULL, rules TEXT NOT NULL);
CREATE TABLE build.orders (
    number INTEGER PRIMARY KEY,
    key TEXT NOT NULL,  -- in the history
    buyer INTEGER,  -- a number that matches nothing outside this table
    created_at INTEGER,
    sources TEXT NOT NULL,  -- the parts of the history that its facts come from
    flags INTEGER NOT NULL,  -- what the snapshot's data gaps count
    digest INTEGER NOT NULL  -- of its rows
);
CREATE TABLE build.goods (
    id INTEGER PRIMARY KEY, record BLOB NOT NULL, is_sold_out INTEGER, has_cost INTEGER
);
"""


class Batch(NamedTuple):
    """Each list of values is the rows of one table, laid end to end."""

    # For each of `ORDER_TABLES`.
    tables: list[list[Any]]
    # For `build.orders`.
    built: list[Any]
    # The JSON of the goods and the lists of gaps that these rows refer to, by their IDs.
    goods: dict[int, bytes]
    gap_lists: dict[int, str]

    def __reduce__(self) -> tuple[Any, ...]:
        """A batch holds only plain values, which `marshal` moves between processes quicker than `pickle`."""
        return _unmarshalled, (marshal.dumps(tuple(self)),)


def _unmarshalled(fields: bytes) -> Batch:
    return Batch(*marshal.loads(fields))


class SoldGoods(NamedTuple):
    id: int
    # As the lines name it, and as the newest lists have it.
    product: OrderedProduct
    outlet: str
    is_goods: bool
    listed: OrderedProduct | None
    # The name or SKU that `orders.same_products` gives it, or a blank.
    same_as: str
    is_sold_out: bool
    has_cost: bool
    # Both are None if it is in no line of the ledger.
    first_sold_at: int | None
    last_sold_at: int | None


@dataclass
class Counts:
    """How many orders have each currency, status and cause."""

    currencies: Counter[str] = field(default_factory=Counter)
    statuses: Counter[OrderStatus] = field(default_factory=Counter)
    signals: Counter[Cause] = field(default_factory=Counter)
    # Whether any order has a day with no time.
    has_days: bool = False


def built_from(folder: Path) -> tuple[str, str] | None:
    """Return the version of the history, and the rules, that this intact snapshot was built from."""
    if not (path := folder / _BUILD_FILE).exists():
        return None
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True)) as database:
        history, rules = database.execute("SELECT * FROM about").fetchone()
    return history, rules


class OrdersWriter:
    """Call the methods in the order in which they stand here. `remove` is only for a copy of `earlier`."""

    def __init__(self, folder: Path, earlier: Path | None) -> None:
        for name in (DATABASE_FILE, _BUILD_FILE):
            (folder / name).touch(mode=0o600, exist_ok=False)
            if earlier:
                shutil.copyfile(earlier / name, folder / name)
        self.database, self._is_new = sqlite3.connect(folder / DATABASE_FILE), not earlier
        self.database.execute("ATTACH ? AS build", [str(folder / _BUILD_FILE)])
        self.database.executescript("""
            PRAGMA journal_mode = OFF; PRAGMA main.synchronous = OFF; PRAGMA build.synchronous = OFF;
            PRAGMA secure_delete = ON; PRAGMA cache_size = -32000; PRAGMA threads = 2;
            CREATE TEMP TABLE changed_buyers (buyer INTEGER PRIMARY KEY ON CONFLICT IGNORE);
        """)
        if self._is_new:
            self.database.executescript(storage.HEADER + storage.TABLES + _BUILD_TABLES)
        self.added = self._first_new_number = self._last_kept_event = 0
        # Of all that the snapshot says. It does not depend on how the orders came, or on their numbers.
        self.digest = hashlib.sha256()

    def close(self) -> None:
        self.database.close()

    def remove(self, keys: Collection[str]) -> None:
        """Remove the orders that have these keys in the history, and all that belongs to no order."""
        database = self.database
        database.execute(
            "CREATE TEMP TABLE removed AS SELECT number, buyer FROM build.orders "
            "WHERE key IN (SELECT value FROM json_each(?))",
            [json.dumps(list(keys))],
        )
        is_removed = "number IN (SELECT number FROM removed)"
        database.execute("INSERT INTO changed_buyers SELECT buyer FROM removed WHERE buyer NOT NULL")
        database.execute(f"""
            INSERT INTO event_trigrams (event_trigrams, rowid, folded)
            SELECT 'delete', rowid, folded FROM event_rows WHERE {is_removed} OR number IS NULL
        """)
        for table in (*ORDER_TABLES, "build.orders") if self._value("SELECT count(*) FROM removed") else ():
            database.execute(f"DELETE FROM {table} WHERE {is_removed}")
        database.execute("DELETE FROM event_rows WHERE number IS NULL")
        for table in ("about", "build.about", "currencies", "goods", "product_rows", "variants", "spellings"):
            database.execute(f"DELETE FROM {table}")
        self._last_kept_event = self._value("SELECT coalesce(max(rowid), 0) FROM event_rows")

    def next_number(self) -> int:
        self._first_new_number = self._value("SELECT coalesce(max(number), 0) + 1 FROM order_rows")
        return self._first_new_number

    def add(self, batch: Batch) -> None:
        database = self.database
        for (table, columns), values in zip(ORDER_TABLES.items(), batch.tables, strict=True):
            insert_values(database, f"{table} ({columns})", columns.count(",") + 1, values)
        self.added += insert_values(database, "build.orders", 7, batch.built)
        database.executemany(
            "INSERT OR IGNORE INTO build.goods (id, record) VALUES (?, ?)", batch.goods.items()
        )
        database.executemany("INSERT OR IGNORE INTO gap_lists VALUES (?, ?)", batch.gap_lists.items())

    def link_orders(self, zone: tzinfo, no_order_flag: int) -> Counts:
        """Work out what depends on other orders: who came back, shared IDs, sums by day, and spellings."""
        database, counts, first_uses = self.database, Counts(), []
        if self._is_new:
            database.executescript(storage.INDEXES + storage.VIEWS)
        self._link_buyers(no_order_flag)
        self._prefix_shared_ids()
        add_functions(database, zone)
        sum_up_days(database)
        sums = ", ".join(f"sum({name})" for name in (*CAUSES, *(f"is_{status}" for status in STATUSES)))
        for currency, *found in database.execute(f"SELECT currency, {sums} FROM daily_orders GROUP BY 1"):
            counts.signals += Counter(dict(zip(CAUSES, found, strict=False)))
            counts.statuses += Counter(dict(zip(STATUSES, found[len(CAUSES) :], strict=True)))
            counts.currencies[currency] = sum(found[len(CAUSES) :])
        for *labels, has_days, first_time, first_id in database.execute("""
            SELECT channel, promo_code, payment_method, max(has_days), coalesce(min(created_at), 0), min(key)
            FROM order_rows GROUP BY 1, 2, 3
        """):
            counts.has_days |= bool(has_days)
            first_uses += [(first_time, first_id, label) for label in labels if label]
        spellings = {lookup_key(label): label for *_, label in sorted(first_uses, reverse=True)} | {"": ""}
        self._insert_and_hash("spellings", sorted(spellings.items()))
        digests = self._value("SELECT coalesce(sum(digest), 0) FROM build.orders")
        repeats = self._value("SELECT coalesce(sum(time % 1000003), 0) FROM ledger_orders WHERE is_repeat")
        self.digest.update(f"{digests} {repeats}".encode())
        return counts

    def _link_buyers(self, no_order_flag: int) -> None:
        """Each order with a known buyer was written as a repeat. Only each buyer's first is none."""
        if not self._is_new:
            self.database.execute(
                "INSERT INTO changed_buyers "
                "SELECT buyer FROM build.orders WHERE number >= ? AND buyer NOT NULL",
                [self._first_new_number],
            )
        is_changed = "buyer NOT NULL" if self._is_new else "buyer IN changed_buyers"
        self.database.executescript(f"""
            DELETE FROM buyer_entries WHERE {is_changed};
            INSERT INTO buyer_entries
            SELECT buyer, time, number, part, is_order, outlet, currency,
                gross - ifnull(discounts, 0) - returns
            FROM ledger_orders CROSS JOIN build.orders USING (number) WHERE {is_changed}
            ORDER BY buyer, time, number, part;

            CREATE TEMP TABLE ranked (number INTEGER PRIMARY KEY, is_repeat INTEGER);
            INSERT INTO ranked SELECT * FROM (
                SELECT number,
                    row_number() OVER (PARTITION BY buyer ORDER BY created_at, length(key), key) > 1 AS later
                FROM build.orders WHERE {is_changed} AND NOT flags & {no_order_flag}
            ) WHERE {"NOT later" if self._is_new else "TRUE"} ORDER BY number;
            UPDATE ledger_orders
            SET is_repeat = (SELECT is_repeat FROM ranked WHERE number = ledger_orders.number)
            WHERE number IN (SELECT number FROM ranked);
        """)

    def _prefix_shared_ids(self) -> None:
        self.database.executescript("""
            UPDATE order_rows SET id = own_id WHERE id != own_id;
            UPDATE order_rows SET id = outlet || ':' || own_id WHERE key IN (
                SELECT key FROM order_rows
                WHERE key IN (SELECT key FROM order_rows GROUP BY key HAVING count(*) > 1)
                GROUP BY key HAVING min(outlet) != max(outlet)
            );
        """)

    def add_shop_events(self, events: Iterable[Event]) -> None:
        self._insert_and_hash(f"event_rows ({COLUMNS['event_rows']})", list(map(event_row, events)))

    def latest_keys_with(self, flag: int) -> list[str]:
        query = "SELECT key FROM build.orders WHERE flags & ? ORDER BY created_at DESC, key LIMIT 3"
        return [key for (key,) in self.database.execute(query, [flag])]

    def outlets(self) -> list[tuple[str, int, int, int, int]]:
        """Return each outlet with the counts of its dated orders and their days, and their range."""
        return self.database.execute("""
            SELECT outlet, count(*), count(DISTINCT created_at / 86400), min(created_at), max(created_at)
            FROM order_rows NOT INDEXED WHERE created_at NOT NULL GROUP BY outlet
        """).fetchall()

    def count_by_sources(self) -> list[tuple[str, int, int]]:
        return self.database.execute(
            "SELECT sources, flags, count(*) FROM build.orders GROUP BY 1, 2"
        ).fetchall()

    def goods_in_use(self) -> list[tuple[int, bytes, int | None, int | None]]:
        """Return each ID and JSON with the times of its first and last sale. Unused goods are deleted."""
        self.database.execute("""
            DELETE FROM build.goods WHERE NOT EXISTS (SELECT 1 FROM ledger_lines WHERE goods = id)
            AND id NOT IN (SELECT DISTINCT goods FROM item_rows)
        """)
        return self.database.execute("""
            SELECT id, record, first, coalesce(last, first) FROM (
                SELECT id, record, (SELECT min(time) FROM ledger_lines WHERE goods = id) AS first,
                    (SELECT max(time) FROM ledger_lines WHERE goods = id AND is_order) AS last
                FROM build.goods
            )
        """).fetchall()

    def add_products(
        self,
        listed: Sequence[OrderedProduct],
        goods: Sequence[SoldGoods],
        currency: str,
        currencies: Iterable[str],
        same_products: Mapping[str, str],
    ) -> None:
        """`currency` is that of the listed products' prices."""
        scale = 10 ** currency_digits(currency)
        variants = Variants((each for each in listed if not each.is_gift_card), same_products)
        rows = []
        renamed = latest_names(
            Sales(each.product, each.outlet, each.first_sold_at, each.last_sold_at)
            for each in goods
            if each.first_sold_at is not None and each.last_sold_at is not None and not each.listed
        )
        for each in sorted(
            goods,
            key=lambda each: (
                bool(each.same_as),
                -(each.last_sold_at or 0),
                each.product.sku,
                each.product.name,
                each.id,
            ),
        ):
            own, known = each.product, each.listed or each.product
            sku, category = own.sku or known.sku, known.category or own.category
            variant = None
            if each.first_sold_at is not None:
                named = each.listed or replace(renamed[each.outlet, own], listed_id="")
                variant = variants.place_of(named, "" if each.listed else each.same_as)
            texts = ((sku or own.name) if each.is_goods else "", sku, own.name, category, own.unit)
            rows.append((each.id, *(text or None for text in texts), variant))
        self._insert_and_hash("goods", rows)
        states = [(each.is_sold_out, each.has_cost, each.id) for each in goods]
        self.database.executemany("UPDATE build.goods SET is_sold_out = ?, has_cost = ? WHERE id = ?", states)
        self._insert_and_hash("variants", list(variants.rows(scale)))
        products = [
            (
                *(lookup_key(p.sku), lookup_key(p.name), p.sku, p.name or None, p.category or None, p.unit),
                *(smallest_units(p.price, scale), count(p.stock), p.is_active),
            )
            for p in sorted(listed, key=lambda product: (product.sku, product.name))
        ]
        self._insert_and_hash("product_rows", products)
        digits = {code: currency_digits(code) for code in currencies}
        insert_rows(self.database, "currencies", [(code, n, 10**n) for code, n in digits.items()])

    def finish(self, metadata: OrdersMetadata, history_version: str, rules: str) -> None:
        database = self.database
        database.execute("INSERT INTO about VALUES (?)", [metadata.model_dump_json()])
        database.execute("INSERT INTO build.about VALUES (?, ?)", [history_version, rules])
        query = (
            "INSERT INTO event_trigrams (rowid, folded) SELECT rowid, folded FROM event_rows WHERE rowid > ?"
        )
        database.execute(query, [self._last_kept_event])
        if self._is_new:
            database.execute("INSERT INTO event_trigrams (event_trigrams) VALUES ('optimize')")
        database.commit()

    def _value(self, query: str) -> int:
        return int(self.database.execute(query).fetchone()[0])

    def _insert_and_hash(self, table: str, rows: list[Row]) -> None:
        insert_rows(self.database, table, rows)
        self.digest.update(marshal.dumps(rows, 2))
