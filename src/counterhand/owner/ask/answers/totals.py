"""One figure for a range, or for ranges that are compared."""

from datetime import date, datetime, timedelta

from counterhand.core.periods import Days
from counterhand.core.weight import PRICED_GRAMS
from counterhand.owner.ask.answers.inquiry import Answer, Inquiry, Result, Subject
from counterhand.owner.ask.answers.measures import Measured, measure, measured_in, shown
from counterhand.owner.ask.answers.wording import SALES
from counterhand.owner.ask.trace import Table

_IN_A_SUMMARY = {"orders": "orders_count", "revenue": "revenue", "refunds": "refunded"}


def total(inquiry: Inquiry) -> Answer:
    words, days = inquiry.words, inquiry.request.days
    measured = measure(inquiry, days)
    name = words.figure(measured.figure)
    sentences = [words.say("figure", name=name, scope=inquiry.scope(days), value=measured.shown(words))]
    notes = [words.definition(measured.figure)]
    if measured.figure == "sales":
        orders, units, whole = (
            measured_in(measured.rows, each, SALES[each]) for each in ("orders", "units", "total_sales")
        )
        values = {
            "orders": int(orders.values[""] or 0),
            "units": units.shown(words),
            "total": whole.shown(words),
        }
        sentences.append(words.say("of_product" if inquiry.plan.product else "of_sales", **values))
    elif measured.figure == "units" and inquiry.plan.product:
        sales = measured_in(measured.rows, "sales", SALES["sales"]).shown(words)
        sentences.append(words.say("of_units", grams=_grams(inquiry, measured), sales=sales))
    elif other := {"margin": "gross_profit", "gross_profit": "margin"}.get(measured.figure):
        value = measured_in(measured.rows, other, SALES[other]).shown(words)
        sentences.append(words.say("also", name=words.figure(other), value=value))
    elif measured.figure == "returning_customers":
        sentences.append(words.say("of_orders", orders=sum(row["orders"] for row in measured.rows)))
    elif measured.figure == "refunds" and inquiry.request.ranges:
        sentences.append(notes.pop())
    return Answer(sentences, _figures(inquiry, measured.rows), notes, Subject(product=inquiry.plan.product))


def _grams(inquiry: Inquiry, units: Measured) -> str:
    """Return the units sold as grams, or a blank unless the product is sold by weight."""
    kept = len(inquiry.notices)
    stocked = inquiry.call("stock_report", view="all", product=inquiry.plan.product)["items"]
    del inquiry.notices[kept:]
    if {item["unit"] for item in stocked} != {"g"}:
        return ""
    return inquiry.words.quantity((units.values[""] or 0) * PRICED_GRAMS, "g")


def comparison(inquiry: Inquiry) -> Answer:
    words, ranges = inquiry.words, list(inquiry.request.ranges)
    later = max(ranges, key=lambda days: (days.first or date.min, days.last or date.max))
    cut = _earlier_range(inquiry, later) if len(ranges) == 1 or inquiry.request.is_unfinished(later) else None
    if len(ranges) == 1:
        if not cut:
            return total(inquiry)
        ranges.append(_whole(cut, later, inquiry.plan.compare == "previous_year"))
    measured = {days: measure(inquiry, days) for days in ranges}
    figure = measured[later].figure
    said = {"name": words.figure(figure), "filters": inquiry.bracketed_filters()}
    parts = [
        words.say("value_in", value=measured[days].shown(words), days=words.days(days)) for days in ranges
    ]
    sentences = [words.say("figures", **said, parts=parts)]
    if len(ranges) == 2:
        earlier = next(days for days in ranges if days != later)
        is_unfinished = inquiry.request.is_unfinished(later)
        sentences += [words.say("unfinished")] if is_unfinished else []
        if is_unfinished and cut and _days_of(cut).first == earlier.first:
            same = measure(inquiry, Days(), since=cut["since"], until=cut["until"])
            sentences.append(words.say("same_point", value=same.shown(words), days=words.days(_days_of(cut))))
            sentences += _change(inquiry, same, measured[later])
        else:
            sentences += _change(inquiry, measured[earlier], measured[later])
    return Answer(sentences, None, [words.definition(figure)], Subject(product=inquiry.plan.product))


def compared_ranges(inquiry: Inquiry) -> list[Days]:
    """The request's ranges, and after a single one that is to be compared, the one before it."""
    ranges = list(inquiry.request.ranges) or [Days()]
    if inquiry.plan.compare and len(ranges) == 1 and (cut := _earlier_range(inquiry, ranges[0])):
        ranges.append(_days_of(cut))
    return ranges


def _earlier_range(inquiry: Inquiry, days: Days) -> Result | None:
    """Return the server's earlier range, which is only as long as the part of `days` that has data."""
    kept = len(inquiry.notices)
    report = inquiry.call("sales_report", days, compare=inquiry.plan.compare or "previous_period")
    # The rest is about a report that is not shown.
    inquiry.notices[kept:] = report["warnings"] if len(inquiry.request.ranges) == 1 else []
    return report.get("previous_range")


def _days_of(used: Result) -> Days:
    since, until = (datetime.fromisoformat(used[end]) for end in ("local_since", "local_until"))
    return Days(since.date(), (until - timedelta(seconds=1)).date())


def _whole(cut: Result, later: Days, is_a_year_before: bool) -> Days:
    if is_a_year_before or not later.first:
        return _days_of(cut)
    return Days(_days_of(cut).first, later.first - timedelta(days=1))


def _change(inquiry: Inquiry, earlier: Measured, later: Measured) -> list[str]:
    """Currencies change apart, and a margin's change is no percentage, so those get none."""
    if later.figure == "margin" or len(earlier.values | later.values) > 1:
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
    words, fields = inquiry.words, SALES if "net_sales" in rows[0] else _IN_A_SUMMARY
    cells = [
        [words.figure(figure), *(shown(words, figure, row[name], row["currency"]) for row in rows)]
        for figure, name in fields.items()
        if any(float(row[name] or 0) for row in rows)
    ]
    return inquiry.table(["figure", *(row["currency"] for row in rows)], cells)
