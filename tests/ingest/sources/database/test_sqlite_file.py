import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing

import pytest

from counterhand.ingest.pipeline.orders import import_orders
from counterhand.ingest.pipeline.source import Source
from counterhand.settings.loading import Settings
from tests.orders_shop import NOW

# Each order goes in with its item and its payment, in one transaction.
WRITER = """
import itertools, sqlite3, sys
shop = sqlite3.connect(sys.argv[1], timeout=0)
for number in itertools.count(2000):
    with shop:
        shop.execute("INSERT INTO orders (id, status, created_at) VALUES (?, 'paid', date())", [number])
        shop.execute("INSERT INTO order_items VALUES (?1, ?1, 1, 2, 50, 20)", [number])
        shop.execute("INSERT INTO payments (order_id, amount, status) VALUES (?, 100, 'succeeded')", [number])
    print(number, flush=True)
"""


def files_in(*folders):
    return sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())


def test_a_live_database_gives_one_moment_and_its_writer_never_waits(books):
    books.order()
    path = books.database()
    counts = []
    with subprocess.Popen([sys.executable, "-c", WRITER, path], stdout=subprocess.PIPE) as writer:
        try:
            for _ in range(3):
                # The writer stops when its pipe is full, so reading keeps it going through the import.
                while int(writer.stdout.readline()) < 2100 + max(counts, default=0):
                    pass
                counts.append(books.publish(path).orders)
                assert books.warnings == ""
                assert books.money()["ordered"] == f"{counts[-1]}00.00"
                assert books.report.metadata.data_as_of > NOW
            assert writer.poll() is None
        finally:
            writer.kill()
    assert counts == sorted(set(counts))


def test_a_transaction_that_is_still_open_is_not_seen(books):
    books.order()
    path = books.database()
    with closing(sqlite3.connect(path)) as shop:
        shop.execute("UPDATE orders SET status = 'new'")
        assert books.publish(path).statuses == {"delivered": 1}


def test_the_live_file_gets_one_statement_and_is_not_changed(books, monkeypatch):
    books.order()
    path = books.database()
    before, statements, connect = path.read_bytes(), [], sqlite3.connect

    def watched(address, *arguments, **options):
        database = connect(address, *arguments, **options)
        if "shop.db" in str(address):
            assert address.endswith("?mode=ro")
            database.set_trace_callback(statements.append)
        return database

    monkeypatch.setattr(sqlite3, "connect", watched)
    books.publish(path)
    assert [text.partition(" '")[0] for text in statements if not text.startswith("--")] == ["VACUUM INTO"]
    assert path.read_bytes() == before
    assert books.report.metadata.data_as_of == NOW


@pytest.mark.parametrize(
    "mapping",
    [
        '[queries]\norders = "SELECT nothing FROM orders"',
        '[queries]\norders = "SELECT id FROM orders WHERE 0"',
    ],
)
def test_a_failed_import_leaves_the_old_snapshot_and_no_copy(books, tmp_path, monkeypatch, mapping):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    books.one()
    before = files_in(books.home, tmp_path / "tmp")
    books.order()
    books.refusal(mapping=mapping)
    assert files_in(books.home, tmp_path / "tmp") == before
    assert books.summary()["orders_count"] == 1


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot remove an open file")
def test_the_copy_has_no_name_while_it_is_read_so_a_kill_cannot_leave_it(books):
    books.order()
    seen = []

    def look(stage, *_):
        seen.append((stage, [path for path in files_in(books.home) if b"Canary" in path.read_bytes()]))

    import_orders(books.home, Source(books.database(), currency="USD"), Settings(), look)
    assert {stage for stage, _ in seen} == {"Reading", "Checking", "Writing"}
    assert [found for _, found in seen if found] == []


def test_a_damaged_database_is_refused(books):
    books.order()
    cut = books.file("cut.db", books.database().read_bytes()[:6000])
    assert "cut.db cannot be read" in books.refusal(cut)


def test_another_shape_is_told_to_use_a_mapping(books):
    assert "has no orders table" in books.refusal(books.database(without=["orders"]))
    with closing(sqlite3.connect(books.folder / "shop.db")) as shop:
        shop.execute("CREATE TABLE Orders (number, sum)")
    assert "Its columns: number, sum. Another shape needs --mapping" in books.refusal(
        books.folder / "shop.db"
    )


def test_a_sqlite_url_is_its_file(books):
    books.order()
    assert books.publish(f"sqlite:///{books.database()}").orders == 1
