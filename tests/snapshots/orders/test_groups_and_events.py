"""Grouped sums and the trigram index give what reading every row gives."""

import random
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterhand.core.text import lookup_key
from counterhand.snapshots.orders import queries
from tests.orders_shop import MUG, SOLD_OUT, TEA, ago


def plain_rows(books, query):
    with closing(sqlite3.connect(books.report.path)) as snapshot:
        return snapshot.execute(query).fetchall()


def test_groups_of_any_range_are_the_sums_of_its_rows(books):
    chance = random.Random(5)
    for day in range(100):
        items = [
            (
                chance.choice([MUG, TEA, SOLD_OUT]),
                chance.randint(1, 300),
                7,
                None if chance.random() < 0.02 else 3,
            )
            for _ in range(chance.randint(1, 3))
        ]
        status, moved = chance.choice([("delivered", 1), ("shipped", 9), ("paid", None), ("cancelled", None)])
        books.order(
            status, items=items, moved=moved, created_at=ago(day), currency=chance.choice(["USD", "EUR"])
        )
    books.publish()
    orders = plain_rows(books, "SELECT created_at, coalesce(carrier, '(none)'), currency, total FROM orders")
    lines = plain_rows(
        books,
        """SELECT created_at, id, sku, category, o.currency, amount, cost, quantity
        FROM order_items JOIN orders o ON id = order_id WHERE revenue IS NOT NULL""",
    )

    def cents(amounts):
        return None if None in amounts else sum(round(Decimal(amount) * 100) for amount in amounts)

    @given(st.integers(0, 100), st.integers(1, 101))
    def check(newest, days):
        since, until = ago(newest + days - 1), ago(newest - 1)

        def groups(group_by):
            found = books.summary(since=since, until=until, group_by=group_by)["groups"]
            return {(group["key"], group["currency"]): group for group in found}

        by_carrier = Counter()
        for created_at, carrier, currency, total in orders:
            if since <= created_at < until:
                by_carrier[carrier, currency] += cents([total])
        assert {key: cents([group["ordered"]]) for key, group in groups("carrier").items()} == by_carrier

        for group_by, column in (("product", 2), ("category", 3)):
            sold = defaultdict(list)
            for line in lines:
                if since <= line[0] < until:
                    sold[line[column], line[4]].append(line)
            found = groups(group_by)
            assert found.keys() == sold.keys()
            for key, group in found.items():
                _, ids, *_, amounts, costs, quantities = zip(*sold[key], strict=True)
                profit = None if None in costs else cents(amounts) - cents(costs)
                assert (group["orders_count"], group["quantity"]) == (len(set(ids)), sum(quantities))
                assert cents([group["revenue"]]) == cents(amounts)
                assert cents([group["profit"]]) == profit

    check()


@pytest.mark.parametrize("most_likely", [3, 10_000])
def test_a_search_finds_every_event_that_has_the_text(books, monkeypatch, most_likely):
    monkeypatch.setattr(queries, "MAX_CANDIDATE_EVENTS", most_likely)
    chance, pieces = random.Random(2), ["ab", "ba", " ", '"', "ЁЖ", "茶", "*", " OR ", "ß", "%", "("]
    books.one(events=[("comment", "".join(chance.choices(pieces, k=9)), day / 4) for day in range(45)])
    stored = [message for (message,) in plain_rows(books, "SELECT message FROM events ORDER BY time DESC")]

    @given(st.lists(st.sampled_from(pieces), min_size=1, max_size=4).map("".join).filter(str.strip))
    def check(text):
        found = books.server.call("search_events", query=text, limit=5)
        having = [message for message in stored if lookup_key(text) in lookup_key(message)]
        assert [event["message"] for event in found["events"]] == having[:5]
        assert found["matched_count"] == len(having)

    check()
