"""`counterhand run`."""

import signal
import sys
import threading
from typing import Annotated

import typer

from counterhand.cli.options import Home, duration, shop_home
from counterhand.core.text import comma_list


def run(
    context: typer.Context,
    http: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Where to listen. Default: 127.0.0.1:8000.")
    ] = None,
    every: Annotated[str, typer.Option(metavar="TIME", help="How often to sync.")] = "5m",
    workers: Annotated[int, typer.Option(metavar="N", min=1, max=64, help="Processes for each server.")] = 1,
    home: Home = None,
) -> None:
    """Serve shoppers over HTTP, sync and send mail, as one service."""
    from counterhand.owner.service.parts import service_parts
    from counterhand.owner.service.supervisor import supervise
    from counterhand.settings.loading import load_settings

    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    duration(every, "--every")
    home = shop_home(context, home)
    settings = load_settings(home, strict_section="sources")
    parts = service_parts(home, settings, http, workers, every)
    if all(part.name != "sync" for part in parts):
        from counterhand.ingest.pipeline.order_status import follow_order_status_setting

        follow_order_status_setting(home, settings)
    print(f"Running {comma_list(part.name for part in parts)}, for {home}", file=sys.stderr, flush=True)
    supervise(parts, home, stop)
