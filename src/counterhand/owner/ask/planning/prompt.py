"""What a model is told in order to plan: the fields, examples, earlier plans and the question.

All but the end is the same all day, so a model server reads it only once.
"""

import json
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from counterhand.owner.ask.models.chat import ChatMessage
from counterhand.owner.ask.planning.examples import Example, nearest_examples, standing_examples
from counterhand.owner.ask.planning.plan import REFUSALS, Choices

_FIELDS = """Turn a shop owner's question into a JSON plan. Give only the fields that the question states.
language: the question's.
product: the goods that the question names, as typed, or "" if it names none. in_english: the same in English.
want: revenue (money taken), sales, gross_sales, total_sales, profit, gross_profit, margin, units (pieces \
sold), average_order, discounts, refunds, returns, tax, shipping (fees), tips, returning_customers; orders \
(count or list); problems (of all kinds); order (one order's status, total, carrier, cause); items (in one \
order); events (comments, log); stock, price (of a product); reorder (running low), slow (not selling), \
sold_out, stock_value; change (a command to do something); personal (a customer's name, phone, email, \
address); no_data (visitors, ads, forecasts, anything else); unclear; same (as the last plan).
problem: double_charge, stuck_in_delivery, promo_not_applied, refund_not_arrived, out_of_stock_cancel, \
payment_failed.
status: unpaid, unshipped, shipped, delivered, cancelled, refunded.
text: a word to search events for. country. channel. promo_code.
by: day, week, month, weekday, hour, product, variant, category, country, channel, promo_code, \
customer_type, carrier, status.
sort: best, worst, newest, oldest. limit. when: the dates named, in English.
compare: previous_period, previous_year."""


def messages_for(
    question: str, today: date, earlier: Sequence[Example], choices: Choices
) -> list[ChatMessage]:
    system = f"{_FIELDS}\n\nExamples:\n{_lines(standing_examples())}\nToday is {today:%A, %Y-%m-%d}."
    messages = [ChatMessage("system", system)]
    for each in earlier:
        messages += [ChatMessage("user", each.question), ChatMessage("assistant", as_json(each.plan))]
    wants = choices["want"] or []
    similar = (
        _lines(nearest_examples(question, wants))
        if len(set(wants) - set(REFUSALS)) > 1 or choices.keys() & {"problem", "status", "by"}
        else ""
    )
    return [*messages, ChatMessage("user", f"{similar}{question}")]


def as_json(plan: dict[str, Any]) -> str:
    return json.dumps(plan, ensure_ascii=False, separators=(",", ":"))


def _with_product(plan: dict[str, Any]) -> dict[str, Any]:
    """A model that has seen `product` left empty is less apt to fill it with any word."""
    return {"language": plan["language"], "product": ""} | plan


def _lines(examples: Iterable[Example]) -> str:
    return "".join(f"{each.question} {as_json(_with_product(each.plan))}\n" for each in examples)
