"""A figure over time, as a chart and its table."""

from datetime import date, datetime
from functools import partial

from counterhand.owner.console.formats import figure_cell
from counterhand.owner.console.paging import rows_of
from counterhand.owner.console.ranges import days_of, last_day, order_day
from counterhand.owner.console.view import View
from counterhand.owner.console.words import label
from counterhand.owner.own_calls import Result
from counterhand.owner.pages.charts import Chart, chart
from counterhand.owner.pages.tables import Cell, Table
from counterhand.snapshots.orders.metrics.definitions import PERIODS, Figure

_MOST_DAYS, _MOST_DAYS_IN_WEEKS = 92, 550
_MOST_DAYS_DRAWN = 30 * 365


async def over_time(
    view: View, arguments: Result, report: Result, currency: str, figure: Figure
) -> tuple[Chart | None, Table]:
    """A day with no sale is drawn as 0, but only between the first order and the end of the data."""
    asked_first, asked_last = days_of(report["range"])
    as_of = datetime.fromisoformat(report["data_as_of"]).astimezone(view.shop.settings.shop.zone)
    begins, ends = await order_day(view, "oldest"), await last_day(view, as_of)
    first, last = max(asked_first or date.min, begins or ends), min(asked_last or ends, ends)
    days = (last - first).days + 1
    unit = "day" if days <= _MOST_DAYS else "week" if days <= _MOST_DAYS_IN_WEEKS else "month"
    unit = "hour" if asked_first and asked_first == asked_last else unit
    by_unit = arguments | {
        "compare": "none",
        "group_by": unit,
        "figures": [] if figure.is_in_groups else [figure.name],
    }
    groups = {row["key"]: row for row in (await rows_of(view, "sales_report", None, by_unit, currency)).rows}
    hours = as_of.hour + 1 if last == as_of.date() else 24
    known = (
        [f"{hour:02}" for hour in range(hours)]
        if unit == "hour"
        else _keys(unit, first, last, view.shop.settings.shop.first_weekday)
    )
    keys = sorted({*known, *groups}) if groups else []
    name, if_no_sales = label("figure", figure.name), "0" if figure.is_sum else None
    columns = [unit.capitalize(), "Orders", "Currency", name]
    series = {name: [groups[key].get(figure.name) if key in groups else if_no_sales for key in keys]}
    if (previous := report.get("previous_range")) and unit in ("day", "hour") and asked_first and keys:
        span = {"period": "", "since": previous["since"], "until": previous["until"]}
        earlier = await rows_of(view, "sales_report", None, by_unit | span, currency)
        before, (earlier_first, earlier_last) = (
            {row["key"]: row.get(figure.name) for row in earlier.rows},
            days_of(previous),
        )
        shift = asked_first - (earlier_first or asked_first)
        earlier_keys = keys if unit == "hour" else [str(date.fromisoformat(key) - shift) for key in keys]
        series["Before"] = [
            before.get(key, if_no_sales) for key in earlier_keys if unit == "hour" or key <= str(earlier_last)
        ]
        columns.append(f"{name} before")
    cell = partial(figure_cell, unit=figure.unit, currency=currency)
    rows: list[list[Cell | str | int]] = [
        [
            f"{key}:00" if unit == "hour" else groups[key]["name"] if key in groups else key,
            groups[key]["orders"] if key in groups else 0,
            currency,
            *(cell(values[at] if at < len(values) else None) for values in series.values()),
        ]
        for at, key in enumerate(keys)
    ]
    title = f"{name} by {unit}"
    numbers = {each: [None if x is None else float(x) for x in values] for each, values in series.items()}
    labels = [_label(unit, key) for key in keys]
    drawn = (
        chart(title, labels, numbers, as_lines=True, in_words=lambda value: cell(value).text)
        if keys
        else None
    )
    if figure.name == "orders":
        # They would stand in two columns.
        columns, rows = [columns[0], *columns[3:]], [[row[0], *row[3:]] for row in rows]
    return drawn, Table(title, "", columns, rows, len(rows))


def _keys(unit: str, first: date, last: date, first_weekday: int) -> list[str]:
    """Return the keys that `sales_report` gives to the days, weeks or months between two days."""
    key_at = PERIODS[unit].key_at
    assert key_at
    days = range(max(first.toordinal(), last.toordinal() - _MOST_DAYS_DRAWN), last.toordinal() + 1)
    return list(dict.fromkeys(key_at(datetime.fromordinal(day), first_weekday) for day in days))


def _label(unit: str, key: str) -> str:
    if unit == "hour" or not key[0].isdecimal():
        return f"{key}:00" if unit == "hour" else "No date"
    start = date.fromisoformat(f"{key}-01" if unit == "month" else key)
    return f"{start:%b %Y}" if unit == "month" else f"{start.day} {start:%b}"
