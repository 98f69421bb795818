"""Recognising each file of orders from its content, and handing it to that platform's reader."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from counterhand.core.errors import CounterhandError
from counterhand.core.text import with_article
from counterhand.ingest.formats.archives import open_sources
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.tables import Table, candidate_tables, note_how_read
from counterhand.ingest.orders.staging import OrderReader
from counterhand.ingest.pipeline.product_formats import TABLE_FORMATS
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.pipeline.unknown_tables import unknown_table_error
from counterhand.ingest.sources.etsy import sales_csv as etsy
from counterhand.ingest.sources.shopify import inventory_csv
from counterhand.ingest.sources.shopify import orders_csv as shopify
from counterhand.ingest.sources.shopify.export_table import (
    ORDERS,
    PRODUCTS,
    TRANSACTIONS,
    export_kind,
    wrong_export,
)
from counterhand.ingest.sources.shopify.order_costs import ProductFiles, stage_alone
from counterhand.ingest.sources.spreadsheet import orders as sheet
from counterhand.ingest.sources.square import sales_csv as square

_INVENTORY = "inventory export"


def file_readers(source: Source, context: ImportContext, *, has_orders: bool) -> Iterator[OrderReader]:
    """Yield a reader for each part that the files make. Shopify's other exports may be among them.

    With `has_orders`, there are earlier ones, to which a product export can be added alone.
    """
    files, transactions, products = (
        open_sources(filter(None, paths), source.encoding, context.notes)
        for paths in (source.files, [source.transactions], [source.products])
    )
    for file in (*files, *transactions, *products):
        note_how_read(file, context.notes)
    tables: dict[str, list[tuple[SourceFile, Table]]] = defaultdict(list)
    for file in () if source.columns else files:
        kind, table = _recognised(file)
        tables[kind].append((file, table))
    orders, more_transactions, more_products, inventory = (
        [file for file, _ in tables[kind]] for kind in (ORDERS, TRANSACTIONS, PRODUCTS, _INVENTORY)
    )
    listed = ProductFiles(products + more_products, inventory)
    if inventory and not listed.products:
        raise CounterhandError(
            f"{inventory[0].name} is an inventory export. Give the product export with it."
        )
    if orders:
        yield from shopify.readers(orders, transactions + more_transactions, listed, context)
    elif more_products and has_orders and not (transactions or more_transactions):
        yield partial(stage_alone, listed, context)
    elif more_transactions or more_products:
        raise wrong_export(
            (more_transactions or more_products)[0], TRANSACTIONS if more_transactions else PRODUCTS, ORDERS
        )
    elif transactions or products:
        raise CounterhandError("--transactions and --products go with a Shopify orders export.")
    for platform in (etsy, square):
        if found := tables[platform.NAME]:
            yield from platform.readers(found, context)
    for file in files if source.columns else ():
        yield partial(sheet.stage, file, source.columns, context)


def _recognised(file: SourceFile) -> tuple[str, Table]:
    candidates = []
    for table in candidate_tables(file):
        for platform in (etsy, square):
            if platform.recognises(table):
                return platform.NAME, table
        other = next((each.NAME for each in TABLE_FORMATS if each.recognises(table)), "")
        if (kind := export_kind(table)) and (kind != PRODUCTS or not other or other.startswith("Shopify")):
            return kind, table
        if other:
            raise CounterhandError(
                f"{file.name} is {with_article(other)}, with no orders. Use: counterhand import products"
            )
        if inventory_csv.recognises(table):
            return _INVENTORY, table
        candidates.append(table)
    raise unknown_table_error(file, candidates, "orders")
