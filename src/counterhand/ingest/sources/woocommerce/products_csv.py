"""WooCommerce's product export."""

import re
from dataclasses import dataclass

from msgspec.structs import replace

from counterhand.core.errors import BadValueError, CounterhandError
from counterhand.core.shop_platform import ShopPlatform
from counterhand.core.text import clean_line, lookup_key, quoted, slug
from counterhand.ingest.catalog.listing import UNREADABLE, ListedVariant, Listing
from counterhand.ingest.catalog.product_table import read_cost
from counterhand.ingest.catalog.stock_status import Stock
from counterhand.ingest.catalog.table_checks import heed_unread_columns
from counterhand.ingest.formats.alignment import Alignment
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.formats.tables import Table
from counterhand.ingest.sources.woocommerce import product_columns
from counterhand.ingest.sources.woocommerce.product_columns import keyword
from counterhand.ingest.sources.woocommerce.shortcodes import without_shortcodes
from counterhand.snapshots.catalog.model import Cart, Option, StockStatus

NAME = "WooCommerce product export"


_HIDDEN = {"1": None, "0": "private", "-1": "draft", "2": "pending review"}
_IN_STOCK = {
    "1": StockStatus.IN_STOCK,
    "0": StockStatus.OUT_OF_STOCK,
    "backorder": StockStatus.BACKORDER,
    "": None,
}
# Each has few possible values, so a wrong one shows that the row's cells have shifted.
_SHIFT_CHECK_COLUMNS = (
    "featured",
    "visibility",
    "tax_status",
    "sold_individually",
    "reviews",
    "download_limit",
    "position",
)
_UNPUBLISHED = ("cost", "purchase_note", "low_stock", "shipping_class", "tax_class")
_MAX_WITH_SAME_SKU = 50


@dataclass
class _ParsedRow:
    """One readable row."""

    row: Row
    cells: dict[str, str]
    kinds: list[str]
    variant: ListedVariant
    hidden_because: str | None

    @property
    def is_variable(self) -> bool:
        return self.kinds[0].startswith("variable")


def read(table: Table, context: ImportContext) -> list[Listing]:
    listings = _WooCommerceReader(table, context).read()
    context.notes.about_file(
        "WooCommerce's export does not show that a product has a password, so any that has one is "
        "published. To "
        "leave it out, make it private and export again, delete its rows, or connect the shop itself."
    )
    return listings


