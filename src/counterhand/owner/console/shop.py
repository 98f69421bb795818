"""The shop as the console sees it: its settings, and its servers, which are called through the gate."""

import logging
from pathlib import Path
from typing import Any

from mcp import Client
from mcp.client import advertise
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID
from mcp.types import CallToolResult

from counterhand.core.errors import CounterhandError, RequestError
from counterhand.ingest.pipeline.order_history import repair_orders
from counterhand.owner.console.jobs import Jobs
from counterhand.owner.console.pending import PendingUpload
from counterhand.owner.console.questions import Questions
from counterhand.owner.mcp_client import content_of, error_of
from counterhand.serve.gate.audit import CONSOLE_CALLER
from counterhand.serve.gate.callers import Caller, TransportConfig
from counterhand.serve.gate.limits import RateLimits
from counterhand.serve.gate.server import ERROR_CODE_KEY, GatedServer
from counterhand.serve.orders import server as orders
from counterhand.serve.storefront import server as storefront
from counterhand.settings.loading import FILE_NAME, Settings, load_settings
from counterhand.settings.shop import LimitsSettings
from counterhand.snapshots.checksums import damaged_files, file_stats
from counterhand.snapshots.manifest import SnapshotKind, is_published, served_manifest
from counterhand.snapshots.orders.storage import ORDERS

logger = logging.getLogger(__name__)

Result = dict[str, Any]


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
        """Build the orders snapshot again if it is lost or damaged. Checking that takes next to no time."""
        served = served_manifest(self.home, ORDERS)
        if self.jobs.running or (
            served and not damaged_files(ORDERS.root(self.home) / served.folder, served.files)
        ):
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
        result = await self._orders.call_tool(tool, _given(arguments))
        assert isinstance(result, CallToolResult), "No tool of the orders server asks a question."
        return fields_of(result)

    def storefront(self) -> Client:
        """A client that shows cards, for a shopper who has not signed in."""
        return Client(self._storefront, extensions=[advertise(EXTENSION_ID, {"mimeTypes": [APP_MIME_TYPE]})])

    def _stats(self) -> object:
        return file_stats([str(self.home / FILE_NAME)])

    def _load(self) -> None:
        stats = self._stats()
        self.settings: Settings = load_settings(self.home)
        unlimited = RateLimits(LimitsSettings(calls_per_minute=0, writes_per_minute=0))
        access = TransportConfig(unlimited, lambda _: Caller(CONSOLE_CALLER), prints_audit=False)
        self._orders: GatedServer = orders.create_server(self.home, self.settings, access=access)
        self._storefront: GatedServer = storefront.create_server(self.home, self.settings, access=access)
        self._loaded_stats = stats


def fields_of(result: CallToolResult) -> Result:
    if result.is_error:
        raise RequestError(error_of(result), code=(result.meta or {}).get(ERROR_CODE_KEY, ""))
    return content_of(result)


def _given(arguments: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in arguments.items() if value not in (None, "")}
