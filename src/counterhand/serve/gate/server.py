"""A server whose every call passes the gate: identity, limits, arguments, the call, audit.

A tool gets all of this by being registered. It raises `RequestError` for what a model can correct.
"""

import json
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.extension import Extension
from mcp.server.lowlevel.helper_types import ReadResourceContents
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import (
    ResourceError,
    ToolError,
    UnexpectedResourceError,
    UnexpectedToolError,
)
from mcp.server.request_state import RequestStateSecurity
from mcp.types import (
    INTERNAL_ERROR,
    INVALID_PARAMS,
    CallToolResult,
    GetPromptResult,
    InputRequiredResult,
    TextContent,
    Tool,
    ToolAnnotations,
)
from pydantic import AnyUrl, ValidationError

from counterhand import __version__
from counterhand.core.errors import RequestError, UnavailableError, explain
from counterhand.core.notices import NOTICES_KEY, Notice, to_json
from counterhand.core.text import comma_list, quoted
from counterhand.serve.gate.admission import Admission, CallRequest
from counterhand.serve.gate.arguments import (
    BadArgumentsError,
    coerce_arguments,
    unknown_argument_warnings,
    with_synonyms,
)
from counterhand.serve.gate.audit import AuditLog, AuditRecord
from counterhand.serve.gate.callers import Caller, Scope, TransportConfig, scope_refusal
from counterhand.serve.gate.current_call import current_call, current_caller
from counterhand.serve.gate.errors import (
    RateLimitedError,
    ServerFailedError,
    SignInError,
    UnknownToolError,
)
from counterhand.serve.gate.limits import RateLimits
from counterhand.serve.gate.schemas import inlined, portable_input
from counterhand.serve.gate.telemetry import CallMetrics, with_spans, without_spans
from counterhand.settings.loading import Settings
from counterhand.snapshots.watcher import SnapshotSource

ERROR_CODE_KEY = "counterhand/error"

Function = TypeVar("Function", bound=Callable[..., Any])


