"""Wix's product export, in both layouts: a row for each product, then one for each variant or picture.

In the older layout a variant's price is its product's plus a surcharge. In the newer it is the variant's own.
"""

import re
from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from counterhand.core.errors import BadValueError
from counterhand.core.money import round_to_currency
from counterhand.core.text import lookup_key, quoted, quoted_cell, slug
from counterhand.ingest.catalog.listing import UNREADABLE, ListedVariant, Listing
from counterhand.ingest.catalog.product_table import ProductTable
from counterhand.ingest.catalog.stock_status import Stock, stock_status
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.formats.numbers import Amount
from counterhand.ingest.formats.tables import Cells, Table
from counterhand.snapshots.catalog.model import Option, StockStatus

NAME = "Wix product export"

_NUMBERS = range(1, 7)
_NAMES = {
    "handle": ("handleId", "handle"),
    "kind": ("fieldType",),
    "description": ("description", "plainDescription"),
    "media": ("productImageUrl", "media"),
    "categories": ("collection", "categorySlugs"),
    "quantity": ("inventory",),
    "compare_at": ("strikethroughPrice",),
    "discount_mode": ("discountMode",),
    "discount": ("discountValue",),
    "preorder": ("preOrderEnabled",),
    **{
        name: (name,) for name in ("name", "sku", "price", "surcharge", "visible", "brand", "barcode", "cost")
    },
    **{f"option{n}_name": (f"productOptionName{n}",) for n in _NUMBERS},
    **{f"option{n}": (f"productOptionDescription{n}", f"productOptionChoices{n}") for n in _NUMBERS},
    **{f"info{n}_title": (f"additionalInfoTitle{n}",) for n in _NUMBERS},
    **{f"info{n}": (f"additionalInfoDescription{n}",) for n in _NUMBERS},
    **{f"option{n}_type": (f"productOptionType{n}",) for n in _NUMBERS},
}
_SWATCH = re.compile(r"(?:#[0-9a-f]{3,8}|rgba?\([^()]*\)):", re.IGNORECASE)
_MEDIA_HOST = "https://static.wixstatic.com/media/"


class _Entry(NamedTuple):
    row: Row
    cells: Cells
    lines_up: bool


def recognises(table: Table) -> bool:
    return table.has("handleId", "handle") and table.has("fieldType")


def read(table: Table, context: ImportContext) -> list[Listing]:
    sheet = ProductTable(table, table.columns(_NAMES), context, prices=("price", "surcharge", "compare_at"))
    sheet.require(name="name", price="price", visible="visible")
    by_handle: dict[str, dict[str, list[_Entry]]] = defaultdict(lambda: defaultdict(list))
    for entry in map(_Entry._make, sheet.rows()):
        kind = lookup_key(entry.cells["kind"])
        if entry.cells["handle"] and kind in ("product", "variant", "media"):
            by_handle[lookup_key(entry.cells["handle"])][kind].append(entry)
        elif entry.lines_up:
            context.notes.about_row(entry.row.number, "left out, because it has no handle or known fieldType")
    listings = []
    for rows in by_handle.values():
        for entry in rows["product"][1:]:
            context.notes.about_row(entry.row.number, "left out, because it repeats a product's handle")
        if rows["product"]:
            listings.append(
                _WixProduct(sheet, rows["product"][0], context).listing(rows["variant"], rows["media"])
            )
        for entry in () if rows["product"] else rows["variant"]:
            context.notes.about_row(entry.row.number, "left out, because its product is not in the file")
    sheet.heed_other_columns(listings)
    return listings


