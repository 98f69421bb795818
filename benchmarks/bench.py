"""What the benchmarks share: the peers, the shops, which are made once a run, and a row of results."""

import subprocess
import sys
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.exports import made_up, write_export
from benchmarks.home_depot import HomeDepot
from benchmarks.processes import COUNTERHAND, MEANING, Cost, measured

FIRST_RELEASE = "da26061"
AS_OF = "2026-06-17T18:00:00"


class Row(NamedTuple):
    work: str
    ours: str
    beside: str = ""
    ratio: str = ""
    target: str = ""
    is_met: bool | None = None


def at_most(target: float, work: str, ours: float, beside: str, theirs: float, unit: str) -> Row:
    """A row for a figure that may be at most `target` times another."""
    ratio = f"{ours / theirs:.2f}×" if theirs else ""
    return Row(
        work,
        f"{ours:,.1f} {unit}",
        f"{beside} {theirs:,.1f} {unit}",
        ratio,
        f"≤ {target}×",
        ours <= target * theirs,
    )


class Imported(NamedTuple):
    source: Path
    home: Path
    cost: Cost


@dataclass
class Bench:
    peers: Path
    scratch: Path
    home_depot_path: Path
    # Products and orders in the smaller shop. The larger has ten times as many.
    small: int
    _imported: dict[str, Imported] = field(default_factory=dict)

    @property
    def large(self) -> int:
        return 10 * self.small

    @cached_property
    def home_depot(self) -> HomeDepot:
        return HomeDepot(self.home_depot_path)

    def catalog(self, products: int) -> Imported:
        if (name := f"products-{products}") not in self._imported:
            export = write_export(self.scratch / f"{name}.csv", made_up(self.home_depot.titles, products))
            self.imported(name, "products", export)
        return self._imported[name]

    def orders(self, orders: int) -> Imported:
        if (name := f"orders-{orders}") not in self._imported:
            folder = self.scratch / f"{name}-source"
            measured(
                *COUNTERHAND, "generate", "--seed", 1, "--orders", orders, "--as-of", AS_OF, "--out", folder
            )
            self.imported(name, "orders", folder / "shop.db")
        return self._imported[name]

    def in_first_release(self, kind: str, source: Path) -> Cost:
        print(f"Importing {source.name} with the first release…", file=sys.stderr)
        archive = subprocess.run(["git", "archive", FIRST_RELEASE, "src"], capture_output=True, check=True)
        with TemporaryDirectory(dir=self.scratch) as code:
            subprocess.run(["tar", "-x", "-C", code], input=archive.stdout, check=True)
            subprocess.run([sys.executable, "-m", "compileall", "-q", code], check=True)
            command = (*COUNTERHAND, "import", kind, source, "--currency", "USD", "--home", f"{code}/home")
            return measured("env", "-u", MEANING, f"PYTHONPATH={code}/src", *command)

    def imported(self, name: str, kind: str, source: Path, *, by_meaning: bool = False) -> Imported:
        print(f"Importing {name}…", file=sys.stderr)
        home = self.scratch / name
        command = (*COUNTERHAND, "import", kind, source, "--currency", "USD", "--home", home)
        cost = measured("env", f"{MEANING}={by_meaning}", *command)
        self._imported[name] = Imported(source, home, cost)
        return self._imported[name]
