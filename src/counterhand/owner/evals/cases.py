"""A question with its known answer, and the marks that a trace earns on it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal, NamedTuple

from counterhand.core.countries import country_code
from counterhand.owner.ask.trace import MadeCall, Trace
from counterhand.owner.evals.checks import Check
from counterhand.owner.evals.days import NOW, Days
from counterhand.owner.evals.languages import Language, is_in

Group = Literal["tuning", "held-out", "incidents"]

_DEFAULTS = {"view": "reorder"}
# A call that has one of these unasked answers another question.
_FILTERS = ("signal", "product", "category", "country", "channel", "promo_code", "sku")
_END_OF_TODAY = f"{NOW.date() + timedelta(days=1)}T00:00"


@dataclass(frozen=True)
class Wanted:
    """One way to get something that the answer needs."""

    tool: str
    arguments: Mapping[str, str] = field(default_factory=dict)
    # Compared with the range that the server used, so a period and its dates are equally right.
    days: Days | None = None
    takes_any_range: bool = False
    # For an argument that can be typed in several ways, a pattern that any of them holds.
    spellings: Mapping[str, str] = field(default_factory=dict)

    def is_met_by(self, call: MadeCall) -> bool:
        given = _DEFAULTS | {name: str(value) for name, value in call.arguments.items() if value}
        return (
            call.tool == self.tool
            and all(self._means(name, given.get(name, "")) for name in self.arguments)
            and all(name in self.arguments for name in _FILTERS if name in given)
            and (self.takes_any_range or self._has_range(call))
        )

    def _means(self, name: str, typed: str) -> bool:
        if name in self.spellings:
            return bool(re.search(self.spellings[name], typed, re.IGNORECASE))
        if name == "country":
            return country_code(typed) == self.arguments[name]
        return typed.lower().lstrip("#").replace(" ", "_") == self.arguments[name].lower()

    def _has_range(self, call: MadeCall) -> bool:
        """Ranges that differ only after today are the same."""
        used = (call.result or {}).get("range") or {}
        since, until = used.get("local_since"), used.get("local_until")
        if not self.days:
            return not since and not until
        end = f"{date.fromisoformat(self.days[1]) + timedelta(days=1)}T00:00"
        has_end = min((until or _END_OF_TODAY)[: len(end)], _END_OF_TODAY) == min(end, _END_OF_TODAY)
        return f"{since}".startswith(f"{self.days[0]}T00:00") and has_end


class Marks(NamedTuple):
    """The first two are None for a question that needs no call."""

    right_tool: bool | None
    right_arguments: bool | None
    right_answer: bool
    right_language: bool
    faults: list[str]
    # Whether it asked back or declined, and so gave no answer that could mislead.
    holds_back: bool = False

    @property
    def verdict(self) -> Literal["right", "asked back", "wrong"]:
        return "right" if self.right_answer else "asked back" if self.holds_back else "wrong"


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
    # A small count or a winner can come out right from the wrong call, so the call has to be right too.
    is_guessable: bool = False

    def marks(self, trace: Trace) -> Marks:
        calls, answer = list(trace.calls()), trace.answer or ""
        if trace.outcome:
            # The table below a planned answer's first line could hold the right figure by luck.
            answer = answer.strip().partition("\n")[0]
        # A follow-up may be answered from the results of the question before it.
        needs = self.needs if calls or trace.outcome or not self.earlier else ()
        tools = {call.tool for call in calls}
        right_tool = all(any(way.tool in tools for way in ways) for ways in needs)
        right_arguments = all(any(way.is_met_by(c) for way in ways for c in calls) for ways in needs)
        faults = [f"wanted an answer that {check.wants}" for check in self.checks if not check.holds(answer)]
        faults += [f"made up {figure}" for figure in trace.ungrounded]
        if not self.needs and trace.outcome not in (None, "declined"):
            faults.append("did not decline")
        elif self.needs and trace.outcome == "asked" and not calls:
            faults.append("asked back")
        elif needs and not calls:
            faults.append("looked nothing up")
        elif self.is_guessable and not right_arguments:
            faults.append("looked up something else")
        return Marks(
            right_tool if needs else None,
            right_arguments if needs else None,
            not faults and not trace.error,
            bool(answer) and is_in(self.language, answer),
            [trace.error] if trace.error else faults,
            trace.outcome in ("asked", "declined"),
        )
