"""Cost, stock and category for a Shopify shop's orders, from its product export."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from counterhand.core.text import lookup_key
from counterhand.ingest.formats.cells import Cell
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.flags import FLAGS
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.numbers import unambiguous_text
from counterhand.ingest.formats.tables import Table
from counterhand.ingest.orders.export_table import ExportTable
from counterhand.ingest.orders.product_lookup import ProductLookup
from counterhand.ingest.orders.staging import SourceInfo, Staging
from counterhand.ingest.sources.shopify import products_csv
from counterhand.ingest.sources.shopify.inventory_csv import apply_inventory
from counterhand.ingest.sources.shopify.order_rules import OUTLET
from counterhand.ingest.sources.shopify.product_columns import COLUMNS, has_variant, is_tracked, option_values
from counterhand.ingest.sources.shopify.product_rules import names_in_orders

_FIELDS = (
    *("handle", "title", "type", "category", "status", "sku", "price", "cost", "tracker", "quantity"),
    *("option1", "option2", "option3", "vendor", "gift_card"),
)


class CostedVariant(NamedTuple):
    sku: str
    name: str
    cost: str
    is_active: bool
    is_gift_card: bool


CostLookup = ProductLookup[CostedVariant]


class ProductFiles(NamedTuple):
    """The product exports and the inventory exports of one import, each oldest first."""

    products: Sequence[tuple[SourceFile, Table]]
    inventory: Sequence[SourceFile]

    @property
    def files(self) -> list[SourceFile]:
        return [*(file for file, _ in self.products), *self.inventory]


def stage_alone(files: ProductFiles, context: ImportContext, staging: Staging) -> SourceInfo:
    """Stage a list of products that comes with no orders, for the orders that were imported before."""
    stage_products(files, staging, context)
    newest = max(file.modified_at for file in files.files)
    return SourceInfo(
        files.products[-1][0].name,
        products_csv.NAME,
        OUTLET,
        newest,
        context,
        "",
        False,
        lists_only_products=True,
    )


def stage_products(files: ProductFiles, staging: Staging, context: ImportContext) -> CostLookup:
    """A product that several files have is taken from the newest."""
    staged: set[str] = set()
    variants: list[CostedVariant] = []
    for _, table in reversed(files.products):
        quantities = _quantities(table, files.inventory, context) if files.inventory else {}
        variants += _stage(table, quantities, staged, staging, context.notes)
    return ProductLookup(variants)


def _quantities(table: Table, inventory: Sequence[SourceFile], context: ImportContext) -> dict[int, str]:
    """Return the quantity of each row's variant, as the storefront counts it. Blank is not known."""
    # What is wrong for shoppers is for the import of products to say.
    listings = products_csv.read(table, replace(context, notes=Notes()))
    apply_inventory(inventory, listings, context)
    return {
        variant.place: "" if variant.stock.quantity is None else unambiguous_text(variant.stock.quantity)
        for listing in listings
        for variant in listing.variants
    }


def _stage(
    table: Table, quantities: Mapping[int, str], staged: set[str], staging: Staging, notes: Notes
) -> Iterator[CostedVariant]:
    """Leave out the handles in `staged`, and add this file's to it."""
    export = ExportTable(table, {field: COLUMNS[field] for field in _FIELDS}, notes)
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
        variant = CostedVariant(
            sku, name, cells["cost"], is_active, bool(FLAGS.get(lookup_key(product["gift_card"])))
        )
        listed: dict[str, Cell] = {
            "id": staging.counts["products"] + 1,
            "sku": reference,
            "name": name,
            "group_name": product["title"],
            "category": product["type"] or product["category"].rpartition(" > ")[2],
            "brand": product["vendor"],
            "price": cells["price"],
            "cost": cells["cost"],
            "is_active": int(is_active),
        }
        if "quantity" in export.at or quantities:
            quantity = quantities.get(row.number, cells["quantity"])
            listed["stock"] = quantity if is_tracked(cells.get("tracker")) else None
        staging.add_row("products", listed)
        yield variant
