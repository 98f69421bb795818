"""Squarespace's product export. A product's row is also its first variant, and the others follow it."""

from urllib.parse import quote

from counterhand.core.errors import BadValueError
from counterhand.core.text import lookup_key, slug
from counterhand.ingest.catalog.listing import UNREADABLE, ListedVariant, Listing
from counterhand.ingest.catalog.product_table import ProductTable
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.formats.tables import Cells, Table
from counterhand.snapshots.catalog.model import Option

NAME = "Squarespace product export"

_NUMBERS = range(1, 7)
_NAMES = {
    "id": ("Product ID [Non Editable]", "Product ID"),
    "variant_id": ("Variant ID [Non Editable]", "Variant ID"),
    "page": ("Product Page",),
    "path": ("Product URL",),
    "sale_price": ("Sale Price",),
    "on_sale": ("On Sale",),
    "quantity": ("Stock",),
    "images": ("Hosted Image URLs",),
    **{
        name: (name,)
        for name in ("title", "description", "sku", "gtin", "price", "categories", "tags", "visible")
    },
    **{f"option{n}_name": (f"Option Name {n}",) for n in _NUMBERS},
    **{f"option{n}": (f"Option Value {n}",) for n in _NUMBERS},
}


def recognises(table: Table) -> bool:
    return table.has("Product ID [Non Editable]") or (
        table.has("Product Page") and table.has("Hosted Image URLs")
    )


def read(table: Table, context: ImportContext) -> list[Listing]:
    sheet = ProductTable(table, table.columns(_NAMES), context, prices=("price", "sale_price"))
    sheet.require(title="Title", price="Price", visible="Visible")
    if "sale_price" in sheet.at:
        sheet.require(on_sale="On Sale")
    listings: dict[object, Listing] = {}
    listing: Listing | None = None
    option_names: list[str] = []
    seen: set[tuple[int, tuple[Option, ...]]] = set()
    for row, cells, lines_up in sheet.rows():
        starts_product = bool(cells["id"] or cells["title"])
        if starts_product:
            key = cells["id"] or (cells["page"], cells["path"] or cells["title"])
            listing = listings[key] = listings.get(key) or _listing(sheet, row, cells, lines_up, context)
            option_names = _option_names(cells)
        if not lines_up or (listing and listing.hidden_because):
            continue
        # Only its place says whose variant a row is, so sorting the file takes rows from their products.
        if not listing or not (
            starts_product or (any(option_names) and _option_names(cells) == option_names)
        ):
            message = "left out, because it is no variant of the product above it. Was the file sorted?"
            context.notes.about_row(row.number, message)
            continue
        try:
            variant = _variant(sheet, row, cells)
        except BadValueError as error:
            context.leave_out(row.number, error)
            continue
        if (listing.place, variant.options) in seen:
            context.notes.about_row(row.number, "left out, because it repeats an earlier variant")
        else:
            seen.add((listing.place, variant.options))
            listing.variants.append(variant)
    sheet.heed_other_columns(found := list(listings.values()))
    return found


def _option_names(cells: Cells) -> list[str]:
    return [lookup_key(cells[f"option{number}_name"]) for number in _NUMBERS]


def _listing(sheet: ProductTable, row: Row, cells: Cells, lines_up: bool, context: ImportContext) -> Listing:
    try:
        hidden_because = (None if sheet.flag(row, "visible") else "not visible") if lines_up else UNREADABLE
    except BadValueError as error:
        context.leave_out(row.number, error)
        hidden_because = UNREADABLE
    page, path = cells["page"].strip("/"), cells["path"].strip("/")
    return Listing(
        row.number,
        slug(plain_line(cells["title"])),
        cells["title"],
        source_id=cells["id"] or slug(path),
        is_handle_generated=True,
        categories=[_category(written) for written in cells["categories"].split(",")],
        keywords=cells["tags"].split(","),
        description_html=cells["description"],
        url=f"{context.shop_url}/{quote(page)}/p/{quote(path)}" if context.shop_url and page and path else "",
        image_url=next(iter(cells["images"].split()), ""),
        hidden_because=hidden_because,
    )


def _category(written: str) -> str:
    """A category is given by its address, such as `/fabric-by-the-yard/moda`."""
    if not (written := written.strip()).startswith("/"):
        return written
    return " > ".join(
        " ".join(part.replace("-", " ").split()).capitalize() for part in written.split("/") if part
    )


def _variant(sheet: ProductTable, row: Row, cells: Cells) -> ListedVariant:
    values = ((number, plain_line(cells[f"option{number}"])) for number in _NUMBERS)
    return ListedVariant(
        row.number,
        sheet.stock(row),
        sku=sheet.sku(row),
        options=tuple(
            Option(plain_line(cells[f"option{number}_name"]) or f"Option {number}", value)
            for number, value in values
            if value
        ),
        price=sheet.amount(row, "price"),
        # A sale price stays in the file after its sale has ended.
        sale_price=sheet.amount(row, "sale_price") if sheet.flag(row, "on_sale") else None,
        barcode=cells["gtin"],
    )
