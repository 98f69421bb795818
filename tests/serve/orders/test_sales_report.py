"""Figures worked out by hand, on small shops."""

import pytest

from tests.driving import snapshot_bytes
from tests.ingest.sources.shopify.order_exports import (
    PRODUCTS,
    export,
    line,
    order,
    publish,
    transactions,
)
from tests.orders_shop import MUG, SOLD_OUT, TEA, ago

MAT = {"Lineitem name": "Mat", "Lineitem sku": "007", "Lineitem price": "10.00"}


def figures(totals, *names):
    return [totals[name] for name in names]


def test_a_lines_own_discount_and_its_share_of_the_orders(books):
    first = order(
        1, **MAT, Lineitem_quantity="10", Lineitem_discount="40", Discount_Amount="50", Total="97.00"
    )
    publish(books, export(first, line(1, "Rug", "20.00"), line(1, "Tip", "1.00")))
    assert books.by("product", "gross_sales", "discounts") == {
        "007": ["100.00", "46.00"],
        "Rug": ["40.00", "4.00"],
    }
    names = ("units", "net_sales", "shipping", "tips", "total_sales", "average_order_value")
    assert figures(books.totals(), *names) == [12, "90.00", "5.00", "2.00", "97.00", "90.00"]


def test_tax_in_prices_is_no_part_of_sales(books):
    taxed = {"Lineitem price": "121.00", "Discount Amount": "12.10", "Taxes": "18.90", "Total": "113.90"}
    publish(books, export(order(1, **taxed, Tax_1_Name="BTW 21%")))
    names = ("gross_sales", "discounts", "net_sales", "tax", "total_sales")
    assert figures(books.totals(), *names) == ["100.00", "10.00", "90.00", "18.90", "113.90"]


def test_a_refund_counts_on_its_own_day_in_the_orders_proportions(books):
    sold = {"Created at": "2026-05-28 10:00:00 +0000", "Lineitem price": "80", "Taxes": "15", "Total": "100"}
    content = export(order(1, **sold, Financial_Status="partially_refunded", Refunded_Amount="50"))
    publish(
        books, content, transactions=transactions((1, "sale", "success", 100), (1, "refund", "success", 50))
    )
    assert books.by("month", "orders", "returns") == {"2026-05": [1, "0.00"], "2026-06": [0, "40.00"]}
    names = ("net_sales", "shipping", "tax", "total_sales")
    assert figures(books.totals(period="this_month"), *names) == ["-40.00", "-2.50", "-7.50", "-50.00"]
    publish(books, content)
    assert books.by("month", "returns") == {"2026-05": ["40.00"]}
    assert "A refund with no date" in books.sales()["data_gaps"][0]


def test_shopify_counts_all_but_tests_and_a_cancellation_returns_the_whole(books):
    test = order(3, Payment_Method="(for testing) Bogus Gateway")
    rows = [order(1, Financial_Status="pending"), order(2, Cancelled_at="2026-06-16 08:00:00 -0700"), test]
    publish(books, export(*rows), products=PRODUCTS)
    assert books.by("day", "orders", "net_sales", "gross_profit") == {
        "2026-06-14": [2, "2401.00", "1001.00"],
        "2026-06-16": [0, "-1200.50", "-500.50"],
    }


def test_other_sources_leave_out_what_was_never_paid_and_an_overpayment_is_no_return(books):
    books.order("new", payments=())
    books.order("cancelled", payments=[(100, "failed")])
    books.order("shipped", payments=())
    books.order(payments=[100, 100, (100, "refunded")])
    books.publish()
    assert figures(books.totals(), "orders", "returns", "refunded_orders") == [2, "0.00", 1]
    assert "left out: 2 orders" in books.sales()["data_gaps"][0]


def test_profit_covers_the_lines_with_a_cost_and_100_grams_are_a_unit(books):
    books.order(items=[(MUG, 2, 50, 20), (TEA, 250, 120)], payments=[400])
    books.publish()
    names = ("units", "gross_profit", "margin_percent", "costed_percent")
    assert figures(books.totals(), *names) == [4.5, "60.00", 60, 25]
    for ascending in (True, False):
        assert list(books.by("category", sort="gross_profit", ascending=ascending)) == ["Kitchen", "Tea"]


def test_rankings_and_pages(books):
    books.order(items=[(MUG, 1, 50), (TEA, 900, 1), (SOLD_OUT, 2, 100)])
    books.publish()
    assert list(books.by("variant")) == ["POT", "MUG", "TEA"]
    assert list(books.by("variant", sort="units")) == ["TEA", "POT", "MUG"]
    first = books.sales(group_by="variant", ascending=True, limit=2)
    rest = books.sales(group_by="variant", ascending=True, cursor=first["next_cursor"])
    assert [group["key"] for group in first["groups"] + rest["groups"]] == ["TEA", "MUG", "POT"]
    assert (first["matched_count"], first["truncated"], rest["truncated"]) == (3, True, False)


