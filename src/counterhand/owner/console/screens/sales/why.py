"""Why a figure changed: what `explain_change` finds, and the groups that moved the most."""

from decimal import Decimal

from starlette.responses import Response

from counterhand.owner.console import ranges
from counterhand.owner.console.formats import PageWording, figure_cell
from counterhand.owner.console.paging import rows_of
from counterhand.owner.console.screens.sales.choices import (
    Choices,
    dimension_name,
    group_cell,
    group_url,
    totals_shown,
)
from counterhand.owner.console.view import View, notices
from counterhand.owner.console.words import label
from counterhand.owner.digest.changes import change_in_words
from counterhand.owner.own_calls import Result
from counterhand.owner.pages.tables import Link, Table
from counterhand.snapshots.orders.metrics.definitions import SALES_FIGURES, SALES_FILTERS, Figure

_MOST_ROWS = 15


async def explain(view: View) -> Response:
    choices = await Choices.of(view)
    figure = SALES_FIGURES.get(view.asked("figure"), SALES_FIGURES["net_sales"])
    by = view.asked("by") if view.asked("by") in SALES_FILTERS else "product"
    report = await view.shop.orders("sales_report", **choices.arguments)
    totals, _ = totals_shown(view, report)
    is_compared = bool(totals["previous"])
    # The tool explains the net sales of the whole shop or of one outlet.
    is_explained = is_compared and figure.name == "net_sales" and set(choices.filters) <= {"outlet"}
    lines, drivers = await _explained(view, choices, totals["currency"]) if is_explained else ([], [])
    return view.page(
        "why.html",
        report=report,
        totals=totals,
        explained=figure,
        lines=lines,
        drivers=drivers,
        table=await _movers(view, choices, report, figure, by, totals["currency"]) if is_compared else None,
        by=by,
        dimensions={name: dimension_name(name) for name in SALES_FILTERS},
        filters=choices.chips(view),
        warnings=notices([report], "warnings"),
        ranges=ranges,
    )


async def _explained(view: View, choices: Choices, currency: str) -> tuple[list[str], list[Link]]:
    def sales_url(**chosen: str) -> str:
        return view.url("/sales", by="", figure="", **chosen)

    for change in (await view.shop.orders("explain_change", **choices.arguments))["changes"]:
        if change["currency"] == currency:
            lines, drivers = change_in_words(change, PageWording(view.shop.settings.shop.zone))
            return lines, [Link(each.text, group_url(each.kind, each.key, sales_url)) for each in drivers]
    return [], []


async def _movers(
    view: View, choices: Choices, report: Result, figure: Figure, by: str, currency: str
) -> Table:
    arguments = choices.arguments | {"compare": "none", "group_by": by, "figures": [figure.name]}
    earlier = {"period": "", **{end: report["previous_range"][end] for end in ("since", "until")}}
    now, before = [
        {row["key"]: row for row in (await rows_of(view, "sales_report", None, each, currency)).rows}
        for each in (arguments, arguments | earlier)
    ]
    moved, if_no_sales = [], 0 if figure.is_sum else None
    for key, row in (before | now).items():
        was, is_now = (each[key].get(figure.name) if key in each else if_no_sales for each in (before, now))
        if was is not None and is_now is not None and (change := Decimal(str(is_now)) - Decimal(str(was))):
            moved.append((row, was, is_now, change))
    moved.sort(key=lambda each: -abs(each[-1]))
    rows = [
        (
            group_cell(view, by, row),
            *(figure_cell(value, figure.unit, currency) for value in (was, is_now)),
            figure_cell(change, figure.unit, currency, is_signed=True),
        )
        for row, was, is_now, change in moved[:_MOST_ROWS]
    ]
    columns = (dimension_name(by), "Before", label("figure", figure.name), "Change")
    return Table("What moved the most", "", columns, rows, len(moved), "None of them changed.")
