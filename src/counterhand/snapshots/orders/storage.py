"""The schema of an orders snapshot: a single SQLite file that includes its own metadata."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, PlainSerializer, PlainValidator

from counterhand.core.notices import from_json, to_json
from counterhand.snapshots.manifest import FORMAT_VERSIONS, SnapshotKind
from counterhand.snapshots.orders.model import Cause, DataLabel

ORDERS = SnapshotKind(
    "orders",
    FORMAT_VERSIONS["orders"],
    command="counterhand import orders SOURCE",
    history="history/orders.sqlite",
)

DATABASE_FILE = "orders.db"
# Stored in the file's header, so a shop's own database is refused without connecting to it. ASCII "CHor".
APPLICATION_ID = 0x43486F72
# In the ledger, the time of an order that has none.
NO_TIME = -(2**62)
# The columns of `ledger_orders` for the amounts that belong to no line, and that its lines have a share of.
AMOUNTS_OF_ORDERS = ("shipping", "tax", "tips", "adjustments")

# A notice is stored as its code and values.
_Gap = Annotated[str, PlainValidator(from_json), PlainSerializer(to_json)]


class OutletCoverage(BaseModel):
    """How many dated orders an outlet has, and the times of the first and the last."""

    name: str
    orders: int
    # How many days have an order.
    days: int
    first: datetime
    last: datetime
    # A live shop's orders are known up to the last sync, however long ago the last one was placed.
    is_live: bool


class OrdersMetadata(BaseModel):
    revision: str
    snapshot_at: datetime
    data_as_of: datetime
    label: DataLabel
    # The currency of the products' prices.
    currency: str
    event_log_days: int | None
    data_gaps: list[_Gap]
    # For each cause that the data cannot show, why not.
    unseen_causes: dict[Cause, list[_Gap]]
    # What the ledger had to assume.
    sales_gaps: list[_Gap]
    # The time zone of the days in `daily_orders`, and in which days with no time were placed.
    zone: str = ""
    # Whether any order has a day with no time.
    has_days: bool = False
    outlets: list[OutletCoverage] = []
    # The settings `orders.channel_names` and `orders.same_products`, as they were applied.
    channel_names: dict[str, str] = {}
    same_products: dict[str, str] = {}


HEADER = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {ORDERS.format_version};"

# Times are Unix seconds, and money is in the currency's smallest unit so that sums are exact.
# `metrics/query.py` makes one more table, `daily_orders`, from the definitions of the figures.
TABLES = """
CREATE TABLE about (record TEXT NOT NULL);
CREATE TABLE currencies (code TEXT PRIMARY KEY, digits INTEGER NOT NULL, scale REAL NOT NULL) WITHOUT ROWID;

-- `number` joins the tables, and says nothing about the order.
CREATE TABLE order_rows (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL,  -- `own_id`, or `outlet:own_id` where several outlets have that ID
    key TEXT NOT NULL,  -- `own_id` in lower case
    status TEXT NOT NULL,
    created_at INTEGER, paid_at INTEGER, shipped_at INTEGER, delivered_at INTEGER, closed_at INTEGER,
    delivery_method TEXT, carrier TEXT, promo_code TEXT,
    currency TEXT NOT NULL,
    items_count INTEGER NOT NULL,
    items_total INTEGER, discount INTEGER, delivery_cost INTEGER, tax INTEGER, total INTEGER,
    refunded INTEGER, revenue INTEGER, profit INTEGER, unpaid INTEGER,
    causes INTEGER NOT NULL,  -- a bit for each of model.CAUSES
    gaps INTEGER NOT NULL REFERENCES gap_lists,
    outstanding INTEGER, is_partly_shipped INTEGER NOT NULL, country TEXT, channel TEXT,
    own_id TEXT NOT NULL, outlet TEXT NOT NULL,
    has_days INTEGER NOT NULL,  -- whether its source gave a day with no time
    payment_method TEXT,
    removed INTEGER NOT NULL  -- what an edit or an exchange took off `total` with no money going back
);
CREATE TABLE gap_lists (id INTEGER PRIMARY KEY, gaps TEXT NOT NULL);

