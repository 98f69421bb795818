"""The orders server's reports on sales and stock."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from counterhand.core.periods import Period
from counterhand.serve.gate.server import GatedServer
from counterhand.serve.orders.arguments import (
    CHOICE,
    Cursor,
    PeriodName,
    PromoCode,
    Since,
    Until,
    with_default_aliases,
)
from counterhand.serve.orders.sales_report import SalesReporter, SalesRequest, SalesSort
from counterhand.serve.orders.sales_results import SalesReport
from counterhand.serve.orders.stock_report import StockReport, StockRequest
from counterhand.serve.orders.times import ShopTimes
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.sales.calendar import Comparison
from counterhand.snapshots.orders.sales.selection import Filters
from counterhand.snapshots.orders.sales.stock import StockView
from counterhand.snapshots.orders.sales.sums import SalesGroupBy

Rows = Annotated[int, Field(ge=1, le=100, description="Rows to return.")]


def add_report_tools(
    server: GatedServer, current_reader: Callable[[], OrdersReader], times: ShopTimes
) -> None:
    @server.read_tool("Report on sales")
    async def sales_report(
        period: PeriodName = "all_time",
        since: Since = None,
        until: Until = None,
        compare: Annotated[
            Literal["none", Comparison], CHOICE, Field(description="none unless the question compares.")
        ] = "none",
        group_by: Annotated[
            Literal["none", SalesGroupBy], CHOICE, Field(description="A product is all its variants.")
        ] = "none",
        product: Annotated[
            str | None, Field(max_length=255, description="A SKU, or words of a name.")
        ] = None,
        loose: Annotated[bool, Field(description="true to count all that `product` fits.")] = False,
        category: Annotated[str | None, Field(max_length=200, description="Only this category.")] = None,
        country: Annotated[str | None, Field(max_length=100, description="Such as FR.")] = None,
        channel: Annotated[str | None, Field(max_length=200, description="Such as web.")] = None,
        promo_code: PromoCode = None,
        sort: Annotated[
            SalesSort | None, CHOICE, Field(description="Default: by date, or else net_sales.")
        ] = None,
        ascending: Annotated[bool, Field(description="true for the worst first.")] = False,
        limit: Rows = 20,
        cursor: Cursor = None,
    ) -> SalesReport:
        """Use it for sales as the shop's dashboard counts them: gross and net, discounts, returns, tax,
        average order value, margin, best and worst sellers, trends and comparisons. Not for order statuses
        or stock. Returns count on their own day. Days are the shop's."""
        reader = current_reader()
        span, warnings = times.range_of_orders(reader, period, since, until)
        request = SalesRequest(
            span,
            Filters(product, category, country, channel, promo_code, loose),
            None if compare == "none" else compare,
            None if group_by == "none" else group_by,
            sort,
            ascending,
        )
        report = SalesReporter(reader, request, times.now(), times.zone).report(limit, cursor)
        report.warnings += warnings
        return times.with_age_warning(report)

    @server.read_tool("Report on stock")
    async def stock_report(
        view: Annotated[StockView, CHOICE, Field(description="slow has stock and no sale.")] = "reorder",
        product: Annotated[str | None, Field(max_length=255, description="Only goods so named.")] = None,
        period: Annotated[
            Literal["all_time", Period] | None,
            with_default_aliases("all_time", "all"),
            Field(description="Of the sales to go by. Default: last_30_days."),
        ] = None,
        since: Since = None,
        until: Until = None,
        lead_days: Annotated[int, Field(ge=0, le=365, description="How long a delivery takes.")] = 14,
        limit: Rows = 20,
        cursor: Cursor = None,
    ) -> StockReport:
        """Use it for what to reorder and how many, what does not sell, what is sold out, and all stock.
        Not for one SKU. reorder lists what runs out within `lead_days`. Untracked goods are in no list."""
        reader = current_reader()
        period = period or ("all_time" if since or until else "last_30_days")
        span, warnings = times.range_of_orders(reader, period, since, until)
        request = StockRequest(view, span, lead_days, product)
        report = StockReport.of(reader, request, limit, cursor, times.now(), times.zone)
        report.warnings += warnings
        return times.with_age_warning(report)
