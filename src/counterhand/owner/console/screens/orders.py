"""Orders: listing, filtering and searching them."""

from functools import partial

from starlette.responses import Response

from counterhand.owner.console import ranges
from counterhand.owner.console.formats import money_cell, time_cell
from counterhand.owner.console.paging import Rows, ToolList
from counterhand.owner.console.ranges import ChosenRange
from counterhand.owner.console.view import View, address
from counterhand.owner.console.words import CAUSES, ORDER_STATUSES
from counterhand.owner.own_calls import Result
from counterhand.owner.pages.tables import Cell, Table

SORTS = {
    "Placed": ({"sort": "oldest"}, {"sort": "newest"}),
    "Total": ({"sort": "smallest"}, {"sort": "largest"}),
}
# By the name of the tool's argument.
_CONDITIONS = {
    "has_refund": "With a refund",
    "owes_money": "Not paid in full",
    "partly_shipped": "Partly shipped",
    "has_promo_code": "With a discount code",
}
_FILTERS = ("search", "status", "signal", "outlet", "country", "min_total", "max_total")


async def overview(view: View) -> Response:
    chosen = await ChosenRange.of(view, "all_time")
    filters: Result = {name: view.asked(name) for name in _FILTERS}
    filters |= {name: True for name in _CONDITIONS if view.asked("only") == name}
    listed = ToolList(
        "list_orders", chosen.arguments | filters, partial(_table, view), SORTS, can_read_all=False
    )
    return await listed.respond(
        view,
        "orders.html",
        chosen=chosen,
        statuses={name: cell.text for name, cell in ORDER_STATUSES.items()},
        causes={name: each.title for name, each in CAUSES.items()},
        conditions=_CONDITIONS,
        is_filtered=any(filters.values()) or chosen.period != "all_time",
        has_more_filters=any(view.asked(name) for name in (*_FILTERS[2:], "only")),
        ranges=ranges,
    )


def order_cells(view: View, order: Result) -> dict[str, Cell | str | int]:
    """Return each column that a list of orders may have."""
    currency = order["currency"]
    return {
        "Order": Cell(order["id"], link=address("/order", id=order["id"])),
        "Placed": time_cell(order["created_at"], view.shop.settings.shop.zone),
        "Outlet": order.get("outlet", ""),
        "Status": ORDER_STATUSES[order["status"]],
        "Problem": ", ".join(CAUSES[cause].title for cause in order["signals"]),
        "Code": order["promo_code"] or "",
        "Lines": order["items_count"],
        "Currency": currency,
        "Total": money_cell(order["total"], currency),
        "Refunded": money_cell(order["refunded"], currency),
        "To refund": money_cell(order.get("to_refund"), currency),
    }


def _table(view: View, found: Rows) -> Table:
    rows = [order_cells(view, order) for order in found.rows]
    columns = [
        name
        for name in (
            "Order",
            "Placed",
            "Outlet",
            "Status",
            "Problem",
            "Code",
            "Currency",
            "Total",
            "Refunded",
        )
        if any(row[name] != "" for row in rows)
    ]
    return Table(
        "Orders", "", columns, [[row[name] for name in columns] for row in rows], len(rows), "No order fits."
    )