-- What was sold, as its order named it. `key` is its SKU or else its name. A tip or a gift card has no key.
CREATE TABLE goods (
    id INTEGER PRIMARY KEY, key TEXT, sku TEXT, name TEXT, category TEXT, unit TEXT NOT NULL,
    variant INTEGER  -- null for goods that are in no line of the ledger
);
CREATE TABLE item_rows (
    number INTEGER, line INTEGER,
    goods INTEGER NOT NULL, quantity NUMERIC, unit_price INTEGER, amount INTEGER, cost INTEGER,
    PRIMARY KEY (number, line)
) WITHOUT ROWID;
CREATE TABLE payment_rows (
    number INTEGER, line INTEGER,
    status TEXT NOT NULL, amount INTEGER, fee INTEGER, provider TEXT, created_at INTEGER,
    PRIMARY KEY (number, line)
) WITHOUT ROWID;
CREATE TABLE shipment_rows (
    number INTEGER, line INTEGER,
    carrier TEXT, status TEXT, updated_at INTEGER,
    PRIMARY KEY (number, line)
) WITHOUT ROWID;
CREATE TABLE signal_rows (
    number INTEGER, line INTEGER,
    cause TEXT NOT NULL, evidence TEXT NOT NULL, is_likely INTEGER NOT NULL, to_refund INTEGER,
    PRIMARY KEY (number, line)
) WITHOUT ROWID;
-- `number` is null for an event about no order. `folded` is the type and message as searches compare them.
CREATE TABLE event_rows (
    number INTEGER, time INTEGER, type TEXT NOT NULL, message TEXT NOT NULL, folded TEXT NOT NULL
);
CREATE TABLE product_rows (
    key TEXT NOT NULL, folded_name TEXT NOT NULL,
    sku TEXT NOT NULL, name TEXT, category TEXT, unit TEXT NOT NULL,
    price INTEGER, stock NUMERIC, is_active INTEGER
);

-- Below, a label that is not known is '', and an amount that the source does not record is null.
-- Every listed product, and whatever else was sold. `product` is the key that its sizes and colours share.
CREATE TABLE variants (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL, sku TEXT NOT NULL, name TEXT NOT NULL,
    product TEXT NOT NULL, product_name TEXT NOT NULL, category TEXT NOT NULL,
    unit TEXT NOT NULL, stock NUMERIC, cost NUMERIC, is_active INTEGER NOT NULL,
    brand TEXT NOT NULL, is_listed INTEGER NOT NULL,
    shares_stock INTEGER NOT NULL  -- whether `stock` is its product's, which its other variants sell from too
);
-- A row for each sale or return of a line. `part` is 0 for an order's sale, and counts its returns from 1.
-- Sorted by goods, so that sums by variant, product or category need no sorting.
CREATE TABLE ledger_lines (
    goods INTEGER, time INTEGER, number INTEGER, part INTEGER, line INTEGER,
    currency TEXT NOT NULL, is_order INTEGER NOT NULL, units NUMERIC NOT NULL,
    gross INTEGER NOT NULL, discounts INTEGER, returns INTEGER NOT NULL,
    profit INTEGER,  -- null if the cost is not known
    is_cancelled INTEGER NOT NULL,  -- whether its order is
    costed INTEGER AS (iif(profit IS NULL, NULL, gross - ifnull(discounts, 0) - returns)) STORED,
    PRIMARY KEY (goods, time, number, part, line)
) WITHOUT ROWID;
-- A row for each sale or return of an order: the sums of its lines, and what belongs to no line.
CREATE TABLE ledger_orders (
    time INTEGER, number INTEGER, part INTEGER,
    currency TEXT NOT NULL, country TEXT NOT NULL,
    channel TEXT NOT NULL, promo_code TEXT NOT NULL,  -- keys of `spellings`
    is_repeat INTEGER, is_order INTEGER NOT NULL, has_refund INTEGER NOT NULL, units NUMERIC NOT NULL,
    gross INTEGER NOT NULL, discounts INTEGER, returns INTEGER NOT NULL, profit INTEGER,
    costed INTEGER,  -- the net sales of the lines that have a profit
    shipping INTEGER, tax INTEGER, tips INTEGER, gift_cards INTEGER NOT NULL, adjustments INTEGER NOT NULL,
    outlet TEXT NOT NULL, region TEXT NOT NULL, payment_method TEXT NOT NULL,  -- the last is a key too
    fees INTEGER, minutes_to_ship INTEGER,  -- both only in a sale
    PRIMARY KEY (time, number, part)
) WITHOUT ROWID;
-- The rows of `ledger_orders` that have a known buyer, so that buyers can be counted. `buyer` is a number
-- that matches nothing outside the home. No result holds it, and `readonly_sql.py` cannot read this table.
CREATE TABLE buyer_entries (
    buyer INTEGER, time INTEGER, number INTEGER, part INTEGER,
    is_order INTEGER NOT NULL, outlet TEXT NOT NULL, currency TEXT NOT NULL, net INTEGER NOT NULL,
    PRIMARY KEY (buyer, time, number, part)
) WITHOUT ROWID;
-- Shoppers type one code in any letter case. `text` is the spelling of the first order that had the label.
CREATE TABLE spellings (key TEXT PRIMARY KEY, text TEXT NOT NULL) WITHOUT ROWID;
"""

INDEXES = """
CREATE INDEX orders_by_key ON order_rows (key);
CREATE INDEX orders_by_time ON order_rows (created_at);
CREATE INDEX orders_by_status ON order_rows (status, created_at);
CREATE INDEX signals_by_cause ON signal_rows (cause, number);
CREATE INDEX events_by_order ON event_rows (number);
CREATE INDEX events_by_time ON event_rows (time, number);
CREATE INDEX products_by_key ON product_rows (key);
CREATE INDEX goods_by_variant ON goods (variant);
CREATE INDEX variants_by_key ON variants (key);
CREATE INDEX variants_by_product ON variants (product);
CREATE INDEX variants_by_category ON variants (category);

