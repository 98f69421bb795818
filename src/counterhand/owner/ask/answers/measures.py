"""Where each figure comes from, and its value for a range."""

from decimal import Decimal
from typing import Any, NamedTuple

from counterhand.core.periods import Days
from counterhand.owner.ask.answers.inquiry import Inquiry, Number, Result
from counterhand.owner.ask.planning.query import BOUNDS, LIST_FILTERS, Query
from counterhand.snapshots.orders.metrics.definitions import SALES_FIGURES, SALES_FILTERS

# Whole orders by their status today. With a filter, the nearest figure of sales serves.
SUMMARY = {"orders": "orders_count", "revenue": "revenue", "refunds": "refunded"}
NEAREST_IN_SALES = {"revenue": "net_sales", "refunds": "returns"}
# The tool's bounds are inclusive, and no currency has a unit this small.
_A_TRIFLE = 0.0001


class Measured(NamedTuple):
    figure: str
    # By currency, which is "" for a count. None is unknown.
    values: dict[str, Decimal | None]
    # A row for each currency.
    rows: list[Result]

    def shown(self, inquiry: Inquiry) -> str:
        texts = (shown(inquiry, self.figure, value, each).text for each, value in self.values.items())
        return inquiry.words.listed(texts)


def unit_of(figure: str) -> str:
    return SALES_FIGURES[figure].unit if figure in SALES_FIGURES else "money"


def is_count(figure: str) -> bool:
    return unit_of(figure) in ("count", "quantity")


def shown(inquiry: Inquiry, figure: str, value: Any, currency: str) -> Number:
    if value is None or unit_of(figure) == "money":
        return inquiry.money(value, currency)
    if unit_of(figure) == "percent":
        return Number(inquiry.words.percent(value), str(value))
    return inquiry.quantity(value)


def measure(inquiry: Inquiry, days: Days, **times: str) -> Measured:
    """`times` replace the days with exact moments."""
    figure = inquiry.query.subject
    if is_of_listed_orders(inquiry.query):
        count = inquiry.call("list_orders", days, **order_filters(inquiry), **times, limit=1)["matched_count"]
        return Measured(figure, {"": Decimal(count)}, [])
    if figure in NEAREST_IN_SALES and not inquiry.query.filters:
        return measured_in(inquiry.call("summary_stats", days, **times)["money"], figure, SUMMARY[figure])
    rows = inquiry.call("sales_report", days, **sales_filters(inquiry), **times)["totals"]
    return measured_in(rows, NEAREST_IN_SALES.get(figure, figure))


def measured_in(rows: list[Result], figure: str, name: str = "") -> Measured:
    values = {row["currency"]: decimal(row[name or figure]) for row in rows}
    if is_count(figure):
        known = [value for value in values.values() if value is not None]
        values = {"": sum(known, Decimal()) if known else None}
    return Measured(figure, values, rows)


def decimal(value: object) -> Decimal | None:
    return None if value is None else Decimal(str(value))


def is_of_listed_orders(query: Query) -> bool:
    """Whether it counts orders of any status. By place, by group or compared, only sales count."""
    if query.subject != "orders":
        return False
    has_condition = bool(query.filters.keys() - SALES_FILTERS.keys())
    is_a_list = bool(query.rank) or query.filters.keys() <= {"product", "promo_code"}
    return has_condition or (is_a_list and not query.by and "compare" not in query.parts())


def sales_filters(inquiry: Inquiry) -> dict[str, Any]:
    inquiry.only(*SALES_FILTERS, "dates", "compare", "by", "rank")
    return {**inquiry.query.filters, "loose": "product" in inquiry.query.filters or None}


def order_filters(inquiry: Inquiry) -> dict[str, Any]:
    inquiry.only(*LIST_FILTERS, "dates", "compare", "by", "rank")
    filters: dict[str, Any] = dict(inquiry.query.filters)
    for name in filters.keys() & set(BOUNDS):
        margin = {"over": _A_TRIFLE, "under": -_A_TRIFLE}.get(name, 0)
        filters["min_total" if name in ("over", "at_least") else "max_total"] = (
            float(filters.pop(name)) + margin
        )
    return filters