class GatedServer(MCPServer[None]):
    def __init__(
        self,
        name: str,
        *,
        title: str,
        instructions: str,
        home: Path,
        settings: Settings,
        watcher: SnapshotSource[Any],
        access: TransportConfig | None = None,
        extensions: Sequence[Extension] = (),
        identifiers: Collection[str] = (),
        multiline: Collection[str] = (),
        synonyms: Sequence[Collection[str]] = (),
        emits_telemetry: bool = True,
    ) -> None:
        """`identifiers` are the arguments that a successful call has found in the snapshot. The audit log
        leaves them unmasked, because a numeric SKU looks like a phone number. `multiline` are the arguments
        whose line breaks and spacing are preserved. Each of `synonyms` is several names for one argument.
        If `emits_telemetry` is false, the server emits no spans or metrics, even if the process does."""
        access = access or TransportConfig(RateLimits(settings.limits))
        shared_key = RequestStateSecurity(keys=[access.state_key]) if access.state_key else None
        super().__init__(
            name,
            title=title,
            instructions=instructions,
            version=__version__,
            log_level=None,
            request_state_security=shared_key,
            extensions=extensions,
        )
        self.watcher = watcher
        self._access = access
        self._synonyms = synonyms
        self._multiline = multiline
        metrics = CallMetrics(name, watcher) if emits_telemetry else None
        audit = AuditLog(home, settings.audit, prints=access.prints_audit)
        self._admission = Admission(
            name, audit, settings.audit.caller, access.limits, watcher, identifiers, metrics
        )
        # Given the arguments of a call that needed a sign-in, so that it can add to the audit record.
        self.on_refused_tool: Callable[[Mapping[str, Any]], None] = lambda _: None
        self.middleware[:] = (with_spans if emits_telemetry else without_spans)(self.middleware)
        self.tool_scopes: dict[str, Scope] = {}
        self._conditions: dict[str, Callable[[], object]] = {}
        self._portable_tools: dict[str, Tool] = {}

    def read_tool(
        self,
        title: str,
        *,
        scope: Scope = Scope.READ,
        only_if: Callable[[], object] | None = None,
        meta: dict[str, Any] | None = None,
    ) -> Callable[[Function], Function]:
        """Register a tool that only looks things up. Its docstring is what the model reads."""
        return self._tool_decorator(
            title, scope, only_if, meta, read_only_hint=True, destructive_hint=False, open_world_hint=False
        )

    def write_tool(
        self, title: str, *, scope: Scope, removes: bool = False, sends: bool = False
    ) -> Callable[[Function], Function]:
        """Register a tool that changes what is stored, and that is safe to repeat."""
        return self._tool_decorator(
            title, scope, None, None, read_only_hint=False, destructive_hint=removes, open_world_hint=sends
        )

    def _tool_decorator(
        self,
        title: str,
        scope: Scope,
        only_if: Callable[[], object] | None,
        meta: dict[str, Any] | None,
        **hints: bool,
    ) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            annotations = ToolAnnotations(title=title, idempotent_hint=True, **hints)
            self.add_tool(function, title=title, annotations=annotations, meta=meta)
            self.tool_scopes[function.__name__] = scope
            if only_if:
                self._conditions[function.__name__] = only_if
            return function

        return register

    async def list_tools(self) -> list[Tool]:
        return [tool for name, tool in (await self._tools()).items() if self._is_offered(name)]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        tool = (await self._tools()).get(name) if self._is_offered(name) else None
        known = tool.input_schema["properties"] if tool else ()
        arguments = with_synonyms(arguments, known, self._synonyms)
        request = self._tool_request(name, tool, arguments)
        if context and context.request_state:
            # A call that carries the user's answer continues a write that was already counted.
            request = request._replace(is_write=False)
        try:
            async with self._admitted(request, context) as record:
                if not tool:
                    names = comma_list(tool.name for tool in await self.list_tools())
                    raise UnknownToolError(f"There is no tool named {quoted(name)}. The tools are: {names}.")
                if refusal := scope_refusal(self.tool_scopes.get(name, Scope.READ), current_caller()):
                    self.on_refused_tool(arguments)
                    raise refusal
                result = await self._run(tool, arguments, context)
                if isinstance(result, InputRequiredResult):
                    record.outcome = "asked"
                elif isinstance(content := result.structured_content, dict):
                    record.matched_count = content.get("matched_count", record.matched_count)
                    result.meta = current_call.get().result_meta or None
                    _add_warnings(result, unknown_argument_warnings(arguments, known))
                return result
        except RequestError as error:
            return self._failed(error, context)

    async def refuse(
        self, caller: Caller, method: str, name: str, arguments: Mapping[str, Any], decision: str
    ) -> None:
        """Count and audit a request that the transport turns away. Raises `RateLimitedError`."""
        tool = (await self._tools()).get(name) if method == "tools/call" else None
        request = self._tool_request(name if tool else "", tool, arguments)._replace(method=method)
        async with self._admission.admitted(request, caller) as record:
            record.decision, record.outcome = decision, "refused"
            if tool:
                self.on_refused_tool(arguments)

    async def read_resource(
        self, uri: AnyUrl | str, context: Context[None, Any] | None = None
    ) -> Iterable[ReadResourceContents] | InputRequiredResult:
        async with (
            _as_protocol_error({"uri": str(uri)}),
            self._admitted(CallRequest("resources/read", str(uri)), context),
        ):
            try:
                return await super().read_resource(uri, context)
            except UnexpectedResourceError as error:
                raise _root_cause(error) from None
            except ResourceError as error:
                raise RequestError(f"There is no resource {quoted(uri)}.") from error

    async def get_prompt(
        self, name: str, arguments: dict[str, Any] | None = None, context: Context[None, Any] | None = None
    ) -> GetPromptResult | InputRequiredResult:
        prompts = {prompt.name: prompt.arguments or [] for prompt in await self.list_prompts()}
        properties = {argument.name: {"type": "string"} for argument in prompts.get(name, [])}
        schema, given = {"properties": properties}, arguments or {}
        request = CallRequest("prompts/get", name, given, properties)
        async with _as_protocol_error(), self._admitted(request, context):
            if name not in prompts:
                raise UnknownToolError(f"There is no prompt named {quoted(name)}.")
            kept = coerce_arguments(given, schema)
            if missing := [each.name for each in prompts[name] if each.required and each.name not in kept]:
                raise BadArgumentsError(missing, schema, given)
            return await super().get_prompt(name, kept, context)

    async def _run(
        self, tool: Tool, arguments: dict[str, Any], context: Context[None, Any] | None
    ) -> CallToolResult | InputRequiredResult:
        for names in self._synonyms:
            if len(given := [name for name in names if name in arguments]) > 1:
                raise RequestError(f"`{given[0]}` and `{given[1]}` are one argument. Give only one of them.")
        kept = coerce_arguments(arguments, tool.input_schema, self._multiline)
        try:
            return await super().call_tool(tool.name, kept, context)
        except UnexpectedToolError as error:
            raise _root_cause(error) from None
        except ToolError as error:
            if not isinstance(error.__cause__, ValidationError):
                raise RequestError(str(error.__cause__)) from None
            raise self._bad_arguments(error.__cause__, tool, arguments) from None

    # A server for another protocol, such as UCP, overrides the next three methods.

    def _for_audit(
        self, arguments: Mapping[str, Any], known: Collection[str]
    ) -> tuple[Mapping[str, Any], Collection[str]]:
        return arguments, known

    def _bad_arguments(self, error: ValidationError, tool: Tool, given: Mapping[str, Any]) -> RequestError:
        return BadArgumentsError([str(each["loc"][0]) for each in error.errors()], tool.input_schema, given)

    def _failed(self, error: RequestError, context: Context[None, Any] | None) -> CallToolResult:
        meta: dict[str, Any] = {ERROR_CODE_KEY: error.code}
        if isinstance(notice := explain(error), Notice):
            meta[NOTICES_KEY] = [to_json(notice)]
        if isinstance(error, SignInError) and error.challenge:
            meta["mcp/www_authenticate"] = [error.challenge]
        return CallToolResult(content=[TextContent(type="text", text=str(error))], is_error=True, _meta=meta)

    def _admitted(
        self, request: CallRequest, context: Context[None, Any] | None
    ) -> AbstractAsyncContextManager[AuditRecord]:
        caller = self._access.identify(context.request_context.request if context else None)
        return self._admission.admitted(request, caller, context.request_context.meta if context else None)

    def _tool_request(self, name: str, tool: Tool | None, arguments: Mapping[str, Any]) -> CallRequest:
        is_write = tool is not None and not (tool.annotations and tool.annotations.read_only_hint)
        audited = self._for_audit(arguments, tool.input_schema["properties"] if tool else ())
        return CallRequest("tools/call", name, *audited, is_write)

    def _is_offered(self, name: str) -> bool:
        return name not in self._conditions or bool(self._conditions[name]())

    async def _tools(self) -> dict[str, Tool]:
        """Cached on first use, so all tools must be registered before the server runs."""
        if not self._portable_tools:
            self._portable_tools = {tool.name: _portable(tool) for tool in await super().list_tools()}
        return self._portable_tools


