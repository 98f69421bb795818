"""What the benchmarks share: the peers, the shops, which are made once a run, and a row of results."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from benchmarks.exports import made_up, write_export
from benchmarks.home_depot import HomeDepot
from benchmarks.processes import COUNTERHAND, MEANING, Command, Cost, measured

LAST_RELEASE = "e0b46bc"
AS_OF = "2026-06-17T18:00:00"
# A made-up shop has 21 variants. This gives each 110 siblings, of which the first sell most.
_MANY_PRODUCTS = """
WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 110)
INSERT INTO products
SELECT id + 100 * n, sku || '-' || n, name || ' No. ' || n, category, unit, price, cost, stock, is_active,
    group_name || ' No. ' || n, brand
FROM copies, products;
UPDATE order_items
SET product_id = product_id + 100 * (id * 7919 % 1000 * (id * 104729 % 1009) * 111 / 1009000);
"""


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
            with closing(sqlite3.connect(folder / "shop.db")) as database:
                database.executescript(_MANY_PRODUCTS)
            self.imported(name, "orders", folder / "shop.db")
        return self._imported[name]

    @cached_property
    def release(self) -> Command:
        """The command of the last release."""
        archive = subprocess.run(["git", "archive", LAST_RELEASE, "src"], capture_output=True, check=True)
        (code := self.scratch / "release").mkdir()
        subprocess.run(["tar", "-x", "-C", code], input=archive.stdout, check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", code], check=True)
        return "env", f"PYTHONPATH={code}/src", *COUNTERHAND

    def orders_in_release(self, orders: int) -> Imported:
        if (name := f"orders-{orders}-in-release") not in self._imported:
            self.imported(name, "orders", self.orders(orders).source, program=self.release)
        return self._imported[name]

    def imported(
        self, name: str, kind: str, source: Path, *, by_meaning: bool = False, program: Command = COUNTERHAND
    ) -> Imported:
        print(f"Importing {name}…", file=sys.stderr)
        home = self.scratch / name
        command = (*program, "import", kind, source, "--currency", "USD", "--home", home)
        cost = measured("env", f"{MEANING}={by_meaning}", *command)
        self._imported[name] = Imported(source, home, cost)
        return self._imported[name]
