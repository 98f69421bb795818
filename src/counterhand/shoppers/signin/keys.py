"""The keys that sign access tokens. Neither the database nor alerts.secret_key alone gives one."""

import hmac
import secrets
import time
from functools import lru_cache

from cryptography.hazmat.primitives.asymmetric import ec
from sqlalchemy import Connection, delete, or_, select, update

from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.tables import emailed_codes, grants, signing_keys

TOKEN_SECONDS = 3600


@lru_cache(maxsize=16)
def private_key(secret: bytes, seed: str) -> ec.EllipticCurvePrivateKey:
    curve = ec.SECP256R1()
    number = int.from_bytes(hmac.digest(secret, seed.encode(), "sha512"))
    return ec.derive_private_key(1 + number % (curve.group_order - 1), curve)


def valid_seeds(connection: Connection) -> dict[str, str]:
    """By key ID."""
    ends = signing_keys.c.expires_at
    rows = connection.execute(select(signing_keys).where(or_(ends.is_(None), ends > time.time())))
    return {row.id: row.seed for row in rows}


def newest_seed(database: ShopperDatabase) -> tuple[str, str]:
    """Return the ID and seed of the key that signs. The first is made at first need."""
    with database.transaction() as connection:
        database.lock(connection, "signing keys")
        row = connection.execute(select(signing_keys).where(signing_keys.c.expires_at.is_(None))).first()
        return (row.id, row.seed) if row else _add_key(connection)


def rotate_keys(database: ShopperDatabase, *, sign_out: bool) -> None:
    """Unless everyone is signed out, the tokens of the last key work until they expire."""
    now, ends = time.time(), signing_keys.c.expires_at
    with database.transaction() as connection:
        database.lock(connection, "signing keys")
        for table in (emailed_codes, grants, signing_keys) if sign_out else ():
            connection.execute(delete(table))
        connection.execute(delete(signing_keys).where(ends <= now))
        connection.execute(update(signing_keys).where(ends.is_(None)).values(expires_at=now + TOKEN_SECONDS))
        _add_key(connection)


def _add_key(connection: Connection) -> tuple[str, str]:
    key_id, seed = secrets.token_hex(8), secrets.token_hex(32)
    connection.execute(signing_keys.insert().values(id=key_id, seed=seed))
    return key_id, seed
