"""What the orders server cannot do, whatever it is asked."""

import json
import os
import shutil
import socket
import sqlite3
import stat
import subprocess
import sys

import pytest
from mcp import StdioServerParameters, stdio_client

from counterhand.owner.demo.generate import GenerateOptions, generate
from counterhand.snapshots.orders.reader import OrdersReader
from tests.driving import run
from tests.orders_shop import NOW

# The real command, with one tool's body replaced by attempts on a listener that the test owns.
PROBE = """
import json, os, socket, subprocess, sys
from counterhand.cli.main import main
from counterhand.core.errors import RequestError
from counterhand.serve import services
from counterhand.serve.orders import server as orders

address = ("127.0.0.1", int(os.environ["PORT"]))
opened = []
sys.addaudithook(lambda event, arguments: opened.append(str(arguments[0])) if event == "open" else None)

def attempt(kind, action):
    with socket.socket(type=kind) as line:
        try:
            action(line)
        except PermissionError:
            return "refused"
    return "done"

def probe(*_):
    raise RequestError(json.dumps({
        "tcp": attempt(socket.SOCK_STREAM, lambda line: line.connect(address)),
        "udp": attempt(socket.SOCK_DGRAM, lambda line: line.sendto(b"x", address)),
        "lookup": attempt(socket.SOCK_STREAM, lambda _: socket.getaddrinfo(*address)),
        "program": attempt(socket.SOCK_STREAM, lambda _: subprocess.run([sys.executable, "-c", ""])),
        "dotenv": [name for name in opened if name.endswith(".env")],
    }))

orders.current_snapshot = services.current_snapshot = probe
main()
"""


def serve(*flags, snapshot=None):
    environment = os.environ | ({"SHOP_DB_PATH": str(snapshot)} if snapshot else {})
    return run("serve", "orders", *flags, env=environment, stdin=subprocess.DEVNULL)


def test_a_write_fails_in_sqlite_itself(books):
    books.one()
    book = OrdersReader(books.report.path)
    assert book.value("PRAGMA query_only") == 1
    for setting in ("ON", "OFF"):  # With query_only off, mode=ro still holds.
        book.database.execute(f"PRAGMA query_only = {setting}")
        with pytest.raises(sqlite3.OperationalError, match="readonly database"):
            book.database.execute("DELETE FROM order_rows")


@pytest.mark.parametrize(
    ("server", "tool", "outcome"), [("orders", "get_order", "refused"), ("services", "get_service", "done")]
)
def test_only_the_orders_process_refuses_connections(connect, tmp_path, server, tool, outcome):
    """The services server shows that the attempts would succeed."""
    for folder in (tmp_path, tmp_path / "home"):
        folder.mkdir(exist_ok=True)
        (folder / ".env").write_text("SHOP_DB_PATH=absent\nCOUNTERHAND_SHOP__TIMEZONE=Mars\n")
    with socket.create_server(("127.0.0.1", 0)) as listener, (tmp_path / "log").open("w") as log:
        parameters = StdioServerParameters(
            command=sys.executable,
            args=["-c", PROBE, "serve", server, "--home", str(tmp_path / "home")],
            env={"PORT": str(listener.getsockname()[1])},
            cwd=tmp_path,
        )
        report = json.loads(connect(stdio_client(parameters, log)).error(tool, order_id=1, service_id="a"))
    assert report == {**dict.fromkeys(("tcp", "udp", "lookup", "program"), outcome), "dotenv": []}


def test_there_is_no_http():
    refused = serve("--http", "127.0.0.1:0")
    assert refused.returncode != 0
    assert refused.stdout == ""
    assert "--http" in refused.stderr


def test_the_orders_flags_are_for_no_other_server():
    assert "for the orders server only" in run("serve", "storefront", "--allow-sql").stderr


@pytest.mark.parametrize("name", ["shop.db", "copy.db", "absent.db", "cut.db", "."])
def test_a_file_that_is_not_our_snapshot_is_refused_with_the_command(books, name):
    books.one()
    books.file("cut.db", books.report.path.read_bytes()[:5000])
    shutil.copy(books.database(), books.folder / "copy.db")
    before = sorted(books.folder.iterdir())
    refused = serve(snapshot=books.folder / name)
    assert refused.returncode == 1
    assert refused.stdout == ""
    assert refused.stderr.count("\n") == 1
    assert f"counterhand import {'rebuild' if name == 'cut.db' else 'orders'}" in refused.stderr
    assert sorted(books.folder.iterdir()) == before


def test_a_shops_database_put_in_a_snapshots_place_is_not_served(books):
    books.one()
    copy = shutil.copy(books.report.path, books.folder / "kept.db")
    named = books.serve(snapshot=copy)
    assert named.call("summary_stats")["orders_count"] == 1
    for path in (copy, books.report.path):
        shutil.copyfile(books.database(), path)
    assert "no longer an orders snapshot" in named.error("summary_stats")
    assert "counterhand import rebuild" in books.serve().error("summary_stats")


def test_stderr_says_which_file_was_opened_and_its_label(books):
    books.one()
    assert serve().stderr == f"INFO: Opened {books.report.path} read-only. It is labelled private.\n"
    copy = shutil.copy(books.report.path, books.folder / "a copy?.db")
    assert f"Opened {copy} " in serve(snapshot=copy).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_only_the_owner_can_read_a_snapshot(books):
    books.order()
    assert run("import", "orders", books.database(), "--currency", "USD", umask=0).returncode == 0
    paths = [books.home, *books.home.rglob("*")]
    assert any(path.name == "orders.db" for path in paths)
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_demo_only_refuses_a_private_snapshot_at_start_and_at_every_swap(books):
    demo = generate(books.folder / "made", GenerateOptions(1, NOW, orders=20, is_demo=True)).database
    books.publish(demo)
    server = books.serve(demo_only=True, allow_sql=True)
    assert server.call("summary_stats")["data_label"] == "demo"
    books.one()
    assert "--demo-only" in server.error("summary_stats")
    assert "--demo-only" in server.error("run_readonly_sql", sql="SELECT * FROM orders")
    assert "This shop" not in server.ask("read_resource", "schema://shop").contents[0].text
    for refused in (serve("--demo-only"), serve("--demo-only", snapshot=books.report.path)):
        assert refused.returncode == 1
        assert "is private" in refused.stderr
    books.publish(demo)
    assert server.call("summary_stats")["orders_count"] == 20


def test_it_loads_no_reader_and_no_database_driver():
    script = "import sys, counterhand.cli.main, counterhand.serve.orders.server; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "counterhand.snapshots.orders.reader" in loaded
    unwanted = (
        "counterhand.ingest",
        "counterhand.shoppers",
        "sqlalchemy",
        "psycopg",
        "phonenumbers",
        "babel",
    )
    assert [name for name in loaded if name.startswith(unwanted)] == []
