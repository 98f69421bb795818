"""Finding the tool calls that a small model wrote into its text."""

import ast
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from counterhand.owner.ask.models.chat import ToolCall

# A call comes near the start of a reply, and looking further costs time by the square.
_SEARCHED = 4000
# Of an argument given twice, the first is meant. The second is the model copying an example.
_DECODER = json.JSONDecoder(object_pairs_hook=lambda pairs: dict([*pairs, *reversed(pairs)]))


def calls_as_json(text: str, tools: Collection[str]) -> list[ToolCall]:
    return list(_as_json(text[:_SEARCHED], tools))


def calls_as_code(text: str, tools: Collection[str]) -> list[ToolCall]:
    return list(_as_code(text[:_SEARCHED], tools))


def is_broken_call(text: str, tools: Collection[str], *, has_called: bool) -> bool:
    """Whether text in which no call can be read was meant as one."""
    names = "|".join(map(re.escape, tools))
    plain = rf"""</?tool_call>|["']name["']\s*:\s*["']({names})\b|^\W*({names})(\(|\s*{{)|^\W*{{\s*"name":"""
    # Later on, an answer may name the call that it rests on.
    return bool(re.search(plain, text) or (not has_called and re.search(rf"""\b({names})\(["'\d]""", text)))


def _as_json(text: str, tools: Collection[str]) -> Iterator[ToolCall]:
    """`{"name": "get_order", "arguments": {…}}`, or `get_order {…}`, in either kind of quotes."""
    if '"' not in text:
        text = text.replace("'", '"')
    end = 0
    for match in re.finditer(r"(?:\b(\w+)[`\s:(]{0,8})?(\{)", text):
        with suppress(ValueError, RecursionError):
            if match.start(2) < end:
                continue
            value, stop = _DECODER.raw_decode(text, match.start(2))
            name = value.get("name") or value.get("tool")
            if isinstance(name, str) and name in tools:
                beside = {key: item for key, item in value.items() if key not in ("name", "tool")}
                end = stop
                yield ToolCall.of(name, value.get("arguments", value.get("parameters", beside)))
            elif (match[1] or "").lower() in tools:
                end = stop
                yield ToolCall.of(match[1].lower(), value)


def _as_code(text: str, tools: Collection[str]) -> Iterator[ToolCall]:
    """`get_order(order_id=1042)`. Only literals are read, and nothing is run."""
    for match in re.finditer(r"\b(\w+)\([^()\\]{0,400}\)", text):
        if match[1] in tools:
            with suppress(SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
                call = ast.parse(match[0], mode="eval").body
                if isinstance(call, ast.Call) and not call.args:
                    yield ToolCall.of(
                        match[1], {each.arg: ast.literal_eval(each.value) for each in call.keywords}
                    )
