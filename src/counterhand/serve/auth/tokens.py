"""Checking access tokens against their issuer's published keys."""

import logging
import time
from typing import Any, Protocol
from urllib.parse import urlsplit

import anyio
import httpx2
import jwt

from counterhand.settings.hosting import secure_url

# Excludes `none`, and HMAC, which would let a public key be used as the signing secret.
_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
_KEYS_FRESH_SECONDS = 300
_KEYS_USABLE_SECONDS = 6 * 3600
_BETWEEN_FETCHES_SECONDS = 1
_AFTER_FAILURE_SECONDS = 30
_TIMEOUT_SECONDS = 5
_CLOCK_SKEW_SECONDS = 60
_MAX_TOKEN_LENGTH = 16_000
_MAX_CACHED_TOKENS = 2000

logger = logging.getLogger(__name__)


class BadTokenError(Exception):
    """The token is invalid. The message contains no caller input, so it is safe in a header."""


class IssuerDownError(Exception):
    """The issuer's keys are unavailable, so the token cannot be verified."""


class TokenVerifier(Protocol):
    # The issuer's.
    url: str

    async def claims_of(self, token: str) -> dict[str, Any]:
        """Raises `BadTokenError` or `IssuerDownError`."""

    async def is_ready(self) -> bool: ...


