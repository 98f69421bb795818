import json
import os
import shutil
import signal
import subprocess
import time
from datetime import timedelta

from filelock import FileLock

from counterhand.core.periods import utc_now
from counterhand.owner.demo.shop import SERVICES_FILE
from counterhand.owner.sync.rounds import run_round
from counterhand.settings.loading import Settings
from counterhand.snapshots.orders.storage import ORDERS
from tests.driving import COMMAND, run
from tests.exports import product, shopify
from tests.ingest.sources.shopify.order_exports import export, order
from tests.shoppers.driving import catalog


def mugs(count):
    return shopify(*(product(f"Mug {number}") for number in range(count)))


def age(path, **how_old):
    os.utime(path, (moment := (utc_now() - timedelta(**how_old)).timestamp(), moment))


def test_a_forgotten_file_keeps_its_snapshot_and_ages(syncing, shop):
    age(file := shop.file(mugs(2)), days=3)
    assert syncing.step(products=file).state == "published"
    first, again = syncing.manifest(), syncing.round()
    assert again.steps[0].state == "unchanged"
    assert syncing.manifest() == first
    assert again.warnings == ["The catalog data is 3 days old, and results say so."]
    shop.now = utc_now()
    assert "3 days old" in shop.search("mug")["warnings"][0]
    shop.file(mugs(2))
    assert syncing.round().warnings == []
    assert syncing.manifest().revision == first.revision
    assert shop.details("mug-1")["warnings"] == []


def test_a_database_just_read_is_fresh_and_keeps_its_revision(syncing, books):
    books.order()
    database = books.database()
    steps = syncing.round(products=database, orders=database, services=SERVICES_FILE).steps
    assert [(step.name, step.state) for step in steps[:3]] == [
        (name, "published") for name in ("products", "services", "orders")
    ]
    again = syncing.round()
    assert [(s.state, s.revision) for s in again.steps[:3]] == [("unchanged", s.revision) for s in steps[:3]]
    assert again.warnings == []
    assert utc_now() - syncing.manifest(ORDERS).data_as_of < timedelta(hours=1)


def test_a_source_that_loses_most_is_held_back_until_forced(syncing, shop, books):
    for _ in range(5):
        books.order()
    syncing.round(products=shop.file(mugs(10)), orders=books.database())
    shop.file(mugs(4))
    books.rows["orders"][2:] = []
    books.database()
    products, orders, _ = syncing.round().steps
    assert products.state == "held_back"
    assert orders.state == "held_back"
    assert shop.search("mug")["matched_count"] == 10
    assert "would leave 4 products, so the 10 from before" in products.message
    assert [step.state for step in syncing.round(force=True).steps[:2]] == ["published"] * 2
    shop.file(mugs(2))
    assert "2 products, 2 fewer than before" in syncing.step().message
    assert sum(path.is_dir() for path in (shop.home / "snapshots" / "catalog").iterdir()) == 1


def test_an_unchanged_file_does_not_undo_the_owners_own_import(syncing, shop, monkeypatch):
    syncing.step(products=shop.file(mugs(2), "old.csv"))
    shop.publish(mugs(3))
    assert syncing.step().state == "skipped"
    monkeypatch.setenv("COUNTERHAND_CATALOG__SYNONYMS", "mug = cup")
    assert syncing.step().state == "skipped"
    assert shop.search("mug")["matched_count"] == 3
    assert syncing.step(force=True).state == "published"
    assert shop.search("mug")["matched_count"] == 2


def test_advice_is_worded_for_the_settings(syncing, shop):
    assert "starts in the home" in syncing.step(products="products.csv").message
    assert (
        "sources.decimal" in syncing.step(products=shop.file(shopify(product("Mug", price="1.299")))).message
    )


def test_a_damaged_snapshot_is_mended_though_its_source_is_the_same(syncing, shop):
    syncing.step(products=shop.file(mugs(2)))
    next(shop.home.rglob("catalog.db")).write_bytes(b"damage")
    assert syncing.step().state == "published"
    assert shop.search("mug")["matched_count"] == 2


