"""A figure for each day, product, country or other group."""

from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from counterhand.core.periods import next_month
from counterhand.owner.ask.answers.inquiry import CannotAnswerError, Inquiry, Result
from counterhand.owner.ask.answers.measures import (
    COUNTS,
    NEAREST_IN_SALES,
    SALES,
    SUMMARY,
    is_of_listed_orders,
    order_filters,
    sales_filters,
)
from counterhand.owner.ask.planning.dates import Days
from counterhand.snapshots.orders.model import NONE

PERIODS = ("day", "week", "month")
_SORTED_BY_THE_SERVER = ("net_sales", "units", "orders", "gross_profit", "returns")
_FILTERS = ("product", "category", "country", "channel", "promo_code")
_MOST_LOOKED_UP = 40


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
    by = str(inquiry.plan.by)
    if by not in (*PERIODS, "carrier", "status", "promo_code"):
        raise inquiry.cannot_combine("status" if inquiry.plan.status else "problem", by)

    def key(order: Result) -> str:
        if by not in PERIODS or not order["created_at"]:
            return order.get(by) or NONE
        day = inquiry.words.local(order["created_at"]).date()
        return f"{day:%Y-%m}" if by == "month" else str(day - timedelta(days=day.weekday() * (by == "week")))

    orders = inquiry.every_row("orders", "list_orders", days, **order_filters(inquiry), limit=50)
    return [Group(each, each, "", Decimal(count)) for each, count in Counter(map(key, orders)).items()]


def _from_summary(inquiry: Inquiry, days: Days) -> list[Group] | None:
    """None if there are more days than a summary holds."""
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
    name, arguments = SALES[figure], {**sales_filters(inquiry), "group_by": plan.by, "limit": 100}
    report = None
    if name in _SORTED_BY_THE_SERVER and (plan.sort or plan.by not in PERIODS):
        report = inquiry.call("sales_report", days, **arguments, sort=name, ascending=plan.sort == "worst")
    # A first page may hold only the first currency.
    if report and not (report["truncated"] and len(report["totals"]) > 1):
        rows, count = report["groups"], report["matched_count"]
    else:
        rows = inquiry.every_row("groups", "sales_report", days, **arguments)
        count = len(rows)
    groups = [
        Group(row["key"], row["name"], row["currency"], _value(inquiry, days, name, row, count), row)
        for row in rows
    ]
    groups = _across_currencies(groups) if figure in COUNTS else groups
    return Grouped(figure, groups, count - len(rows) + len(groups))


def _value(inquiry: Inquiry, days: Days, name: str, row: Result, group_count: int) -> Decimal | None:
    """A group lacks some of the figures, which then take a report of its own."""
    by = str(inquiry.plan.by)
    if name == "average_order_value":
        return (
            (Decimal(row["gross_sales"]) - Decimal(row["discounts"])) / row["orders"]
            if row["orders"]
            else None
        )
    if name in row or (name == "margin_percent" and by in ("product", "variant", "category")):
        return _decimal(row.get(name))
    if by not in (*PERIODS, *_FILTERS):
        raise inquiry.cannot_combine("figure", by)
    if group_count > _MOST_LOOKED_UP:
        raise CannotAnswerError(inquiry.words.say("too_many", most=_MOST_LOOKED_UP))
    if by in PERIODS and row["key"] == NONE:
        return None
    if by in PERIODS:
        first, last = period_days(by, row["key"])
        days = Days(max(first, days.first or first), min(last, days.last or last))
    own = {by: row["key"]} if by in _FILTERS else {}
    totals = inquiry.call("sales_report", days, **sales_filters(inquiry) | own)["totals"]
    return next((_decimal(each[name]) for each in totals if each["currency"] == row["currency"]), None)


def period_days(unit: str, key: str) -> tuple[date, date]:
    first = date.fromisoformat(f"{key}-01" if unit == "month" else key)
    after = next_month(first) if unit == "month" else first + timedelta(days=7 if unit == "week" else 1)
    return first, after - timedelta(days=1)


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
