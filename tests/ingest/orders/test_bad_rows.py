"""Nothing is dropped silently, and nothing unreadable is taken for zero."""

import pytest

from tests.orders_shop import MUG, causes


def test_an_unknown_status_is_kept_counted_and_shown(books):
    for _ in range(5):
        books.order("On Hold")
    books.order(" PAID ")
    books.one("canceled", payments=[])
    assert books.summary()["statuses"] == {"paid": 1, "cancelled": 1, "unknown": 5}
    assert (books.money()["ordered"], books.money()["revenue"]) == ("700.00", "100.00")
    assert 'but no revenue: 5, such as order "1001" ("On Hold"); order "1002"' in books.warnings
    assert 'status "On Hold" cannot be read' in books.get(1001)["data_gaps"][0]


def test_an_order_with_an_unreadable_time_is_in_no_range(books):
    books.order()
    undated = books.one(created_at="last Tuesday")
    assert undated["created_at"] is None
    assert (
        'orders.created_at that cannot be read, kept as unknown: 1. See order "1002" ("last Tuesday")'
        in books.warnings
    )
    assert [group["key"] for group in books.summary(group_by="day")["groups"]] == ["(none)", "2026-06-07"]
    ranged = books.summary(until="2026-06-30")
    assert books.summary()["orders_count"] == 2
    assert ranged["orders_count"] == 1
    assert "Orders with no time are in no range. There are 1." in ranged["warnings"]


@pytest.mark.parametrize(
    ("order", "column"),
    [
        ({"discount": "ten"}, "orders.discount"),
        ({"total": "2OO"}, "orders.total"),
        ({"delivery_cost": "€5"}, "orders.delivery_cost"),
        ({"delivery_cost": float("inf")}, "orders.delivery_cost"),
        ({"items": [(MUG, "some", 50)]}, "order_items.quantity"),
        ({"items": [(MUG, 1, 1e30)]}, "order_items.unit_price"),
        ({"items": [(MUG, 1, b"\xff\xfe")]}, "order_items.unit_price"),
    ],
)
def test_an_unreadable_amount_makes_the_total_unknown(books, order, column):
    assert books.one(**order)["total"] is None
    assert f"Values of {column} that cannot be read, kept as unknown: 1" in books.warnings


def test_an_unreadable_payment_proves_nothing(books):
    twice = books.order(payments=[100, ("lots", "succeeded")])
    order = books.one("cancelled", payments=[100, (100, "chargeback")])
    assert causes(order) == causes(books.get(twice)) == []
    assert 'See order "1002" ("chargeback")' in books.warnings


@pytest.mark.parametrize(
    "payments",
    [[100, (None, "succeeded"), (100, "refunded")], [100, (None, "refunded")], [100, ("thirty", "refunded")]],
)
def test_revenue_is_unknown_where_a_refund_cannot_be_weighed(books, payments):
    order = books.one(payments=payments)
    assert order["profit"] is None
    assert books.money()["revenue"] == "0.00"
    assert "a payment's `amount` cannot be read" in order["data_gaps"][0]
    assert books.summary()["data_gaps"][0] == "Revenue leaves out 1 order whose total or refunds are unknown."
    assert 'order "1001"' in books.warnings


def test_a_file_older_than_its_orders_is_pointed_out(books):
    books.one(created_at="2026-07-01 10:00:00")
    assert "last changed on 2026-06-17, yet has an order of 2026-07-01" in books.warnings


def test_rows_without_an_order_and_repeated_orders_are_reported(books):
    books.add("order_items", order_id=77, product_id=MUG, quantity=1, unit_price=5)
    books.add("payments", order_id=None, amount=5, status="succeeded")
    books.add("orders", id=None, status="paid")
    books.order(id=5)
    books.add("orders", id="#5", status="new")
    books.order(currency="Doubloons")
    books.one(items=[(99, 3, 2)])
    for warning in (
        'Items without an order, left out: 1. See order_id "77"',
        "Payments without an order, left out: 1",
        "Orders whose ID is blank",
        'Repeats of an order\'s ID, left out: 1. See order "5"',
        "Orders in an unknown currency, left out: 1",
        "Items whose product is not listed, priced by the piece: 1",
    ):
        assert warning in books.warnings
    assert books.get(5)["status"] == "delivered"
    assert books.money()["ordered"] == "106.00"


def test_values_stored_as_text_are_read_as_people_write_them(books):
    order = books.one(
        items=[("1.0", "2", "1.234,50")], discount="1.000", created_at="2026-06-07T14:00:00+02:00"
    )
    assert order["total"] == "1469.00"
    assert order["created_at"] == "2026-06-07T12:00:00Z"
    assert books.warnings == ""


def test_an_amount_that_nothing_settles_stops_the_import(books):
    books.order(items=[(MUG, 1, "1.234")])
    assert "order_items.unit_price" in books.refusal()
    books.publish(decimal_mark="point")
    assert books.money()["ordered"] == "1.23"


def test_the_revision_depends_only_on_what_is_published(books):
    books.order(events=[("comment", "Call +1 303 555 0132")])
    books.order("new", payments=[])
    revision = books.publish().metadata.revision
    books.rows["orders"].reverse()
    books.rows["customers"].clear()
    books.rows["events"][0]["message"] = "Call +1 303 555 0133"
    assert books.publish().metadata.revision == revision
    books.rows["orders"][0]["status"] = "paid"
    assert books.publish().metadata.revision != revision
