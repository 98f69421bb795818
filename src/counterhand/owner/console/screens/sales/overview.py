"""The main figures against an earlier range, a chart, and what sold best and where."""

from functools import partial

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from counterhand.owner.console import ranges
from counterhand.owner.console.downloads import csv_download
from counterhand.owner.console.formats import figure_cell, money_cell, percent_cell
from counterhand.owner.console.paging import Rows, ToolList, list_links, on_screen, rows_of, with_sorting
from counterhand.owner.console.screens.sales.chart import over_time
from counterhand.owner.console.screens.sales.choices import (
    COMPARISONS,
    Choices,
    dimension_name,
    group_cell,
    group_name,
    totals_shown,
)
from counterhand.owner.console.view import View, notices, see
from counterhand.owner.console.words import label
from counterhand.owner.own_calls import Result
from counterhand.owner.pages.tables import Cell, Link, Table
from counterhand.serve.orders.sales_report import CHANGE
from counterhand.snapshots.orders.metrics.definitions import SALES_DIMENSIONS, SALES_FIGURES, SALES_FILTERS
from counterhand.snapshots.orders.model import NONE

_TOP_ROWS = 8
_MOST_SUGGESTIONS = 100
_MAIN_FIGURES = ["net_sales", "orders", "average_order_value", "gross_profit"]
_LISTED_FIGURES = [name for name, each in SALES_FIGURES.items() if each.is_in_groups]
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
    CHANGE: "Change",
    "change_percent": "Trend",
    "units": "Units",
    "days": "Days",
    "net_sales_per_day": "Net sales a day",
}


def _shared(choices: Choices, figures: list[str]) -> dict[str, object]:
    """What the controls above each page of sales are given."""
    return {
        "chosen": choices.chosen,
        "comparisons": COMPARISONS,
        "dimensions": {name: dimension_name(name) for name in SALES_FILTERS},
        "all_figures": SALES_FIGURES,
        "figures": figures,
        "ranges": ranges,
    }


def _with_typed_filter(view: View) -> Response | None:
    """The form for a new filter sends its dimension and its value apart."""
    if (name := view.asked("filter")) not in SALES_FILTERS:
        return None
    return see(view.url(**{name: view.asked("value"), "filter": "", "value": ""}))


async def overview(view: View) -> Response:
    if redirect := _with_typed_filter(view):
        return redirect
    choices = await Choices.of(view)
    report = await view.shop.orders("sales_report", **choices.arguments)
    (totals, only), figures = totals_shown(view, report), choices.figures or _MAIN_FIGURES
    drawn = next((each for each in (view.asked("chart"), "net_sales") if each in figures), figures[0])
    chart, by_date = await over_time(
        view, choices.arguments, report, totals["currency"], SALES_FIGURES[drawn]
    )
    if view.asked("format") == "csv":
        return csv_download(by_date)
    found = {
        name: await rows_of(view, "sales_report", _TOP_ROWS, _top_arguments(choices, name), only)
        for name in _TITLES
        # Filtered to one country, a table of countries would only repeat the totals.
        if name == "product" or name not in choices.filters
    }
    names = {(name, row["key"]): group_name(name, row) for name, each in found.items() for row in each.rows}
    return view.page(
        "sales.html",
        200,
        **_shared(choices, figures),
        report=report,
        totals=totals,
        drawn_figure=drawn,
        currencies={each["currency"]: each["currency"] for each in report["totals"]},
        filters=choices.chips(view, names),
        others=[
            Link(dimension_name(name), view.url(f"/sales/{name}", currency=only))
            for name in SALES_DIMENSIONS
            if name not in found
        ],
        chart=chart,
        by_date=on_screen(by_date)._replace(links=list_links(view, "", has_more=False)),
        tables=[
            _top_table(view, choices, name, each, only)
            for name, each in found.items()
            if name == "product" or any(row["key"] != NONE for row in each.rows)
        ],
        warnings=notices([report], "warnings"),
        gaps=notices([report, *(each.result for each in found.values())], "data_gaps"),
    )


