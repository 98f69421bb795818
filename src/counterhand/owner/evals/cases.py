"""A question with its known answer, and the marks that a trace earns on it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal, NamedTuple

from counterhand.owner.ask.trace import MadeCall, Trace
from counterhand.owner.evals.checks import Check
from counterhand.owner.evals.days import Days

Group = Literal["tuning", "held-out", "incidents"]
Language = Literal["en", "ru", "de", "es", "fr"]


@dataclass(frozen=True)
class Wanted:
    """One way to get something that the answer needs."""

    tool: str
    arguments: Mapping[str, str] = field(default_factory=dict)
    # Compared with the range that the server used, so a period and its dates are equally right.
    days: Days | None = None
    takes_any_range: bool = False

    def is_met_by(self, call: MadeCall) -> bool:
        given = {
            name: str(value).lower().lstrip("#").replace(" ", "_") for name, value in call.arguments.items()
        }
        has_arguments = all(given.get(name) == value.lower() for name, value in self.arguments.items())
        has_arguments = has_arguments and given.get("signal") == self.arguments.get("signal")
        return call.tool == self.tool and has_arguments and (self.takes_any_range or self._has_range(call))

    def _has_range(self, call: MadeCall) -> bool:
        used = (call.result or {}).get("range") or {}
        since, until = used.get("local_since"), used.get("local_until")
        if not self.days:
            return not since and not until
        after = date.fromisoformat(self.days[1]) + timedelta(days=1)
        return f"{since}".startswith(f"{self.days[0]}T00:00") and f"{until}".startswith(f"{after}T00:00")


class Marks(NamedTuple):
    """The first two are None for a question that needs no call."""

    right_tool: bool | None
    right_arguments: bool | None
    right_answer: bool
    right_language: bool
    faults: list[str]


@dataclass(frozen=True)
class Case:
    id: str
    question: str
    # Each need, with the calls that would meet it.
    needs: Sequence[Sequence[Wanted]]
    checks: Sequence[Check]
    group: Group = "tuning"
    server: str = "orders"
    language: Language = "en"
    # Asked before it, in the same conversation.
    earlier: Sequence[str] = ()

    def marks(self, trace: Trace) -> Marks:
        calls, answer = list(trace.calls()), trace.answer or ""
        tools = {call.tool for call in calls}
        right_tool = all(any(way.tool in tools for way in ways) for ways in self.needs)
        right_arguments = all(any(way.is_met_by(c) for way in ways for c in calls) for ways in self.needs)
        faults = [f"wanted an answer that {check.wants}" for check in self.checks if not check.holds(answer)]
        faults += [f"made up {figure}" for figure in trace.ungrounded]
        if self.needs and not calls:
            faults.append("looked nothing up")
        return Marks(
            right_tool if self.needs else None,
            right_arguments if self.needs else None,
            not faults and not trace.error,
            bool(answer) and _is_russian(answer) == _is_russian(self.question),
            [trace.error] if trace.error else faults,
        )


def _is_russian(text: str) -> bool:
    return bool(re.search("[а-я]{3}", text, re.IGNORECASE))
