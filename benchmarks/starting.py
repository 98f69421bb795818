"""From spawning a server to its list of tools, at the largest sizes."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from statistics import median

from benchmarks.bench import Bench, Row
from benchmarks.processes import Stdio, our_server, over_stdio, peak_megabytes
from benchmarks.sql_peers import PEERS, sql_peer, well_indexed
from benchmarks.throughput import BARE_SERVER

_TURNS = 9
Starter = Callable[[], AbstractContextManager[Stdio]]


def starting(bench: Bench) -> Iterator[Row]:
    products, orders = bench.catalog(bench.large), bench.orders(bench.large)
    starters: dict[str, Starter] = {
        "bare": partial(over_stdio, BARE_SERVER),
        "storefront": partial(our_server, "storefront", products.home),
        "orders": partial(our_server, "orders", orders.home),
        **{
            name: partial(sql_peer, bench, name, well_indexed(orders.source), is_curated=False)
            for name in PEERS
        },
    }
    turns = [{name: _start(starter) for name, starter in starters.items()} for _ in range(_TURNS)]
    seconds = {name: median(turn[name][0] for turn in turns) for name in starters}
    megabytes = {name: max(turn[name][1] for turn in turns) for name in starters}

    def cost(name: str) -> str:
        return f"{seconds[name]:.2f} s, {megabytes[name]:.0f} MB"

    for name in ("storefront", "orders"):
        ratio = seconds[name] / seconds["bare"]
        is_met = ratio <= 1.3 and megabytes[name] < 200
        yield Row(
            f"Start `{name}`",
            cost(name),
            f"Bare SDK {cost('bare')}",
            f"{ratio:.2f}×",
            "≤ 1.3×, < 200 MB",
            is_met,
        )
    for name in PEERS:
        yield Row(
            "Start `orders`",
            cost("orders"),
            f"{name} {cost(name)}",
            f"{seconds['orders'] / seconds[name]:.1f}×",
        )


def _start(starter: Starter) -> tuple[float, float]:
    started = time.perf_counter()
    with starter() as server:
        return time.perf_counter() - started, peak_megabytes(server.pid)
