"""Reports that would mislead if they only added up what is there."""

from datetime import date, timedelta

import pytest

from tests.ingest.history.driving import mug_costing, mugs
from tests.ingest.sources.shopify.order_exports import export, publish
from tests.orders_shop import MUG, SOLD_OUT, ago

WEEK = {"since": "2026-06-08", "until": "2026-06-14", "compare": "previous_period"}


def daily(first, days, number=1):
    return export(*(mugs(number + at, "20", date.fromisoformat(first) + timedelta(at)) for at in range(days)))


def test_a_group_that_fell_to_nothing_is_listed(books):
    for days, product in ((16, MUG), (12, SOLD_OUT), (5, MUG), (3, MUG)):
        books.order(items=[(product, 1, 50)], created_at=ago(days))
    books.publish()
    report = books.sales(group_by="product", sort="change", ascending=True, **WEEK)
    names = ("key", "orders", "net_sales", "previous", "change", "change_percent")
    assert [[group[name] for name in names] for group in report["groups"]] == [
        ["POT", 0, "0.00", "50.00", "-50.00", -100],
        ["MUG", 2, "100.00", "50.00", "50.00", 100],
    ]


def test_an_outlet_whose_export_ends_sooner_or_begins_later_is_named(books):
    books.publish(books.file("a.csv", daily("2026-05-25", 21)))
    books.publish(books.file("b.csv", daily("2026-05-25", 14, 100)), adds=True, outlet="market")
    books.publish(books.file("c.csv", daily("2026-06-08", 7, 200)), adds=True, outlet="fair")
    warnings = " ".join(books.sales(**WEEK)["warnings"])
    assert ("market end on 2026-06-07" in warnings, "fair begin on 2026-06-08" in warnings) == (True, True)
    assert "market end" in " ".join(books.summary(since="2026-06-08")["warnings"])
    assert "market" not in " ".join(books.sales(since="2026-05-25", until="2026-06-07")["warnings"])
    assert [group.get("partial") for group in books.sales(group_by="week")["groups"]] == [None, None, True]


def test_weekdays_are_ranked_by_the_day(books):
    # Two Mondays take 60 each, and the one Tuesday between them takes 100.
    for days, price in ((9, 60), (8, 100), (2, 60)):
        books.order(items=[(MUG, 1, price)], created_at=ago(days))
    books.publish()
    found = books.by("weekday", "net_sales", "days", "net_sales_per_day", until="2026-06-15")
    assert list(found.items()) == [("Tuesday", ["100.00", 1, "100.00"]), ("Monday", ["120.00", 2, "60.00"])]


@pytest.mark.parametrize(
    ("first_day", "weeks", "last_week"),
    [("monday", ["2026-06-01", "2026-06-08"], 1), ("Sunday", ["2026-06-07"], 2)],
)
def test_weeks_start_on_the_shops_day(books, first_day, weeks, last_week):
    books.settings["shop"] = {"week_starts": first_day}
    publish(books, daily("2026-06-07", 2))
    assert (
        list(books.by("week"))
        == [group["key"] for group in books.summary(group_by="week")["groups"]]
        == weeks
    )
    assert books.totals(period="last_week")["orders"] == last_week


@pytest.mark.parametrize(
    ("first", "stock", "view", "cover", "to_order"),
    [
        ("2026-06-15", 2, "reorder", 2, 42),
        ("2026-06-01", 0, "reorder", 0, 44),
        ("2026-06-15", 500, "all", 500, 0),
    ],
)
def test_the_rate_of_sale_counts_only_the_days_on_which_an_item_could_sell(
    books, first, stock, view, cover, to_order
):
    publish(books, daily(first, 3), products=mug_costing(stock))
    (item,) = books.server.call("stock_report", view=view)["items"]
    assert (item["days_of_cover"], item["suggested_quantity"]) == (cover, to_order)


def test_a_summary_by_day_counts_the_groups_of_every_currency(books):
    for days in range(1, 111):
        for currency in ("USD", "EUR"):
            books.order(created_at=ago(days), currency=currency)
    books.publish()
    summary = books.summary(group_by="day")
    assert (summary["matched_count"], len(summary["groups"]), summary["truncated"]) == (220, 200, True)


def test_each_result_says_which_profit_it_has(books):
    books.order()
    books.publish()
    assert "before fees" in books.sales()["note"]
    assert "sales_report's gross_profit" in books.summary()["note"]


def test_codes_are_counted_together_in_any_letter_case(books):
    for code in ("SAVE", "save"):
        books.order(promo_code=code)
    books.publish()
    assert books.server.call("list_orders", count_by="promo_code")["counts"] == {"SAVE": 2}
