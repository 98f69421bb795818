"""Groups in words: the best, the worst, or each in turn."""

from datetime import date
from itertools import groupby

from counterhand.core.periods import Days
from counterhand.owner.ask.answers.groups import Group, grouped, is_by_change, is_per_day
from counterhand.owner.ask.answers.inquiry import Answer, Inquiry
from counterhand.owner.ask.answers.measures import shown
from counterhand.owner.ask.answers.totals import compared_ranges, definition
from counterhand.owner.ask.planning.query import UnclearError
from counterhand.snapshots.orders.metrics.definitions import PERIODS
from counterhand.snapshots.orders.model import NONE

_GOODS = ("product", "variant")
_BESIDE = ("net_sales", "units", "orders")
_LEADERS = 3
_MOST_IN_A_LINE = 8
_MOST_PERIODS = 31
# The second stands for the lines of an order that lists none.
_NO_KEYS = {NONE, "(no items listed)"}


def breakdown(inquiry: Inquiry) -> Answer:
    """Each further range adds its own sentence."""
    query = inquiry.query
    if query.rank in ("newest", "oldest"):
        raise query.cannot_combine("rank")
    ranges = [query.days] if is_by_change(query) else compared_ranges(inquiry)
    first, *others = [_for_range(inquiry, days) for days in ranges]
    first.sentences += [sentence for other in others for sentence in other.sentences]
    return first


def bought_with(inquiry: Inquiry) -> Answer:
    words, query = inquiry.words, inquiry.query
    if not (product := query.text_of("product")):
        raise UnclearError("which_product")
    if query.rank != "top":
        inquiry.only("product", "dates")
    report = inquiry.paged(
        "groups", inquiry.row_count(), "sales_report", query.days, bought_with=product, loose=True
    )
    groups = report["groups"]
    leaders = [f"{row['name']} ({words.number(row['orders'])})" for row in groups[: query.limit or _LEADERS]]
    sentence = words.say(
        "bought_with" if groups else "bought_alone", scope=inquiry.scope(query.days), groups=leaders
    )
    table = inquiry.table(
        ["product", "orders"], ([row["name"], inquiry.quantity(row["orders"])] for row in groups)
    )
    return Answer([sentence], table, inquiry.cut_note(len(groups), report["matched_count"]), product=product)


def _for_range(inquiry: Inquiry, days: Days) -> Answer:
    query, words = inquiry.query, inquiry.words
    figure, groups, count = grouped(inquiry, days)
    name = words.label("figure", figure)
    name = words.say("change_of", name=name) if is_by_change(query) else name
    said = {
        "name": name,
        "by": " ".join(words.label("by", by) for by in query.by),
        "scope": inquiry.scope(days),
    }
    ranked = _ranked(groups, is_lowest_first=query.rank == "bottom")
    if not (real := [group for group in ranked if _NO_KEYS.isdisjoint(group.keys)]):
        return Answer([words.say("no_groups", **said)])

    def described(group: Group) -> str:
        value = shown(inquiry, figure, group.value, group.currency).text
        return f"{', '.join(_names(inquiry, group))} ({value})"

    if query.by[0] in PERIODS and not query.rank:
        listed = sorted(groups, key=lambda group: (group.keys[0] != NONE, group.keys))
        listed = listed[-inquiry.row_count(_MOST_PERIODS) :]
    else:
        listed = (real if query.rank else ranked)[: inquiry.row_count()]
    sentences = []
    if not query.rank and count <= _MOST_IN_A_LINE:
        sentences.append(words.say("each_group", **said, groups=list(map(described, listed))))
    else:
        for _, same_currency in groupby(real, key=lambda group: group.currency):
            leaders = list(map(described, list(same_currency)[: query.limit or _LEADERS]))
            sentences.append(
                words.say("lowest" if query.rank == "bottom" else "highest", **said, groups=leaders)
            )
    sentences += [words.say("per_day")] * is_per_day(query, figure)
    is_of_goods = query.by[0] in _GOODS
    notes = inquiry.cut_note(len(listed), count - bool(query.rank) * (len(ranked) - len(real)))
    notes += [
        *definition(inquiry, figure),
        *[words.say("only_sold")] * (query.rank == "bottom" and is_of_goods),
    ]
    beside = [each for each in _BESIDE if each != figure and not is_per_day(query, figure)]
    rows = [
        [
            *_names(inquiry, group),
            shown(inquiry, figure, group.value, group.currency),
            *(
                shown(inquiry, each, row[each], row["currency"]) if (row := group.row) else ""
                for each in beside
            ),
        ]
        for group in listed
    ]
    table = inquiry.table([*query.by, name, *(words.label("figure", each) for each in beside)], rows)
    return Answer(
        sentences, table, notes, product=real[0].names[0] if is_of_goods else query.text_of("product")
    )


def _ranked(groups: list[Group], *, is_lowest_first: bool) -> list[Group]:
    """Each currency has its own ranking, and what is unknown comes last in it."""
    currencies = list(dict.fromkeys(group.currency for group in groups))
    sign = 1 if is_lowest_first else -1
    return sorted(
        groups, key=lambda g: (currencies.index(g.currency), g.value is None, sign * (g.value or 0))
    )


def _names(inquiry: Inquiry, group: Group) -> list[str]:
    words, names = inquiry.words, []
    for by, key, name in zip(inquiry.query.by, group.keys, group.names, strict=True):
        if key in _NO_KEYS:
            name = words.say("no_key")
        elif by in ("day", "week"):
            name = words.day(date.fromisoformat(key))
            name = words.say("week_of", day=name) if by == "week" else name
        elif by == "month":
            name = words.month(date.fromisoformat(f"{key}-01"))
        elif by == "hour":
            name = f"{key}:00–{key}:59"
        else:
            name = words.weekday(key) if by == "weekday" else words.group(by, key, name)
        is_partial = by in PERIODS and group.row and group.row.get("partial")
        names.append(words.say("partial", name=name) if is_partial else name)
    return names
