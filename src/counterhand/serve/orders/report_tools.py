"""The orders server's reports on sales, customers and stock."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field

from counterhand.core.periods import Period
from counterhand.serve.gate.server import GatedServer
from counterhand.serve.orders.arguments import (
    CHOICE,
    Cursor,
    Outlet,
    PeriodName,
    Since,
    Until,
    one_of,
    up_to,
    with_default_aliases,
)
from counterhand.serve.orders.change_report import ChangeReport
from counterhand.serve.orders.customer_report import CustomerReport, CustomerView
from counterhand.serve.orders.sales_report import CHANGE, SalesReporter, SalesRequest
from counterhand.serve.orders.sales_results import SalesReport
from counterhand.serve.orders.stock_report import StockReport, StockRequest
from counterhand.serve.orders.times import ShopTimes
from counterhand.snapshots.orders.metrics.definitions import SALES_DIMENSIONS, SALES_FIGURES, SALES_FILTERS
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.sales.calendar import Comparison
from counterhand.snapshots.orders.sales.stock import StockView

# For a tool whose range has a default of its own.
OwnPeriod = Annotated[Literal["all_time", Period] | None, with_default_aliases("all_time", "all")]


def _with_filters(tool: Callable[..., Any]) -> Callable[..., Any]:
    """Replace `**filters` in the tool's signature with an argument for each dimension that is a filter."""
    signature = inspect.signature(tool)
    *named, _ = signature.parameters.values()
    for name, each in SALES_FILTERS.items():
        text = Annotated[str | None, Field(max_length=255, description=each.description)]
        named.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=text))
    tool.__signature__ = signature.replace(parameters=named)  # type: ignore[attr-defined]
    return tool


def add_report_tools(
    server: GatedServer, current_reader: Callable[[], OrdersReader], times: ShopTimes, most_rows: int
) -> None:
    rows = up_to(most_rows or 100)

    @server.read_tool("Report on sales")
    @_with_filters
    async def sales_report(
        period: PeriodName = "all_time",
        since: Since = None,
        until: Until = None,
        compare: Annotated[
            Literal["none", Comparison], CHOICE, Field(description="none unless the question compares.")
        ] = "none",
        group_by: Annotated[
            str,
            one_of(["none", *SALES_DIMENSIONS]),
            CHOICE,
            Field(description="A product is all its variants."),
        ] = "none",
        then_by: Annotated[
            str, one_of(["none", *SALES_DIMENSIONS]), CHOICE, Field(description="Splits each group.")
        ] = "none",
        figures: Annotated[
            list[Annotated[str, one_of(SALES_FIGURES), CHOICE]] | None,
            Field(description="More figures for each group."),
        ] = None,
        bought_with: Annotated[
            str | None, Field(max_length=255, description="A product: lists the others in its orders.")
        ] = None,
        loose: Annotated[bool, Field(description="true to count all that `product` fits.")] = False,
        sort: Annotated[
            str | None,
            one_of([*SALES_FIGURES, CHANGE]),
            CHOICE,
            Field(description="Default: by date, or else net_sales."),
        ] = None,
        ascending: Annotated[bool, Field(description="true for the worst first.")] = False,
        limit: Annotated[int, rows] = 20,
        cursor: Cursor = None,
        **filters: str | None,
    ) -> SalesReport:
        """Use it for sales as the shop's dashboard counts them: gross and net, discounts, returns, tax,
        fees, margin, time to ship, best and worst sellers, trends and comparisons. Not for order statuses
        or stock. Returns count on their own day. Days are the shop's."""
        reader = current_reader()
        span, warnings = times.range_of_orders(reader, period, since, until)
        if bought_with and group_by == "none":
            group_by = "product"
        request = SalesRequest(
            span,
            {name: text for name, text in (filters | {"bought_with": bought_with}).items() if text},
            loose,
            None if compare == "none" else compare,
            [name for name in dict.fromkeys((group_by, then_by)) if name != "none"],
            figures or [],
            sort or ("orders" if bought_with else None),
            ascending,
        )
        return times.warned(SalesReporter(reader, request, times.now()).report(limit, cursor), warnings)

    @server.read_tool("Explain a change in sales")
    async def explain_change(
        period: Annotated[OwnPeriod, Field(description="Default: last_week.")] = None,
        since: Since = None,
        until: Until = None,
        compare: Annotated[
            Comparison, CHOICE, Field(description="What it changed from.")
        ] = "previous_period",
        outlet: Outlet = None,
    ) -> ChangeReport:
        """Use it for why net sales rose or fell: fewer orders, smaller ones or returns, and which products,
        codes, outlets or places account for it. Not for plain figures."""
        reader = current_reader()
        period = period or ("all_time" if since or until else "last_week")
        span, warnings = times.range_of_orders(reader, period, since, until)
        return times.warned(ChangeReport.of(reader, span, compare, outlet, times.now()), warnings)

    @server.read_tool("Report on customers")
    async def customer_report(
        view: Annotated[
            CustomerView, CHOICE, Field(description="cohorts go by the month of the first order.")
        ] = "summary",
        period: PeriodName = "all_time",
        since: Since = None,
        until: Until = None,
        outlet: Outlet = None,
        limit: Annotated[int, rows] = 36,
    ) -> CustomerReport:
        """Use it for how many customers there are, who comes back and how soon, who has lapsed, what one is
        worth, and which first purchase brings them back. It only counts, and cannot name a customer."""
        reader = current_reader()
        span, warnings = times.range_of_orders(reader, period, since, until)
        return times.warned(CustomerReport.of(reader, view, span, outlet, limit, times.now()), warnings)

    @server.read_tool("Report on stock")
    async def stock_report(
        view: Annotated[
            StockView, CHOICE, Field(description="slow has stock and no sale in the range.")
        ] = "reorder",
        product: Annotated[str | None, Field(max_length=255, description="Only goods so named.")] = None,
        period: Annotated[
            OwnPeriod, Field(description="Of the sales to go by. Default: last_30_days.")
        ] = None,
        since: Since = None,
        until: Until = None,
        lead_days: Annotated[int, Field(ge=0, le=365, description="How long a delivery takes.")] = 14,
        limit: Annotated[int, rows] = 20,
        cursor: Cursor = None,
    ) -> StockReport:
        """Use it for what to reorder and how many, what does not sell, what is sold out, and all stock.
        Not for one SKU. reorder lists what runs out within `lead_days`. Only never_sold lists untracked
        goods."""
        reader = current_reader()
        period = period or ("all_time" if since or until or view == "never_sold" else "last_30_days")
        span, warnings = times.range_of_orders(reader, period, since, until)
        request = StockRequest(view, span, lead_days, product)
        return times.warned(StockReport.of(reader, request, limit, cursor, times.now()), warnings)
