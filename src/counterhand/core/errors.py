"""Errors with a known cause and a message that is safe to show."""

import re
import shlex
from collections.abc import Mapping, Sequence

from counterhand.core.notices import Notice

# Stands for a column that the owner has yet to name, in a suggested command.
UNKNOWN_HEADER = "HEADER"


class CounterhandError(Exception):
    """A problem that the owner can fix. The message may name their files, and may be a `Notice`."""


class RequestError(CounterhandError):
    """A call that cannot be answered.

    The message goes to a model, so it says how to correct the call and holds nothing about this machine.
    `code` names the cause for programs, such as the cards, which tell a shopper in their own words.
    """

    code = "bad_request"

    def __init__(self, message: str, *, code: str = "") -> None:
        super().__init__(message)
        self.code = code or self.code


class BadValueError(ValueError):
    """One value in a file cannot be parsed. The reader reports its row and continues."""


class UnavailableError(RequestError):
    """The call was valid, but the server lacks what it needs. The audit log counts it as a failure."""

    code = "unavailable"


class TooFewItemsError(CounterhandError):
    """A source has fewer products or orders than the import's required minimum."""

    def __init__(self, count: int) -> None:
        super().__init__(f"The source has only {count:,}.")
        self.count = count


class LossError(CounterhandError):
    """An import was told to lose nothing, and lacks some of what is served. `names` are of those."""

    def __init__(self, count: int, had: int, names: Sequence[str] = ()) -> None:
        super().__init__(f"It lacks {count:,} of the {had:,} that are served.")
        self.count, self.had, self.names = count, had, names


class NoOrdersYetError(CounterhandError):
    """A live shop has had no order, which is no fault of a new one."""

    def __init__(self, shop: str) -> None:
        super().__init__(f"{shop} shows no orders yet.")


class UnknownTableError(CounterhandError):
    """A table in no known format. In a terminal, the message ends in a command that would read it."""

    def __init__(
        self, problem: str, arguments: Sequence[str], likely_columns: Mapping[str, str], remedy: str
    ) -> None:
        self.problem, self.likely_columns, self.remedy = problem, likely_columns, remedy
        columns = (f"--column {field}={_for_shell(header)}" for field, header in likely_columns.items())
        words = (word if shlex.quote(word) == word else _for_shell(word) for word in arguments)
        has_blanks = UNKNOWN_HEADER in likely_columns.values()
        check = "Replace each HEADER, and check the others" if has_blanks else "Check these guesses"
        command = " ".join((*words, *columns))
        super().__init__(Notice("unknown_table", remedy, problem=problem, check=check, command=command))


def _for_shell(text: str) -> str:
    """Double quotes work in every shell, Windows' too, but only around text that none of them expands."""
    return shlex.quote(text) if re.search(r'["$`!%]|\\(?![\w ])', text) else f'"{text}"'


def explain(error: BaseException) -> str:
    """Return one message for the owner about any exception. A `Notice` is returned as it was raised."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, CounterhandError):
        message: str = error.args[0]
        return message
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    return (
        f"{type(error).__name__}: {error}. This was not expected; COUNTERHAND_DEBUG=1 shows where it arose."
    )