def test_a_restock_is_mailed_in_the_same_round_whatever_else_fails(syncing, shop, alerts):
    alerts.waiting("ann")
    syncing.settings |= {**alerts.settings, "shop": {**alerts.settings["shop"], "currency": "USD"}}
    steps = syncing.round(products=shop.file(catalog(medium=5)), services="absent.json").steps
    assert [step.state for step in steps] == ["published", "failed", "delivered"]
    assert alerts.mail.recipients == ["ann@example.com"]


def test_two_syncs_cannot_collide(syncing, shop, monkeypatch):
    syncing.step(products=shop.file(mugs(1)))
    monkeypatch.setenv("COUNTERHAND_SOURCES__PRODUCTS", str(shop.file(mugs(2))))
    with FileLock(shop.home / "sync" / "sync.lock"):
        done = run("sync")
    assert done.returncode == 1
    assert "Another sync is running" in done.stderr
    assert shop.search("mug")["matched_count"] == 1


def test_every_goes_on_after_a_failure_and_stops_when_told(shop, monkeypatch):
    monkeypatch.setenv("COUNTERHAND_SOURCES__PRODUCTS", str(shop.folder / "products.csv"))
    monkeypatch.setenv("COUNTERHAND_SHOP__CURRENCY", "USD")
    with subprocess.Popen([*COMMAND, "sync", "--every", "1s", "--json"], stdout=subprocess.PIPE) as process:
        try:
            states = (json.loads(line)["steps"][0]["state"] for line in process.stdout)
            assert next(states) == "failed"
            shop.file(mugs(1))
            deadline = time.monotonic() + 60
            while (state := next(states)) != "published":
                assert time.monotonic() < deadline, state
        finally:
            process.send_signal(signal.SIGTERM)
    assert shop.found("mug") == ["Mug 0"]


def test_small_losses_add_up(syncing, shop):
    states = [syncing.step(products=shop.file(mugs(count))).state for count in (10, 7, 5, 3)]
    assert states == ["published"] * 3 + ["held_back"]
    assert syncing.step(force=True).state == "published"
    assert syncing.step(products=shop.file(mugs(2))).state == "published"


def test_a_file_is_not_read_while_it_grows(shop, monkeypatch):
    monkeypatch.setenv("COUNTERHAND_SYNC__SETTLE_SECONDS", "60")
    file, sizes = shop.file(mugs(1)), iter(range(2, 9))
    settings = Settings(shop={"currency": "USD"}, sources={"products": str(file)})

    def while_waiting(_):
        if size := next(sizes, None):
            shop.file(mugs(size))

    assert "still being written" in run_round(shop.home, settings, sleep=while_waiting).steps[0].message
    assert "8 products" in run_round(shop.home, settings, sleep=while_waiting).steps[0].message


def test_a_mistyped_source_stops_sync(shop):
    shop.home.mkdir()
    (shop.home / "counterhand.toml").write_text(f"[sources]\nservices = '{SERVICES_FILE}'\nproduct = 'a.csv'")
    done = run("sync")
    assert done.returncode == 1
    assert "Is it sources.products?" in done.stderr


def test_a_round_builds_a_lost_orders_snapshot_again_from_all_imports(syncing, books):
    syncing.step(orders=books.file("orders.csv", export(order(1))))
    books.publish(books.file("more.csv", export(order(2))), adds=True)
    shutil.rmtree(syncing.home / "snapshots")
    syncing.step()
    assert sorted(books.listed()) == ["1", "2"]


def test_a_changed_source_replaces_only_its_own_orders(syncing, books):
    books.publish(books.file("by hand.csv", export(order(1), order(2))))
    books.publish(books.file("older.csv", export(order(9))), adds=True)
    for numbers in ((1, 2, 3), (1, 3, 4, 5)):
        syncing.step(orders=books.file("orders.csv", export(*map(order, numbers))))
        assert sorted(books.listed()) == sorted(map(str, (*numbers, 9)))
