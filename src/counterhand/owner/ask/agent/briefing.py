"""What a model is told before the first question.

Examples stand right before that question. In the system prompt, a small model has lost sight of them by the
end of the tools' descriptions, and fills in every argument. They hold no result, so none can pass for data.
A model copies their form, which is the one that Qwen and SmolLM call tools in.
"""

import json
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from counterhand.owner.ask.models.chat import ToolSpec

_ALL, _PLAIN = {"period": "all_time"}, {"group_by": "none"}
_EXAMPLES: tuple[tuple[str, str, dict[str, str]], ...] = (
    ("A customer is unhappy with order 77. Why?", "get_order", {"order_id": "77"}),
    ("Что с заказом 315?", "get_order", {"order_id": "315"}),
    ("Сколько мы заработали сегодня?", "summary_stats", {"period": "today", **_PLAIN}),
    ("Продажи за март 2025?", "summary_stats", {"since": "2025-03-01", "until": "2025-03-31", **_PLAIN}),
    ("Best sellers this year?", "sales_report", {"period": "this_year", "group_by": "product"}),
    ("Why were sales down last month?", "explain_change", {"period": "last_month"}),
    ("How many buyers come back?", "customer_report", {"view": "summary", **_ALL}),
    ("What is running low?", "stock_report", {"view": "reorder"}),
    ("Which orders had a failed payment?", "list_orders", {**_ALL, "signal": "payment_failed"}),
    ("Сколько заказов, где не сработал промокод?", "list_orders", {**_ALL, "signal": "promo_not_applied"}),
    ("How many orders are paid but unshipped?", "summary_stats", _ALL | _PLAIN),
    ("How many were refunded last year?", "summary_stats", {"period": "last_year", **_PLAIN}),
    ("What is in the newest unpaid order?", "list_orders", {**_ALL, "status": "new"}),
    ("Do you mend tents?", "search_services", {"query": "tent"}),
    ("What does tent-repair include?", "get_service", {"service_id": "tent-repair"}),
)
_REFUSAL = "Mark order 12 as shipped.\nI cannot do that. I can only look things up.\n"
_HOW_TO_ANSWER = (
    "Pass only the arguments that the question needs. If the result is not enough, make another call. Then "
    "answer in one or two sentences, in the language of the question, and copy numbers exactly. If "
    "I ask which, name every one. You can only "
    "look things up: if I ask you to change anything, tell me that you cannot."
)


class Briefing(NamedTuple):
    """The same all day, so that a model server reads it and the tools only once."""

    system: str
    before_first_question: str


def briefing(instructions: str, tools: Sequence[ToolSpec], today: date) -> Briefing:
    offered = {tool.name: tool.parameters["properties"].keys() for tool in tools}
    examples = "".join(
        f"{question}\n<tool_call>\n{json.dumps({'name': name, 'arguments': arguments})}\n</tool_call>\n"
        for question, name, arguments in _EXAMPLES
        if name in offered and arguments.keys() <= offered[name]
    )
    revision = " End an answer about a service with its catalog_revision." * ("get_service" in offered)
    return Briefing(
        f"{instructions} Today is {today:%A, %Y-%m-%d}.",
        "Examples of questions and their "
        f"calls:\n{examples}{_REFUSAL}\n{_HOW_TO_ANSWER}{revision}\n\nMy question: ",
    )
