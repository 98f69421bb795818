"""One request being answered: its calls to the orders server, and the parts of its answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from counterhand.core.notices import Notice
from counterhand.core.periods import Days
from counterhand.core.text import clean_line
from counterhand.owner.ask.answers.wording import Wording
from counterhand.owner.ask.planning.plan import Plan
from counterhand.owner.ask.planning.request import Request
from counterhand.owner.ask.toolbox import Outcome
from counterhand.owner.ask.trace import Table

Result = dict[str, Any]

TABLE_ROWS = 10
# A first line names no more orders or products than this.
MOST_NAMED = 20
_MOST_PAGES = 20
_FILTERS = ("problem", "status", "product", "country", "channel", "promo_code")


class CallFailedError(Exception):
    """The message is the server's."""


class CannotAnswerError(Exception):
    """The message is the answer, in the question's language."""


@dataclass
class Subject:
    """What the last answer was about, for "what was in it?". It never goes to the model."""

    order: str | None = None
    product: str | None = None


@dataclass
class Answer:
    sentences: list[str]
    table: Table | None = None
    notes: list[str] = field(default_factory=list)
    subject: Subject = field(default_factory=Subject)


@dataclass
class Inquiry:
    request: Request
    words: Wording
    make_call: Callable[[str, dict[str, Any]], Outcome]
    earlier: Subject
    # The warnings and data gaps of every result.
    notices: list[str] = field(default_factory=list)

    @property
    def plan(self) -> Plan:
        return self.request.plan

    def call(self, tool: str, days: Days | None = None, /, **arguments: Any) -> Result:
        dates = {"since": days.first, "until": days.last} if days else {}
        given = {name: str(day) for name, day in dates.items() if day} | arguments
        outcome = self.make_call(tool, {name: value for name, value in given.items() if value is not None})
        if outcome.result is None:
            raise CallFailedError(outcome.error)
        self.notices += [*outcome.result["warnings"], *outcome.result.get("data_gaps", ())]
        return outcome.result

    def every_row(self, rows: str, tool: str, days: Days, /, **arguments: Any) -> list[Result]:
        found: list[Result] = []
        cursor = None
        for _ in range(_MOST_PAGES):
            page = self.call(tool, days, **arguments, cursor=cursor)
            found += page[rows]
            if not (cursor := page["next_cursor"]):
                return found
        raise CallFailedError(Notice("too_many_groups", count=len(found)))

    def cannot_combine(self, *fields: str) -> CannotAnswerError:
        names = [self.words.label("field", name) for name in fields]
        return CannotAnswerError(self.words.say("cannot_combine", names=self.words.listed(names)))

    def filters(self) -> dict[str, str]:
        """The plan's filters, in words."""
        said = {name: value for name in _FILTERS if (value := getattr(self.plan, name))}
        for name, value in said.items():
            if name in ("problem", "status"):
                said[name] = self.words.label(name, value)
            elif name == "country":
                said[name] = self.words.country(value)
            else:
                said[name] = self.words.say("filter", name=self.words.label("field", name), value=value)
        return said

    def bracketed_filters(self) -> str:
        return f"({', '.join(filters.values())})" if (filters := self.filters()) else ""

    def scope(self, days: Days) -> str:
        return f"{self.words.days(days)} {self.bracketed_filters()}".strip()

    def table(self, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Table | None:
        """Columns that hold nothing are left out."""
        cells = [[clean_line(cell) for cell in row] for row in rows]
        kept = [place for place in range(len(columns)) if any(row[place] for row in cells)]
        names = [self.words.column(columns[place]) for place in kept]
        return Table(columns=names, rows=[[row[place] for place in kept] for row in cells]) if cells else None

    def cut_note(self, shown: int, total: int) -> list[str]:
        number = self.words.number
        return [self.words.say("cut", shown=number(shown), total=number(total))] if shown < total else []
