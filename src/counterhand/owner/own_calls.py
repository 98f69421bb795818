"""Calling a server in this process for the owner: through the gate, with no rate limit, as no assistant."""

from typing import Any

from mcp.types import CallToolResult

from counterhand.core.errors import RequestError
from counterhand.owner.mcp_client import content_of, error_of
from counterhand.serve.gate.audit import CONSOLE_CALLER
from counterhand.serve.gate.callers import Caller, TransportConfig
from counterhand.serve.gate.limits import RateLimits
from counterhand.serve.gate.server import ERROR_CODE_KEY, GatedServer
from counterhand.settings.shop import LimitsSettings

Result = dict[str, Any]


def owners_access() -> TransportConfig:
    unlimited = RateLimits(LimitsSettings(calls_per_minute=0, writes_per_minute=0))
    return TransportConfig(unlimited, lambda _: Caller(CONSOLE_CALLER), prints_audit=False)


async def call(server: GatedServer, tool: str, **arguments: object) -> Result:
    """Blank arguments are left out. Raises `RequestError` with what the tool said."""
    given = {name: value for name, value in arguments.items() if value not in (None, "", [])}
    result = await server.call_tool(tool, given)
    assert isinstance(result, CallToolResult), "Only a tool that writes asks a question."
    return fields_of(result)


def fields_of(result: CallToolResult) -> Result:
    if result.is_error:
        raise RequestError(error_of(result), code=(result.meta or {}).get(ERROR_CODE_KEY, ""))
    return content_of(result)
