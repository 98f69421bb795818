"""Checking the access tokens of the built-in sign-in."""

import logging
from collections.abc import Sequence
from typing import Any

import anyio.to_thread
import jwt

from counterhand.serve.auth.tokens import BadTokenError, IssuerDownError
from counterhand.shoppers.database import DatabaseDownError
from counterhand.shoppers.signin.access_tokens import AccessTokens, SignedOutError

logger = logging.getLogger(__name__)


class BuiltinTokens:
    """Nothing is cached, so that signing out takes effect at once on every replica."""

    def __init__(self, tokens: AccessTokens, audiences: Sequence[str]) -> None:
        self.url = tokens.issuer
        self._tokens, self._audiences = tokens, audiences

    async def claims_of(self, token: str) -> dict[str, Any]:
        try:
            return await anyio.to_thread.run_sync(self._tokens.claims_of, token, self._audiences)
        except jwt.ExpiredSignatureError:
            raise BadTokenError("The token has expired") from None
        except jwt.InvalidAudienceError:
            raise BadTokenError("The token was issued for another audience") from None
        except SignedOutError:
            raise BadTokenError("The shopper has signed out") from None
        except (jwt.PyJWTError, RecursionError):
            raise BadTokenError("The token is not one of this shop's") from None
        except DatabaseDownError as error:
            logger.error("%s", error)
            raise IssuerDownError from None

    async def is_ready(self) -> bool:
        try:
            return bool(await anyio.to_thread.run_sync(self._tokens.public_keys))
        except DatabaseDownError:
            return False
