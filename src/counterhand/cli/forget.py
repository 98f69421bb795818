"""`counterhand forget`."""

from typing import Annotated

import typer

from counterhand.cli.options import Home, shop_home, stop_cleanly_on_sigterm
from counterhand.core.text import counted


def forget(
    context: typer.Context,
    address: Annotated[str, typer.Argument(help="The person's email address.")],
    home: Home = None,
) -> None:
    """Erase one person: alerts, sign-ins, their orders' free text, and their link to those orders."""
    from counterhand.cli.display import print_wrapped
    from counterhand.owner.forgetting import forget_person
    from counterhand.settings.loading import load_settings

    stop_cleanly_on_sigterm()
    home = shop_home(context, home)
    erased = forget_person(home, load_settings(home), address.strip())
    lines = [
        f"Erased {counted(erased.shoppers, 'shopper')} and {counted(erased.alerts, 'alert')}, and the "
        f"free text and the buyer of {counted(erased.orders, 'order')}. The money stays."
    ]
    if not (erased.shoppers or erased.orders or erased.warnings):
        lines = ["Nothing here has that address. If you have not erased it before, check its spelling."]
    if erased.backups:
        lines.append(f"The same was done in {counted(erased.backups, 'backup')} in {home / 'backups'}.")
    lines.append("Your exports, your shop and backups that you keep elsewhere are not changed.")
    print_wrapped([*lines, *(f"Warning: {warning}" for warning in erased.warnings)])
