"""Reports of a year beside hand-written SQL for the same figures, and the console beside a release's."""

import math
import subprocess
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from statistics import median

import httpx2

from benchmarks.bench import Bench, Row, at_most
from benchmarks.processes import COUNTERHAND, Command, Stdio, milliseconds, our_server, running
from benchmarks.sql_peers import DRIVERS, REPORTS, rows_with, sql_peer, well_indexed

_TURNS = 7
_END = datetime(2026, 6, 15, tzinfo=UTC)
_SINCE = "2025-06-10 13:47:11"


def reports(bench: Bench) -> Iterator[Row]:
    source, home, _ = bench.orders(bench.small)
    with (
        our_server("orders", home) as server,
        sql_peer(bench, "DBHub", well_indexed(source), is_curated=True) as peer,
    ):
        for name, (arguments, _) in REPORTS.items():
            _check(name, server.call("sales_report", **arguments, **_year(0)), peer.call(name, **_year(0)))
            ours, theirs = _beside(server, "sales_report", arguments, peer, name)
            yield at_most(
                0.5, f"`sales_report` of a year: {name.replace('_', ' ')}", ours, "DBHub", theirs, "ms"
            )
        ours, theirs = _beside(server, "stock_report", {"view": "all"}, peer, "units")
        yield at_most(0.5, "`stock_report` of a year", ours, "DBHub", theirs, "ms")
        ours, theirs = _beside(server, "customer_report", {"view": "cohorts"}, peer, "cohorts")
        yield at_most(1, "`customer_report`: a year's cohorts", ours, "DBHub", theirs, "ms")
        for name, days in (("a week", 7), ("a month", 30), ("a quarter", 91)):
            ours, theirs = _explaining(server, peer, days)
            yield at_most(1, f"`explain_change` of {name}", ours, "DBHub", theirs, "ms")
    earlier = bench.orders_in_release(bench.small)
    ours, theirs = _screen(COUNTERHAND, home), _screen(bench.release, earlier.home)
    yield at_most(0.4, "The console's year in one country", ours, "The last release", theirs, "ms")


def _year(turn: int) -> dict[str, str]:
    """Each turn has another end, so that no result can be remembered from the one before."""
    return {"since": _SINCE, "until": f"2026-06-10 13:47:{turn:02}"}


def _beside(server: Stdio, tool: str, arguments: dict[str, str], peer: Stdio, name: str) -> list[float]:
    def turn(number: int) -> tuple[float, float]:
        span = _year(number)
        ours = milliseconds(lambda: server.texts(tool, **arguments, **span))
        return ours, milliseconds(lambda: peer.texts(name, **span))

    return list(map(median, zip(*map(turn, range(1, _TURNS + 1)), strict=True)))


def _explaining(server: Stdio, peer: Stdio, days: int) -> list[float]:
    def turn(number: int) -> tuple[float, float]:
        times = [f"{_END - timedelta(days=number + days * back):%F %T}" for back in (0, 1, 2)]
        spans = [{"since": since, "until": until} for until, since in pairwise(times)]
        ours = milliseconds(lambda: server.texts("explain_change", **spans[0]))
        return ours, milliseconds(lambda: [peer.texts(name, **span) for name in DRIVERS for span in spans])

    return list(map(median, zip(*map(turn, range(_TURNS)), strict=True)))


def _check(name: str, report: dict[str, list[dict[str, str]]], answer: object) -> None:
    """The peer does not round shares of discounts and refunds, so those may differ a little."""
    rows = {row["key"]: row for row in rows_with(answer, "gross_sales")}
    for group in report["groups"] or report["totals"]:
        row = rows[group.get("key", "")]
        for figure, tolerance in (("gross_sales", 0), ("discounts", 0.005), ("returns", 0.005)):
            ours = Decimal(group[figure]) * 100
            if not math.isclose(ours, row[figure], rel_tol=tolerance, abs_tol=2000 * tolerance):
                raise RuntimeError(f"For {name}, DBHub says {row} and we say {group}.")


def _screen(program: Command, home: Path) -> float:
    with running((*program, "open", "--no-browser", "--home", home), stdout=subprocess.PIPE) as process:
        assert process.stdout
        address = process.stdout.readline().decode().strip()
        with httpx2.Client(base_url=address.partition("/?")[0], timeout=60, trust_env=False) as browser:
            browser.get(address)

            def opening(day: int) -> Callable[[], object]:
                path = f"/sales?since=2025-06-{day:02}&until=2026-06-{day - 1:02}&country=US"
                return lambda: browser.get(path).raise_for_status()

            return median(milliseconds(opening(day)) for day in range(11, 11 + _TURNS))
