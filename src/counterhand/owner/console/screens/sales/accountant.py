"""A quarter's or a year's sales, tax and fees, as one file for the accountant."""

from calendar import monthrange
from datetime import date

from starlette.responses import Response

from counterhand.core.notices import code_of
from counterhand.owner.console import ranges
from counterhand.owner.console.downloads import csv_download
from counterhand.owner.console.formats import figure_cell
from counterhand.owner.console.paging import on_screen, rows_of
from counterhand.owner.console.screens.sales.choices import dimension_name, group_name
from counterhand.owner.console.view import View, notices
from counterhand.owner.console.words import label, plainly
from counterhand.owner.own_calls import Result
from counterhand.owner.pages.tables import Cell, Table
from counterhand.snapshots.orders.metrics.definitions import SALES_FIGURES
from counterhand.snapshots.orders.model import NONE

_FIGURES = [
    *("orders", "gross_sales", "discounts", "returns", "net_sales", "shipping", "tax", "tips", "adjustments"),
    *("total_sales", "tax_before_refunds", "gift_cards_sold", "fees"),
]
_ON_SCREEN = ["orders", "net_sales", "shipping", "tax", "tips", "adjustments", "total_sales", "fees"]
# These have a column on the screen only where there are some.
_RARE = ("tips", "adjustments")
_BREAKDOWNS = ("month", "outlet", "country", "region", "payment_method")


async def overview(view: View) -> Response:
    periods = await _periods(view)
    if not periods:
        return view.page("empty.html")
    whole_quarters = (key for key, row in periods.items() if "Q" in key and not row.get("partial"))
    period = view.asked("of") if view.asked("of") in periods else next(whole_quarters, next(iter(periods)))
    dates = _dates_of(period)
    found = {
        name: await rows_of(view, "sales_report", None, dates | {"group_by": name, "figures": _FIGURES})
        for name in _BREAKDOWNS
    }
    report = found["month"].result
    groups = {name: each.rows for name, each in found.items() if any(row["key"] != NONE for row in each.rows)}
    warnings, gaps = notices([report], "warnings"), notices([report], "data_gaps")
    if view.asked("format") == "csv":
        notes = [f"{ranges.in_words(report['range'])}, in the time zone {report['range']['timezone']}."]
        notes += ["An empty cell is not known. Returns and their tax count on the day of the refund."]
        notes += map(plainly, (*warnings, *gaps))
        return csv_download(_whole(period, report["totals"], groups, notes))
    return view.page(
        "accountant.html",
        periods={key: group_name("quarter", row) for key, row in periods.items()},
        period=period,
        report=report,
        tables=[on_screen(_breakdown(name, rows)) for name, rows in groups.items()],
        warnings=warnings,
        gaps=gaps,
        about_tax=[each for each in gaps if code_of(each) == "etsy_inferred_tax"],
        ranges=ranges,
    )


async def _periods(view: View) -> dict[str, Result]:
    """Return the quarters and then the years that have sales, each the latest first."""
    found = [await rows_of(view, "sales_report", None, {"group_by": unit}) for unit in ("quarter", "year")]
    return {
        row["key"]: row
        for each in found
        for row in sorted(each.rows, key=lambda row: row["key"], reverse=True)
        if row["key"][0].isdecimal()
    }


def _dates_of(period: str) -> Result:
    """`period` is a year, as 2026, or a quarter, as 2026-Q3."""
    year, _, quarter = period.partition("-Q")
    first_month, last_month = (3 * int(quarter) - 2, 3 * int(quarter)) if quarter else (1, 12)
    last = date(int(year), last_month, monthrange(int(year), last_month)[1])
    return {"since": str(date(int(year), first_month, 1)), "until": str(last)}


def _cells(row: Result, figures: list[str]) -> list[Cell | str]:
    currency = row["currency"]
    return [currency, *(figure_cell(row.get(name), SALES_FIGURES[name].unit, currency) for name in figures)]


def _headers(figures: list[str]) -> list[str]:
    return ["Currency", *(label("figure", name) for name in figures)]


def _breakdown(name: str, groups: list[Result]) -> Table:
    figures = [
        each for each in _ON_SCREEN if each not in _RARE or any(float(row.get(each) or 0) for row in groups)
    ]
    rows = [[group_name(name, row), *_cells(row, figures)] for row in groups]
    return Table(
        label("by", name).capitalize(), "", [dimension_name(name), *_headers(figures)], rows, len(rows)
    )


def _whole(period: str, totals: list[Result], groups: dict[str, list[Result]], notes: list[str]) -> Table:
    """Each breakdown adds up to the total by itself, so the first column tells them apart."""
    rows = [["Total", period, *_cells(each, _FIGURES)] for each in totals]
    rows += [
        [dimension_name(name), group_name(name, row), *_cells(row, _FIGURES)]
        for name, listed in groups.items()
        for row in listed
    ]
    rows += [["Note", note, *[""] * (1 + len(_FIGURES))] for note in notes]
    return Table(f"Sales, tax and fees {period}", "", ["By", "Name", *_headers(_FIGURES)], rows, len(rows))
