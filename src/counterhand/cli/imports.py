"""`counterhand import`."""

from pathlib import Path
from typing import Annotated

import typer

from counterhand.cli import import_history, import_orders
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
    print_report,
    suggesting_this_command,
)
from counterhand.cli.options import AsJson, Home, shop_home, stop_cleanly_on_sigterm
from counterhand.core.text import comma_list, counted, with_article

app = typer.Typer(
    help="Publish products, services, pages or orders.",
    no_args_is_help=True,
    rich_markup_mode=None,
    callback=stop_cleanly_on_sigterm,
)
app.command()(import_orders.orders)
app.command("list")(import_history.list_imports)
app.command()(import_history.remove)
app.command()(import_history.undo)
app.command()(import_history.rebuild)


@app.command("sources")
def list_sources() -> None:
    """List the platforms whose exports can be imported, and where to find those."""
    from counterhand.cli.display import print_wrapped
    from counterhand.ingest.pipeline.platforms import PLATFORMS

    lines = [
        f"{each.title} ({', '.join(dict.fromkeys(known.role for known in each.formats))}): {each.exports}"
        for each in sorted(PLATFORMS, key=lambda each: each.title)
    ]
    print_wrapped([*lines, "For any other table, name its columns with --column."])


@app.command()
def products(
    context: typer.Context,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="Exports, a zip of them, a feed, a database, a URL, or your linked shopify or woocommerce.",
        ),
    ],
    column: Columns = None,
    tab: Tabs = None,
    inventory: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A Shopify inventory export. May be repeated.")
    ] = None,
    location: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A location that sells online. May be repeated."),
    ] = None,
    mapping: MappingName = None,
    currency: Currency = None,
    decimal: DecimalOption = None,
    dates: Dates = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
    home: Home = None,
) -> None:
    """Publish the product catalog. The format is recognised from the content."""
    from counterhand.cli.display import progress_bars
    from counterhand.ingest.pipeline.live.shops import LiveShops
    from counterhand.ingest.pipeline.products import import_products
    from counterhand.ingest.pipeline.source import Source
    from counterhand.settings.loading import load_settings
    from counterhand.snapshots.catalog.model import StockStatus

    home = shop_home(context, home)
    import_history.repair_orders_too(home)
    settings = load_settings(home)
    given = Source(
        sources[0],
        mapping,
        inventory or [],
        locations=location or [],
        currency=currency,
        encoding=encoding,
        decimal_mark=decimal,
        date_order=dates,
        more=sources[1:],
        columns=named_columns(column),
        tabs=tab or (),
    )
    with (
        progress_bars() as progress,
        suggesting_this_command(sources),
        LiveShops(home, settings, progress) as live,
    ):
        report = import_products(home, live.products(given), settings, progress)
    statuses = {status.value: report.statuses[status] for status in StockStatus if report.statuses[status]}
    lines = [
        f"Published {counted(report.products, 'product')} with {counted(report.variants, 'variant')}, "
        f"in {report.currency}, from {with_article(report.format)}.",
        *breakdown(statuses),
    ]
    if report.unsearchable:
        lines.append(f"Kept out of search, as in the shop: {counted(report.unsearchable, 'product')}.")
    if report.hidden:
        lines += [
            f"Hid {counted(report.hidden.total(), 'product')}:",
            *breakdown(dict(report.hidden.most_common())),
        ]
    if report.needs_shop_url:
        lines.append(
            "Results have no product links. For those, run `counterhand init --url ADDRESS` and import again."
        )
    if report.cart_advice:
        lines.append(f"Shoppers get no cart links. {report.cart_advice}")
    if report.meaning.embedded is not None:
        lines.append(
            f"Search by meaning is on. Embedded {counted(report.meaning.embedded, 'new or changed product')}."
        )
    elif report.meaning.why_off:
        lines.append(f"Search by meaning is off, {report.meaning.why_off}.")
    summary = {
        "products": report.products,
        "variants": report.variants,
        "hidden": report.hidden.total(),
        "hidden_reasons": dict(report.hidden),
        "statuses": statuses,
        "format": report.format,
        "currency": report.currency,
        "cart_links": not report.cart_advice,
        "search_by_meaning": report.meaning.embedded is not None,
        "embedded": report.meaning.embedded or 0,
    }
    print_report(lines, summary, report.revision, report.notes, home, as_json=as_json)


@app.command()
def services(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="JSON, Fresha's export, or a price list of your own.")],
    column: Columns = None,
    tab: Tabs = None,
    currency: Currency = None,
    decimal: DecimalOption = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
    home: Home = None,
) -> None:
    """Publish the services on offer. Only the fields that you name or list are published."""
    from counterhand.ingest.pipeline.services import import_services
    from counterhand.ingest.pipeline.source import Source

    home = shop_home(context, home)
    import_history.repair_orders_too(home)
    given = Source(
        file,
        currency=currency,
        encoding=encoding,
        decimal_mark=decimal,
        columns=named_columns(column),
        tabs=tab or (),
    )
    with suggesting_this_command([str(file)]):
        report = import_services(home, given)
    lines = [
        f"Published {counted(report.published, 'service')}{report.business and f' of {report.business}'}."
    ]
    if report.hidden:
        lines.append(f"Hid {counted(report.hidden, 'service')}: not active.")
    if report.internal_fields:
        lines.append(f"Left out as internal: {comma_list(report.internal_fields, 20)}.")
    summary = {
        "services": report.published,
        "hidden": report.hidden,
        "internal_fields": report.internal_fields,
    }
    print_report(lines, summary, report.revision, report.notes, home, as_json=as_json)


@app.command()
def pages(
    context: typer.Context,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="A folder of Markdown, HTML or text files, pages' addresses, or your linked shopify or "
            "woocommerce.",
        ),
    ],
    encoding: Encoding = None,
    as_json: AsJson = False,
    home: Home = None,
) -> None:
    """Publish store pages, such as a size guide and a returns policy."""
    from counterhand.ingest.pipeline.downloads import web_client
    from counterhand.ingest.pipeline.live.shops import LiveShops
    from counterhand.ingest.pipeline.pages import follow_pages, import_pages
    from counterhand.ingest.pipeline.source import Source
    from counterhand.settings.loading import load_settings

    home = shop_home(context, home)
    import_history.repair_orders_too(home)
    settings, source = load_settings(home), Source(sources[0], more=sources[1:], encoding=encoding)
    with LiveShops(home, settings) as live:
        report = import_pages(home, source, live.pages, lambda: web_client(settings))
    lines = [f"Published {counted(len(report.names), 'page')}: {comma_list(report.names, 20)}."]
    if report.drafts:
        lines.append(f"Hid {counted(report.drafts, 'draft')}.")
    if about_sync := follow_pages(home, sources, settings):
        lines.append(about_sync)
    summary = {"pages": len(report.names), "names": report.names, "hidden": report.drafts}
    print_report(lines, summary, report.revision, report.notes, home, as_json=as_json)