def test_days_and_hours_are_the_shops(books):
    books.settings["shop"] = {"timezone": "Asia/Kathmandu"}
    books.order(created_at="2026-05-31 18:14:59")
    books.order(created_at="2026-05-31 18:15:00")
    books.order(created_at=None)
    books.publish()
    for unit, keys in {
        "day": ["2026-05-31", "2026-06-01"],
        "week": ["2026-05-25", "2026-06-01"],
        "weekday": ["Monday", "Sunday"],
        "hour": ["00", "23"],
    }.items():
        assert sorted(books.by(unit)) == ["(none)", *keys]
    assert books.totals(until="2026-06-30")["orders"] == 2


def test_buyers_by_country_channel_code_and_whether_they_came_back(books):
    rows = [
        order(1, Shipping_Country="FR", Billing_Country="DE", Source="web", Discount_Code="Sale"),
        order(2, Billing_Country="de", Source="pos", Discount_Code="SALE", Email="CANARY@example.com"),
        order(3, Shipping_Country="France", Source="web", Email="canary2@example.com"),
        order(4, Email="", Shipping_Country="Canary Street"),
    ]
    publish(books, export(*rows))
    assert books.by("country", "name", "orders") == {
        "FR": ["France", 2],
        "(none)": ["(none)", 1],
        "DE": ["Germany", 1],
    }
    assert books.by("customer_type", "orders") == {"new": [2], "(none)": [1], "returning": [1]}
    assert books.by("promo_code", "orders") == {"(none)": [2], "Sale": [2]}
    assert books.by("channel", "orders", country="france", promo_code="sale") == {"web": [1]}
    assert 'The nearest are: "web"' in books.sales(channel="webb")["warnings"][0]
    assert "knows only the imported orders" in books.sales()["data_gaps"][-1]
    assert b"canary" not in snapshot_bytes(books.home).lower()
    assert "canary" not in books.warnings.lower()


@pytest.fixture
def ramps(books):
    names = ("Ramp™ - Oak", "Ramp™ - Pine", "Ramp Cover", "Pet Bed", "Pet Bowl")
    publish(
        books, export(*(order(n, Lineitem_name=name, Lineitem_sku=f"S{n}") for n, name in enumerate(names)))
    )
    return books


@pytest.mark.parametrize(
    ("typed", "skus"), [("ramps", ["S0", "S1"]), ("oak ramp", ["S0"]), ("s1", ["S1"]), ("cover", ["S2"])]
)
def test_a_product_is_found_by_sku_or_words(ramps, typed, skus):
    assert list(ramps.by("variant", product=typed)) == skus
    assert ramps.totals(product=typed)["shipping"] == f"{5 * len(skus)}.00"


def test_a_product_that_is_unclear_or_unknown_gets_names(ramps):
    assert '"S3" (Pet Bed), "S4" (Pet Bowl)' in ramps.server.error("sales_report", product="pet")
    assert 'The nearest are: "Pet Bowl"' in ramps.server.error("sales_report", product="pet bwol")
    assert ramps.by("product", "orders")["Ramp™"] == [2]


def test_unlike_things_with_one_sku_stay_apart_and_a_renamed_one_does_not(books):
    names = ("Clay Mug", "Clay Pot", "Tall Clay Mug")
    skus = ("X", "X", "Y"), ("Y", "Z", "Y")
    for written, count in zip(skus, (3, 2), strict=True):
        publish(books, export(*(order(n, Lineitem_name=names[n], Lineitem_sku=written[n]) for n in range(3))))
        assert len(books.by("variant")) == count


@pytest.fixture
def daily(books):
    """An order of 100 at noon each day from 3 April to 17 June, which is today, and another on 10 June."""
    for days in (*range(76), 7):
        books.order(created_at=ago(days))
    books.publish()
    return books


@pytest.mark.parametrize(
    ("given", "orders", "before", "change"),
    [
        ({"period": "last_week"}, 8, 7, 14.3),
        ({"since": "2026-06-09", "until": "2026-06-10"}, 3, 2, 50),
        ({"period": "this_month"}, 18, 17, 5.9),
    ],
)
def test_a_comparison_is_with_as_long_a_range(daily, given, orders, before, change):
    totals = daily.totals(compare="previous_period", **given)
    assert (totals["orders"], totals["previous"]["orders"]) == (orders, before)
    assert totals["change_percent"]["net_sales"] == change


