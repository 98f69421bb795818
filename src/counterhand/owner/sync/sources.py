"""The sources that a round refreshes, each with the import that publishes it."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from counterhand.ingest.fetch.cache import PageCache
from counterhand.ingest.fetch.client import RetryLaterError, WebClient
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.pipeline.configured import ConfiguredSources
from counterhand.ingest.pipeline.downloads import downloaded, web_client
from counterhand.ingest.pipeline.live.shops import LiveShops
from counterhand.ingest.pipeline.orders import import_orders
from counterhand.ingest.pipeline.pages import import_pages
from counterhand.ingest.pipeline.products import import_products
from counterhand.ingest.pipeline.services import import_services
from counterhand.ingest.pipeline.source import Source
from counterhand.owner.sync.state import SyncState, sync_folder
from counterhand.settings.loading import Settings
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.manifest import Manifest, SnapshotKind
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.storage import DATABASE_FILE, ORDERS
from counterhand.snapshots.pages.model import PAGES
from counterhand.snapshots.services.model import SERVICES


@dataclass(frozen=True)
class SyncedSource:
    noun: str
    kind: SnapshotKind
    # Finds the source, and downloads it if it is on the web.
    locate: Callable[[], Source]
    # Imports the source, given the minimum item count to accept. Returns the count and the warnings.
    publish: Callable[[Source, int], tuple[int, Notes]]
    # Counts the served snapshot's items. None disables the `sync.max_loss_percent` check.
    count_served: Callable[[Path, Manifest], int] | None = None

    @property
    def name(self) -> str:
        return f"{self.noun}s"


def synced_sources(
    home: Path, settings: Settings, state: SyncState, live: LiveShops, sleep: Callable[[float], None]
) -> Iterator[SyncedSource]:
    named, configured = settings.sources, ConfiguredSources(home, settings)

    def locate_products() -> Source:
        source = live.products(configured.products())
        return downloaded(source, lambda: _cached_web(home, settings, str(source.location), state, sleep))

    def products(source: Source, at_least: int) -> tuple[int, Notes]:
        report = import_products(home, source, settings, at_least=at_least)
        return report.products, report.notes

    def services(source: Source, _: int) -> tuple[int, Notes]:
        report = import_services(home, source, settings)
        return report.published, report.notes

    def pages(source: Source, _: int) -> tuple[int, Notes]:
        report = import_pages(home, source, live.pages, lambda: web_client(settings, sleep=sleep))
        return len(report.names), report.notes

    def orders(source: Source, at_least: int) -> tuple[int, Notes]:
        report = import_orders(home, source, settings, at_least=at_least)
        return report.orders, report.notes

    if named.products:
        yield SyncedSource(
            "product", CATALOG, locate_products, products, lambda *opened: CatalogReader(*opened).size
        )
    # Services and pages have no loss check: there are few, and the owner may well remove most of them.
    if named.services:
        yield SyncedSource("service", SERVICES, configured.services, services)
    if named.pages:
        yield SyncedSource("page", PAGES, configured.pages, pages)
    if named.orders:
        yield SyncedSource(
            "order",
            ORDERS,
            lambda: live.orders(configured.orders()),
            orders,
            lambda folder, _: OrdersReader(folder / DATABASE_FILE).size,
        )


@contextmanager
def _cached_web(
    home: Path, settings: Settings, address: str, state: SyncState, sleep: Callable[[float], None]
) -> Iterator[WebClient]:
    """Yield a client that caches pages between rounds and honours an earlier round's Retry-After."""
    key = hashlib.sha256(address.encode()).hexdigest()[:16]
    if (until := state.not_before.get(key, 0)) > time.time():
        raise RetryLaterError("The shop", until)
    cache = PageCache(sync_folder(home) / "pages")
    try:
        with web_client(settings, cache, sleep) as web:
            yield web
    except RetryLaterError as error:
        state.not_before = {key: error.until}
        raise
    cache.drop_unused()
