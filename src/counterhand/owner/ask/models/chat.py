"""What is said to a model and by it, whatever its server's API."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from counterhand.owner.ask.models.endpoint import Endpoint
from counterhand.settings.model import ModelSettings

_MOST_ARGUMENT_CHARACTERS = 10_000


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]

    def as_function(self) -> dict[str, Any]:
        return {"type": "function", "function": vars(self)}


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict[str, Any]
    id: str = ""
    # Its arguments were no JSON object, and are left empty: servers refuse a history that holds them.
    is_malformed: bool = False
    # What a server added to the call and wants back, such as Gemini's thought signature.
    extras: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, written: object, id: str = "", extras: dict[str, Any] | None = None) -> "ToolCall":
        arguments = _as_object(written)
        return cls(name, arguments or {}, id, arguments is None, extras or {})


@dataclass(frozen=True)
class ChatMessage:
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    calls: Sequence[ToolCall] = ()
    # None if the server sent no such field. Some want it back even when it is empty.
    reasoning: str | None = None
    answers: ToolCall | None = None


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: Sequence[ToolCall] = ()
    reasoning: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    # The model ran out of room before it finished.
    is_cut: bool = False


class ChatModel(Protocol):
    settings: ModelSettings
    endpoint: Endpoint

    def remote_host(self) -> str | None:
        """Where the server would pass this model's requests on to, as far as it tells."""

    def check(self) -> bool:
        """Return whether the server says that it has the model.

        Raises `NoModelError` if the server does not answer, or says that it lacks the model.
        """

    def reply(
        self, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec], *, is_private: bool
    ) -> Reply: ...

    def brief_reply(self, messages: Sequence[ChatMessage], *, is_private: bool) -> Reply:
        """A reply of one line, with no tools and, where the server can be told so, no reasoning."""


def without_thoughts(text: str) -> str:
    """A server that does not know a model's template leaves its reasoning in the text."""
    return re.sub(r"(?s)<think>.*", "", text.rpartition("</think>")[2]).strip()


def _as_object(written: object) -> dict[str, Any] | None:
    if written in (None, "", "null"):
        return {}
    try:
        text = written if isinstance(written, str) else json.dumps(written)
        arguments = json.loads(text) if len(text) <= _MOST_ARGUMENT_CHARACTERS else None
        # NaN and half of a surrogate pair could not be sent on.
        json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return None
    is_flat = isinstance(arguments, dict) and text.count("[") + text.count("{") < 50
    return arguments if is_flat else None
