"""Choosing how to answer a request, and putting the answer's parts together."""

from collections.abc import Callable
from dataclasses import replace

from rich.cells import cell_len

from counterhand.core.notices import Notice
from counterhand.owner.ask.answers import order_lists, stock, stories, totals
from counterhand.owner.ask.answers.events import events
from counterhand.owner.ask.answers.inquiry import Answer, CallFailedError, CannotAnswerError, Inquiry
from counterhand.owner.ask.answers.notices import is_urgent, matters
from counterhand.owner.ask.answers.rankings import breakdown
from counterhand.owner.ask.errors import NoAnswerError
from counterhand.owner.ask.planning.plan import FIGURES, REFUSALS
from counterhand.owner.ask.trace import Table, Trace

# Filters that these kinds of question would otherwise ignore.
_OF_ORDERS = ("problem", "status", "country", "channel")
_UNUSABLE = {
    "events": _OF_ORDERS,
    **dict.fromkeys(("reorder", "slow", "sold_out", "stock_value"), (*_OF_ORDERS, "promo_code", "order")),
}
_BY_WANT: dict[str, Callable[[Inquiry], Answer]] = {
    "problems": order_lists.problems,
    "order": stories.story,
    "items": stories.items,
    "events": events,
    **dict.fromkeys(("stock", "price"), stock.products),
    **dict.fromkeys(("reorder", "slow", "sold_out", "stock_value"), stock.stock_list),
    **dict.fromkeys(
        REFUSALS, lambda inquiry: Answer([inquiry.words.say(inquiry.plan.want)], subject=inquiry.earlier)
    ),
}


def write_answer(inquiry: Inquiry, trace: Trace) -> Answer:
    words = inquiry.words
    try:
        answer = _with_a_known_product(inquiry)
    except CannotAnswerError as error:
        answer = Answer([str(error)])
    except CallFailedError as error:
        if not isinstance(message := error.args[0], Notice) or message.code == "no_snapshot":
            raise NoAnswerError(f"The orders server could not answer: {error}") from None
        answer = Answer([words.notice(message)])
    notices = {
        words.notice(each): is_urgent(each, inquiry) for each in inquiry.notices if matters(each, inquiry)
    }
    left_out = [
        f"“{words.country(name) if kind == 'country' else words.label(kind, name)}”"
        for kind, name in inquiry.request.left_out
    ]
    if unused := [*inquiry.request.unused, *left_out]:
        answer.sentences.append(words.say("unused", parts=words.listed(unused)))
    first_line = " ".join([*answer.sentences, *(text for text, is_first in notices.items() if is_first)])
    trace.table, trace.understood = answer.table, _understood(inquiry)
    trace.notes = [*answer.notes, *(text for text, is_first in notices.items() if not is_first)]
    below = [_as_text(answer.table) if answer.table else "", "\n".join([*trace.notes, trace.understood])]
    trace.answer = "\n\n".join([first_line, *filter(None, below)])
    return answer


def _with_a_known_product(inquiry: Inquiry) -> Answer:
    """A product is sought as typed, in English, by a word that both have, and last as a carrier."""
    request, plan = inquiry.request, inquiry.plan
    names = [plan.product]
    if plan.product and plan.in_english:
        english = plan.in_english.casefold().split()
        shared = [word for word in plan.product.casefold().split() if word in english]
        names += filter(
            None,
            (plan.in_english, " ".join(shared), english[-1] * (len(english) > len(plan.product.split()))),
        )
    errors = []
    for name in dict.fromkeys(names):
        inquiry.request = replace(request, plan=plan.model_copy(update={"product": name}))
        try:
            return _way_to_answer(inquiry)(inquiry)
        except CallFailedError as error:
            errors.append(error)
    inquiry.request = replace(request, plan=plan.model_copy(update={"product": None, "by": "carrier"}))
    if plan.product and plan.want == "orders" and not plan.by and _is_a_carrier(inquiry, plan.product):
        return breakdown(inquiry)
    inquiry.request = request
    raise errors[0]


def _is_a_carrier(inquiry: Inquiry, name: str) -> bool:
    carriers = inquiry.call("summary_stats", inquiry.request.days, group_by="carrier")["groups"]
    return any(name.casefold() in carrier["key"].casefold() for carrier in carriers)


def _way_to_answer(inquiry: Inquiry) -> Callable[[Inquiry], Answer]:
    plan = inquiry.plan
    if unusable := [name for name in _UNUSABLE.get(plan.want, ("text",)) if getattr(plan, name)]:
        raise inquiry.cannot_combine("figure", *unusable)
    if plan.want not in (*FIGURES, "orders"):
        return _BY_WANT[plan.want]
    if not plan.by and (
        plan.order or inquiry.request.is_of_last_order or (plan.sort and plan.want != "orders")
    ):
        return stories.amount if plan.want in stories.AMOUNTS else stories.story
    if plan.by:
        return breakdown
    if plan.compare or len(inquiry.request.ranges) > 1:
        return totals.comparison
    is_a_count_of_sales = (plan.country or plan.channel) and not (plan.sort or plan.limit)
    return order_lists.order_list if plan.want == "orders" and not is_a_count_of_sales else totals.total


def _understood(inquiry: Inquiry) -> str:
    plan, words = inquiry.plan, inquiry.words
    parts = [
        words.figure(plan.want),
        words.say("filter", name=words.label("field", "order"), value=plan.order) if plan.order else "",
        words.say("filter", name=words.label("field", "text"), value=plan.text) if plan.text else "",
        *inquiry.filters().values(),
        words.label("by", plan.by) if plan.by else "",
        f"{words.label('sort', plan.sort or 'best')} {plan.limit or ''}".strip()
        if plan.sort or plan.limit
        else "",
        *map(words.days, inquiry.request.ranges),
        words.label("compare", plan.compare) if plan.compare and len(inquiry.request.ranges) < 2 else "",
    ]
    return words.say("understood", parts=list(filter(None, parts)))


def _as_text(table: Table) -> str:
    """A column is aligned right if all its cells start as numbers do."""
    columns = []
    for cells in zip(table.columns, *table.rows, strict=True):
        width = max(map(cell_len, cells))
        is_numeric = all(cell.lstrip("-−")[:1].isdecimal() for cell in cells[1:] if cell)
        padding = (" " * (width - cell_len(cell)) for cell in cells)
        columns.append(
            [pad + cell if is_numeric else cell + pad for cell, pad in zip(cells, padding, strict=True)]
        )
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))
