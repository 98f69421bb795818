"""Slips in a call that the server would forgive, and so answer another question than the one asked."""

import re
from dataclasses import replace

from counterhand.owner.ask.figures import names_a_date
from counterhand.owner.ask.models.chat import ToolCall

_DATES = ("since", "until", "date_from", "date_to")


def mended(call: ToolCall, question: str) -> ToolCall:
    given = {name: value for name, value in call.arguments.items() if value not in (None, "")}
    if not re.search(r"\d:\d\d|UTC|GMT", question):
        # The owner means the shop's days, which UTC's midnights would shift.
        given |= {name: _as_day(name, given[name]) for name in _DATES if name in given}
    # A small model gives both a period and dates, one of them a guess. The question shows which.
    if given.get("period", "all_time") != "all_time" and any(name in given for name in _DATES):
        guessed = ("period",) if names_a_date(question) else _DATES
        given = {name: value for name, value in given.items() if name not in guessed}
    # A summary would ignore `signal`, and its count of all orders would pass for the count of those.
    if call.name == "summary_stats" and "signal" in given:
        given.pop("group_by", None)
        return replace(call, name="list_orders", arguments=given)
    return replace(call, arguments=given)


def _as_day(name: str, value: object) -> object:
    edge = "00:00:00" if name in ("since", "date_from") else "23:59:59"
    whole = re.fullmatch(rf"(\d{{4}}-\d\d-\d\d)[T ]{edge}Z?", str(value))
    return whole[1] if whole else value
