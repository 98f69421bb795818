"""Shopify's inventory export, which has the quantities of a shop with several locations."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from msgspec.structs import replace

from counterhand.core.errors import CounterhandError
from counterhand.core.text import clean_line, lookup_key, quoted
from counterhand.ingest.catalog.listing import ListedVariant, Listing
from counterhand.ingest.catalog.locations import online_locations
from counterhand.ingest.formats.alignment import Alignment
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.numbers import is_amount
from counterhand.ingest.formats.tables import Table, candidate_tables
from counterhand.ingest.sources.shopify import product_rules

_AVAILABLE = ("Available", "Available (not editable)")
_NOT_A_LOCATION = re.compile(
    r"|(url)?handle|title|option\d.*|sku|barcode|hscode|coo|binname|variant.*|total|price|cost.*"
    r"|(incoming|unavailable|committed|onhand).*"
)


def recognises(table: Table) -> bool:
    is_product_export = table.has("Variant Price", "Published", "Published on online store", "Body (HTML)")
    return table.has("Handle", "URL handle") and table.has("SKU", "Option1 Value") and not is_product_export


def apply_inventory(files: Iterable[SourceFile], listings: Sequence[Listing], context: ImportContext) -> None:
    """Give each variant the sum of what is available at the locations that sell online."""
    finder = _VariantFinder(listings)
    counts: dict[int, dict[str, Decimal | None]] = defaultdict(dict)
    names: dict[str, str] = {}
    for file in files:
        table = next(filter(recognises, candidate_tables(file)), None)
        if not table:
            raise CounterhandError(
                f"{file.name} is not a Shopify inventory export. Get one from Products > Inventory > Export."
            )
        for row, variant, name, count in _counts(table, finder, context):
            names.setdefault(location := lookup_key(name), clean_line(name))
            if counts[id(variant)].get(location, count) != count:
                context.notes.about_row(
                    row.number, "replaces an earlier quantity for its location", of_table=file.name
                )
            counts[id(variant)][location] = count
    counted = set(map(lookup_key, online_locations(names.values(), context)))
    for product in listings:
        for variant in product.variants:
            if id(variant) in counts:
                found = [count for location, count in counts[id(variant)].items() if location in counted]
                variant.stock = replace(variant.stock, quantity=_total(found))


def _total(counts: list[Decimal | None]) -> Decimal | None:
    """With one location unreadable, the total is not known."""
    return None if None in counts else sum(filter(None, counts), Decimal(0))


class _VariantFinder:
    def __init__(self, listings: Sequence[Listing]) -> None:
        self._by_options: dict[tuple[str, ...], list[ListedVariant]] = defaultdict(list)
        self._by_sku: dict[tuple[str, str], list[ListedVariant]] = defaultdict(list)
        for product in listings:
            for variant in product.variants:
                values = (option.value for option in variant.options)
                self._by_options[tuple(map(lookup_key, (product.handle, *values)))].append(variant)
                self._by_sku[lookup_key(product.handle), lookup_key(variant.sku)].append(variant)

    def find(self, handle: str, values: Iterable[str], sku: str) -> ListedVariant | None:
        """Match by handle and options, since SKUs are often missing or repeated, then by handle and SKU."""
        values = (option.value for option in product_rules.options(("", "", ""), values))
        found = self._by_options.get(tuple(map(lookup_key, (handle, *values))), [])
        if len(found) != 1 and sku:
            found = self._by_sku.get((lookup_key(handle), lookup_key(sku.removeprefix("'"))), [])
        return found[0] if len(found) == 1 else None


def _counts(
    table: Table, finder: _VariantFinder, context: ImportContext
) -> Iterator[tuple[Row, ListedVariant, str, Decimal | None]]:
    """Each (row, variant, location, quantity), from either layout. None is a quantity that cannot be read."""
    handle, sku, location = (
        table.column("Handle", "URL handle"),
        table.column("SKU"),
        table.column("Location"),
    )
    values = [table.column(f"Option{number} Value") for number in (1, 2, 3)]
    columns, name, notes = _quantity_columns(table), table.file_name, context.notes
    quantities = context.quantities(context.amounts(tuple), lambda: table.values(*columns), name)
    alignment = Alignment(table, columns, notes, of_table=name)
    for row in table.rows():
        variant = finder.find(row.cell(handle), map(row.cell, values), row.cell(sku))
        if not variant:
            message = "matches no variant in the product file"
            notes.about_row(row.number, message, quoted(row.cell(handle)), of_table=name)
            continue
        if fault := alignment.fault(row):
            notes.about_row(row.number, "the quantity cannot be read and is not used", fault, of_table=name)
        for column in columns:
            if text := row.cell(column):
                text = "0" if lookup_key(text) == "not stocked" else text
                count = None if fault else quantities.read(text, row.number)
                yield row, variant, row.cell(location) or table.header.cell(column), count


def _quantity_columns(table: Table) -> list[int]:
    if next(table.rows(), None) is None:
        raise CounterhandError(f"{table.file_name} has no rows below its header.")
    if (available := table.column(*_AVAILABLE)) is not None:
        return [available]
    columns = [
        column
        for column, key in enumerate(table.keys)
        if not _NOT_A_LOCATION.fullmatch(key)
        and any(
            is_amount(text.lstrip("'-")) or lookup_key(text) == "not stocked" for text in table.values(column)
        )
    ]
    if table.has("Location") or not columns:
        raise CounterhandError(
            f'{table.file_name} has no "Available" column and no column for each location. '
            '"On hand" will not do: it includes goods that are already sold.'
        )
    return columns
