"""The shop as the console sees it: its settings, and its servers, which are called through the gate."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

import anyio
from mcp import Client
from mcp.client import advertise
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID

from counterhand.core.errors import CounterhandError
from counterhand.ingest.pipeline.order_history import repair_orders
from counterhand.owner.console.jobs import Job, Jobs, Task
from counterhand.owner.console.pending import PendingUpload
from counterhand.owner.console.questions import Questions
from counterhand.owner.console.served import KINDS
from counterhand.owner.own_calls import Result, call, owners_access
from counterhand.serve import services
from counterhand.serve.gate.server import GatedServer
from counterhand.serve.orders import server as orders
from counterhand.serve.storefront import server as storefront
from counterhand.settings.loading import FILE_NAME, Settings, load_settings
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.checksums import damaged_files, file_stats
from counterhand.snapshots.manifest import SnapshotKind, is_published, served_manifest
from counterhand.snapshots.orders.naming import has_other_names
from counterhand.snapshots.orders.storage import ORDERS
from counterhand.snapshots.watcher import Watcher

# Each page of a list repeats its query, so a download reads few and long ones.
MOST_ROWS = 20_000
_SECONDS_BETWEEN_LOOKS = 0.05

logger = logging.getLogger(__name__)


class Shop:
    def __init__(self, home: Path) -> None:
        self.home, self.jobs, self.questions = home, Jobs(home), Questions(home)
        # The rounds that the clock starts, of which the owner sees only the result in Health.
        self.rounds = Jobs(home)
        self.pending: PendingUpload | None = None
        # The address that was last tried for each platform, for a second try.
        self.tried_addresses: dict[str, str] = {}
        self._load()

    def follow_settings(self) -> None:
        """Raises if the file has changed and cannot be read. The last settings then stay."""
        if self._stats() != self._loaded_stats:
            self._load()

    def repair_orders(self) -> None:
        """Build the orders snapshot again if it is lost, damaged or behind the owner's names for things.

        Checking that takes next to no time.
        """
        served = served_manifest(self.home, ORDERS)
        is_whole = served and not damaged_files(ORDERS.root(self.home) / served.folder, served.files)
        if (
            self.jobs.running
            or self.rounds.running
            or (is_whole and not has_other_names(self.home, self.settings))
        ):
            return
        try:
            repair_orders(self.home, self.settings)
        except CounterhandError as error:
            # Set up must still open, since a new import is one of the cures.
            logger.warning("%s", error)

    def has(self, kind: SnapshotKind) -> bool:
        return is_published(self.home, kind)

    @property
    def served(self) -> set[str]:
        return {name for name, kind in KINDS.items() if self.has(kind)}

    def catalog(self) -> CatalogReader | None:
        served = self._catalogs.current_if_any()
        return served[1] if served else None

    async def start(self, job: Job, task: Task, on_end: Callable[[Job], None] = lambda _: None) -> None:
        await self.make_way()
        self.jobs.start(job, task, on_end)

    async def make_way(self) -> None:
        """The owner's own change goes before a round of the clock, which loses nothing by being stopped."""
        self.jobs.refuse_if_running()
        self.rounds.cancel()
        while self.rounds.running:
            await anyio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def services(self, tool: str, **arguments: object) -> Result:
        """That server has the store pages too."""
        return await call(self._services, tool, **arguments)

    async def orders(self, tool: str, **arguments: object) -> Result:
        """Raises `RequestError` with what the tool said."""
        return await call(self._orders, tool, **arguments)

    def storefront(self) -> Client:
        """A client that shows cards, for a shopper who has not signed in."""
        return Client(self._storefront, extensions=[advertise(EXTENSION_ID, {"mimeTypes": [APP_MIME_TYPE]})])

    def _stats(self) -> object:
        return file_stats([str(self.home / FILE_NAME)])

    def _load(self) -> None:
        stats = self._stats()
        self.settings: Settings = load_settings(self.home)
        access = owners_access()
        self._orders: GatedServer = orders.create_server(
            self.home, self.settings, access=access, most_rows=MOST_ROWS
        )
        self._storefront: GatedServer = storefront.create_server(self.home, self.settings, access=access)
        self._services: GatedServer = services.create_server(self.home, self.settings, access=access)
        self._catalogs = Watcher(self.home, CATALOG, partial(CatalogReader, settings=self.settings.catalog))
        self._loaded_stats = stats
