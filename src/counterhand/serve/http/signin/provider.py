"""What the SDK's handlers for tokens, registration and revocation call."""

import base64
import hmac
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

import jwt
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    RegistrationError,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import AnyUrl
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from counterhand.serve.http.signin.client_documents import is_document_url, shown_name
from counterhand.serve.http.signin.redirects import usable_redirects
from counterhand.serve.http.signin.resources import Resources
from counterhand.serve.http.site import caller_network
from counterhand.shoppers.signin.access_tokens import AccessTokens
from counterhand.shoppers.signin.clients import Clients
from counterhand.shoppers.signin.grants import Grant, Grants
from counterhand.shoppers.signin.keys import TOKEN_SECONDS
from counterhand.shoppers.signin.model import Client, secret_hash


class _Code(AuthorizationCode):
    grant: Grant


class _RefreshToken(RefreshToken):
    grant: Grant


@dataclass
class Provider(OAuthAuthorizationServerProvider[_Code, _RefreshToken, AccessToken]):
    """One is made for each request, since the SDK passes on neither `resource` nor who is calling."""

    request: Request
    clients: Clients
    grants: Grants
    tokens: AccessTokens
    resources: Resources

    async def get_client(self, client_id: str) -> OAuthClientInformationFull | None:
        # Its document was checked when the shopper agreed, and it has no secret, so nothing is fetched here.
        if is_document_url(client_id):
            return OAuthClientInformationFull(client_id=client_id, token_endpoint_auth_method="none")
        if not (client := await run_in_threadpool(self.clients.get, client_id)):
            return None
        # The SDK compares secrets as they are, and only a hash is stored, so it is handed the one that fits.
        method, secret = "none", None
        for way, given in (await self._secrets()).items():
            if hmac.compare_digest(secret_hash(given), client.secret_hash):
                method, secret = way, given
        if client.secret_hash and not secret:
            return None
        return OAuthClientInformationFull(
            client_id=client.id,
            client_secret=secret,
            token_endpoint_auth_method=method,
            grant_types=["authorization_code", *["refresh_token"] * client.may_refresh],
        )

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        """The SDK echoes the redirects normalised, and a client may use either that or what it wrote."""
        try:
            written = usable_redirects(json.loads(await self.request.body())["redirect_uris"] or [])
            echoed = usable_redirects(list(map(str, client_info.redirect_uris or ())))
        except ValueError as error:
            raise RegistrationError("invalid_redirect_uri", str(error)) from None
        client_info.redirect_uris = [uri for uri in client_info.redirect_uris or () if str(uri) in echoed]
        client_info.scope = " ".join(self.resources.scope_names) or None
        client = Client(
            id=client_info.client_id,
            name=shown_name(client_info.client_name),
            redirect_uris=list(dict.fromkeys([*written, *echoed])),
            secret_hash=secret_hash(client_info.client_secret) if client_info.client_secret else "",
            may_refresh="refresh_token" in client_info.grant_types,
        )
        await run_in_threadpool(self.clients.register, client, caller_network(self.request))

    async def authorize(self, client: OAuthClientInformationFull, params: AuthorizationParams) -> str:
        raise NotImplementedError("The authorization endpoint is `SignInForms.authorize`.")

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> _Code | None:
        if not (grant := await run_in_threadpool(self.grants.of_code, authorization_code)):
            return None
        terms = grant.terms
        # The SDK compares the two only after normalising them.
        if (await self.request.form()).get("redirect_uri", terms.redirect_uri) != terms.redirect_uri:
            return None
        return _Code(
            code=authorization_code,
            scopes=terms.scopes,
            expires_at=grant.expires_at,
            client_id=terms.client_id,
            code_challenge=terms.code_challenge,
            redirect_uri=AnyUrl(terms.redirect_uri),
            redirect_uri_provided_explicitly=terms.names_redirect_uri
            or "redirect_uri" in await self.request.form(),
            grant=grant,
        )

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: _Code
    ) -> OAuthToken:
        await self._check_resource(grant := authorization_code.grant)
        # Signed first, so that a failure here uses nothing up.
        access_token = await run_in_threadpool(self.tokens.issue, grant, grant.terms.scopes)
        refresh_token = await run_in_threadpool(self.grants.exchange_code, grant)
        return _token_response(client, access_token, refresh_token, grant.terms.scopes)

    async def load_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: str
    ) -> _RefreshToken | None:
        if not (grant := await run_in_threadpool(self.grants.of_refresh_token, refresh_token)):
            return None
        # The SDK refuses any name beyond these, and names that are not ours are to be ignored.
        asked = str((await self.request.form()).get("scope", "")).split()
        scopes = [*grant.terms.scopes, *(name for name in asked if name not in self.resources.scope_names)]
        return _RefreshToken(token=refresh_token, client_id=grant.terms.client_id, scopes=scopes, grant=grant)

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: _RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        await self._check_resource(grant := refresh_token.grant)
        asked = str((await self.request.form()).get("scope", ""))
        wanted = self.resources.granted(grant.terms.resource, asked)
        scopes = [name for name in grant.terms.scopes if name in wanted]
        access_token = await run_in_threadpool(self.tokens.issue, grant, scopes)
        next_token = await run_in_threadpool(self.grants.rotate, grant, refresh_token.token)
        return _token_response(client, access_token, next_token, scopes)

    async def load_access_token(self, token: str) -> AccessToken | None:
        try:
            claims = await run_in_threadpool(self.tokens.claims_of, token, self.resources.urls)
        except (jwt.PyJWTError, RecursionError):
            return None
        return AccessToken(token=token, client_id=claims["client_id"], scopes=[], claims=claims)

    async def revoke_token(self, token: AccessToken | _RefreshToken) -> None:
        grant_id = token.grant.id if isinstance(token, _RefreshToken) else (token.claims or {})["sid"]
        await run_in_threadpool(self.grants.end, grant_id)

    async def _check_resource(self, grant: Grant) -> None:
        asked = filter(None, (await self.request.form()).getlist("resource"))
        if any(self.resources.named(str(each)) != grant.terms.resource for each in asked):
            raise TokenError("invalid_target", "The resource is not the one that the shopper agreed to.")
        if grant.terms.resource not in self.resources.urls:
            raise TokenError("invalid_grant", "The shop's address has changed. Sign in again.")

    async def _secrets(self) -> dict[str, str]:
        """By the way that each was sent. Older clients register one way, and then use the other."""
        given = {"client_secret_post": str((await self.request.form()).get("client_secret", ""))}
        with suppress(ValueError):
            basic = base64.b64decode(self.request.headers.get("authorization", "").removeprefix("Basic "))
            given["client_secret_basic"] = unquote(basic.decode().partition(":")[2])
        return given


def _token_response(
    client: OAuthClientInformationFull, access_token: str, refresh_token: str | None, scopes: Sequence[str]
) -> OAuthToken:
    if not refresh_token:
        raise TokenError("invalid_grant", "This has been used before.")
    return OAuthToken(
        access_token=access_token,
        expires_in=TOKEN_SECONDS,
        scope=" ".join(scopes) or None,
        refresh_token=refresh_token if "refresh_token" in client.grant_types else None,
    )
