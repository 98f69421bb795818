"""Whatever the orders, no smallest unit is lost or made up."""

from collections import Counter
from decimal import Decimal
from operator import neg

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from counterhand.ingest.orders.ledger import ledger_of, shares
from counterhand.ingest.orders.model import Coverage, Item, Order, OrderedProduct, Payment
from counterhand.ingest.orders.totals import totals_of
from counterhand.snapshots.orders.metrics.definitions import SALES_DIMENSIONS
from tests.driving import rounds
from tests.orders_shop import NOW, ago

FIGURES = ("units", "gross_sales", "discounts", "returns", "net_sales", "gross_profit")
DIGITS = {"JPY": 0, "USD": 2, "KWD": 3}
amounts = st.integers(0, 99_999)
orders = st.fixed_dictionaries(
    {
        "currency": st.sampled_from(list(DIGITS)),
        "status": st.sampled_from(["paid", "paid", "cancelled", "refunded"]),
        "lines": st.lists(
            st.tuples(st.sampled_from([1, 3]), st.integers(1, 7), amounts, st.none() | amounts),
            min_size=1,
            max_size=4,
        ),
        "extras": st.tuples(amounts, amounts, st.booleans()),
        # What the total has beyond its parts, in percent.
        "unexplained": st.sampled_from([0, 0, 7, -7]),
        "discount": st.integers(0, 100),
        "refunds": st.lists(st.integers(1, 33), max_size=3),
        "days": st.integers(10, 60),
        "buyer": st.sampled_from([("FR", "web", "A", 1), ("US", "pos", "", 2), ("", "", "a", None)]),
    }
)


@given(st.integers(-(10**9), 10**9), st.lists(amounts, min_size=1))
def test_shares_add_up_and_are_within_one_of_exact(amount, weights):
    parts = shares(amount, weights)
    assert sum(parts) == amount
    if whole := sum(weights):
        assert all(
            abs(part * whole - amount * weight) < whole for part, weight in zip(parts, weights, strict=True)
        )


def add(books, drawn):
    """Returns what the shop keeps of the order, in smallest units."""

    def money(amount):
        return None if amount is None else f"{Decimal(amount).scaleb(-DIGITS[drawn['currency']]):f}"

    goods = sum(quantity * price for _, quantity, price, _ in drawn["lines"])
    (delivery, tax, is_tax_included), discount = drawn["extras"], goods * drawn["discount"] // 100
    tax = min(tax, goods - discount)
    total = goods - discount + delivery + (0 if is_tax_included else tax)
    total += total * drawn["unexplained"] // 100
    refunds = [total * percent // 100 for percent in drawn["refunds"]]
    books.order(
        drawn["status"],
        items=[
            (product, quantity, money(price), money(cost))
            for product, quantity, price, cost in drawn["lines"]
        ],
        payments=[money(total), *((money(refund), "refunded") for refund in refunds)],
        created_at=ago(drawn["days"]),
        currency=drawn["currency"],
        **dict(zip(("country", "channel", "promo_code", "customer_id"), drawn["buyer"], strict=True)),
        **dict(
            zip(
                ("discount", "delivery_cost", "tax", "total"),
                map(money, (discount, delivery, tax, total)),
                strict=True,
            )
        ),
    )
    return Decimal(money(total - sum(refunds) if drawn["status"] == "paid" else 0))


@pytest.mark.parametrize("only", [{}, {"product": "MUG"}])
@settings(max_examples=rounds(15, soak=200), suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(orders, min_size=1, max_size=12))
def test_every_grouping_adds_up_to_the_totals(books, only, drawn):
    for table in ("orders", "order_items", "payments"):
        books.rows[table].clear()
    kept = Counter()
    for each in drawn:
        kept[each["currency"]] += add(books, each)
    books.publish(decimal_mark="point")
    if not only:
        assert {each["currency"]: Decimal(each["total_sales"]) for each in books.sales()["totals"]} == dict(
            kept
        )
    pairs = [
        ("month", "product"),
        ("category", "channel"),
        ("country", "quarter"),
        ("product", "variant"),
        ("outlet", "month"),
    ]
    for group_by, then_by in [*((name, "none") for name in SALES_DIMENSIONS), *pairs]:
        report = books.sales(group_by=group_by, then_by=then_by, limit=100, **only)
        for totals in report["totals"]:
            groups = [group for group in report["groups"] if group["currency"] == totals["currency"]]
            counted = () if {group_by, then_by} & {"product", "variant", "category", "brand"} else ("orders",)
            for name in FIGURES + counted:
                assert sum(Decimal(group[name] or 0) for group in groups) == Decimal(totals[name] or 0)


prices = st.integers(0, 9_999).map(lambda cents: Decimal(cents) / 100)
items = st.builds(
    Item,
    st.builds(OrderedProduct, st.sampled_from("AB")),
    st.sampled_from([1, 1, 2, 3, -1]).map(Decimal),
    prices | prices.map(neg),
    is_tip=st.sampled_from([False] * 5 + [True]),
    is_gift_card=st.sampled_from([False] * 5 + [True]),
    discount=st.none() | prices,
    removed=st.sampled_from([0, 0, 0, 1]).map(Decimal),
)


@settings(max_examples=rounds(400, soak=20_000))
@given(
    st.lists(items, max_size=4),
    st.tuples(*[prices] * 4),
    st.lists(st.integers(1, 40), max_size=3),
    st.booleans(),
)
def test_an_orders_entries_add_up_to_its_total_less_what_went_back(lines, amounts, percents, is_cancelled):
    order = Order("1", "cancelled" if is_cancelled else "paid", "USD", NOW, items=lines)
    order.delivery_cost, order.discount, order.tax, order.stated_total = amounts
    order.payments = [Payment("refunded", round(amounts[3] * n / 100, 2), created_at=NOW) for n in percents]
    totals = totals_of(order, Coverage(NOW, {}))
    kept = 0 if is_cancelled else max(order.stated_total - totals.removed - totals.refunded, 0)
    assert sum(entry.total for entry in ledger_of(order, totals).entries) == kept * 100
