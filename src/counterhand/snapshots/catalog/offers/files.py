"""The files that hold the offers. An offer is one variant of a searchable product."""

import sqlite3
from pathlib import Path

from counterhand.snapshots.open_files import open_database, open_mapped

PRODUCTS_FILE = "products.bin"
OFFERS_FILE = "offers.bin"
CODES_FILE = "codes.txt"
KEYS_FILE = "keys.db"

# Products that share a brand, their categories or the head noun of their names share one group number for it.
# So do variants with the same options. A filter finds the groups by a key, and then their members.
PRODUCT_FIELDS = [
    ("first_offer", "<i4"),
    ("offers", "<i4"),
    ("brand", "<i4"),
    ("category", "<i4"),
    ("noun", "<i4"),
    ("created_at", "<f8"),
    ("is_by_weight", "?"),
    ("is_on_hand", "?"),
]
# In the order of their products. A missing price is NaN, and times are Unix times.
OFFER_FIELDS = [
    ("product", "<i4"),
    ("position", "<i4"),
    ("options", "<i4"),
    # Where its SKUs start in the codes file, which has a line for each.
    ("codes_at", "<i8"),
    # `replace_offers` rewrites the fields from here on.
    ("price", "<f8"),
    ("sale_price", "<f8"),
    ("sale_starts", "<f8"),
    ("sale_ends", "<f8"),
    ("has_former_price", "?"),
    ("is_sold_out", "?"),
    ("is_on_hand", "?"),
]

TABLES = """
CREATE TABLE group_counts (field TEXT PRIMARY KEY, groups INTEGER NOT NULL);
CREATE TABLE keys (
    field TEXT NOT NULL,
    key TEXT NOT NULL,
    group_number INTEGER NOT NULL,
    PRIMARY KEY (field, key, group_number)
) WITHOUT ROWID;
-- The values that a facet offers, as the shop first spells them, with the key that a filter makes of each.
CREATE TABLE facets (facet TEXT NOT NULL, key TEXT NOT NULL, label TEXT NOT NULL);
"""


class OfferFiles:
    """The open files. Reading them needs NumPy, which a server does not load until it searches."""

    def __init__(self, folder: Path) -> None:
        self.products = open_mapped(folder / PRODUCTS_FILE)
        self.offers = open_mapped(folder / OFFERS_FILE)
        self.codes = open_mapped(folder / CODES_FILE)
        self.keys: sqlite3.Connection = open_database(folder / KEYS_FILE, owner=self)
