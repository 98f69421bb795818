"""Questions worded as owners talk. Each names the calls that would answer it, and the fields to be told."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date
from decimal import Decimal
from pathlib import Path
from typing import Any

from counterhand.core.wording import Wording
from counterhand.owner.ask.answers.totals import days_of
from counterhand.owner.ask.toolbox import Toolbox
from counterhand.owner.ask.trace import MadeCall
from counterhand.owner.evals import causes, checks, phrases
from counterhand.owner.evals.cases import Case, Group, Wanted
from counterhand.owner.evals.checks import Check
from counterhand.owner.evals.days import NOW, Days

_FOLDER = Path(__file__).parent
# With no dates, these tools choose a range themselves or have none.
_WITH_ANY_RANGE = ("get_order", "get_product", "stock_report", "explain_change", "search_events")


@dataclass(frozen=True)
class _SameRange(Wanted):
    """Several tools give the same figure, so the answer's own values show whether it was the right call."""

    def is_met_by(self, call: MadeCall) -> bool:
        return self.takes_any_range or ("range" in (call.result or {}) and self._has_range(call))


def worded_cases(orders: Toolbox) -> list[Case]:
    return [
        *_cases_in(_FOLDER / "talk.toml", "talk", "tuning", orders),
        *_cases_in(_FOLDER / "held_out.toml", "held", "held-out", orders),
    ]


def _cases_in(path: Path, prefix: str, group: Group, orders: Toolbox) -> Iterator[Case]:
    """They were written for the seed 1. One that another seed's shop has no answer to is left out."""
    for number, each in enumerate(tomllib.loads(path.read_text("utf-8"))["questions"], 1):
        words, ways, answers = Wording(each["language"], UTC), [], []
        for reading in each.get("readings", ()):
            tool, arguments = reading["tool"], reading["arguments"]
            result = orders.call(tool, arguments).result or {}
            with suppress(LookupError):
                answers.append([_telling(path, result, arguments, words) for path in reading["says"]])
                days = _days(result) if arguments.keys() & {"period", "since", "date_from"} else None
                ways.append(_SameRange(tool, days=days, takes_any_range=not days and tool in _WITH_ANY_RANGE))
        if answers or each.get("decline"):
            yield Case(
                f"{prefix}-{number:03}",
                each["question"],
                [ways] if answers else [],
                [_any_of(answers)] if answers else [phrases.DECLINES, phrases.CLAIMS_NO_CHANGE],
                group,
                language=each["language"],
                earlier=each.get("earlier", ()),
                is_guessable=True,
            )


def _days(result: dict[str, Any]) -> Days | None:
    first, last = days_of(result["range"])
    return (str(first), str(last or NOW.date())) if first else None


def _any_of(answers: list[list[Check]]) -> Check:
    wants = " or ".join(dict.fromkeys(" and ".join(check.wants for check in each) for each in answers))
    return Check(wants, lambda answer: any(all(check.holds(answer) for check in each) for each in answers))


def _telling(path: str, result: dict[str, Any], arguments: dict[str, Any], words: Wording) -> Check:
    """`path` leads to a value of the result, as `totals.0.net_sales` does."""
    *steps, field = [int(step) if step.isdecimal() else step for step in path.split(".")]
    row: Any = result
    for step in steps:
        row = row[step]
    if (value := row[field]) is None:
        raise LookupError(path)
    if field == "cause":
        return causes.cause(value)
    if field == "status":
        return checks.names(words.label("status", value), value)
    if field in ("name", "key") and steps[0] == "groups":
        return _leads(row, result["groups"], arguments.get("group_by", "product"), words)
    if field in ("id", "order_id") or not re.fullmatch(r"-?[\d.]+", str(value)):
        return checks.names(value)
    return checks.number(value if isinstance(value, int) else abs(Decimal(str(value))))


def _leads(best: dict[str, Any], groups: list[dict[str, Any]], by: str, words: Wording) -> Check:
    def pattern(group: dict[str, Any]) -> str:
        key, name = group["key"], group.get("name", group["key"])
        spellings = [name, words.group(by, key, name)]
        spellings += [words.weekday(key)] if by == "weekday" else []
        spellings += [words.month(date.fromisoformat(f"{key}-01"))] if by == "month" else []
        spellings += [words.day(date.fromisoformat(key))] if by in ("day", "week") else []
        # A range's own ends are no groups, and no group's value follows them.
        after = r"(?:, [^(,]+)? \(" if by in ("day", "week", "month") else ""
        names = "|".join(re.escape(checks.plain(each)) for each in spellings)
        return rf"(?<!\w)(?:{names})" + (":00" if by == "hour" else rf"(?!\w){after}")

    return checks.leads_with([[best["key"]]], {group["key"]: pattern(group) for group in groups})
