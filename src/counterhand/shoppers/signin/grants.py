"""What shoppers have allowed assistants: authorization codes and refresh tokens."""

import hmac
import json
import logging
import secrets
import time
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, delete, select, update

from counterhand.settings.loading import Settings
from counterhand.shoppers.accounts import lock_shopper
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.identity import Shopper
from counterhand.shoppers.links import secret_key
from counterhand.shoppers.signin.counts import DAY
from counterhand.shoppers.signin.model import Authorization, secret_hash
from counterhand.shoppers.tables import clients, emailed_codes, grants

CODE_SECONDS = 120
# Claude, Claude Code and Codex send one refresh several times, up to 76 seconds apart. For this long, a
# repeat gets the newest token. A later one is taken for theft.
REPEAT_SECONDS = 120
_MAX_REPLACED = 50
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
    def __init__(self, home: Path, settings: Settings, database: ShopperDatabase) -> None:
        self._database, self._key = database, secret_key(home, settings.alerts, "refresh tokens")
        self._idle_seconds = settings.auth.signed_in_days * DAY

    def of_code(self, code: str) -> Grant | None:
        """A used code is found too, so that its second use can end the grant."""
        return self._find(grants.c.code_hash == secret_hash(code))

    def of_refresh_token(self, token: str) -> Grant | None:
        """A replaced token is found too, for the same reason."""
        return self._find(grants.c.family_hash == secret_hash(token.partition(".")[0]))

    def exchange_code(self, grant: Grant) -> str | None:
        """Return the first refresh token. None means that the code was used before, which ends the grant."""
        token = f"{secrets.token_urlsafe(24)}.{secrets.token_urlsafe(32)}"
        first_use = update(grants).where(grants.c.id == grant.id, grants.c.family_hash.is_(None))
        theirs = select(grants.c.id).where(
            grants.c.shopper_id == grant.shopper_id, grants.c.family_hash.is_not(None)
        )
        longest_unused = theirs.order_by(grants.c.expires_at.desc()).offset(MAX_GRANTS_PER_SHOPPER)
        with self._database.transaction() as connection:
            if not connection.execute(first_use.values(self._with_token(token))).rowcount:
                _end_for_reuse(connection, grant)
                return None
            connection.execute(delete(grants).where(grants.c.id.in_(longest_unused.correlate(None))))
        return token

    def rotate(self, grant: Grant, token: str) -> str | None:
        """Return the newest refresh token. None means that this one is long replaced, and ends the grant."""
        is_it, now = grants.c.id == grant.id, time.time()
        with self._database.transaction() as connection:
            if not (row := connection.execute(select(grants).where(is_it).with_for_update()).first()):
                return None
            replaced = [each for each in json.loads(row.replaced or "[]") if each[1] > now - REPEAT_SECONDS]
            if row.refresh_hash == secret_hash(token):
                replaced = [*replaced, (row.refresh_hash, now)][-_MAX_REPLACED:]
                values = self._with_token(token := self._successor(token))
                connection.execute(
                    update(grants).where(is_it).values(**values, replaced=json.dumps(replaced))
                )
                return token
            if secret_hash(token) in dict(replaced):
                for _ in replaced:
                    if secret_hash(token := self._successor(token)) == row.refresh_hash:
                        return token
            _end_for_reuse(connection, grant)
        return None

    def end(self, grant_id: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(delete(grants).where(grants.c.id == grant_id))

    def _find(self, which: ColumnElement[bool]) -> Grant | None:
        with self._database.consistent_read() as connection:
            row = connection.execute(select(grants).where(which, grants.c.expires_at > time.time())).first()
        return Grant.from_row(row) if row else None

    def _successor(self, token: str) -> str:
        """It is derived, so that any replica can give it again, though only its hash is stored."""
        return f"{token.partition('.')[0]}.{hmac.digest(self._key, token.encode(), 'sha256').hex()}"

    def _with_token(self, token: str) -> dict[str, object]:
        return {
            "family_hash": secret_hash(token.partition(".")[0]),
            "refresh_hash": secret_hash(token),
            "expires_at": time.time() + self._idle_seconds,
        }


def _end_for_reuse(connection: Connection, grant: Grant) -> None:
    if connection.execute(delete(grants).where(grants.c.id == grant.id)).rowcount:
        logger.warning(
            "A code or refresh token of %s was used twice, so that sign-in has ended.", grant.shopper_id
        )
