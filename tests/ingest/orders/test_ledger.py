"""Whatever the orders, no smallest unit is lost or made up."""

from collections import Counter
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from counterhand.ingest.orders.ledger import shares
from counterhand.snapshots.orders.metrics.definitions import SALES_DIMENSIONS
from tests.driving import rounds
from tests.orders_shop import ago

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
    pairs = [("month", "product"), ("category", "channel"), ("country", "quarter"), ("product", "variant")]
    for group_by, then_by in [*((name, "none") for name in SALES_DIMENSIONS), *pairs]:
        report = books.sales(group_by=group_by, then_by=then_by, limit=100, **only)
        for totals in report["totals"]:
            groups = [group for group in report["groups"] if group["currency"] == totals["currency"]]
            counted = () if {group_by, then_by} & {"product", "variant", "category"} else ("orders",)
            for name in FIGURES + counted:
                assert sum(Decimal(group[name] or 0) for group in groups) == Decimal(totals[name] or 0)
