"""What a model is told before the first question.

Examples stand right before that question. In the system prompt, a small model has lost sight of them by the
end of the tools' descriptions, and fills in every argument. They hold no result, so none can pass for data.
"""

import json
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from counterhand.assistant.models.chat import ToolSpec

_EXAMPLES: tuple[tuple[str, str, dict[str, str]], ...] = (
    ("Where is order 77?", "get_order", {"order_id": "77"}),
    ("Сколько мы заработали сегодня?", "summary_stats", {"period": "today", "group_by": "none"}),
    (
        "Продажи за март 2025?",
        "summary_stats",
        {"since": "2025-03-01", "until": "2025-03-31", "group_by": "none"},
    ),
    ("Best sellers this year?", "summary_stats", {"period": "this_year", "group_by": "product"}),
    ("Which orders had a failed payment?", "list_orders", {"period": "all_time", "signal": "payment_failed"}),
    ("Which carrier has problems?", "summary_stats", {"period": "all_time", "group_by": "carrier"}),
    ("Сколько проблемных заказов?", "summary_stats", {"period": "all_time", "group_by": "none"}),
    ("How many orders are paid but unshipped?", "summary_stats", {"period": "all_time", "group_by": "none"}),
    ("How many were refunded last year?", "summary_stats", {"period": "last_year", "group_by": "none"}),
    ("Что с заказом 315?", "get_order", {"order_id": "315"}),
    ("Do you mend tents?", "search_services", {"query": "tent"}),
    ("What does tent-repair include?", "get_service", {"service_id": "tent-repair"}),
)
_HOW_TO_ANSWER = (
    "Pass only the arguments that the question needs. If the result is not enough, make another call. Then "
    "answer in one or two sentences, in the language of the question, and copy numbers exactly. You can only "
    "look things up: if I ask you to change anything, tell me that you cannot."
)


class Briefing(NamedTuple):
    """The same all day, so that a model server reads it and the tools only once."""

    system: str
    before_first_question: str


def briefing(instructions: str, tools: Sequence[ToolSpec], today: date) -> Briefing:
    offered = {tool.name: tool.parameters["properties"].keys() for tool in tools}
    examples = "".join(
        f"{question}\n{json.dumps({'name': name, 'arguments': arguments})}\n"
        for question, name, arguments in _EXAMPLES
        if name in offered and arguments.keys() <= offered[name]
    )
    return Briefing(
        f"{instructions} Today is {today:%A, %Y-%m-%d}.",
        f"Examples of questions and their calls:\n{examples}\n{_HOW_TO_ANSWER}\n\nMy question: ",
    )
