"""A figure for each day, product, country or other group."""

from decimal import Decimal
from typing import NamedTuple

from counterhand.core.periods import Days
from counterhand.owner.ask.answers.inquiry import MOST_READ, Inquiry, Result
from counterhand.owner.ask.answers.measures import (
    NEAREST_IN_SALES,
    SUMMARY,
    decimal,
    is_count,
    is_of_listed_orders,
    order_filters,
    sales_filters,
    unit_of,
)
from counterhand.owner.ask.planning.query import Query, UnclearError
from counterhand.snapshots.orders.metrics.definitions import ORDER_DIMENSIONS, PERIODS, SALES_DIMENSIONS

_MOST_SHOWN = 100


class Group(NamedTuple):
    # A key and a name for each dimension.
    keys: tuple[str, ...]
    names: tuple[str, ...]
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
    query = inquiry.query
    by, *others = query.by
    is_of_orders = is_of_listed_orders(query) or not SALES_DIMENSIONS.keys() >= set(query.by)
    is_summed = query.subject in NEAREST_IN_SALES and by in PERIODS and not (others or query.filters)
    if not is_of_orders:
        return (is_summed and _from_summary(inquiry, days, query.subject)) or _from_sales(inquiry, days)
    if query.subject == "orders" and by in ORDER_DIMENSIONS and not others:
        counts = inquiry.call("list_orders", days, **order_filters(inquiry), count_by=by, limit=1)["counts"]
        groups = [Group((key,), (key,), "", Decimal(count)) for key, count in counts.items()]
        return Grouped("orders", groups, len(groups))
    figure = "revenue" if query.subject == "net_sales" else query.subject
    if query.by == ("carrier",) and figure in SUMMARY and not query.filters:
        return _from_summary(inquiry, days, figure) or Grouped(figure, [], 0)
    raise UnclearError("cannot_combine", [query.without("by", "rank")], parts=list(query.by))


def is_per_day(query: Query, figure: str) -> bool:
    is_a_sum = unit_of(figure) in ("money", "count", "quantity") and figure != "average_order_value"
    return "weekday" in query.by and is_a_sum and not PERIODS.keys() & set(query.by)


def is_by_change(query: Query) -> bool:
    """Whether groups are ranked by how far they rose or fell."""
    is_of_sales = NEAREST_IN_SALES.get(query.subject, query.subject) == "net_sales"
    return bool(query.compare and query.rank and is_of_sales and not PERIODS.keys() & set(query.by))


def _from_summary(inquiry: Inquiry, days: Days, figure: str) -> Grouped | None:
    """Return None if there are more groups than a summary holds."""
    summary = inquiry.call("summary_stats", days, group_by=inquiry.query.by[0])
    groups = [
        Group((row["key"],), (row["key"],), row["currency"], decimal(row[SUMMARY[figure]]))
        for row in summary["groups"]
    ]
    groups = _across_currencies(groups) if is_count(figure) else groups
    return None if summary["truncated"] else Grouped(figure, groups, len(groups))


def _from_sales(inquiry: Inquiry, days: Days) -> Grouped:
    query = inquiry.query
    figure = NEAREST_IN_SALES.get(query.subject, query.subject)
    name = "change" if is_by_change(query) else figure
    arguments = sales_filters(inquiry) | dict(zip(("group_by", "then_by"), query.by, strict=False))
    arguments |= {"sort": name, "ascending": query.rank == "bottom" or None}
    arguments |= {"compare": query.compare} if is_by_change(query) else {}
    count = max(inquiry.row_count(), _MOST_SHOWN)
    report = inquiry.paged("groups", count, "sales_report", days, **arguments)
    # A first page may hold only the first currency, and periods are shown in their own order.
    if report["truncated"] and count < MOST_READ and (report["totals"][1:] or PERIODS.keys() & set(query.by)):
        report = inquiry.paged("groups", MOST_READ, "sales_report", days, **arguments)
    groups = []
    for row in report["groups"]:
        value = decimal(row.get(name))
        value = round(value / row.get("days", 1), 2) if value and is_per_day(query, figure) else value
        keys, names = (
            [row[each] for each in (field, f"then_{field}") if each in row] for field in ("key", "name")
        )
        groups.append(Group(tuple(keys), tuple(names), row["currency"], value, row))
    joined = _across_currencies(groups) if is_count(figure) else groups
    return Grouped(figure, joined, report["matched_count"] - len(groups) + len(joined))


def _across_currencies(groups: list[Group]) -> list[Group]:
    """Counts add up, as money in two currencies does not."""
    joined: dict[tuple[str, ...], Group] = {}
    for group in groups:
        if before := joined.get(group.keys):
            group = group._replace(value=(before.value or Decimal()) + (group.value or 0), row=None)
        joined[group.keys] = group._replace(currency="")
    return list(joined.values())
