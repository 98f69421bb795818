"""Ollama's own API. Its OpenAI-style one ignores the context size, and drops the question on overflow."""

import re
import shlex
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from counterhand.core.text import clean_line, shorten
from counterhand.owner.ask.errors import NotDownloadedError, UnknownPlaceError
from counterhand.owner.ask.models.chat import ChatMessage, Reply, ToolCall, ToolSpec, without_thoughts
from counterhand.owner.ask.models.endpoint import Endpoint
from counterhand.settings.model import ModelSettings

_DEFAULT_URL = "http://127.0.0.1:11434"
_HOW_TO_START = "Start Ollama with `OLLAMA_NO_CLOUD=1 ollama serve`, or set model.base_url to where it runs."
# A small model may write calls without end, at five tokens a second. One that needs more room gets a share
# of the context.
_BRIEF_REPLY_TOKENS = 400
_SHARE_FOR_A_REPLY = 8
_LINE_TOKENS = 60
_FAILING = (408, 429, 500, 502, 503, 504)


class _Function(BaseModel):
    name: str
    arguments: Any = None


class _Call(BaseModel):
    function: _Function


class _Message(BaseModel):
    content: str | None = None
    thinking: str | None = None
    tool_calls: list[_Call] | None = None


class _Chat(BaseModel):
    message: _Message
    done_reason: str | None = None
    prompt_eval_count: int = 0
    eval_count: int = 0


class _Installed(BaseModel):
    name: str | None = None
    model: str | None = None
    remote_host: str | None = None
    remote_model: str | None = None


class _Tags(BaseModel):
    models: list[_Installed]


class Ollama:
    def __init__(self, settings: ModelSettings, seed: int | None = None) -> None:
        self.settings = settings
        url = re.sub(r"/(v1|api|api/chat)$", "", settings.base_url or _DEFAULT_URL)
        self.endpoint = Endpoint(url, settings, _HOW_TO_START)
        self._options = {
            "num_ctx": settings.context_tokens,
            "num_predict": _BRIEF_REPLY_TOKENS,
            "temperature": settings.temperature,
            # Ollama's default penalty makes a model avoid copying the dates and amounts that it just read.
            "repeat_penalty": 1,
        } | ({} if seed is None else {"seed": seed})

    def remote_host(self) -> str | None:
        return remote_host(self.endpoint, self.endpoint.url, self.settings.name, is_pinned=True)

    def check(self) -> bool:
        tags = self.endpoint.get(f"{self.endpoint.url}/api/tags").read_as(_Tags)
        if tags and not _named(tags.models, self.settings.name):
            raise NotDownloadedError(f"{self.endpoint.url} has no model {self.settings.name}.")
        return bool(tags)

    def reply(self, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec], *, is_private: bool) -> Reply:
        offer = {"tools": [tool.as_function() for tool in tools]}
        reply = self._reply(messages, offer, is_private)
        was_brief = (
            reply.is_cut and reply.output_tokens >= self._options["num_predict"] == _BRIEF_REPLY_TOKENS
        )
        if was_brief and not reply.calls and '"arguments"' not in reply.text:
            self._options["num_predict"] = self.settings.context_tokens // _SHARE_FOR_A_REPLY
            return self._reply(messages, offer, is_private)
        return reply

    def brief_reply(self, messages: Sequence[ChatMessage], *, is_private: bool) -> Reply:
        options = self._options | {"num_predict": _LINE_TOKENS}
        return self._reply(messages, {"think": False, "options": options}, is_private)

    def _reply(self, messages: Sequence[ChatMessage], fields: dict[str, Any], is_private: bool) -> Reply:
        name = _without_local(self.settings.name)
        body = {
            # With this suffix Ollama itself refuses a remote model, even one swapped in since we looked.
            "model": f"{name}:local" if is_private else self.settings.name,
            "messages": [_written(message) for message in messages],
            "options": self._options,
            **fields,
            "stream": False,
            "truncate": False,
            "shift": False,
        }
        answer = self.endpoint.post(f"{self.endpoint.url}/api/chat", body)
        if not (chat := answer.read_as(_Chat)):
            upgrade = " Private orders also need Ollama 0.18 or newer." if is_private else ""
            missing = f"Get the model with `ollama pull {shlex.quote(name)}`, or change model.name.{upgrade}"
            is_about_the_model = b"model" in answer.body
            other_api = "If that server is not Ollama, set model.provider to openai."
            advice = {404: missing, 400: missing} if is_about_the_model else {404: other_api}
            failure = self.endpoint.failure(answer, advice)
            raise NotDownloadedError(str(failure)) if answer.status == 404 and is_about_the_model else failure
        return Reply(
            without_thoughts(chat.message.content or ""),
            [
                ToolCall.of(call.function.name, call.function.arguments)
                for call in chat.message.tool_calls or []
            ],
            chat.message.thinking,
            chat.prompt_eval_count,
            chat.eval_count,
            chat.done_reason == "length",
        )


def remote_host(endpoint: Endpoint, root: str, name: str, *, is_pinned: bool) -> str | None:
    """Where an Ollama at `root` would run this model, if not on its own machine.

    Unless requests are pinned to local models, a name that is not in its list may mean any that is.
    """
    if re.search(r"(?i):\s*(cloud|[^/]*-cloud)\s*$", _without_local(name)):
        return "Ollama's cloud"
    answer = endpoint.get(f"{root}/api/tags")
    tags = answer.read_as(_Tags)
    # Another kind of server has no such list. One that fails to give it may be an Ollama.
    if not tags and not is_pinned and (answer.status in _FAILING or b'"remote_' in answer.body):
        raise UnknownPlaceError(f"{root} failed to say where its models run. Try again, or see its log.")
    installed = tags.models if tags else []
    for model in _named(installed, name) or ([] if is_pinned else installed):
        if model.remote_host or model.remote_model:
            return shorten(clean_line(model.remote_host or "another machine"), 80)
    return None


def _named(installed: list[_Installed], name: str) -> list[_Installed]:
    return [
        each for each in installed if _full_name(name) in map(_full_name, (each.name or "", each.model or ""))
    ]


def _without_local(name: str) -> str:
    return re.sub(r"(?i):local$", "", name)


def _full_name(name: str) -> str:
    name = re.sub(r"^(\w+://)?(registry\.ollama\.ai/)?(library/)?", "", _without_local(name).lower())
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def _written(message: ChatMessage) -> dict[str, Any]:
    written: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.calls:
        written["tool_calls"] = [
            {"function": {"name": call.name, "arguments": call.arguments}} for call in message.calls
        ]
    if message.reasoning:
        written["thinking"] = message.reasoning
    if message.answers:
        written["tool_name"] = message.answers.name
    return written
