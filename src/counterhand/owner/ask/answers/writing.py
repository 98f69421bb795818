"""Choosing how to answer a query, and putting the answer's parts together."""

from collections.abc import Callable

from rich.cells import cell_len

from counterhand.core.notices import Notice, code_of
from counterhand.core.text import shorten
from counterhand.core.wording import Wording
from counterhand.owner.ask.answers import customers, order_lists, stock, stories, totals
from counterhand.owner.ask.answers.changes import why
from counterhand.owner.ask.answers.events import events
from counterhand.owner.ask.answers.inquiry import Answer, CallFailedError, Inquiry
from counterhand.owner.ask.answers.measures import is_of_listed_orders
from counterhand.owner.ask.answers.notices import is_urgent, matters
from counterhand.owner.ask.answers.rankings import bought_with, breakdown
from counterhand.owner.ask.errors import NoAnswerError
from counterhand.owner.ask.planning.query import BOUNDS, REFUSALS, STOCK_LISTS, UnclearError
from counterhand.owner.ask.planning.spelling import spelled
from counterhand.owner.ask.trace import Table, Trace

_BY_SUBJECT: dict[str, Callable[[Inquiry], Answer]] = {
    "problems": order_lists.problems,
    "order": stories.story,
    "items": stories.items,
    "why": why,
    "bought_with": bought_with,
    "customers": customers.summary,
    "cohorts": customers.cohorts,
    "first_product": customers.first_products,
    **dict.fromkeys(("events", "comments"), events),
    **dict.fromkeys(("stock", "price"), stock.products),
    **dict.fromkeys(STOCK_LISTS, stock.stock_list),
}
_MOST_OFFERED = 3
_MOST_QUOTED = 5
# These parts of a query share a label.
_KINDS_OF_PARTS = dict.fromkeys(BOUNDS, "amount") | dict.fromkeys(
    ("has_refund", "partly_shipped", "has_promo_code", "owes_money"), "condition"
)


def write_answer(inquiry: Inquiry, trace: Trace) -> Answer:
    words, query = inquiry.words, inquiry.query
    trace.plan, trace.outcome = {"language": words.language, **query.as_dict()}, "answered"
    if query.subject in REFUSALS:
        trace.answer, trace.outcome = words.say(query.subject), "declined"
        return Answer([trace.answer])
    try:
        answer = _way_to_answer(inquiry)(inquiry)
        # A figure of nothing would pass for an answer.
        for notice in inquiry.notices:
            if code_of(notice) == "no_such_label" and matters(notice, query):
                raise CallFailedError(notice)
    except CallFailedError as error:
        if not isinstance(message := error.args[0], Notice) or message.code == "no_snapshot":
            raise NoAnswerError(f"The orders server could not answer: {error}") from None
        answer, trace.outcome, inquiry.notices = Answer([words.notice(message)]), "asked", []
    notices = {words.notice(each): is_urgent(each, query) for each in inquiry.notices if matters(each, query)}
    first_line = " ".join([*answer.sentences, *(text for text, is_first in notices.items() if is_first)])
    trace.table, trace.query = answer.table, spelled(query, words)
    trace.understood = words.say("understood", query=trace.query)
    trace.notes = [*answer.notes, *(text for text, is_first in notices.items() if not is_first)]
    trace.notes += [words.say("left_aside", words=trace.left_aside)] if trace.left_aside else []
    below = [_as_text(answer.table) if answer.table else "", "\n".join([*trace.notes, trace.understood])]
    trace.answer = "\n\n".join([first_line, *filter(None, below)])
    return answer


def ask_back(error: UnclearError, words: Wording, trace: Trace) -> None:
    parts = (_KINDS_OF_PARTS.get(each, each) for each in error.values.get("parts", ()))
    said = words.say(
        error.template,
        words=[shorten(each, 60) for each in error.values.get("words", [])[:_MOST_QUOTED]],
        names=words.listed(dict.fromkeys(words.label("field", each) for each in parts)),
    )
    trace.outcome = "asked"
    trace.suggestions = list(dict.fromkeys(spelled(each, words) for each in error.nearest))[:_MOST_OFFERED]
    offer = words.say("nearest" if trace.suggestions else "for_example")
    trace.answer = "\n\n".join(filter(None, [f"{said} {offer}", "\n".join(trace.suggestions)]))


def _way_to_answer(inquiry: Inquiry) -> Callable[[Inquiry], Answer]:
    query = inquiry.query
    if query.subject in _BY_SUBJECT:
        return _BY_SUBJECT[query.subject]
    if "order" in query.filters:
        return stories.amount
    if query.by:
        return breakdown
    if "compare" in query.parts():
        return totals.comparison
    return order_lists.order_list if is_of_listed_orders(query) else totals.total


def _as_text(table: Table) -> str:
    columns = []
    for place, cells in enumerate(zip(table.columns, *table.rows, strict=True)):
        width = max(map(cell_len, cells))
        is_numeric = any(row[place] is not None for row in table.numbers)
        padding = (" " * (width - cell_len(cell)) for cell in cells)
        columns.append(
            [pad + cell if is_numeric else cell + pad for cell, pad in zip(cells, padding, strict=True)]
        )
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))
