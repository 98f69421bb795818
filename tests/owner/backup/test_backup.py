import json
import os
import shutil
import stat
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from counterhand.cli.upgrading import upgrade_if_needed
from counterhand.core.errors import CounterhandError
from counterhand.owner.backup.contents import HISTORY
from counterhand.owner.backup.restoring import restore
from counterhand.owner.backup.saving import back_up
from counterhand.settings.loading import Settings, load_settings
from counterhand.settings.writing import set_settings
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.tables import metadata
from counterhand.snapshots.manifest import served_manifest
from counterhand.snapshots.orders.storage import ORDERS
from tests.driving import home_bytes, run, wait_until
from tests.serve.http.signin.driving import Assistant, publish_orders
from tests.shoppers.driving import JACKET
from tests.snapshot_contents import VIEWS, order_rows

STORED = Path(__file__).parents[2] / "stored"


def rows_of(home):
    with ShopperDatabase(home, load_settings(home).alerts).consistent_read() as connection:
        return {name: set(connection.execute(table.select())) for name, table in metadata.tables.items()}


def restored(home, file, **options):
    return restore(home, file, **{"overwrite": False, "keep_settings": False} | options)


@pytest.fixture
def saved(tmp_path):
    """A backup of the stored home that has a history of orders and an alert."""
    home = shutil.copytree(STORED / "v5" / "home", tmp_path / "old")
    upgrade_if_needed(home)
    (home / "templates").mkdir()
    (home / "templates" / "restock.txt").write_text("Ours")
    (home / "orders_export.csv").write_text("canary")
    back_up(home, load_settings(home), tmp_path / "shop.backup")
    return tmp_path / "shop.backup"


def test_a_backup_under_load_moves_every_alert_and_sign_in_to_the_other_database(
    either, builtin, postgres, tmp_path
):
    builtin.settings["http"]["public_url"] = "https://assistant.example"
    builtin.settings["limits"]["calls_per_minute"] = 0
    publish_orders(builtin)
    claude = Assistant(builtin, builtin.serve())
    shoppers = [claude.sign_in(f"{name}@example.com") for name in ("ann", "bob", "cy")]
    acknowledged, stop = [], threading.Event()

    def load(tokens):
        while not stop.is_set():
            alert_id = claude.server.create(tokens["access_token"], JACKET)["structuredContent"]["alert_id"]
            acknowledged.append(alert_id)
            claude.server.call(tokens["access_token"], "cancel_alert", {"alert_id": alert_id})

    with ThreadPoolExecutor(3) as pool:
        loads = [pool.submit(load, tokens) for tokens in shoppers]
        try:
            wait_until(lambda: len(acknowledged) >= 10, builtin.log)
            before = set(acknowledged)
            back_up(either.home, Settings(**either.settings), file := tmp_path / "shop.backup")
        finally:
            stop.set()
        assert [each.result() for each in loads] == [None] * 3
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    if not either.settings["alerts"].pop("database_url", None):
        either.settings["alerts"]["database_url"] = postgres.url(postgres.new_database())
    old_home, either.home = either.home, tmp_path / "new"
    done = run("restore", file, "--home", either.home, env=os.environ | either.variables())
    assert "Warning" not in done.stdout
    assert "with 3 orders" in done.stdout, done.stderr
    either.settings["alerts"].setdefault(
        "secret_key", load_settings(either.home).alerts.secret_key.get_secret_value()
    )
    assert before <= {alert_id for (alert_id,) in either.ask("SELECT id FROM alerts")}
    shutil.copytree(old_home / "snapshots" / "catalog", either.home / "snapshots" / "catalog")
    claude.server = builtin.serve()
    for tokens, count in zip(shoppers, (2, 1, 0), strict=True):
        assert (
            claude.server.call(tokens["access_token"], "list_my_orders")["structuredContent"]["matched_count"]
            == count
        )
        made = claude.server.create(claude.refresh(tokens)["access_token"], {"sku": "cap1"})
        assert made["structuredContent"]["created"]


