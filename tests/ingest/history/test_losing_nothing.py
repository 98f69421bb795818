"""Lost snapshots, damage, undo and backups."""

import shutil
import zipfile

import pytest

from counterhand.ingest.history.file import history_path
from tests.driving import home_bytes
from tests.ingest.history.driving import mugs
from tests.ingest.sources.shopify.order_exports import export, transactions

YEAR = export(*(mugs(1000 + month, f"{110 + month}.00", f"2025-{month:02}-10") for month in range(1, 11)))
MONTH = export(mugs(2001, "20.00"))


def change_a_digit(home):
    (path,) = (path for path in (home / "history").iterdir() if b'"111.00"' in path.read_bytes())
    path.write_bytes(path.read_bytes().replace(b'"111.00"', b'"911.00"'))


@pytest.mark.parametrize("loss", ["folder", "manifest"])
def test_a_lost_snapshot_loses_no_order(owner, loss):
    owner.imports(YEAR)
    if loss == "folder":
        shutil.rmtree(owner.home / "snapshots")
    else:
        (owner.home / "snapshots/orders/current.json").write_text("")
    owner.is_refused("a,b\n1,2\n")
    assert len(owner.totals()) == 10
    owner.imports(MONTH, "--add")
    assert len(owner.totals()) == 11


@pytest.mark.parametrize("cure", ["as advised", "another import"])
def test_a_damaged_snapshot_is_rebuilt(owner, cure):
    owner.imports(YEAR)
    owner.imports(MONTH, "--add")
    for path in owner.home.glob("snapshots/orders/*/orders.db"):
        path.write_bytes(path.read_bytes()[:9000])
    advice = owner.books.serve().error("summary_stats").rpartition("counterhand ")[2].split()
    if cure == "as advised":
        owner.does(*(owner.file(MONTH) if word == "SOURCE" else word for word in advice))
    else:
        owner.does("import", "pages", owner.books.file("pages/returns.md", "# Returns\n\nAny time.").parent)
    assert len(owner.totals()) == 11


def test_a_changed_digit_is_never_served_or_backed_up(owner, tmp_path):
    owner.imports(YEAR)
    owner.does("backup", backup := tmp_path / "shop.backup")
    change_a_digit(owner.home)
    for command in (("backup", tmp_path / "other.backup"), ("import", "rebuild"), ("import", "undo")):
        assert (owner.run(*command).returncode, "is damaged" in owner.said) == (1, True)
    assert "restore FILE --force" in owner.is_refused(MONTH, "--add")
    assert owner.totals()["1001"] == "111.00"
    owner.does("restore", backup, "--force")
    owner.imports(MONTH, "--add")
    assert (len(owner.totals()), owner.totals()["1001"]) == (11, "111.00")


@pytest.mark.parametrize("harm", ["damaged", "missing"])
def test_only_an_import_of_all_orders_goes_on_without_the_history(owner, harm):
    owner.imports(YEAR)
    if harm == "damaged":
        change_a_digit(owner.home)
    else:
        (owner.home / "history/orders.sqlite").unlink()
    assert f"is {harm}" in owner.is_refused(MONTH, "--add")
    owner.imports(MONTH)
    assert len(owner.totals()) == 1
    assert (b"911.00" in home_bytes(owner.home)) == (harm == "damaged"), "What may be saved of it is kept."


def test_undo_takes_back_the_last_change_and_not_an_earlier_one(owner):
    owner.imports(export(mugs(1, "1")))
    for number in (2, 3):
        owner.imports(export(mugs(number, "1")), "--add")
        owner.does("import", "undo")
    assert list(owner.totals()) == ["1"]
    owner.does("import", "undo")
    assert set(owner.totals()) == {"1", "3"}


def test_a_replacement_with_the_same_numbers_can_be_undone(owner):
    owner.imports(export(mugs(1, "100")))
    owner.imports(export(mugs(1, "7", Id="77")))
    owner.does("import", "undo")
    assert owner.totals() == {"1": "100.00"}


