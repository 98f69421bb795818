"""Sales: the main figures against an earlier range, a chart, and what sold best and where."""

from functools import partial

from starlette.exceptions import HTTPException
from starlette.responses import Response

from counterhand.core.countries import country_name
from counterhand.owner.console import ranges
from counterhand.owner.console.downloads import csv_download
from counterhand.owner.console.formats import money_cell, percent_cell
from counterhand.owner.console.paging import Rows, list_links, on_screen, rows_of, whole_list
from counterhand.owner.console.ranges import ChosenRange
from counterhand.owner.console.screens.sales_chart import over_time
from counterhand.owner.console.shop import Result
from counterhand.owner.console.view import View, notices
from counterhand.owner.pages.tables import Cell, Link, Table
from counterhand.snapshots.orders.model import NONE

_TOP_ROWS = 8
# For each grouping, its table's title and the name of its first column. Each is also a filter.
_GROUPINGS = {
    "product": ("Best sellers", "Product"),
    "category": ("Categories", "Category"),
    "country": ("Countries", "Country"),
    "channel": ("Channels", "Channel"),
    "promo_code": ("Discount codes", "Code"),
}
_COMPARISONS = {"previous_period": "Previous period", "previous_year": "Previous year"}


async def _arguments(view: View) -> tuple[ChosenRange, Result]:
    chosen = await ChosenRange.of(view)
    compare = "none" if chosen.period == "all_time" else view.asked("compare", "previous_period")
    return chosen, {**chosen.arguments, **{name: view.asked(name) for name in _GROUPINGS}, "compare": compare}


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
        for name in _GROUPINGS
    }
    names = {(name, row["key"]): _name(name, row) for name, each in found.items() for row in each.rows}
    filters = [
        Link(
            f"{column}: {names.get((name, key)) or (country_name(key) if name == 'country' else key)}",
            view.url(**{name: ""}),
        )
        for name, (_, column) in _GROUPINGS.items()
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
        kept={name: view.asked(name) for name in _GROUPINGS},
        chart=chart,
        by_date=on_screen(by_date)._replace(links=list_links(view, "", has_more=False)),
        tables=[
            on_screen(_top_table(view, name, each, only))
            for name, each in found.items()
            if name == "product" or view.asked(name) or any(row["key"] != NONE for row in each.rows)
        ],
        warnings=notices([report], "warnings"),
        gaps=notices([report, *(each.result for each in found.values())], "data_gaps"),
        ranges=ranges,
    )


async def grouped(view: View) -> Response:
    if (name := view.request.path_params["name"]) not in _GROUPINGS:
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
    return (
        ("No code" if grouping == "promo_code" else "Not stated") if row["key"] == NONE else str(row["name"])
    )


def _filtering(view: View, grouping: str, row: Result) -> Cell:
    can_filter = row["key"] != NONE or grouping != "product"
    return Cell(_name(grouping, row), link=view.url("/sales", **{grouping: row["key"]}) if can_filter else "")


def _top_table(view: View, grouping: str, found: Rows, currency: str) -> Table:
    """`currency` is set if the shop sold in several."""
    title, first = _GROUPINGS[grouping]
    columns = [first, "Orders", "Net sales"]
    rows: list[list[Cell | int | float]] = [
        [_filtering(view, grouping, row), row["orders"], money_cell(row["net_sales"], row["currency"])]
        for row in found.rows
    ]
    if grouping == "product":
        columns[2:] = ["Units", "Net sales", "Change", "Gross profit"]
        for cells, row in zip(rows, found.rows, strict=True):
            cells.insert(2, row["units"])
            cells += [
                percent_cell(row.get("change_percent"), is_change=True),
                money_cell(row["gross_profit"], row["currency"]),
            ]
    count = found.result["matched_count"]
    links = list_links(view, f"/sales/{grouping}", count > len(rows), currency=currency)
    return Table(title, "", columns, rows, 0 if currency else count, "No sales in this range.", links)


def _whole_table(view: View, grouping: str, found: Rows) -> Table:
    title, first = _GROUPINGS[grouping]
    amounts = {"gross_sales": "Gross sales", "discounts": "Discounts", "returns": "Returns"}
    amounts |= {"net_sales": "Net sales", "gross_profit": "Gross profit"}
    rows = [
        (
            *(_filtering(view, grouping, row), row["orders"], row["units"], row["currency"]),
            *(money_cell(row[name], row["currency"]) for name in amounts),
            percent_cell(row.get("change_percent"), is_change=True),
        )
        for row in found.rows
    ]
    columns = (first, "Orders", "Units", "Currency", *amounts.values(), "Change")
    return Table(
        title, ranges.in_words(found.result["range"]), columns, rows, len(rows), "No sales in this range."
    )
