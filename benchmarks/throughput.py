"""Availability over HTTP, with a token, limits and the audit log, beside a tool that does nothing."""

import asyncio
import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from benchmarks.bench import Bench, Row
from benchmarks.exports import made_up
from benchmarks.over_http import calls_per_second, request_for, signed_in_storefront
from benchmarks.processes import free_port, running, wait_for_port

BARE_SERVER = (sys.executable, "-P", Path(__file__).with_name("bare_server.py"))

_PRODUCTS, _CALLS, _ROUNDS = 4000, 1000, 21


def throughput(bench: Bench) -> Iterator[Row]:
    return (_throughput(bench, size) for size in (bench.small, bench.large))


def _throughput(bench: Bench, size: int) -> Row:
    bare_port = free_port()
    with (
        signed_in_storefront(bench.catalog(size).home) as (port, _, tokens),
        running([*BARE_SERVER, bare_port]) as bare_process,
    ):
        wait_for_port(bare_port, bare_process)
        checks = [
            request_for(port, "check_product_availability", {"sku": f"p{goods.id}"}, tokens[at % len(tokens)])
            for at, goods in enumerate(islice(made_up(bench.home_depot.titles, bench.small), _PRODUCTS))
        ]
        asked = cycle(checks)
        idle = [request_for(bare_port, "nothing", {}, "")] * _CALLS
        # In turns, so that both meet the same machine. The first turn warms them.
        turns = [
            (
                asyncio.run(calls_per_second(port, list(islice(asked, _CALLS)))),
                asyncio.run(calls_per_second(bare_port, idle)),
            )
            for _ in range(_ROUNDS + 1)
        ]
    rate, bare_rate = map(median, zip(*turns[1:], strict=True))
    return Row(
        f"Availability over HTTP, {size:,} products",
        f"{rate:,.0f} calls/s",
        f"Bare SDK {bare_rate:,.0f} calls/s",
        f"{rate / bare_rate:.0%}",
        "≥ 70%",
        rate >= 0.7 * bare_rate,
    )
