"""`counterhand import orders`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from counterhand.cli.import_history import repair_orders_too
from counterhand.cli.import_options import (
    Columns,
    Currency,
    Dates,
    DecimalOption,
    Encoding,
    MappingName,
    Tabs,
    breakdown,
    named_columns,
    named_outlet,
    print_report,
    suggesting_this_command,
)
from counterhand.cli.options import AsJson, Home, shop_home
from counterhand.core.errors import CounterhandError
from counterhand.core.notices import worded
from counterhand.core.text import comma_list, counted, with_article


def orders(
    context: typer.Context,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="Exports (see `import sources`), a zip of them, a SQLite file, a folder of tables, "
            "postgresql://…, mysql://…, or your linked shopify or woocommerce.",
        ),
    ],
    add: Annotated[
        bool, typer.Option("--add", help="Keep the earlier orders. An order that comes again is updated.")
    ] = False,
    outlet: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="Where these were sold, such as a second shop or a market.",
            show_default=False,
        ),
    ] = "",
    recost: Annotated[
        bool,
        typer.Option("--recost", help="Give all orders the costs in this product list. It implies --add."),
    ] = False,
    column: Columns = None,
    tab: Tabs = None,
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
    from counterhand.core.shop_platform import platform_named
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
        tabs=tab or (),
        adds=add or recost,
        outlet=named_outlet(outlet),
        recosts=recost,
    )
    with progress_bars() as progress, suggesting_this_command(sources), ExitStack() as stack:
        if platform_named(given.location):
            # The clients of live shops take as long to load as a small import does to run.
            from counterhand.ingest.pipeline.live.shops import LiveShops

            given = stack.enter_context(LiveShops(home, settings, progress)).orders(given)
        try:
            done = import_orders(home, given, settings, progress)
        except CounterhandError:
            repair_orders_too(home)
            raise
    statuses, signals = dict(done.statuses.most_common()), dict(done.signals.most_common())
    added, origin = done.orders - done.earlier_orders, f", from {with_article(done.format)}"
    if done.earlier_orders:
        origin = (
            f": {done.earlier_orders:,} from before, and {max(added, 0):,} more from "
            f"{with_article(done.format)}"
        )
    lines = [
        f"Imported {counted(done.orders, 'order')}, in {comma_list(done.currencies)}{origin}.",
        *breakdown(statuses),
        *(["Orders with a problem:", *breakdown(signals)] if signals else ["No order shows a problem."]),
        *(worded(gap, "terminal") for gap in done.metadata.data_gaps),
        *done.hints,
        *(f"This is import {number}, of the outlet {name}." for number, name in done.imports.items()),
        f"The snapshot is labelled {done.metadata.label}: {done.path}",
    ]
    if done.for_shoppers:
        lines.append(f"Buyers who sign in can look up {counted(done.for_shoppers, 'recent order')}.")
    summary = {
        "orders": done.orders,
        "added": added,
        "imports": list(done.imports),
        "for_shoppers": done.for_shoppers,
        "path": str(done.path),
        **done.metadata.model_dump(mode="json", include={"snapshot_at", "data_as_of", "label"}),
        "data_gaps": done.metadata.data_gaps,
        "statuses": statuses,
        "signals": signals,
        "format": done.format,
        "currencies": done.currencies,
    }
    print_report(lines, summary, done.metadata.revision, done.notes, home, as_json=as_json)
