"""One query being answered: its calls to the orders server, and the parts of its answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, NamedTuple

from counterhand.core.countries import country_code
from counterhand.core.notices import Notice
from counterhand.core.periods import Days
from counterhand.core.text import clean_line
from counterhand.core.wording import Wording
from counterhand.owner.ask.planning.query import Query
from counterhand.owner.ask.planning.spelling import spelled_filter
from counterhand.owner.ask.toolbox import Outcome
from counterhand.owner.ask.trace import Table

Result = dict[str, Any]

TABLE_ROWS = 10
# A first line names no more orders or products than this.
MOST_NAMED = 20
# No answer or download reads more rows than this.
MOST_READ = 20_000


class CallFailedError(Exception):
    """The message is the server's."""


class Number(NamedTuple):
    """A figure as an answer shows it, and as a spreadsheet takes it."""

    text: str
    plain: str
    currency: str = ""


Cell = str | Number


@dataclass
class Answer:
    sentences: list[str]
    table: Table | None = None
    notes: list[str] = field(default_factory=list)
    # What it was about, for "what was in it?".
    order: str | None = None
    product: str | None = None


@dataclass
class Inquiry:
    query: Query
    today: date
    words: Wording
    make_call: Callable[[str, dict[str, Any]], Outcome]
    wants_every_row: bool = False
    # The warnings and data gaps of every result.
    notices: list[str] = field(default_factory=list)

    def call(self, tool: str, days: Days | None = None, /, **arguments: Any) -> Result:
        dates = {"since": days.first, "until": days.last} if days else {}
        given = {name: str(day) for name, day in dates.items() if day} | arguments
        outcome = self.make_call(tool, {name: value for name, value in given.items() if value is not None})
        if outcome.result is None:
            raise CallFailedError(outcome.error)
        self.notices += [*outcome.result["warnings"], *outcome.result.get("data_gaps", ())]
        return outcome.result

    def call_quietly(self, tool: str, days: Days | None = None, /, **arguments: Any) -> Result:
        """Make a call for a side figure, whose warnings and data gaps the answer does not tell."""
        return replace(self, notices=[]).call(tool, days, **arguments)

    def paged(self, rows: str, count: int, tool: str, days: Days, /, **arguments: Any) -> Result:
        """Return the tool's result with its first `count` of `rows`, from as many pages as that takes."""
        limit = min(count, 50 if tool == "list_orders" else 100)
        result = page = self.call(tool, days, **arguments, limit=limit)
        if count >= MOST_READ < result["matched_count"]:
            raise CallFailedError(Notice("too_many_groups", count=MOST_READ))
        found = list(page[rows])
        while len(found) < count and page["next_cursor"]:
            page = self.call(tool, days, **arguments, limit=limit, cursor=page["next_cursor"])
            found += page[rows]
        return result | {rows: found}

    def row_count(self, usual: int = TABLE_ROWS) -> int:
        return self.query.limit or (MOST_READ if self.wants_every_row else usual)

    def only(self, *parts: str) -> None:
        """Raises if the query has any other part, since no part may be ignored."""
        if misfits := [part for part in self.query.parts() if part not in parts]:
            raise self.query.cannot_combine(*misfits)

    def bracketed_filters(self) -> str:
        said = [
            self.words.country(code)
            if name == "country" and (code := country_code(str(value)))
            else spelled_filter(name, value, self.words)
            for name, value in self.query.filters.items()
            if name != "lead_days"
        ]
        return f"({', '.join(said)})" if said else ""

    def scope(self, days: Days) -> str:
        return f"{self.words.days(days)} {self.bracketed_filters()}".strip()

    def money(self, amount: Any, currency: str) -> Number:
        return Number(self.words.money(amount, currency), "" if amount is None else str(amount), currency)

    def quantity(self, value: Any, unit: str = "") -> Number:
        return Number("", "") if value is None else Number(self.words.quantity(value, unit), str(value))

    def table(self, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Table | None:
        """Columns that hold nothing are left out. A download gets one for the currency."""
        if not (cells := [list(row) for row in rows]):
            return None
        if self.wants_every_row:
            columns = [*columns, "currency"]
            for row in cells:
                row.append(
                    " ".join(dict.fromkeys(c.currency for c in row if isinstance(c, Number) and c.currency))
                )
        texts = [[clean_line(c.text if isinstance(c, Number) else c) for c in row] for row in cells]
        kept = [place for place in range(len(columns)) if any(row[place] for row in texts)]
        numbers = [[c.plain if isinstance(c, Number) else None for c in row] for row in cells]
        return Table(
            columns=[self.words.column(columns[place]) for place in kept],
            rows=[[row[place] for place in kept] for row in texts],
            numbers=[[row[place] for place in kept] for row in numbers],
        )

    def cut_note(self, shown: int, total: int) -> list[str]:
        number = self.words.number
        return [self.words.say("cut", shown=number(shown), total=number(total))] if shown < total else []
