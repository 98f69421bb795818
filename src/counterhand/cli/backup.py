"""`counterhand backup` and `counterhand restore`."""

from pathlib import Path
from typing import Annotated

import typer

from counterhand.cli.options import Home, shop_home, stop_cleanly_on_sigterm
from counterhand.core.text import counted


def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="Where to write it. An earlier backup there is replaced.")],
    force: Annotated[
        bool, typer.Option("--force", help="Replace an earlier backup even if it holds what this one lacks.")
    ] = False,
    home: Home = None,
) -> None:
    """Save what no import can rebuild: settings, keys, shoppers, orders, services and pages."""
    from counterhand.owner.backup.saving import back_up
    from counterhand.settings.loading import load_settings

    stop_cleanly_on_sigterm()
    home = shop_home(context, home)
    saved = back_up(home, load_settings(home), file := file.expanduser().absolute(), overwrite=force)
    print(
        f"Saved the settings and keys, {_parts(saved.names)}{counted(saved.about.alerts, 'alert')} and "
        f"{counted(saved.about.sign_ins, 'sign-in')} in {file}\n"
        "It holds your secrets and shoppers' addresses, unencrypted. Keep it privately, on another machine."
    )
    for warning in saved.warnings:
        print(f"Warning: {warning}")


def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")],
    force: Annotated[
        bool, typer.Option("--force", help="Replace what the home or its database has.")
    ] = False,
    keep_settings: Annotated[
        bool, typer.Option("--keep-settings", help="Keep this home's own counterhand.toml.")
    ] = False,
    home: Home = None,
) -> None:
    """Restore a backup. With alerts.database_url set, its shoppers go into that PostgreSQL database."""
    from counterhand.owner.backup import restoring

    stop_cleanly_on_sigterm()
    home = shop_home(context, home)
    done = restoring.restore(home, file.expanduser(), overwrite=force, keep_settings=keep_settings)
    print(
        f"Restored the backup of {done.about.created_at:%Y-%m-%d %H:%M} UTC into {home}, with "
        f"{_parts(done.names, with_orders=False)}{counted(done.orders, 'order')}.\n"
        f"{done.database} has its {counted(done.about.alerts, 'alert')} and "
        f"{counted(done.about.sign_ins, 'sign-in')}."
    )
    for warning in done.warnings:
        print(f"Warning: {warning}")
    print("Next: import any products again or run `counterhand sync`, and restart any running server.")


def _parts(names: list[str], *, with_orders: bool = True) -> str:
    from counterhand.owner.backup.contents import HISTORY, SAVED_PAGES, SAVED_SERVICES

    parts = {
        HISTORY: "the orders, " * with_orders,
        SAVED_SERVICES: "the services, ",
        SAVED_PAGES: "the pages, ",
    }
    return "".join(words for name, words in parts.items() if name in names)
