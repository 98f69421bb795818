"""Building a `Caller` from a token's claims, or from an anonymous client's IP address."""

import hashlib
import hmac
import ipaddress
import logging
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import anyio.to_thread

from counterhand.serve.auth.scopes import granted_scopes
from counterhand.serve.gate.callers import Caller
from counterhand.settings.fields import is_mail_address
from counterhand.settings.hosting import AuthSettings
from counterhand.shoppers.accounts import pseudonym_of
from counterhand.shoppers.database import DatabaseDownError, ShopperDatabase
from counterhand.shoppers.identity import Shopper

# How long a running server may go on using the pseudonym of a shopper who was erased.
_CACHE_SECONDS = 10
_WAIT_FOR_DATABASE_SECONDS = 2

logger = logging.getLogger(__name__)


def network_of(address: str) -> str:
    """One household or phone usually has a whole IPv6 /64, so that counts as one caller."""
    with suppress(ValueError):
        parsed = ipaddress.ip_address(address)
        if isinstance(parsed, ipaddress.IPv6Address):
            return str(parsed.ipv4_mapped or ipaddress.ip_network((int(parsed), 64), strict=False))
    return address


class CallerResolver:
    def __init__(self, settings: AuthSettings, database: ShopperDatabase | None) -> None:
        self._settings = settings
        self._database = database
        self._salt = secrets.token_bytes(32)
        # By token and challenge.
        self._callers: dict[tuple[str, str], Caller] = {}
        self._cache_cleared_at = time.monotonic()
        self._is_database_down = False

    def anonymous(self, address: str, challenge: str) -> Caller:
        """The name is a salted hash of the address: distinct per visitor, untraceable after a restart."""
        address = network_of(address)
        name = hmac.new(self._salt, address.encode(), hashlib.sha256).hexdigest()[:12]
        return Caller(f"anonymous-{name}", f"address {address}", challenge=challenge)

    async def signed_in(self, token: str, claims: Mapping[str, Any], challenge: str) -> Caller:
        """`claims` are those of `token`, which the caller has just verified."""
        if time.monotonic() - self._cache_cleared_at > _CACHE_SECONDS:
            self._callers, self._cache_cleared_at, self._is_database_down = {}, time.monotonic(), False
        if caller := self._callers.get((token, challenge)):
            return caller
        shopper = (
            Shopper.of_address(claims["email"])
            if self._settings.builtin
            else Shopper(claims["iss"], claims["sub"], self._verified_email(claims))
        )
        name, key = await self._pseudonym(shopper), f"shopper {shopper.identity}"
        scopes = granted_scopes(claims, self._settings)
        caller = Caller(name, key, shopper.issuer, shopper.subject, shopper.email, scopes, challenge)
        self._callers[token, challenge] = caller
        return caller

    def _verified_email(self, claims: Mapping[str, Any]) -> str:
        email, verified_claim = claims.get(self._settings.email_claim), self._settings.email_verified_claim
        is_verified = (
            not verified_claim or claims.get(verified_claim) is True or claims.get(verified_claim) == "true"
        )
        return email if is_verified and isinstance(email, str) and is_mail_address(email) else ""

    async def _pseudonym(self, shopper: Shopper) -> str:
        """Falls back to a shared placeholder name when the database is down, so browsing still works."""
        if self._database and not self._is_database_down:
            try:
                with anyio.fail_after(_WAIT_FOR_DATABASE_SECONDS):
                    return await anyio.to_thread.run_sync(
                        pseudonym_of, self._database, shopper, time.time(), abandon_on_cancel=True
                    )
            except (DatabaseDownError, TimeoutError) as error:
                self._is_database_down = True
                logger.error("Callers have no pseudonyms for now. %s", str(error) or "The database is slow.")
        return "shopper-unknown"
