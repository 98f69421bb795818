"""A long run of mixed calls over HTTP while imports replace the catalog: does anything fail, or grow?"""

import asyncio
import json
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.bench import Bench, Row
from benchmarks.exports import Goods, made_up, write_export
from benchmarks.over_http import calls_per_second, request_for, signed_in_storefront
from benchmarks.processes import COUNTERHAND, measured, resident_megabytes
from counterhand.serve.gate.audit import log_files

_PRODUCTS, _PARTS = 2000, 20
_MAX_GROWTH = 1.1


class Load(NamedTuple):
    swaps: int
    # The server's megabytes and open files, after each part of the calls.
    samples: list[tuple[float, int]]
    # How many calls the audit log records as answered, by snapshot revision.
    audited: Counter[str]


def _visit(number: int, goods: Goods) -> Iterator[tuple[str, dict[str, str]]]:
    """A shopper searches and looks twice at a product. One in three wants an alternative, or their alerts."""
    named = {"sku": f"p{goods.id}"}
    yield "search_products", {"query": " ".join(goods.name.split()[-3:]).ljust(2, ".")[:200]}
    yield from [("get_product_details", named), ("check_product_availability", named)] * 2
    if number % 3 == 0:
        yield "find_similar_products", named
    elif number % 3 == 1:
        yield "list_my_alerts", {}


def under_load(
    home: Path, goods: Sequence[Goods], calls: int, publish: Callable[[Path], object], pause: float = 1
) -> Load:
    """Raises if any call fails. `publish` imports an export, after each pause of so many seconds.

    Imports that change only prices take turns with ones that change the products.
    """
    repriced = [each._replace(price=each.price + 1) for each in goods]
    editions = (goods, repriced, repriced[:-1], goods[:-1])
    exports = [write_export(home.with_name(f"load-{n}.csv"), each) for n, each in enumerate(editions)]
    publish(exports[0])
    mixed = [call for at, each in enumerate(goods[:-1]) for call in _visit(at, each)]
    is_over, samples = threading.Event(), []

    def keep_swapping() -> int:
        swaps = 0
        while not is_over.wait(pause):
            swaps += 1
            publish(exports[swaps % len(exports)])
        return swaps

    unlimited = {"COUNTERHAND_LIMITS__CALLS_PER_MINUTE": "0", "COUNTERHAND_AUDIT__MAX_MEGABYTES": "9000"}
    with signed_in_storefront(home, unlimited) as served, ThreadPoolExecutor(1) as pool:
        requests = cycle(
            [request_for(served.port, *call, token) for call, token in zip(mixed, cycle(served.tokens))]
        )
        swapping = pool.submit(keep_swapping)
        try:
            for _ in range(_PARTS):
                asyncio.run(calls_per_second(served.port, list(islice(requests, calls // _PARTS))))
                samples.append((resident_megabytes(served.pid), _open_files(served.pid)))
        finally:
            is_over.set()
    with log_files(home)[1].open() as log:
        records = map(json.loads, log)
        audited = Counter(record["snapshot_revision"] for record in records if record["outcome"] == "ok")
    return Load(swapping.result(), samples, audited)


def load(bench: Bench) -> Iterator[Row]:
    home = bench.scratch / "load"

    def publish(export: Path) -> None:
        measured(*COUNTERHAND, "import", "products", export, "--currency=USD", f"--home={home}")

    swaps, samples, _ = under_load(
        home, list(made_up(bench.home_depot.titles, _PRODUCTS)), bench.small, publish
    )
    # The first quarter fills the caches.
    quarter = _PARTS // 4
    early, late = (
        [median(each) for each in zip(*some, strict=True)]
        for some in (samples[quarter : 2 * quarter], samples[-quarter:])
    )
    work = f"{bench.small:,} mixed calls with {swaps} swaps and no error"
    for name, unit, before, after in zip(("memory", "open files"), (" MB", ""), early, late, strict=True):
        yield Row(
            f"{work}: {name}",
            f"Last quarter {after:.0f}{unit}",
            f"Second quarter {before:.0f}{unit}",
            f"{after / before:.2f}×",
            f"≤ {_MAX_GROWTH}×",
            after <= _MAX_GROWTH * before,
        )


def _open_files(pid: int) -> int:
    """With those that are only mapped, as an index's are."""
    mapped = {line.split(maxsplit=5)[-1] for line in Path(f"/proc/{pid}/maps").read_text().splitlines()}
    return len(list(Path(f"/proc/{pid}/fd").iterdir())) + sum("/snapshots/" in name for name in mapped)
