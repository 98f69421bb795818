"""Reading the listings of any source of products: files, a download, a live shop or a database."""

import gc
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import comma_list, with_article
from counterhand.ingest.catalog.listing import Listing
from counterhand.ingest.formats.archives import open_sources
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.tables import note_how_read
from counterhand.ingest.pipeline.platforms import format_named
from counterhand.ingest.pipeline.product_files import read_product_files
from counterhand.ingest.pipeline.source import Download, Source
from counterhand.ingest.sources.database import products as shop_database
from counterhand.ingest.sources.database.reader import open_database

# With fewer listings, what a reader leaves behind is not worth a collection of garbage.
_MANY_LISTINGS = 150_000


class SourceProducts(NamedTuple):
    source_name: str
    data_as_of: datetime
    format: str
    listings: Sequence[Listing]
    # The import's context, with the currency and time zone that a mapping may have set.
    context: ImportContext


def read_products(source: Source, context: ImportContext, scratch: Path) -> SourceProducts:
    read = _read_database(source, context, scratch) if source.is_database() else read_export(source, context)
    if len(read.listings) > _MANY_LISTINGS:
        gc.collect()  # Reference cycles in a reader keep the whole file in memory.
    return read


def read_changes(source: Source, after: int, context: ImportContext) -> SourceProducts | None:
    """Read the listings that a live shop changed after this change. None means that all must be read."""
    download = source.download
    if not download or not download.changes or source.mapping or source.locations or source.inventory_files:
        return None
    context = _in_stated_currency(download, context)
    found = download.changes.read_after(after, context)
    return SourceProducts(download.host, download.fetched_at, *found, context) if found else None


def _in_stated_currency(download: Download, context: ImportContext) -> ImportContext:
    if (stated := download.currency) and context.currency not in ("", stated):
        context.notes.about_file(
            f"{download.host} states its prices in {stated}, so {context.currency} is not used."
        )
    return replace(context, currency=stated or context.currency)


def read_export(source: Source, context: ImportContext) -> SourceProducts:
    if not source.download:
        files = open_sources(source.files, source.encoding, context.notes, source.tabs)
        name, data_as_of = comma_list((file.name for file in files), 3), files[0].modified_at
        format_name, listings = read_product_files(files, source.columns, context)
    elif source.mapping:
        raise CounterhandError("A mapping goes with a database, not a download.")
    else:
        name, data_as_of = source.download.host, source.download.fetched_at
        context = _in_stated_currency(source.download, context)
        format_name, listings = source.download.read(context)
    known = format_named(format_name)
    if source.locations and not source.inventory_files and not known.has_locations:
        raise CounterhandError(Notice("locations_need_inventory", "add_inventory"))
    if source.inventory_files:
        if not known.apply_inventory:
            raise CounterhandError(
                Notice("only_with_shopify_products", name=name, format=with_article(format_name))
            )
        files = open_sources(source.inventory_files, source.encoding, context.notes)
        listings = list(listings)
        known.apply_inventory(files, listings, context)
        for file in files:
            note_how_read(file, context.notes)
            data_as_of = min(data_as_of, file.modified_at)
    return SourceProducts(name, data_as_of, format_name, listings, context)


def _read_database(source: Source, context: ImportContext, scratch: Path) -> SourceProducts:
    if source.inventory:
        raise CounterhandError(Notice("only_with_shopify_products", name="this", format="a database"))
    with open_database(
        source.location, source.mapping, ["products"], context, scratch=scratch, is_live=source.is_live
    ) as database:
        database.check("refuse_products_if")
        connection, listings = database.connection, shop_database.read(database)
        return SourceProducts(
            connection.name, connection.data_as_of, shop_database.NAME, listings, database.context
        )
