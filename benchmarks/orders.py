"""Importing, adding to and summing up orders, beside the last release and beside hand-written SQL."""

import os
import random
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from decimal import Decimal
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.bench import Bench, Row, at_most
from benchmarks.processes import COUNTERHAND, Command, Stdio, measured, milliseconds, our_server
from benchmarks.sql_peers import PEERS, rows_with, sql_peer, well_indexed

_ADDED = 50
_OF_ORDERS = ("order_items", "payments", "shipments", "events")
_TURNS = 5
# Ends that fall in no day's or block's boundary.
_UNTIL = "2026-06-10 13:47:11"
_RANGES = {
    "a year": "2025-06-10 13:47:11",
    "a quarter": "2026-03-10 13:47:11",
    "a month": "2026-05-10 13:47:11",
    "a week": "2026-06-03 13:47:11",
    "a day": "2026-06-09 13:47:11",
}
_QUARTER = {"since": _RANGES["a quarter"], "until": _UNTIL}
_CALLS: dict[str, tuple[str, dict[str, object]]] = {
    "`get_order`": ("get_order", {"order_id": "1500"}),
    "`list_orders`": ("list_orders", {"status": "cancelled", **_QUARTER}),
    "`summary_stats`": ("summary_stats", _QUARTER),
    **{
        f"`summary_stats` by {group}": ("summary_stats", {"group_by": group, **_QUARTER})
        for group in ("day", "product", "carrier")
    },
    "`search_events`, a rare phrase": ("search_events", {"query": "TEA-OOLONG is out of stock"}),
}


def orders(bench: Bench) -> Iterator[Row]:
    source = bench.orders(bench.small).source
    ours, theirs = _in_turns(bench, lambda program, home: _importing(program, source, home))
    yield at_most(0.7, f"Import {bench.small:,} orders", ours, "The last release", theirs, "s")
    yield _adding(bench, bench.small * 6 // 10)
    small, large = bench.orders(bench.small), bench.orders(bench.large)
    work, megabytes = f"Import {bench.large:,} orders", large.cost.megabytes
    yield at_most(13, work, large.cost.seconds, "Ours at a tenth", small.cost.seconds, "s")
    yield Row(f"{work}: memory", f"{megabytes:.0f} MB", "", "", "< 500 MB", megabytes < 500)
    added = _more_orders(large.source, bench.scratch / "added-to-large.db")
    yield Row(
        f"`--add` of {_ADDED} orders to {bench.large:,}",
        f"{_importing(COUNTERHAND, added, bench.scratch / 'added', large.home):.1f} s",
    )
    with our_server("orders", small.home) as tenth, our_server("orders", large.home) as whole:
        for name, (tool, arguments) in _CALLS.items():
            before, after = (_median(partial(each.texts, tool, **arguments), 11) for each in (tenth, whole))
            yield Row(
                f"{name}, {bench.large:,} orders", f"{after:.1f} ms", f"Ours at a tenth {before:.1f} ms"
            )
        yield from _beside_sql(bench, whole)


def _adding(bench: Bench, size: int) -> Row:
    added = _more_orders(bench.orders(size).source, bench.scratch / "added.db")
    earlier = {COUNTERHAND: bench.orders(size).home, bench.release: bench.orders_in_release(size).home}
    ours, theirs = _in_turns(bench, lambda program, home: _importing(program, added, home, earlier[program]))
    return at_most(
        1, f"`--add` of {_ADDED} orders to {size:,}", 1000 * ours, "The last release", 1000 * theirs, "ms"
    )


def _in_turns(bench: Bench, work: Callable[[Command, Path], float]) -> list[float]:
    """Return the median seconds of our command and of the last release's, which take turns."""
    home = bench.scratch / "turn"
    turns = [[work(program, home) for program in (COUNTERHAND, bench.release)] for _ in range(_TURNS)]
    return list(map(median, zip(*turns, strict=True)))


def _importing(program: Command, source: Path, home: Path, add_to: Path | None = None) -> float:
    if add_to:
        shutil.copytree(add_to, home, copy_function=os.link)
    flags = ("--currency", "USD", "--home", home, *["--add"] * bool(add_to))
    seconds = measured(*program, "import", "orders", source, *flags).seconds
    shutil.rmtree(home)
    return seconds


def _more_orders(source: Path, path: Path) -> Path:
    """Orders from all over the shop's year, with its products. Half are new, and half are known."""
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("ATTACH ? AS shop", [str(source)])
        every = [number for (number,) in database.execute("SELECT id FROM shop.orders")]
        chosen = random.Random(3).sample(every, _ADDED)
        database.execute("CREATE TABLE products AS SELECT * FROM shop.products")
        for table, column in (("orders", "id"), *((table, "order_id") for table in _OF_ORDERS)):
            rows = f"SELECT * FROM shop.{table} WHERE {column} IN {tuple(chosen)}"
            database.execute(f"CREATE TABLE {table} AS {rows}")
            renumbering = f"UPDATE main.{table} SET {column} = {column} + {max(every)}"
            database.execute(f"{renumbering} WHERE {column} IN {tuple(chosen[::2])}")
    return path


def _beside_sql(bench: Bench, server: Stdio) -> Iterator[Row]:
    database, year = well_indexed(bench.orders(bench.large).source), 0.0
    for name, since in _RANGES.items():
        span = {"since": since, "until": _UNTIL}
        (sums,) = server.call("summary_stats", **span)["money"]
        figures = {field: int(Decimal(sums[field]) * 100) for field in ("ordered", "refunded", "revenue")}
        figures["orders_count"] = sums["orders_count"]
        theirs = {}
        for peer_name in PEERS:
            with sql_peer(bench, peer_name, database, is_curated=True) as peer:
                (row,) = rows_with(peer.call("summary", **span), "revenue")
                if (said := {field: int(value) for field, value in row.items()}) != figures:
                    raise RuntimeError(f"For {name}, {peer_name} says {said} and we say {figures}.")
                theirs[peer_name] = _median(partial(peer.texts, "summary", **span), 3)
        ours, year = _median(partial(server.texts, "summary_stats", **span), 21), year or theirs["DBHub"]
        yield Row(
            f"`summary_stats`, {name} ({figures['orders_count']:,} orders)",
            f"{ours:.1f} ms",
            "; ".join(f"{peer_name} {time:,.0f} ms" for peer_name, time in theirs.items()),
            f"{ours / year:.3f}× DBHub's year",
            "≤ 0.2×",
            ours <= year / 5,
        )


def _median(call: Callable[[], object], times: int) -> float:
    return median(milliseconds(call) for _ in range(times))
