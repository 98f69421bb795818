"""The links in messages. Each is signed, has one purpose and expires."""

import errno
import hashlib
import hmac
import secrets
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

import jwt
from filelock import FileLock

from counterhand.core.errors import CounterhandError
from counterhand.core.private_files import remove_parts, write_private
from counterhand.settings.hosting import AlertsSettings
from counterhand.shoppers.database import state_folder

Purpose = Literal["confirm", "unsubscribe"]


class Link(NamedTuple):
    subject: str
    is_expired: bool


def secret_key(home: Path, settings: AlertsSettings, use: str) -> bytes:
    """Derive a key for `use` from alerts.secret_key, or else from a secret generated in the home."""
    secret = settings.secret_key.get_secret_value()
    if not secret and settings.database_url:
        raise CounterhandError(
            "With alerts.database_url, every replica and sender needs the same alerts.secret_key. "
            "Make one with: openssl rand -hex 32"
        )
    return hmac.digest((secret or _home_secret(home)).encode(), use.encode(), hashlib.sha256)


def secret_fingerprint(home: Path, settings: AlertsSettings) -> str:
    """Blank if PostgreSQL is set with no secret."""
    is_missing = settings.database_url and not settings.secret_key
    return "" if is_missing else secret_key(home, settings, "fingerprint").hex()[:16]


def _home_secret(home: Path) -> str:
    path = home / "state" / "secret.key"
    if path.exists() and (secret := path.read_text("utf-8").strip()):
        return secret
    try:
        with FileLock(state_folder(home) / "secret.lock", mode=0o600):
            if not (path.exists() and path.read_text("utf-8").strip()):
                remove_parts(path)
                write_private(path, secrets.token_hex(32).encode())
    except OSError as error:
        if error.errno not in (errno.EROFS, errno.EACCES):
            raise
        # A read-only home stores no alerts, so nothing that is signed has to outlive the process.
        return secrets.token_hex(32)
    return path.read_text("utf-8").strip()


class Links:
    def __init__(self, home: Path, settings: AlertsSettings) -> None:
        self._key = secret_key(home, settings, "links")

    def make(self, base: str, purpose: Purpose, subject: str, expires_at: datetime) -> str:
        token = jwt.encode(
            {"aud": purpose, "sub": subject, "exp": expires_at}, self._key, "HS256", {"typ": None}
        )
        return f"{base}/alerts/{purpose}/{token}"

    def read(self, token: str, purpose: Purpose, now: datetime) -> Link | None:
        """None means that the token is not whole, not ours or for another purpose."""
        try:
            claims = jwt.decode(token[:1000], self._key, ["HS256"], {"verify_exp": False}, audience=purpose)
        except (jwt.PyJWTError, ValueError):
            return None
        return Link(str(claims["sub"]), is_expired=now.timestamp() >= claims["exp"])
