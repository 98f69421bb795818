"""What holds for a live shop of either platform."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from counterhand.ingest.history.file import customer_key
from counterhand.ingest.pipeline.live import reading
from counterhand.owner.forgetting import forget_person
from counterhand.snapshots.manifest import is_published
from counterhand.snapshots.orders.storage import ORDERS
from tests.driving import home_bytes, rounds, snapshot_bytes
from tests.ingest.live.made_up_shop import (
    PRODUCTS,
    made_orders,
    orders_export,
    products_export,
    transactions_export,
)

GROUPS = ("day", "product", "variant", "category", "country", "channel", "promo_code", "customer_type")
NOT_EXPORTED = ("fees", "orders_with_fees_percent", "profit_after_fees", "hours_to_ship")
STAMPS = ("snapshot_at", "data_as_of", "catalog_revision", "warnings", "data_gaps")


def answers(shop, books):
    results = [shop.details(sku) for sku in ("J-S", "MUG")]
    results += [
        shop.storefront.call("search_products", limit=20),
        shop.storefront.call("search_products", on_sale=True),
    ]
    for report in (books.sales(group_by=group, limit=100) for group in GROUPS):
        report["totals"] = [each | dict.fromkeys(NOT_EXPORTED) for each in report["totals"]]
        results.append(report)
    return [{name: value for name, value in each.items() if name not in STAMPS} for each in results]


def ship(linked, order):
    if linked.platform == "shopify":
        linked.api.touch(order, displayFulfillmentStatus="FULFILLED")
    else:
        linked.api.touch(order, status="completed")


def test_the_api_gives_the_products_and_sales_that_the_exports_give(linked, shop, books):
    linked.open(orders := made_orders(30))
    books.now = datetime.now(UTC)
    products = books.file("products.csv", products_export(PRODUCTS))
    shop.publish(products, settings={"shop": {"url": "https://shop.example"}})
    transactions = books.file("transactions.csv", transactions_export(orders))
    export = books.file("orders.csv", orders_export(orders))
    for file in (export, transactions):
        file.touch()
    books.publish(export, products=products, transactions=transactions)
    exported = answers(shop, books)
    linked.published()
    assert linked.orders.state == "published"
    assert answers(shop, books) == exported
    assert books.get(1002)["shipped_at"], "The export has no such time, so the API's copy must have won."
    totals = books.totals()
    assert (totals["orders"], totals["returning_orders"], totals["refunded_orders"]) == (30, 23, 7)
    assert float(totals["total_sales"]) == float(sum(order.total - order.refund for order in orders))


def test_no_buyer_or_secret_is_in_the_home_and_no_cost_or_draft_in_the_catalog(linked):
    linked.published()
    assert not [word for word in (b"canary", b"secret-") if word in home_bytes(linked.home).lower()]
    catalog = home_bytes(linked.home / "snapshots" / "catalog").lower()
    assert b"rain jacket" in catalog
    assert not [word for word in (b"7.31", b"teapot") if word in catalog]
    assert b'"customer"' not in snapshot_bytes(linked.home)


def test_a_round_after_one_changed_order_makes_at_most_five_requests(linked, books):
    api = linked.open(made_orders(count := rounds(220, soak=10_000)))
    linked.published()
    assert books.get(1001)["status"] == "paid"
    ship(linked, api.orders[0])
    # A sale changes stock too.
    api.touch(api.products[0])
    assert linked.round() == ("unchanged", "published")
    assert len(linked.web.asked) <= 5
    assert (books.get(1001)["status"], books.summary()["orders_count"]) == ("shipped", count)


def test_an_unchanged_shop_keeps_its_snapshots_and_they_do_not_grow_old(linked, books, monkeypatch):
    earlier = datetime.now(UTC) - timedelta(hours=3)
    with monkeypatch.context() as patch:
        patch.setattr(reading, "utc_now", lambda: earlier)
        linked.published()
    before = books.summary()
    assert linked.round() == ("unchanged", "unchanged")
    after = books.summary()
    assert after["snapshot_at"] == before["snapshot_at"]
    assert datetime.fromisoformat(after["data_as_of"]) - earlier > timedelta(hours=2)


def test_a_change_that_shows_late_is_caught_by_the_overlap(linked, books):
    linked.published()
    order = linked.api.orders[0]
    ship(linked, order)
    late = f"{datetime.now(UTC) - timedelta(minutes=2):%Y-%m-%dT%H:%M:%S}"
    order.update(updatedAt=f"{late}Z", date_modified_gmt=late)
    linked.published()
    assert books.get(1001)["status"] == "shipped"


def test_the_daily_check_finds_deletions_and_what_changed_no_date(linked, shop, books, monkeypatch):
    api = linked.api
    linked.published()
    del api.orders[5], api.products[0]["variants" if linked.platform == "shopify" else "variations"][0]
    api.products[1].update(title="Stone Mug", name="Stone Mug")
    assert linked.round() == ("unchanged", "unchanged")
    tomorrow = datetime.now(UTC) + timedelta(hours=25)
    monkeypatch.setattr(reading, "utc_now", lambda: tomorrow)
    linked.published()
    assert (shop.lacks("J-S"), shop.details("MUG")["name"]) == (True, "Stone Mug")
    assert sorted(books.listed()) == [str(n) for n in range(1001, 1013) if n != 1006]


def test_a_shop_that_suddenly_shows_nothing_is_held_back_and_recovers(linked, books, monkeypatch):
    api = linked.api
    linked.published()
    every, api.orders = api.orders, api.orders[:1]
    monkeypatch.setattr(reading, "is_due", lambda _: True)
    assert linked.round()[1] == "held_back"
    api.orders = every
    linked.published()
    assert len(books.listed()) == 12


def test_a_first_read_that_fails_midway_publishes_nothing_and_then_goes_on(linked, books):
    api, pages = linked.open(made_orders(130)), []

    def fail_after_a_page(name, *_):
        pages.extend([name] * (name.lower() == "orders"))
        return (503, {}, "") if len(pages) > 1 else None

    api.before = fail_after_a_page
    assert linked.round() == ("published", "failed")
    assert "answered 503" in linked.orders.message
    assert "goes on from there" in linked.orders.message
    assert not is_published(linked.home, ORDERS)
    # An order of the first page changes, and is asked for only because it did.
    ship(linked, api.orders[0])
    api.orders[1].update(displayFulfillmentStatus="UNFULFILLED", status="processing")
    api.before = lambda *_: None
    linked.published()
    assert books.summary()["orders_count"] == 130
    assert [books.get(number)["status"] for number in (1001, 1002)] == ["shipped", "shipped"]


def test_a_shop_with_no_orders_yet_is_no_failure(linked):
    linked.open([])
    assert linked.round() == ("published", "skipped")


def test_two_orders_with_one_number_are_both_kept(linked, books):
    linked.api.orders[1].update(name="#1001", number="1001")
    linked.published()
    linked.published(force=True)
    assert sorted(len(number) > 4 for number in books.listed() if number.startswith("1001")) == [False, True]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("<html>Log in, SECRET</html>", "gave a web page"),
        ({"data": {"shop": "SECRET"}}, "not as its platform's API"),
        (
            (301, {"Location": "https://elsewhere.example/SECRET"}, ""),
            "redirects to https://elsewhere.example,",
        ),
        ((429, {"Retry-After": 3600}, ""), "asked to be left alone"),
    ],
)
def test_a_wrong_answer_names_its_cause_and_quotes_nothing(linked, answer, cause):
    linked.api.before = lambda *_: answer
    assert linked.round() == ("failed", "failed")
    assert cause in linked.products.message


def test_a_damaged_copy_is_read_anew(linked, books):
    linked.published()
    with closing(sqlite3.connect(linked.home / "sync" / f"{linked.platform}.sqlite")) as database:
        database.execute("DROP TABLE state")
    linked.published()
    assert len(books.listed()) == 12


def test_a_forgotten_buyer_leaves_the_mirror_and_no_later_round_brings_them_back(linked, books):
    linked.published()
    before, trace = books.totals(), str(customer_key(linked.home).hash("canary1@example.com")).encode()
    assert trace in home_bytes(linked.home / "sync")
    assert forget_person(linked.home, linked.settings, "canary1@example.com").orders == 2
    assert trace not in home_bytes(linked.home / "sync")
    ship(linked, linked.api.orders[1])
    linked.published(force=True)
    after = books.totals()
    assert (after["total_sales"], after["returning_orders"]) == (
        before["total_sales"],
        before["returning_orders"] - 1,
    )
    assert trace not in home_bytes(linked.home / "sync")
