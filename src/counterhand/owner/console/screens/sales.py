"""Sales: the main figures against an earlier range, a chart, and what sold best and where."""

from functools import partial
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from counterhand.owner.console import ranges
from counterhand.owner.console.downloads import csv_download
from counterhand.owner.console.formats import money_cell, percent_cell
from counterhand.owner.console.paging import Rows, list_links, on_screen, rows_of, whole_list
from counterhand.owner.console.ranges import ChosenRange
from counterhand.owner.console.screens.sales_chart import over_time
from counterhand.owner.console.view import View, notices
from counterhand.owner.console.words import label
from counterhand.owner.own_calls import Result
from counterhand.owner.pages.tables import Cell, Link, Table
from counterhand.snapshots.orders.metrics.definitions import SALES_DIMENSIONS, SALES_FIGURES, SALES_FILTERS
from counterhand.snapshots.orders.model import NONE

_TOP_ROWS = 8
# The dimensions that the screen has a short table for, and its title. Any other is a click away.
_TITLES = {
    "product": "Best sellers",
    "category": "Categories",
    "country": "Countries",
    "channel": "Channels",
    "promo_code": "Discount codes",
}
# Of the columns that are no figure, or whose figure's label is too long for one.
_HEADERS = {
    "currency": "Currency",
    "change": "Change",
    "units": "Units",
    "days": "Days",
    "net_sales_per_day": "Net sales a day",
}
_COMPARISONS = {"previous_period": "Previous period", "previous_year": "Previous year"}


async def _arguments(view: View) -> tuple[ChosenRange, Result]:
    chosen = await ChosenRange.of(view)
    compare = "none" if chosen.period == "all_time" else view.asked("compare", "previous_period")
    return chosen, {
        **chosen.arguments,
        **{name: view.asked(name) for name in SALES_FILTERS},
        "compare": compare,
    }


async def overview(view: View) -> Response:
    chosen, arguments = await _arguments(view)
    report = await view.shop.orders("sales_report", **arguments)
    currencies = {each["currency"]: each["currency"] for each in report["totals"]}
    totals = next(
        (each for each in report["totals"] if each["currency"] == view.asked("currency")), report["totals"][0]
    )
    only = totals["currency"] if len(currencies) > 1 else ""
    chart, by_date = await over_time(view, arguments, report, totals["currency"])
    if view.asked("format") == "csv":
        return csv_download(by_date)
    found = {
        # The short tables have no column for the change, which would cost a second query each.
        name: await rows_of(
            view,
            "sales_report",
            _TOP_ROWS,
            arguments | {"group_by": name} | ({} if name == "product" else {"compare": "none"}),
            only,
        )
        for name in _TITLES
        # Filtered to one country, a table of countries would only repeat the totals.
        if name == "product" or not view.asked(name)
    }
    names = {(name, row["key"]): _name(name, row) for name, each in found.items() for row in each.rows}
    filters = [
        Link(
            f"{label('column', name)}: {names.get((name, key)) or dimension.name_of(key)}",
            view.url(**{name: ""}),
        )
        for name, dimension in SALES_FILTERS.items()
        if (key := view.asked(name))
    ]
    return view.page(
        "sales.html",
        chosen=chosen,
        report=report,
        totals=totals,
        currencies=currencies,
        comparisons=_COMPARISONS,
        filters=filters,
        kept={name: view.asked(name) for name in SALES_FILTERS},
        others=[
            Link(label("column", name), view.url(f"/sales/{name}", currency=only))
            for name in SALES_DIMENSIONS
            if name not in _TITLES
        ],
        chart=chart,
        by_date=on_screen(by_date)._replace(links=list_links(view, "", has_more=False)),
        tables=[
            on_screen(_top_table(view, name, each, only))
            for name, each in found.items()
            if name == "product" or any(row["key"] != NONE for row in each.rows)
        ],
        warnings=notices([report], "warnings"),
        gaps=notices([report, *(each.result for each in found.values())], "data_gaps"),
        ranges=ranges,
    )


async def grouped(view: View) -> Response:
    if (name := view.request.path_params["name"]) not in SALES_DIMENSIONS:
        raise HTTPException(404)
    _, arguments = await _arguments(view)
    back = Link("Sales", view.url("/sales"))
    return await whole_list(
        view,
        "sales_report",
        arguments | {"group_by": name},
        partial(_whole_table, view, name),
        back,
        view.asked("currency"),
    )


def _name(grouping: str, row: Result) -> str:
    if row["key"] == NONE:
        return "No code" if grouping == "promo_code" else "Not stated"
    return f"{row['name']}, in part" if row.get("partial") else str(row["name"])


def _filtering(view: View, grouping: str, row: Result) -> Cell:
    can_filter = grouping in SALES_FILTERS and (row["key"] != NONE or grouping != "product")
    return Cell(_name(grouping, row), link=view.url("/sales", **{grouping: row["key"]}) if can_filter else "")


def _top_table(view: View, grouping: str, found: Rows, currency: str) -> Table:
    """`currency` is set if the shop sold in several."""
    columns = (
        ["orders", "units", "net_sales", "change", "gross_profit"]
        if grouping == "product"
        else ["orders", "net_sales"]
    )
    count = found.result["matched_count"]
    links = list_links(view, f"/sales/{grouping}", count > len(found.rows), currency=currency)
    return _table(view, grouping, columns, found)._replace(row_count=0 if currency else count, links=links)


def _whole_table(view: View, grouping: str, found: Rows) -> Table:
    figures = [name for name, each in SALES_FIGURES.items() if each.is_in_groups]
    per_day = ["days", "net_sales_per_day"] * (grouping == "weekday")
    table = _table(view, grouping, [*figures[:2], "currency", *figures[2:], *per_day, "change"], found)
    return table._replace(about=ranges.in_words(found.result["range"]))


def _table(view: View, grouping: str, columns: list[str], found: Rows) -> Table:
    def cell(row: Result, name: str) -> Any:
        if name == "change":
            return percent_cell(row.get("change_percent"), is_change=True)
        is_money = name.startswith("net_sales") or (
            name in SALES_FIGURES and SALES_FIGURES[name].unit == "money"
        )
        return money_cell(row.get(name), row["currency"]) if is_money else row.get(name, "")

    headers = [label("column", grouping), *(_HEADERS.get(name) or label("figure", name) for name in columns)]
    rows = [[_filtering(view, grouping, row), *(cell(row, name) for name in columns)] for row in found.rows]
    title = _TITLES.get(grouping) or f"Sales {label('by', grouping)}"
    return Table(title, "", headers, rows, len(rows), "No sales in this range.")
