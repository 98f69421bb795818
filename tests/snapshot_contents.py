"""All that a served snapshot says, without the IDs that it uses inside, for comparing two homes."""

import sqlite3
from collections import Counter
from contextlib import closing

from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.manifest import served_manifest
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.storage import DATABASE_FILE, ORDERS

VIEWS = ("orders", "order_items", "sales", "payments", "shipments", "events", "signals", "products")
_QUERIES = {
    **{name: f"SELECT * FROM {name}" for name in (*VIEWS, "currencies", "spellings", "goods", "variants")},
    "ledger": """SELECT o.id, time, part, e.country, e.channel, e.promo_code, is_repeat, gross, returns,
        e.profit
        FROM ledger_orders e LEFT JOIN order_rows o USING (number)""",
    "gaps": "SELECT o.id, g.gaps FROM order_rows o LEFT JOIN gap_lists g ON g.id = o.gaps",
    "found": """SELECT e.time, e.folded FROM event_trigrams t LEFT JOIN event_rows e ON e.rowid = t.rowid
        WHERE event_trigrams MATCH '"ock" OR "ent"'""",
}


def orders_path(home):
    return ORDERS.root(home) / served_manifest(home, ORDERS).folder / DATABASE_FILE


def order_rows(home, names=_QUERIES):
    with closing(sqlite3.connect(orders_path(home))) as database:
        return {name: Counter(database.execute(_QUERIES[name])) for name in names}


def orders_contents(home):
    metadata = OrdersReader(orders_path(home)).metadata
    return order_rows(home) | metadata.model_dump(exclude={"snapshot_at", "data_as_of"})


def catalog_folder(home):
    return CATALOG.root(home) / served_manifest(home, CATALOG).folder


def catalog_contents(home):
    folder, contents = catalog_folder(home), {"revision": served_manifest(home, CATALOG).revision}
    for path in folder.glob("*.*"):
        if path.suffix == ".db":
            with closing(sqlite3.connect(path)) as database:
                contents[path.name] = sorted(database.iterdump())
        else:
            contents[path.name] = path.read_bytes()
    return contents
