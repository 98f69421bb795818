"""Etsy's export of active listings. Its headers are in the shop's language, and its columns in one order."""

import hashlib
import re
from itertools import product
from math import prod

from counterhand.core.errors import BadValueError
from counterhand.core.money import is_currency
from counterhand.core.text import lookup_key, quoted_cell, slug
from counterhand.ingest.catalog.listing import UNREADABLE, ListedVariant, Listing
from counterhand.ingest.catalog.product_table import ProductTable
from counterhand.ingest.catalog.stock_status import Stock
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.formats.tables import Cells, Table
from counterhand.snapshots.catalog.model import Option

NAME = "Etsy export of listings"

_NUMBERS = (1, 2, 3)
_FIRST_FIELDS = ("title", "description", "price", "currency", "quantity", "tags", "materials", "image")
_NAMES = {
    **{field: (field,) for field in (*_FIRST_FIELDS, "sku")},
    "currency": ("CURRENCY_CODE",),
    "image": ("IMAGE1",),
    **{f"option{n}_name": (f"VARIATION {n} NAME",) for n in _NUMBERS},
    **{f"option{n}": (f"VARIATION {n} VALUES",) for n in _NUMBERS},
}
_MAX_COMBINATIONS = 500


def recognises(table: Table) -> bool:
    return _is_english(table) or _pictures_end(table) is not None


def _is_english(table: Table) -> bool:
    return all(map(table.has, ("TITLE", "PRICE", "CURRENCY_CODE"))) and table.has("IMAGE1", "MATERIALS")


def _pictures_end(table: Table) -> int | None:
    """Return the column after the pictures, if the header is shaped as Etsy's and currencies are in place."""
    first, keys = _FIRST_FIELDS.index("image"), table.keys
    stem = keys[first].removesuffix("1") if len(keys) > first else ""
    end = next((at for at in range(first, len(keys)) if keys[at] != f"{stem}{at - first + 1}"), len(keys))
    has_currencies = any(is_currency(row.cell(_FIRST_FIELDS.index("currency"))) for row in table.sample)
    return end if stem and end - first >= 5 and has_currencies else None


def _columns(table: Table) -> dict[str, int]:
    if _is_english(table) or (column := _pictures_end(table)) is None:
        return table.columns(_NAMES)
    at, keys = {field: at for at, field in enumerate(_FIRST_FIELDS)}, table.keys
    for number in _NUMBERS:
        # Each variation has a type, a name and values.
        if sum(str(number) in key for key in keys[column : column + 3]) == 3:
            at |= {f"option{number}_name": column + 1, f"option{number}": column + 2}
            column += 3
    return at | ({"sku": column} if column == len(keys) - 1 else {})


def read(table: Table, context: ImportContext) -> list[Listing]:
    sheet = ProductTable(table, _columns(table), context, prices=("price",))
    listings = []
    for row, cells, lines_up in sheet.rows():
        listing = Listing(row.number, "", hidden_because=UNREADABLE)
        try:
            listing = _listing(sheet, row, cells, context) if lines_up else listing
        except BadValueError as error:
            context.leave_out(row.number, error)
        listings.append(listing)
    if any(len(listing.variants) > 1 for listing in listings):
        context.notes.about_file(
            "Etsy gives one price and quantity for a whole listing, so those of each size or colour "
            "are unknown."
        )
    sheet.heed_other_columns(listings)
    return listings


def _listing(sheet: ProductTable, row: Row, cells: Cells, context: ImportContext) -> Listing:
    currency, price = lookup_key(cells["currency"]).upper(), sheet.amount(row, "price")
    if currency and not is_currency(currency):
        raise BadValueError(f"{quoted_cell(cells['currency'])} is not a currency code")
    whole = ListedVariant(
        row.number, sheet.stock(row), price=price and price._replace(currency=currency or None)
    )
    skus, combinations = _values(cells["sku"]), _combinations(cells)
    variants = [whole]
    if len(combinations) == 1 and all(option.value for option in combinations[0]):
        whole.options = combinations[0]
    else:
        # The listing stands for "some variant, from this price". A total of 0 is true of every one.
        whole.options = (Option("Choice", ""),)
        stock = whole.stock if whole.stock.quantity == 0 else Stock()
        variants += [
            ListedVariant(row.number, stock, options=each, is_only_named=True) for each in combinations
        ]
    if len(skus) == 1:
        whole.sku = context.identifier(skus[0], row.number)
    # Listings have no ID, and their titles repeat. A picture's address has the picture's ID.
    picture = re.sub(r"\?.*", "", cells["image"])
    return Listing(
        row.number,
        slug(plain_line(cells["title"])),
        cells["title"],
        variants,
        source_id=hashlib.sha256(ascii((picture, skus[:1])).encode()).hexdigest()[:8],
        is_handle_generated=True,
        keywords=[*_values(f"{cells['tags']},{cells['materials']}".replace("_", " ")), *skus],
        description_html=cells["description"],
        image_url=cells["image"],
    )


def _combinations(cells: Cells) -> list[tuple[Option, ...]]:
    offered = {
        plain_line(cells[f"option{number}_name"]) or f"Option {number}": values
        for number in _NUMBERS
        if (values := _values(cells[f"option{number}"]))
    }
    if prod(map(len, offered.values())) > _MAX_COMBINATIONS:
        return [tuple(Option(name, "", tuple(values)) for name, values in offered.items())]
    return list(product(*([Option(name, value) for value in values] for name, values in offered.items())))


def _values(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(plain_line, text.split(",")))))
