"""`counterhand rotate-keys`."""

from typing import Annotated

import typer

from counterhand.cli.options import Home, shop_home
from counterhand.core.errors import CounterhandError


def rotate_keys(
    context: typer.Context,
    sign_out: Annotated[
        bool, typer.Option("--sign-out", help="After a leak: also end every token and sign-in at once.")
    ] = False,
    home: Home = None,
) -> None:
    """Replace the key that signs shoppers' tokens, on every replica and with no restart."""
    from counterhand.settings.loading import load_settings
    from counterhand.shoppers.database import ShopperDatabase, has_database
    from counterhand.shoppers.signin import keys

    home = shop_home(context, home)
    if not has_database(home, alerts := load_settings(home).alerts):
        raise CounterhandError(f"Nobody has signed in to the shop in {home}, so it has no key.")
    keys.rotate_keys(ShopperDatabase(home, alerts), sign_out=sign_out)
    consequence = "Every shopper is signed out." if sign_out else "Shoppers stay signed in."
    print(f"A new key signs tokens from now on. {consequence}")
