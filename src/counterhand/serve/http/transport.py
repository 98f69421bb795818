"""The SDK's Streamable HTTP transport around one server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from counterhand.serve.auth.middleware import is_pre_2026
from counterhand.serve.gate.server import GatedServer

_IDLE_SESSION_SECONDS = 15 * 60
# Host and Origin are checked by `with_host_check`, for every route and before any token.
_UNCHECKED = TransportSecuritySettings(enable_dns_rebinding_protection=False)


class Transport:
    """Since 2026, a call is one request and one answer, so it skips the costly readiness for an event stream.

    An older client needs that stream to be asked for its user's consent, unless `json_only`.
    """

    def __init__(self, server: GatedServer, *, keeps_sessions: bool, json_only: bool = False) -> None:
        def manager(*, json_response: bool, stateless: bool) -> StreamableHTTPSessionManager:
            server.streamable_http_app(
                json_response=json_response,
                stateless_http=stateless,
                session_idle_timeout=_IDLE_SESSION_SECONDS,
                transport_security=_UNCHECKED,
            )
            return server.session_manager

        self._current = manager(json_response=True, stateless=True)
        self._older = manager(json_response=json_only, stateless=not keeps_sessions)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._current.run(), self._older.run():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        manager = self._older if is_pre_2026(Request(scope)) else self._current
        await manager.handle_request(scope, receive, send)
