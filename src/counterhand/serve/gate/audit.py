"""One JSON record per call, written to stderr and to a size-bounded log that several servers can share."""

import errno
import json
import logging
import os
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from counterhand.core.masking import mask_contacts
from counterhand.core.text import clean_line, shorten
from counterhand.settings.shop import AuditSettings

# The caller name that `verify` uses. It makes invalid calls on purpose, so reports exclude it.
VERIFY_CALLER = "verify"
# The owner's own searches are no shopper's demand, so reports exclude them too.
CONSOLE_CALLER = "console"

_LONGEST_VALUE = 300
_MAX_IGNORED_NAMES = 20
# ASCII only, so that a caller's text cannot inject line breaks or terminal escape sequences.
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)

logger = logging.getLogger(__name__)


@dataclass
class AuditRecord:
    time: str
    correlation_id: str
    trace_id: str
    server: str
    method: str
    # The tool, prompt or resource that was asked for.
    tool: str
    caller: str
    arguments: dict[str, Any] = field(default_factory=dict)
    ignored_arguments: list[str] = field(default_factory=list)
    decision: str = "allowed"
    outcome: Literal["ok", "asked", "refused", "error", "failed", "cancelled"] = "cancelled"
    matched_count: int | None = None
    latency_ms: float = 0.0
    snapshot_revision: str | None = None
    # The caller's span ID, and this server's if traces are exported.
    parent_span_id: str | None = None
    span_id: str | None = None
    is_write: bool = False
    # References of the sold-out items that the caller asked about.
    sold_out: list[str] = field(default_factory=list)
    # The reference of a product that was asked for in a size that it does not have.
    lacks_size: str | None = None
    # Whether a search found products by meaning or pointed to a page, whatever `matched_count` is.
    is_answered: bool = False

    def describe_arguments(
        self, given: Mapping[str, Any], known: Collection[str], unmasked: Collection[str]
    ) -> None:
        """Record known arguments with contact details masked, and only the names of unknown ones."""
        self.arguments = {
            name: _bounded(str(value)) if name in unmasked else masked(value)
            for name, value in given.items()
            if name in known
        }
        self.ignored_arguments = [
            masked(name) for name in [n for n in given if n not in known][:_MAX_IGNORED_NAMES]
        ]


def _bounded(text: str) -> str:
    return shorten(clean_line(text), _LONGEST_VALUE)


def masked(value: object) -> Any:
    if isinstance(value, list | dict):
        return f"[{type(value).__name__}]"
    if isinstance(value, str):
        return _bounded(mask_contacts(clean_line(value[: 10 * _LONGEST_VALUE])))
    return "[number]" if isinstance(value, int | float) and not abs(value) < 1_000_000 else value


def log_files(home: Path) -> tuple[Path, Path]:
    """Return the older and the newer log file."""
    return home / "audit" / "audit.1.jsonl", home / "audit" / "audit.jsonl"


class AuditLog:
    """Two files of half the allowed size each: when the newer is full, it replaces the older."""

    def __init__(self, home: Path, settings: AuditSettings, *, prints: bool = True) -> None:
        self._prints = prints
        self._older, self._path = log_files(home)
        self._file_bytes = int(settings.max_megabytes * 1_000_000 / 2)
        self._is_failing = False

    def write(self, record: AuditRecord) -> None:
        line = _ENCODER.encode(vars(record)) + "\n"
        if self._prints or self._is_failing:
            with suppress(OSError):
                sys.stderr.write(line)
                sys.stderr.flush()
        try:
            self._append(line.encode())
        except OSError as error:
            if not self._is_failing:
                logger.error("The audit log cannot be written, so records go to stderr only: %s", error)
            self._is_failing = True
        else:
            self._is_failing = False

    def _append(self, line: bytes) -> None:
        try:
            if self._lacks_room(line):
                self._rotate(line)
        except FileNotFoundError:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Opened for each record, because another server may have rotated the file.
        descriptor = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            # A full disk may have left a partial line, so start a new line after a failed write.
            if os.write(descriptor, b"\n" + line if self._is_failing else line) < len(line):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        finally:
            os.close(descriptor)

    def _lacks_room(self, line: bytes) -> bool:
        return self._path.stat().st_size + len(line) > self._file_bytes

    def _rotate(self, line: bytes) -> None:
        from filelock import FileLock  # Imported here: it is rarely needed, and slows startup.

        # On Windows the rename fails while another server is appending. The next write tries again.
        with FileLock(self._path.with_suffix(".lock"), timeout=2, mode=0o600), suppress(PermissionError):
            if self._lacks_room(line):
                self._path.replace(self._older)
