"""Homes of the released formats are converted once, before a command or server needs them."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from counterhand.cli.upgrading import upgrade_if_needed
from counterhand.snapshots.manifest import outdated_manifest
from tests.driving import COMMAND, rounds, run
from tests.ingest.history.test_state_machine import run_killed_at
from tests.snapshot_contents import VIEWS, order_rows, orders_path
from tests.stored.making import server_of
from tests.stored.test_stored_homes import as_far_as

HERE = Path(__file__).parent
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="It uses Linux's signals and permissions")


@pytest.fixture(params=["v1", "v5"])
def version(request):
    return request.param


@pytest.fixture
def home(version, tmp_path):
    return shutil.copytree(HERE / version / "home", tmp_path / "home")


def files_of(home):
    return {
        path: path.read_bytes()
        for path in home.glob("[hs][in]*/**/*")
        if path.is_file() and path.stat().st_size
    }


def count_orders(*before, **options):
    command = [*before, *COMMAND, "call", "orders", "summary_stats", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["orders_count"]


def test_any_command_converts_a_home_once_and_its_orders_keep_their_path(home):
    path = orders_path(home)
    assert json.loads(run("import", "list", "--json").stdout)["imports"][0]["orders"] == 40
    assert [outdated_manifest(home, kind) for kind in ("orders", "catalog")] == [None, None]
    assert {each.name for each in (home / "history").iterdir()} <= {"orders.sqlite", "customer.key"}
    assert orders_path(home) == path
    converted = files_of(home)
    assert "Rain Jacket" in run("call", "storefront", "search_products", "query=jacket").stdout
    assert files_of(home) == converted


@pytest.mark.parametrize("version", ["v1"])
def test_the_first_formats_answer_what_they_could_not(home, connect):
    upgrade_if_needed(home)
    assert connect(server_of("orders", home)).call("sales_report", group_by="product")["groups"]
    storefront = connect(server_of("storefront", home))
    assert [hit["name"] for hit in storefront.call("search_products", on_sale=True)["results"]] == [
        "Café Coat"
    ]


@on_linux
def test_a_killed_upgrade_leaves_the_old_home_whole_or_the_new_one(version, tmp_path):
    upgrade_if_needed(expected := shutil.copytree(HERE / version / "home", tmp_path / "whole"))
    for write in count(1, rounds(11, soak=1)):
        home = shutil.copytree(HERE / version / "home", tmp_path / f"home{write}")
        old = {path: data for path, data in files_of(home).items() if "catalog" not in path.parts}
        was_killed = run_killed_at(write, upgrade_if_needed, home)
        if outdated_manifest(home, "orders"):
            assert old.items() <= files_of(home).items()
        upgrade_if_needed(home)
        assert order_rows(home) == order_rows(expected)
        assert not list(home.glob("history/*.records"))
        if not was_killed:
            break
    assert write > 30


@on_linux
def test_a_read_only_home_is_served_and_not_changed(home, tmp_path):
    before, scratch = files_of(home), tmp_path / "scratch"
    scratch.mkdir()
    for path in (home, *home.rglob("*")):
        path.chmod(0o500 if path.is_dir() else 0o400)
    # Permissions bind root only once it gives up its right to override them.
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    assert count_orders(*as_a_user, env=os.environ | {"TMPDIR": str(scratch)}) == 40
    search = [*as_a_user, *COMMAND, "call", "storefront", "search_products", "query=jacket"]
    assert "Rain Jacket" in subprocess.run(search, capture_output=True, text=True).stdout
    assert (files_of(home), list(scratch.iterdir())) == (before, [])


def test_a_copy_of_the_snapshot_is_served_and_not_changed(version, tmp_path):
    copy = Path(shutil.copy(orders_path(HERE / version / "home"), tmp_path / "copy.db"))
    assert count_orders(env=os.environ | {"SHOP_DB_PATH": str(copy)}) == 40
    assert copy.read_bytes() == orders_path(HERE / version / "home").read_bytes()


@pytest.mark.parametrize("version", ["v5"])
def test_a_damaged_history_is_not_served_and_its_snapshot_answers_as_before(home, connect):
    (records,) = home.glob("history/*.records")
    records.write_bytes(records.read_bytes().replace(b'"status"', b"????????", 1))
    upgrade_if_needed(home)
    orders = connect(server_of("orders", home))
    for server, tool, arguments, then in json.loads((HERE / "v5/answers.json").read_text()):
        if server == "orders":
            assert as_far_as(orders.call(tool, **arguments), then) == then
    assert len(list(home.glob("history/*.damaged"))) == 2


@pytest.mark.parametrize("version", ["v5"])
def test_a_history_whose_snapshots_are_lost_is_converted_too(home):
    with closing(sqlite3.connect(orders_path(home))) as old:
        before = {name: sorted(old.execute(f"SELECT * FROM {name}"), key=repr) for name in VIEWS}
    shutil.rmtree(home / "snapshots")
    upgrade_if_needed(home)
    # A later version may add columns after a view's last.
    assert {
        name: sorted((row[: len(before[name][0])] for row in rows.elements()), key=repr)
        for name, rows in order_rows(home, VIEWS).items()
    } == before


@pytest.mark.parametrize("version", ["v5"])
def test_what_was_kept_for_undo_can_still_be_gone_back_to(home):
    (served,) = home.glob("history/*.sqlite")
    for suffix in (".sqlite", ".records"):
        shutil.copy(served.with_suffix(suffix), served.with_name(f"abc{suffix}"))
    manifest = json.loads((home / "snapshots/orders/current.json").read_text())
    (home / "snapshots/orders/kept.json").write_text(json.dumps(manifest | {"folder": "abc"}))
    with closing(sqlite3.connect(served)) as database, database:
        database.execute("DELETE FROM orders WHERE key > '1030'")
    assert count_orders() == 30
    assert "Serving 40 orders" in run("import", "undo").stdout
