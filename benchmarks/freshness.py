"""Taking in a small change to the products, beside the first import of the same shop."""

import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.bench import Bench, Row
from benchmarks.exports import Goods, made_up, write_export
from benchmarks.processes import COUNTERHAND, Cost, measured
from benchmarks.woocommerce_shop import woocommerce_shop
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.manifest import SnapshotKind, served_manifest

# The pauses between a shop's requests take no CPU, and would take an hour.
_WITHOUT_PAUSES = "import time; time.sleep = lambda _: None; from counterhand.cli.main import main; main()"


def freshness(bench: Bench) -> Iterator[Row]:
    for size in (bench.small * 3 // 10, bench.large * 3 // 10):
        goods = list(made_up(bench.home_depot.titles, size))
        yield _exported_again(bench, goods)
        yield _live(bench, goods)


def _exported_again(bench: Bench, goods: Sequence[Goods]) -> Row:
    first, changed = bench.catalog(len(goods)), {each.id: each for each in _one_percent_changed(goods)}
    export = write_export(bench.scratch / "again.csv", (changed.get(each.id, each) for each in goods))
    again = _changing(first.home, CATALOG, *COUNTERHAND, "import", "products", export, "--currency", "USD")
    return _row(f"An export of {len(goods):,} products again, 1% changed", again, first.cost, 0.4)


def _live(bench: Bench, goods: Sequence[Goods]) -> Row:
    home = bench.scratch / f"live-{len(goods)}"
    with woocommerce_shop(goods) as shop:
        settings = {"SOURCES__PRODUCTS": "woocommerce", "WOOCOMMERCE__URL": shop.url}
        settings |= {"WOOCOMMERCE__KEY": "ck_bench", "WOOCOMMERCE__SECRET": "cs_bench"}
        command = (
            "env",
            *(f"COUNTERHAND_{name}={value}" for name, value in settings.items()),
            *(sys.executable, "-c", _WITHOUT_PAUSES, "sync"),
        )
        first = _changing(home, CATALOG, *command)
        shop.change(_one_percent_changed(goods))
        again = _changing(home, CATALOG, *command)
    return _row(f"`sync` of a live shop's {len(goods):,} products, 1% changed", again, first, 0.1)


def _one_percent_changed(goods: Sequence[Goods]) -> list[Goods]:
    chosen = random.Random(2).sample(goods, len(goods) // 100)
    repriced = [each._replace(price=round(each.price + 1, 2)) for each in chosen[::2]]
    return repriced + [
        each._replace(quantities=tuple(0 if count else 25 for count in each.quantities))
        for each in chosen[1::2]
    ]


def _changing(home: Path, kind: SnapshotKind, *command: object) -> Cost:
    before, cost = served_manifest(home, kind), measured(*command, "--home", home)
    if not (after := served_manifest(home, kind)) or (before and before.revision == after.revision):
        raise RuntimeError(f"{command} changed nothing.")
    return cost


def _row(work: str, again: Cost, first: Cost, target: float) -> Row:
    share = again.cpu_seconds / first.cpu_seconds
    ours, beside = f"{again.cpu_seconds:.1f} s", f"The first import {first.cpu_seconds:.1f} s"
    return Row(f"{work}: CPU", ours, beside, f"{share:.3f}×", f"≤ {target}×", share <= target)
