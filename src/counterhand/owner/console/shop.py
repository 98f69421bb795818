"""The shop as the console sees it: its settings, and its servers, which are called through the gate."""

import logging
from pathlib import Path

from mcp import Client
from mcp.client import advertise
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID

from counterhand.core.errors import CounterhandError
from counterhand.ingest.pipeline.order_history import repair_orders
from counterhand.owner.console.jobs import Jobs
from counterhand.owner.console.pending import PendingUpload
from counterhand.owner.console.questions import Questions
from counterhand.owner.own_calls import Result, call, owners_access
from counterhand.serve.gate.server import GatedServer
from counterhand.serve.orders import server as orders
from counterhand.serve.storefront import server as storefront
from counterhand.settings.loading import FILE_NAME, Settings, load_settings
from counterhand.snapshots.checksums import damaged_files, file_stats
from counterhand.snapshots.manifest import SnapshotKind, is_published, served_manifest
from counterhand.snapshots.orders.naming import has_other_names
from counterhand.snapshots.orders.storage import ORDERS

logger = logging.getLogger(__name__)


class Shop:
    def __init__(self, home: Path) -> None:
        self.home, self.jobs, self.questions = home, Jobs(home), Questions(home)
        self.pending: PendingUpload | None = None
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
        if self.jobs.running or (is_whole and not has_other_names(self.home, self.settings)):
            return
        try:
            repair_orders(self.home, self.settings)
        except CounterhandError as error:
            # Set up must still open, since a new import is one of the cures.
            logger.warning("%s", error)

    def has(self, kind: SnapshotKind) -> bool:
        return is_published(self.home, kind)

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
        self._orders: GatedServer = orders.create_server(self.home, self.settings, access=access)
        self._storefront: GatedServer = storefront.create_server(self.home, self.settings, access=access)
        self._loaded_stats = stats
