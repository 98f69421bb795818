"""Telling that two orders have one buyer, without keeping who that is."""

import hashlib
import re
import secrets
from pathlib import Path

from counterhand.core.private_files import write_private
from counterhand.core.text import lookup_key

_KEY_BYTES = 32
# What shops write for a guest.
_NO_CUSTOMER = ("", "0", "-", "guest", "none", "null", "n/a", "nan")
_SHA256 = re.compile("[0-9a-f]{64}")


class CustomerKey:
    """The key has a file of its own, so that a copy of the hashes cannot be tested against an address."""

    def __init__(self, path: Path) -> None:
        if not path.exists() or path.stat().st_size != _KEY_BYTES:
            write_private(path, secrets.token_bytes(_KEY_BYTES))
        self._key = path.read_bytes()
        self.fingerprint = hashlib.sha256(self._key).hexdigest()[:16]

    def hash(self, customer: str) -> int | None:
        """`customer` is an email address, its SHA-256 as a mapping may return it, a phone or an ID."""
        if (text := lookup_key(customer)) in _NO_CUSTOMER:
            return None
        digest = bytes.fromhex(text) if _SHA256.fullmatch(text) else hashlib.sha256(text.encode()).digest()
        return int.from_bytes(hashlib.blake2b(digest, key=self._key, digest_size=8).digest(), signed=True)
