"""Putting a sales report together: totals, the comparison, a page of groups, and what the data lacks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from sqlite3 import Row
from typing import Literal, get_args

from counterhand.core.countries import country_name
from counterhand.core.periods import TimeRange, day_start
from counterhand.serve.orders.results import RangeUsed, page_fields, snapshot_fields
from counterhand.serve.orders.sales_results import (
    SalesFigures,
    SalesGroup,
    SalesReport,
    SalesTotals,
    change_percent,
    net_sales,
    percent,
)
from counterhand.snapshots.cursors import cursor_offset
from counterhand.snapshots.orders.model import NONE
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.sales.calendar import Comparison, days_of
from counterhand.snapshots.orders.sales.coverage import Covered, previous_range
from counterhand.snapshots.orders.sales.selection import Filters, select
from counterhand.snapshots.orders.sales.sums import GoodsUnit, SalesGroupBy, SalesSums

SalesSort = Literal["net_sales", "units", "orders", "gross_profit", "returns"]

_PERIODS = ("day", "week", "month")
_GOODS = get_args(GoodsUnit)
_SORT_COLUMNS = {"units": "units", "orders": "orders", "gross_profit": "profit", "returns": "returns"}
_NO_COSTS = "Profit needs costs: import with --products, or from a database that has unit_cost."
_IF_NONE_IS_KNOWN = {
    "country": "The source has no countries.",
    "channel": "The source has no channels.",
    "category": "Categories need the products: import with --products, or from a database that lists them.",
    "customer_type": "The source does not say who bought, so new and returning cannot be told apart.",
}


@dataclass(frozen=True)
class SalesRequest:
    span: TimeRange
    filters: Filters
    compare: Comparison | None
    group_by: SalesGroupBy | None
    sort: SalesSort | None
    ascending: bool


class SalesReporter:
    def __init__(self, reader: OrdersReader, request: SalesRequest, now: datetime, zone: tzinfo) -> None:
        self._reader, self._request, self._zone = reader, request, zone
        selection, self._warnings = select(reader, request.filters)
        self._sums = SalesSums(reader, selection, zone)
        self._covered = Covered.of(reader, now, zone)
        self._previous = None
        if request.compare:
            self._previous, warning = previous_range(self._covered, request.span, request.compare, zone)
            self._warnings += [warning] if warning else []

    def report(self, limit: int, cursor: str | None) -> SalesReport:
        reader, request = self._reader, self._request
        offset = cursor_offset(cursor, reader.metadata.revision, request)
        totals = self._totals()
        rows = self._sorted_groups([each.currency for each in totals])
        end = offset + limit
        return SalesReport(
            **snapshot_fields(reader),
            range=RangeUsed.of(request.span, self._zone),
            previous_range=self._previous and RangeUsed.of(self._previous, self._zone),
            warnings=self._warnings,
            totals=totals,
            groups=list(self._groups(rows[offset:end])),
            **page_fields(reader, request, end, len(rows)),
            data_gaps=self._gaps(totals, {row["key"] for _, row in rows}),
        )

    def _totals(self) -> list[SalesTotals]:
        every, used = [], []
        for currency in self._reader.currencies:
            row = self._sums.totals(self._request.span, currency)
            before = self._previous and self._sums.totals(self._previous, currency)
            figures = SalesFigures.of(self._reader, row, currency)
            every.append(totals := SalesTotals(**dict(figures), currency=currency))
            if before:
                totals.previous = SalesFigures.of(self._reader, before, currency)
                totals.change_percent = figures.change_from(totals.previous)
            if row["entries"] or (before and before["entries"]):
                used.append(totals)
        return used or every[:1]

    def _sorted_groups(self, currencies: list[str]) -> list[tuple[str, Row]]:
        """Amounts in two currencies cannot be ranked together, so each currency has its own ranking."""
        request, found = self._request, []
        if not request.group_by:
            return []
        for currency in currencies:
            rows = sorted(
                self._sums.groups(request.group_by, request.span, currency), key=lambda row: row["key"]
            )
            if request.sort or request.group_by not in _PERIODS:
                rows.sort(key=_rank(request.sort or "net_sales", ascending=request.ascending))
            found += [(currency, row) for row in rows]
        return found

    def _groups(self, page: list[tuple[str, Row]]) -> Iterator[SalesGroup]:
        group_by = self._request.group_by
        before: dict[tuple[str, str], int] = {}
        if group_by and group_by not in _PERIODS and self._previous:
            for currency in {currency for currency, _ in page}:
                rows = self._sums.groups(group_by, self._previous, currency)
                before |= {(currency, row["key"]): net_sales(row) for row in rows}
        for currency, row in page:
            key = row["key"] or NONE
            group = SalesGroup.of(self._reader, row, currency, key=key, name=row["name"] or key)
            group.change_percent = change_percent(net_sales(row), before.get((currency, row["key"])))
            if row["costed"] not in (None, net_sales(row)) and group_by in _GOODS:
                group.costed_percent = percent(row["costed"], net_sales(row))
            if group_by not in _GOODS:
                group.margin_percent = None
            if group_by == "country":
                group.name = country_name(key)
            if group_by in _PERIODS and row["key"]:
                self._describe_period(group, str(group_by))
            yield group

    def _describe_period(self, group: SalesGroup, unit: str) -> None:
        first, after = days_of(unit, group.key)
        start, end = day_start(first, self._zone), day_start(after, self._zone)
        span, covered = self._request.span, self._covered
        if unit == "week":
            group.name = f"{first} to {after - timedelta(days=1)}"
        is_cut = (span.start and span.start > start) or (span.end and span.end < end)
        if is_cut or (covered and (covered.first > start or covered.end_within(end) < end)):
            group.partial = True

    def _gaps(self, totals: list[SalesTotals], keys: set[str]) -> list[str]:
        request, gaps = self._request, list(self._reader.metadata.sales_gaps)
        if any(each.orders and each.gross_profit is None for each in totals):
            gaps.append(_NO_COSTS)
        elif shares := [share for each in totals if (share := each.costed_percent) not in (None, 100)]:
            gaps.append(f"Profit and margin cover the {shares[0]:g}% of net sales that have a cost.")
        if keys == {""} and request.group_by in _IF_NONE_IS_KNOWN:
            gaps.append(_IF_NONE_IS_KNOWN[request.group_by])
        elif self._covered and any(each.orders and each.returning_orders is not None for each in totals):
            first = self._covered.first.astimezone(self._zone)
            gaps.append(f'"Returning" knows only the imported orders, from {first:%Y-%m-%d}.')
        if request.filters.product or request.filters.category:
            gaps.append("Shipping, tax and tips are these goods' share of their orders', by amount.")
        return gaps


def _rank(sort: SalesSort, *, ascending: bool) -> Callable[[Row], tuple[bool, float]]:
    """A group whose profit is not known comes last either way."""

    def key(row: Row) -> tuple[bool, float]:
        value = net_sales(row) if sort == "net_sales" else row[_SORT_COLUMNS[sort]]
        return value is None, (value or 0) * (1 if ascending else -1)

    return key
