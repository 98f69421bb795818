"""Importing and asking about orders, beside hand-written SQL and beside ourselves at a tenth of the size."""

import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from itertools import product
from statistics import median
from typing import Any

from benchmarks.bench import Bench, Row, at_most
from benchmarks.processes import Stdio, milliseconds, our_server
from benchmarks.sql_peers import PEERS, sql_peer, well_indexed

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
    for size in (bench.small, bench.large):
        work, (source, _, cost) = f"Import {size:,} orders", bench.orders(size)
        first = bench.in_first_release("orders", source)
        yield at_most(0.5, f"{work}: time", cost.seconds, "The first release", first.seconds, "s")
        yield Row(f"{work}: CPU", f"{cost.cpu_seconds:.1f} s", f"The first release {first.cpu_seconds:.1f} s")
        beside = f"The first release {first.megabytes:.0f} MB"
        yield Row(f"{work}: memory", f"{cost.megabytes:.0f} MB", beside, "", "< 500 MB", cost.megabytes < 500)
    small, large = bench.orders(bench.small), bench.orders(bench.large)
    yield at_most(13, f"{work}: time", large.cost.seconds, "Ours at a tenth", small.cost.seconds, "s")
    with our_server("orders", small.home) as tenth, our_server("orders", large.home) as whole:
        for name, (tool, arguments) in _CALLS.items():
            before, after = (
                _median(partial(server.texts, tool, **arguments), 101) for server in (tenth, whole)
            )
            yield Row(
                f"{name}, {bench.large:,} orders",
                f"{after:.1f} ms",
                f"Ours at a tenth {before:.1f} ms",
                f"{after / before:.1f}×",
                "≤ 2×",
                after <= 2 * before,
            )
        yield from _beside_sql(bench, whole)
        yield from _reports_beside_sql(bench, whole)


def _reports_beside_sql(bench: Bench, server: Stdio) -> Iterator[Row]:
    span = {"since": _RANGES["a month"], "until": _UNTIL}
    groups = server.call("sales_report", group_by="product", **span)["groups"]
    with sql_peer(bench, "DBHub", well_indexed(bench.orders(bench.large).source), is_curated=True) as peer:
        rows = {row["product"]: row for row in _rows_with(peer.call("sales", **span), "product")}
        for group, name in product(groups, ("gross_sales", "discounts", "returns")):
            # The peer does not round shares.
            if not math.isclose(
                Decimal(group[name]) * 100, rows[group["key"]][name], rel_tol=0.005 * (name != "gross_sales")
            ):
                raise RuntimeError(f"DBHub says {rows[group['key']]} and we say {group}.")
        theirs = _median(partial(peer.texts, "sales", **span), 5)
    for tool, arguments in (("sales_report", {"group_by": "product"}), ("stock_report", {})):
        ours = _median(partial(server.texts, tool, **span, **arguments), 11)
        beside = f"DBHub's month by product {theirs:,.0f} ms"
        yield Row(
            f"`{tool}`, a month",
            f"{ours:.0f} ms",
            beside,
            f"{ours / theirs:.2f}×",
            "≤ 0.33×",
            3 * ours <= theirs,
        )


def _beside_sql(bench: Bench, server: Stdio) -> Iterator[Row]:
    database = well_indexed(bench.orders(bench.large).source)
    for name, since in _RANGES.items():
        span = {"since": since, "until": _UNTIL}
        (sums,) = server.call("summary_stats", **span)["money"]
        figures = {field: int(Decimal(sums[field]) * 100) for field in ("ordered", "refunded", "revenue")}
        figures["orders_count"] = sums["orders_count"]
        theirs = {}
        for peer_name in PEERS:
            with sql_peer(bench, peer_name, database, is_curated=True) as peer:
                (row,) = _rows_with(peer.call("summary", **span), "revenue")
                if (said := {field: int(value) for field, value in row.items()}) != figures:
                    raise RuntimeError(f"For {name}, {peer_name} says {said} and we say {figures}.")
                theirs[peer_name] = _median(partial(peer.texts, "summary", **span), 3)
        ours = _median(partial(server.texts, "summary_stats", **span), 101)
        lead = min(theirs.values()) / ours
        yield Row(
            f"`summary_stats`, {name} ({figures['orders_count']:,} orders)",
            f"{ours:.1f} ms",
            "; ".join(f"{peer_name} {time:,.0f} ms" for peer_name, time in theirs.items()),
            f"{lead:,.0f}× faster",
            "≥ 50×",
            lead >= 50,
        )


def _rows_with(result: Any, column: str) -> Iterator[dict[str, Any]]:
    """Each peer wraps its rows in its own way."""
    if isinstance(result, dict) and column in result:
        yield result
    elif isinstance(result, dict | list):
        for inner in result.values() if isinstance(result, dict) else result:
            yield from _rows_with(inner, column)


def _median(call: Callable[[], object], times: int) -> float:
    return median(milliseconds(call) for _ in range(times))
