"""`import products`: read, keep what is published, write a snapshot."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from counterhand.core.errors import CounterhandError, LossError, TooFewItemsError
from counterhand.core.garbage import rare_collections
from counterhand.core.notices import Notice
from counterhand.core.progress import Progress, no_progress
from counterhand.core.text import lookup_key
from counterhand.ingest.catalog.import_cache import ImportCache, load_import_cache, save_import_cache
from counterhand.ingest.catalog.listing import UNREADABLE
from counterhand.ingest.catalog.offer_updates import (
    offers_of_all,
    offers_of_some,
    revision_of,
    write_with_offers,
)
from counterhand.ingest.catalog.offers import choose_currency
from counterhand.ingest.catalog.selection import Selection
from counterhand.ingest.catalog.writer import write_catalog
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.pipeline.downloads import downloaded, web_client
from counterhand.ingest.pipeline.meaning import MeaningReport, add_meaning
from counterhand.ingest.pipeline.order_products import Catalog, catalog_of, give_to_orders
from counterhand.ingest.pipeline.platforms import format_named
from counterhand.ingest.pipeline.product_sources import read_changes, read_products
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.platform import Format
from counterhand.ingest.publish import intact_snapshot, new_snapshot
from counterhand.settings.loading import Settings
from counterhand.snapshots.catalog.model import Cart, StockStatus
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.watcher import Watcher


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
    # Whether the served snapshot's text and index were kept.
    only_offers_changed: bool
    # Whether there were orders, and they were given its stock and costs.
    has_reached_orders: bool

    @property
    def variants(self) -> int:
        return self.statuses.total()


class _Written(NamedTuple):
    format: str
    data_as_of: datetime
    last: ImportCache
    # The earlier snapshot, if this one has its text.
    same_text_as: Path | None


def import_products(
    home: Path, source: Source, settings: Settings, progress: Progress = no_progress, *, at_least: int = 0
) -> CatalogReport:
    """Fewer products than `at_least` are refused."""
    source = downloaded(source, lambda: web_client(settings))
    context = source.context(settings, progress)
    with new_snapshot(home, CATALOG) as draft, rare_collections():
        writer = _CatalogImport(home, draft.folder, source, settings, at_least)
        written = writer.from_changes(context) or writer.from_all(context)
        text = written.last.text
        with _explaining(home):
            publish = partial(draft.publish, revision := revision_of(draft.folder, text), written.data_as_of)
            meaning = add_meaning(
                home, CATALOG, draft.folder, text.products, written.same_text_as, settings, context, publish
            )
        publish()
        save_import_cache(home, draft.folder, writer.used_settings, written.last)
    has_reached_orders = bool(
        writer.for_orders and give_to_orders(home, settings, writer.for_orders, context.notes)
    )
    statuses = +Counter(written.last.statuses)
    known = format_named(written.format)
    if statuses[StockStatus.UNKNOWN] and known.stock_advice and not source.inventory_files:
        context.notes.about_file(known.stock_advice)
    return CatalogReport(
        format=written.format,
        currency=text.currency,
        revision=revision,
        products=text.products,
        statuses=statuses,
        hidden=Counter(text.hidden),
        unsearchable=text.unsearchable,
        needs_shop_url=known.links_by_shop_url and not text.has_urls,
        cart_advice=_cart_advice(known, text.cart),
        meaning=meaning,
        notes=context.notes,
        only_offers_changed=bool(written.same_text_as),
        has_reached_orders=has_reached_orders,
    )


class _CatalogImport:
    """Fills a new snapshot's folder, from the served one where only offers have changed."""

    def __init__(self, home: Path, folder: Path, source: Source, settings: Settings, at_least: int) -> None:
        self._home, self._folder, self._source, self._at_least = home, folder, source, at_least
        self._language, self._threshold = settings.shop.language, settings.catalog.low_stock_threshold
        self._private_tags = settings.catalog.private_tags
        self.used_settings = settings.shop.model_dump(), self._threshold, source.currency, self._private_tags
        self._changes = source.download.changes if source.download else None
        # A live shop and a database give the orders their products as the orders are read.
        self._gives_to_orders = not (self._changes or source.is_database())
        self.for_orders: Catalog | None = None
        self._served = intact_snapshot(home, CATALOG)
        self._last = load_import_cache(home, self._served, self.used_settings) if self._served else None

    def from_changes(self, context: ImportContext) -> _Written | None:
        """Read only a live shop's changed products. None means that this is not enough."""
        last, served, changes = self._last, self._served, self._changes
        if not (last and served and changes and last.bookmark and last.text.products >= self._at_least):
            return None
        if last.bookmark.series != changes.bookmark.series:
            return None
        # If all must be read after all, that gives these warnings again.
        notes = Notes()
        if not (read := read_changes(self._source, last.bookmark.change, replace(context, notes=notes))):
            return None
        currency = choose_currency(read.source_name, read.listings, read.context) or last.text.currency
        with _explaining(self._home), self._selection(currency) as changed:
            changed.add_all(read.listings, read.context)
            if (offers := offers_of_some(changed, last)) is None:
                return None
            statuses = write_with_offers(self._folder, served, offers)
        statuses.update(last.statuses)
        context.notes.unit = notes.unit
        context.notes.extend(notes)
        now = ImportCache(last.text, statuses, changes.bookmark, last.places)
        return _Written(read.format, read.data_as_of, now, served)

    def from_all(self, context: ImportContext) -> _Written:
        read = read_products(self._source, context, self._folder)
        format_name, data_as_of, same_text_as = read.format, read.data_as_of, None
        currency = choose_currency(read.source_name, read.listings, read.context) or ""
        with _explaining(self._home), self._selection(currency) as selection:
            selection.add_all(read.listings, read.context)
            _refuse_if_empty(read.source_name, selection, context.notes)
            self.for_orders = catalog_of(read, currency) if self._gives_to_orders else None
            del read  # Frees the listings.
            if selection.count < self._at_least:
                raise TooFewItemsError(selection.count)
            if self._served and self._last and (offers := offers_of_all(selection, self._last.text)):
                write_with_offers(self._folder, self._served, offers)
                text, same_text_as = self._last.text, self._served
            else:
                self._check_loss(selection, context.notes)
                text = write_catalog(self._folder, selection, self._language, context.progress)
        bookmark, places = (self._changes.bookmark, selection.places) if self._changes else (None, [])
        return _Written(
            format_name, data_as_of, ImportCache(text, selection.statuses, bookmark, places), same_text_as
        )

    def _selection(self, currency: str) -> "closing[Selection]":
        return closing(Selection(currency, self._threshold, self._private_tags, self._folder))

    def _check_loss(self, selection: Selection, notes: Notes) -> None:
        if not (served := Watcher(self._home, CATALOG, CatalogReader).current_if_any()):
            return
        had = served[1].size
        if self._source.refuses_loss and (lost := _lost_names(served[1], selection)):
            raise LossError(len(lost), had, lost)
        if 2 * selection.count < had:
            notes.about_file(
                f"An import replaces the whole catalog, which had {had:,} products and now has "
                f"{selection.count:,}. If this file has only some, import all products."
            )


