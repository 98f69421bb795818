"""SIGKILL at random moments of imports, additions, rounds and sign-ins.

With those of `test_kills.py`, `make soak` makes over 1,000.
"""

import copy
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx2
import pytest

from counterhand.ingest.pipeline.order_history import repair_orders
from counterhand.settings.loading import Settings
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.checksums import damaged_files
from counterhand.snapshots.manifest import served_manifest
from counterhand.snapshots.orders.storage import ORDERS
from tests.driving import rounds
from tests.exports import product, shopify
from tests.faults.driving import killed_within, publish, sync
from tests.ingest.live.conftest import Linked
from tests.ingest.live.made_up_shop import PRODUCTS, made_orders
from tests.ingest.live.test_incremental import put
from tests.ingest.sources.shopify.order_exports import export, order
from tests.serve.http.signin.driving import Assistant
from tests.snapshot_contents import catalog_contents, order_rows, orders_contents

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It uses Linux's signals")


class Killer:
    """Aims at the whole of the work, however long that takes on this machine."""

    def __init__(self, kills):
        self._left, self._seconds, self._chance = kills, 0.05, random.Random(7)

    def steps(self):
        for step in count(1):
            if not self._left:
                return
            yield step

    def run(self, work, *arguments):
        """Return whether the work was finished."""
        was_killed = killed_within(self._seconds, self._chance, work, *arguments)
        self._left -= was_killed
        self._seconds *= 1.1 if was_killed else 0.8
        return not was_killed


def revision(home, kind):
    served = served_manifest(home, kind)
    assert not damaged_files(kind.root(home) / served.folder, served.files, read_all=True)
    return served.revision


def folders(home, kind):
    return [path for path in kind.root(home).iterdir() if path.is_dir()]


@pytest.mark.parametrize("kind", [CATALOG, ORDERS], ids=["products", "orders"])
def test_a_killed_import_leaves_the_last_snapshot_or_the_new_one(shop, kind):
    name, chance, files = "products" if kind is CATALOG else "orders", random.Random(1), {}
    # Some differ only in their prices.
    for size, price in ((30, 5), (30, 6), (30, 7), (31, 5)):
        products = shopify(*(product(f"Mug {n}", price=price) for n in range(size)))
        orders = export(*(order(n + 1, Total=f"{price}.00") for n in range(size)))
        path = shop.file(products if kind is CATALOG else orders, f"{size}-{price}.csv")
        publish(fresh := shop.folder / path.stem, name, path)
        files[path] = revision(fresh, kind)
    publish(shop.home, name, path)
    killer = Killer(rounds(3, soak=160))
    for _ in killer.steps():
        before, path = revision(shop.home, kind), chance.choice(list(files))
        is_finished = killer.run(publish, shop.home, name, path)
        assert revision(shop.home, kind) in (files[path], files[path] if is_finished else before)
    publish(shop.home, name, path := list(files)[-1])
    contents = catalog_contents if kind is CATALOG else orders_contents
    assert contents(shop.home) == contents(fresh)
    assert len(folders(shop.home, kind)) == 1


def test_a_killed_addition_loses_no_order_and_adds_all_of_its_own_or_none(shop):
    def rows(numbers):
        return export(
            *(order(n, Created_at=f"2026-{n % 5 + 1:02}-{n % 27 + 1:02} 10:00:00 +0000") for n in numbers)
        )

    known = set(range(1, 60))
    publish(shop.home, "orders", shop.file(rows(known)))
    killer = Killer(rounds(3, soak=220))
    for step in killer.steps():
        added = {100 + 2 * step, 101 + 2 * step}
        is_finished = killer.run(publish, shop.home, "orders", shop.file(rows(added)), True)
        revision(shop.home, ORDERS)
        repair_orders(shop.home, Settings())
        served = {int(row[0]) for row in order_rows(shop.home, ["orders"])["orders"]}
        assert served in (known | added, known | added if is_finished else known)
        known = served
    publish(shop.home, "orders", shop.file(rows([99])), adds=True)
    publish(fresh := shop.folder / "fresh", "orders", shop.file(rows(known | {99})))
    assert orders_contents(shop.home) == orders_contents(fresh)
    assert len(folders(shop.home, ORDERS)) == 1
    assert {path.name for path in shop.home.glob("history/*")} == {"customer.key", "orders.sqlite"}


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_killed_rounds_miss_no_change_of_a_live_shop(web, shop):
    linked, chance = Linked("woocommerce", web, shop.home), random.Random(2)
    linked.open(orders := made_orders(30), products := copy.deepcopy(PRODUCTS))
    sync(shop.home, linked.settings)
    killer = Killer(rounds(3, soak=240))
    for step in killer.steps():
        changed = chance.choice(products[:2])
        chance.choice(changed.variants).stock = chance.choice([0, 1, 20])
        put(linked, "product", changed)
        (reordered := chance.choice(orders)).buyer = chance.randrange(9)
        put(linked, "order", reordered)
        is_finished = killer.run(sync, shop.home, linked.settings)
        revision(shop.home, CATALOG), revision(shop.home, ORDERS)
        if is_finished and step % 3 == 0:
            assert_as_first_read(linked, shop.folder / f"fresh{step}")
    sync(shop.home, linked.settings)
    assert_as_first_read(linked, shop.folder / "fresh")


def assert_as_first_read(linked, fresh):
    sync(fresh, linked.settings)
    assert catalog_contents(linked.home) == catalog_contents(fresh)
    assert orders_contents(linked.home) == orders_contents(fresh)


def test_no_sign_in_that_was_granted_is_lost(either, builtin):
    builtin.settings["http"]["public_url"] = "https://assistant.example"
    builtin.settings["limits"]["calls_per_minute"] = 0
    builtin.settings["auth"] |= {"codes_per_caller": 10_000, "codes_per_hour": 10_000}
    chance, names, granted, progress = random.Random(3), count(), [], threading.Semaphore(0)
    claude = Assistant(builtin, builtin.serve())

    def keep_signing_in():
        with suppress(httpx2.TransportError):
            while True:
                granted.append(claude.sign_in(f"shopper{next(names)}@example.com"))
                progress.release()

    with ThreadPoolExecutor(1) as pool:
        for _ in range(rounds(1, soak=60)):
            while progress.acquire(blocking=False):
                pass
            signing_in, started = pool.submit(keep_signing_in), time.monotonic()
            assert progress.acquire(timeout=60), signing_in.exception(0)
            time.sleep(chance.uniform(0, min(time.monotonic() - started, 0.2)))
            claude.server.process.kill()
            claude.server.process.join()
            signing_in.result()
            claude.server = builtin.serve()
    for tokens in granted:
        assert claude.status(claude.refresh(tokens)) == 200
