"""Where snapshots are kept, and the manifest that names the one being served.

snapshots/KIND/current.json    the manifest
snapshots/KIND/FOLDER/         that snapshot's files
"""

import os
from dataclasses import dataclass
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, Field

from counterhand.core.errors import CounterhandError
from counterhand.snapshots.checksums import FileChecksum

MANIFEST_FILE = "current.json"
REBUILD_COMMAND = "counterhand import rebuild"
# The formats of the kinds that have had several. They stand here so that every command can check them.
FORMAT_VERSIONS = {"catalog": 4, "orders": 4}
# Names a temporary folder with a home for each old snapshot that could not be converted where it is.
CONVERTED_VARIABLE = "COUNTERHAND_CONVERTED"


@dataclass(frozen=True)
class SnapshotKind:
    name: str
    format_version: int
    command: str
    # The file in the home from which the snapshot can be built again, if there is one.
    history: str = ""

    def root(self, home: Path) -> Path:
        return home / "snapshots" / self.name

    def cure(self, home: Path) -> str:
        """Return the command that replaces a missing or damaged snapshot, and loses nothing."""
        return REBUILD_COMMAND if self.history and (home / self.history).exists() else self.command


class Manifest(BaseModel):
    format_version: int
    folder: str = Field(pattern=r"^[0-9a-f]+$")
    revision: str
    snapshot_at: AwareDatetime
    data_as_of: AwareDatetime
    files: dict[str, FileChecksum] = {}


def read_manifest(path: Path) -> Manifest | None:
    """Return None if the manifest is missing or invalid."""
    try:
        return Manifest.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None


def served_manifest(home: Path, kind: SnapshotKind) -> Manifest | None:
    return read_manifest(kind.root(home) / MANIFEST_FILE)


def is_published(home: Path, kind: SnapshotKind) -> bool:
    return (kind.root(home) / MANIFEST_FILE).exists()


def outdated_manifest(home: Path, kind_name: str) -> Manifest | None:
    """Return the served snapshot's manifest, if that is in an earlier format."""
    manifest = read_manifest(home / "snapshots" / kind_name / MANIFEST_FILE)
    return manifest if manifest and manifest.format_version < FORMAT_VERSIONS[kind_name] else None


def converted_home(name: str) -> Path | None:
    """`name` is an old snapshot's folder, or the `file_identity` of a copy of one."""
    folder = os.environ.get(CONVERTED_VARIABLE)
    return Path(folder, name) if folder and name and Path(folder, name).exists() else None


def converted_snapshot(kind: SnapshotKind, name: str) -> tuple[Path, Manifest]:
    """Return the folder and manifest that stand in for an old snapshot."""
    if not (home := converted_home(name)) or not (manifest := served_manifest(home, kind)):
        raise CounterhandError("An earlier release wrote it. Start this server again, to convert it.")
    return kind.root(home) / manifest.folder, manifest


def file_identity(path: Path) -> str:
    status = path.stat()
    return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}"