class _WooCommerceReader:
    def __init__(self, table: Table, context: ImportContext) -> None:
        self._table = table
        self._context = context
        self._notes = context.notes
        columns = product_columns.find_columns(table, context.notes)
        self._at, self._attributes = columns.at, columns.attributes
        self._amounts = context.amounts(lambda: table.values(self._at["price"], self._at["sale_price"]))
        self._dates = context.dates(lambda: table.values(self._at["sale_starts"], self._at["sale_ends"]))
        self._quantities = context.quantities(self._amounts, lambda: table.values(self._at["stock"]))
        kept = [column for field, column in self._at.items() if field not in _UNPUBLISHED]
        kept += [column for attribute in self._attributes for column in (attribute.name, attribute.values)]
        prices = (self._at["sale_price"], self._at["price"])
        self._alignment = Alignment(table, kept, context.notes, amounts=prices)
        self._listings: list[Listing] = []
        self._by_name: dict[str, list[Listing]] = {}
        self._parsed_rows: dict[int, _ParsedRow] = {}

    def read(self) -> list[Listing]:
        variations = []
        seen_ids = set()
        parents_of_unreadable = set()
        for row in self._table.rows(self._context.progress):
            cells = {field: row.cell(column) for field, column in self._at.items()}
            if cells["id"] in seen_ids:
                self._notes.about_row(row.number, "left out, because it repeats an ID", quoted(cells["id"]))
                continue
            if cells["id"]:
                seen_ids.add(cells["id"])
            kinds = [lookup_key(kind) for kind in cells["type"].split(",")]
            is_variation = kinds[0].endswith("variation") or (not kinds[0] and bool(cells["parent"]))
            parsed = self._parse_row(row, cells, kinds)
            if parsed and is_variation:
                variations.append(parsed)
            elif is_variation:
                parents_of_unreadable.add(cells["parent"])
            else:
                self._add_product(row, cells, parsed)
        if variations and self._at["parent"] is None:
            raise CounterhandError(
                f"{self._table.file_name} has variations but no Parent column, so they belong to no product. "
                "Export again with all columns."
            )
        # The status to give a product if all of its variations are left out.
        fallbacks = {
            id(parent): StockStatus.OUT_OF_STOCK for e in variations if (parent := self._add_variation(e))
        }
        fallbacks |= {id(p): StockStatus.UNKNOWN for name in parents_of_unreadable for p in self._named(name)}
        for listing in self._listings:
            if not listing.hidden_because:
                self._complete(listing, fallbacks.get(id(listing)))
        heed_unread_columns(self._table, set(self._at.values()), self._listings, self._notes)
        return self._listings

    def _parse_row(self, row: Row, cells: dict[str, str], kinds: list[str]) -> _ParsedRow | None:
        for field in _SHIFT_CHECK_COLUMNS:
            if cells[field] and not product_columns.CHECKS[field](cells[field]):
                self._context.leave_out_shifted(row.number, self._table.misplaced(row, self._at[field]))
                return None
        if evidence := self._alignment.fault(row):
            self._context.leave_out_shifted(row.number, evidence)
            return None
        try:
            published = keyword(cells["published"]) if self._at["published"] is not None else "1"
            if published not in _HIDDEN:
                raise BadValueError(f"Published is {quoted(cells['published'])}, not 1, 0, -1 or 2")
            if not re.fullmatch(r"[\w -]*", kinds[0]):
                raise BadValueError(f"{quoted(cells['type'])} is not a type of product")
            return _ParsedRow(row, cells, kinds, self._variant(row, cells), _HIDDEN[published])
        except BadValueError as error:
            self._context.leave_out(row.number, error)
            return None

    def _variant(self, row: Row, cells: dict[str, str]) -> ListedVariant:
        place = f"{self._table.file_name}, row {row.number}"
        stated, backorders = keyword(cells["in_stock"]), keyword(cells["backorders"])
        if stated not in _IN_STOCK:
            raise BadValueError(f"{quoted(cells['in_stock'])} is not a stock status")
        if backorders not in ("", "0", "1", "notify"):
            raise BadValueError(f"{quoted(cells['backorders'])} is not a backorder setting")
        count = "" if keyword(cells["stock"]) == "parent" else cells["stock"]
        sale_price = self._amounts.read(cells["sale_price"], place)
        return ListedVariant(
            row.number,
            Stock(
                True,
                self._quantities.read(count, row.number),
                backorders in ("1", "notify"),
                _IN_STOCK[stated],
            ),
            sku=self._context.identifier(cells["sku"], row.number),
            price=self._amounts.read(cells["price"], place),
            sale_price=sale_price,
            sale_starts=self._dates.start(cells["sale_starts"], place) if sale_price else None,
            sale_ends=self._dates.end(cells["sale_ends"], place) if sale_price else None,
            image_url=next(iter(_values(cells["images"])), ""),
            barcode=cells["gtin"],
            cart_id=keyword(cells["id"]),
            cost=read_cost(self._amounts, cells["cost"], row.number, self._context),
        )

    def _add_product(self, row: Row, cells: dict[str, str], parsed: _ParsedRow | None) -> None:
        listing = Listing(row.number, "", hidden_because=parsed.hidden_because if parsed else UNREADABLE)
        self._listings.append(listing)
        for name in _names(cells):
            self._by_name.setdefault(name, []).append(listing)
        if not parsed:
            return
        self._parsed_rows[id(listing)] = parsed
        number = keyword(cells["id"])
        listing.name = _without_formula_guard(cells["name"])
        listing.sku = parsed.variant.sku
        listing.source_id = number or listing.sku
        listing.handle = slug(plain_line(listing.name)) or f"product-{slug(listing.source_id)}"
        listing.is_handle_generated = True
        listing.brand = next(iter(_values(cells["brand"])), "").rpartition(" > ")[2]
        listing.categories = sorted(_values(cells["categories"]), key=lambda path: -path.count(" > "))
        listing.keywords = _values(cells["tags"]) + self._visible_attribute_values(row)
        short, long = _html(cells["short_description"]), _html(cells["description"])
        listing.description_html = long if short in long else f"{short}\n{long}"
        listing.image_url = parsed.variant.image_url
        listing.is_searchable = keyword(cells["visibility"]) != "hidden"
        if self._context.shop_url and number.isdecimal():
            listing.url = f"{self._context.shop_url}/?post_type=product&p={number}"
        if "external" in parsed.kinds:
            listing.url = cells["external_url"] or listing.url
        listing.cart = Cart(ShopPlatform.WOOCOMMERCE, self._context.shop_url)
        if parsed.is_variable or {"external", "grouped"} & set(parsed.kinds):
            parsed.variant.cart_id = ""

    def _visible_attribute_values(self, row: Row) -> list[str]:
        """An attribute that the product page does not show may be a supplier or a shelf."""
        shown = (attribute for attribute in self._attributes if keyword(row.cell(attribute.visible)) == "1")
        return [value for attribute in shown for value in _values(row.cell(attribute.values))]

    def _named(self, name: str) -> list[Listing]:
        return self._by_name.get(lookup_key(name).removeprefix("'"), [])

    def _parent(self, variation: _ParsedRow) -> Listing | None:
        """Where products share a SKU, the parent is the variable one whose name starts the variation's."""
        found = self._named(variation.cells["parent"])
        if 1 < len(found) <= _MAX_WITH_SAME_SKU:
            candidates = [(listing, self._parsed_rows.get(id(listing))) for listing in found]
            found = [listing for listing, parsed in candidates if not parsed or parsed.is_variable]
        if 1 < len(found) <= _MAX_WITH_SAME_SKU:
            name = variation.cells["name"]
            found = [
                listing for listing in found if name == listing.name or name.startswith(f"{listing.name} - ")
            ]
        return found[0] if len(found) == 1 else None

    def _add_variation(self, parsed: _ParsedRow) -> Listing | None:
        parent = self._parent(parsed)
        if not parent:
            name = parsed.cells["parent"]
            problem = "is a SKU that several products have" if self._named(name) else "is not in the file"
            message = f"left out, because the variation's Parent {problem if name else 'is blank'}"
            self._notes.about_row(parsed.row.number, message, name and quoted(name))
        elif parsed.hidden_because and not parent.hidden_because:
            self._notes.about_row(parsed.row.number, "left out, because the variation is switched off")
        elif not parent.hidden_because:
            parent_row = self._parsed_rows[id(parent)]
            parsed.variant.options = self._options(parsed.row, parent_row.row)
            if _shares_stock(parsed, parent_row):
                parsed.variant.stock = parent_row.variant.stock
            parent.variants.append(parsed.variant)
        return parent

    def _options(self, row: Row, parent: Row) -> tuple[Option, ...]:
        offered = {lookup_key(parent.cell(a.name)): parent.cell(a.values) for a in self._attributes}
        options = []
        for attribute in self._attributes:
            name, value = row.cell(attribute.name), ", ".join(_values(row.cell(attribute.values)))
            any_of = () if value else tuple(map(plain_line, _values(offered.get(lookup_key(name), ""))))
            if name and (value or any_of):
                options.append(Option(plain_line(name), plain_line(value), any_of))
        return tuple(options)

    def _complete(self, listing: Listing, without_variations: StockStatus | None) -> None:
        parsed = self._parsed_rows[id(listing)]
        if "grouped" in parsed.kinds:
            named = map(self._named, _values(parsed.cells["grouped"]))
            listing.members = [found[0] for found in named if len(found) == 1 and found[0] is not listing]
        if listing.variants or listing.members:
            return
        if without_variations:
            parsed.variant.stock = Stock(stated=without_variations)
        elif parsed.is_variable:
            self._notes.about_row(
                listing.place,
                "no variation was found for this variable product, so it has no options",
            )
        listing.variants = [replace(parsed.variant, image_url="")]
        listing.sku = ""


