"""Reading the audit log back."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from os import fstat
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

from pydantic import AfterValidator, AwareDatetime, Field, TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass

from counterhand.core.text import clean_line
from counterhand.serve.gate.audit import CONSOLE_CALLER, VERIFY_CALLER, log_files

Key = TypeVar("Key")

# The gate already cleaned these values, but another program may have written to the log file.
_Line = Annotated[str, AfterValidator(clean_line)]


@dataclass(frozen=True, slots=True)
class LoggedCall:
    time: AwareDatetime
    server: _Line
    tool: _Line
    caller: _Line
    outcome: _Line
    latency_ms: Annotated[float, Field(ge=0, le=1e9)]
    method: str = "tools/call"
    decision: _Line = "allowed"
    arguments: dict[_Line, _Line | bool | int | float | None] = Field(default_factory=dict)
    matched_count: int | None = None
    is_write: bool = False
    sold_out: tuple[_Line, ...] = ()
    lacks_size: _Line | None = None
    is_answered: bool = False

    @property
    def is_tool_call(self) -> bool:
        return self.method == "tools/call"

    @property
    def is_failure(self) -> bool:
        """Whether the call failed through the server's fault."""
        return self.outcome == "failed"

    @property
    def is_error(self) -> bool:
        """Whether the call failed through the caller's mistake, such as an unknown ID."""
        return self.outcome == "error"

    @property
    def is_refusal(self) -> bool:
        return self.outcome == "refused"


class AuditHistory(NamedTuple):
    # Oldest first. Calls made by `verify` and the console are excluded.
    calls: list[LoggedCall]
    unreadable_lines: int


_RECORD = TypeAdapter(LoggedCall)


def read_calls(home: Path) -> AuditHistory:
    calls, unreadable = [], 0
    for line in _lines(home):
        try:
            calls.append(_RECORD.validate_json(line))
        except ValidationError:
            unreadable += bool(line.strip())
    calls = sorted(
        (c for c in calls if c.caller not in (VERIFY_CALLER, CONSOLE_CALLER)), key=lambda call: call.time
    )
    return AuditHistory(_with_answers_joined(calls), unreadable)


def _with_answers_joined(calls: list[LoggedCall]) -> list[LoggedCall]:
    """A write that asks the user is logged twice: with its question, then as no write, with the answer."""
    joined: list[LoggedCall] = []
    unanswered: dict[tuple[object, ...], int] = {}
    for call in calls:
        key = (call.server, call.caller, call.tool, frozenset(call.arguments.items()))
        if not call.is_write and (asked := unanswered.pop(key, None)) is not None:
            joined[asked] = replace(call, time=joined[asked].time, is_write=True)
            continue
        if call.outcome == "asked":
            unanswered[key] = len(joined)
        joined.append(call)
    return joined


def between(calls: list[LoggedCall], start: datetime, end: datetime) -> list[LoggedCall]:
    return [call for call in calls if start < call.time <= end]


def grouped(calls: Iterable[LoggedCall], key: Callable[[LoggedCall], Key]) -> dict[Key, list[LoggedCall]]:
    groups = defaultdict(list)
    for call in calls:
        groups[key(call)].append(call)
    return groups


def _lines(home: Path) -> Iterator[bytes]:
    """The newer file is opened first, so that a concurrent rotation neither skips nor repeats it."""
    with ExitStack() as stack:
        files = {}
        for path in reversed(log_files(home)):
            with suppress(FileNotFoundError):
                file = stack.enter_context(path.open("rb"))
                files[fstat(file.fileno()).st_ino] = file
        for file in reversed(files.values()):
            yield from file
