"""All that happened between a question and its answer. `ask --json` prints it, and `eval` saves it."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel

Recovery = Literal["empty_reply", "unreadable_call", "call_in_prose", "history_dropped", "bad_plan"]


class MadeCall(BaseModel):
    tool: str
    arguments: dict[str, Any]
    result: dict[str, Any] | None = None
    error: str | None = None
    # The result or the error, as the model was given it. A model that plans is given neither.
    shown: str = ""


class Step(BaseModel):
    """One reply of the model's, and the calls that followed. A plain question has one step, with no reply."""

    text: str = ""
    reasoning: str | None = None
    calls: list[MadeCall] = []
    recoveries: list[Recovery] = []
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0


class Table(BaseModel):
    """Cells are text, in the question's language."""

    columns: list[str]
    rows: list[list[str]]
    # For each cell that is a figure, its plain number, which is blank if it is unknown.
    numbers: list[list[str | None]] = []


class Trace(BaseModel):
    question: str
    answer: str | None = None
    # The agent sets none of these. `answer` ends with the table, notes and `understood`, or suggestions.
    outcome: Literal["answered", "asked", "declined"] | None = None
    query: str | None = None
    suggestions: list[str] = []
    # Words of a restatement that the model took for asides.
    left_aside: list[str] = []
    # Why no model could be asked, if one was needed.
    no_model: str | None = None
    plan: dict[str, Any] | None = None
    table: Table | None = None
    notes: list[str] = []
    understood: str | None = None
    error: str | None = None
    timed_out: bool = False
    # The answer's amounts and order numbers that are in no result and no question.
    ungrounded: list[str] = []
    warnings: list[str] = []
    provider: str
    model: str
    data_label: str = "private"
    steps: list[Step] = []
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0

    def add_up(self, seconds: float) -> None:
        self.input_tokens = sum(step.input_tokens for step in self.steps)
        self.output_tokens = sum(step.output_tokens for step in self.steps)
        self.seconds = round(seconds, 2)

    def calls(self) -> Iterator[MadeCall]:
        return (call for step in self.steps for call in step.calls)
