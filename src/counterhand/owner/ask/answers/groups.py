"""A figure for each day, product, country or other group."""

from decimal import Decimal
from typing import NamedTuple

from counterhand.core.periods import Days
from counterhand.owner.ask.answers.inquiry import Inquiry, Result
from counterhand.owner.ask.answers.measures import (
    COUNTS,
    NEAREST_IN_SALES,
    SUMMARY,
    is_of_listed_orders,
    order_filters,
    sales_filters,
)
from counterhand.owner.ask.answers.wording import SALES
from counterhand.snapshots.orders.metrics.definitions import ORDER_DIMENSIONS, PERIODS, SALES_FIGURES


class Group(NamedTuple):
    key: str
    name: str
    currency: str
    value: Decimal | None
    # As sales_report gave it, if it did.
    row: Result | None = None


class Grouped(NamedTuple):
    figure: str
    groups: list[Group]
    # More than `groups` only where the server has ranked them.
    group_count: int


def grouped(inquiry: Inquiry, days: Days) -> Grouped:
    plan = inquiry.plan
    if is_of_listed_orders(inquiry) and not plan.promo_code:
        groups = _counted_from_orders(inquiry, days)
    elif plan.by in ("carrier", "status"):
        groups = _from_summary(inquiry, days) or []
    elif plan.want in SUMMARY and plan.by in ("day", "month") and not inquiry.filters():
        if (summed := _from_summary(inquiry, days)) is None:
            return _from_sales(inquiry, days)
        groups = summed
    else:
        return _from_sales(inquiry, days)
    figure = "revenue" if plan.want == "sales" and plan.by == "carrier" else plan.want
    return Grouped(figure, groups, len(groups))


def _counted_from_orders(inquiry: Inquiry, days: Days) -> list[Group]:
    if (by := str(inquiry.plan.by)) not in ORDER_DIMENSIONS:
        raise inquiry.cannot_combine("status" if inquiry.plan.status else "problem", by)
    counts = inquiry.call("list_orders", days, **order_filters(inquiry), count_by=by, limit=1)["counts"]
    return [Group(key, key, "", Decimal(count)) for key, count in counts.items()]


def _from_summary(inquiry: Inquiry, days: Days) -> list[Group] | None:
    """Return the groups of `summary_stats`, or None if there are more days than a summary holds."""
    plan = inquiry.plan
    figure = "revenue" if plan.want == "sales" else plan.want
    if filters := inquiry.filters():
        raise inquiry.cannot_combine(str(plan.by), *filters)
    if figure not in SUMMARY or (plan.by == "status" and figure != "orders"):
        raise inquiry.cannot_combine("figure", str(plan.by))
    if plan.by == "status":
        statuses = inquiry.call("summary_stats", days)["statuses"]
        return [Group(status, status, "", Decimal(count)) for status, count in statuses.items()]
    summary = inquiry.call("summary_stats", days, group_by=plan.by)
    if summary["truncated"] and plan.by != "carrier":
        return None
    groups = [
        Group(row["key"], row["key"], row["currency"], _decimal(row[SUMMARY[figure]]))
        for row in summary["groups"]
    ]
    return _across_currencies(groups) if figure in COUNTS else groups


def _from_sales(inquiry: Inquiry, days: Days) -> Grouped:
    plan = inquiry.plan
    figure = NEAREST_IN_SALES.get(plan.want, plan.want)
    name, report = SALES[figure], None
    arguments = {**sales_filters(inquiry), "group_by": plan.by, "limit": 100}
    arguments |= {} if SALES_FIGURES[name].is_in_groups else {"figures": [name]}
    if plan.sort or plan.by not in PERIODS:
        report = inquiry.call("sales_report", days, **arguments, sort=name, ascending=plan.sort == "worst")
    # A first page may hold only the first currency.
    if report and not (report["truncated"] and len(report["totals"]) > 1):
        rows, count = report["groups"], report["matched_count"]
    else:
        rows = inquiry.every_row("groups", "sales_report", days, **arguments)
        count = len(rows)
    groups = [Group(row["key"], row["name"], row["currency"], _decimal(row[name]), row) for row in rows]
    if is_per_day(plan.by, figure):
        groups = [
            each._replace(value=each.value and round(each.value / row.get("days", 1), 2))
            for each, row in zip(groups, rows, strict=True)
        ]
    groups = _across_currencies(groups) if figure in COUNTS else groups
    return Grouped(figure, groups, count - len(rows) + len(groups))


def is_per_day(by: str | None, figure: str) -> bool:
    return by == "weekday" and figure not in ("average_order", "margin")


def _across_currencies(groups: list[Group]) -> list[Group]:
    """Counts add up, as money in two currencies does not."""
    joined: dict[str, Group] = {}
    for group in groups:
        if before := joined.get(group.key):
            group = group._replace(value=(before.value or Decimal()) + (group.value or 0), row=None)
        joined[group.key] = group._replace(currency="")
    return list(joined.values())


def _decimal(value: object) -> Decimal | None:
    return None if value is None else Decimal(str(value))
