"""Client ID Metadata Documents: a client whose ID is a URL describes itself there."""

import re

from pydantic import BaseModel, Field, ValidationError

from counterhand.core.text import clean_line, shorten
from counterhand.serve.auth.documents.cache import DocumentCache
from counterhand.serve.auth.documents.errors import DocumentError
from counterhand.serve.gate.limits import RateLimits
from counterhand.serve.http.signin.redirects import usable_redirects
from counterhand.settings.hosting import AuthSettings
from counterhand.shoppers.signin.model import Client

_FETCHES_PER_MINUTE = 30
# How long the last good document stands in for one that cannot be had. claude.ai refuses some data centres.
_KEEP_GOOD_SECONDS = 7 * 86_400
_MAX_URL_LENGTH = 500
_MAX_NAME_LENGTH = 60
_WITH_A_PATH = re.compile(r"https?://[\w.:\[\]-]+/(?!$)[!\"$-\[\]-~]*", re.ASCII)
_DOT_SEGMENT = re.compile(r"/(\.|%2e){1,2}(/|\?|$)", re.IGNORECASE)


class _Document(BaseModel):
    client_id: str = Field(max_length=_MAX_URL_LENGTH)
    client_name: str
    redirect_uris: list[str]
    client_secret: None = None
    token_endpoint_auth_method: str = "none"
    # ChatGPT prefers private_key_jwt, and says here that it can do without.
    token_endpoint_auth_methods_supported: list[str] = []


def is_document_url(client_id: str) -> bool:
    is_whole = len(client_id) <= _MAX_URL_LENGTH and _WITH_A_PATH.fullmatch(client_id)
    return bool(is_whole) and not _DOT_SEGMENT.search(client_id)


def shown_name(written: str | None) -> str:
    return shorten(clean_line((written or "")[:1000]), _MAX_NAME_LENGTH)


class ClientDocuments:
    def __init__(self, settings: AuthSettings, limits: RateLimits) -> None:
        self._documents = DocumentCache(
            _parse,
            limits,
            _FETCHES_PER_MINUTE,
            allow_loopback=settings.allow_loopback_clients,
            keep_good_seconds=_KEEP_GOOD_SECONDS,
        )
        self._is_on = settings.client_documents

    async def client_at(self, url: str, caller: str) -> Client:
        """Raises `DocumentError` or `RateLimitedError`."""
        if not self._is_on:
            raise DocumentError("unsupported", "This shop reads no metadata documents. Register instead.")
        client = await self._documents.get(url, caller)
        if client.id != url:
            raise DocumentError("malformed", "The document's client_id is not its own address.")
        return client


def _parse(body: bytes) -> Client:
    try:
        document = _Document.model_validate_json(body)
        redirects = usable_redirects(document.redirect_uris)
    except ValidationError:
        raise DocumentError(
            "malformed", "It must be JSON with client_id, client_name and redirect_uris, and no secret."
        ) from None
    except ValueError as error:
        raise DocumentError("malformed", str(error)) from None
    if "none" not in (document.token_endpoint_auth_method, *document.token_endpoint_auth_methods_supported):
        raise DocumentError("unsupported", "The client must support the token_endpoint_auth_method none.")
    return Client(id=document.client_id, name=shown_name(document.client_name), redirect_uris=redirects)
