"""The results of `verify`. They give a leak's location, never the leaked value."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel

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
