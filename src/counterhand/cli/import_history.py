"""`counterhand import list`, `remove`, `undo` and `rebuild`."""

import json
import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from counterhand.cli.options import AsJson, Home, shop_home
from counterhand.core.errors import CounterhandError
from counterhand.core.text import comma_list, counted

logger = logging.getLogger(__name__)


def list_imports(context: typer.Context, as_json: AsJson = False, home: Home = None) -> None:
    """List the imports of orders that are in use."""
    from counterhand.cli.display import print_wrapped
    from counterhand.ingest.pipeline import order_history
    from counterhand.settings.loading import load_settings

    home = shop_home(context, home)
    settings = load_settings(home)
    imports = order_history.list_imports(home, settings)
    if as_json:
        listed = {"imports": list(map(asdict, imports))}
        print(json.dumps(listed, indent=2, default=lambda time: time.isoformat().replace("+00:00", "Z")))
        return
    lines = [
        f"{each.number}. {each.outlet}: {counted(each.orders, 'order')}"
        f"{f' of {each.since}' if each.since else ''}"
        f"{f' to {each.until}' if each.until != each.since else ''}, imported on "
        f"{each.at.astimezone(settings.shop.zone):%Y-%m-%d at %H:%M} from {comma_list(each.files)}"
        for each in imports
    ]
    print_wrapped(lines or ["No import of orders is in use."])


def remove(
    context: typer.Context,
    number: Annotated[int, typer.Argument(help="Its number in `import list`.")],
    home: Home = None,
) -> None:
    """Take one import of orders out, as if it had never been made."""
    from counterhand.cli.display import progress_bars
    from counterhand.ingest.pipeline.order_history import remove_import
    from counterhand.settings.loading import load_settings

    home = shop_home(context, home)
    with progress_bars() as progress:
        orders = remove_import(home, load_settings(home), number, progress)
    print(
        f"Removed import {number}. Serving {counted(orders, 'order')}. "
        "To take that back: counterhand import undo"
    )


def undo(
    context: typer.Context,
    fullest: Annotated[
        bool,
        typer.Option(
            "--fullest", help="Go back to the most orders that an import without --add has dropped."
        ),
    ] = False,
    home: Home = None,
) -> None:
    """Take back the last change to the orders: an add, a replace or a remove."""
    from counterhand.cli.display import progress_bars
    from counterhand.ingest.pipeline.order_history import undo_last_change
    from counterhand.settings.loading import load_settings

    home = shop_home(context, home)
    with progress_bars() as progress:
        orders = undo_last_change(home, load_settings(home), progress, to_fullest=fullest)
    print(f"Serving {counted(orders, 'order')} again. To change back, run: counterhand import undo")


def rebuild(context: typer.Context, home: Home = None) -> None:
    """Publish the orders again from their history, if their snapshot is lost or damaged."""
    from counterhand.cli.display import progress_bars
    from counterhand.ingest.pipeline.order_history import rebuild_orders
    from counterhand.settings.loading import load_settings

    home = shop_home(context, home)
    with progress_bars() as progress:
        orders = rebuild_orders(home, load_settings(home), progress)
    print(f"Imported {counted(orders, 'order')} again, from their history.")


def repair_orders_too(home: Path) -> None:
    """Rebuild a lost snapshot, for an import that publishes no orders itself. A failure is only reported."""
    from counterhand.snapshots.orders.storage import ORDERS

    if (home / ORDERS.history).exists():
        from counterhand.ingest.pipeline.order_history import repair_orders
        from counterhand.settings.loading import load_settings

        try:
            if (orders := repair_orders(home, load_settings(home))) is not None:
                logger.warning(
                    "The orders snapshot was lost, damaged or out of date. Its %s are imported again.",
                    counted(orders, "order"),
                )
        except (CounterhandError, OSError) as error:
            logger.warning("%s", error)
