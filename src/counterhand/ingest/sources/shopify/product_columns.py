"""The columns of Shopify's product export, in either style of header, for the catalog and the orders."""

from collections.abc import Mapping
from operator import itemgetter

from counterhand.core.text import lookup_key
from counterhand.ingest.formats.flags import FLAGS

OPTION_NUMBERS = (1, 2, 3)
COLUMNS = {
    "handle": ("Handle", "URL handle"),
    "title": ("Title",),
    "body": ("Body (HTML)", "Description"),
    "vendor": ("Vendor",),
    "type": ("Type", "Custom Product Type", "Product Type"),
    "category": ("Product Category", "Standardized Product Type", "Standard Product Type"),
    "tags": ("Tags",),
    "published": ("Published", "Published on online store"),
    "status": ("Status",),
    "sku": ("Variant SKU", "SKU"),
    "price": ("Variant Price", "Price"),
    "compare_at": ("Variant Compare At Price", "Compare-at price"),
    "barcode": ("Variant Barcode", "Barcode"),
    "tracker": ("Variant Inventory Tracker", "Inventory tracker"),
    "quantity": ("Variant Inventory Qty", "Inventory quantity", "Variant Inventory Quantity"),
    "policy": ("Variant Inventory Policy", "Continue selling when out of stock", "Inventory policy"),
    "image": ("Image Src", "Product image URL"),
    "variant_image": ("Variant Image", "Variant image URL"),
    **{f"option{number}_name": (f"Option{number} Name",) for number in OPTION_NUMBERS},
    **{f"option{number}": (f"Option{number} Value",) for number in OPTION_NUMBERS},
    # The catalog never publishes these. It reads them only to notice a row whose cells have shifted.
    "cost": ("Cost per item",),
    "grams": ("Variant Grams", "Weight value (grams)"),
    "taxable": ("Variant Taxable", "Charge tax"),
    "shipped": ("Variant Requires Shipping", "Requires shipping"),
    "gift_card": ("Gift Card",),
}
# The columns that are read, but whose cells must never reach a shopper.
UNPUBLISHED = ("cost", "grams")

option_names = itemgetter(*(f"option{number}_name" for number in OPTION_NUMBERS))
option_values = itemgetter(*(f"option{number}" for number in OPTION_NUMBERS))


def has_variant(cells: Mapping[str, str]) -> bool:
    """False for a row that holds only an image."""
    return bool(cells["price"] or cells["sku"] or any(option_values(cells)))


def is_tracked(tracker: str | None) -> bool:
    """Whether a variant's quantity counts. `tracker` is its cell, or None if the file has no such column."""
    if tracker is None:
        return True
    value = lookup_key(tracker)
    return FLAGS.get(value, bool(value))