class _WixProduct:
    def __init__(self, sheet: ProductTable, product: _Entry, context: ImportContext) -> None:
        self._sheet, self._product, self._context = sheet, product, context

    def listing(self, variants: list[_Entry], media: list[_Entry]) -> Listing:
        row, cells, lines_up = self._product
        handle = slug(plain_line(cells["name"]))
        listing = Listing(
            row.number, handle, cells["name"], source_id=slug(cells["handle"]), is_handle_generated=True
        )
        try:
            if not lines_up or not self._sheet.flag(row, "visible"):
                return replace(listing, hidden_because="not visible" if lines_up else UNREADABLE)
            if not variants:
                listing.variants = [self._variant(self._product)]
        except BadValueError as error:
            self._context.leave_out(row.number, error)
            return replace(listing, hidden_because=UNREADABLE)
        if variants:
            self._add_variants(listing, variants)
        pictures = (each.cells["media"].partition(";")[0].strip() for each in (self._product, *media))
        picture = next(filter(None, pictures), "")
        sections = (
            f"<p>{cells[f'info{n}_title']}</p>{cells[f'info{n}']}" for n in _NUMBERS if cells[f"info{n}"]
        )
        return replace(
            listing,
            brand=cells["brand"],
            categories=cells["categories"].split(";"),
            description_html="\n".join((cells["description"], *sections)),
            image_url=picture if "/" in picture or not picture else _MEDIA_HOST + picture,
        )

    def _add_variants(self, listing: Listing, entries: list[_Entry]) -> None:
        listing.sku = self._sheet.sku(self._product.row)
        found: dict[tuple[Option, ...], ListedVariant] = {}
        hidden = 0
        for entry in (entry for entry in entries if entry.lines_up):
            try:
                if self._sheet.flag(entry.row, "visible") is False:
                    hidden += 1
                elif found.setdefault((variant := self._variant(entry)).options, variant) is not variant:
                    self._context.notes.about_row(
                        variant.place, "left out, because it repeats an earlier variant"
                    )
            except BadValueError as error:
                self._context.leave_out(entry.row.number, error)
        listing.variants = list(found.values())
        if hidden == len(entries):
            listing.hidden_because = "not visible"

    def _variant(self, entry: _Entry) -> ListedVariant:
        row, cells, _ = entry
        price = self._price(row)
        variant = ListedVariant(
            row.number,
            self._stock(row),
            sku=self._sheet.sku(row),
            options=tuple(filter(None, (self._option(entry, number) for number in _NUMBERS))),
            price=price,
            sale_price=price and self._discounted(price),
            barcode=cells["barcode"],
            cost=self._sheet.cost(row if cells["cost"] else self._product.row),
        )
        with self._context.optional("former price", row.number):
            variant.compare_at = self._sheet.amount(
                row if cells["price"] else self._product.row, "compare_at"
            )
        return variant

    def _stock(self, row: Row) -> Stock:
        stock = self._sheet.stock(row)
        is_preorder = self._sheet.flag(row, "preorder") or self._sheet.flag(self._product.row, "preorder")
        if is_preorder and stock_status(stock, 0) is StockStatus.OUT_OF_STOCK:
            return Stock(stated=StockStatus.PREORDER)
        return stock

    def _price(self, row: Row) -> Amount | None:
        if price := self._sheet.amount(row, "price"):
            return price
        price, surcharge = (
            self._sheet.amount(self._product.row, "price"),
            self._sheet.amount(row, "surcharge", signed=True),
        )
        if price and surcharge and price.value + surcharge.value < 0:
            raise BadValueError("its surcharge takes off more than the price")
        return price._replace(value=price.value + surcharge.value) if price and surcharge else price

    def _discounted(self, price: Amount) -> Amount | None:
        row, cells, _ = self._product
        discount, mode = self._sheet.amount(row, "discount"), lookup_key(cells["discount_mode"])
        if not discount or not discount.value:
            return None
        if mode not in ("percent", "amount"):
            raise BadValueError(
                f"discountMode is {quoted_cell(cells['discount_mode'])}, not PERCENT or AMOUNT"
            )
        taken = price.value * discount.value / 100 if mode == "percent" else discount.value
        if taken > price.value:
            raise BadValueError(f"the discount {quoted(cells['discount'])} is more than the price")
        currency = price.currency or self._context.currency
        value: Decimal = round_to_currency(price.value - taken, currency) if currency else price.value - taken
        return price._replace(value=value)

    def _option(self, entry: _Entry, number: int) -> Option | None:
        """A product with no variant rows comes in any of the values that it lists."""
        product = self._product.cells
        name, written = plain_line(product[f"option{number}_name"]), entry.cells[f"option{number}"]
        is_colour = lookup_key(product[f"option{number}_type"]).startswith(("color", "swatch"))
        choices = written.split(";") if entry is self._product else [written]
        values = tuple(filter(None, (_label(choice.strip(), is_colour=is_colour) for choice in choices)))
        if len(values) > 1:
            return Option(name or f"Option {number}", "", values)
        return Option(name or f"Option {number}", values[0]) if values else None


def _label(choice: str, *, is_colour: bool) -> str:
    """A colour is written after its swatch: `#ffffff:white`, `rgb(0,0,0):Black` or `black:Black`."""
    has_swatch = ":" in choice and (is_colour or _SWATCH.match(choice))
    return plain_line(choice.partition(":")[2] if has_swatch else choice)
