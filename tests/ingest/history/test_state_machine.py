"""Random changes, losses and kills, against a plain model of what should be there."""

import os
import random
import shutil
import signal
import sys
from collections import Counter
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import count

import pytest

from counterhand.core.errors import CounterhandError
from counterhand.ingest.pipeline import order_history
from counterhand.ingest.pipeline.orders import import_orders
from counterhand.ingest.pipeline.source import Source
from counterhand.owner.backup.restoring import restore
from counterhand.owner.backup.saving import back_up
from counterhand.settings.loading import Settings
from tests.driving import rounds
from tests.ingest.history.driving import mug_costing, mugs
from tests.ingest.sources.shopify.order_exports import export, transactions
from tests.serve.http.driving import PROCESSES
from tests.snapshot_contents import order_rows, orders_path

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It uses Linux's signals")

SETTINGS = Settings(shop={"currency": "USD"})
# The two shops number their orders alike, and sell on different days.
DAYS = {"north": "2026-03-10", "south": "2026-05-10"}
_WRITES = ("open", "os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.chmod", "sqlite3.connect")


@dataclass(frozen=True)
class Files:
    outlet: str
    totals: dict
    has_payments: bool
    cost: int | None


@dataclass(frozen=True)
class Model:
    in_use: tuple = ()
    before: tuple | None = None
    has_history: bool = field(default=False)

    def changed(self, *imports):
        return Model(imports, self.in_use, has_history=True)

    def orders(self):
        """Each order's ID, total, profit and number of payments."""
        places = {}
        for at, files in enumerate(self.in_use):
            for number in files.totals:
                places.setdefault((files.outlet, number), []).append(at)
        sharing = Counter(number for _, number in places)
        orders = {}
        for (outlet, number), held in places.items():
            total = self.in_use[held[-1]].totals[number]
            known = sorted(self.in_use[: held[0] + 1], key=lambda files: files.outlet == outlet)
            cost = next((files.cost for files in (*known[::-1], *self.in_use[held[0] :]) if files.cost), None)
            is_paid = any(self.in_use[at].has_payments for at in held)
            orders[f"{outlet}:{number}" if sharing[number] > 1 else str(number)] = (
                total,
                cost and total - cost,
                int(is_paid),
            )
        return orders

    def lacks_what(self, other):
        def holdings(model):
            held = {(each.outlet, n, each.has_payments) for each in model.in_use for n in each.totals}
            return held | {(outlet, number, False) for outlet, number, _ in held}

        return bool(holdings(other) - holdings(self))


def served(home):
    rows = order_rows(home, ["orders", "payments"])
    payments = Counter(row[0] for row in rows["payments"].elements())
    return {row[0]: (Decimal(row[16]), row[19], payments[row[0]]) for row in rows["orders"]}


def is_as(home, model):
    order_history.repair_orders(home, SETTINGS)
    listed = [(each.outlet, each.orders) for each in order_history.list_imports(home, SETTINGS)]
    if not order_history.has_orders(home):
        return not model.has_history
    return (
        listed == [(each.outlet, len(each.totals)) for each in model.in_use]
        and served(home) == model.orders()
    )


def _killed_at(write, work, arguments, options):
    writes = count(1)

    def die(event, details):
        if event in _WRITES and str(arguments[0]) in str(details[0]) and next(writes) == write:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(die)
    work(*arguments, **options)


def run_killed_at(write, work, *arguments, **options):
    """Kill `work` as it is about to touch the home for the nth time. Returns whether it got that far."""
    process = PROCESSES.Process(target=_killed_at, args=(write, work, arguments, options))
    process.start()
    process.join(120)
    assert process.exitcode in (0, -signal.SIGKILL)
    return bool(process.exitcode)


