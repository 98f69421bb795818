"""Following the snapshot of one kind while imports replace it."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from counterhand.core.errors import CounterhandError, UnavailableError
from counterhand.core.notices import Notice
from counterhand.core.text import comma_list
from counterhand.snapshots.checksums import FileStats, damaged_files, file_stats
from counterhand.snapshots.manifest import MANIFEST_FILE, Manifest, SnapshotKind, converted_snapshot

# A snapshot that does not open may be one that is still being copied in.
_TRY_AGAIN_SECONDS = 10

logger = logging.getLogger(__name__)

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class SnapshotSource(Protocol[T_co]):
    """Where a server gets the snapshot for a call."""

    def current(self) -> tuple[Manifest, T_co]:
        """Raises `UnavailableError` if there is none."""

    def current_if_any(self) -> tuple[Manifest, T_co] | None: ...


@dataclass
class _OpenSnapshot(Generic[T]):
    manifest_bytes: bytes
    manifest: Manifest
    snapshot: T
    paths: list[str]
    stats: FileStats

    def is_overwritten(self) -> bool:
        """Whether a file was changed. A deleted file does not count, since open handles still read it."""
        stats = file_stats(self.paths)
        return stats != self.stats and any(
            now not in (then, None) for now, then in zip(stats, self.stats, strict=True)
        )


class Watcher(Generic[T]):
    """Gives each call the newest snapshot that is intact and can be opened."""

    def __init__(self, home: Path, kind: SnapshotKind, open_folder: Callable[[Path, Manifest], T]) -> None:
        self._home, self._kind = home, kind
        self._root = kind.root(home)
        self._manifest_path = self._root / MANIFEST_FILE
        self._open_folder = open_folder
        self._served: _OpenSnapshot[T] | None = None
        self._refused, self._refused_until = b"", 0.0
        self._last_read: tuple[object, bytes] = None, b""

    def current(self) -> tuple[Manifest, T]:
        if found := self.current_if_any():
            return found
        state = "cannot be read" if self._refused else "has not been published yet"
        raise UnavailableError(
            Notice(
                "no_snapshot",
                "run_import",
                kind=self._kind.name,
                state=state,
                command=self._kind.cure(self._home),
            )
        )

    def current_if_any(self) -> tuple[Manifest, T] | None:
        if (served := self._served) and served.is_overwritten():
            self._served = served = None
        # A second import can remove a folder between our reading its name and opening it.
        while (manifest_bytes := self._read_manifest()) and not (
            served and served.manifest_bytes == manifest_bytes
        ):
            if manifest_bytes == self._refused and time.monotonic() < self._refused_until:
                break
            try:
                self._served = served = self._open(manifest_bytes)
            except Exception as error:
                if self._read_manifest() == manifest_bytes:
                    self._refuse(manifest_bytes, error)
        return (served.manifest, served.snapshot) if served else None

    def _refuse(self, manifest_bytes: bytes, error: Exception) -> None:
        if manifest_bytes != self._refused:
            logger.error(
                "The newest %s snapshot in %s cannot be opened: %s", self._kind.name, self._root, error
            )
        self._refused, self._refused_until = manifest_bytes, time.monotonic() + _TRY_AGAIN_SECONDS

    def _read_manifest(self) -> bytes:
        """Reread the manifest only if its stat changed, since this runs on every call."""
        try:
            status = self._manifest_path.stat()
            version = (status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size)
            if version != self._last_read[0]:
                self._last_read = version, self._manifest_path.read_bytes()
        except OSError:
            return b""
        return self._last_read[1]

    def _open(self, manifest_bytes: bytes) -> _OpenSnapshot[T]:
        manifest = Manifest.model_validate_json(manifest_bytes)
        if manifest.format_version > self._kind.format_version:
            raise CounterhandError("a newer Counterhand wrote it. Upgrade this one.")
        folder = self._root / manifest.folder
        if manifest.format_version < self._kind.format_version:
            folder, manifest = converted_snapshot(self._kind, manifest.folder)
        paths = [str(folder / name) for name in manifest.files]
        stats = file_stats(paths)
        if damaged := damaged_files(folder, manifest.files):
            raise CounterhandError(
                f"it is damaged in {comma_list(damaged, 3)}. Run: {self._kind.cure(self._home)}"
            )
        return _OpenSnapshot(manifest_bytes, manifest, self._open_folder(folder, manifest), paths, stats)
