"""`import products`: read, keep what is published, write a snapshot."""

import gc
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from counterhand.core.errors import CounterhandError, TooFewItemsError
from counterhand.core.progress import Progress, no_progress
from counterhand.core.text import comma_list, with_article
from counterhand.ingest.catalog.listing import UNREADABLE, Listing
from counterhand.ingest.catalog.published_products import PublishedProducts, choose_currency, select_published
from counterhand.ingest.catalog.writer import write_catalog
from counterhand.ingest.formats.archives import open_sources
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.tables import note_how_read
from counterhand.ingest.pipeline.downloads import downloaded, web_client
from counterhand.ingest.pipeline.meaning import MeaningReport, add_meaning
from counterhand.ingest.pipeline.product_files import read_product_files
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.publish import new_snapshot
from counterhand.ingest.sources.database import products as shop_database
from counterhand.ingest.sources.database.reader import open_database
from counterhand.ingest.sources.shopify import inventory_csv
from counterhand.ingest.sources.shopify import products_csv as shopify_csv
from counterhand.ingest.sources.shopify import products_json as shopify_json
from counterhand.ingest.sources.shopify import products_jsonl as shopify_bulk
from counterhand.ingest.sources.square import items_csv as square
from counterhand.ingest.sources.squarespace import products_csv as squarespace
from counterhand.ingest.sources.woocommerce import products_csv as woocommerce_csv
from counterhand.settings.loading import Settings
from counterhand.snapshots.catalog.model import Cart, StockStatus
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.watcher import Watcher

_LINKED_BY_SHOP_URL = (
    shopify_csv.NAME,
    shopify_json.NAME,
    shopify_bulk.NAME,
    woocommerce_csv.NAME,
    squarespace.NAME,
)


@dataclass(frozen=True)
class CatalogReport:
    format: str
    currency: str
    revision: str
    products: int
    statuses: Counter[StockStatus]
    hidden: Counter[str]
    unsearchable: int
    # Whether setting shop.url would give the products their links.
    needs_shop_url: bool
    # Why there will be no cart links, and what would give them. Blank if there will be.
    cart_advice: str
    meaning: MeaningReport
    notes: Notes

    @property
    def variants(self) -> int:
        return self.statuses.total()


class _SourceProducts(NamedTuple):
    source_name: str
    data_as_of: datetime
    format: str
    listings: list[Listing]
    # The import's context, with the currency and time zone that a mapping may have set.
    context: ImportContext


def import_products(
    home: Path, source: Source, settings: Settings, progress: Progress = no_progress, *, at_least: int = 0
) -> CatalogReport:
    """Fewer products than `at_least` are refused."""
    source = downloaded(source, lambda: web_client(settings))
    context = source.context(settings, progress)
    with new_snapshot(home, CATALOG) as draft, _without_full_collections():
        if source.is_database():
            read = _read_database(source, context, draft.folder)
        else:
            read = _read_export(source, context)
        gc.collect()  # Reference cycles in a reader keep the whole file in memory.
        selection = _select(read.source_name, read.listings, settings, read.context)
        read.listings.clear()
        if len(selection.products) < at_least:
            raise TooFewItemsError(len(selection.products))
        _note_loss(home, len(selection.products), context.notes)
        try:
            revision = write_catalog(draft.folder, selection, settings.shop.language, progress)
            meaning = add_meaning(home, draft.folder, selection.products, settings, context.notes, progress)
        except (sqlite3.OperationalError, OSError, ValueError) as error:  # tantivy raises only ValueError.
            raise CounterhandError(f"The import cannot write to {home}. Is the disk full? {error}") from error
        draft.publish(revision, read.data_as_of)
    products = selection.products
    statuses = Counter(
        variant.status for product in products if not product.is_group for variant in product.variants
    )
    if statuses[StockStatus.UNKNOWN] and read.format == shopify_csv.NAME and not source.inventory_files:
        context.notes.about_file(
            "A shop with several locations exports its quantities separately, under Products > Inventory. "
            "Pass that file with --inventory."
        )
    return CatalogReport(
        format=read.format,
        currency=selection.currency,
        revision=revision,
        products=len(products),
        statuses=statuses,
        hidden=selection.hidden,
        unsearchable=sum(not product.is_searchable for product in products),
        needs_shop_url=read.format in _LINKED_BY_SHOP_URL and not any(product.url for product in products),
        cart_advice=_cart_advice(read.format, selection.cart),
        meaning=meaning,
        notes=context.notes,
    )


