from decimal import Decimal

import pytest

from tests.ingest.sources.shopify.order_exports import export, order, publish
from tests.orders_shop import MUG, SOLD_OUT, TEA, ago


@pytest.fixture
def stocked(books):
    """Each day for 60 days, one mug, 100 g of tea, a teapot and a download. 9 mugs and 2,500 g are left."""
    books.add("products", sku="PDF", name="Guide", stock=None, is_active=1)
    books.add("products", sku="VASE", name="Vase", stock=4, cost=12.5, is_active=1)
    books.add("products", sku="OLD", name="Retired", stock=0, is_active=0)
    books.rows["products"][TEA - 1]["cost"] = 2
    for days in range(60):
        books.order(created_at=ago(days), items=[(MUG, 1, 50), (TEA, 100, 5), (SOLD_OUT, 1, 9), (4, 1, 3)])
    books.order(created_at=ago(50), items=[(5, 1, 30)])
    books.order("cancelled", created_at=ago(3), items=[(MUG, 100, 50)])
    books.publish()
    return books


def listed(books, *names, **arguments):
    items = books.server.call("stock_report", **arguments)["items"]
    return [[item[name] for name in ("sku", *names)] for item in items]


def test_what_runs_out_within_the_lead_time_is_reordered_for_30_days_more(stocked):
    names = ("units_sold", "days_of_cover", "suggested_quantity")
    assert listed(stocked, *names) == [["POT", 30, 0, 44], ["MUG", 30, 9, 35]]
    assert listed(stocked, *names, "stock_value", lead_days=25)[-1] == ["TEA", 3000, 25, 3000, "50.00"]


def test_the_rate_is_of_the_days_that_the_data_covers(stocked):
    assert listed(stocked, "days_of_cover", period="this_year")[1] == ["MUG", 9]
    outside = stocked.server.call("stock_report", view="slow", since="2020-01-01", until="2020-02-01")
    assert outside["items"] == []
    assert "does not cover this range" in outside["data_gaps"][-1]


def test_slow_and_sold_out_leave_out_what_is_not_tracked(stocked):
    assert listed(stocked, "stock_value", "last_sold_at", view="slow") == [
        ["VASE", "50.00", "2026-04-28T12:00:00Z"]
    ]
    assert listed(stocked, view="slow", period="last_90_days") == []
    assert listed(stocked, view="sold_out") == [["POT"]]


def test_with_no_stock_it_says_what_to_import(books):
    publish(books, export(order(1)))
    assert "import products" in books.server.call("stock_report")["data_gaps"][0]


def test_all_stock_is_listed_with_its_value_whatever_the_page(stocked):
    assert listed(stocked, "stock", view="all") == [
        ["TEA", 2500],
        ["MUG", 9],
        ["VASE", 4],
        ["OLD", 0],
        ["POT", 0],
    ]
    values = [Decimal(value) for _, value in listed(stocked, "stock_value", view="all") if value]
    assert len(values) > 1
    assert stocked.server.call("stock_report", view="all", limit=1)["total_value"] == str(sum(values))