class OutsideTokens:
    """Verifies the tokens of the owner's own OpenID provider."""

    def __init__(self, url: str, audience: str, *other_audiences: str) -> None:
        self.url = url
        self._audiences = [audience, *other_audiences]
        self._keys: list[jwt.PyJWK] = []
        self._fetched_at = self._tried_at = -float("inf")
        self._verified_claims: dict[str, dict[str, Any]] = {}
        self._fetching = anyio.Lock()
        self._tls = httpx2.create_ssl_context()

    async def claims_of(self, token: str) -> dict[str, Any]:
        """Verify a token. The result is cached until the token expires or the keys become stale."""
        are_keys_fresh = time.monotonic() - self._fetched_at < _KEYS_FRESH_SECONDS
        if (
            (claims := self._verified_claims.get(token))
            and are_keys_fresh
            and time.time() < int(claims["exp"])
        ):
            return claims
        claims = await self._verified(token)
        if len(self._verified_claims) >= _MAX_CACHED_TOKENS:
            self._verified_claims.clear()
        self._verified_claims[token] = claims
        return claims

    async def _verified(self, token: str) -> dict[str, Any]:
        try:
            header = jwt.get_unverified_header(token[:_MAX_TOKEN_LENGTH])
            if (algorithm := header.get("alg")) not in _ALGORITHMS:
                raise BadTokenError("The token is not signed with a public-key algorithm")
            claims = await self._signed_claims(token, str(algorithm), header.get("kid"))
        except jwt.ExpiredSignatureError:
            raise BadTokenError("The token has expired") from None
        except jwt.InvalidAudienceError:
            raise BadTokenError("The token was issued for another audience") from None
        except jwt.InvalidIssuerError:
            raise BadTokenError("The token is from another issuer") from None
        except (jwt.PyJWTError, ArithmeticError, RecursionError, TypeError, ValueError):
            raise BadTokenError("The token is not a JWT with iss, sub, aud and exp") from None
        not_before = claims.get("nbf", 0)
        if (
            not claims["sub"]
            or not isinstance(not_before, int | float)
            or not_before > time.time() + _CLOCK_SKEW_SECONDS
        ):
            raise BadTokenError("The token has no subject, or is not valid yet")
        return claims

    async def is_ready(self) -> bool:
        try:
            await self._keys_for(None)
        except IssuerDownError:
            return False
        return True

    async def _signed_claims(self, token: str, algorithm: str, key_id: object) -> dict[str, Any]:
        asked_at = time.monotonic()
        claims = self._decoded(token, algorithm, await self._keys_for(key_id))
        # A new key may have no ID, or the ID of the key that it replaces, so only a failure reveals it.
        is_backing_off = (
            self._fetched_at < self._tried_at and asked_at - self._tried_at < _AFTER_FAILURE_SECONDS
        )
        if claims is None and self._tried_at < asked_at and not is_backing_off:
            await self._refresh_once_since(asked_at)
            claims = self._decoded(token, algorithm, self._cached_keys(key_id))
        if claims is None:
            raise BadTokenError("The token is not signed by one of the issuer's keys")
        return claims

    def _decoded(self, token: str, algorithm: str, keys: list[jwt.PyJWK]) -> dict[str, Any] | None:
        for key in keys:
            try:
                return jwt.decode(
                    token,
                    key.key,
                    [algorithm],
                    options={
                        "require": ["iss", "sub", "aud", "exp"],
                        "verify_iat": False,
                        "verify_nbf": False,
                    },
                    audience=self._audiences,
                    issuer=self.url,
                )
            except (jwt.InvalidSignatureError, jwt.InvalidKeyError, TypeError):
                continue
        return None

    async def _keys_for(self, key_id: object) -> list[jwt.PyJWK]:
        asked_at = time.monotonic()
        known, age = self._cached_keys(key_id), asked_at - self._fetched_at
        is_backing_off = asked_at - self._tried_at < _AFTER_FAILURE_SECONDS or self._fetching.locked()
        if known and (age < _KEYS_FRESH_SECONDS or (is_backing_off and age < _KEYS_USABLE_SECONDS)):
            return known
        # An unknown key ID triggers a fetch, so new keys work at once.
        await self._refresh_once_since(asked_at)
        if self._fetched_at < asked_at and not (known and age < _KEYS_USABLE_SECONDS):
            raise IssuerDownError
        return self._cached_keys(key_id)

    def _cached_keys(self, key_id: object) -> list[jwt.PyJWK]:
        return [key for key in self._keys if None in (key_id, key.key_id) or key_id == key.key_id]

    async def _refresh_once_since(self, asked_at: float) -> None:
        """Callers who wait together share one fetch, and there is at most one a second."""
        async with self._fetching:
            if self._tried_at < asked_at:
                await anyio.sleep(max(0, self._tried_at + _BETWEEN_FETCHES_SECONDS - time.monotonic()))
                await self._refresh()

    async def _refresh(self) -> None:
        try:
            with anyio.fail_after(_TIMEOUT_SECONDS):
                async with httpx2.AsyncClient(verify=self._tls) as client:
                    published = (await client.get(await self._keys_url(client))).raise_for_status().json()
            self._keys = [
                key for key in jwt.PyJWKSet.from_dict(published).keys if key.public_key_use != "enc"
            ]
            self._fetched_at = self._tried_at = time.monotonic()
            self._verified_claims.clear()
        except Exception as error:  # Any bad response from the issuer must lead to a 503, not a crash.
            logger.error("The keys of %s cannot be read: %s", self.url, str(error) or type(error).__name__)
            self._tried_at = time.monotonic()

    async def _keys_url(self, client: httpx2.AsyncClient) -> str:
        problems = []
        for url in metadata_urls(self.url):
            try:
                metadata = (await client.get(url)).raise_for_status().json()
                name, keys_url = metadata["issuer"], metadata["jwks_uri"]
            except (httpx2.HTTPStatusError, ValueError, LookupError, TypeError):
                continue
            if name == self.url:
                return str(secure_url(keys_url))
            problems.append(f"it calls itself {name!r}, and auth.issuer must be exactly that")
        raise ValueError(problems[0] if problems else "it has no OpenID or RFC 8414 metadata with a jwks_uri")


def metadata_urls(issuer: str) -> list[str]:
    """OpenID puts the well-known name after the issuer's path, and RFC 8414 before it. Issuers mix them."""
    url = urlsplit(issuer)
    origin, path = f"{url.scheme}://{url.netloc}", url.path.rstrip("/")
    urls = (
        form
        for name in ("openid-configuration", "oauth-authorization-server")
        for form in (f"{origin}{path}/.well-known/{name}", f"{origin}/.well-known/{name}{path}")
    )
    return list(dict.fromkeys(urls))
