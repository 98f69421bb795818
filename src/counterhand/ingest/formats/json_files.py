"""Reading JSON within the limits that every source file has."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from counterhand.core.errors import CounterhandError
from counterhand.core.progress import Progress
from counterhand.core.text import quoted
from counterhand.ingest.formats.files import MAX_CELL_CHARACTERS, MAX_NESTING, SourceFile


def read_json(file: SourceFile) -> Any:
    """Parse the file, with keys in lower case and fractions as `Decimal`, which keeps prices exact."""
    return parse_json(file.name, file.read(file.open()).removeprefix("\ufeff"))


def read_json_lines(file: SourceFile, progress: Progress) -> Iterator[tuple[int, Any]]:
    """Yield the number and value of each line that is not blank."""
    stream = file.open()
    for number, line in enumerate(iter(lambda: file.read(stream, line=True), ""), 1):
        progress("Reading", stream.buffer.tell(), len(file.data))
        if text := line.removeprefix("\ufeff").strip():
            yield number, parse_json(f"{file.name}, line {number},", text)


def parse_json(name: str, text: str) -> Any:
    """As `read_json`. `name` is for messages."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for key, value in pairs:
            if values.setdefault(key, value) != value:
                raise CounterhandError(f"{name} gives one object two values for {quoted(key)}.")
        # A key that is already in lower case wins: beside `id`, `ID` is some other field.
        lowered = {key.strip().lower(): value for key, value in pairs}
        return {key: values.get(key, value) for key, value in lowered.items()}

    try:
        value = json.loads(text, parse_float=Decimal, parse_constant=str, object_pairs_hook=without_repeats)
    except RecursionError:
        raise _too_deep(name) from None
    except json.JSONDecodeError as error:
        if error.msg.startswith("Unterminated") or not text[error.pos :].strip():
            line = f" in line {error.lineno}" if error.lineno > 1 else ""
            raise CounterhandError(f"{name} is cut off: its JSON stops{line or ' early'}.") from None
        raise CounterhandError(f"{name} is not valid JSON, or is cut off: {error}.") from None
    except (ValueError, ArithmeticError):
        raise CounterhandError(f"{name} holds a number too long to read.") from None
    _check_limits(name, value)
    return value


def _check_limits(name: str, value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        if any(isinstance(item, str) and len(item) > MAX_CELL_CHARACTERS for item in level):
            raise CounterhandError(
                f"{name} has a value longer than the limit of {MAX_CELL_CHARACTERS:,} characters."
            )
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        level = [item for each in containers for item in (each.values() if isinstance(each, dict) else each)]
    raise _too_deep(name)


def _too_deep(name: str) -> CounterhandError:
    return CounterhandError(f"{name} is nested deeper than the limit of {MAX_NESTING} levels.")