def test_a_month_is_compared_with_the_month_before_and_with_last_years(books):
    for day in ("2023-02-01", "2023-02-28", "2024-01-01", "2024-01-31", "2024-01-31", "2024-02-29"):
        books.order(created_at=f"{day} 12:00:00")
    books.publish()
    february = {"since": "2024-02-01", "until": "2024-02-29"}
    assert books.totals(compare="previous_period", **february)["previous"]["orders"] == 3
    assert books.totals(compare="previous_year", **february)["previous"]["orders"] == 2


@pytest.mark.parametrize(
    "given",
    [
        {"period": "last_month", "compare": "previous_year"},
        {"period": "last_90_days", "compare": "previous_period"},
        {"since": "2026-04-20", "until": "2026-05-30", "compare": "previous_period"},
        {"since": "2026-07-01", "until": "2026-07-31", "compare": "previous_period"},
        {"compare": "previous_period"},
    ],
)
def test_nothing_is_compared_with_what_the_data_lacks(daily, given):
    report = daily.sales(**given)
    assert figures(report["totals"][0], "previous", "change_percent") == [None, None]
    assert "compar" in report["warnings"][0]


def test_a_period_that_is_only_partly_covered_is_marked(daily):
    assert [group.get("partial") for group in daily.sales(group_by="month")["groups"]] == [True, None, True]
    assert daily.sales(group_by="month", since="2026-05-02", until="2026-05-31")["groups"][0]["partial"]


def test_the_most_units_are_found_behind_many_dearer_products(books):
    prints = [line(1, f"Print {number}", "100", f"P{number}") for number in range(60)]
    sticker = order(
        1, Lineitem_name="Sticker", Lineitem_sku="", Lineitem_quantity="240", Lineitem_price="0.25"
    )
    publish(books, export(sticker, *prints))
    report = books.sales(group_by="product", sort="units")
    assert figures(report["groups"][0], "name", "units") == ["Sticker", 240]
    assert (len(report["groups"]), report["matched_count"]) == (20, 61)


def test_a_november_order_refunded_in_december_has_no_return_in_november(books):
    books.order(created_at="2025-11-28 10:00:00", items=[(MUG, 3, 20)], payments=[60])
    books.add("payments", order_id=1001, amount=40, status="refunded", created_at="2025-12-03 10:00:00")
    books.publish()
    assert books.by("day", "returns") == {"2025-11-28": ["0.00"], "2025-12-03": ["40.00"]}
    assert books.totals(since="2025-11-01", until="2025-11-30")["returns"] == "0.00"


@pytest.mark.parametrize(
    ("items", "discount", "total"),
    [
        ([(MUG, 1, 100), (SOLD_OUT, 1, -10)], 0, 90),
        ([(MUG, 2, 100), (SOLD_OUT, -1, 100)], 0, 100),
        ([(MUG, 1, 100)], 150, 0),
    ],
    ids=["a voucher", "an exchange", "too large a discount"],
)
def test_a_returned_order_comes_to_nothing(books, items, discount, total):
    books.order(
        "refunded", items=items, discount=discount, total=total, payments=[total, (total, "refunded")]
    )
    books.publish()
    assert figures(books.totals(), "net_sales", "total_sales") == ["0.00", "0.00"]


def test_a_retired_variant_has_its_products_category_and_no_cost(books):
    retired = order(2, Lineitem_name="Café table - Elm", Lineitem_sku="ELM")
    publish(books, export(order(1), retired, order(3, Currency="JPY", Total="1206")), products=PRODUCTS)
    dollars, yen = books.sales(group_by="category")["groups"]
    assert figures(dollars, "key", "net_sales", "costed_percent") == ["Furniture", "2401.00", 50]
    assert yen["gross_profit"] is None


def test_free_goods_have_their_shipping_and_no_code_is_a_filter(books):
    publish(books, export(order(1, Discount_Amount="1200.50", Total="5.00")))
    assert books.totals(product="table", promo_code="(none)")["shipping"] == "5.00"


def test_a_leap_day_and_the_week_after_the_last_order_are_not_compared(books):
    for day in ("2023-02-01", "2024-02-28", "2024-02-29", "2025-02-28"):
        books.order(created_at=f"{day} 12:00:00")
    books.publish()

    def previous(day):
        return books.totals(since=day, until=day, compare="previous_year")["previous"]

    assert previous("2025-02-28")["orders"] == 1
    assert (previous("2024-02-29"), previous("2025-03-05")) == (None, None)
