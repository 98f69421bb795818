"""One figure for a range, or for ranges that are compared."""

from datetime import date, datetime, timedelta

from counterhand.core.periods import Days
from counterhand.core.weight import PRICED_GRAMS
from counterhand.locales import language_file
from counterhand.owner.ask.answers.inquiry import Answer, Cell, Inquiry, Result
from counterhand.owner.ask.answers.measures import SUMMARY, Measured, measure, measured_in, shown, unit_of
from counterhand.owner.ask.planning.query import UnclearError
from counterhand.owner.ask.trace import Table
from counterhand.snapshots.orders.metrics.definitions import SALES_FIGURES

# For a figure that says little alone, the one that is given beside it.
_BESIDE = {"margin_percent": "gross_profit", "gross_profit": "margin_percent"}
# The notes say these, where they are not 100.
_ABOUT_COVERAGE = ("costed_percent", "orders_with_fees_percent")


def total(inquiry: Inquiry) -> Answer:
    words, days, product = inquiry.words, inquiry.query.days, inquiry.query.text_of("product")
    if inquiry.query.rank:
        raise inquiry.query.cannot_combine("rank")
    measured = measure(inquiry, days)

    def also(figure: str) -> str:
        return measured_in(measured.rows, figure).shown(inquiry)

    name = words.label("figure", measured.figure)
    sentences = [words.say("figure", name=name, scope=inquiry.scope(days), value=measured.shown(inquiry))]
    notes = definition(inquiry, measured.figure)
    if inquiry.query.beside:
        sentences += [
            words.say("also", name=words.label("figure", e), value=also(e)) for e in inquiry.query.beside
        ]
    elif measured.figure == "net_sales":
        orders = sum(row["orders"] for row in measured.rows)
        template = "of_product" if product else "of_sales"
        sentences.append(words.say(template, orders=orders, units=also("units"), total=also("total_sales")))
    elif measured.figure == "units":
        grams = _grams(inquiry, measured) if product else ""
        sentences.append(words.say("of_units", grams=grams, sales=also("net_sales")))
    elif other := _BESIDE.get(measured.figure):
        sentences.append(words.say("also", name=words.label("figure", other), value=also(other)))
    elif measured.figure in ("returning_orders", "refunded_orders"):
        sentences.append(words.say("of_orders", orders=sum(row["orders"] for row in measured.rows)))
    elif measured.figure == "refunds" and inquiry.query.ranges:
        sentences.append(notes.pop())
    return Answer(sentences, _figures(inquiry, measured.rows), notes, product=product)


def definition(inquiry: Inquiry, figure: str) -> list[str]:
    """A figure whose label says it all has none."""
    is_defined = figure in language_file(inquiry.words.language)["definitions"]
    return [inquiry.words.say(figure, "definitions")] if is_defined else []


def _grams(inquiry: Inquiry, units: Measured) -> str:
    """Return the units sold as grams, or a blank unless the product is sold by weight."""
    product = inquiry.query.filters["product"]
    stocked = inquiry.call_quietly("stock_report", view="all", product=product)["items"]
    if {item["unit"] for item in stocked} != {"g"}:
        return ""
    return inquiry.words.quantity((units.values[""] or 0) * PRICED_GRAMS, "g")


def comparison(inquiry: Inquiry) -> Answer:
    words, ranges = inquiry.words, list(inquiry.query.ranges)
    if not ranges or inquiry.query.rank:
        raise UnclearError("which_dates")
    later = max(ranges, key=lambda days: (days.first or date.min, days.last or date.max))
    cut = _earlier_range(inquiry, later) if len(ranges) == 1 or _is_unfinished(inquiry, later) else None
    if len(ranges) == 1:
        if not cut:
            return total(inquiry)
        ranges.append(_whole(cut, later, inquiry.query.compare == "previous_year"))
    measured = {days: measure(inquiry, days) for days in ranges}
    figure = measured[later].figure
    said = {"name": words.label("figure", figure), "filters": inquiry.bracketed_filters()}
    parts = [
        words.say("value_in", value=measured[days].shown(inquiry), days=words.days(days)) for days in ranges
    ]
    sentences = [words.say("figures", **said, parts=parts)]
    if len(ranges) == 2:
        earlier = next(days for days in ranges if days != later)
        is_unfinished = _is_unfinished(inquiry, later)
        sentences += [words.say("unfinished")] if is_unfinished else []
        if is_unfinished and cut and days_of(cut).first == earlier.first:
            same = measure(inquiry, Days(), since=cut["since"], until=cut["until"])
            sentences.append(
                words.say("same_point", value=same.shown(inquiry), days=words.days(days_of(cut)))
            )
            sentences += _change(inquiry, same, measured[later])
        else:
            sentences += _change(inquiry, measured[earlier], measured[later])
    return Answer(sentences, None, definition(inquiry, figure), product=inquiry.query.text_of("product"))


def compared_ranges(inquiry: Inquiry) -> list[Days]:
    """The query's ranges, and after a single one that is to be compared, the one before it."""
    ranges = list(inquiry.query.ranges) or [Days()]
    if inquiry.query.compare and len(ranges) == 1 and (cut := _earlier_range(inquiry, ranges[0])):
        ranges.append(days_of(cut))
    return ranges


def _earlier_range(inquiry: Inquiry, days: Days) -> Result | None:
    """Return the server's earlier range, which is only as long as the part of `days` that has data."""
    report = inquiry.call_quietly("sales_report", days, compare=inquiry.query.compare or "previous_period")
    # The rest is about a report that is not shown.
    inquiry.notices += report["warnings"] if len(inquiry.query.ranges) == 1 else []
    return report.get("previous_range")


def _is_unfinished(inquiry: Inquiry, days: Days) -> bool:
    return bool(days.first and days.last and days.first <= inquiry.today <= days.last)


def days_of(used: Result) -> Days:
    """Return the days of a result's range."""
    since, until = (used[end] and datetime.fromisoformat(used[end]) for end in ("local_since", "local_until"))
    return Days(since and since.date(), until and (until - timedelta(seconds=1)).date())


def _whole(cut: Result, later: Days, is_a_year_before: bool) -> Days:
    if is_a_year_before or not later.first:
        return days_of(cut)
    return Days(days_of(cut).first, later.first - timedelta(days=1))


def _change(inquiry: Inquiry, earlier: Measured, later: Measured) -> list[str]:
    """Currencies change apart, and a margin's change is no percentage, so those get none."""
    if unit_of(later.figure) == "percent" or len(earlier.values | later.values) > 1:
        return []
    (before,), (after,) = earlier.values.values(), later.values.values()
    if not before or after is None:
        return []
    change = inquiry.words.percent(100 * abs(after - before) / abs(before))
    return [
        inquiry.words.say("up" if after > before else "down" if after < before else "level", change=change)
    ]


def _figures(inquiry: Inquiry, rows: list[Result]) -> Table | None:
    """The other figures of the same result, without those that are zero or unknown."""
    if not rows:
        return None
    fields = {name: name for name in SALES_FIGURES} if "net_sales" in rows[0] else SUMMARY
    cells: list[list[Cell]] = [
        [
            inquiry.words.label("figure", figure),
            *(shown(inquiry, figure, row[name], row["currency"]) for row in rows),
        ]
        for figure, name in fields.items()
        if any(float(row[name] or 0) for row in rows) and name not in _ABOUT_COVERAGE
    ]
    return inquiry.table(["figure", *(row["currency"] for row in rows)], cells)
