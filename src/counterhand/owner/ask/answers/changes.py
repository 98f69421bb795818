"""Why sales rose or fell."""

from datetime import date
from decimal import Decimal

from counterhand.core.periods import Days
from counterhand.owner.ask.answers.inquiry import Answer, Cell, Inquiry
from counterhand.owner.ask.answers.totals import days_of
from counterhand.owner.ask.planning.query import UnclearError
from counterhand.owner.digest.changes import change_in_words

_DAYS_OF_A_YEAR = range(360, 370)


def why(inquiry: Inquiry) -> Answer:
    words, query = inquiry.words, inquiry.query
    *others, later = sorted(query.ranges or [Days()], key=lambda days: days.first or date.min)
    earlier = others[-1].first if others else None
    is_yearly = earlier and later.first and (later.first - earlier).days in _DAYS_OF_A_YEAR
    compare = "previous_year" if is_yearly else query.compare or None
    report = inquiry.call("explain_change", later, compare=compare, **query.filters)
    before = days_of(report["previous_range"]) if "previous_range" in report else None
    if earlier and before and before.first != earlier:
        raise UnclearError("cannot_combine", [query.without("dates")], parts=["compare"])
    sentences = [words.say("why", scope=inquiry.scope(days_of(report["range"])))]
    rows: list[list[Cell]] = []
    for change in report["changes"]:
        lines, drivers = change_in_words(change, words)
        sentences += [*lines, f"{'; '.join(each.text for each in drivers)}."] if drivers else lines
        rows += [
            [
                words.column(each["dimension"]),
                words.group(each["dimension"], each["key"], each["name"]),
                *(
                    inquiry.money(each[name], change["currency"])
                    for name in ("previous", "net_sales", "change")
                ),
            ]
            for each in sorted(change["drivers"], key=lambda each: Decimal(each["change"]))
        ]
    table = inquiry.table(["kind", "name", "before", words.label("figure", "net_sales"), "change"], rows)
    return Answer(sentences, table, [words.say("compared_with", days=words.days(before))] if before else [])
