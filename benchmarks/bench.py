"""What the benchmarks share: the peers, the shops, which are made once a run, and a row of results."""

import subprocess
import sys
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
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

    def orders_in_first_release(self, orders: int) -> Cost:
        code, source = self.scratch / "first-release", self.orders(orders).source
        archive = subprocess.run(["git", "archive", FIRST_RELEASE, "src"], capture_output=True, check=True)
        code.mkdir(exist_ok=True)
        subprocess.run(["tar", "-x", "-C", code], input=archive.stdout, check=True)
        command = (*COUNTERHAND, "import", "orders", source, "--currency", "USD", "--home", code / "home")
        return measured("env", f"PYTHONPATH={code / 'src'}", *command)

    def imported(self, name: str, kind: str, source: Path, *, by_meaning: bool = False) -> Imported:
        print(f"Importing {name}…", file=sys.stderr)
        home = self.scratch / name
        command = (*COUNTERHAND, "import", kind, source, "--currency", "USD", "--home", home)
        cost = measured("env", f"{MEANING}={by_meaning}", *command)
        self._imported[name] = Imported(source, home, cost)
        return self._imported[name]
