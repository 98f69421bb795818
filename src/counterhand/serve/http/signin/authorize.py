"""Checking an authorization request.

The SDK's handler is not used here. It sends errors on to any registered address unasked, which makes an open
redirector where anyone may register (RFC 9700, 4.11.2), and it normalises addresses before comparing them.
"""

import re

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import ImmutableMultiDict

from counterhand.serve.auth.documents.errors import DocumentError
from counterhand.serve.http.signin.client_documents import ClientDocuments, is_document_url
from counterhand.serve.http.signin.redirects import is_registered, with_response
from counterhand.serve.http.signin.resources import Resources
from counterhand.shoppers.signin.clients import Clients
from counterhand.shoppers.signin.model import Authorization, Client

_MAX_STATE_BYTES = 4000


class BadAuthorizationError(Exception):
    def __init__(self, reason: str, way_back: str = "", code: str = "") -> None:
        """`way_back` is the client's redirect with the error, for the shopper to follow if they wish."""
        super().__init__(reason)
        self.way_back, self.code = way_back, code


class Authorizer:
    def __init__(
        self, issuer: str, resources: Resources, clients: Clients, documents: ClientDocuments
    ) -> None:
        self._issuer, self._resources = issuer, resources
        self._clients, self._documents = clients, documents

    async def checked(self, given: ImmutableMultiDict[str, str], caller: str) -> Authorization:
        """Raises `BadAuthorizationError` or `RateLimitedError`."""
        if len(given) != len(given.multi_items()):
            raise BadAuthorizationError("A parameter is given twice.")
        if len(given.get("state", "").encode()) > _MAX_STATE_BYTES:
            raise BadAuthorizationError(f"The state may have {_MAX_STATE_BYTES:,} bytes.")
        client = await self._client(given.get("client_id", ""), caller)
        only_redirect = client.redirect_uris[0] if len(client.redirect_uris) == 1 else ""
        if not is_registered(redirect := given.get("redirect_uri") or only_redirect, client.redirect_uris):
            raise BadAuthorizationError("The redirect_uri is not one that this client registered.")

        def refusal(error: str, reason: str) -> BadAuthorizationError:
            response = {"error": error, "error_description": reason}
            return BadAuthorizationError(
                reason, with_response(redirect, self._issuer, given.get("state"), **response)
            )

        if given.get("response_type") != "code":
            raise refusal("unsupported_response_type", "The response_type must be code.")
        challenge = given.get("code_challenge", "")
        if given.get("code_challenge_method") != "S256" or not re.fullmatch("[A-Za-z0-9_-]{43}", challenge):
            raise refusal("invalid_request", "A code_challenge with the method S256 is required.")
        if not (resource := self._resources.named(given.get("resource"))):
            raise refusal("invalid_target", "The resource is not a server of this shop.")
        return Authorization(
            client_id=client.id,
            client_name=client.name,
            redirect_uri=redirect,
            names_redirect_uri=bool(given.get("redirect_uri")),
            code_challenge=challenge,
            scopes=self._resources.granted(resource, given.get("scope", "")),
            resource=resource,
        )

    async def _client(self, client_id: str, caller: str) -> Client:
        if is_document_url(client_id):
            try:
                return await self._documents.client_at(client_id, caller)
            except DocumentError as error:
                reason = f"The client's metadata cannot be used. {error}"
                raise BadAuthorizationError(reason, code=f"document_{error.cause}") from None
        if not (client := await run_in_threadpool(self._clients.get, client_id)):
            raise BadAuthorizationError("No client has this client_id. It has to register again.")
        return client