def _cart_advice(format_name: str, cart: Cart | None) -> str:
    if cart:
        return "" if cart.shop_url else "They need the shop's address: run `counterhand init --url ADDRESS`."
    if format_name == shopify_csv.NAME:
        return (
            "Shopify's export has no variant IDs. For those, import https://YOUR-SHOP/products.json, or "
            "run `counterhand link shopify`."
        )
    return (
        "They need the platform's IDs, which this source lacks. Shopify's /products.json has them, and so "
        "have WooCommerce's export, Store API and database."
    )


def _note_loss(home: Path, count: int, notes: Notes) -> None:
    served = Watcher(home, CATALOG, CatalogReader).current_if_any()
    if served and 2 * count < served[1].size:
        notes.about_file(
            f"An import replaces the whole catalog, which had {served[1].size:,} products and now has "
            f"{count:,}. If this file has only some, import all products."
        )


def _read_export(source: Source, context: ImportContext) -> _SourceProducts:
    if not source.download:
        files = open_sources(source.files, source.encoding, context.notes)
        name, data_as_of = comma_list((file.name for file in files), 3), files[0].modified_at
        format_name, listings = read_product_files(files, source.columns, context)
    elif source.mapping:
        raise CounterhandError("A mapping goes with a database, not a download.")
    else:
        name, data_as_of = source.download.host, source.download.fetched_at
        if (stated := source.download.currency) and context.currency not in ("", stated):
            context.notes.about_file(
                f"{name} states its prices in {stated}, so {context.currency} is not used."
            )
        context = replace(context, currency=stated or context.currency)
        format_name, listings = source.download.read(context)
    if source.locations and not source.inventory_files and format_name != square.NAME:
        raise CounterhandError(
            "--location names a location of an inventory export. Pass that with --inventory."
        )
    if source.inventory_files:
        if format_name not in (shopify_csv.NAME, shopify_json.NAME):
            raise CounterhandError(
                f"--inventory goes with Shopify's products, and {name} is {with_article(format_name)}."
            )
        files = open_sources(source.inventory_files, source.encoding, context.notes)
        inventory_csv.apply_inventory(files, listings, context)
        for file in files:
            note_how_read(file, context.notes)
            data_as_of = min(data_as_of, file.modified_at)
    return _SourceProducts(name, data_as_of, format_name, listings, context)


def _read_database(source: Source, context: ImportContext, scratch: Path) -> _SourceProducts:
    if source.inventory:
        raise CounterhandError("--inventory goes with Shopify's product export, not a database.")
    with open_database(
        source.location, source.mapping, ["products"], context, scratch=scratch, is_live=source.is_live
    ) as database:
        connection, listings = database.connection, shop_database.read(database)
        return _SourceProducts(
            connection.name, connection.data_as_of, shop_database.NAME, listings, database.context
        )


@contextmanager
def _without_full_collections() -> Iterator[None]:
    """An import keeps millions of objects alive, and takes 14% more CPU if the collector rescans them."""
    young, middle, _ = usual = gc.get_threshold()
    gc.set_threshold(young, middle, 10**9)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _select(
    file_name: str, listings: list[Listing], settings: Settings, context: ImportContext
) -> PublishedProducts:
    if not listings:
        problem = context.notes.first_row_problem()
        raise CounterhandError(
            f"{file_name} has no products{f' that can be read. {problem}' if problem else '.'}"
        )
    hidden = Counter(listing.hidden_because for listing in listings if listing.hidden_because)
    # If nothing would be published, report that instead of a missing currency.
    if hidden.total() < len(listings):
        currency = choose_currency(file_name, listings, context)
        selection = select_published(listings, currency, settings.catalog.low_stock_threshold, context)
        if selection.products:
            return selection
        hidden = selection.hidden
    reasons = "; ".join(f"{reason}: {count:,}" for reason, count in hidden.most_common())
    problem = context.notes.first_row_problem() if UNREADABLE in hidden else None
    raise CounterhandError(f"{file_name} has no published products ({reasons}). {problem or ''}".strip())
