"""`counterhand import orders`."""

from pathlib import Path
from typing import Annotated

import typer

from counterhand.cli.import_options import (
    Columns,
    Currency,
    Dates,
    DecimalOption,
    Encoding,
    MappingName,
    breakdown,
    named_columns,
    print_report,
    suggesting_this_command,
)
from counterhand.cli.options import AsJson, Home, shop_home
from counterhand.core.text import comma_list, counted, with_article


def orders(
    context: typer.Context,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="Exports of Shopify, Etsy or Square, a zip of them, a SQLite file, a folder of tables, "
            "postgresql://…, mysql://…, or your linked shopify or woocommerce.",
        ),
    ],
    add: Annotated[
        bool, typer.Option("--add", help="Keep the earlier orders. The newer copy of an order wins.")
    ] = False,
    column: Columns = None,
    mapping: MappingName = None,
    transactions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Shopify's transactions export, for payments.")
    ] = None,
    products: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Shopify's product export, for cost and stock.")
    ] = None,
    currency: Currency = None,
    decimal: DecimalOption = None,
    dates: Dates = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
    home: Home = None,
) -> None:
    """Publish the orders, with no customer records."""
    from counterhand.cli.display import progress_bars
    from counterhand.ingest.pipeline.live.shops import LiveShops
    from counterhand.ingest.pipeline.orders import import_orders
    from counterhand.ingest.pipeline.source import Source
    from counterhand.settings.loading import load_settings

    home = shop_home(context, home)
    settings = load_settings(home)
    given = Source(
        sources[0],
        mapping,
        transactions=transactions,
        products=products,
        currency=currency,
        encoding=encoding,
        decimal_mark=decimal,
        date_order=dates,
        more=sources[1:],
        columns=named_columns(column),
        adds=add,
    )
    with (
        progress_bars() as progress,
        suggesting_this_command(sources),
        LiveShops(home, settings, progress) as live,
    ):
        done = import_orders(home, live.orders(given), settings, progress)
    statuses, signals = dict(done.statuses.most_common()), dict(done.signals.most_common())
    added, origin = done.orders - done.earlier_orders, f", from {with_article(done.format)}"
    if done.earlier_orders:
        origin = (
            f": {done.earlier_orders:,} from before, and {max(added, 0):,} more from "
            f"{with_article(done.format)}"
        )
    lines = [
        f"Published {counted(done.orders, 'order')}, in {comma_list(done.currencies)}{origin}.",
        *breakdown(statuses),
        *(["Orders with a problem:", *breakdown(signals)] if signals else ["No order shows a problem."]),
        *done.metadata.data_gaps,
        *done.hints,
        f"The snapshot is labelled {done.metadata.label}: {done.path}",
    ]
    if done.for_shoppers:
        lines.append(f"Buyers who sign in can look up {counted(done.for_shoppers, 'recent order')}.")
    summary = {
        "orders": done.orders,
        "added": added,
        "for_shoppers": done.for_shoppers,
        "path": str(done.path),
        **done.metadata.model_dump(mode="json", include={"snapshot_at", "data_as_of", "label", "data_gaps"}),
        "statuses": statuses,
        "signals": signals,
        "format": done.format,
        "currencies": done.currencies,
    }
    print_report(lines, summary, done.metadata.revision, done.notes, home, as_json=as_json)


def undo(context: typer.Context, home: Home = None) -> None:
    """Go back to the orders as they were before an import dropped or added some."""
    from counterhand.ingest.pipeline.lost_orders import undo_orders_import
    from counterhand.settings.loading import load_settings

    home = shop_home(context, home)
    orders = undo_orders_import(home, load_settings(home))
    print(f"Serving {counted(orders, 'order')} again. Run this once more to change back.")
