"""A sheet with a row for each product, or for each size and colour, whose columns the owner named."""

import hashlib
import re
from collections.abc import Mapping

from counterhand.core.errors import BadValueError, CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import lookup_key, quoted, slug
from counterhand.ingest.catalog.listing import UNREADABLE, ListedVariant, Listing
from counterhand.ingest.catalog.product_table import ProductTable
from counterhand.ingest.catalog.table_checks import heed_column, is_shown, looks_like_visibility
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.formats.tables import Cells, Table, column_key
from counterhand.ingest.sources.spreadsheet.columns import named_table
from counterhand.snapshots.catalog.model import Option

NAME = "sheet of products"

_NOT_VISIBLE = "not visible"
_COST = re.compile("cost|wholesale|purchase|buying|supplier|custo|coût|einkauf|себестоим|закуп")


def read(file: SourceFile, columns: Mapping[str, str], context: ImportContext) -> list[Listing]:
    table, notes = named_table(file, "products", columns), context.notes
    if not columns.get("name"):
        raise CounterhandError(Notice("no_name_column", name=file.name))
    if _COST.search(column_key(columns.get("price", ""))):
        notes.about_file(f"{quoted(columns['price'])} looks like what you paid, and is now the public price.")
    at = table.columns({field: [name] for field, name in columns.items() if name})
    sheet = ProductTable(table, at, context, prices=("price", "sale_price", "compare_at_price"))
    listings: dict[object, Listing] = {}
    seen: set[object] = set()
    for row, cells, lines_up in sheet.rows():
        options = tuple(Option(name.title(), value) for name in ("size", "color") if (value := cells[name]))
        key = (lookup_key(cells["name"]), lookup_key(cells["brand"])) if options else row.number
        listing = listings.setdefault(key, Listing(row.number, _source_id(cells), hidden_because=UNREADABLE))
        try:
            if lines_up and "visible" in at and not is_shown(columns["visible"], cells["visible"]):
                listing.hidden_because = listing.hidden_because and _NOT_VISIBLE
            elif (key, options) in seen:
                notes.about_row(row.number, "left out, because it repeats an earlier size and colour")
            elif lines_up:
                seen.add((key, options))
                listing.variants.append(_variant(sheet, row, cells, options, context))
                if listing.hidden_because:
                    _describe(listing, cells)
        except BadValueError as error:
            context.leave_out(row.number, error)
    if "visible" not in columns:
        _heed_visibility(table, at, list(listings.values()), context)
    return list(listings.values())


def _variant(
    sheet: ProductTable, row: Row, cells: Cells, options: tuple[Option, ...], context: ImportContext
) -> ListedVariant:
    variant = ListedVariant(
        row.number,
        sheet.stock(row),
        sku=sheet.sku(row),
        options=options,
        price=sheet.amount(row, "price"),
        sale_price=sale if (sale := sheet.amount(row, "sale_price")) and sale.value else None,
        url=cells["url"],
        image_url=cells["image_url"],
        barcode=cells["barcode"],
        cost=sheet.cost(row),
    )
    with context.optional("former price", row.number):
        variant.compare_at = sheet.amount(row, "compare_at_price")
    return variant


def _describe(listing: Listing, cells: Cells) -> None:
    listing.name, listing.brand, listing.categories = cells["name"], cells["brand"], [cells["category"]]
    listing.description_html, listing.url = cells["description"], cells["url"]
    listing.handle, listing.is_handle_generated = slug(plain_line(cells["name"])), True
    listing.source_id, listing.hidden_because = _source_id(cells), None


def _source_id(cells: Cells) -> str:
    """Rows get sorted, so two products of one name are not told apart by their places."""
    about = ascii([lookup_key(cells[field]) for field in ("name", "brand", "category")])
    is_alone = not cells["size"] and not cells["color"]
    return (is_alone and slug(cells["sku"])) or hashlib.sha256(about.encode()).hexdigest()[:8]


def _heed_visibility(
    table: Table, at: Mapping[str, int], listings: list[Listing], context: ImportContext
) -> None:
    """A column that was not named gives no value, but may keep a product from being published."""
    for column, name in enumerate(table.header.cells):
        if column not in at.values() and looks_like_visibility(name):
            cells = {row.number: row.cell(column) for row in table.rows()}
            heed_column(name, cells, listings, context.notes, can_be_named=True)
