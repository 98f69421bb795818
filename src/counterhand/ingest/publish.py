"""Publishing a snapshot atomically.

An import fills a new folder and then replaces the manifest. No file that a server holds open is
ever replaced, which Windows would refuse.
"""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import tenacity
from filelock import FileLock, Timeout

from counterhand.core.errors import CounterhandError
from counterhand.core.private_files import write_private
from counterhand.snapshots.checksums import checksum_files, damaged_files
from counterhand.snapshots.manifest import (
    MANIFEST_FILE,
    Manifest,
    SnapshotKind,
    read_manifest,
    served_manifest,
)

_WAIT_FOR_OTHER_IMPORT_SECONDS = 600
# The manifest of a replaced snapshot that the owner can go back to. No server reads it.
_KEPT_FILE = "kept.json"


class SnapshotDraft:
    """A folder to fill. Nothing in it is served before `publish`."""

    def __init__(self, kind: SnapshotKind, folder: Path) -> None:
        self._kind = kind
        self.folder = folder

    def publish(self, revision: str, data_as_of: datetime, snapshot_at: datetime | None = None) -> Manifest:
        return self.write_manifest(
            Manifest(
                format_version=self._kind.format_version,
                folder=self.folder.name,
                revision=revision,
                snapshot_at=snapshot_at or datetime.now(UTC).replace(microsecond=0),
                data_as_of=data_as_of,
                files=checksum_files(self.folder),
            )
        )

    def write_manifest(self, manifest: Manifest) -> Manifest:
        pending = self.folder / MANIFEST_FILE
        pending.write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        for path in self.folder.rglob("*"):
            path.chmod(0o600 if path.is_file() else 0o700)
            if path.is_file():
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
            else:
                _sync_folder(path)
        _sync_folder(self.folder)
        _replace(pending, self.folder.parent / MANIFEST_FILE)
        _sync_folder(self.folder.parent)
        return manifest


@contextmanager
def import_lock(home: Path, kind: SnapshotKind) -> Iterator[None]:
    """No snapshot of this kind is published or removed while it is held."""
    root = kind.root(home)
    for private in (home, root.parent, root):
        private.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with FileLock(root / "import.lock", timeout=_WAIT_FOR_OTHER_IMPORT_SECONDS, mode=0o600):
            yield
    except Timeout:
        raise CounterhandError(f"Another import of {kind.name} is still running in {home}.") from None


@contextmanager
def new_snapshot(home: Path, kind: SnapshotKind) -> Iterator[SnapshotDraft]:
    """Yield a new folder under the import lock. On exit, remove those neither served nor kept."""
    with import_lock(home, kind):
        folder = kind.root(home) / secrets.token_hex(8)
        folder.mkdir(mode=0o700)
        try:
            yield SnapshotDraft(kind, folder)
        finally:
            _remove_unserved(home, kind)


def withdraw(home: Path, kind: SnapshotKind) -> None:
    """Remove the snapshot, if there is one."""
    if kind.root(home).exists():
        with import_lock(home, kind):
            (kind.root(home) / MANIFEST_FILE).unlink(missing_ok=True)
            _remove_unserved(home, kind)


def intact_snapshot(home: Path, kind: SnapshotKind) -> Path | None:
    """Return the served snapshot's folder, if a new one can be built on it. The caller holds the lock."""
    served = served_manifest(home, kind)
    if not served or served.format_version != kind.format_version:
        return None
    folder = kind.root(home) / served.folder
    return None if damaged_files(folder, served.files, read_all=True) else folder


def folders_in_use(home: Path, kind: SnapshotKind) -> set[str]:
    """Return the names of the served snapshot's folder and the kept one's."""
    return {each.folder for each in (served_manifest(home, kind), kept_manifest(home, kind)) if each}


def _remove_unserved(home: Path, kind: SnapshotKind) -> None:
    """Remove replaced snapshots and the leftovers of killed imports.

    On Unix, a server can still read the files it has open. On Windows, they stay until a later import.
    """
    wanted = folders_in_use(home, kind)
    for folder in kind.root(home).iterdir():
        if folder.is_dir() and folder.name not in wanted:
            shutil.rmtree(folder, ignore_errors=True)


# Windows refuses while a server is reading the target, which takes microseconds.
@tenacity.retry(
    retry=tenacity.retry_if_exception_type(PermissionError),
    wait=tenacity.wait_fixed(0.01),
    stop=tenacity.stop_after_attempt(100),
    reraise=True,
)
def _replace(source: Path, target: Path) -> None:
    source.replace(target)


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def renew(home: Path, kind: SnapshotKind, served: Manifest, data_as_of: datetime) -> None:
    """Record that the served snapshot's source was still the same at `data_as_of`."""
    with new_snapshot(home, kind) as draft:
        # The owner may have imported something else in the meantime.
        if served_manifest(home, kind) == served:
            draft.write_manifest(served.model_copy(update={"data_as_of": data_as_of}))


def kept_manifest(home: Path, kind: SnapshotKind) -> Manifest | None:
    return read_manifest(kind.root(home) / _KEPT_FILE)


def keep_snapshot(home: Path, kind: SnapshotKind, manifest: Manifest | None) -> None:
    """Keep this snapshot when it is replaced, or with None, keep none. The caller holds the import lock."""
    if manifest:
        write_private(kind.root(home) / _KEPT_FILE, manifest.model_dump_json(indent=2).encode())
    else:
        (kind.root(home) / _KEPT_FILE).unlink(missing_ok=True)


def serve_kept(home: Path, kind: SnapshotKind) -> Manifest | None:
    """Swap the kept snapshot with the served one. None means that no intact one is kept."""
    with new_snapshot(home, kind) as draft:
        served, kept = served_manifest(home, kind), kept_manifest(home, kind)
        if (
            not kept
            or kept == served
            or damaged_files(kind.root(home) / kept.folder, kept.files, read_all=True)
        ):
            return None
        draft.write_manifest(kept)
        keep_snapshot(home, kind, served)
        return kept
