from datetime import UTC, date

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from counterhand.core.periods import Days
from counterhand.core.wording import Wording
from counterhand.locales import CODES
from counterhand.owner.ask.planning.query import (
    BOUNDS,
    CONDITIONS,
    DIMENSIONS,
    FIGURES,
    REFUSALS,
    SUBJECTS,
    Query,
    UnclearError,
)
from counterhand.owner.ask.planning.spelling import spelled
from tests.owner.ask.planning.driving import in_english, query_of

MAY, APRIL = Days(date(2026, 5, 1), date(2026, 5, 31)), Days(date(2026, 4, 3), date(2026, 4, 9))


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("net sales by product in May 2023, top 5", "Net sales by product in May 2023, top 5"),
        ("number of orders over 300 with no code", "Orders, with no code, over 300"),
        ("orders between 100 and 500", "Orders, at least 100, at most 500"),
        ("orders over $1,200.50", "Orders, over 1200.50"),
        ("how many phone mounts did we sell", 'Units sold, product "phone mounts"'),
        ("how many click pens are left", 'Stock, product "click pens"'),
        ("how many stands did we sell", 'Units sold, product "stands"'),
        ("what do people order most", "Units sold by product, top"),
        ("stock pot stock", 'Stock, product "stock pot"'),
        ("top selling tank top size", 'Net sales by variant, product "tank top", top'),
        ("weekend bag sales last weekend", 'Net sales from June 13 to June 14, product "weekend bag"'),
        ("price of Best Day", 'Price, product "Best Day"'),
        ("give me sales for may without refunds", "Net sales in May 2026"),
        ("margin on camping via web", 'Margin, category "camping", channel "web"'),
        ("how many times was summer20 used", 'Orders, promo code "summer20"'),
        ("stock of PACK-18", 'Stock, product "PACK-18"'),
        ("why was PS-4500 cancelled?", 'Details, order "PS-4500"'),
        ("status of order 2025", 'Details, order "2025"'),
        ("what was in #2026-0042", 'Contents, order "2026-0042"'),
        ("what was in the largest order", "Contents, top"),
        ("what do I have to ship today", "Orders, paid, awaiting shipment"),
        ("stuck parcels at Bluefox", "Orders by carrier, stuck in delivery"),
        ("gross sales and tax in May", "Gross sales, Tax in May 2026"),
        ("sales by country and channel", "Net sales by country by channel"),
        ("most popular payment method", "Orders by payment method, top"),
        ("what should I reorder, with a lead time of 3 weeks", "Reorder, lead time 21 days"),
        ("why did sales drop in May", "Why sales changed in May 2026, against the period before"),
        ("how many new customers in May", "Customers in May 2026"),
        ("what is bought with the mug", 'Bought with, product "mug"'),
        ("comments that mention a red balloon", 'Comments, "red balloon"'),
        ("Umsatz nach Land im Mai", "Revenue by country in May 2026"),
        ("¿cuántos pedidos cancelados ayer?", "Orders on June 16, cancelled"),
        ("quels produits sont en rupture ?", "Sold out"),
        ("средний чек в мае", "Average order value in May 2026"),
        ("cancel order 1042", "Change something"),
        ("email address of order 1042", "Personal details"),
        ("sales next month", "No data"),
        ("sales not in Canada", "Except"),
        ("who is my best customer", "Personal details"),
    ],
)
def test_a_plain_question_is_its_query(question, query):
    assert in_english(query_of(question)) == query


@pytest.mark.parametrize(
    ("question", "why", "offered"),
    [
        ("wholesale orders in May", "unplaced", ["Orders in May 2026"]),
        ("sales of running", "unplaced", ["Net sales"]),
        ("top 3 prodcuts", "unplaced", ["Net sales by product, top 3"]),
        ("how many orders did not ship to a locker", "unplaced", None),
        ("revenue from cancelled orders", "cannot_combine", ["Revenue"]),
        ("average daily sales", "no_rates", ["Net sales by day"]),
        ("how many discounts", "unclear", ["Discounts", "Orders"]),
        ("price and margin of the mug", "one_at_a_time", ['Price, product "mug"', 'Margin, product "mug"']),
        ("why is tax up", "only_sales_are_explained", ["Tax"]),
        ("when did we sell the most", "unclear", None),
        ("how many customers ordered at least 2 times", "unclear", None),
        ("how many paid orders", "unclear", None),
        ("sales for the month", "unclear", ["Net sales by month"]),
        ("how many are left", "which_product", None),
        ("sales on 31 June", "no_such_day", []),
    ],
)
def test_what_has_no_place_is_asked_about(question, why, offered):
    with pytest.raises(UnclearError) as caught:
        query_of(question)
    assert caught.value.template == why
    assert offered in (None, list(map(in_english, caught.value.nearest)))


