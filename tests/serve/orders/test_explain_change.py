"""Why sales moved, on made-up shops in which the cause was planted."""

import random
from datetime import date, timedelta
from decimal import Decimal

import pytest

from tests.driving import rounds
from tests.orders_shop import MUG, SOLD_OUT, ago

LAST_WEEK = date(2026, 6, 8)
WEEKS = 6
COLUMNS = (
    "order_id",
    "created_at",
    "name",
    "category",
    "quantity",
    "unit_price",
    "country",
    "channel",
    "promo_code",
)
CAUSES = {
    "sold out": ("product", "Item 0"),
    "code ended": ("promo_code", "SUMMER"),
    "file is late": ("outlet", "market"),
    "huge order": ("order", "huge"),
}


def made_up_shop(seed, cause, orders_a_day):
    """Return each outlet's rows. Orders come at random, and a few products are most of the sales."""
    chance, rows = random.Random(seed), {"shop": [], "market": []}
    prices = [chance.randint(8, 60) for _ in range(25)]
    prices[0] = 35
    for day in (LAST_WEEK + timedelta(at) for at in range(7 - 7 * WEEKS, 7)):
        is_last_week = day >= LAST_WEEK
        for number in range(sum(chance.random() < 0.05 for _ in range(20 * orders_a_day))):
            outlet, code = "market" if chance.random() < 0.3 else "shop", "SUMMER" * (chance.random() < 0.2)
            labels = chance.choices(["US", "CA", "DE"], [7, 2, 1])[0], chance.choice(["web", "social"]), code
            items = chance.choices(range(25), [1 / (at + 1) for at in range(25)], k=chance.randint(1, 3))
            if is_last_week and cause == "sold out":
                items = [item for item in items if item]
            if is_last_week and (
                (cause == "code ended" and code) or (cause == "file is late" and outlet == "market")
            ):
                continue
            rows[outlet] += [
                (f"{outlet}{day}-{number}", day, f"Item {item}", f"Kind {item % 5}", 1, prices[item], *labels)
                for item in items
            ]
    if cause == "huge order":
        rows["shop"].append(("huge", LAST_WEEK, "Item 3", "Kind 3", 6 * orders_a_day, 40, "US", "web", ""))
    return rows


def explained(books, seed, cause, orders_a_day):
    for at, (outlet, rows) in enumerate(made_up_shop(seed, cause, orders_a_day).items()):
        text = "\n".join(",".join(map(str, row)) for row in (COLUMNS, *rows))
        books.publish(
            books.file("sales.csv", text),
            columns=dict(zip(COLUMNS, COLUMNS, strict=True)),
            outlet=outlet,
            adds=at > 0,
        )
    (change,) = books.serve().call("explain_change")["changes"]
    assert sum(map(Decimal, change["parts"].values())) == Decimal(change["change"])
    assert Decimal(change["net_sales"]) - Decimal(change["previous"]) == Decimal(change["change"])
    return change


@pytest.mark.parametrize("cause", CAUSES)
def test_a_planted_cause_is_named_first(books, cause):
    seeds = range(rounds(5, soak=50))
    firsts = [explained(books, seed, cause, 20)["drivers"][:1] for seed in seeds]
    right = sum((each["dimension"], each["key"]) == CAUSES[cause] for first in firsts for each in first)
    assert right >= 0.9 * len(seeds), firsts


def test_with_no_cause_the_change_is_within_the_usual_swings(books):
    notes = [explained(books, seed, "", 20)["note"] for seed in range(rounds(10, soak=50))]
    assert sum("within the shop's usual swings" in note for note in notes) >= 0.9 * len(notes)


def test_the_parts_are_orders_their_value_and_returns(books):
    for days in (16, 15, 14, 13):
        books.order(items=[(MUG, 1, 50)], created_at=ago(days), country="US")
    books.order(items=[(SOLD_OUT, 1, 80)], created_at=ago(9.5), country="US", payments=[80, (30, "refunded")])
    books.order(items=[(SOLD_OUT, 1, 80)], created_at=ago(3), country="US")
    books.publish()
    (change,) = books.server.call("explain_change")["changes"]
    assert (change["change"], change["parts"]) == (
        "-70.00",
        {"orders": "-100.00", "order_value": "60.00", "returns": "-30.00"},
    )
    assert [(each["key"], each["change"]) for each in change["drivers"]] == [("MUG", "-200.00")]


def test_where_every_group_moved_alike_there_is_no_driver(books):
    for days, count in ((16, 40), (10, 40), (9, 10), (3, 10)):
        for product, country in ((MUG, "US"), (SOLD_OUT, "FR")) * count:
            books.order(items=[(product, 1, 50)], created_at=ago(days), country=country, customer_id=None)
    books.publish()
    (change,) = books.server.call("explain_change")["changes"]
    assert (change["drivers"], "moved alike" in change["note"]) == ([], True)


def test_a_range_that_the_data_lacks_is_not_explained(books):
    books.order(created_at=ago(3))
    books.publish()
    report = books.server.call("explain_change")
    assert (report["changes"], "not compared" in report["warnings"][0]) == ([], True)


def test_a_real_week(books, real_exports):
    books.settings["shop"] = {"timezone": "America/Los_Angeles"}
    books.publish(real_exports / "shopify-orders/pets.csv")
    (change,) = books.server.call("explain_change", since="2023-05-08", until="2023-05-14")["changes"]
    first = next(each for each in change["drivers"] if each["dimension"] == "product")
    # 2,359.16 of this is in sales, and 64.00 is a line that an edit removed.
    assert ("Memory Foam Rug" in first["name"], first["change"]) == (True, "-2423.16")
