"""`counterhand serve`."""

import gc
import logging
from datetime import datetime
from importlib import import_module
from typing import TYPE_CHECKING, Annotated

import typer

from counterhand.cli.import_history import repair_orders_too
from counterhand.cli.options import AllowSql, Home, ServerName, orders_flags, shop_home
from counterhand.core.errors import CounterhandError, RequestError
from counterhand.core.periods import as_utc, utc_now

if TYPE_CHECKING:
    from counterhand.serve.gate.server import GatedServer

_MODULES = {
    ServerName.STOREFRONT: "counterhand.serve.storefront.server",
    ServerName.SERVICES: "counterhand.serve.services",
    ServerName.ORDERS: "counterhand.serve.orders.server",
}

logger = logging.getLogger(__name__)


def serve(
    context: typer.Context,
    server: Annotated[ServerName, typer.Argument(help="The server to run.")],
    http: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Serve storefront or services over HTTP, at /mcp.")
    ] = None,
    workers: Annotated[
        int, typer.Option(metavar="N", min=1, max=64, help="With --http: how many processes.")
    ] = 1,
    demo_only: Annotated[
        bool, typer.Option("--demo-only", help="For orders: refuse a private snapshot.")
    ] = False,
    allow_sql: AllowSql = False,
    now: Annotated[
        datetime | None,
        typer.Option(metavar="TIME", help="For orders: the UTC time from which periods are counted."),
    ] = None,
    home: Home = None,
) -> None:
    """Run an MCP server: on stdio, as a host starts it, or over HTTP."""
    import anyio

    from counterhand.settings.loading import load_settings

    orders_flags(server, demo_only=demo_only, allow_sql=allow_sql, now=bool(now))
    logging.getLogger("counterhand").setLevel(logging.INFO)
    home = shop_home(context, home)
    if http is not None:
        if server is ServerName.ORDERS:
            raise CounterhandError("The orders server has no --http. It never touches the network.")
        from counterhand.serve.http.listener import serve_http

        serve_http(server, home, http, workers)
        return
    if workers > 1:
        raise CounterhandError("--workers goes with --http.")
    # Startup makes little garbage, and takes 16% more CPU with the collector on.
    gc.disable()
    create_server = import_module(_MODULES[server]).create_server
    if server is ServerName.ORDERS:
        from counterhand.snapshots.orders.naming import has_other_names
        from counterhand.snapshots.orders.watcher import snapshot_path_from_environment

        settings = load_settings(home)
        if has_other_names(home, settings):
            repair_orders_too(home)
        gated = create_server(
            home,
            settings,
            (lambda: as_utc(now)) if now else utc_now,
            snapshot=snapshot_path_from_environment(),
            demo_only=demo_only,
            allow_sql=allow_sql,
        )
    else:
        from counterhand.serve.gate.telemetry_export import start_exporting

        start_exporting(server)
        gated = create_server(home, load_settings(home))
    try:
        gated.watcher.current()
    except RequestError as error:
        # Start anyway: a host shows a tool's error to the user, and hides why a server stopped.
        logger.warning("%s (home: %s)", error, home)
    gc.freeze()
    gc.enable()
    anyio.run(_run, gated, server is ServerName.ORDERS)


async def _run(server: "GatedServer", is_offline: bool) -> None:
    from counterhand.serve.gate.offline import block_network

    if is_offline:
        block_network()
    await server.run_stdio_async()