def test_a_year_outlasts_several_imports_that_forgot_to_add(owner):
    owner.imports(YEAR)
    for number in (1, 2, 3):
        owner.imports(export(mugs(number, "1")))
    assert "lacks 10 orders" in owner.said
    owner.does("import", "undo", "--fullest")
    assert len(owner.totals()) == 10


def test_imports_are_listed_and_the_last_can_be_removed(owner):
    assert owner.listed() == []
    owner.imports(YEAR, "--transactions", transactions((1001, "sale", "success", "111")))
    (listed,) = owner.listed()
    assert listed | {"at": listed["at"][-1]} == {
        "number": 1,
        "at": "Z",
        "outlet": "shopify",
        "files": ["file1.csv", "file2.csv"],
        "orders": 10,
        "since": "2025-01-10",
        "until": "2025-10-10",
    }
    assert (owner.run("import", "remove", 7).returncode, "import list" in owner.said) == (1, True)
    running = owner.books.server
    owner.does("import", "remove", 1)
    assert (owner.listed(), running.call("summary_stats")["orders_count"]) == ([], 0)
    for tool in ("list_orders", "sales_report", "search_events"):
        assert running.call(tool, period="last_month")["matched_count"] == 0
    assert "no orders at all" in running.error("get_order", order_id="1")


def test_what_is_kept_is_bounded_and_an_unchanged_order_is_stored_once(books):
    def size(*numbers, adds):
        books.publish(books.file("orders.csv", export(*(mugs(n, "1") for n in numbers))), adds=adds)
        return len(home_bytes(books.home / "history"))

    first = size(*range(2000), adds=False)
    assert {size(*range(start, 2000), adds=True) for start in (0, 500, 0, 1000)} == {first}
    assert max(size(*range(2000 * n, 2000 * n + 2000), adds=False) for n in range(1, 7)) < 4.1 * first


@pytest.mark.parametrize("lack", ["orders", "an order", "payments", "another shop's orders", "a template"])
def test_a_backup_is_not_replaced_by_one_that_lacks_what_it_holds(owner, tmp_path, lack):
    owner.does("init", "--currency", "USD")
    owner.imports(YEAR, "--transactions", transactions((1001, "sale", "success", "111")))
    template = owner.books.file("home/templates/restock.txt", "Ours")
    owner.does("backup", backup := tmp_path / "shop.backup")
    owner.imports(MONTH, "--add")
    owner.does("backup", backup)
    before = backup.read_bytes()
    if lack == "orders":
        for folder in ("history", "snapshots"):
            shutil.rmtree(owner.home / folder)
    elif lack == "an order":
        owner.does("import", "undo")
    elif lack == "a template":
        template.unlink()
    else:
        owner.imports(YEAR if lack == "payments" else YEAR.replace("2025-", "2024-"), MONTH)
    assert (owner.run("backup", backup).returncode, "--force" in owner.said) == (1, True)
    assert backup.read_bytes() == before
    owner.does("backup", backup, "--force")
    assert zipfile.is_zipfile(backup)
    assert backup.read_bytes() != before


def test_a_restore_over_other_orders_can_be_undone(owner, tmp_path):
    owner.imports(MONTH)
    owner.does("backup", backup := tmp_path / "shop.backup")
    owner.imports(YEAR, "--add")
    owner.does("restore", backup, "--force")
    assert "lacks 10 orders" in owner.said
    assert len(owner.totals()) == 1
    owner.does("import", "undo")
    assert len(owner.totals()) == 11


def test_the_list_of_imports_says_when_the_history_is_lost(owner):
    owner.imports(export(mugs(1, "20")))
    history_path(owner.home).unlink()
    assert (owner.run("import", "list").returncode, "counterhand restore" in owner.said) == (1, True)
