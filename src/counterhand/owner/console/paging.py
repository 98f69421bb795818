"""Lists that are longer than one result."""

from collections.abc import Callable
from typing import NamedTuple

from starlette.responses import Response

from counterhand.owner.console.downloads import csv_download
from counterhand.owner.console.view import View, notices
from counterhand.owner.own_calls import Result
from counterhand.owner.pages.tables import Link, Table

_PAGE_SIZES = {"list_orders": 50}
_ROW_NAMES = {"list_orders": "orders", "sales_report": "groups", "stock_report": "items"}


class Rows(NamedTuple):
    rows: list[Result]
    # The last result that was read.
    result: Result


async def rows_of(view: View, tool: str, most: int | None, arguments: Result, currency: str = "") -> Rows:
    """Follow the cursor until there are `most` rows, of this currency if one is given."""
    rows: list[Result] = []
    size = _PAGE_SIZES.get(tool, 100)
    arguments = arguments | {"limit": size if currency or not most else min(most, size)}
    while True:
        result = await view.shop.orders(tool, **arguments)
        rows += [row for row in result[_ROW_NAMES[tool]] if not currency or row["currency"] == currency]
        if not result["next_cursor"] or (most and len(rows) >= most):
            return Rows(rows[:most], result)
        arguments["cursor"] = result["next_cursor"]


def list_links(view: View, path: str, has_more: bool, **query: object) -> list[Link]:
    see_all = [Link("See all", view.url(path, **query))] * has_more
    return [*see_all, Link("Download CSV", view.url(path, **query, format="csv"))]


def on_screen(table: Table) -> Table:
    """A page shows each amount with its currency, where a download needs a column for that."""
    return table.without("Currency").without_unknown_figures()


async def whole_list(
    view: View,
    tool: str,
    arguments: Result,
    table_of: Callable[[Rows], Table],
    back: Link,
    currency: str = "",
) -> Response:
    """Answer with one page of the list, or with all of it as a download.

    The tools page through all currencies at once, so the rows of one are not split into pages.
    """
    if view.asked("format") == "csv":
        return csv_download(table_of(await rows_of(view, tool, None, arguments, currency)))
    size = None if currency else _PAGE_SIZES.get(tool, 100)
    page = await rows_of(view, tool, size, arguments | {"cursor": view.asked("cursor")}, currency)
    count = len(page.rows) if currency else page.result["matched_count"]
    table = on_screen(table_of(page))._replace(row_count=0, links=list_links(view, "", has_more=False))
    warnings = notices([page.result], "warnings")
    return view.page("list.html", table=table, count=count, result=page.result, warnings=warnings, back=back)
