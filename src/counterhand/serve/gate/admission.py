"""What happens around every call: its caller is identified and rate-limited, and it is audited."""

import logging
import random
import time
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Any, NamedTuple

from mcp import MCPError

from counterhand.core.errors import RequestError, UnavailableError
from counterhand.serve.gate.audit import AuditLog, AuditRecord, masked
from counterhand.serve.gate.callers import Caller
from counterhand.serve.gate.current_call import ActiveCall, current_call
from counterhand.serve.gate.errors import RefusedError, ServerFailedError
from counterhand.serve.gate.limits import RateLimits
from counterhand.serve.gate.telemetry import CallMetrics, trace_ids
from counterhand.snapshots.watcher import SnapshotSource

logger = logging.getLogger(__name__)


class CallRequest(NamedTuple):
    method: str
    # The tool, prompt or resource.
    name: str
    arguments: Mapping[str, Any] = {}
    # The arguments that the tool or prompt has.
    known: Collection[str] = ()
    is_write: bool = False


class Admission:
    def __init__(
        self,
        server: str,
        audit: AuditLog,
        local_caller: str,
        limits: RateLimits,
        watcher: SnapshotSource[Any],
        identifiers: Collection[str],
        metrics: CallMetrics | None,
    ) -> None:
        self._server = server
        self._audit = audit
        self._local_caller = local_caller
        self._limits = limits
        self._watcher = watcher
        self._identifiers = identifiers
        self._metrics = metrics

    @asynccontextmanager
    async def admitted(
        self, request: CallRequest, caller: Caller, meta: Mapping[str, Any] | None = None
    ) -> AsyncIterator[AuditRecord]:
        """Rate-limit a call and write its audit record. Only `RequestError` and `MCPError` propagate."""
        started = time.perf_counter()
        record = self._new_record(request, caller, meta)
        token = current_call.set(ActiveCall(caller, record))
        try:
            await self._limits.admit(caller.key, is_write=request.is_write)
            yield record
            record.outcome = "ok" if record.outcome == "cancelled" else record.outcome
        except RefusedError as refusal:
            record.decision, record.outcome = refusal.code, "refused"
            raise
        except UnavailableError:
            record.outcome = "failed"
            raise
        except (RequestError, MCPError):
            record.outcome = "error"
            raise
        except Exception as error:
            record.outcome = "failed"
            logger.error(
                "Call %s failed: %s: %s", record.correlation_id, type(error).__name__, masked(str(error))
            )
            raise ServerFailedError(record.correlation_id) from None
        finally:
            current_call.reset(token)
            if not record.snapshot_revision and (served := self._watcher.current_if_any()):
                record.snapshot_revision = served[0].revision
            were_found = request.method == "tools/call" and record.outcome == "ok"
            record.describe_arguments(
                request.arguments, request.known, self._identifiers if were_found else ()
            )
            record.latency_ms = round((time.perf_counter() - started) * 1000, 3)
            self._audit.write(record)
            if self._metrics:
                self._metrics.count(record)

    def _new_record(
        self, request: CallRequest, caller: Caller, meta: Mapping[str, Any] | None
    ) -> AuditRecord:
        trace_id, parent_span_id, span_id = trace_ids(meta)
        return AuditRecord(
            datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            random.randbytes(8).hex(),
            trace_id,
            self._server,
            request.method,
            masked(request.name),
            caller.name or self._local_caller,
            parent_span_id=parent_span_id,
            span_id=span_id,
            is_write=request.is_write,
        )
