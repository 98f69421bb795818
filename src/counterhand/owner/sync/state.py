"""The snapshots that sync last published, and their input hashes. If lost, each source is imported again."""

from datetime import datetime
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from counterhand.core.private_files import write_private


def sync_folder(home: Path) -> Path:
    return home / "sync"


class LastImport(BaseModel):
    fingerprint: str
    folder: str
    # Of the source without the settings.
    source_fingerprint: str = ""


class Peak(BaseModel):
    """The most items that a source has had lately, against which a loss is measured."""

    count: int
    reached_at: float
    # The snapshot that sync published last. Any other was imported by the owner, and starts a new peak.
    folder: str


class LastStep(BaseModel):
    time: datetime
    state: str
    # As the console shows it.
    message: str


class SyncState(BaseModel):
    published: dict[str, LastImport] = {}
    peaks: dict[str, Peak] = {}
    # Maps a URL's hash to the Unix time at which its server's Retry-After ends.
    not_before: dict[str, float] = {}
    # By the step's name, what the last round did.
    last_steps: dict[str, LastStep] = {}

    @classmethod
    def load(cls, home: Path) -> Self:
        try:
            return cls.model_validate_json((sync_folder(home) / "memory.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return cls()

    def save(self, home: Path) -> None:
        write_private(sync_folder(home) / "memory.json", self.model_dump_json().encode())
