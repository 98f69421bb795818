"""Dropped files that wait, in memory, for the owner to confirm their import."""

import secrets
from dataclasses import dataclass, field

from counterhand.ingest.pipeline.uploads import Upload

KEPT_SECONDS = 3600


@dataclass
class PendingUpload:
    files: list[Upload]
    notes: list[str]
    # A form names it, so that a stale tab cannot confirm other files.
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    # The form as it was last sent, for a second try.
    choices: dict[str, str] = field(default_factory=dict)
