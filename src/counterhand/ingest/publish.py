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
from counterhand.snapshots.checksums import checksum_files, damaged_files
from counterhand.snapshots.manifest import (
    MANIFEST_FILE,
    Manifest,
    SnapshotKind,
    served_manifest,
)

_WAIT_FOR_OTHER_IMPORT_SECONDS = 600


class SnapshotDraft:
    """A folder to fill. Nothing in it is served before `publish`."""

    def __init__(self, kind: SnapshotKind, folder: Path) -> None:
        self._kind = kind
        self.folder = folder

    def publish(self, revision: str, data_as_of: datetime, snapshot_at: datetime | None = None) -> Manifest:
        return self.serve(self.seal(revision, data_as_of, snapshot_at))

    def seal(self, revision: str, data_as_of: datetime, snapshot_at: datetime | None = None) -> Manifest:
        """Return the manifest of the folder's files, once they are safely on the disk."""
        for path in self.folder.rglob("*"):
            path.chmod(0o600 if path.is_file() else 0o700)
            _sync(path)
        _sync(self.folder)
        return Manifest(
            format_version=self._kind.format_version,
            folder=self.folder.name,
            revision=revision,
            snapshot_at=snapshot_at or datetime.now(UTC).replace(microsecond=0),
            data_as_of=data_as_of,
            files=checksum_files(self.folder),
        )

    def serve(self, manifest: Manifest) -> Manifest:
        (pending := self.folder / MANIFEST_FILE).touch(mode=0o600)
        pending.write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        _sync(pending)
        replace_file(pending, self.folder.parent / MANIFEST_FILE)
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
    """Yield a new folder under the import lock. On exit, remove those that are not served."""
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


def _remove_unserved(home: Path, kind: SnapshotKind) -> None:
    """Remove replaced snapshots and the leftovers of killed imports.

    On Unix, a server can still read the files it has open. On Windows, they stay until a later import.
    """
    served = served_manifest(home, kind)
    for folder in kind.root(home).iterdir():
        if folder.is_dir() and not (served and folder.name == served.folder):
            shutil.rmtree(folder, ignore_errors=True)


# Windows refuses while a server is reading the target, which takes microseconds.
@tenacity.retry(
    retry=tenacity.retry_if_exception_type(PermissionError),
    wait=tenacity.wait_fixed(0.01),
    stop=tenacity.stop_after_attempt(100),
    reraise=True,
)
def replace_file(source: Path, target: Path) -> None:
    source.replace(target)
    _sync(target.parent)


def _sync(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on the disk. Windows cannot do that for a folder."""
    if path.is_file() or os.name == "posix":
        descriptor = os.open(path, os.O_RDWR if path.is_file() else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def renew(home: Path, kind: SnapshotKind, served: Manifest, data_as_of: datetime) -> None:
    """Record that the served snapshot's source was still the same at `data_as_of`."""
    with new_snapshot(home, kind) as draft:
        # The owner may have imported something else in the meantime.
        if served_manifest(home, kind) == served:
            draft.serve(served.model_copy(update={"data_as_of": data_as_of}))
