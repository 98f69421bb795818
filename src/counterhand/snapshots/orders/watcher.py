"""Which snapshot the orders server answers from: the home's newest, or one that SHOP_DB_PATH names."""

import logging
import os
from collections.abc import Callable
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from counterhand.core.errors import CounterhandError, RequestError, UnavailableError
from counterhand.snapshots.manifest import Manifest, converted_snapshot, file_identity
from counterhand.snapshots.orders.reader import OrdersReader, format_version_of
from counterhand.snapshots.orders.storage import DATABASE_FILE, ORDERS
from counterhand.snapshots.watcher import SnapshotSource, Watcher

logger = logging.getLogger(__name__)

T = TypeVar("T")

_DEMO_ONLY = (
    "The orders snapshot is private, and this server was started with --demo-only. The owner can import a "
    "shop made by `counterhand generate --demo`, use a local model with `counterhand ask`, or let this "
    "host's model read real orders with `counterhand connect HOST orders --allow-cloud --write`."
)


def snapshot_path_from_environment() -> Path | None:
    named = os.environ.get("SHOP_DB_PATH")
    return Path(named).expanduser().absolute() if named else None


class OrdersWatcher(Generic[T]):
    """`prepare` builds the server's state for each snapshot, when it is first opened."""

    def __init__(
        self,
        home: Path,
        path: Path | None,
        zone: tzinfo,
        prepare: Callable[[OrdersReader], T],
        *,
        demo_only: bool,
        first_weekday: int = 0,
    ) -> None:
        read = partial(OrdersReader, zone=zone, first_weekday=first_weekday)

        def admit(reader: OrdersReader) -> T | None:
            if demo_only and reader.metadata.label != "demo":
                logger.warning("Refused %s: it is labelled %s.", reader.path, reader.metadata.label)
                return None
            logger.info("Opened %s read-only. It is labelled %s.", reader.path, reader.metadata.label)
            return prepare(reader)

        def open_served(folder: Path, manifest: Manifest) -> T | None:
            reader = read(folder / DATABASE_FILE)
            # A round that finds a live shop unchanged renews only the manifest.
            reader.metadata.data_as_of = max(reader.metadata.data_as_of, manifest.data_as_of)
            return admit(reader)

        self._snapshots: SnapshotSource[T | None] = (
            _FileWatcher(path, read, admit) if path else Watcher(home, ORDERS, open_served)
        )
        if (served := self._snapshots.current_if_any()) and served[1] is None:
            raise CounterhandError(_DEMO_ONLY)

    def current(self) -> tuple[Manifest, T]:
        manifest, snapshot = self._snapshots.current()
        if snapshot is None:
            raise RequestError(_DEMO_ONLY)
        return manifest, snapshot

    def current_if_any(self) -> tuple[Manifest, T] | None:
        served = self._snapshots.current_if_any()
        return (served[0], served[1]) if served and served[1] is not None else None


class _FileWatcher(Generic[T]):
    """Watches one file, which must open at startup. Reopens it if replaced, and keeps serving if removed."""

    def __init__(
        self, path: Path, read: Callable[[Path], OrdersReader], admit: Callable[[OrdersReader], T]
    ) -> None:
        self._path, self._read = path, read
        self._admit = admit
        self._seen = self._identity()
        self._served: tuple[Manifest, T] | None = self._open()

    def current(self) -> tuple[Manifest, T]:
        if served := self.current_if_any():
            return served
        raise UnavailableError(
            "The file that this server was given is no longer an orders snapshot. The owner has to "
            "put a copy of the home's snapshot there again."
        )

    def current_if_any(self) -> tuple[Manifest, T] | None:
        if (identity := self._identity()) not in (self._seen, None):
            # Drop the old connection first, since the file that it reads may have been overwritten in place.
            self._seen, self._served = identity, None
            try:
                self._served = self._open()
            except (CounterhandError, OSError) as error:
                logger.error("%s", error)
        return self._served

    def _identity(self) -> tuple[int, int, int] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    def _open(self) -> tuple[Manifest, T]:
        path = self._path
        if format_version_of(path) < ORDERS.format_version:
            path = converted_snapshot(ORDERS, file_identity(path))[0] / DATABASE_FILE
        reader = self._read(path)
        stamps = reader.metadata.model_dump(include={"revision", "snapshot_at", "data_as_of"})
        return Manifest.model_construct(
            format_version=ORDERS.format_version, folder="", **stamps
        ), self._admit(reader)
