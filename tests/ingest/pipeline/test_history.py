"""Adding orders, and sources of several files."""

import io
import os
import zipfile
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from counterhand.ingest.history.file import history_path, open_checked
from tests.driving import home_bytes, rounds, run
from tests.exports import product, shopify
from tests.ingest.sources.shopify.order_exports import CANCELLED, PRODUCTS, export, line, order, transactions
from tests.orders_shop import NOW, causes

REFUNDED = {"Financial Status": "partially_refunded", "Refunded Amount": "5.00"}


def add(books, *rows, age=0, name="orders.csv", **options):
    os.utime(path := books.file(name, export(*rows)), (NOW.timestamp() - age,) * 2)
    return books.publish(path, adds=True, **options).metadata.revision


def zipped(**files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_the_newer_copy_wins_whole_and_adding_it_again_changes_nothing(books):
    add(books, order(1), line(1, "Mat", "10"), order(2), age=60)
    revision = add(books, order(1, Total="99.00"), order(3))
    assert (books.get(1)["total"], books.get(1)["items_count"], len(books.listed())) == ("99.00", 1, 3)
    assert add(books, order(1, Total="99.00"), order(3)) == revision
    assert add(books, order(1), line(1, "Mat", "10"), order(2), age=60) == revision
    assert "newer copy is known" in books.warnings


@pytest.mark.parametrize("later", [REFUNDED, CANCELLED])
def test_what_cannot_be_undone_counts_before_a_files_time(books, later):
    add(books, order(1), age=60)
    revision = add(books, order(1) | later, age=600)
    assert books.get(1)["status"] == "cancelled" or books.get(1)["refunded"] == "5.00"
    assert add(books, order(1)) == revision


def test_another_order_with_a_known_id_refuses_the_file(books):
    add(books, order(1))
    other = order(1, Created_at="2025-01-01 10:00:00 +0000", Total="3.00", Lineitem_name="Pen")
    assert "has another day than the order with that ID in import 1" in books.refusal(
        books.file("b.csv", export(other, order(2))), adds=True
    )
    assert books.listed() == ["1"]
    assert {path.name for path in (books.home / "history").iterdir()} == {"customer.key", "orders.sqlite"}


def test_returning_customers_span_the_parts_by_a_keyed_hash(books, tmp_path):
    add(books, order(2, Email="CANARY@example.com"))
    add(books, order(1, Created_at="2026-01-01 10:00:00 +0000"))
    assert books.by("customer_type", "orders", since="2026-06-01") == {"returning": [1]}
    assert b"canary" not in home_bytes(books.home).lower()

    def hashes(home):
        query = "SELECT json_extract(CAST(record AS TEXT), '$.customer') FROM copies"
        with closing(open_checked(history_path(home))) as history:
            return set(history.execute(query))

    own, books.home = hashes(books.home), tmp_path / "another"
    add(books, order(1))
    assert len(own) == len(hashes(books.home)) == 1
    assert own != hashes(books.home)
    (books.home / "history" / "customer.key").unlink()
    add(books, order(2))
    assert "customer.key has been lost" in books.warnings


def test_each_part_is_judged_by_what_it_records_and_all_share_the_newest_products(books):
    payments = books.file(
        "t.csv", transactions((1, "sale", "success", "1205.50"), (1, "sale", "success", "1205.50"))
    )
    add(books, order(1), transactions=payments)
    add(books, order(2), order(3), products=books.file("p.csv", PRODUCTS))
    assert (causes(books.get(1)), books.get(1)["profit"]) == (["double_charge"], "500.50")
    assert [gap for gap in books.report.metadata.data_gaps if "payments" in gap] == [
        "For 2 orders: The source lists no payments, so double charges, failed payments and fees "
        "cannot be seen."
    ]


def test_an_addition_can_be_undone_with_its_history(books):
    add(books, order(1))
    add(books, order(2))
    assert run("import", "undo").returncode == 0
    add(books, order(3))
    assert sorted(books.listed()) == ["1", "3"]


def test_comments_leave_the_history_once_they_are_turned_off(books):
    books.order(events=[("comment", "Leave it with Canary")])
    books.publish()
    books.settings["orders"] = {"keep_comments": False}
    add(books, order(1), name="a.csv")
    assert b"Canary" not in home_bytes(books.home)


def test_a_zip_of_shopifys_exports_is_sorted_out_by_content(books):
    payments = transactions(
        (1, "sale", "success", "1205.50"), (2, "sale", "success", "1205.50"), (9, "sale", "success", "1")
    )
    files = {"a.csv": export(order(1)), "b.csv": export(order(2)), "c.csv": payments, "d.csv": PRODUCTS}
    books.publish(books.file("all.zip", zipped(**files, **{"__MACOSX/._a.csv": "\0", "logo.png": "x"})))
    assert [(len(books.get(n)["payments"]), books.get(n)["profit"]) for n in (1, 2)] == [(1, "500.50")] * 2
    assert "Payments without an order, left out: 1" in books.warnings
    assert "were not read: logo.png" in books.warnings


def test_several_files_make_one_catalog_in_which_the_newest_copy_wins(shop):
    older = shop.file(
        shopify(product("Mug", price="1"), product("Pot"), product("Jug", price="x")), "older.csv"
    )
    os.utime(older, (0, 0))
    newer = shop.file(
        zipped(**{"n.csv": shopify(product("Mug", price="2"), product("Pot", status="draft"))}), "n.zip"
    )
    shop.publish(newer, more=[older])
    assert (shop.variants("mug")[0][1], shop.lacks("pot")) == ("2.00", True)
    assert shop.warnings.startswith("older.csv, row 4: left out")
    feed = shop.file("id,title,price,link\n1,Pan,3 USD,https://shop.example/1\n", "feed.csv")
    assert "must be of one kind" in shop.refusal(older, more=[feed])


ROWS = [
    row
    for n in range(1, 7)
    for row in (order(n, Email=f"c{n % 3}@example.com"), *[line(n, "Mat", "10")] * (n % 3))
]


@settings(max_examples=rounds(12, soak=300), suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(1, len(ROWS) - 4), st.integers(3, 5), st.booleans())
def test_a_file_cut_anywhere_into_overlapping_parts_gives_what_it_gives_whole(
    books, cut, overlap, is_reversed
):
    whole = books.publish(books.file("whole.csv", export(*ROWS))).metadata.revision
    first, second = [ROWS[: cut + overlap], ROWS[cut:]][:: -1 if is_reversed else 1]
    books.publish(books.file("first.csv", export(*first)))
    assert add(books, *second) == whole
