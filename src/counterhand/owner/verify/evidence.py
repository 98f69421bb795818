"""The results of `verify`. They give a leak's location, never the leaked value."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from counterhand.core.private_files import write_private
from counterhand.core.text import clean_line, comma_list


class CheckResult(BaseModel):
    # A server's name, "home" or "live".
    subject: str
    name: str
    state: Literal["pass", "warn", "fail"]
    detail: str

    @classmethod
    def of(
        cls, subject: str, name: str, problems: Iterable[str], if_none: str, *, only_warn: bool = False
    ) -> Self:
        if not (found := list(dict.fromkeys(problems))):
            return cls(subject=subject, name=name, state="pass", detail=if_none)
        state: Literal["warn", "fail"] = "warn" if only_warn else "fail"
        return cls(subject=subject, name=name, state=state, detail=clean_line(comma_list(found, 5)))


class SnapshotEvidence(BaseModel):
    revision: str
    data_as_of: datetime
    # Hash of all the snapshot's files, taken before the servers were started.
    sha256: str


class Evidence(BaseModel):
    ok: bool
    time: datetime
    version: str
    home: str
    snapshots: dict[str, SnapshotEvidence]
    checks: list[CheckResult]


def evidence_path(home: Path) -> Path:
    return home / "verify" / "evidence.json"


def save_evidence(evidence: Evidence, path: Path) -> None:
    write_private(path, f"{evidence.model_dump_json(indent=2)}\n".encode())


def read_evidence(path: Path) -> Evidence | None:
    """None if there is none that can be read."""
    try:
        return Evidence.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        return None