def _shares_stock(variation: _ParsedRow, parent: _ParsedRow) -> bool:
    """A variation with no stock of its own sells from its product's. The exporter leaves its cell blank."""
    written = keyword(variation.cells["stock"])
    inherits = written == "parent" or (not written and parent.variant.stock.quantity is not None)
    return inherits and not variation.variant.stock.is_sold_out


def _names(cells: dict[str, str]) -> list[str]:
    """Return the keys by which other rows can refer to this one: its SKU and `id:N`."""
    sku, number = lookup_key(cells["sku"]).removeprefix("'"), keyword(cells["id"])
    return [name for name in (sku, number and f"id:{number}") if name]


def _without_formula_guard(text: str) -> str:
    """Remove the apostrophe that the exporter adds to stop a spreadsheet from running a formula."""
    return re.sub("^'(?=[-=+@])", "", text)


def _values(text: str) -> list[str]:
    """The items of a list, in which a comma inside an item is written `\\,`."""
    items = (
        clean_line(item.replace("\\,", ",")) for item in re.split(r"(?<!\\),", _without_formula_guard(text))
    )
    return [item for item in items if item]


def _html(text: str) -> str:
    """Remove shortcodes, and unescape: a line break is exported as `\\n`, and a literal one as `\\\\n`."""
    text = re.sub(r"\\(\\?)n", lambda match: "\\n" if match[1] else "\n", _without_formula_guard(text))
    return without_shortcodes(text)