def _lost_names(served: CatalogReader, selection: Selection) -> list[str]:
    """A product stays if its handle or its name does."""
    kept = {
        lookup_key(each) for _, text in selection.texts() for each in (text.handle, plain_line(text.name))
    }
    return [
        name
        for handle, name in served.names_by_handle().items()
        if lookup_key(handle) not in kept and lookup_key(name) not in kept
    ]


@contextmanager
def _explaining(home: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.OperationalError, OSError, ValueError) as error:  # tantivy raises only ValueError.
        raise CounterhandError(f"The import cannot write to {home}. Is the disk full? {error}") from error


def _cart_advice(known: Format, cart: Cart | None) -> str:
    if cart:
        return "" if cart.shop_url else Notice("no_cart_address", "set_address")
    return known.cart_advice or Notice("no_platform_ids")


def _refuse_if_empty(file_name: str, selection: Selection, notes: Notes) -> None:
    if not selection.listings:
        problem = notes.first_row_problem()
        raise CounterhandError(
            f"{file_name} has no products{f' that can be read. {problem}' if problem else '.'}"
        )
    if not selection.count:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in selection.hidden.most_common())
        problem = notes.first_row_problem() if UNREADABLE in selection.hidden else None
        raise CounterhandError(f"{file_name} has no published products ({reasons}). {problem or ''}".strip())
