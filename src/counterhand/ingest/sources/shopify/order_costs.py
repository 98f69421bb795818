"""Cost, stock and category for a Shopify shop's orders, from its product export."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from counterhand.core.text import lookup_key
from counterhand.ingest.formats.cells import Cell
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.orders.product_lookup import ProductLookup
from counterhand.ingest.orders.staging import Staging
from counterhand.ingest.sources.shopify.export_table import PRODUCTS, open_export
from counterhand.ingest.sources.shopify.product_columns import COLUMNS, has_variant, is_tracked, option_values
from counterhand.ingest.sources.shopify.product_rules import names_in_orders

_FIELDS = (
    *("handle", "title", "type", "category", "status", "sku", "price", "cost", "tracker", "quantity"),
    *("option1", "option2", "option3"),
)


class CostedVariant(NamedTuple):
    id: str
    sku: str
    name: str
    cost: str
    is_active: bool


CostLookup = ProductLookup[CostedVariant]


def stage_products(files: Sequence[SourceFile], staging: Staging, notes: Notes) -> CostLookup:
    """`files` are oldest first. A product that several have is taken from the newest."""
    staged: set[str] = set()
    return ProductLookup([each for file in reversed(files) for each in _stage(file, staged, staging, notes)])


def _stage(file: SourceFile, staged: set[str], staging: Staging, notes: Notes) -> Iterator[CostedVariant]:
    """Leave out the handles in `staged`, and add this file's to it."""
    export = open_export(file, PRODUCTS, {field: COLUMNS[field] for field in _FIELDS}, notes)
    rows = [each for each in export.rows(unpublished=["cost"]) if lookup_key(each[1]["handle"]) not in staged]
    products = {lookup_key(cells["handle"]): cells for _, cells in reversed(rows) if cells["title"]}
    staged.update(products)
    for row, cells in rows:
        if not has_variant(cells):
            continue
        if not (product := products.get(lookup_key(cells["handle"]))):
            export.fault("Rows of the product export that belong to no titled product, left out", row)
            continue
        sku = export.identifier(row, cells["sku"])
        reference, name = names_in_orders(cells["handle"], product["title"], sku, option_values(cells))
        is_active = product["status"].lower() in ("", "active")
        variant = CostedVariant(str(staging.count("products") + 1), sku, name, cells["cost"], is_active)
        listed: dict[str, Cell] = {
            "id": variant.id,
            "sku": reference,
            "name": name,
            "group_name": product["title"],
            "category": product["type"] or product["category"].rpartition(" > ")[2],
            "price": cells["price"],
            "cost": cells["cost"],
            "is_active": int(is_active),
        }
        if "quantity" in export.at:
            listed["stock"] = cells["quantity"] if is_tracked(cells.get("tracker")) else None
        staging.add_row("products", listed)
        yield variant
