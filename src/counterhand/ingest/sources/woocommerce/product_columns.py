"""Identifying the columns of a WooCommerce export, whatever the language of its headers.

WooCommerce translates the headers, but not the values (`simple`, `visible`, `taxable`), and it writes its
columns in a fixed order. So translated columns are found by trying each known column order and keeping the
one that best fits the values.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, product

from counterhand.core.errors import CounterhandError
from counterhand.core.text import clean_line, comma_list, lookup_key, quoted
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.flags import FLAGS
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.numbers import is_amount
from counterhand.ingest.formats.tables import Table, column_key

CellCheck = Callable[[str], object]


_FLAG_ALIASES = {word: str(int(flag)) for word, flag in FLAGS.items()} | {"instock": "1", "outofstock": "0"}
# The brand column has no fixed place, so it is found by its name in each language.
_BRAND_HEADERS = (
    *("Brands", "Brand", "Marques", "Marque", "Marken", "Marke", "Marcas", "Marca", "Marchi", "Marchio"),
    *("Marche", "Merken", "Merk", "Marki", "Marka", "Markalar", "Varumärken", "Varemærker", "Mærker"),
    *("Merker", "Merkevarer", "Tuotemerkit", "Značky", "Márkák", "Branduri", "Mărci", "Μάρκες"),
    *("Бренды", "Бренди", "Марки", "ブランド", "品牌", "브랜드", "מותגים"),
)


def keyword(text: str) -> str:
    """Normalise a flag, ID or keyword to the exporter's form, undoing a spreadsheet's reformatting."""
    value = lookup_key(text).removeprefix("'").replace("−", "-")
    value = re.sub(r"(?<=\d)(?:[.,]0+)?(?:e\+?0+)?$", "", value)
    return _FLAG_ALIASES.get(value, value)


def _one_of(*words: str) -> CellCheck:
    return lambda text: keyword(text) in words


def _like(pattern: str) -> CellCheck:
    return re.compile(pattern, re.IGNORECASE | re.DOTALL).fullmatch


def _number(text: str) -> bool:
    return is_amount(text.lstrip("'-"))


is_type = _like(r"(simple|variable|variation|grouped|external)(\s*,\s*\w+)*")
_visibility = _one_of("visible", "catalog", "search", "hidden")
_flag = _one_of("0", "1")
_date = _like(r"(?=.{5,40}$).*\d.*")
_not_a_link = _like(r"(?!https?://).*")

# In the exporter's order: our name, the English header, and what a value looks like.
_STANDARD: list[tuple[str, str, CellCheck | None]] = [
    ("id", "ID", _number),
    ("type", "Type", _like(r"[a-z][\w ,-]*")),
    ("sku", "SKU", None),
    ("gtin", "GTIN, UPC, EAN, or ISBN", None),
    ("name", "Name", None),
    ("published", "Published", _one_of("-1", "0", "1", "2")),
    ("featured", "Is featured?", _flag),
    ("visibility", "Visibility in catalog", _visibility),
    ("short_description", "Short description", None),
    ("description", "Description", None),
    ("sale_starts", "Date sale price starts", _date),
    ("sale_ends", "Date sale price ends", _date),
    ("tax_status", "Tax status", _one_of("taxable", "shipping", "none")),
    ("tax_class", "Tax class", None),
    ("in_stock", "In stock?", _one_of("0", "1", "backorder")),
    ("stock", "Stock", lambda text: _number(text) or text.lower() == "parent"),
    ("low_stock", "Low stock amount", _number),
    ("backorders", "Backorders allowed?", _one_of("0", "1", "notify")),
    ("sold_individually", "Sold individually?", _flag),
    ("weight", "Weight", _number),
    ("length", "Length", _number),
    ("width", "Width", _number),
    ("height", "Height", _number),
    ("reviews", "Allow customer reviews?", _flag),
    ("purchase_note", "Purchase note", lambda text: not _number(text)),
    ("sale_price", "Sale price", _number),
    ("price", "Regular price", _number),
    ("categories", "Categories", lambda text: _not_a_link(text) and not _number(text)),
    ("tags", "Tags", _not_a_link),
    ("shipping_class", "Shipping class", _not_a_link),
    ("images", "Images", re.compile("[./]").search),
    ("download_limit", "Download limit", _number),
    ("download_expiry", "Download expiry days", _number),
    ("parent", "Parent", _not_a_link),
    ("grouped", "Grouped products", None),
    ("upsells", "Upsells", None),
    ("cross_sells", "Cross-sells", None),
    ("external_url", "External URL", re.compile("[./#]").search),
    ("button_text", "Button text", None),
    ("position", "Position", _number),
]
CHECKS = {field: check for field, _, check in _STANDARD if check}
_NOT_IN_EVERY_VERSION = ("id", "gtin", "low_stock")
_ALWAYS_WRITTEN = {"published", "visibility", "in_stock", "backorders", "sold_individually", "reviews"}
_ESSENTIAL_FIELDS = ("type", "name", "published", "price", "sale_price", "in_stock", "stock", "parent")
_ROWS_TO_FIT = 2000
_SHARE_THAT_MUST_FIT = 0.8


@dataclass
class Attribute:
    name: int
    values: int | None
    visible: int | None


@dataclass
class Columns:
    at: dict[str, int | None]
    attributes: list[Attribute]


def recognises(table: Table) -> bool:
    if table.has("Name") and table.has("Regular price", "Visibility in catalog"):
        return True
    # Magento's export has the type `simple` too.
    if table.has("product_type") and table.has("product_online", "attribute_set_code"):
        return False
    is_header = sum(map(bool, table.keys)) > 3 and not any(
        is_type(cell.strip()) for cell in table.header.cells
    )
    return is_header and any(
        any(is_type(cell.strip()) for cell in row.cells[:3] + row.cells[-3:])
        or (any(map(is_type, row.cells)) and any(map(_visibility, row.cells)))
        for row in table.sample[:2]
    )


def find_columns(table: Table, notes: Notes) -> Columns:
    named = {field: table.column(header) for field, header, _ in _STANDARD}
    filled = (name for name in _BRAND_HEADERS if table.has(name) and any(table.values(table.column(name))))
    named["brand"] = table.column(*islice(filled, 1))
    named["cost"] = table.column("Cost of goods", "Meta: _cogs_total_value", "Meta: _wc_cog_cost")
    missing = [
        header for field, header, _ in _STANDARD if field in _ESSENTIAL_FIELDS and named[field] is None
    ]
    if not missing:
        return Columns(named, _named_attributes(table))
    rows = list(islice((row for row in table.rows() if _type_column(row) is not None), _ROWS_TO_FIT))
    if placed := _by_position(table, rows, named):
        attributes = _named_attributes(table) or list(_placed_attributes(table, rows, placed["position"] + 1))
        if "gtin" in placed and "low_stock" not in placed and named["stock"] is None:
            notes.about_file(
                "The file has one of the two columns for stock and low stock amount, which cannot be told "
                f"apart. {quoted(table.header.cell(placed['stock']))} is read as the stock."
            )
        if not table.has(*_BRAND_HEADERS):
            _note_unread(table, rows, placed["position"] + 1, notes)
        return Columns(named | placed, attributes)
    if named["name"] is None or named["price"] is None:
        raise CounterhandError(
            f"{table.file_name} looks like a WooCommerce export, but its columns cannot be told apart: the "
            "headers are not WooCommerce's English ones, and columns are missing, added or moved. "
            "Export again with all columns, or with your WordPress profile's language set to English."
        )
    if named["published"] is None and table.has("Status", "Post status", "Is published"):
        raise CounterhandError(
            f"{table.file_name} has a status column but no Published column, so it is not WooCommerce's own "
            "export and its drafts cannot be told apart. Export from Products > Export."
        )
    consequence = " Every product is published." if named["published"] is None else ""
    notes.about_file(f"The file has no column named {comma_list(missing)}.{consequence}")
    return Columns(named, _named_attributes(table))


def _type_column(row: Row) -> int | None:
    """Return the index of the product type cell, or None for a non-product row such as totals or units."""
    return next((column for column, cell in enumerate(row.cells) if is_type(cell.strip())), None)


def _by_position(table: Table, rows: list[Row], named: dict[str, int | None]) -> dict[str, int] | None:
    type_column = _type_column(rows[0]) if rows else None
    if type_column is None:
        return None
    fits = []
    for left_out in product(*((field, None) for field in _NOT_IN_EVERY_VERSION)):
        fields = [field for field, _, _ in _STANDARD if field not in left_out]
        first = type_column - fields.index("type")
        placed = {field: first + offset for offset, field in enumerate(fields)}
        if first < 0 or placed["position"] >= len(table.keys):
            continue
        if _agrees_with_headers(table, placed, named) and (score := _fit(placed, rows)):
            fits.append((score, placed))
    fits.sort(key=lambda fit: fit[0], reverse=True)
    return fits[0][1] if fits and (len(fits) == 1 or fits[0][0] > fits[1][0]) else None


def _agrees_with_headers(table: Table, placed: dict[str, int], named: dict[str, int | None]) -> bool:
    """Whether the recognised headers, which are the same in many languages, are where `placed` puts them."""
    known = {column: field for field, column in named.items()}
    known |= {column: "gtin" for column, key in enumerate(table.keys) if "gtin" in key}
    return all(named[field] in (None, placed[field]) for field in _ESSENTIAL_FIELDS) and all(
        known.get(column, field) == field for field, column in placed.items()
    )


def _fit(placed: dict[str, int], rows: list[Row]) -> int:
    """Count the values that pass their column's check, or return 0 if any column clearly does not fit."""
    score = 0
    for field, column in placed.items():
        if field in CHECKS:
            fitting = _fitting(CHECKS[field], rows, column)
            if fitting is None or (field in _ALWAYS_WRITTEN and not fitting):
                return 0
            score += fitting
    return score


