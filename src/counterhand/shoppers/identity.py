"""Who a shopper is. Importing this loads no database library."""

import hashlib
import json
from dataclasses import dataclass

# The issuer of a shopper who signed in by an emailed code. It is no URL, so that the shop can change domains.
BUILTIN_ISSUER = "builtin"


@dataclass(frozen=True)
class Shopper:
    issuer: str
    subject: str
    # Only an address that the issuer verified, or that the local shopper set.
    email: str = ""

    @classmethod
    def of_address(cls, email: str) -> "Shopper":
        return cls(BUILTIN_ISSUER, email.lower(), email.lower())

    @property
    def identity(self) -> str:
        return hashlib.sha256(json.dumps([self.issuer, self.subject]).encode()).hexdigest()


def address_hash(email: str) -> str:
    """Return the hash that identifies an email address, even after the address is erased."""
    return hashlib.sha256(email.lower().encode()).hexdigest()[:32]
