"""Square's item library: a row for each variation, joined to its item only by the item's name."""

import re
from collections.abc import Sequence
from decimal import Decimal

from counterhand.core.errors import BadValueError
from counterhand.core.text import clean_line, lookup_key, quoted_cell, slug
from counterhand.ingest.catalog.listing import UNREADABLE, ListedVariant, Listing
from counterhand.ingest.catalog.locations import online_locations
from counterhand.ingest.catalog.product_table import ProductTable
from counterhand.ingest.catalog.stock_status import Stock
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.formats.numbers import Amount
from counterhand.ingest.formats.tables import Cells, Table, column_key
from counterhand.snapshots.catalog.model import Option

NAME = "Square item library"
# What Square calls the variation of an item that has no others.
ONLY_VARIATION = ("", "regular", "regular price", "default title")

_NUMBERS = range(1, 7)
_NAMES = {
    "item": ("Item Name",),
    "public_name": ("Customer-facing Name",),
    "variation": ("Variation Name",),
    "categories": ("Categories", "Category", "Reporting Category"),
    "visibility": ("Square Online Item Visibility", "Visibility"),
    "sale_price": ("Online Sale Price",),
    "cost": ("Default Unit Cost",),
    "unit": ("Unit and Precision",),
    **{name: (name,) for name in ("sku", "gtin", "description", "price", "archived", "sellable")},
    **{f"option{n}_name": (f"Option Name {n}",) for n in _NUMBERS},
    **{f"option{n}": (f"Option Value {n}",) for n in _NUMBERS},
}
_OF_LOCATION = ("Enabled", "Current Quantity", "Price")
_QUANTITY_HEADER = re.compile(r"current[\W_]*quantity[\W_]*(.+)", re.IGNORECASE)
_HIDDEN = {"visible": None, "hidden": "hidden online", "unavailable": "not available online"}
# Square adds its ID to a category whose name another has.
_CATEGORY_ID = re.compile(r" \([A-Z0-9]{20,30}\)")


def recognises(table: Table) -> bool:
    return table.has("Item Name") and table.has("Variation Name") and table.has("Token", "Price")


def read(table: Table, context: ImportContext) -> list[Listing]:
    names = [
        clean_line(found[1]) for cell in table.header.cells if (found := _QUANTITY_HEADER.match(cell.strip()))
    ]
    has_counts = any(table.values(*(table.column(f"Current Quantity {name}") for name in names)))
    locations = online_locations(names, context) if has_counts or context.locations else names
    of_locations = {f"{what} {name}": (f"{what} {name}",) for name in locations for what in _OF_LOCATION}
    sheet = ProductTable(
        table,
        table.columns(_NAMES | of_locations),
        context,
        prices=("price", "sale_price", *(f"Price {name}" for name in locations)),
        quantities=[f"Current Quantity {name}" for name in locations],
    )
    sheet.require(price="Price")
    is_online = any(table.values(sheet.at.get("visibility")))
    if not is_online:
        context.notes.about_file(
            "The file does not say which items are online, so all but the archived are published."
        )
    listings: dict[str, Listing] = {}
    for row, cells, lines_up in sheet.rows():
        listing = listings.setdefault(
            lookup_key(cells["item"]), Listing(row.number, slug(cells["item"]), hidden_because=UNREADABLE)
        )
        try:
            if lines_up and (reason := _hidden_because(sheet, row, cells, is_online=is_online)):
                listing.hidden_because = listing.hidden_because and reason
            elif lines_up:
                _add_variant(listing, _variant(sheet, row, cells, locations, context), cells, context)
        except BadValueError as error:
            context.leave_out(row.number, error)
    sheet.heed_other_columns(every := list(listings.values()))
    return every


def _hidden_because(sheet: ProductTable, row: Row, cells: Cells, *, is_online: bool) -> str | None:
    if sheet.flag(row, "archived"):
        return "archived"
    if sheet.flag(row, "sellable") is False:
        return "not sellable"
    visibility = lookup_key(cells["visibility"]) or ("unavailable" if is_online else "visible")
    if visibility not in _HIDDEN:
        raise BadValueError(f"{quoted_cell(cells['visibility'])} is not visible, hidden or unavailable")
    return _HIDDEN[visibility]


def _add_variant(listing: Listing, variant: ListedVariant, cells: Cells, context: ImportContext) -> None:
    if listing.hidden_because:
        listing.place, listing.hidden_because = variant.place, None
        listing.name = cells["public_name"] or cells["item"]
        listing.source_id = listing.handle
        listing.handle, listing.is_handle_generated = slug(plain_line(listing.name)), True
        listing.description_html = cells["description"]
        listing.categories = _CATEGORY_ID.sub("", cells["categories"]).split(", ")
        listing.price_per = _price_per(cells["unit"])
    last = listing.variants[-1] if listing.variants else None
    if last and (last.options, last.sku, last.price) == (variant.options, variant.sku, variant.price):
        context.notes.about_row(variant.place, "left out, because it repeats an earlier variant")
    else:
        listing.variants.append(variant)


def _price_per(written: str) -> str | None:
    """A unit comes with the decimals that it is sold in, such as `Pound (.00)`."""
    unit = clean_line(re.split(r"[(\d]", written)[0]).lower()[:30]
    return None if unit in ("", "each", "per item") else unit


def _variant(
    sheet: ProductTable, row: Row, cells: Cells, locations: Sequence[str], context: ImportContext
) -> ListedVariant:
    selling = [name for name in locations if sheet.flag(row, f"Enabled {name}") is not False]
    sale_price = sheet.amount(row, "sale_price")
    return ListedVariant(
        row.number,
        _stock(sheet, row, cells, selling) if selling or not locations else Stock(quantity=Decimal(0)),
        sku=sheet.sku(row),
        options=_options(cells),
        price=_price(sheet, row, cells, selling, context),
        sale_price=sale_price if sale_price and sale_price.value else None,
        barcode=cells["gtin"],
        cost=sheet.cost(row),
    )


def _options(cells: Cells) -> tuple[Option, ...]:
    options = tuple(
        Option(plain_line(cells[f"option{number}_name"]) or f"Option {number}", value)
        for number in _NUMBERS
        if lookup_key(value := plain_line(cells[f"option{number}"])) not in ("", "default title")
    )
    if options or lookup_key(cells["variation"]) in ONLY_VARIATION:
        return options
    return (Option("Option", plain_line(cells["variation"])),)


def _stock(sheet: ProductTable, row: Row, cells: Cells, locations: Sequence[str]) -> Stock:
    """An item that is counted nowhere is not tracked."""
    fields = [field for name in locations if cells[field := f"Current Quantity {name}"]]
    counts = [sheet.stock(row, field).quantity for field in fields]
    if not counts:
        return Stock(is_tracked=False)
    return Stock(
        quantity=None if None in counts else sum((max(n, Decimal(0)) for n in counts if n), Decimal(0))
    )


def _price(
    sheet: ProductTable, row: Row, cells: Cells, locations: Sequence[str], context: ImportContext
) -> Amount | None:
    """A location's own price replaces the item's. `variable` means that it is typed in at the till."""
    fields = [field if cells[field := f"Price {name}"] else "price" for name in locations] or ["price"]
    prices = {
        None if column_key(cells[field]) == "variable" else sheet.amount(row, field) for field in fields
    }
    if len(prices) == 1:
        return prices.pop()
    message = "the price differs by location, so none is published"
    context.notes.about_row(row.number, message, remedy="name_one_location")
    return None
