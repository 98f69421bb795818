"""Google Merchant feeds: the meaning of their attributes, in XML or in a table."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime

from msgspec.structs import replace

from counterhand.core.errors import BadValueError
from counterhand.core.text import clean_line, lookup_key, quoted, slug
from counterhand.ingest.catalog.listing import UNREADABLE, ListedVariant, Listing
from counterhand.ingest.catalog.stock_status import Stock
from counterhand.ingest.catalog.table_checks import heed_unread_columns
from counterhand.ingest.catalog.titles import split_titles
from counterhand.ingest.formats.alignment import Alignment
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.dates import DateReader
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.formats.numbers import AmountReader
from counterhand.ingest.formats.tables import Table, column_key
from counterhand.ingest.sources.google.feed_xml import xml_items
from counterhand.snapshots.catalog.model import Option, StockStatus

NAME = "Google Merchant feed"

FeedItem = Mapping[str, str]

_OPTIONS = ("color", "size")
# These become options only in a group whose items differ in them.
_RARER_OPTIONS = ("material", "pattern", "gender", "age_group", "size_type", "condition")
# Meta's catalogs add these to Google's attributes.
_QUANTITIES = ("quantity_to_sell_on_facebook", "inventory", "quantity")
# Text written by AI goes in these. The plain attribute wins where both are given.
_STRUCTURED = {"structured_title": "title", "structured_description": "description"}
_ATTRIBUTES = (
    *("id", "item_group_id", "title", "item_group_title", "description", "link", "image_link", "brand"),
    *("product_type", "google_product_category", "price", "sale_price", "sale_price_effective_date"),
    *("gtin", "availability", "status", "visibility", *_OPTIONS, *_RARER_OPTIONS, *_QUANTITIES, *_STRUCTURED),
)
_AVAILABILITY = {
    "instock": StockStatus.IN_STOCK,
    "limitedavailability": StockStatus.LOW_STOCK,
    "backorder": StockStatus.BACKORDER,
    "availablefororder": StockStatus.BACKORDER,
    "preorder": StockStatus.PREORDER,
    "outofstock": StockStatus.OUT_OF_STOCK,
    "soldout": StockStatus.OUT_OF_STOCK,
    "discontinued": StockStatus.OUT_OF_STOCK,
}
_LINK = re.compile(r"https?:|/|[\w-]+\.[^\W\d]", re.IGNORECASE)
_STRUCTURED_CELL = re.compile(r'(?:(?:trained_algorithmic_media|default)?:)?\s*(?:"(.*)"|(.*))', re.DOTALL)
_LONGEST_TITLE = 1000


def recognises(table: Table) -> bool:
    wanted = (
        ("id",),
        ("title", "structured_title"),
        ("price", "availability"),
        ("link", "availability", "image_link"),
    )
    return all(table.has(*(header for name in names for header in _headers(name))) for names in wanted)


def _headers(name: str) -> tuple[str, ...]:
    return name, f"g:{name}", name.replace("color", "colour"), f"{name}(digital_source_type:content)"


def read(table: Table, context: ImportContext) -> list[Listing]:
    at = {name: table.column(*_headers(name)) for name in _ATTRIBUTES}
    alignment = Alignment(table, at.values(), context.notes, amounts=(at["price"], at["sale_price"]))

    def items() -> Iterator[tuple[int, FeedItem]]:
        for row in table.rows(context.progress):
            item = {name: text for name, column in at.items() if (text := row.cell(column))}
            if evidence := alignment.fault(row):
                context.leave_out_shifted(row.number, evidence)
            elif "link" in item and not _LINK.match(item["link"]):
                context.leave_out_shifted(row.number, table.misplaced(row, at["link"]))
            else:
                yield row.number, item | {name: _content(item[name]) for name in _STRUCTURED if name in item}

    listings = _listings(table.file_name, list(items()), context)
    heed_unread_columns(table, set(at.values()), listings, context.notes)
    return listings


def _content(cell: str) -> str:
    """Return the text of a structured cell, which reads `trained_algorithmic_media:"Text"`."""
    match = _STRUCTURED_CELL.fullmatch(cell)
    assert match
    return match[2] if match[1] is None else match[1].replace('""', '"')


def read_xml(file: SourceFile, context: ImportContext) -> list[Listing]:
    context.notes.unit = "item"
    return _listings(file.name, list(enumerate(xml_items(file, _ATTRIBUTES, context.progress), 1)), context)


def _listings(file_name: str, items: list[tuple[int, FeedItem]], context: ImportContext) -> list[Listing]:
    amounts = context.amounts(
        lambda: (item.get(name, "") for _, item in items for name in ("price", "sale_price"))
    )
    dates = context.dates(
        lambda: (day for _, item in items for day in item.get("sale_price_effective_date", "").split("/"))
    )
    quantities = context.quantities(amounts, lambda: (_quantity(item) for _, item in items))
    first_with_id: dict[str, FeedItem] = {}
    groups: dict[tuple[bool, str], list[tuple[FeedItem, ListedVariant]]] = {}
    hidden: dict[tuple[bool, str], Listing] = {}
    for place, written in items:
        item = _completed(written, place, context)
        if not item.get("id"):
            context.notes.about_row(place, "left out, because it has no id")
            continue
        first = first_with_id.setdefault(clean_line(item["id"]), item)
        if first is not item:
            is_same = all(first.get(name) == item.get(name) for name in ("title", "price", "availability"))
            how = "" if is_same else " with another title, price or availability"
            context.notes.about_row(place, f"left out, because it repeats an id{how}", quoted(item["id"]))
            continue
        key = (True, lookup_key(item["item_group_id"])) if "item_group_id" in item else (False, item["id"])
        # Feeds shared with Meta's catalogs mark drafts this way.
        if {lookup_key(item.get(name, "")) for name in ("status", "visibility")} & {
            "archived",
            "staging",
            "hidden",
        }:
            hidden.setdefault(key, Listing(place, key[1], hidden_because="archived"))
            continue
        try:
            variant = _variant(
                item, place, f"{file_name}, {context.notes.unit} {place}", amounts, dates, context
            )
            variant.stock = replace(variant.stock, quantity=quantities.read(_quantity(item), place))
            groups.setdefault(key, []).append((item, variant))
        except BadValueError as error:
            context.leave_out(place, error)
            hidden.setdefault(key, Listing(place, key[1], hidden_because=UNREADABLE))
    listings = [_listing(members) for members in groups.values()]
    return listings + [listing for key, listing in hidden.items() if key not in groups]


def _completed(written: FeedItem, place: int, context: ImportContext) -> FeedItem:
    """Fill in the structured texts, and replace IDs that a spreadsheet destroyed, which other items share."""
    item = {plain: written[name] for name, plain in _STRUCTURED.items() if name in written} | dict(written)
    item["sku"] = context.identifier(item.get("id", ""), place, "id")
    if "item_group_id" in item and not context.identifier(item["item_group_id"], place, "item_group_id"):
        del item["item_group_id"]
    if "id" in item and not item["sku"]:
        item["id"] = slug(" ".join(item.get(name, "") for name in ("title", *_OPTIONS)))
    return item


def _quantity(item: FeedItem) -> str:
    return next((item[name] for name in _QUANTITIES if name in item), "")


def _variant(
    item: FeedItem, place: int, where: str, amounts: AmountReader, dates: DateReader, context: ImportContext
) -> ListedVariant:
    availability = item.get("availability", "")
    stated = _AVAILABILITY.get(column_key(availability.rpartition("schema.org/")[2]))
    if availability and not stated:
        context.notes.about_row(
            place, "the availability is not one that Google defines", quoted(availability)
        )
    sale_price = amounts.read(item.get("sale_price", ""), where)
    # Feed generators write 0 for "no sale".
    sale_price = sale_price if sale_price and sale_price.value else None
    starts, ends = _period(item.get("sale_price_effective_date", "") if sale_price else "", where, dates)
    return ListedVariant(
        place,
        Stock(stated=stated),
        sku=item["sku"],
        price=amounts.read(item.get("price", ""), where),
        sale_price=sale_price,
        sale_starts=starts,
        sale_ends=ends,
        url=item.get("link", ""),
        image_url=item.get("image_link", ""),
        barcode=item.get("gtin", "").partition(",")[0],
    )


def _period(text: str, where: str, dates: DateReader) -> tuple[datetime | None, datetime | None]:
    if text and text.count("/") != 1:
        raise BadValueError(f"{quoted(text)} is not a period such as 2026-01-01/2026-01-31")
    start, _, end = text.partition("/")
    return dates.start(start.strip(), where), dates.end(end.strip(), where)


def _listing(members: list[tuple[FeedItem, ListedVariant]]) -> Listing:
    items, variants = [item for item, _ in members], [variant for _, variant in members]
    first = items[0]
    _assign_options(members)
    name = first.get("title", "")
    if "item_group_id" in first:
        titles = [plain_line(item.get("title", ""))[:_LONGEST_TITLE] for item in items]
        values = [" ".join(option.value for option in variant.options) for variant in variants]
        name, additions = split_titles(titles, values)
        for variant, addition in zip(variants, additions, strict=True):
            variant.options += (Option("Style", addition),) if addition else ()
    paths = (first.get("product_type", ""), first.get("google_product_category", ""))
    return Listing(
        variants[0].place,
        first.get("item_group_id", first["id"]),
        first.get("item_group_title", name),
        variants,
        source_id=first["id"],
        brand=first.get("brand", ""),
        # Google's own categories may be given by number.
        categories=[path for path in paths if any(map(str.isalpha, path))],
        keywords=[item.get(name, "") for item in items for name in ("material", "pattern", "gender")],
        description_html=first.get("description", ""),
        url=first.get("link", ""),
        image_url=first.get("image_link", ""),
    )


def _assign_options(members: list[tuple[FeedItem, ListedVariant]]) -> None:
    varying = [
        name for name in _RARER_OPTIONS if len({lookup_key(item.get(name, "")) for item, _ in members}) > 1
    ]
    for item, variant in members:
        values = ((name, plain_line(item.get(name, ""))) for name in (*_OPTIONS, *varying))
        variant.options = tuple(
            Option(name.replace("_", " ").title(), value) for name, value in values if value
        )
