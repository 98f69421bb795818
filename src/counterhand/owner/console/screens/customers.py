"""Customers: how many come back, how soon, and after which first purchase. None of them is named."""

import math
from datetime import date

from starlette.responses import Response

from counterhand.owner.console import ranges
from counterhand.owner.console.downloads import csv_download
from counterhand.owner.console.formats import money_cell, percent_cell
from counterhand.owner.console.paging import in_asked_order, list_links, with_sorting
from counterhand.owner.console.ranges import ChosenRange
from counterhand.owner.console.view import View, notices
from counterhand.owner.own_calls import Result
from counterhand.owner.pages.tables import Cell, Table

_MOST_COHORTS, _MOST_PRODUCTS, _PRODUCTS_SHOWN = 36, 100, 15
_SHADES = 5
# The download has the later ones too.
_MONTHS_SHOWN = 12
_MEASURES = {"came_back": "Who came back", "spent": "What each has spent"}


async def overview(view: View) -> Response:
    chosen = await ChosenRange.of(view, "all_time")
    summary, cohorts, first = [
        await view.shop.orders("customer_report", **chosen.arguments, view=name, limit=limit)
        for name, limit in (("summary", 1), ("cohorts", _MOST_COHORTS), ("first_product", _MOST_PRODUCTS))
    ]
    measure = view.asked("measure") if view.asked("measure") in _MEASURES else "came_back"
    tables = {"cohorts": _cohorts(cohorts, measure), "products": in_asked_order(view, _first_products(first))}
    if view.asked("format") == "csv" and view.asked("table") in tables:
        return csv_download(tables[view.asked("table")])
    by_month, by_product = (
        table._replace(links=list_links(view, "", has_more=False, table=name))
        for name, table in tables.items()
    )
    return view.page(
        "customers.html",
        chosen=chosen,
        report=summary,
        summary=summary.get("summary"),
        cohorts=by_month.without(*by_month.columns[2 + _MONTHS_SHOWN :]),
        products=with_sorting(view, by_product._replace(rows=by_product.rows[:_PRODUCTS_SHOWN])),
        measures=_MEASURES,
        measure=measure,
        warnings=notices([summary], "warnings"),
        gaps=notices([summary, cohorts], "data_gaps"),
        ranges=ranges,
    )


def _cohorts(report: Result, measure: str) -> Table:
    """Everyone in a cohort bought in its first month, so who came back starts with the second."""
    cohorts = report.get("cohorts", [])
    if measure == "came_back":
        first, about = 1, "A cell is the share of the month's new customers who bought so many months later."
        cells = [
            [percent_cell(round(100 * active / each["customers"], 1)) for active in each["active"][1:]]
            for each in cohorts
        ]
    else:
        first, about = 0, "A cell is what each of that month's new customers had spent so many months later."
        cells = [
            [money_cell(amount, report["currency"]) for amount in each["net_sales_per_customer"]]
            for each in cohorts
        ]
    width = max(map(len, cells), default=0)
    highest = max((float(cell.number or 0) for row in cells for cell in row), default=0)
    rows = [
        [
            Cell(f"{date.fromisoformat(each['month'] + '-01'):%b %Y}", iso=each["month"]),
            each["customers"],
            *(cell._replace(shade=_shade(float(cell.number or 0), highest)) for cell in row),
            *[Cell("", "")] * (width - len(row)),
        ]
        for each, row in zip(cohorts, cells, strict=True)
    ]
    columns = ["First order", "Customers", *(f"Month {later}" for later in range(first, first + width))]
    return Table(_MEASURES[measure], about, columns, rows, len(rows), "Nobody first bought in this range.")


def _shade(value: float, highest: float) -> int:
    return math.ceil(_SHADES * value / highest) if value > 0 else 0


def _first_products(report: Result) -> Table:
    rows = [
        (each["name"], each["customers"], percent_cell(each["repeat_rate_percent"]))
        for each in report.get("products", ())
    ]
    about = "What customers bought first, and the share of them who ever ordered again."
    return Table(
        "First purchases", about, ("Product", "Customers", "Came back"), rows, report.get("matched_count", 0)
    )
