"""`counterhand sync`."""

import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from counterhand.cli.options import AsJson, Home, duration, shop_home, stop_cleanly_on_sigterm
from counterhand.core.periods import utc_now

if TYPE_CHECKING:
    from counterhand.owner.sync.steps import SyncStep


def sync(
    context: typer.Context,
    every: Annotated[
        str | None, typer.Option(metavar="TIME", help="Repeat until stopped, as in 5m, 2h or 1d.")
    ] = None,
    force: Annotated[
        bool,
        typer.Option(
            "--force",
            help="Check all of a linked shop now, and publish a source even if it has lost most of what it "
            "had.",
        ),
    ] = False,
    as_json: AsJson = False,
    home: Home = None,
) -> None:
    """Import the sources that the settings name, then send due alerts and the weekly digest."""
    from counterhand.owner.sync.rounds import require_work, run_round
    from counterhand.owner.sync.scheduler import repeat
    from counterhand.settings.loading import load_settings

    stop_cleanly_on_sigterm()
    home = shop_home(context, home)
    settings = load_settings(home, strict_section="sources")
    if every is not None:
        interval = duration(every, "--every")
        require_work(home, settings)
        repeat(["--home", str(home), *["--json"] * as_json], interval, force=force)
    done = run_round(home, settings, force=force, on_step=(lambda _: None) if as_json else _log_step)
    if as_json:
        print(json.dumps({"time": _now(), **asdict(done)}))
    else:
        for warning in done.warnings:
            _log(f"Warning: {warning}", needs_attention=True)
    raise typer.Exit(any(step.needs_attention for step in done.steps))


def _log_step(step: "SyncStep") -> None:
    _log(f"{step.name}: {step.message}", needs_attention=step.needs_attention)
    for warning in step.warnings:
        _log(f"{step.name}: Warning: {warning}", needs_attention=False)


def _log(line: str, *, needs_attention: bool) -> None:
    """Only problems that need the owner's attention go to stderr, because cron mails stderr."""
    print(_now(), line, file=sys.stderr if needs_attention else sys.stdout, flush=True)


def _now() -> str:
    return f"{utc_now():%Y-%m-%dT%H:%M:%SZ}"
