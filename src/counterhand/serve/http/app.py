"""Assembling one public server's ASGI app from its routes and middleware."""

import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path

from mcp.server.transport_security import RequestBodyLimitMiddleware
from sse_starlette.sse import AppStatus
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from counterhand.core.periods import utc_now
from counterhand.serve import services
from counterhand.serve.auth.builtin_tokens import BuiltinTokens
from counterhand.serve.auth.callers import CallerResolver
from counterhand.serve.auth.middleware import AuthMiddleware, caller_of
from counterhand.serve.auth.security_schemes import SecuritySchemes
from counterhand.serve.auth.tokens import OutsideTokens, TokenVerifier
from counterhand.serve.gate.callers import TransportConfig
from counterhand.serve.gate.limits import RateLimits
from counterhand.serve.gate.telemetry_export import start_exporting
from counterhand.serve.http.cors import with_cors
from counterhand.serve.http.front_page import front_page_route
from counterhand.serve.http.health import health_routes, readiness
from counterhand.serve.http.host_check import with_host_check
from counterhand.serve.http.link_pages import link_routes
from counterhand.serve.http.resource_metadata import metadata_route
from counterhand.serve.http.signin.routes import signin_routes
from counterhand.serve.http.site import MCP_PATH, UCP_PATH, Site
from counterhand.serve.http.transport import Transport
from counterhand.serve.http.ucp import ucp_routes
from counterhand.serve.storefront import server as storefront
from counterhand.serve.storefront.ucp import server as ucp
from counterhand.settings.loading import Settings
from counterhand.shoppers.alerts.link_sender import LinkSender
from counterhand.shoppers.alerts.store import AlertStore
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.links import secret_key
from counterhand.shoppers.mail.channels import configured_channel
from counterhand.shoppers.mail.templates import MessageTemplates
from counterhand.shoppers.signin.access_tokens import AccessTokens

MAX_BODY_BYTES = 256 * 1024


logger = logging.getLogger(__name__)


def create_app(site: Site, home: Path, settings: Settings, *, keep_sessions: bool) -> ASGIApp:
    is_storefront, auth = site.server == "storefront", settings.auth
    limits = RateLimits(settings.limits, shared_as=f"{site.server} {site.public_url}")
    database = ShopperDatabase(home, settings.alerts)
    verifier = _verifier(site, home, settings, database)
    state_key = secret_key(home, settings.alerts, "request state") if is_storefront else b""
    access, callers = (
        TransportConfig(limits, caller_of, state_key, site.public_url),
        CallerResolver(auth, database),
    )
    server = (storefront if is_storefront else services).create_server(home, settings, access=access)
    server.middleware.insert(0, SecuritySchemes(settings, server.tool_scopes))
    # By default, SIGTERM would cut off the answers that older clients are still waiting for.
    AppStatus.enable_automatic_graceful_drain = False
    protocol = Transport(server, keeps_sessions=keep_sessions)
    auth_middleware = AuthMiddleware(
        protocol,
        site.metadata_url,
        settings,
        verifier,
        callers,
        limits,
        server,
        keeps_sessions=keep_sessions,
    )
    transports, routes = (
        [protocol],
        [Route(MCP_PATH, auth_middleware), *health_routes(server, database, verifier)],
    )
    templates = MessageTemplates(home, settings)
    routes.append(front_page_route(site, settings, templates))
    if verifier:
        routes += [metadata_route(path, site, server, auth_middleware, verifier) for path in (MCP_PATH, "")]
    if is_storefront and settings.ucp.enabled:
        catalog = ucp.create_server(home, settings, server.watcher, access)
        # Responses are plain JSON, not event streams, so that a call's result can set the HTTP status.
        transports.append(Transport(catalog, keeps_sessions=False, json_only=True))
        ucp_site = replace(site, path=UCP_PATH)
        # A token issued for the storefront is also accepted there.
        ucp_verifier = _verifier(site, home, settings, database, ucp_site.resource)
        routes += ucp_routes(catalog, transports[-1], ucp_site, settings, ucp_verifier, callers, limits)
    if is_storefront and auth.builtin:
        routes += signin_routes(
            site, home, settings, database, templates, limits, server.tool_scopes.values()
        )
    if is_storefront:
        configured_channel(settings)  # Fail at startup if the mail settings are wrong.
        routes += link_routes(
            AlertStore(database, settings.alerts, utc_now),
            LinkSender(home, settings, database, utc_now),
            templates,
        )

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        if not all((parts := await readiness(server, database, verifier)).values()):
            logger.warning(
                "Not ready yet: %s.", ", ".join(name for name, is_up in parts.items() if not is_up)
            )
        flush = start_exporting(site.server)
        async with AsyncExitStack() as running:
            for each in transports:
                await running.enter_async_context(each.running())
            yield
        # Flush here: uvicorn exits by raising the signal again, so atexit handlers do not run.
        flush()

    app = Starlette(
        routes=routes, lifespan=lifespan, exception_handlers={ClientDisconnect: lambda *_: Response()}
    )
    return with_host_check(with_cors(RequestBodyLimitMiddleware(app, MAX_BODY_BYTES), site), site)


def _verifier(
    site: Site, home: Path, settings: Settings, database: ShopperDatabase, *other_audiences: str
) -> TokenVerifier | None:
    auth = settings.auth
    if auth.builtin:
        issuer = site.public_url if site.server == "storefront" else settings.http.public_url
        return BuiltinTokens(
            AccessTokens(home, settings, database, issuer), [site.resource, *other_audiences]
        )
    return (
        OutsideTokens(auth.issuer, auth.audience or site.resource, *other_audiences) if auth.issuer else None
    )
