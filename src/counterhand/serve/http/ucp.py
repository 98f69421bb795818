"""UCP's routes: the shop's profile, and its tools behind the storefront's sign-in rules."""

import hashlib
import json

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

from counterhand.serve.auth.callers import CallerResolver
from counterhand.serve.auth.middleware import AuthMiddleware, HttpRefusal
from counterhand.serve.auth.tokens import TokenVerifier
from counterhand.serve.gate.limits import RateLimits
from counterhand.serve.gate.server import GatedServer
from counterhand.serve.http.resource_metadata import metadata_route
from counterhand.serve.http.site import UCP_PATH, UCP_PROFILE_PATH, Site
from counterhand.serve.http.transport import Transport
from counterhand.serve.storefront.ucp.errors import FAILURES, PROTOCOL_ERROR, RpcFailure
from counterhand.serve.storefront.ucp.protocol import business_profile
from counterhand.settings.loading import Settings

_PROFILE_SECONDS = 300


def ucp_routes(
    server: GatedServer,
    protocol: Transport,
    site: Site,
    settings: Settings,
    issuer: TokenVerifier | None,
    callers: CallerResolver,
    limits: RateLimits,
) -> list[Route]:
    auth_middleware = UcpAuthMiddleware(
        protocol,
        site.metadata_url,
        settings,
        issuer,
        callers,
        limits,
        server,
        keeps_sessions=False,
    )
    routes = [Route(UCP_PATH, auth_middleware), _profile_route(site)]
    return [*routes, metadata_route(UCP_PATH, site, server, auth_middleware, issuer)] if issuer else routes


def _profile_route(site: Site) -> Route:
    body = json.dumps(business_profile(site.resource)).encode()
    etag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
    headers = {
        "Cache-Control": f"public, max-age={_PROFILE_SECONDS}",
        "ETag": etag,
        "Access-Control-Allow-Origin": "*",
    }

    async def profile(request: Request) -> Response:
        if etag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        return Response(body, media_type="application/json", headers=headers)

    return Route(UCP_PROFILE_PATH, profile)


class UcpAuthMiddleware(AuthMiddleware):
    """UCP requires each error both as a JSON-RPC error and as an HTTP status, which the SDK leaves at 200."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        failures: list[RpcFailure] = []

        async def with_status(message: Message) -> None:
            if message["type"] == "http.response.start" and failures and message["status"] == 200:
                message["status"] = failures[0].http_status
                if seconds := failures[0].data.get("retry_after"):
                    MutableHeaders(scope=message)["Retry-After"] = str(seconds)
            await send(message)

        await super().__call__({**scope, FAILURES: failures}, receive, with_status)

    def _reply(self, refusal: HttpRefusal, request_id: int | str | None) -> Response:
        data: dict[str, object] = {"code": refusal.error}
        if seconds := refusal.headers.get("Retry-After"):
            data["retry_after"] = int(seconds)
        error = {"code": PROTOCOL_ERROR, "message": refusal.description, "data": data}
        body = json.dumps({"jsonrpc": "2.0", "id": request_id, "error": error})
        return Response(body, refusal.status, refusal.headers, JSONResponse.media_type)
