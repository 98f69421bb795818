"""Access tokens, as JWTs (RFC 9068). Each names its grant, so it ends as soon as the grant does."""

import secrets
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jwt
from jwt.algorithms import ECAlgorithm
from sqlalchemy import select

from counterhand.settings.loading import Settings
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.links import secret_key
from counterhand.shoppers.signin.grants import Grant
from counterhand.shoppers.signin.keys import TOKEN_SECONDS, newest_seed, private_key, valid_seeds
from counterhand.shoppers.tables import grants

_ALGORITHM = "ES256"
_MAX_TOKEN_LENGTH = 8000


class SignedOutError(jwt.InvalidTokenError):
    """The token is ours, but its grant has ended."""


class AccessTokens:
    def __init__(self, home: Path, settings: Settings, database: ShopperDatabase, issuer: str) -> None:
        self.issuer = issuer
        self._database = database
        self._secret = secret_key(home, settings.alerts, "access tokens")

    def issue(self, grant: Grant, scopes: Sequence[str]) -> str:
        """The subject is the shopper's pseudonym, so the assistant is not told their address."""
        (key_id, seed), now = newest_seed(self._database), int(time.time())
        claims = {
            "iss": self.issuer,
            "sub": grant.shopper_id,
            "aud": grant.terms.resource,
            "client_id": grant.terms.client_id,
            "scope": " ".join(scopes),
            "sid": grant.id,
            "jti": secrets.token_hex(12),
            "iat": now,
            "exp": now + TOKEN_SECONDS,
        }
        return jwt.encode(
            claims, private_key(self._secret, seed), _ALGORITHM, {"kid": key_id, "typ": "at+jwt"}
        )

    def claims_of(self, token: str, audiences: Sequence[str]) -> dict[str, Any]:
        """Return the claims, with the shopper's address as `email`. Raises `jwt.PyJWTError`."""
        if len(token) > _MAX_TOKEN_LENGTH or not token.isascii():
            raise jwt.DecodeError
        key_id = jwt.get_unverified_header(token).get("kid", "")
        with self._database.consistent_read() as connection:
            if not (seed := valid_seeds(connection).get(key_id)):
                raise jwt.InvalidSignatureError
            claims = jwt.decode(
                token,
                private_key(self._secret, seed).public_key(),
                [_ALGORITHM],
                # Another replica's clock may be ahead.
                options={"verify_iat": False},
                audience=audiences,
                issuer=self.issuer,
            )
            email = connection.scalar(select(grants.c.email).where(grants.c.id == claims["sid"]))
        if not email:
            raise SignedOutError
        return claims | {"email": email}

    def public_keys(self) -> list[dict[str, Any]]:
        with self._database.consistent_read() as connection:
            seeds = valid_seeds(connection)
        return [
            ECAlgorithm.to_jwk(private_key(self._secret, seed).public_key(), as_dict=True)
            | {"kid": key_id, "use": "sig", "alg": _ALGORITHM}
            for key_id, seed in (seeds or dict([newest_seed(self._database)])).items()
        ]
