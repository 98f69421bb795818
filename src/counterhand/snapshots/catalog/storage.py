"""The files of a catalog snapshot.

An import that changes only prices and stock links to the earlier snapshot's database and index.
"""

from msgspec.json import Decoder
from tantivy import Schema, SchemaBuilder

from counterhand.snapshots.catalog.model import Offer, Product
from counterhand.snapshots.manifest import FORMAT_VERSIONS, SnapshotKind

CATALOG = SnapshotKind("catalog", FORMAT_VERSIONS["catalog"], command="counterhand import products FILE")

DATABASE_FILE = "catalog.db"
OFFERS_FILE = "offers.db"
INDEX_FOLDER = "index"

TABLES = """
-- `platform` and `url` say where the shop's cart is. They are blank if the source has no IDs for one.
CREATE TABLE shop (currency TEXT NOT NULL, language TEXT NOT NULL, platform TEXT NOT NULL, url TEXT NOT NULL);
-- A record has no offers.
CREATE TABLE products (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE INDEX products_by_source_id ON products (json_extract(record, '$.source_id'));

-- Every name a tool may be given. Repeated SKUs and barcodes are here too, as names that are no reference.
CREATE TABLE names (
    key TEXT NOT NULL,
    product_id INTEGER NOT NULL,
    variant INTEGER NOT NULL,  -- its position, or -1 for the product itself
    is_reference INTEGER NOT NULL,
    PRIMARY KEY (key, product_id, variant)
) WITHOUT ROWID;

-- Each searchable product's terms, between spaces, for ranking the best few matches closely.
CREATE TABLE terms (
    product_id INTEGER PRIMARY KEY,
    name_as_written TEXT NOT NULL,  -- its words, with their endings
    name TEXT NOT NULL,
    others TEXT NOT NULL  -- of its labels and description
);

-- What typos are corrected to. A prominent word occurs outside descriptions.
CREATE TABLE words (
    length INTEGER NOT NULL,
    folded TEXT NOT NULL,
    word TEXT NOT NULL,
    products INTEGER NOT NULL,
    is_prominent INTEGER NOT NULL,
    PRIMARY KEY (length, folded, word)
) WITHOUT ROWID;

-- Where the pictures are, such as https://cdn.shop.example, for a page's content policy.
CREATE TABLE image_origins (origin TEXT PRIMARY KEY, products INTEGER NOT NULL);
"""

# Each product's offers, in the order of its variants.
OFFERS_TABLE = "CREATE TABLE offers (id INTEGER PRIMARY KEY, record BLOB NOT NULL)"

PRODUCT_RECORD = Decoder(Product)
OFFERS_RECORD = Decoder(list[Offer])


def index_schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_unsigned_field("id", indexed=True, fast=True)
    # `Language` makes the terms, so tantivy only splits on spaces. `text` holds a product's name, labels and
    # description, and decides what matches. `name` and `labels` add weight.
    # `things` has the terms for what the product is, and `denied` those for what it says that it lacks.
    for name in ("text", "name", "labels", "things", "denied"):
        detail = "position" if name == "text" else "freq"
        builder.add_text_field(name, tokenizer_name="whitespace", index_option=detail)
    return builder.build()
