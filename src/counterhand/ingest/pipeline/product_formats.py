"""Recognising a product file's format from its content, and handing it to that platform's reader."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, Protocol

from counterhand.core.errors import CounterhandError
from counterhand.ingest.catalog.listing import Listing
from counterhand.ingest.catalog.table_checks import drop_destroyed_options
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.json_files import read_json
from counterhand.ingest.formats.tables import Table, candidate_tables, note_how_read
from counterhand.ingest.formats.xml_files import root_name
from counterhand.ingest.pipeline.unknown_tables import unknown_table_error
from counterhand.ingest.sources.etsy import listings_csv as etsy
from counterhand.ingest.sources.etsy import sales_csv as etsy_sales
from counterhand.ingest.sources.google import feed_xml
from counterhand.ingest.sources.google import products as google_feed
from counterhand.ingest.sources.shopify import inventory_csv as shopify_inventory
from counterhand.ingest.sources.shopify import products_csv as shopify_csv
from counterhand.ingest.sources.shopify import products_json as shopify_json
from counterhand.ingest.sources.shopify import products_jsonl as shopify_bulk
from counterhand.ingest.sources.spreadsheet import products as sheet
from counterhand.ingest.sources.square import items_csv as square
from counterhand.ingest.sources.square import sales_csv as square_sales
from counterhand.ingest.sources.squarespace import products_csv as squarespace
from counterhand.ingest.sources.wix import products_csv as wix
from counterhand.ingest.sources.woocommerce import products_csv as woocommerce_csv
from counterhand.ingest.sources.woocommerce import products_json as woocommerce_json
from counterhand.ingest.sources.yandex import products_xml as yandex


class TableFormat(Protocol):
    NAME: str

    def recognises(self, table: Table) -> bool: ...

    def read(self, table: Table, context: ImportContext) -> Sequence[Listing]: ...


# Those with the most telling headers come first: Wix's newer layout has a Handle and a Price too.
TABLE_FORMATS: tuple[TableFormat, ...] = (
    wix,
    squarespace,
    square,
    etsy,
    shopify_csv,
    google_feed,
    woocommerce_csv,
)


def read_product_file(
    file: SourceFile, context: ImportContext, columns: Mapping[str, str] | None = None
) -> tuple[str, Sequence[Listing]]:
    """The name of the file's format, and its products. With `columns`, the file is read as a plain sheet."""
    found: tuple[str, Sequence[Listing]]
    if columns:
        found = sheet.NAME, sheet.read(file, columns, context)
        drop_destroyed_options(found[1], context.notes)
    else:
        found = _read(file, context)
    note_how_read(file, context.notes)
    return found


def document_type(file: SourceFile) -> Literal["XML", "JSON"] | None:
    """None for what may be a table. Raises for a web page."""
    start = "" if file.is_workbook else file.text(4096)
    if re.match(r"<!doctype html|<html", start, re.IGNORECASE):
        raise CounterhandError(f"{file.name} is a web page, not an export. Download the file again.")
    if re.match(r"<[?!]|<[\w:]+(\s+xmlns|>\s*<)|<(rss|feed|yml_catalog)\b", start, re.IGNORECASE):
        return "XML"
    return "JSON" if re.match(r"\{|\[\s*([\[\]{\"\d]|$)", start) else None


def _read(file: SourceFile, context: ImportContext) -> tuple[str, Sequence[Listing]]:
    if kind := document_type(file):
        return (_read_xml if kind == "XML" else _read_json)(file, context)
    candidates = []
    for table in candidate_tables(file):
        for table_format in TABLE_FORMATS:
            if table_format.recognises(table):
                listings = table_format.read(table, context)
                drop_destroyed_options(listings, context.notes)
                return table_format.NAME, listings
        _refuse_other_exports(table)
        candidates.append(table)
    raise unknown_table_error(file, candidates, "products")


def _read_xml(file: SourceFile, context: ImportContext) -> tuple[str, Sequence[Listing]]:
    if (root := root_name(file)) == yandex.ROOT:
        return yandex.NAME, yandex.read(file, context)
    if root and root not in feed_xml.ROOTS:
        raise CounterhandError(f"{file.name} is XML, but not an RSS or Atom product feed, nor a YML catalog.")
    return google_feed.NAME, google_feed.read_xml(file, context)


def _read_json(file: SourceFile, context: ImportContext) -> tuple[str, Sequence[Listing]]:
    if shopify_bulk.recognises(file):
        return shopify_bulk.NAME, shopify_bulk.read(file, context)
    document = read_json(file)
    if woocommerce_json.recognises(records := woocommerce_json.records_in(document)):
        return woocommerce_json.NAME, woocommerce_json.read(records, context)
    return shopify_json.NAME, shopify_json.read(file.name, shopify_json.records_in(document), context)


def _refuse_other_exports(table: Table) -> None:
    if shopify_inventory.recognises(table):
        raise CounterhandError(
            f"{table.file_name} is a Shopify inventory export, which has no prices. Import the product "
            "export, and pass this file with --inventory."
        )
    if (
        table.has("Lineitem name", "Gateway")
        or etsy_sales.recognises(table)
        or square_sales.recognises(table)
    ):
        raise CounterhandError(
            f"{table.file_name} is an export of orders or transactions, not of products. Use: "
            "counterhand import orders"
        )
