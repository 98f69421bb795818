"""Handing each file of orders to its platform's reader."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import with_article
from counterhand.ingest.formats.archives import open_sources
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.tables import Table, note_how_read
from counterhand.ingest.orders.staging import OrderReader
from counterhand.ingest.pipeline.platforms import recognise
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.pipeline.tabs import refuse_if_several_tabs_fit
from counterhand.ingest.pipeline.unknown_tables import unknown_table_error
from counterhand.ingest.platform import Format, Platform, Role
from counterhand.ingest.sources.spreadsheet import orders as sheet


def file_readers(source: Source, context: ImportContext, *, has_orders: bool) -> Iterator[OrderReader]:
    """Yield a reader for each part that the files make. A platform's other exports may be among them.

    With `has_orders`, there are earlier orders, to which a product export can be added alone.
    """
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
    for file in () if source.columns else files:
        if not (found := recognise(file)):
            raise unknown_table_error(file, "orders")
        if found.format.role == "products" and not found.format.is_for_orders:
            format_name = with_article(found.format.name)
            raise CounterhandError(
                Notice("holds_products", "import_as", name=file.name, format=format_name, kind="products")
            )
        tables[found.platform][found.format.role].append((file, found.table))
    for role, flagged in (("transactions", transactions), ("products", products)):
        for file in reversed(flagged):
            if not (found := recognise(file)) or found.format.role != role:
                raise _wrong_export(file, found.format if found else None, role)
            if not tables[found.platform]["orders"] or (
                role == "products" and not found.format.is_for_orders
            ):
                raise CounterhandError(Notice("only_with_shopify_orders"))
            tables[found.platform][found.format.role].insert(0, (file, found.table))
    for platform in sorted(tables, key=lambda each: (not each.linking, each.title)):
        assert platform.order_readers
        yield from platform.order_readers(tables[platform], context, has_orders)
    for file in files if source.columns else ():
        yield partial(sheet.stage, file, source.columns, context)


def _wrong_export(file: SourceFile, known: Format | None, wanted: str) -> CounterhandError:
    name, role = (with_article(known.name), known.role) if known else ("in no known format", "")
    remedy = "pass_apart" if role in ("transactions", "products") else ""
    return CounterhandError(
        Notice("wrong_export", remedy, name=file.name, format=name, kind=wanted, role=role)
    )