-- Which events have each run of three characters. It holds no text.
CREATE VIRTUAL TABLE event_trigrams USING fts5(
    folded, content = '', tokenize = 'trigram case_sensitive 1', detail = none, columnsize = 0
);
"""

# Views for SQL queries, in ordinary units. Their columns stay stable when the tables above change.
VIEWS = """
CREATE VIEW orders AS
SELECT id, status,
    datetime(created_at, 'unixepoch') AS created_at, datetime(paid_at, 'unixepoch') AS paid_at,
    datetime(shipped_at, 'unixepoch') AS shipped_at, datetime(delivered_at, 'unixepoch') AS delivered_at,
    datetime(closed_at, 'unixepoch') AS closed_at,
    delivery_method, carrier, promo_code, currency, items_count, items_total / scale AS items_total,
    discount / scale AS discount, delivery_cost / scale AS delivery_cost, tax / scale AS tax,
    total / scale AS total, refunded / scale AS refunded, revenue / scale AS revenue,
    profit / scale AS profit, country, channel, outlet, payment_method
FROM order_rows JOIN currencies ON code = currency;

CREATE VIEW order_items AS
SELECT o.id AS order_id, sku, name, category, unit, quantity,
    unit_price / scale AS unit_price, amount / scale AS amount, cost / scale AS cost, currency
FROM item_rows JOIN order_rows o USING (number) JOIN goods ON goods.id = goods
JOIN currencies ON code = currency;

CREATE VIEW sales AS
SELECT o.id AS order_id, datetime(time, 'unixepoch') AS time, nullif(v.sku, '') AS sku, v.name,
    product_name AS product, nullif(v.category, '') AS category, units, gross / scale AS gross_sales,
    discounts / scale AS discounts, returns / scale AS returns,
    (gross - ifnull(discounts, 0) - returns) / scale AS net_sales,
    l.profit / scale AS gross_profit, l.currency
FROM ledger_lines l JOIN goods g ON g.id = l.goods JOIN variants v ON v.id = g.variant
JOIN order_rows o USING (number) JOIN currencies ON code = l.currency;

CREATE VIEW payments AS
SELECT id AS order_id, provider, p.status, amount / scale AS amount, fee / scale AS fee, currency,
    datetime(p.created_at, 'unixepoch') AS created_at
FROM payment_rows p JOIN order_rows USING (number) JOIN currencies ON code = currency;

CREATE VIEW shipments AS
SELECT id AS order_id, s.carrier, s.status, datetime(updated_at, 'unixepoch') AS updated_at
FROM shipment_rows s JOIN order_rows USING (number);

CREATE VIEW events AS
SELECT id AS order_id, datetime(time, 'unixepoch') AS time, type, message
FROM event_rows LEFT JOIN order_rows USING (number);

CREATE VIEW signals AS
SELECT id AS order_id, cause, evidence, is_likely FROM signal_rows JOIN order_rows USING (number);

CREATE VIEW products AS
SELECT sku, name, category, unit, price / scale AS price, code AS currency, stock, is_active
FROM product_rows JOIN currencies ON code = (SELECT json_extract(record, '$.currency') FROM about);
"""


def to_unix_time(moment: datetime | None) -> int | None:
    return None if moment is None else int(moment.timestamp())


def from_unix_time(seconds: int | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def format_money(smallest_units: int, digits: int) -> str:
    return f"{Decimal(smallest_units).scaleb(-digits):f}"
