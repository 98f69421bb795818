"""A tool's access to the call in progress."""

from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from counterhand.core.notices import NOTICES_KEY, Notice, to_json
from counterhand.serve.gate.audit import AuditRecord
from counterhand.serve.gate.callers import Caller
from counterhand.snapshots.manifest import Manifest
from counterhand.snapshots.watcher import SnapshotSource

T = TypeVar("T")


@dataclass
class ActiveCall:
    caller: Caller
    record: AuditRecord
    # Sent as the result's `_meta`, which the host sees and the model does not.
    result_meta: dict[str, Any] = field(default_factory=dict)


current_call: ContextVar[ActiveCall] = ContextVar("call")


def current_caller() -> Caller:
    """Return the caller of this call. Tool arguments cannot affect it."""
    return current_call.get().caller


def current_audit_record() -> AuditRecord:
    """Return this call's audit record, so that a tool can add its own details."""
    return current_call.get().record


def current_snapshot(watcher: SnapshotSource[T]) -> tuple[Manifest, T]:
    """Return the current snapshot and audit its revision. Call it once, so one call sees one snapshot."""
    manifest, snapshot = watcher.current()
    current_audit_record().snapshot_revision = manifest.revision
    return manifest, snapshot


def told(messages: Iterable[str]) -> list[str]:
    """Return the sentences for a result's `warnings` or `data_gaps`. Their codes go into its `_meta`."""
    sentences = list(messages)
    if notices := [to_json(each) for each in sentences if isinstance(each, Notice)]:
        current_call.get().result_meta.setdefault(NOTICES_KEY, []).extend(notices)
    return sentences