def _add_warnings(result: CallToolResult, warnings: list[str]) -> None:
    """UCP's results have no `warnings`, and its requests may hold extensions that we do not know."""
    if warnings and "warnings" in (content := result.structured_content):
        content["warnings"] = warnings + content["warnings"]
        result.content = [TextContent(type="text", text=json.dumps(content, indent=2, ensure_ascii=False))]


def _portable(tool: Tool) -> Tool:
    changes = {
        "description": " ".join((tool.description or "").split()),
        "input_schema": portable_input(tool.input_schema),
        "output_schema": tool.output_schema and inlined(tool.output_schema),
    }
    return tool.model_copy(update=changes)


def _root_cause(error: BaseException) -> BaseException:
    """Return the original exception from inside the SDK's wrappers."""
    while isinstance(error, ToolError | ResourceError) and error.__cause__:
        error = error.__cause__
    return error


@asynccontextmanager
async def _as_protocol_error(data: object = None) -> AsyncIterator[None]:
    """Resources and prompts have no error result, only JSON-RPC errors."""
    try:
        yield
    except RequestError as error:
        is_caller_error = not isinstance(error, RateLimitedError | ServerFailedError | UnavailableError)
        raise MCPError(INVALID_PARAMS if is_caller_error else INTERNAL_ERROR, str(error), data) from None