class Machine:
    def __init__(self, books, seed):
        self.books, self.home, self.chance = books, books.home, random.Random(seed)
        self.model, self.saved, self.backup = Model(), None, books.folder / "shop.backup"

    def change(self, after, work, *arguments, **options):
        """A change that is killed is either made or not made."""
        if self.chance.random() > 0.2:
            work(self.home, *arguments, **options)
        elif run_killed_at(self.chance.randint(1, 45), work, self.home, *arguments, **options):
            is_made = is_as(self.home, after)
            if is_made and is_as(self.home, self.model):
                # The two look alike, but would undo differently. Adding something settles that.
                self.model = replace(after, before=None)
                return self.import_files(adds=True, may_be_killed=False)
            after = after if is_made else self.model
        self.model = after
        return None

    def import_files(self, *, adds, may_be_killed=True):
        chance, file = self.chance, self.books.file
        totals = {
            number: chance.choice([20, 20, 30])
            for number in chance.sample(range(1, 12), chance.randint(1, 5))
        }
        files = Files(
            chance.choice(list(DAYS)), totals, chance.random() < 0.3, chance.choice([None, None, 3, 5, 8])
        )
        paid = "".join(transactions((n, "sale", "success", "20")).partition("\n")[2] for n in totals)
        source = Source(
            file(
                "orders.csv",
                export(*(mugs(n, total, DAYS[files.outlet], Id="") for n, total in totals.items())),
            ),
            transactions=file("paid.csv", transactions() + paid) if files.has_payments else None,
            products=file("products.csv", mug_costing(files.cost)) if files.cost else None,
            adds=adds,
            outlet=files.outlet,
        )
        after = self.model.changed(*self.model.in_use * adds, files)
        if may_be_killed:
            self.change(after, import_orders, source, SETTINGS)
        else:
            import_orders(self.home, source, SETTINGS)
            self.model = after

    def add(self):
        self.import_files(adds=True)

    def replace(self):
        self.import_files(adds=False)

    def remove(self):
        if imports := self.model.in_use:
            at = self.chance.randrange(len(imports))
            number = order_history.list_imports(self.home, SETTINGS)[at].number
            after = self.model.changed(*imports[:at], *imports[at + 1 :])
            self.change(after, order_history.remove_import, SETTINGS, number)

    def undo(self):
        if self.model.before is not None:
            self.change(self.model.changed(*self.model.before), order_history.undo_last_change, SETTINGS)

    def lose_snapshot_and_add(self):
        if self.model.has_history:
            self.chance.choice(
                [
                    lambda: shutil.rmtree(self.home / "snapshots"),
                    lambda: (self.home / "snapshots/orders/current.json").write_text(""),
                    lambda: os.truncate(orders_path(self.home), 5000),
                ]
            )()
            self.chance.choice([self.add, self.undo, lambda: None])()

    def back_up(self):
        if not self.model.has_history:
            return
        if self.saved and self.model.lacks_what(self.saved):
            with pytest.raises(CounterhandError, match="--force"):
                back_up(self.home, SETTINGS, self.backup)
            back_up(self.home, SETTINGS, self.backup, overwrite=True)
        else:
            back_up(self.home, SETTINGS, self.backup)
        self.saved = self.model

    def restore(self):
        if self.saved:
            after = self.model.changed(*self.saved.in_use)
            self.change(after, restore, self.backup, overwrite=True, keep_settings=False)


@pytest.mark.parametrize("seed", range(rounds(3, soak=60)))
def test_the_history_has_what_a_plain_model_has(books, seed):
    machine, steps = Machine(books, seed), []
    weights = {
        "add": 6,
        "replace": 2,
        "remove": 2,
        "undo": 3,
        "lose_snapshot_and_add": 2,
        "back_up": 2,
        "restore": 1,
    }
    for step in machine.chance.choices(list(weights), list(weights.values()), k=rounds(40, soak=120)):
        steps.append(step)
        getattr(machine, step)()
        assert is_as(books.home, machine.model), steps


def test_a_restore_that_is_killed_at_any_step_leaves_nothing_once_it_is_run_again(books, tmp_path):
    books.one()
    books.file("home/counterhand.toml", "[shop]\nname = 'Kelvane'\n")
    back_up(books.home, SETTINGS, backup := tmp_path / "shop.backup")
    options = {"overwrite": True, "keep_settings": False}
    for write in count(1, rounds(5, soak=1)):
        was_killed = run_killed_at(write, restore, home := tmp_path / f"new{write}", backup, **options)
        assert restore(home, backup, **options).orders == 1
        left = {path.name for path in home.rglob("*") if path.is_file()}
        assert left == {
            *("counterhand.toml", "customer.key", "orders.sqlite"),
            *("import.lock", "secret.key", "secret.lock", "current.json", "orders.db", "build.sqlite"),
        }
        if not was_killed:
            break
    assert write > 20
