"""`figures`, `then_by`, sorting by any figure, quarters and years, and the sums that are stored by day."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterhand.snapshots.orders.metrics.definitions import SALES_FIGURES
from tests.orders_shop import MUG, NOW, SOLD_OUT, ago

BOTH = ((MUG, 1, 50, 20), (SOLD_OUT, 1, 50, 10))


@pytest.fixture
def sold(books):
    books.order(created_at="2025-12-31 10:00:00", country="FR", tax="10.00", payments=(110,))
    books.order(created_at="2026-02-01 10:00:00", country="US", items=BOTH, tax="0.05", payments=("100.05",))
    books.order(created_at="2026-04-01 10:00:00", country="US", items=[(MUG, 6, 50, 20)], payments=(300,))
    books.publish(decimal_mark="point")
    return books


def test_quarters_and_years_are_groups_in_the_shops_zone(sold):
    assert sold.by("quarter", "net_sales") == {
        "2025-Q4": ["100.00"],
        "2026-Q1": ["100.00"],
        "2026-Q2": ["300.00"],
    }
    assert ["partial" in each for each in sold.sales(group_by="quarter")["groups"]] == [True, False, True]
    assert [(each["key"], each["orders_count"]) for each in sold.summary(group_by="year")["groups"]] == [
        ("2025", 1),
        ("2026", 2),
    ]
    sold.settings["shop"] = {"timezone": "Pacific/Kiritimati"}
    for tool in ("sales_report", "summary_stats"):
        assert [each["key"] for each in sold.serve().call(tool, group_by="year")["groups"]] == ["2026"]


@pytest.mark.parametrize("group_by", ["country", "product"])
def test_a_group_has_any_figure_as_a_report_of_that_group_alone_has_it(sold, group_by):
    names = [
        name
        for name in SALES_FIGURES
        if group_by == "country" or ("tax" not in name and name != "total_sales")
    ]
    groups = sold.sales(group_by=group_by, figures=names)["groups"]
    assert len(groups) == 2
    for group in groups:
        alone = sold.totals(**{group_by: group["key"]})
        assert {name: group[name] for name in names} == {name: alone[name] for name in names}


def test_products_shares_of_tax_add_up_to_the_cent(sold):
    assert sold.by("product", "tax", figures="tax, tips") == {"MUG": ["10.03"], "POT": ["0.02"]}
    assert "share" in " ".join(sold.sales(group_by="product", figures=["tax"])["data_gaps"])


def test_a_figure_is_absent_unless_asked_for_and_null_if_unknown(books):
    books.order(customer_id=None)
    books.publish()
    assert "returning_orders" not in books.sales(group_by="day")["groups"][0]
    assert books.sales(group_by="day", figures=["returning_orders"])["groups"][0]["returning_orders"] is None
    assert "a list of any of orders, units" in books.server.error("sales_report", figures=["visits"])


def test_then_by_splits_each_group_and_keeps_periods_in_order(sold):
    groups = sold.sales(group_by="year", then_by="product")["groups"]
    assert [(each["key"], each["then_key"], each["then_name"], each["net_sales"]) for each in groups] == [
        ("2025", "MUG", "Mug", "100.00"),
        ("2026", "MUG", "Mug", "350.00"),
        ("2026", "POT", "Teapot", "50.00"),
    ]


def test_groups_are_sorted_by_any_figure_which_they_then_show(sold):
    assert sold.by("country", "tax", sort="tax") == {"FR": ["10.00"], "US": ["0.05"]}
    assert list(sold.by("country", sort="tax")) == ["FR", "US"]
    assert list(sold.by("country", sort="average_order_value")) == ["US", "FR"]
    assert list(sold.by("product", sort="margin_percent")) == ["POT", "MUG"]


def test_groups_are_sorted_by_their_change(books):
    for days, mugs, pots in ((14, 5, 1), (7, 5, 1), (0, 4, 2)):
        books.order(created_at=ago(days + 0.1), items=[(MUG, mugs, 50), (SOLD_OUT, pots, 50)])
    books.publish()
    found = books.by(
        "product", "previous", "change", period="last_7_days", compare="previous_period", sort="change"
    )
    assert list(found.items()) == [("POT", ["50.00", "50.00"]), ("MUG", ["250.00", "-50.00"])]
    assert "needs `compare`" in books.server.error("sales_report", group_by="product", sort="change")


def test_listed_orders_are_counted_by_a_dimension(books):
    for code in ("A", "A", "B", None):
        books.order("cancelled", promo_code=code)
    books.order(promo_code="A")
    books.publish()
    counts = books.server.call("list_orders", status="cancelled", count_by="promo_code", limit=1)["counts"]
    assert counts == {"(none)": 1, "A": 2, "B": 1}


@pytest.mark.parametrize("imported_in", ["Asia/Kathmandu", "America/Santiago"])
def test_a_summary_of_any_range_is_the_sum_of_its_orders(books, imported_in):
    """Whole days come from the stored sums, and the hours at either end from the orders."""
    times = [NOW - timedelta(hours=5 * n) for n in range(60)]
    for moment in times:
        books.order(created_at=f"{moment:%Y-%m-%d %H:%M:%S}")
    books.order(created_at=None)
    books.settings["shop"] = {"timezone": imported_in}
    books.publish()
    books.settings["shop"] = {"timezone": "Asia/Kathmandu"}
    # Kathmandu's days begin at 18:15 UTC.
    ends = st.none() | st.integers(0, 1300).map(lambda n: NOW - timedelta(minutes=15 * n))

    @given(ends, st.none() | st.integers(1, 900))
    def check(start, quarters):
        end = quarters and (start or datetime(2026, 6, 8, tzinfo=UTC)) + timedelta(minutes=15 * quarters)
        held = [each for each in times if (start or each) <= each and (not end or each < end)]
        days = Counter(str((each + timedelta(hours=5.75)).date()) for each in held)
        days.update([] if start or end else ["(none)"])
        span = {name: moment.isoformat() for name, moment in (("since", start), ("until", end)) if moment}
        summary = books.summary(group_by="day", **span)
        assert {each["key"]: each["orders_count"] for each in summary["groups"]} == days
        assert summary["money"][0]["revenue"] == f"{100 * days.total()}.00"

    check()
