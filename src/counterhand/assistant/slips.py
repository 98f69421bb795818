"""Slips in a call that the server would forgive, and so answer another question than the one asked."""

from collections.abc import Sequence
from dataclasses import replace

from counterhand.assistant.figures import names_a_date
from counterhand.assistant.models.chat import Call, ToolSpec

_DATES = ("since", "until", "date_from", "date_to")


def mended(call: Call, question: str) -> Call:
    """A small model gives both a period and dates, one of them a guess. The question shows which."""
    given = {name: value for name, value in call.arguments.items() if value not in (None, "")}
    if given.get("period", "all_time") != "all_time" and any(name in given for name in _DATES):
        guessed = ("period",) if names_a_date(question) else _DATES
        given = {name: value for name, value in given.items() if name not in guessed}
    return replace(call, arguments=given)


def misdirection(call: Call, tools: Sequence[ToolSpec]) -> str | None:
    """`list_orders` would ignore an `order_id`, and list every order."""
    known = {tool.name: tool.parameters["properties"] for tool in tools}
    for name in sorted(call.arguments.keys() - known.get(call.name, call.arguments).keys()):
        for tool in tools:
            if name in tool.parameters.get("required", ()):
                return f"{call.name} has no `{name}`. Call {tool.name} with it."
    return None
