"""What shoppers have allowed assistants: authorization codes, and refresh tokens that work once."""

import logging
import math
import secrets
import time
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, delete, func, select, update

from counterhand.settings.hosting import AuthSettings
from counterhand.shoppers.accounts import lock_shopper
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.identity import Shopper
from counterhand.shoppers.signin.counts import DAY
from counterhand.shoppers.signin.model import Authorization, secret_hash
from counterhand.shoppers.tables import clients, emailed_codes, grants

CODE_SECONDS = 120
# A refresh is answered only after this long. A repeat that comes sooner was sent before the first was
# answered, as the official TypeScript client does for parallel calls. It is refused, but is no sign of theft.
REFRESH_SECONDS = 0.5
MAX_GRANTS_PER_SHOPPER = 20

logger = logging.getLogger(__name__)


class Grant(NamedTuple):
    id: str
    shopper_id: str
    terms: Authorization
    expires_at: float
    is_exchanged: bool

    @classmethod
    def from_row(cls, row: Row[Any]) -> "Grant":
        return cls(
            row.id,
            row.shopper_id,
            Authorization.model_validate_json(row.terms),
            row.expires_at,
            bool(row.family_hash),
        )


def create_grant(connection: Connection, shopper: Shopper, terms: Authorization, code: str) -> None:
    """`code` is its authorization code. It replaces any earlier grant of that code."""
    now = time.time()
    shopper_id = lock_shopper(connection, shopper, now).id
    connection.execute(delete(grants).where(grants.c.code_hash == secret_hash(code)))
    connection.execute(
        grants.insert().values(
            id=secrets.token_hex(12),
            shopper_id=shopper_id,
            email=shopper.email,
            terms=terms.model_dump_json(),
            code_hash=secret_hash(code),
            created_at=now,
            expires_at=now + CODE_SECONDS,
        )
    )
    connection.execute(update(clients).where(clients.c.id == terms.client_id).values(is_used=True))


def end_all_grants(connection: Connection, shopper: Shopper) -> None:
    """Sign-ins that are under way go first, so that none can become a grant meanwhile."""
    connection.execute(delete(emailed_codes).where(emailed_codes.c.email == shopper.email))
    shopper_id = lock_shopper(connection, shopper, time.time()).id
    connection.execute(delete(grants).where(grants.c.shopper_id == shopper_id))


class Grants:
    def __init__(self, database: ShopperDatabase, settings: AuthSettings) -> None:
        self._database = database
        self._idle_seconds = settings.signed_in_days * DAY

    def of_code(self, code: str) -> Grant | None:
        """A used code is found too, so that its second use can end the grant."""
        return self._find(grants.c.code_hash == secret_hash(code))

    def of_refresh_token(self, token: str) -> Grant | None:
        """A replaced token is found too, for the same reason."""
        return self._find(grants.c.family_hash == secret_hash(token.partition(".")[0]))

    def exchange_code(self, grant: Grant) -> str | None:
        """Return the first refresh token. None means that the code was used before, which ends the grant."""
        token = self._next_token(grant, secrets.token_urlsafe(24), grants.c.family_hash.is_(None), None)
        theirs = select(grants.c.id).where(
            grants.c.shopper_id == grant.shopper_id, grants.c.family_hash.is_not(None)
        )
        longest_unused = theirs.order_by(grants.c.expires_at.desc()).offset(MAX_GRANTS_PER_SHOPPER)
        with self._database.transaction() as connection:
            connection.execute(delete(grants).where(grants.c.id.in_(longest_unused.correlate(None))))
        return token

    def rotate(self, grant: Grant, token: str, asked_at: float) -> str | None:
        """Return the next refresh token. None means that this one was used before, which ends the grant."""
        is_newest = grants.c.refresh_hash == secret_hash(token)
        return self._next_token(grant, token.partition(".")[0], is_newest, asked_at)

    def end(self, grant_id: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(delete(grants).where(grants.c.id == grant_id))

    def _find(self, which: ColumnElement[bool]) -> Grant | None:
        with self._database.consistent_read() as connection:
            row = connection.execute(select(grants).where(which, grants.c.expires_at > time.time())).first()
        return Grant.from_row(row) if row else None

    def _next_token(
        self, grant: Grant, family: str, is_first_use: ColumnElement[bool], refreshed_at: float | None
    ) -> str | None:
        token, is_it = f"{family}.{secrets.token_urlsafe(32)}", grants.c.id == grant.id
        values = {
            "family_hash": secret_hash(family),
            "refresh_hash": secret_hash(token),
            "refreshed_at": refreshed_at,
        }
        renewal = (
            update(grants)
            .where(is_it, is_first_use)
            .values(**values, expires_at=time.time() + self._idle_seconds)
        )
        was_answered = func.coalesce(grants.c.refreshed_at, 0) <= (refreshed_at or math.inf) - REFRESH_SECONDS
        with self._database.transaction() as connection:
            if connection.execute(renewal).rowcount:
                return token
            if connection.execute(delete(grants).where(is_it, was_answered)).rowcount:
                logger.warning(
                    "A code or refresh token of %s was used twice, so that sign-in has ended.",
                    grant.shopper_id,
                )
        return None
