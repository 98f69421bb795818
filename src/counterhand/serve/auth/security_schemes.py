"""Telling ChatGPT which tools need a sign-in. It offers one only where `securitySchemes` say so."""

from collections.abc import Mapping
from typing import Any

from mcp.server import ServerRequestContext
from mcp.server.context import CallNext, HandlerResult

from counterhand.serve.auth.scopes import scope_names
from counterhand.serve.gate.callers import Scope
from counterhand.settings.loading import Settings


class SecuritySchemes:
    """Must be the outermost middleware, because the SDK's types drop fields that MCP does not define."""

    def __init__(self, settings: Settings, tool_scopes: Mapping[str, Scope]) -> None:
        self._settings = settings
        self._tool_scopes = tool_scopes

    async def __call__(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        result = await call_next(ctx)
        if ctx.method == "tools/list" and isinstance(result, dict):
            for tool in result["tools"]:
                tool["securitySchemes"] = schemes = self._schemes(self._tool_scopes[tool["name"]])
                # For clients that read only `_meta`.
                tool["_meta"] = tool.get("_meta", {}) | {"securitySchemes": schemes}
        return result

    def _schemes(self, needed: Scope) -> list[dict[str, Any]]:
        auth, is_public = self._settings.auth, self._settings.http.public_browsing
        if not auth.has_sign_in:
            return [{"type": "noauth"}]
        scopes = [name for scope, name in scope_names(auth).items() if name and scope in (Scope.READ, needed)]
        signed_in = {"type": "oauth2", "scopes": scopes}
        return [{"type": "noauth"}, signed_in] if is_public and needed is Scope.READ else [signed_in]
