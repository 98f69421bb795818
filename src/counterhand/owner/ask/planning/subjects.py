"""What a text asks for. Some words name a subject outright, and others only together: "how many … sold"."""

from dataclasses import replace

from counterhand.owner.ask.planning.query import (
    BOUNDS,
    FIGURES,
    ORDER_CONDITIONS,
    SUBJECTS,
    Query,
    UnclearError,
)
from counterhand.owner.ask.planning.scanning import Scan
from counterhand.snapshots.orders.metrics.definitions import SALES_FIGURES, SALES_FILTERS

# Each of these is a common word, and gives way to any other subject.
_WEAK = ("orders", "why", "customers")
# Of two subjects that are named together, as in "comments in the log", the first stands for both.
_NARROWER = (
    *((each, "stock") for each in ("reorder", "slow", "never_sold", "sold_out", "stock_value")),
    *((each, "revenue") for each in ("net_sales", "gross_sales", "total_sales")),
    ("reorder", "sold_out"),
    ("comments", "events"),
    ("margin_percent", "gross_profit"),
    ("items", "order"),
    ("comments", "stock"),
    ("order", "problems"),
)
# What the story of one order tells.
_IN_A_STORY = ("problems", "revenue", "net_sales", "total_sales", "hours_to_ship")


def with_subject(found: Scan, said: Query) -> Query:
    """`said` holds the query's other parts. Its subject stays blank if no word tells."""
    named = [each for each in dict.fromkeys(found.meanings) if each in SUBJECTS and each not in _WEAK]
    named = [each for each in named if not any((other, each) in _NARROWER for other in named)]
    if (
        len(named) > 1
        and SALES_FIGURES.keys() >= set(named)
        and set(said.parts()) <= {*SALES_FILTERS, "dates"}
    ):
        return replace(said, subject=_checked(named[0], found, said), beside=tuple(named[1:]))
    if len(named) > 1:
        nearest = [replace(said, subject=each) for each in named]
        raise UnclearError("one_at_a_time", [each.without(*each.misfits()) for each in nearest])
    if found.has("how_many") and "promo_code" in said.filters and not named and not found.has("sales"):
        return replace(said, subject="orders")
    if found.has("how_many") and said.by and not found.has("each", "sales", "orders") and not named:
        raise UnclearError("unclear")
    asks_what_it_held = "product" in said.by and found.has("order_number") and not found.has("each")
    has_a_detail = asks_what_it_held or found.has("contents", "of_an_order")
    if "order" in said.filters or (has_a_detail and _points_at_an_order(found, said)):
        return replace(said, subject=_of_one_order(found, said, *named))
    if found.has("of_an_order") and not (named and named[0] not in FIGURES):
        raise UnclearError("unclear")
    return replace(
        said, subject=_checked(named[0], found, said) if named else _from_common_words(found, said)
    )


def _points_at_an_order(found: Scan, said: Query) -> bool:
    if not said.parts() and set(found.meanings) <= {"contents", "of_an_order", "also", "it"}:
        return True
    return bool(said.rank and found.has("orders", "order_number")) or (
        found.has("it", "also") and not said.ranges
    )


def _of_one_order(found: Scan, said: Query, named: str = "") -> str:
    if named == "units" or (not named and (found.has("contents") or "product" in said.by)):
        return "items"
    is_sought = named in ("comments", "events") and found.has("mentioning") and "text" not in said.filters
    if is_sought or named in _IN_A_STORY or (named == "price" and "product" not in said.by):
        return "order"
    if not named and found.has("money"):
        return "gross_profit"
    return named or ("order" if found.has("why", "of_an_order", "how_much", "sales") else "")


def _checked(subject: str, found: Scan, said: Query) -> str:
    """The common words beside a figure must agree with it."""
    if subject == "problems" and said.filters.keys() & {"signal"}:
        return "orders"
    if subject in ("stock", "price") and found.has("orders"):
        raise UnclearError("unclear")
    if subject not in FIGURES:
        return subject
    if found.has("why"):
        if subject in ("net_sales", "revenue", "total_sales", "average_order_value"):
            return "why"
        raise UnclearError("only_sales_are_explained", [replace(said, subject=subject)])
    is_money = subject not in SALES_FIGURES or SALES_FIGURES[subject].unit == "money"
    # "Tax on orders" asks for the tax, and "orders with tax" for orders.
    before_it = found.meanings[: found.meanings.index(subject)]
    leads_with_orders = "orders" in before_it and not found.has("how_much")
    asks_for_orders = leads_with_orders or (found.has("orders", "order_number") and said.rank and not said.by)
    if is_money and (found.has("how_many") or asks_for_orders):
        raise UnclearError("unclear", [replace(said, subject=each) for each in (subject, "orders")])
    return "personal" if found.has("customers", "who") and said.rank and not said.by else subject


def _from_common_words(found: Scan, said: Query) -> str:
    has_condition = bool(said.filters.keys() & ORDER_CONDITIONS)
    is_about_orders = found.has("orders", "order_number") or has_condition
    if said.filters.keys() & set(BOUNDS) and (
        found.has("customers") or not found.has("orders", "order_number", "also")
    ):
        # In "customers who ordered at least 2 times", the number is no order's total.
        raise UnclearError("unclear")
    if found.has("why"):
        return "order" if found.has("order_number") else "orders" if has_condition else "why"
    if is_about_orders:
        has_sum = said.filters.keys() & {"owes_money", "signal"}
        if found.has("how_much", "money") and not (has_sum or said.rank or found.has("how_many")):
            raise UnclearError("unclear", [replace(said, subject="orders")])
        return "orders"
    if not said.by and (found.has("who") or (found.has("customers") and said.rank)):
        return "personal"
    if found.has("popular"):
        return "units" if set(said.by) <= {"product", "variant", "category", "brand"} else "orders"
    if found.has("customers") or "customer_type" in said.filters:
        if found.has("how_many") or not (found.has("how_much", "money", "sales", "also") or said.by):
            return "customers"
    elif found.has("how_many") and found.has("sales"):
        return "units"
    if found.has("sales", "money"):
        return "net_sales"
    if found.has("have") and (found.has("it") or said.filters.keys() & {"product", "category"}):
        return "stock"
    if found.has("how_much") and "product" in said.filters and not said.ranges:
        return "price"
    return ""
