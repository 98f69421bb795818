"""Handing each file of orders to its platform's reader."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import with_article
from counterhand.ingest.formats.archives import open_sources
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.tables import Table, note_how_read
from counterhand.ingest.orders.staging import OrderReader
from counterhand.ingest.pipeline.platforms import document_type, recognise
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.pipeline.tabs import refuse_if_several_tabs_fit
from counterhand.ingest.pipeline.unknown_tables import unknown_table_error
from counterhand.ingest.platform import Format, Platform, Role
from counterhand.ingest.sources.spreadsheet import orders as sheet


class OrderFiles(NamedTuple):
    # One for each part that the files make.
    readers: list[Iterable[OrderReader]]
    # The product exports among them, with any inventory exports. None if there are none.
    products: Source | None


def sort_order_files(source: Source, context: ImportContext, *, has_orders: bool) -> OrderFiles:
    """With `has_orders`, there are earlier orders, to which products or payments can be added alone."""
    files, transactions, products = (
        open_sources(filter(None, paths), source.encoding, context.notes, tabs)
        for paths, tabs in ((source.files, source.tabs), ([source.transactions], ()), ([source.products], ()))
    )
    for file in files:
        refuse_if_several_tabs_fit(file, "orders", source.columns)
    for file in (*files, *transactions, *products):
        note_how_read(file, context.notes)
    tables: dict[Platform, dict[Role, list[tuple[SourceFile, Table]]]] = defaultdict(
        lambda: defaultdict(list)
    )
    inventory: list[SourceFile] = []
    for file in () if source.columns else files:
        if not (found := recognise(file)):
            raise unknown_table_error(file, "orders")
        if found.format.role in ("products", "inventory"):
            (products if found.format.role == "products" else inventory).append(file)
        else:
            tables[found.platform][found.format.role].append((file, found.table))
    for file in reversed(transactions):
        if not (found := recognise(file)) or found.format.role not in ("transactions", "payouts"):
            raise _wrong_export(file, found.format if found else None, "transactions")
        tables[found.platform][found.format.role].insert(0, (file, found.table))
    for file in products:
        if not document_type(file) and not ((found := recognise(file)) and found.format.role == "products"):
            raise _wrong_export(file, found.format if found else None, "products")
    if inventory and not products:
        raise CounterhandError(Notice("products_are_missing", name=inventory[0].name))
    if not (tables or source.columns or has_orders):
        raise CounterhandError(Notice("holds_products", "import_as", name=products[0].name, kind="products"))
    readers: list[Iterable[OrderReader]] = [
        platform.order_readers(tables[platform], context, has_orders)
        for platform in sorted(tables, key=lambda each: (not each.linking, each.title))
        if platform.order_readers
    ]
    readers += [[partial(sheet.stage, file, source.columns, context)] for file in files if source.columns]
    listed = Source(products[0].name, uploads=products, inventory_uploads=inventory) if products else None
    return OrderFiles(readers, listed)


def _wrong_export(file: SourceFile, known: Format | None, wanted: str) -> CounterhandError:
    name, role = (with_article(known.name), known.role) if known else ("in no known format", "")
    remedy = "pass_apart" if role in ("transactions", "products") else ""
    remedy = "import_with_columns" if wanted == "products" and not known else remedy
    return CounterhandError(
        Notice("wrong_export", remedy, name=file.name, format=name, kind=wanted, role=role)
    )
