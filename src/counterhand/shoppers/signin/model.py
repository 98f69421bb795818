"""An assistant, and what it asks a shopper for. Both are stored as JSON, so fields are never renamed."""

import hashlib

from pydantic import BaseModel


class Client(BaseModel):
    id: str
    # Chosen by whoever made the client, and so proves nothing.
    name: str
    redirect_uris: list[str]
    secret_hash: str = ""
    may_refresh: bool = True


class Authorization(BaseModel):
    client_id: str
    client_name: str
    redirect_uri: str
    # False if the request left it out, since the client has only one.
    names_redirect_uri: bool
    code_challenge: str
    scopes: list[str]
    resource: str


def secret_hash(secret: str) -> str:
    """For long random secrets only, which cannot be found by trying."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
