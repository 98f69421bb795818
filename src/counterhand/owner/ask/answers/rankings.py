"""Groups in words: the best, the worst, or each in turn."""

from datetime import date
from itertools import groupby

from counterhand.core.periods import Days
from counterhand.owner.ask.answers.groups import Group, grouped, is_per_day
from counterhand.owner.ask.answers.inquiry import TABLE_ROWS, Answer, Inquiry, Subject
from counterhand.owner.ask.answers.measures import shown
from counterhand.owner.ask.answers.totals import compared_ranges
from counterhand.owner.ask.answers.wording import SALES
from counterhand.snapshots.orders.metrics.definitions import PERIODS
from counterhand.snapshots.orders.model import NONE

_GOODS = ("product", "variant")
_BESIDE = ("sales", "units", "orders")
_RUNNERS_UP = 2
_MOST_IN_A_LINE = 8
_MOST_PERIODS = 31
# What stands for the lines of an order that lists none.
_NO_ITEMS = "(no items listed)"


def breakdown(inquiry: Inquiry) -> Answer:
    """Each further range adds its own sentence."""
    first, *others = [_for_range(inquiry, days) for days in compared_ranges(inquiry)]
    first.sentences += [sentence for other in others for sentence in other.sentences]
    return first


def _for_range(inquiry: Inquiry, days: Days) -> Answer:
    plan, words = inquiry.plan, inquiry.words
    figure, groups, count = grouped(inquiry, days)
    said = {
        "name": words.figure(figure),
        "by": words.label("by", str(plan.by)),
        "scope": inquiry.scope(days),
    }
    is_ranking = bool(plan.sort or plan.limit)
    is_calendar = plan.by in PERIODS and not is_ranking
    ranked = _ranked(groups, is_lowest_first=plan.sort == "worst")
    if not (real := [group for group in ranked if group.key not in (NONE, _NO_ITEMS)]):
        return Answer([words.say("no_groups", **said)])

    def described(group: Group) -> str:
        return f"{_name(inquiry, group)} ({shown(words, figure, group.value, group.currency)})"

    if is_calendar:
        listed = sorted(groups, key=lambda group: (group.key != NONE, group.key))[-_MOST_PERIODS:]
    else:
        listed = (real if is_ranking else ranked)[: max(plan.limit or 0, TABLE_ROWS)]
    sentences = []
    if not is_ranking and count <= _MOST_IN_A_LINE:
        sentences.append(words.say("each_group", **said, groups=list(map(described, listed))))
    else:
        for _, same_currency in groupby(real, key=lambda group: group.currency):
            leaders = list(same_currency)[: plan.limit or 1 + _RUNNERS_UP]
            name = "lowest" if plan.sort == "worst" else "highest"
            sentences.append(words.say(name, **said, groups=list(map(described, leaders))))
    if is_per_day(plan.by, figure):
        sentences.append(words.say("per_day"))
    notes = [*inquiry.cut_note(len(listed), count - is_ranking * (len(ranked) - len(real)))]
    notes.append(words.definition(figure))
    if plan.sort == "worst" and plan.by in _GOODS:
        notes.append(words.say("only_sold"))
    beside = [each for each in _BESIDE if each != figure and not is_per_day(plan.by, figure)]
    rows = [
        [
            _name(inquiry, group),
            shown(words, figure, group.value, group.currency),
            *(
                shown(words, each, row[SALES[each]], row["currency"]) if (row := group.row) else ""
                for each in beside
            ),
        ]
        for group in listed
    ]
    table = inquiry.table([str(plan.by), *(words.figure(each) for each in (figure, *beside))], rows)
    return Answer(
        sentences, table, notes, Subject(product=real[0].key if plan.by in _GOODS else plan.product)
    )


def _ranked(groups: list[Group], *, is_lowest_first: bool) -> list[Group]:
    """Each currency has its own ranking, and what is unknown comes last in it."""
    currencies = list(dict.fromkeys(group.currency for group in groups))
    sign = 1 if is_lowest_first else -1
    return sorted(
        groups, key=lambda g: (currencies.index(g.currency), g.value is None, sign * (g.value or 0))
    )


def _name(inquiry: Inquiry, group: Group) -> str:
    words, by = inquiry.words, str(inquiry.plan.by)
    if group.key in (NONE, _NO_ITEMS):
        return words.say("no_key")
    if by in PERIODS:
        first = date.fromisoformat(f"{group.key}-01" if by == "month" else group.key)
        name = words.month(first) if by == "month" else words.day(first)
        name = words.say("week_of", day=name) if by == "week" else name
        return words.say("partial", name=name) if group.row and group.row.get("partial") else name
    if by in ("status", "customer_type"):
        return words.label(by, group.key)
    if by == "hour":
        return f"{group.key}:00–{group.key}:59"
    return {"weekday": words.weekday, "country": words.country}.get(by, lambda _: group.name)(group.key)
