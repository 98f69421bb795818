"""Telling that two orders have one buyer, without keeping who that is."""

import hashlib
import re

from counterhand.core.text import lookup_key

KEY_BYTES = 32
# What shops write for a guest.
_NO_CUSTOMER = ("", "0", "-", "guest", "none", "null", "n/a", "nan")
_SHA256 = re.compile("[0-9a-f]{64}")


class BuyerKey:
    def __init__(self, secret: bytes) -> None:
        self.secret = secret
        self.fingerprint = hashlib.sha256(secret).hexdigest()[:16]

    def hash(self, customer: str) -> int | None:
        """`customer` is an email address, its SHA-256 as a mapping may return it, a phone or an ID."""
        if (text := lookup_key(customer)) in _NO_CUSTOMER:
            return None
        digest = (
            bytes.fromhex(text)
            if len(text) == 64 and _SHA256.fullmatch(text)
            else hashlib.sha256(text.encode()).digest()
        )
        return int.from_bytes(hashlib.blake2b(digest, key=self.secret, digest_size=8).digest(), signed=True)

    def hash_of_email(self, customer: str) -> int | None:
        """Return None for a phone, an ID, or an address beyond ASCII, which folding could make another's."""
        is_email = "@" in customer or _SHA256.fullmatch(customer.lower())
        return self.hash(customer) if is_email and customer.isascii() else None