@given(
    st.sampled_from(["sales in May", "how many orders were cancelled", "top 5 products", "stock of mug"]),
    st.sampled_from(["wholesale", "not", "before", "late", "online", "teenagers", "without"]),
    st.integers(0, 5),
)
def test_no_word_is_dropped(question, word, place):
    words = question.split()
    try:
        changed = query_of(" ".join([*words[:place], word, *words[place:]]))
    except UnclearError:
        changed = None
    assert changed != query_of(question)


@pytest.mark.parametrize(
    ("questions", "query"),
    [
        (["Was anyone charged twice?", "How was yesterday?"], "Net sales on June 16"),
        (["Was anyone charged twice?", "and yesterday?"], "Orders on June 16, charged twice"),
        (["Was anyone charged twice?", "and how many orders are there?"], "Orders"),
        (["sales to Canada in May", "and April?"], 'Net sales in April 2026, country "Canada"'),
        (["sales to Canada in May", "and the month before?"], 'Net sales in April 2026, country "Canada"'),
        (["sales to Canada in May", "France?"], 'Net sales in May 2026, country "France"'),
        (["sales to Canada in May", "by country?"], "Net sales by country in May 2026"),
        (["sales to Canada in May", "and overall?"], 'Net sales, country "Canada"'),
        (["sales to Canada in May", "and the profit?"], 'Gross profit in May 2026, country "Canada"'),
        (["sales to Canada in May", "profit"], "Gross profit"),
        (["sales to Canada in May", "cancelled"], "Orders, cancelled"),
        (["top 3 brands in May", "and the worst?"], "Net sales by brand in May 2026, bottom 3"),
        (["mug sales in May", "how many are left?"], 'Stock, product "mug"'),
        (["what was in 1400", "and 1401?"], 'Contents, order "1401"'),
        (["what was in 1400", "and the latest?"], "Contents, latest"),
    ],
)
def test_a_question_follows_on_only_if_it_cannot_stand_alone(questions, query):
    assert in_english(query_of(*questions)) == query


def queries():
    yield from (Query(subject) for subject in SUBJECTS if subject not in ("order", "items", "stock"))
    yield from (Query(figure, {"product": "Stock Pot"}, (MAY, APRIL)) for figure in FIGURES)
    yield from (Query("orders", dict([condition]), (APRIL,)) for condition in CONDITIONS.values())
    yield from (Query("orders", {bound: "12.5"}, rank="oldest", limit=3) for bound in BOUNDS)
    yield from (Query("orders", by=(name,), rank="top") for name in DIMENSIONS)
    yield from (Query("units", {name: "X y"}) for name in ("brand", "outlet", "region", "payment_method"))
    yield from (Query("tax", ranges=(MAY,), compare=each) for each in ("previous_period", "previous_year"))
    yield from (Query(subject, {"order": "2025"}) for subject in ("order", "items", "tax", "comments"))
    yield from (Query("units", ranges=(days,)) for days in (Days(None, MAY.last), Days(MAY.last, MAY.last)))
    yield Query("net_sales", {"country": "Canada", "promo_code": "SUMMER20"}, by=("day", "brand"))
    yield Query("reorder", {"product": "Mug", "lead_days": "21"})
    yield Query("comments", {"text": "gift"}, (MAY,))
    yield Query("tax", beside=("tips", "fees"))


@pytest.mark.parametrize("language", CODES)
def test_the_query_that_an_answer_shows_runs_as_the_same_query(language):
    misread = {}
    for query in queries():
        text = spelled(query, Wording(language, UTC))
        try:
            if query_of(text, language=language) != query and query.subject not in REFUSALS:
                misread[text] = query_of(text, language=language)
        except UnclearError as error:
            misread[text] = (error.template, error.values)
    assert misread == {}


ODD_WORDS = 'top 5 # $ " « and over order 2025 31 June mug , by it vs ² 1e9 between why'


@given(st.lists(st.sampled_from(ODD_WORDS.split())))
def test_any_text_is_a_query_or_is_asked_about(words):
    assume(words)
    try:
        assert query_of("sales in May", " ".join(words)).subject in SUBJECTS
    except UnclearError as error:
        assert all(each.subject in SUBJECTS for each in error.nearest)  # noqa: PT017
