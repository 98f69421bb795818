"""Where each figure comes from, and its value for a range."""

from decimal import Decimal
from typing import Any, NamedTuple

from counterhand.core.periods import Days
from counterhand.owner.ask.answers.inquiry import Inquiry, Result
from counterhand.owner.ask.answers.wording import SALES, Wording

# Whole orders by their status today. summary_stats has no filters, so with one the nearest of SALES serves.
SUMMARY = {"revenue": "revenue", "refunds": "refunded", "orders": "orders_count"}
# A period has one profit, the console's too. That of whole orders is given only for a single order.
NEAREST_IN_SALES = {"revenue": "sales", "profit": "gross_profit", "refunds": "returns"}
COUNTS = ("orders", "units", "returning_customers")
_STATUSES = {"unpaid": "new", "unshipped": "paid"}
_ONLY_IN_SALES = ("product", "country", "channel")


class Measured(NamedTuple):
    figure: str
    # By currency, which is "" for a count. None is unknown.
    values: dict[str, Decimal | None]
    # A row for each currency.
    rows: list[Result]

    def shown(self, words: Wording) -> str:
        return words.listed(shown(words, self.figure, value, each) for each, value in self.values.items())


def shown(words: Wording, figure: str, value: Any, currency: str) -> str:
    if value is None:
        return words.say("unknown")
    if figure in COUNTS:
        return words.number(value)
    return words.percent(value) if figure == "margin" else words.money(value, currency)


def measure(inquiry: Inquiry, days: Days, **times: str) -> Measured:
    """`times` replace the days with exact moments."""
    figure = inquiry.plan.want
    if is_of_listed_orders(inquiry):
        count = inquiry.call("list_orders", days, **order_filters(inquiry), **times, limit=1)["matched_count"]
        return Measured(figure, {"": Decimal(count)}, [])
    if figure in SUMMARY and not inquiry.filters():
        rows = inquiry.call("summary_stats", days, **times)["money"]
        return measured_in(rows, figure, SUMMARY[figure])
    nearest = NEAREST_IN_SALES.get(figure, figure)
    rows = inquiry.call("sales_report", days, **sales_filters(inquiry), **times)["totals"]
    return measured_in(rows, nearest, SALES[nearest])


def measured_in(rows: list[Result], figure: str, name: str) -> Measured:
    values = {row["currency"]: None if row[name] is None else Decimal(str(row[name])) for row in rows}
    if figure in COUNTS:
        known = [value for value in values.values() if value is not None]
        values = {"": sum(known, Decimal()) if known else None}
    return Measured(figure, values, rows)


def is_of_listed_orders(inquiry: Inquiry) -> bool:
    plan = inquiry.plan
    is_only_by_code = plan.promo_code and not any(getattr(plan, name) for name in _ONLY_IN_SALES)
    return plan.want == "orders" and bool(plan.status or plan.problem or is_only_by_code)


def sales_filters(inquiry: Inquiry) -> dict[str, Any]:
    plan = inquiry.plan
    if plan.status or plan.problem:
        raise inquiry.cannot_combine("figure", "status" if plan.status else "problem")
    filters = plan.model_dump(include={*_ONLY_IN_SALES, "promo_code"}, exclude_none=True)
    return filters | ({"loose": True} if plan.product else {})


def order_filters(inquiry: Inquiry) -> dict[str, Any]:
    plan = inquiry.plan
    for name in ("country", "channel"):
        if getattr(plan, name):
            raise inquiry.cannot_combine("order_list", name)
    return {
        "status": _STATUSES.get(plan.status or "", plan.status),
        "signal": plan.problem,
        "promo_code": plan.promo_code,
        "product": plan.product,
    }
