"""Adding orders redoes only some, and gives what one import of them all gives."""

import copy
import random
import sqlite3
from contextlib import closing

import pytest

from counterhand.ingest.history import building
from counterhand.ingest.pipeline.order_history import undo_last_change
from counterhand.settings.loading import Settings
from tests.driving import home_bytes, rounds, use_workers
from tests.orders_shop import MUG, SOLD_OUT, TEA, Books, ago
from tests.snapshot_contents import orders_contents, orders_path

PARTS = ("order_items", "payments", "shipments", "events")
# A later copy of an order wins only if it has come as far.
STATUSES = ("paid", "shipped", "delivered", "cancelled")


class ChangingShop:
    def __init__(self, books, seed):
        self.books, self.chance, self.orders = books, random.Random(seed), {}

    def put(self, number):
        """Make the order, or change it. Orders share seconds, buyers and spellings of codes and names."""
        chance, (status, earlier) = self.chance, self.orders.get(number, ("paid", None))
        days = chance.choice([chance.randrange(60), chance.uniform(0, 400)])
        items = [
            (
                chance.choice([MUG, MUG, TEA, SOLD_OUT, 7, 8]),
                chance.randint(1, 3),
                50,
                chance.choice([20, None]),
            )
            for _ in range(chance.randint(1, 3))
        ]
        status = chance.choice(STATUSES[STATUSES.index(status) :])
        self.orders[number] = (
            status,
            {
                "id": number,
                "created_at": earlier["created_at"] if earlier else ago(days) if days > 1 else None,
                # A later copy that names no buyer keeps the earlier one.
                "customer_id": chance.choice([None, *range(1, 40)]) or (earlier or {}).get("customer_id"),
                "promo_code": chance.choice(["", "", "ten", "TEN", f"ONCE{number}"]),
                "currency": chance.choice(["USD"] * 9 + ["EUR"]),
                "items": (earlier["items"] if earlier else []) + items,
                "payments": [100] * chance.randint(1, 2),
                "events": [
                    (chance.choice(["comment", "auto_cancel"]), chance.choice(["No stock", f"Sent {number}"]))
                ],
                "moved": chance.randrange(20),
            },
        )

    def publish(self, books, numbers, **options):
        books.rows = {**copy.deepcopy(self.books.rows), **{table: [] for table in ("orders", *PARTS)}}
        for status, order in map(self.orders.get, numbers):
            books.order(status, **order)
        for item in books.rows["order_items"]:
            if item["product_id"] > SOLD_OUT:
                item |= {"sku": "OLD", "name": "Old Jug" if item["product_id"] == 7 else "Old Jug, blue"}
        books.add("events", type="outage", message="Payments were down", time=ago(3))
        return books.publish(**options)


def another(books, name):
    (folder := books.folder / name).mkdir()
    return Books(folder, None)


@pytest.mark.parametrize("seed", range(rounds(2, soak=40)))
def test_random_additions_and_edits_give_what_a_whole_import_gives(books, seed):
    shop, whole, partial_builds = ChangingShop(books, seed), another(books, "whole"), 0
    for number in range(1, 200):
        shop.put(number)
    shop.publish(books, shop.orders)
    for _ in range(8):
        changed = {shop.chance.randrange(1, 400) for _ in range(shop.chance.randint(1, 4))}
        for number in changed:
            shop.put(number)
        books.rows["products"][shop.chance.randrange(3)]["stock"] = shop.chance.choice([0, 5])
        if shop.chance.random() < 0.3:
            books.add("products", sku=f"A{len(books.rows['products'])}", name="Apron", stock=1)
            books.rows["products"][-1]["id"] += 100
        partial_builds += shop.publish(books, changed, adds=True).redone < len(shop.orders)
        shop.publish(whole, shop.orders)
        assert orders_contents(books.home) == orders_contents(whole.home)
    # The other changes need a whole build, which would show nothing.
    assert partial_builds >= 2


@pytest.fixture
def added(books):
    """Adds one order to thirty, and returns how many were redone."""
    shop = ChangingShop(books, 1)
    for number in range(30):
        shop.put(number)
    shop.put(99)
    shop.orders[99][1]["created_at"] = ago(0.5)
    shop.publish(books, range(30))
    return lambda: shop.publish(books, [99], adds=True).redone


def test_an_addition_redoes_only_its_own_orders(books, added):
    assert added() == 1


@pytest.mark.parametrize("change", ["setting", "code", "damage"])
def test_every_order_is_redone_if_the_earlier_rows_may_be_wrong(books, added, change, monkeypatch):
    if change == "setting":
        books.settings["orders"] = {"stuck_after_days": 2}
    elif change == "code":
        monkeypatch.setattr(building, "code_version", lambda: "later")
    else:
        with closing(sqlite3.connect(orders_path(books.home))) as snapshot, snapshot:
            snapshot.execute("UPDATE order_rows SET total = 1")
    assert added() == 31


def test_added_orders_that_are_all_foreign_leave_the_products_in_the_shops_currency(books):
    books.one()
    for table in ("orders", *PARTS):
        books.rows[table].clear()
    books.order(id=5, currency="EUR")
    assert books.publish(adds=True).metadata.currency == "USD"


def test_comments_that_are_no_longer_wanted_leave_the_earlier_copies_too(books):
    books.one(events=[("comment", "Canary called")])
    books.rows["events"][0].update(type="payment", message="Paid")
    books.publish(adds=True)
    books.settings["orders"] = {"keep_comments": False}
    books.publish(adds=True)
    assert b"Canary called" not in home_bytes(books.home)


def test_turning_off_what_no_order_has_leaves_the_addition_to_be_undone(books, added):
    books.settings["shoppers"] = {"order_status": True}
    books.rows["shipments"].clear()
    books.publish()
    books.settings["shoppers"] = {"order_status": False}
    added()
    assert undo_last_change(books.home, Settings(**books.settings)) == 30


def test_worker_processes_give_what_one_process_gives(books, monkeypatch):
    shop, alone = ChangingShop(books, 3), another(books, "alone")
    for number in range(90):
        shop.put(number)
        shop.orders[number][1]["discount"] = "some" if number % 9 == 0 else 0
    shop.publish(alone, shop.orders)
    use_workers(monkeypatch, batch_size=7)
    shop.publish(books, shop.orders)
    assert orders_contents(books.home) == orders_contents(alone.home)
    assert books.warnings == alone.warnings
    assert "cannot be read, kept as unknown: 10," in books.warnings


def test_a_value_is_read_by_what_the_orders_of_other_batches_show(books, monkeypatch):
    use_workers(monkeypatch, batch_size=7)
    dated = books.order(created_at=ago(50), paid_at="03/04/2026 10:00")
    priced = [books.order(created_at=ago(40), discount="some") for _ in range(7)][-1]
    books.rows["orders"][-1]["delivery_cost"] = "1.200"
    books.rows["orders"][-2]["discount"] = 0
    noted = [books.order(created_at=ago(30)) for _ in range(7)][-1]
    books.add("events", order_id=noted, type="comment", message="See 5550001234, or call 5550009999")
    for _ in range(7):
        books.order(created_at=ago(20))
    books.order(id=5550001234, paid_at="25/05/2026 10:00", delivery_cost="4,50")
    books.publish()
    assert books.get(dated)["paid_at"].startswith("2026-04-03")
    assert books.get(priced)["delivery_cost"] == "1200.00"
    assert books.get(noted)["events"][0]["message"] == "See 5550001234, or call [number]"
    assert "cannot be read, kept as unknown: 6," in books.warnings