def _fitting(check: CellCheck, rows: list[Row], column: int) -> int | None:
    """Count a column's values that pass. None means too few do, allowing for some damaged rows."""
    values = [value for row in rows if (value := row.cell(column))]
    fitting = sum(1 for value in values if check(value))
    return fitting if fitting >= _SHARE_THAT_MUST_FIT * len(values) else None


def _named_attributes(table: Table) -> list[Attribute]:
    numbered = [
        (re.fullmatch(r"attribute(\d{1,4})name", key), column) for column, key in enumerate(table.keys)
    ]
    return [
        Attribute(
            column,
            table.column(f"Attribute {number} value(s)", f"Attribute {number} value"),
            table.column(f"Attribute {number} visible"),
        )
        for number, column in sorted((int(match[1]), column) for match, column in numbered if match)
    ]


def _placed_attributes(table: Table, rows: list[Row], column: int) -> Iterator[Attribute]:
    """Find attributes by position. Each is four headers with the same number: name, values and two flags."""
    while column + 4 <= len(table.keys):
        headers = table.header.cells[column : column + 4]
        numbers = {_number_in(header) for header in headers}
        has_flags = (_fitting(_flag, rows, column + offset) is not None for offset in (2, 3))
        if len(numbers) == 1 and None not in numbers and all(has_flags):
            # A download's URL column can come just before an attribute with the same number.
            fifth = table.header.cell(column + 4)
            is_one_early = _number_in(fifth) in numbers and any(_flag(row.cell(column + 4)) for row in rows)
            if not (is_one_early and any("/" in row.cell(column) for row in rows)):
                yield Attribute(column, column + 1, column + 2)
                column += 3
        column += 1


def _number_in(header: str) -> str | None:
    """The number in an attribute's or a download's header. A colon marks a plugin's own field instead."""
    match = re.fullmatch(r"[^\d:：]*(\d+)[^\d]*", header)
    return match[1] if match and column_key(header) else None


def _note_unread(table: Table, rows: list[Row], first: int, notes: Notes) -> None:
    """Warn of unread columns. Brands cannot be found by position among plugin and cost-of-goods columns."""
    unread = [
        clean_line(header)
        for column, header in enumerate(table.header.cells[first:], first)
        if header.strip() and not re.search(r"[\d:：]", header) and any(row.cell(column) for row in rows)
    ]
    if unread:
        notes.about_file(
            f"These columns cannot be told apart and are not read: {comma_list(unread)}. "
            'If one holds brands, rename it "Brands".'
        )
