"""What `summary_stats` returns."""

from collections import Counter
from datetime import tzinfo
from decimal import Decimal
from sqlite3 import Row
from typing import Self

from pydantic import BaseModel, Field

from counterhand.core.periods import TimeRange
from counterhand.core.text import counted
from counterhand.serve.orders.results import RangedResult, RangeUsed, omitted_if_none, snapshot_fields
from counterhand.snapshots.orders.model import CAUSES, REVENUE_STATUSES, STATUSES
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.summaries import (
    GroupBy,
    OrderGroup,
    Tally,
    by_carrier,
    by_date,
    by_goods,
    tally_of,
)

_DEFINITIONS_NOTE = (
    "revenue is of paid, shipped and delivered orders, less partial refunds, and includes delivery and tax. "
    "profit is before delivery expenses, and of `profit_orders` orders only."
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

    @classmethod
    def of_orders(cls, reader: OrdersReader, group: OrderGroup) -> Self:
        sums = _sums(reader, group.currency, group.counts)
        return cls(
            key=group.key,
            **sums.model_dump(exclude={"profit_orders", "unpaid"}),
            profit_orders=sums.profit_orders
            if 0 < sums.profit_orders < group.counts["with_revenue"]
            else None,
            signals={cause: group.counts[cause] for cause in CAUSES if group.counts[cause]} or None,
        )

    @classmethod
    def of_lines(cls, reader: OrdersReader, row: Row, group_by: GroupBy) -> Self:
        has_quantity = row["has_one_unit"] and row["quantity"] is not None
        return cls(
            key=row["key"],
            name=row["name"] if group_by == "product" else None,
            orders_count=row["orders"],
            quantity=round(row["quantity"], 6) if has_quantity else None,
            unit=row["unit"] if has_quantity else None,
            currency=row["currency"],
            revenue=reader.amount(row["revenue"], row["currency"]),
            profit=reader.money(row["profit"], row["currency"]),
        )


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
    def of(
        cls,
        reader: OrdersReader,
        span: TimeRange,
        group_by: GroupBy | None,
        zone: tzinfo,
        warnings: list[str],
    ) -> Self:
        tally = tally_of(reader, span)
        groups, group_count = _groups(reader, span, group_by, zone) if group_by else ([], 0)
        which = "latest" if group_by in ("day", "month") else "largest"
        is_by_line_item = group_by in ("product", "category")
        notes = {
            _DEFINITIONS_NOTE: True,
            "`unpaid` is the part of revenue that is not recorded as paid.": any(
                counts["unpaid"] for _, counts in tally.currencies()
            ),
            _LINE_ITEMS_NOTE: is_by_line_item,
            f"Only the {which} groups are shown, but `money` is of all.": group_count > len(groups),
        }
        return cls(
            **snapshot_fields(reader),
            range=RangeUsed.of(span, zone),
            warnings=warnings,
            orders_count=tally.count("orders"),
            statuses={status: count for status in STATUSES if (count := tally.count(f"status:{status}"))},
            signals={cause: tally.count(cause) for cause in CAUSES},
            money=[
                _sums(reader, *pair) for pair in tally.currencies() or [(reader.metadata.currency, Counter())]
            ],
            groups=groups,
            highest_revenue=_highest(groups) if group_count == len(groups) or is_by_line_item else None,
            matched_count=group_count if group_by else tally.count("orders"),
            truncated=group_count > len(groups),
            data_gaps=_exclusion_notes(tally) + reader.metadata.data_gaps,
            note=" ".join(note for note, applies in notes.items() if applies),
        )


def _highest(groups: list[SummaryGroup]) -> SummaryGroup | None:
    """Computed here because a small model cannot reliably pick the largest of twenty amounts."""
    is_comparable = len(groups) > 1 and len({group.currency for group in groups}) == 1
    return max(groups, key=lambda group: Decimal(group.revenue)) if is_comparable else None


def _exclusion_notes(tally: Tally) -> list[str]:
    earning = sum(tally.count(f"status:{status}") for status in REVENUE_STATUSES)
    counts = {
        "The sums leave out {} with no known total.": tally.count("orders") - tally.count("with_total"),
        "Revenue leaves out {} whose total or refunds are unknown.": earning - tally.count("with_revenue"),
        "Revenue leaves out {} of unknown status.": tally.count("status:unknown"),
    }
    return [sentence.format(counted(count, "order")) for sentence, count in counts.items() if count]


def _sums(reader: OrdersReader, currency: str, counts: Counter[str]) -> CurrencySums:
    return CurrencySums(
        currency=currency,
        orders_count=counts["orders"],
        ordered=reader.amount(counts["ordered"], currency),
        revenue=reader.amount(counts["revenue"], currency),
        unpaid=reader.money(counts["unpaid"] or None, currency),
        refunded=reader.amount(counts["refunded"], currency),
        profit=reader.amount(counts["profit"], currency) if counts["with_profit"] else None,
        profit_orders=counts["with_profit"],
    )


def _groups(
    reader: OrdersReader, span: TimeRange, group_by: GroupBy, zone: tzinfo
) -> tuple[list[SummaryGroup], int]:
    if group_by in ("product", "category"):
        rows, count = by_goods(reader, span, group_by)
        return [SummaryGroup.of_lines(reader, row, group_by) for row in rows], count
    groups, count = (
        by_carrier(reader, span) if group_by == "carrier" else by_date(reader, span, group_by, zone)
    )
    return [SummaryGroup.of_orders(reader, group) for group in groups], count
