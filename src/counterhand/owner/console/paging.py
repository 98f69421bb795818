"""Lists that are longer than one result, and sorting them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from starlette.responses import Response

from counterhand.core.text import slug
from counterhand.owner.console.downloads import csv_download
from counterhand.owner.console.shop import MOST_ROWS
from counterhand.owner.console.view import View, notices
from counterhand.owner.own_calls import Result
from counterhand.owner.pages.tables import Link, Sorting, Table

_PAGE_SIZES = {"list_orders": 50, "sales_report": 100, "stock_report": 100}
_ROW_NAMES = {"list_orders": "orders", "sales_report": "groups", "stock_report": "items"}


class Rows(NamedTuple):
    rows: list[Result]
    # The last result that was read.
    result: Result


async def rows_of(view: View, tool: str, most: int | None, arguments: Result, currency: str = "") -> Rows:
    """Follow the cursor until there are `most` rows, of this currency if one is given."""
    rows: list[Result] = []
    size = _PAGE_SIZES[tool]
    arguments = arguments | {"limit": size if currency or not most else min(most, size)}
    while True:
        result = await view.shop.orders(tool, **arguments)
        rows += [row for row in result[_ROW_NAMES[tool]] if not currency or row["currency"] == currency]
        if not result["next_cursor"] or (most and len(rows) >= most):
            return Rows(rows[:most], result)
        arguments |= {"cursor": result["next_cursor"], "limit": MOST_ROWS}


def list_links(view: View, path: str, has_more: bool, **query: object) -> list[Link]:
    see_all = [Link("See all", view.url(path, **query))] if has_more else []
    return [*see_all, Link("Download CSV", view.url(path, **query, format="csv"))]


def on_screen(table: Table) -> Table:
    """A page shows each amount with its currency, where a download needs a column for that."""
    return table.without("Currency").without_unknown_figures()


def asked_sort(view: View, columns: Iterable[str]) -> str | None:
    """Return the column that the address asks to sort by."""
    return next((each for each in columns if slug(each) == view.asked("sort")), None)


def is_ascending(view: View) -> bool:
    return view.asked("order") == "ascending"


def in_asked_order(view: View, table: Table) -> Table:
    column = asked_sort(view, table.columns)
    return table.sorted_by(column, is_ascending=is_ascending(view)) if column else table


def with_sorting(
    view: View, table: Table, path: str = "", only: Iterable[str] = (), **query: object
) -> Table:
    """Make headings links. A first click puts the largest or latest first, or names from A."""
    if not table.rows:
        return table
    current, sorting = None if path else asked_sort(view, table.columns), {}
    for column, cell in zip(table.columns, table.cells()[0], strict=True):
        order = view.asked("order", "descending") if column == current else ""
        starts_ascending = cell.number is None and not cell.iso
        wants_ascending = not is_ascending(view) if order else starts_ascending
        wanted = {"sort": slug(column), "order": "ascending" if wants_ascending else "descending"}
        if not only or column in only:
            sorting[column] = Sorting(view.url(path, **query, **wanted), order)
    return table._replace(sorting=sorting)


@dataclass(frozen=True)
class ToolList:
    """A tool's rows as a table: a page of them, or all of them as a download."""

    tool: str
    arguments: Result
    table_of: Callable[[Rows], Table]
    # For each column that the tool can sort by, its arguments for the ascending and the descending order.
    sorts: Mapping[str, tuple[Result, Result]] = field(default_factory=dict)
    # To sort by any other column, all rows are read. False rules that out, for a list that may be huge.
    can_read_all: bool = True
    # Set to show the rows of only one currency. The tools page through all at once, so all are then read.
    currency: str = ""

    async def respond(self, view: View, template: str = "list.html", **facts: object) -> Response:
        arguments, size = self.arguments, _PAGE_SIZES[self.tool]
        if column := asked_sort(view, self.sorts):
            arguments = arguments | self.sorts[column][0 if is_ascending(view) else 1]
        is_sorted_here = bool(view.asked("sort")) and not column and self.can_read_all
        is_download = view.asked("format") == "csv"
        if is_download or is_sorted_here or self.currency:
            found = await rows_of(view, self.tool, None, arguments, self.currency)
            table = in_asked_order(view, self.table_of(found)) if is_sorted_here else self.table_of(found)
            if is_download:
                return csv_download(table)
            start, count = int(text) if (text := view.asked("start")).isdecimal() else 0, len(table.rows)
            table = table._replace(rows=table.rows[start : start + size])
            next_page = view.url(start=start + size) if start + size < count else ""
        else:
            found = await rows_of(view, self.tool, size, arguments | {"cursor": view.asked("cursor")})
            table, count = self.table_of(found), found.result["matched_count"]
            next_page = view.url(cursor=cursor) if (cursor := found.result["next_cursor"]) else ""
        table = on_screen(table)._replace(links=list_links(view, "", has_more=False))
        shared = {"count": count, "next_page": next_page, "result": found.result, "filters": []}
        return view.page(
            template,
            200,
            table=with_sorting(view, table, only=() if self.can_read_all else self.sorts),
            warnings=notices([found.result], "warnings"),
            **(shared | facts),
        )