def test_a_restore_gives_the_same_shop_and_never_overwrites_unasked(saved, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    assert restored(new, saved).orders == 40
    assert rows_of(new) == rows_of(old)
    assert order_rows(new, VIEWS) == order_rows(old, VIEWS)
    assert (new / "templates" / "restock.txt").read_text() == "Ours"
    assert b"canary" not in home_bytes(new)
    assert {stat.S_IMODE(path.stat().st_mode) for path in new.rglob("*") if path.is_file()} == {0o600}

    set_settings(new, {"shop": {"name": "Renamed"}})
    with pytest.raises(
        CounterhandError, match=r"replace counterhand\.toml, the orders, the services, the shoppers"
    ):
        restored(new, saved)
    restored(new, saved, overwrite=True, keep_settings=True)
    assert load_settings(new).shop.name == "Renamed"
    restored(new, saved, overwrite=True)
    assert (load_settings(new).shop.name, rows_of(new)) == ("Kelvane", rows_of(old))
    with pytest.raises(CounterhandError, match="is not a backup, so it is left alone"):
        back_up(new, load_settings(new), old / "orders_export.csv")


def test_a_home_is_moved_to_the_database_that_its_settings_name(saved, tmp_path, postgres):
    home, before = tmp_path / "old", rows_of(tmp_path / "old")
    settings = (home / "counterhand.toml").read_text()
    (home / "counterhand.toml").write_text(f"{settings}\n[alerts]\ndatabase_url = postgresql://typo")
    with pytest.raises(CounterhandError, match="Correct or remove it"):
        restored(home, saved, overwrite=True)
    (home / "counterhand.toml").write_text(settings)
    set_settings(home, {"alerts": {"database_url": postgres.url(postgres.new_database())}})
    done = restored(home, saved, overwrite=True)
    assert (done.database.startswith("postgresql"), done.warnings, rows_of(home)) == (True, [], before)
    assert "canary" not in done.database

    back_up(home, load_settings(home), saved)
    trial = restored(tmp_path / "trial", saved)
    assert (trial.database.endswith("alerts.db"), rows_of(tmp_path / "trial")) == (True, before)
    assert "was not touched" in trial.warnings[0]
    set_settings(empty := tmp_path / "empty", {"shop": {"name": "Other"}})
    with pytest.raises(CounterhandError, match="holds shoppers"):
        back_up(empty, load_settings(empty), saved)


@pytest.mark.parametrize(
    "fault", ["cut short", "flipped", "../escape.toml", "templates/../../escape", "newer", "bomb"]
)
def test_a_bad_backup_changes_nothing(saved, tmp_path, fault):
    whole = saved.read_bytes()
    if fault in ("cut short", "flipped"):
        saved.write_bytes(whole[:-50] if fault == "cut short" else whole[:3000] + b"flip" + whole[3004:])
    else:
        with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
            about = {"format_version": 2 + (fault == "newer"), "created_at": "2026-01-01T00:00:00Z"}
            archive.writestr("counterhand-backup.json", json.dumps(about))
            archive.writestr(*(("a.toml", bytes(51_000_000)) if fault == "bomb" else (fault, "")))
    with pytest.raises(CounterhandError, match=r"damaged|no backup has|newer Counterhand"):
        restored(tmp_path / "new", saved)
    assert list((tmp_path / "new").iterdir()) == []
    assert not list(tmp_path.glob("escape*"))


def test_restored_orders_keep_their_revision(saved, tmp_path):
    restored(tmp_path / "new", saved)
    assert len({served_manifest(tmp_path / name, ORDERS).revision for name in ("old", "new")}) == 1


@pytest.mark.parametrize("is_lost", [True, False])
def test_a_lost_or_damaged_history_does_not_replace_a_good_backup(saved, tmp_path, is_lost):
    home = tmp_path / "old"
    if is_lost:
        (home / HISTORY).unlink()
    else:
        (home / HISTORY).write_bytes(
            (home / HISTORY).read_bytes().replace(b'"quantity":"1', b'"quantity":"9', 1)
        )
    with pytest.raises(CounterhandError, match="holds 40 orders" if is_lost else "is damaged"):
        back_up(home, load_settings(home), saved)
    assert restored(tmp_path / "new", saved).orders == 40
