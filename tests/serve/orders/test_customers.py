"""Customers are counted, and none can be looked up."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.orders_shop import MUG, SOLD_OUT, ago

RETAIL = {
    "order_id": "InvoiceNo",
    "created_at": "InvoiceDate",
    "name": "Description",
    "customer": "CustomerID",
}
RETAIL |= {"quantity": "Quantity", "unit_price": "UnitPrice"}


@pytest.fixture
def report(books):
    """1 bought a mug in January and came back twice. 2 bought once in January, and 3 once in June."""
    for buyer, days, product in (
        (1, 150, MUG),
        (1, 140, SOLD_OUT),
        (1, 10, MUG),
        (2, 149, SOLD_OUT),
        (3, 5, MUG),
    ):
        books.order(items=[(product, 1, 100)], created_at=ago(days), customer_id=buyer)
    books.order(created_at=ago(4), customer_id=None)
    books.order("new", created_at=ago(200), customer_id=3, payments=())
    books.publish()
    return lambda **arguments: books.server.call("customer_report", **arguments)


def test_who_bought_who_came_back_and_who_lapsed(report):
    assert report()["summary"] == {
        "customers": 3,
        "new_customers": 3,
        "returning_customers": 0,
        "repeat_customers": 1,
        "repeat_rate_percent": 33.3,
        "net_sales_per_customer": "166.67",
        "median_days_to_second_order": 10,
        "lapsed_customers": 1,
    }
    june = report(period="this_month")["summary"]
    assert [june[f"{name}customers"] for name in ("", "new_", "returning_", "repeat_")] == [2, 1, 1, 0]
    assert "1 order with no known buyer" in report()["data_gaps"][0]


def test_new_customers_are_those_of_the_sales_report(books, report):
    assert books.by("customer_type", "orders")["new"] == [report()["summary"]["new_customers"]]


def test_a_cohort_is_followed_to_the_end_of_the_data(report):
    (cohort,) = report(view="cohorts", until="2026-01-31")["cohorts"]
    assert (cohort["month"], cohort["customers"], cohort["active"]) == ("2026-01", 2, [2, 0, 0, 0, 0, 1])
    assert cohort["net_sales_per_customer"] == [*["150.00"] * 5, "200.00"]


def test_which_first_purchase_brings_people_back(report):
    assert report(view="first_product")["products"] == [
        {"name": "Mug", "customers": 2, "repeat_rate_percent": 50},
        {"name": "Teapot", "customers": 1, "repeat_rate_percent": 0},
    ]


def test_a_source_with_no_buyers_has_no_count_of_them(books):
    books.order(customer_id=None)
    books.publish()
    found = books.server.call("customer_report")
    assert ("summary" in found, "who bought" in found["data_gaps"][0]) == (False, True)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM buyer_entries",
        "SELECT count(*) FROM main.BUYER_ENTRIES",
        "SELECT id FROM order_rows WHERE number IN (SELECT number FROM buyer_entries WHERE buyer > 0)",
        "WITH b AS (SELECT buyer FROM [buyer_entries]) SELECT * FROM b",
        "SELECT id FROM order_rows JOIN buyer_entries USING (number)",
        "SELECT * FROM sqlite_dbpage",
    ],
)
def test_sql_cannot_read_a_buyers_number(books, report, sql):
    assert books.serve(allow_sql=True).error("run_readonly_sql", sql=sql)


def test_no_result_holds_a_buyers_number(books, report):
    with closing(sqlite3.connect(books.report.path)) as database:
        numbers = {str(abs(buyer)) for (buyer,) in database.execute("SELECT buyer FROM buyer_entries")}
    results = json.dumps(
        [books.get(1001), *(report(view=view) for view in ("summary", "cohorts", "first_product"))]
    )
    assert (len(numbers), [number for number in numbers if number in results]) == (3, [])


def test_real_shops(books, real_exports):
    def summary(**arguments):
        return books.serve().call("customer_report", **arguments)["summary"]

    books.publish(real_exports / "shopify-orders/pets.csv")
    assert (summary()["customers"], summary()["repeat_customers"]) == (3605, 247)
    books.publish(real_exports / "online-retail/year.csv", columns=RETAIL)
    assert (books.totals()["orders"], summary()["customers"], summary()["repeat_customers"]) == (
        804,
        220,
        145,
    )
    june = summary(since="2011-06-01", until="2011-06-30")
    assert (june["customers"], june["new_customers"]) == (53, 16)
    assert books.server.call("customer_report", view="cohorts")["cohorts"][0]["active"][:4] == [
        47,
        18,
        11,
        19,
    ]


def test_sales_for_each_customer_are_shared_among_those_who_paid_in_that_currency(books):
    for buyer, currency, days in ((1, "USD", 5), (2, "EUR", 5), (3, "EUR", 90), (1, "USD", 4), (1, "USD", 3)):
        books.order(customer_id=buyer, currency=currency, created_at=ago(days))
    books.publish()
    assert books.server.call("customer_report")["summary"]["net_sales_per_customer"] == "300.00"
    cohorts = books.server.call("customer_report", view="cohorts")["cohorts"]
    assert [each["net_sales_per_customer"] for each in cohorts] == [[], ["300.00"]]
