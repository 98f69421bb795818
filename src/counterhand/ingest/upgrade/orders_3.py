"""Format 3 of the orders snapshot, for a file that comes without its history, as a copy does."""

import sqlite3
from contextlib import closing
from pathlib import Path

from counterhand.core.text import lookup_key
from counterhand.snapshots.orders import storage
from counterhand.snapshots.orders.storage import OrdersMetadata

_UNCHANGED_TABLES = (
    *("about", "currencies", "gap_lists", "item_rows", "payment_rows", "shipment_rows"),
    *("event_rows", "product_rows"),
)
# The ledger's lines named their variants. For them, each variant gets goods with a negative ID.
_CHANGED_TABLES = """
INSERT INTO order_rows SELECT *, id, '', FALSE, NULL, 0 FROM old.order_rows;
INSERT INTO signal_rows SELECT *, NULL FROM old.signal_rows;
INSERT INTO variants SELECT *, '', stock NOT NULL OR cost NOT NULL, FALSE FROM old.variants;
INSERT INTO goods SELECT *, NULL FROM old.goods;
INSERT INTO goods SELECT -1 - id, NULL, NULL, NULL, NULL, unit, id FROM old.variants;
INSERT INTO ledger_lines
    SELECT -1 - variant, time, number, part, line, currency, is_order,
        units, gross, discounts, returns, profit,
        number IN (SELECT number FROM order_rows WHERE status = 'cancelled')
    FROM old.ledger_lines;
INSERT INTO ledger_orders SELECT *, 0, 0, '', '', '', NULL, NULL FROM old.ledger_orders;
UPDATE about SET record = json_set(record, '$.unseen_causes', (
    SELECT json_group_object(key, json_array(value || ' Finding none does not mean that there are none.'))
    FROM json_each(record, '$.unseen_causes')
));
INSERT OR IGNORE INTO spellings SELECT lookup_key(label), label
    FROM (SELECT channel AS label FROM ledger_orders UNION SELECT promo_code FROM ledger_orders);
UPDATE ledger_orders SET channel = lookup_key(channel), promo_code = lookup_key(promo_code);
"""


def convert(path: Path, target: Path) -> OrdersMetadata:
    target.unlink(missing_ok=True)
    with closing(sqlite3.connect(target.absolute().as_uri(), uri=True)) as database:
        database.create_function("lookup_key", 1, lookup_key)
        database.executescript(f"PRAGMA journal_mode = OFF; {storage.HEADER} {storage.TABLES}")
        database.execute("ATTACH ? AS old", [f"{path.absolute().as_uri()}?mode=ro&immutable=1"])
        for table in _UNCHANGED_TABLES:
            database.execute(f"INSERT INTO {table} SELECT * FROM old.{table}")
        database.executescript(f"""
            {_CHANGED_TABLES} DETACH old; {storage.INDEXES} {storage.VIEWS}
            INSERT INTO event_trigrams (rowid, folded) SELECT rowid, folded FROM event_rows;
        """)
        return OrdersMetadata.model_validate_json(database.execute("SELECT record FROM about").fetchone()[0])
