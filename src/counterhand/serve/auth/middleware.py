"""Middleware that checks an MCP request's token and scopes and identifies its caller, before the SDK runs."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mcp.server.auth.middleware.auth_context import AuthContextMiddleware
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Send
from starlette.types import Scope as AsgiScope

from counterhand.serve.auth.callers import CallerResolver
from counterhand.serve.auth.scopes import scope_names
from counterhand.serve.auth.tokens import BadTokenError, IssuerDownError, TokenVerifier
from counterhand.serve.gate.callers import Caller, Scope
from counterhand.serve.gate.errors import RateLimitedError
from counterhand.serve.gate.limits import RateLimits
from counterhand.serve.gate.server import GatedServer
from counterhand.settings.loading import Settings

_CALLER = "counterhand.caller"
_MAX_FIRST_REQUEST_BYTES = 16 * 1024
# A refused request's method is written to the audit log only if it is one of these.
_AUDITED_METHODS = (
    "initialize",
    "server/discover",
    "tools/list",
    "tools/call",
    "resources/read",
    "prompts/get",
)


def caller_of(request: Request) -> Caller:
    caller: Caller = request.scope[_CALLER]
    return caller


@dataclass(frozen=True)
class HttpRefusal:
    status: int
    error: str
    description: str
    headers: dict[str, str]


@dataclass(frozen=True)
class _RequestSummary:
    """Parsed to choose the HTTP status and audit a refusal. The gate checks scopes other than READ again."""

    request_id: int | str | None = None
    method: str = ""
    tool: str = ""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    # ChatGPT starts a sign-in from a challenge in the tool's result, where other hosts need a 401.
    wants_challenge_in_result: bool = False

    @classmethod
    def of(cls, body: bytes) -> "_RequestSummary":
        try:
            message = json.loads(body)
            params = message["params"] if message["method"] == "tools/call" else {}
            request_id = message.get("id") if isinstance(message.get("id"), int | str) else None
            is_openai = any(key.startswith("openai/") for key in params.get("_meta") or ())
            method = message["method"] if message["method"] in _AUDITED_METHODS else ""
            arguments = params["arguments"] if isinstance(params.get("arguments"), dict) else {}
            return cls(request_id, method, str(params.get("name", "")), arguments, is_openai)
        except (ValueError, RecursionError, AttributeError, KeyError, TypeError):
            return cls()


class AuthMiddleware:
    def __init__(
        self,
        app: ASGIApp,
        metadata_url: str,
        settings: Settings,
        verifier: TokenVerifier | None,
        callers: CallerResolver,
        limits: RateLimits,
        server: GatedServer,
        *,
        keeps_sessions: bool,
    ) -> None:
        self._keeps_sessions = keeps_sessions
        self._app = AuthContextMiddleware(app)
        self._metadata_url = metadata_url
        self._auth = settings.auth
        self._is_public = settings.http.public_browsing
        self._verifier = verifier
        self._callers = callers
        self._limits = limits
        self._server = server
        used = {Scope.READ, *server.tool_scopes.values()}
        self.scopes = [name for scope, name in scope_names(self._auth).items() if name and scope in used]
        self._scope_challenges = {
            scope: self._challenge_header("insufficient_scope", f"{scope.capitalize()} need their scope")
            for scope in used
        }

    async def __call__(self, scope: AsgiScope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        unread: list[Message] = [{"type": "http.request", "body": await request.body()}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        body = unread[0]["body"]
        summary = _RequestSummary.of(body)
        refusal = await self._admit(request, summary) or await self._limit_sessions(request, len(body))
        await (self._reply(refusal, summary.request_id) if refusal else self._app)(scope, replay, send)

    def _reply(self, refusal: HttpRefusal, request_id: int | str | None) -> Response:
        body = {"error": refusal.error, "error_description": refusal.description}
        return JSONResponse(body, refusal.status, refusal.headers)

    async def _admit(self, request: Request, summary: _RequestSummary) -> HttpRefusal | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        needed = self._server.tool_scopes.get(summary.tool, Scope.READ)
        # Whether the call may reach the gate without the needed scope.
        is_scope_optional = self._is_public if needed is Scope.READ else summary.wants_challenge_in_result
        if self._verifier and scheme.lower() == "bearer":
            try:
                claims = await self._verifier.claims_of(token := token.strip())
            except BadTokenError as error:
                refusal = self._challenge(401, "invalid_token", str(error))
                return await self._audited(refusal, "bad_token", self._stranger(request), summary)
            except IssuerDownError:
                return HttpRefusal(
                    503, "temporarily_unavailable", "Tokens cannot be checked just now", {"Retry-After": "5"}
                )
            caller = await self._callers.signed_in(token, claims, self._scope_challenges[needed])
            if not is_scope_optional and needed not in caller.scopes:
                name = scope_names(self._auth)[needed]
                refusal = self._challenge(403, "insufficient_scope", f"This needs the scope {name}")
                return await self._audited(refusal, "missing_scope", caller, summary)
            # The SDK binds a session to its first user, which would end a visitor's session at sign-in.
            if not (self._is_public and is_pre_2026(request)):
                request.scope["user"] = _user(claims)
        elif not self._is_public or (self._verifier and not is_scope_optional):
            refusal = self._challenge(401, "", "Sign in first")
            return await self._audited(refusal, "not_signed_in", self._stranger(request), summary)
        else:
            challenge = (
                self._challenge_header("invalid_token", f"Sign in to use {needed}") if self._verifier else ""
            )
            caller = self._callers.anonymous(request.client.host if request.client else "", challenge)
        request.scope[_CALLER] = caller
        return None

    def _stranger(self, request: Request) -> Caller:
        """Many shoppers share a host's address, so one's refusals must not use up the others' calls."""
        caller = self._callers.anonymous(request.client.host if request.client else "", "")
        return replace(caller, key=f"refused {caller.key}")

    async def _audited(
        self, refusal: HttpRefusal, decision: str, caller: Caller, summary: _RequestSummary
    ) -> HttpRefusal:
        try:
            await self._server.refuse(caller, summary.method, summary.tool, summary.arguments, decision)
        except RateLimitedError as error:
            return HttpRefusal(429, "rate_limited", str(error), {"Retry-After": str(error.seconds)})
        return refusal

    async def _limit_sessions(self, request: Request, size: int) -> HttpRefusal | None:
        """Detect a new session from the headers, as the SDK does, so no request body can evade the limit."""
        if request.method == "GET":
            # The server sends no unsolicited messages, and an open GET stream would delay every shutdown.
            return HttpRefusal(405, "method_not_allowed", "Use POST", {"Allow": "POST, DELETE"})
        if not self._keeps_sessions or not is_pre_2026(request) or "mcp-session-id" in request.headers:
            return None
        if size > _MAX_FIRST_REQUEST_BYTES:
            return HttpRefusal(413, "too_large", "A session's first request is kept, and may have 16 KiB", {})
        try:
            await self._limits.admit_session(caller_of(request).key)
        except RateLimitedError as error:
            return HttpRefusal(429, "rate_limited", str(error), {"Retry-After": "60"})
        return None

    def _challenge(self, status: int, error: str, description: str) -> HttpRefusal:
        return HttpRefusal(
            status,
            error or "unauthorized",
            description,
            {"WWW-Authenticate": self._challenge_header(error, description)},
        )

    def _challenge_header(self, error: str, description: str) -> str:
        """Build WWW-Authenticate. It lists every scope, because some hosts cannot sign in a second time."""
        parts = {"error": error, "error_description": error and description}
        parts |= {"resource_metadata": self._metadata_url, "scope": " ".join(self.scopes)}
        return "Bearer " + ", ".join(f'{name}="{value}"' for name, value in parts.items() if value)


def is_pre_2026(request: Request) -> bool:
    version = request.headers.get("mcp-protocol-version")
    return version is None or version in HANDSHAKE_PROTOCOL_VERSIONS


def _user(claims: dict[str, Any]) -> AuthenticatedUser:
    """The SDK binds sessions and confirmations to this user."""
    client = str(claims.get("client_id") or claims.get("azp") or "")
    return AuthenticatedUser(
        AccessToken(
            token="", client_id=client, scopes=[], subject=claims["sub"], claims={"iss": claims["iss"]}
        )
    )
