"""The authorization server's routes."""

import logging
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from pathlib import Path

from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.client_auth import ClientAuthenticator
from mcp.server.auth.routes import (
    AUTHORIZATION_PATH,
    REGISTRATION_PATH,
    REVOCATION_PATH,
    TOKEN_PATH,
    build_metadata,
)
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from pydantic import AnyHttpUrl
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from counterhand.serve.gate.callers import Scope
from counterhand.serve.gate.limits import RateLimits
from counterhand.serve.http.signin.authorize import Authorizer
from counterhand.serve.http.signin.client_documents import ClientDocuments
from counterhand.serve.http.signin.forms import SignInForms
from counterhand.serve.http.signin.provider import Provider
from counterhand.serve.http.signin.resources import Resources
from counterhand.serve.http.signin.screens import SIGNIN_PATH, SIGNOUT_PATH, Screens
from counterhand.serve.http.signin.visits import Visit, Visits
from counterhand.serve.http.site import ISSUER_METADATA_PATH, Site
from counterhand.settings.hosting import AuthSettings
from counterhand.settings.loading import Settings
from counterhand.shoppers.database import DatabaseDownError, ShopperDatabase
from counterhand.shoppers.links import secret_key
from counterhand.shoppers.mail.templates import MessageTemplates
from counterhand.shoppers.signin.access_tokens import AccessTokens
from counterhand.shoppers.signin.clients import Clients
from counterhand.shoppers.signin.codes import EmailedCodes
from counterhand.shoppers.signin.counts import Counts, LimitReachedError
from counterhand.shoppers.signin.grants import Grants

_KEYS_PATH = "/.well-known/jwks.json"
_MAX_BODY_BYTES = 16 * 1024

Endpoint = Callable[[Request], Awaitable[Response]]

logger = logging.getLogger(__name__)


def signin_routes(
    site: Site,
    home: Path,
    settings: Settings,
    database: ShopperDatabase,
    templates: MessageTemplates,
    limits: RateLimits,
    tool_scopes: Iterable[Scope],
) -> list[Route]:
    issuer, auth = site.public_url, settings.auth
    resources, counts = Resources(site, settings, tool_scopes), Counts(home, settings, database)
    clients, tokens = Clients(database, counts, auth), AccessTokens(home, settings, database, issuer)
    grants = Grants(home, settings, database)
    forms = SignInForms(
        issuer,
        database,
        Authorizer(issuer, resources, clients, ClientDocuments(auth, limits)),
        Visits(site, secret_key(home, settings.alerts, "visits")),
        EmailedCodes(home, settings, database, counts, templates),
        grants,
        Screens(issuer, templates, resources),
    )
    provider_for = partial(Provider, clients=clients, grants=grants, tokens=tokens, resources=resources)
    return [
        _metadata_route(issuer, resources, auth),
        *_client_routes(provider_for, tokens),
        *_page_routes(forms),
    ]


def _metadata_route(issuer: str, resources: Resources, auth: AuthSettings) -> Route:
    registration = ClientRegistrationOptions(enabled=True, valid_scopes=resources.scope_names)
    from_sdk = build_metadata(AnyHttpUrl(issuer), None, registration, RevocationOptions(enabled=True))
    published = from_sdk.model_dump(mode="json", exclude_none=True) | {
        # The SDK adds a slash, and clients compare the issuer letter for letter.
        "issuer": issuer,
        "jwks_uri": issuer + _KEYS_PATH,
        "client_id_metadata_document_supported": auth.client_documents,
        "authorization_response_iss_parameter_supported": True,
    }

    async def metadata(_: Request) -> Response:
        return JSONResponse(published)

    return Route(ISSUER_METADATA_PATH, metadata)


def _client_routes(provider_for: Callable[[Request], Provider], tokens: AccessTokens) -> list[Route]:
    async def token(request: Request) -> Response:
        provider = provider_for(request)
        response: Response = await TokenHandler(provider, ClientAuthenticator(provider)).handle(request)
        return response

    async def register(request: Request) -> Response:
        handler = RegistrationHandler(provider_for(request), ClientRegistrationOptions(enabled=True))
        (response := await handler.handle(request)).headers["Cache-Control"] = "no-store"
        return response

    async def revoke(request: Request) -> Response:
        provider = provider_for(request)
        return await RevocationHandler(provider, ClientAuthenticator(provider)).handle(request)

    async def keys(_: Request) -> Response:
        return JSONResponse({"keys": await run_in_threadpool(tokens.public_keys)})

    posts = {TOKEN_PATH: token, REGISTRATION_PATH: register, REVOCATION_PATH: revoke}
    return [
        Route(_KEYS_PATH, partial(_with_oauth_errors, keys)),
        *(Route(path, partial(_with_oauth_errors, each), methods=["POST"]) for path, each in posts.items()),
    ]


async def _with_oauth_errors(endpoint: Endpoint, request: Request) -> Response:
    if len(await request.body()) > _MAX_BODY_BYTES:
        return _error(413, "invalid_request", "A request may have 16 KiB.")
    try:
        return await endpoint(request)
    except LimitReachedError as error:
        return _error(429, "temporarily_unavailable", str(error), error.wait_seconds)
    except DatabaseDownError as error:
        logger.error("%s", error)
        return _error(503, "temporarily_unavailable", "The shop cannot reach its sign-ins just now.", 5)
    finally:
        await request.close()


def _error(status: int, error: str, description: str, wait_seconds: int = 0) -> Response:
    headers = {"Retry-After": str(wait_seconds)} if wait_seconds else {}
    return JSONResponse({"error": error, "error_description": description}, status, headers)


def _page_routes(forms: SignInForms) -> list[Route]:
    async def with_outage_page(endpoint: Endpoint, request: Request) -> Response:
        try:
            return await endpoint(request)
        except DatabaseDownError as error:
            logger.error("%s", error)
            return forms.screens.notice("down")

    # These make a broken custom template fail at startup.
    forms.screens.form("address", Visit(), "")
    forms.codes.message("", "", forms.screens.mail_facts(Visit()))
    return [
        Route(AUTHORIZATION_PATH, partial(with_outage_page, forms.authorize), methods=["GET", "POST"]),
        Route(SIGNIN_PATH, partial(with_outage_page, forms.step), methods=["GET", "POST"]),
        Route(SIGNOUT_PATH, forms.sign_out),
    ]