def _top_arguments(choices: Choices, grouping: str) -> Result:
    """Only the best sellers have the chosen figures and a trend, which costs a second query."""
    extras = {"figures": choices.figures} if grouping == "product" else {"compare": "none"}
    return choices.arguments | {"group_by": grouping} | extras


def _top_table(view: View, choices: Choices, grouping: str, found: Rows, currency: str) -> Table:
    """`currency` is set if the shop sold in several."""
    columns = ["orders", "net_sales"]
    if grouping == "product":
        columns = choices.figures or ["orders", "units", "net_sales", "change_percent", "gross_profit"]
    count, path = found.result["matched_count"], f"/sales/{grouping}"
    table = on_screen(_table(view, grouping, columns, found))._replace(
        row_count=0 if currency else count,
        links=list_links(view, path, count > len(found.rows), currency=currency),
    )
    is_listed = grouping == "product" or not choices.figures
    return with_sorting(view, table, path, currency=currency, **({} if is_listed else {"figures": ""}))


async def grouped(view: View) -> Response:
    if (name := view.request.path_params["name"]) not in SALES_DIMENSIONS:
        raise HTTPException(404)
    if redirect := _with_typed_filter(view):
        return redirect
    choices = await Choices.of(view)
    figures = choices.figures or _LISTED_FIGURES
    has_change = choices.compare != "none" and not SALES_DIMENSIONS[name].is_period
    sorts = {
        _header(each): ({"sort": each, "ascending": True}, {"sort": each})
        for each in [*figures, *([CHANGE] if has_change else [])]
    }
    listed = ToolList(
        "sales_report",
        choices.arguments | {"group_by": name, "figures": choices.figures},
        partial(_whole_table, view, name, figures),
        sorts,
        currency=view.asked("currency"),
    )
    back = Link("Sales", view.url("/sales"))
    return await listed.respond(
        view, "sales_list.html", **_shared(choices, figures), back=back, filters=choices.chips(view)
    )


async def values(view: View) -> Response:
    """The commonest values of a filter, to offer as the owner types."""
    if (name := view.asked("of")) not in SALES_FILTERS:
        raise HTTPException(404)
    found = await rows_of(view, "sales_report", _MOST_SUGGESTIONS, {"group_by": name})
    return JSONResponse(list(dict.fromkeys(row["name"] for row in found.rows if row["key"] != NONE)))


def _whole_table(view: View, grouping: str, figures: list[str], found: Rows) -> Table:
    counts = [name for name in figures if SALES_FIGURES[name].unit in ("count", "quantity")]
    others = [name for name in figures if name not in counts]
    if "net_sales" in others:
        # The tool compares a group's net sales alone, so these stand beside them.
        after = others.index("net_sales") + 1
        others[after:after] = [CHANGE, "change_percent"]
    per_day = ["days", "net_sales_per_day"] if grouping == "weekday" else []
    table = _table(view, grouping, [*counts, "currency", *others, *per_day], found)
    return table._replace(about=ranges.in_words(found.result["range"]))


def _header(name: str) -> str:
    return _HEADERS.get(name) or label("figure", name)


def _table(view: View, grouping: str, columns: list[str], found: Rows) -> Table:
    def cell(row: Result, name: str) -> Cell | str | int:
        if name in SALES_FIGURES:
            return figure_cell(row.get(name), SALES_FIGURES[name].unit, row["currency"])
        if name == "change_percent":
            return percent_cell(row.get(name), is_change=True)
        if name in (CHANGE, "net_sales_per_day"):
            return money_cell(row.get(name), row["currency"], is_signed=name == CHANGE)
        value: str | int = row.get(name, "")
        return value

    rows = [[group_cell(view, grouping, row), *(cell(row, name) for name in columns)] for row in found.rows]
    title = _TITLES.get(grouping) or f"Sales {label('by', grouping)}"
    headers = [label("column", grouping), *map(_header, columns)]
    return Table(title, "", headers, rows, len(rows), "No sales in this range.")
