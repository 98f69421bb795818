"""Runs the benchmarks and prints their table as Markdown."""

import argparse
import os
import platform
import sqlite3
import subprocess
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench
from benchmarks.catalog import catalog
from benchmarks.console import console
from benchmarks.freshness import freshness
from benchmarks.load import load
from benchmarks.meaning import meaning
from benchmarks.orders import orders
from benchmarks.reading import reading
from benchmarks.relevance import relevance
from benchmarks.reports import reports
from benchmarks.starting import starting
from benchmarks.throughput import throughput

_BENCHMARKS = {
    each.__name__: each
    for each in (
        relevance,
        meaning,
        catalog,
        orders,
        reports,
        freshness,
        console,
        throughput,
        starting,
        reading,
        load,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("home_depot", type=Path, help="The relevance set's train.csv.zip.")
    parser.add_argument("--only", action="append", choices=_BENCHMARKS, help="Repeatable. Default: all.")
    parser.add_argument("--size", type=int, default=100_000, help="Of the smaller shop: 1,000 to 100,000.")
    parser.add_argument("--work", type=Path, default=Path(".bench"), help="For the peers and the shops.")
    given = parser.parse_args()
    if not given.home_depot.is_file():
        parser.error(f"{given.home_depot} is not a file. docs/benchmarks.md says where to get it.")
    if not 1000 <= given.size <= 100_000:
        parser.error("--size is from 1,000 to 100,000.")
    peers = given.work.absolute() / "peers"
    subprocess.run([Path(__file__).with_name("install_peers.sh"), peers], check=True, stdout=2)
    print(
        _machine(),
        "\n\n| Work | Ours | Beside | Ratio | Target | Met |\n|---|---|---|---|---|---|",
        flush=True,
    )
    with TemporaryDirectory(dir=peers.parent) as scratch:
        bench = Bench(peers, Path(scratch), given.home_depot, given.size)
        for name in given.only or _BENCHMARKS:
            for *cells, is_met in _BENCHMARKS[name](bench):
                verdict = {True: "Yes", False: "**No**", None: ""}[is_met]
                print(f"| {' | '.join(cells)} | {verdict} |", flush=True)


def _machine() -> str:
    processor = Path("/proc/cpuinfo").read_text().partition("model name")[2].splitlines() or [
        platform.machine()
    ]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    libraries = ", ".join(f"{name} {version(name)}" for name in ("mcp", "tantivy", "uvicorn"))
    return (
        f"{processor[0].lstrip(chr(9) + ': ')}, {os.cpu_count()} cores, {memory:.0f} GiB. "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, {libraries}."
    )


main()
