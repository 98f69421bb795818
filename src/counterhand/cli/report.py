"""`counterhand report`."""

import json
import sys
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from counterhand.cli.options import AsJson, Home, duration, shop_home
from counterhand.core.periods import utc_now

if TYPE_CHECKING:
    from counterhand.owner.pages.tables import Table
    from counterhand.owner.report.summary import ActivitySummary

_PERIOD = timedelta(days=7)
_ROWS_IN_THE_TERMINAL = 15
_OVER_TIME = {
    "Calls": "calls",
    "Failures": "failures",
    "Errors": "errors",
    "Refusals": "refusals",
    "Writes": "writes",
    "p95 ms": "p95_ms",
}


def report(
    context: typer.Context,
    last: Annotated[
        str | None, typer.Option(metavar="TIME", help="How far back. Default: 7d, and 1h for --check.")
    ] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it as one page.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Tell only of spikes, and exit with 1 if there is one.")
    ] = False,
    as_json: AsJson = False,
    home: Home = None,
) -> None:
    """Show what assistants did, and what shoppers could not find or buy."""
    from counterhand.owner.report.page import write_report
    from counterhand.owner.report.spikes import SPIKE_WINDOW
    from counterhand.owner.report.summary import summarise
    from counterhand.settings.loading import load_settings
    from counterhand.snapshots.freshness import format_age

    home = shop_home(context, home)
    period = duration(last, "--last") if last is not None else None
    spike_window = period if check and period else SPIKE_WINDOW
    summary = summarise(home, load_settings(home), utc_now(), period or _PERIOD, spike_window)
    if html:
        write_report(html, summary)
    if as_json:
        print(json.dumps(summary.model_dump(mode="json"), indent=2))
    elif check:
        for spike in summary.spikes:
            print(f"Warning: {spike.message}", file=sys.stderr)
        if not summary.spikes:
            print(f"No spike in the last {format_age(spike_window)}.")
    elif html:
        print(f"Wrote {html.absolute()}")
    else:
        _show(summary)
    raise typer.Exit(check and bool(summary.spikes))


def _show(summary: "ActivitySummary") -> None:
    from counterhand.cli import display
    from counterhand.core.text import counted
    from counterhand.owner.pages.tables import figure
    from counterhand.owner.report import tables

    since, until = (tables.local(summary, moment) for moment in (summary.since, summary.until))
    calls = f"{counted(summary.totals.calls, 'call')} by {counted(summary.callers, 'caller')}"
    display.print_wrapped([f"{calls}, from {since} to {until} ({summary.timezone}).", *summary.notes])
    display.print_wrapped(f"Warning: {spike.message}" for spike in summary.spikes)
    _show_tables(tables.demand_tables(summary))
    if summary.totals.calls:
        print(f"\nOver time, per {tables.step_in_words(summary)}")
        for label, name in _OVER_TIME.items():
            line = display.sparkline([getattr(step, name) or 0 for step in summary.over_time])
            print(f"{label:<8} {figure(getattr(summary.totals, name)):>8}  {line}")
    if summary.refusals:
        display.print_wrapped([f"Refused: {tables.refusals_in_words(summary)}."])
    _show_tables(tables.traffic_tables(summary))


def _show_tables(shown: "list[Table]") -> None:
    from counterhand.cli import display
    from counterhand.owner.pages.tables import figure

    for table in shown:
        print(f"\n{table.title}{'' if table.rows else ': none'}")
        if rows := table.rows[:_ROWS_IN_THE_TERMINAL]:
            display.show_rows(table.columns, rows, figure)
        if table.row_count > len(rows):
            print(f"And {table.row_count - len(rows):,} more. --html and --json show up to 100.")
