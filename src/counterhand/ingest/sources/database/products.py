"""Products from a database or a folder of tables, in the reference schema or through a mapping."""

import re
from collections.abc import Mapping
from decimal import Decimal

from counterhand.core.errors import BadValueError
from counterhand.core.money import is_currency
from counterhand.core.shop_platform import ShopPlatform
from counterhand.core.text import quoted, slug
from counterhand.core.weight import price_per, priced_units
from counterhand.ingest.catalog.listing import UNREADABLE, ListedVariant, Listing
from counterhand.ingest.catalog.stock_status import Stock
from counterhand.ingest.catalog.table_checks import (
    drop_destroyed_options,
    heed_column,
    looks_like_visibility_or_stock,
)
from counterhand.ingest.formats.cells import Cell, CellReader, as_flag, as_id, as_text, as_unit
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.formats.numbers import Amount
from counterhand.ingest.formats.quantities import QuantityReader
from counterhand.ingest.formats.reference_schema import every_column
from counterhand.ingest.sources.database.reader import SourceDatabase
from counterhand.snapshots.catalog.model import Cart, Option, StockStatus

NAME = "shop database"

_NOT_ACTIVE = "not active"
_STATED = {
    status.value: status
    for status in StockStatus
    if status not in (StockStatus.LOW_STOCK, StockStatus.UNKNOWN)
}
_NEXT_OPTION = re.compile(r"[,;] ?(?=[^,;|:]{1,60}: )")


def read(database: SourceDatabase) -> list[Listing]:
    context = database.context
    # Only a mapping publishes a brand: in a table of the owner's own, it may be the supplier.
    found = database.read("products", without=["cost"] if database.mapping else ["cost", "brand"])
    if not found:
        raise database.missing_table_error("products")
    columns, cells = found
    rows = [dict.fromkeys(every_column("products")) | dict(zip(columns, row, strict=True)) for row in cells]
    if "is_active" not in columns:
        context.notes.about_file("The products have no is_active column, so every one is published.")
    numbers = CellReader(
        lambda: (row["price"] for row in rows), lambda: (row["created_at"] for row in rows), context
    )
    quantities = context.quantities(numbers.amounts, lambda: (as_text(row["stock"]) for row in rows))
    listings: dict[object, Listing] = {}
    # A database has no row numbers to look up, so warnings name products by ID where they can.
    has_numbers = all(isinstance(row["id"], int) for row in rows)
    context.notes.unit = "product" if has_numbers else "row"
    places = [int(row["id"] or 0) if has_numbers else number for number, row in enumerate(rows, 1)]
    for done, (place, row) in enumerate(zip(places, rows, strict=True), 1):
        context.progress("Reading", done, len(rows))
        group = as_id(row["group_id"])
        listing = listings.setdefault(group or done, Listing(place, "", hidden_because=_NOT_ACTIVE))
        try:
            if "is_active" not in columns or (as_text(row["is_active"]) and as_flag(row["is_active"])):
                where = f"{database.place('products')}, {context.notes.unit} {place}"
                variant = _variant(row, place, numbers, where, context)
                variant.stock = _stock(row, place, quantities)
                if not listing.variants:
                    _describe(listing, row, group)
                    listing.cart = Cart(
                        ShopPlatform.WOOCOMMERCE, context.shop_url or as_text(row["shop_url"])
                    )
                    with context.optional("date", place):
                        listing.created_at = numbers.time(row["created_at"], where)
                listing.variants.append(variant)
        except BadValueError as error:
            context.leave_out(place, error)
            listing.hidden_because = None if listing.variants else UNREADABLE
    for name, values in database.unread_columns("products", looks_like_visibility_or_stock):
        heed_column(name, dict(zip(places, values, strict=True)), list(listings.values()), context.notes)
    drop_destroyed_options(listings.values(), context.notes)
    return list(listings.values())


def _describe(listing: Listing, row: Mapping[str, Cell], group: str) -> None:
    listing.is_searchable = as_flag(row["is_searchable"]) if as_text(row["is_searchable"]) else True
    listing.name = (group and as_text(row["group_name"])) or as_text(row["name"])
    listing.source_id = group or as_id(row["id"])
    listing.handle = slug(plain_line(listing.name)) or listing.source_id
    listing.is_handle_generated = True
    listing.sku = as_id(row["group_sku"]) if group else ""
    listing.brand = as_text(row["brand"])
    listing.categories = [as_text(row["category"])]
    listing.description_html = str(row["description"] or "")
    listing.url, listing.image_url = as_text(row["url"]), as_text(row["image_url"])
    listing.price_per = price_per(as_unit(row["unit"]))
    listing.hidden_because = None


def _variant(
    row: Mapping[str, Cell], place: int, numbers: CellReader, where: str, context: ImportContext
) -> ListedVariant:
    currency = as_text(row["currency"]).upper()
    if currency and not is_currency(currency):
        raise BadValueError(f"{quoted(currency)} is not a currency code")
    price = numbers.number(row["price"], where, currency or context.currency)
    if price is not None and price < 0:
        raise BadValueError(f"the price {quoted(row['price'])} is negative")
    listed = ListedVariant(
        place,
        Stock(),
        sku=context.identifier(as_id(row["sku"]), place),
        options=_options(as_text(row["options"])),
        price=None if price is None else Amount(price, currency or None),
        url=as_text(row["url"]),
        image_url=as_text(row["image_url"]),
        barcode=as_id(row["barcode"]),
        cart_id=as_id(row["woocommerce_id"]),
    )
    with context.optional("former price", place):
        if former := numbers.number(row["compare_at_price"], where, currency or context.currency):
            listed.compare_at = Amount(former, currency or None)
    return listed


def _stock(row: Mapping[str, Cell], place: int, quantities: QuantityReader) -> Stock:
    availability = as_text(row["availability"]).lower().replace(" ", "_")
    if availability and availability not in _STATED:
        raise BadValueError(f"{quoted(availability)} is not one of {', '.join(_STATED)}")
    stock = row["stock"]
    quantity = Decimal(stock) if isinstance(stock, int | float) else quantities.read(as_text(stock), place)
    # Stock sold by weight is counted in priced units of 100 g, so 250 g left is low stock.
    if quantity is not None:
        quantity = priced_units(quantity, as_unit(row["unit"]))
    return Stock(quantity=quantity, stated=_STATED.get(availability))


def _options(text: str) -> tuple[Option, ...]:
    """Parse `Color: Blue, Size: M` or a bare value. `Size: S | M | L` means any of these sizes."""
    options = []
    for part in filter(None, _NEXT_OPTION.split(text)):
        name, _, value = part.partition(": ") if ": " in part else ("Option", "", part)
        values = tuple(filter(None, map(plain_line, value.split(" | "))))
        if len(values) == 1:
            options.append(Option(plain_line(name), values[0]))
        elif values:
            options.append(Option(plain_line(name), "", values))
    return tuple(options)
