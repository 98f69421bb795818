"""Immutable snapshots: published atomically by imports, picked up by running servers.

    snapshots/KIND/current.json    the manifest, which names the folder being served
    snapshots/KIND/FOLDER/         that snapshot's files

Publishing fills a new folder and then replaces the manifest. No file that a server holds open is
ever replaced, which Windows would refuse.
"""

import logging
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from pydantic import BaseModel, Field

from counterhand.core.errors import CounterhandError, RequestError

_MANIFEST = "current.json"
_WAIT_FOR_OTHER_IMPORT_SECONDS = 600

logger = logging.getLogger(__name__)

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True)
class Kind:
    name: str
    format_version: int
    command: str

    def root(self, home: Path) -> Path:
        return home / "snapshots" / self.name


class Manifest(BaseModel):
    format_version: int
    folder: str = Field(pattern=r"^[0-9a-f]+$")
    revision: str
    snapshot_at: datetime
    data_as_of: datetime


class Draft:
    """A folder to fill. Nothing in it is served before `publish`."""

    def __init__(self, kind: Kind, folder: Path) -> None:
        self._kind = kind
        self.folder = folder

    def publish(self, revision: str, data_as_of: datetime, snapshot_at: datetime | None = None) -> Manifest:
        manifest = Manifest(
            format_version=self._kind.format_version,
            folder=self.folder.name,
            revision=revision,
            snapshot_at=snapshot_at or datetime.now(UTC).replace(microsecond=0),
            data_as_of=data_as_of,
        )
        pending = self.folder / _MANIFEST
        pending.write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        for path in self.folder.rglob("*"):
            if path.is_file():
                path.chmod(0o600)
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
        _sync_folder(self.folder)
        _replace(pending, self.folder.parent / _MANIFEST)
        _sync_folder(self.folder.parent)
        return manifest


@contextmanager
def drafting(home: Path, kind: Kind) -> Iterator[Draft]:
    """Lend a new folder to one import at a time. Afterwards only the served folder is left."""
    from filelock import FileLock, Timeout  # Servers never take the lock, and start sooner without it.

    root = kind.root(home)
    for private in (home, root.parent, root):
        private.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with FileLock(root / "import.lock", timeout=_WAIT_FOR_OTHER_IMPORT_SECONDS, mode=0o600):
            folder = root / secrets.token_hex(8)
            folder.mkdir(mode=0o700)
            try:
                yield Draft(kind, folder)
            finally:
                _remove_unserved(root)
    except Timeout:
        raise CounterhandError(f"Another import of {kind.name} is still running in {home}.") from None


class Served(Protocol[T_co]):
    """Where a server gets the snapshot for a call."""

    def current(self) -> tuple[Manifest, T_co]:
        """Raises `RequestError` if there is none."""

    def current_if_any(self) -> tuple[Manifest, T_co] | None: ...


class Watcher(Generic[T]):
    """Gives each call the newest snapshot that opens."""

    def __init__(self, home: Path, kind: Kind, open_folder: Callable[[Path, Manifest], T]) -> None:
        self._kind = kind
        self._root = kind.root(home)
        self._manifest_path = self._root / _MANIFEST
        self._open_folder = open_folder
        self._served: tuple[bytes, Manifest, T] | None = None
        self._refused = b""
        self._last_read: tuple[object, bytes] = None, b""

    def current(self) -> tuple[Manifest, T]:
        if found := self.current_if_any():
            return found
        state = "cannot be read" if self._refused else "has not been published yet"
        raise RequestError(
            f"This shop's {self._kind.name} snapshot {state}, so no call can be answered from it. "
            f"The owner has to run: {self._kind.command}"
        )

    def current_if_any(self) -> tuple[Manifest, T] | None:
        # A second import can remove a folder between our reading its name and opening it.
        while (written := self._read_manifest()) not in (b"", self._refused):
            if self._served and self._served[0] == written:
                break
            try:
                self._served = (written, *self._open(written))
            except Exception as error:
                if self._read_manifest() == written:
                    self._refused = written
                    logger.error(
                        "The newest %s snapshot in %s cannot be opened: %s",
                        self._kind.name,
                        self._root,
                        error,
                    )
        return self._served[1:] if self._served else None

    def _read_manifest(self) -> bytes:
        """Every call asks, and looking at a file costs less than reading it."""
        try:
            status = self._manifest_path.stat()
            version = (status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size)
            if version != self._last_read[0]:
                self._last_read = version, self._manifest_path.read_bytes()
        except OSError:
            return b""
        return self._last_read[1]

    def _open(self, written: bytes) -> tuple[Manifest, T]:
        manifest = Manifest.model_validate_json(written)
        if manifest.format_version > self._kind.format_version:
            raise CounterhandError("a newer Counterhand wrote it. Upgrade this one.")
        return manifest, self._open_folder(self._root / manifest.folder, manifest)


def _remove_unserved(root: Path) -> None:
    """Remove replaced snapshots and what killed imports left.

    A server's open files outlive this on Unix. On Windows they stay until a later import.
    """
    try:
        served = Manifest.model_validate_json((root / _MANIFEST).read_bytes()).folder
    except (FileNotFoundError, ValueError):
        served = None
    for folder in root.iterdir():
        if folder.is_dir() and folder.name != served:
            shutil.rmtree(folder, ignore_errors=True)


def _replace(source: Path, target: Path) -> None:
    # Windows refuses while a server is reading the target, which takes microseconds.
    for _ in range(100):
        try:
            source.replace(target)
        except PermissionError:
            time.sleep(0.01)
        else:
            return
    source.replace(target)


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
