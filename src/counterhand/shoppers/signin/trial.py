"""A sign-in for the owner's own check of the live server. It can only read, and is erased afterwards."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.settings.loading import Settings
from counterhand.shoppers.accounts import forget
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.identity import Shopper
from counterhand.shoppers.signin.access_tokens import AccessTokens
from counterhand.shoppers.signin.grants import Grants, create_grant
from counterhand.shoppers.signin.model import Authorization

# No shopper can sign in with it, since its domain has no dot.
_ADDRESS = "verify@invalid"


@contextmanager
def trial_token(
    home: Path, settings: Settings, database: ShopperDatabase, issuer: str, resource: str
) -> Iterator[str]:
    scopes = settings.auth.read_scope.split()
    terms = Authorization(
        client_id="verify",
        client_name="counterhand verify",
        redirect_uri=issuer,
        names_redirect_uri=False,
        code_challenge="",
        scopes=scopes,
        resource=resource,
    )
    code = secrets.token_urlsafe(32)
    with database.transaction() as connection:
        create_grant(connection, Shopper.of_address(_ADDRESS), terms, code)
    try:
        if not (grant := Grants(home, settings, database).of_code(code)):
            raise CounterhandError("Another verify ended this one's sign-in. Run it again.")
        yield AccessTokens(home, settings, database, issuer).issue(grant, scopes)
    finally:
        forget(database, _ADDRESS, ())
