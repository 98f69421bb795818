"""Putting a sales report together: totals, the comparison, a page of groups, and what the data lacks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Row
from typing import Any, NamedTuple

from counterhand.core.errors import RequestError
from counterhand.core.notices import Notice, code_of
from counterhand.core.periods import WEEKDAYS, TimeRange
from counterhand.serve.gate.current_call import told
from counterhand.serve.orders.figures import change_percent, values_of
from counterhand.serve.orders.results import RangeUsed, page_fields, snapshot_fields
from counterhand.serve.orders.sales_results import SalesGroup, SalesReport, SalesTotals
from counterhand.snapshots.cursors import cursor_offset
from counterhand.snapshots.orders.metrics.definitions import (
    COSTED_SALES,
    CURRENCY,
    FIRST_TIME,
    ROWS,
    SALES_DIMENSIONS,
    SALES_FIGURES,
    Figure,
)
from counterhand.snapshots.orders.metrics.query import NEVER, Query
from counterhand.snapshots.orders.model import NONE
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.sales.calendar import Comparison, period_around
from counterhand.snapshots.orders.sales.coverage import Covered, days_covered, previous_range
from counterhand.snapshots.orders.sales.outlets import outlet_warnings
from counterhand.snapshots.orders.sales.selection import select

# The `sort` that ranks groups by how their net sales changed.
CHANGE = "change"
# A group's keys and figures, by their names in the query.
_Values = Row | Mapping[str, Any]
_WHICH_PROFIT = (
    "gross_profit is net sales less cost of goods, before fees, with returns on their own day. It is the "
    "profit to report, and is not summary_stats' `profit` of whole orders."
)


@dataclass(frozen=True)
class SalesRequest:
    span: TimeRange
    # What was typed for each dimension that is filtered.
    filters: Mapping[str, str]
    is_loose: bool
    compare: Comparison | None
    dimensions: Sequence[str]
    figures: Sequence[str]
    sort: str | None
    ascending: bool


class _Group(NamedTuple):
    keys: tuple[str, ...]
    currency: str
    row: _Values
    # Its net sales in the earlier range. None if it is not compared.
    before: float | None


class SalesReporter:
    def __init__(self, reader: OrdersReader, request: SalesRequest, now: datetime) -> None:
        self._reader, self._request = reader, request
        self._dimensions = [SALES_DIMENSIONS[name] for name in request.dimensions]
        self._has_periods = any(each.is_period for each in self._dimensions)
        self._is_by_goods = any(each.grain == "line" for each in self._dimensions)
        if request.sort == CHANGE and (not request.compare or self._has_periods):
            raise RequestError(
                "sort=change needs `compare`, and groups that are not days, weeks or the like."
            )
        asked = (*request.figures, request.sort)
        self._figures = [each for name, each in SALES_FIGURES.items() if each.is_in_groups or name in asked]
        self._filters, self._warnings = select(reader, request.filters, is_loose=request.is_loose)
        self._covered, self._previous = Covered.of(reader, now), None
        if request.compare:
            self._previous, warnings = previous_range(
                self._covered, request.span, request.compare, reader.zone
            )
            self._warnings += warnings
        if self._previous:
            self._warnings += outlet_warnings(reader, self._previous, besides=request.span)
        # How often each weekday comes in the range. A sum over five Mondays is no match for one over four.
        self._weekdays: Counter[str] = Counter()
        if "weekday" in request.dimensions and not self._has_periods:
            days = days_covered(self._covered, request.span, reader.zone)
            self._weekdays.update(WEEKDAYS[day.weekday()].title() for day in days)

    def report(self, limit: int, cursor: str | None) -> SalesReport:
        reader, request = self._reader, self._request
        offset = cursor_offset(cursor, reader.metadata.revision, request)
        totals, end = self._totals(), offset + limit
        # Amounts in two currencies cannot be ranked together, so each currency has its own ranking.
        groups = [group for each in totals if self._dimensions for group in self._ranked(each.currency)]
        return SalesReport(
            **snapshot_fields(reader),
            range=RangeUsed.of(request.span, reader.zone),
            previous_range=self._previous and RangeUsed.of(self._previous, reader.zone),
            warnings=told(self._warnings),
            totals=totals,
            groups=list(map(self._described, groups[offset:end])),
            **page_fields(reader, request, end, len(groups)),
            data_gaps=told(self._gaps(totals, groups)),
            note=_WHICH_PROFIT if any(each.gross_profit is not None for each in totals) else None,
        )

    def _rows(
        self, figures: Sequence[Figure], span: TimeRange, currency: str, *, is_grouped: bool
    ) -> list[Row]:
        dimensions = self._dimensions if is_grouped else ()
        of_currency = {CURRENCY: [currency]} if len(self._reader.currencies) > 1 else {}
        return self._reader.rows(Query(figures, dimensions, {**self._filters, **of_currency}, span))

    def _totals(self) -> list[SalesTotals]:
        reader, figures, every, used = self._reader, SALES_FIGURES.values(), [], []
        for currency in reader.currencies:
            spans = filter(None, (self._request.span, self._previous))
            rows = [self._rows([*figures, ROWS], span, currency, is_grouped=False)[0] for span in spans]
            now, *earlier = (values_of(reader, figures, row, currency) for row in rows)
            compared = {}
            for before in earlier:
                names = (each.name for each in figures if each.unit != "percent")
                changes = {name: change_percent(now[name], before[name]) for name in names}
                compared = {"previous": before, "change_percent": changes}
            every.append(SalesTotals(**now, **compared, currency=currency))
            used += every[-1:] if any(row[ROWS.name] for row in rows) else []
        return used or every[:1]

    def _ranked(self, currency: str) -> list[_Group]:
        request, figures = self._request, list(self._figures)
        figures += [FIRST_TIME] if self._has_periods else []
        if self._is_by_goods:
            figures += [SALES_FIGURES["margin_percent"], SALES_FIGURES["costed_percent"], COSTED_SALES]
        rows: dict[tuple[str, ...], _Values] = {
            self._keys(row): row for row in self._rows(figures, request.span, currency, is_grouped=True)
        }
        before = None
        if self._previous and not self._has_periods:
            earlier = self._rows([SALES_FIGURES["net_sales"]], self._previous, currency, is_grouped=True)
            before = {self._keys(row): row["net_sales"] for row in earlier}
            if fallen := [row for row in earlier if self._keys(row) not in rows]:
                # These fell to nothing, so they have the figures of no sales.
                nothing = dict(self._rows(figures, NEVER, currency, is_grouped=False)[0])
                rows |= {self._keys(row): dict(row) | nothing for row in fallen}
        groups = [
            _Group(keys, currency, row, None if before is None else before.get(keys, 0))
            for keys, row in rows.items()
        ]

        def rank(group: _Group) -> tuple[object, ...]:
            """Unless a figure is named, periods come in their order. What is not known comes last."""
            if request.sort == CHANGE:
                value = None if group.before is None else (group.row["net_sales"] or 0) - group.before
            else:
                figure = SALES_FIGURES[request.sort or "net_sales"]
                value = group.row[figure.name] if figure.can_be_unknown else group.row[figure.name] or 0
                if not request.sort and (days := self._days_of(group)):
                    value /= days
            periods = [key for each, key in zip(self._dimensions, group.keys, strict=True) if each.is_period]
            amount = (value or 0) * (1 if request.ascending else -1)
            return [] if request.sort else periods, value is None, amount, group.keys

        return sorted(groups, key=rank)

    def _days_of(self, group: _Group) -> int:
        """Return how many days a group by weekday sums, and 0 for any other group."""
        return sum(self._weekdays[key] for key in self._keys_of("weekday", group)) if self._weekdays else 0

    def _keys_of(self, dimension: str, group: _Group) -> list[str]:
        return [
            key for name, key in zip(self._request.dimensions, group.keys, strict=True) if name == dimension
        ]

    def _keys(self, row: Row) -> tuple[str, ...]:
        return tuple([row[f"{each.name}_key"] for each in self._dimensions])

    def _described(self, group: _Group) -> SalesGroup:
        reader, (keys, currency, row, before) = self._reader, group
        fields: dict[str, Any] = values_of(reader, self._figures, row, currency)
        for prefix, each, key in zip(("", "then_"), self._dimensions, keys, strict=False):
            fields[f"{prefix}key"] = key or NONE
            fields[f"{prefix}name"] = row[f"{each.name}_name"] or (each.name_of(key) if key else NONE)
            if (
                each.is_period
                and key
                and self._is_partial(
                    period_around(each, row[FIRST_TIME.name], reader.zone, reader.first_weekday)
                )
            ):
                fields["partial"] = True
        if self._is_by_goods and row["margin_percent"] is not None:
            fields["margin_percent"] = row["margin_percent"]
        is_partly_costed = self._is_by_goods and row[COSTED_SALES.name] not in (None, row["net_sales"])
        if is_partly_costed and row["costed_percent"] is not None:
            fields["costed_percent"] = row["costed_percent"]
        net_sales = row["net_sales"] or 0
        if days := self._days_of(group):
            fields |= {"days": days, "net_sales_per_day": reader.amount(round(net_sales / days), currency)}
        if before is not None:
            fields["previous"] = reader.amount(int(before), currency)
            fields["change"] = reader.amount(int(net_sales - before), currency)
        return SalesGroup(**fields, currency=currency, change_percent=change_percent(net_sales, before))

    def _is_partial(self, period: tuple[datetime, datetime]) -> bool:
        (start, end), span, covered = period, self._request.span, self._covered
        is_cut = (span.start and span.start > start) or (span.end and span.end < end)
        if "outlet_ends" in map(code_of, outlet_warnings(self._reader, TimeRange(start, end))):
            return True
        return bool(is_cut or (covered and (covered.first > start or covered.end_within(end) < end)))

    def _gaps(self, totals: list[SalesTotals], groups: list[_Group]) -> Iterator[str]:
        is_of_goods = self._is_by_goods or any(each.grain == "line" for each in self._filters)
        stored = self._reader.metadata.sales_gaps
        yield from (gap for gap in stored if is_of_goods or code_of(gap) != "shared_refund")
        for_fees = "add_fees" if any(each.name == "shopify" for each in self._reader.metadata.outlets) else ""
        for name, figure in SALES_FIGURES.items():
            is_unknown = any(each.orders and getattr(each, name) is None for each in totals)
            if is_unknown and figure.needs not in ("", *map(code_of, stored)):
                yield Notice(figure.needs, "add_products" if figure.grain == "line" else for_fees)
        if with_fees := [n for each in totals if (n := each.orders_with_fees_percent) not in (None, 0, 100)]:
            yield Notice("some_fees", count=with_fees[0])
        if numbered := [
            key for group in groups for key in self._keys_of("channel", group) if key.isdecimal()
        ]:
            yield Notice("numbered_channel", "name_channels", name=numbered[0])
        shares = [share for each in totals if (share := each.costed_percent) not in (None, 100)]
        if shares and all(each.gross_profit is not None or not each.orders for each in totals):
            yield Notice("some_costs", count=shares[0])
        unknown = [
            Notice(each.needs, "add_products" if each.grain == "line" else "")
            for at, each in enumerate(self._dimensions)
            if each.needs and {group.keys[at] for group in groups} == {""}
        ]
        yield from unknown
        if not unknown and self._covered and any(t.orders and t.returning_orders is not None for t in totals):
            yield Notice(
                "returning_since", day=f"{self._covered.first.astimezone(self._reader.zone):%Y-%m-%d}"
            )
        shows_shares = self._is_by_goods and any(each.grain == "entry" for each in self._figures)
        if shows_shares or any(each.grain == "line" for each in self._filters):
            yield Notice("shares")
