"""What `summary_stats` returns."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from sqlite3 import Row
from typing import Any, Self

from pydantic import BaseModel, Field

from counterhand.core.notices import Notice
from counterhand.core.periods import TimeRange
from counterhand.serve.gate.current_call import told
from counterhand.serve.orders.figures import values_of
from counterhand.serve.orders.results import RangedResult, RangeUsed, omitted_if_none, snapshot_fields
from counterhand.snapshots.orders.metrics.definitions import (
    CURRENCY,
    ITEM_DIMENSIONS,
    ITEM_FIGURES,
    ORDER_DIMENSIONS,
    ORDER_FIGURES,
    PERIODS,
)
from counterhand.snapshots.orders.metrics.query import Query
from counterhand.snapshots.orders.model import CAUSES, NONE, REVENUE_STATUSES, STATUSES
from counterhand.snapshots.orders.reader import OrdersReader

_MAX_PERIODS, _MAX_GROUPS = 100, 50
_DEFINITIONS_NOTE = (
    "revenue is of paid, shipped and delivered orders, less partial refunds, and includes delivery and tax. "
    "profit is of `profit_orders` whole orders, after fees and their later refunds and before delivery "
    "expenses. The profit to report for a period is sales_report's gross_profit."
)
_LINE_ITEMS_NOTE = "In groups, revenue and profit are of lines alone, before discounts, refunds and fees."


class CurrencySums(BaseModel):
    currency: str
    orders_count: int
    ordered: str = Field(description="Every order's total, whatever its status.")
    revenue: str = Field(description="Paid, shipped and delivered orders, less partial refunds.")
    unpaid: str | None = omitted_if_none("The part of revenue that is not recorded as paid, if any.")
    refunded: str = Field(description="All the money that went back on these orders.")
    profit: str | None = Field(description="Before delivery expenses. Null if no order has one.")
    profit_orders: int = Field(description="How many orders the profit is of.")


class SummaryGroup(BaseModel):
    key: str = Field(description="A day, month, SKU, category or carrier.")
    name: str | None = omitted_if_none("A product's.")
    signals: dict[str, int] | None = omitted_if_none("Orders by cause, if there are any.")
    orders_count: int
    quantity: int | float | None = omitted_if_none(
        "Sold, in `unit`. For products, and categories of one unit."
    )
    unit: str | None = omitted_if_none("pcs, or g for grams.")
    currency: str
    ordered: str | None = omitted_if_none("Not for products and categories.")
    revenue: str
    refunded: str | None = omitted_if_none("Not for products and categories.")
    profit: str | None
    profit_orders: int | None = omitted_if_none("Given where some orders have no profit.")


class OrdersSummary(RangedResult):
    orders_count: int = Field(description="Whole orders created in the range.")
    statuses: dict[str, int] = Field(description="Orders by status. A status with none is left out.")
    signals: dict[str, int] = Field(description="Orders by cause. `data_gaps` says which cannot be seen.")
    money: list[CurrencySums] = Field(description="Currencies are never added together.")
    groups: list[SummaryGroup]
    highest_revenue: SummaryGroup | None = omitted_if_none("Of all the groups, if they are in one currency.")
    matched_count: int = Field(description="How many groups there are. Without `group_by`, how many orders.")
    truncated: bool
    data_gaps: list[str]
    note: str

    @classmethod
    def of(cls, reader: OrdersReader, span: TimeRange, group_by: str | None) -> Self:
        figures = list(ORDER_FIGURES.values())
        rows = sorted(
            reader.rows(Query(figures, [CURRENCY], span=span)), key=lambda row: -row["orders_count"]
        )
        # Only its counts mean anything, since money in two currencies cannot be added.
        count = Counter({name: sum(row[name] or 0 for row in rows) for name in ORDER_FIGURES})
        is_by_item = group_by in ITEM_DIMENSIONS
        groups, group_count = (
            (_of_items if is_by_item else _of_orders)(reader, span, group_by) if group_by else ([], 0)
        )
        which = "latest" if group_by in PERIODS else "largest"
        notes = {
            _DEFINITIONS_NOTE: True,
            "`unpaid` is the part of revenue that is not recorded as paid.": count["unpaid"],
            _LINE_ITEMS_NOTE: is_by_item,
            f"Only the {which} groups are shown, but `money` is of all.": group_count > len(groups),
        }
        nothing: Any = dict.fromkeys(ORDER_FIGURES) | {"currency_key": reader.metadata.currency}
        return cls(
            **snapshot_fields(reader),
            range=RangeUsed.of(span, reader.zone),
            orders_count=count["orders_count"],
            statuses={status: orders for status in STATUSES if (orders := count[f"is_{status}"])},
            signals={cause: count[cause] for cause in CAUSES},
            money=[CurrencySums(**_sums(reader, row)) for row in rows or [nothing]],
            groups=groups,
            highest_revenue=_highest(groups) if group_count == len(groups) or is_by_item else None,
            matched_count=group_count if group_by else count["orders_count"],
            truncated=group_count > len(groups),
            data_gaps=told([*_left_out(count), *reader.metadata.data_gaps]),
            note=" ".join(note for note, applies in notes.items() if applies),
        )


def _highest(groups: list[SummaryGroup]) -> SummaryGroup | None:
    """Computed here because a small model cannot reliably pick the largest of twenty amounts."""
    is_comparable = len(groups) > 1 and len({group.currency for group in groups}) == 1
    return max(groups, key=lambda group: Decimal(group.revenue)) if is_comparable else None


def _left_out(count: Counter[str]) -> Iterator[Notice]:
    if orders := count["orders_count"] - count["with_total"]:
        yield Notice("without_total", count=orders)
    if orders := sum(count[f"is_{status}"] for status in REVENUE_STATUSES) - count["with_revenue"]:
        yield Notice("without_revenue", count=orders)
    if orders := count["is_unknown"]:
        yield Notice("without_status", count=orders)


def _sums(reader: OrdersReader, row: Row) -> dict[str, Any]:
    sums = values_of(reader, ORDER_FIGURES.values(), row, row["currency_key"])
    return sums | {"currency": row["currency_key"], "unpaid": sums["unpaid"] if row["unpaid"] else None}


def _of_orders(reader: OrdersReader, span: TimeRange, by: str) -> tuple[list[SummaryGroup], int]:
    """Return the latest periods, oldest first, or the groups with the most orders, and how many there are."""
    rows = reader.rows(Query(list(ORDER_FIGURES.values()), [ORDER_DIMENSIONS[by], CURRENCY], span=span))
    if by in PERIODS:
        latest = set(sorted({row[f"{by}_key"] for row in rows})[-_MAX_PERIODS:])
        rows.sort(key=lambda row: (row[f"{by}_key"], -row["orders_count"]))
        shown = [row for row in rows if row[f"{by}_key"] in latest]
    else:
        shown = sorted(rows, key=lambda row: -row["orders_count"])[:_MAX_GROUPS]
    groups = []
    for row in shown:
        sums = _sums(reader, row)
        sums["profit_orders"] = (
            row["profit_orders"] if 0 < row["profit_orders"] < row["with_revenue"] else None
        )
        signals = {cause: row[cause] for cause in CAUSES if row[cause]}
        groups.append(SummaryGroup(**sums, key=row[f"{by}_key"] or NONE, signals=signals or None))
    return groups, len(rows)


def _of_items(reader: OrdersReader, span: TimeRange, by: str) -> tuple[list[SummaryGroup], int]:
    """Return each currency's highest revenue, then each one's second, and so on, and how many there are."""
    figures, places, ranked = list(ITEM_FIGURES.values()), Counter[str](), []
    rows = reader.rows(Query(figures, [ITEM_DIMENSIONS[by], CURRENCY], span=span))
    for row in sorted(rows, key=lambda row: -row["revenue"]):
        places[currency := row["currency_key"]] += 1
        ranked.append((places[currency], currency, row))
    groups = [
        SummaryGroup(
            **values_of(reader, figures, row, currency),
            key=row[f"{by}_key"] or NONE,
            name=row[f"{by}_name"],
            currency=currency,
        )
        for _, currency, row in sorted(ranked, key=lambda each: each[:2])[:_MAX_GROUPS]
    ]
    return groups, len(rows)
