"""The console's screens, beside the tool calls that each makes."""

import json
import subprocess
from collections.abc import Iterator
from functools import partial
from statistics import median
from typing import Any

import httpx2

from benchmarks.bench import Bench, Row
from benchmarks.processes import COUNTERHAND, Stdio, milliseconds, our_server, running

_TURNS = 15
_SCREENS = {
    "Sales, 30 days": "/sales",
    "Sales, a year, one country": "/sales?since=2025-06-11&until=2026-06-10&country=US",
    "Orders": "/orders",
    "Problems": "/problems",
    "Customers": "/customers",
    "Stock": "/stock",
    "One order": "/order?id=1500",
}


def console(bench: Bench) -> Iterator[Row]:
    home = bench.orders(bench.small).home
    log = home / "audit" / "audit.jsonl"
    command = (*COUNTERHAND, "open", "--no-browser", "--home", home)
    with running(command, stdout=subprocess.PIPE) as process, our_server("orders", home) as server:
        assert process.stdout
        address = process.stdout.readline().decode().strip()
        with httpx2.Client(base_url=address.partition("/?")[0], timeout=60, trust_env=False) as browser:
            browser.get(address)
            for name, path in _SCREENS.items():
                log.unlink(missing_ok=True)
                browser.get(path).raise_for_status()
                calls = list(map(json.loads, log.read_text().splitlines()))
                turns = [
                    (milliseconds(partial(browser.get, path)), milliseconds(partial(_repeat, server, calls)))
                    for _ in range(_TURNS)
                ]
                screen, behind = map(median, zip(*turns, strict=True))
                yield Row(
                    f"Console, {bench.small:,} orders: {name}",
                    f"{screen:.0f} ms",
                    f"Its calls ({len(calls)}) {behind:.0f} ms",
                    f"{screen / behind:.1f}×",
                    "≤ 2×",
                    screen <= 2 * behind,
                )


def _repeat(server: Stdio, calls: list[dict[str, Any]]) -> None:
    """Make the calls that the audit log recorded, as an assistant would."""
    for call in calls:
        server.texts(call["tool"], **call["arguments"])
