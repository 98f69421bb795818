"""Trace context and metrics, through OpenTelemetry's API. Nothing is exported until `start_exporting`."""

import random
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from mcp.server import ServerRequestContext
from mcp.server.context import CallNext, HandlerResult, ServerMiddleware
from opentelemetry import metrics, trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from counterhand.serve.gate.audit import AuditRecord
from counterhand.snapshots.watcher import SnapshotSource

Middleware = ServerMiddleware[Any]

_PROPAGATOR = TraceContextTextMapPropagator()
_SECONDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30)


def trace_ids(meta: Mapping[str, Any] | None) -> tuple[str, str | None, str | None]:
    """The IDs of the trace, of the caller's span, and of our own span if it is recorded."""
    header = (meta or {}).get("traceparent")
    caller_span = (
        trace.get_current_span(_PROPAGATOR.extract({"traceparent": str(header)}))
        if header
        else trace.INVALID_SPAN
    )
    given, span = caller_span.get_span_context(), trace.get_current_span()
    parent = trace.format_span_id(given.span_id) if given.is_valid else None
    if not span.is_recording():
        return (
            trace.format_trace_id(given.trace_id) if given.is_valid else random.randbytes(16).hex(),
            parent,
            None,
        )
    own_context = span.get_span_context()
    return trace.format_trace_id(own_context.trace_id), parent, trace.format_span_id(own_context.span_id)


async def _adopt_trace_header(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    """MCP carries the context in `_meta`, while an instrumented HTTP client or proxy sends a header."""
    header = ctx.request.headers.get("traceparent") if ctx.request else None
    if header and "traceparent" not in (ctx.meta or {}):
        ctx = ctx.with_meta({"traceparent": header})
    return await call_next(ctx)


def with_spans(middleware: Iterable[Middleware]) -> list[Middleware]:
    """Make the SDK's spans only once the process has a tracer to record them."""

    def if_recorded(spans: Middleware) -> Middleware:
        async def trace_call(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
            has_no_tracer = isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider)
            return await (call_next(ctx) if has_no_tracer else spans(ctx, call_next))

        return trace_call

    return [_adopt_trace_header, *(if_recorded(each) if _makes_spans(each) else each for each in middleware)]


def without_spans(middleware: Iterable[Middleware]) -> list[Middleware]:
    return [each for each in middleware if not _makes_spans(each)]


def _makes_spans(middleware: Middleware) -> bool:
    """Matched by name, because the SDK does not export the class."""
    return type(middleware).__name__ == "OpenTelemetryMiddleware"


class CallMetrics:
    """Attributes contain no caller input, so callers cannot leak data or inflate cardinality with them."""

    def __init__(self, server: str, watcher: SnapshotSource[Any]) -> None:
        self._server = server
        meter = metrics.get_meter("counterhand")
        self._durations = meter.create_histogram(
            "counterhand.call.duration",
            "s",
            "Calls that passed the gate.",
            explicit_bucket_boundaries_advisory=_SECONDS,
        )
        # The meter lives as long as the process, and must not keep a snapshot's files open.
        watcher_ref = weakref.ref(watcher)

        def ages(_: metrics.CallbackOptions) -> Iterator[metrics.Observation]:
            if (alive := watcher_ref()) and (served := alive.current_if_any()):
                age = time.time() - served[0].data_as_of.timestamp()
                yield metrics.Observation(age, {"counterhand.server": server})

        meter.create_observable_gauge("counterhand.data.age", [ages], "s", "Since data_as_of.")

    def count(self, record: AuditRecord) -> None:
        is_named = record.method == "tools/call" and record.decision not in ("unknown_tool", "rate_limited")
        attributes = {
            "counterhand.server": self._server,
            "mcp.method.name": record.method,
            "gen_ai.tool.name": record.tool if is_named else "",
            "counterhand.decision": record.decision,
            "counterhand.outcome": record.outcome,
        }
        self._durations.record(record.latency_ms / 1000, attributes)
