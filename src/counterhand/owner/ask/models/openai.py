"""OpenAI's chat API, as llama.cpp, DeepSeek and many others serve it."""

import json
import os
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from counterhand.core.errors import CounterhandError
from counterhand.owner.ask.errors import NoAnswerError
from counterhand.owner.ask.models import ollama
from counterhand.owner.ask.models.chat import ChatMessage, Reply, ToolCall, ToolSpec, without_thoughts
from counterhand.owner.ask.models.endpoint import Endpoint
from counterhand.settings.model import ModelSettings

_BROKEN_OFF = ("insufficient_system_resource", "content_filter", "error")


class _Function(BaseModel):
    name: str
    arguments: Any = None


class _Call(BaseModel):
    id: str | None = None
    function: _Function
    extra_content: dict[str, Any] | None = None


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class OpenAI:
    def __init__(self, settings: ModelSettings) -> None:
        if not settings.base_url:
            raise CounterhandError(
                "model.provider is openai, so set model.base_url too, such as http://127.0.0.1:8080/v1."
            )
        key = os.environ.get(settings.key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise CounterhandError(f"{settings.api_key_variable} holds more than a key. Set it again.")
        self.settings = settings
        url = settings.base_url.removesuffix("/chat/completions")
        self.endpoint = Endpoint(url, settings, "Start it, or correct model.base_url.", key)

    def remote_host(self) -> str | None:
        """Ollama serves this API too, cloud models included."""
        root = self.endpoint.url.removesuffix("/v1")
        return ollama.remote_host(self.endpoint, root, self.settings.name, is_pinned=False)

    def check(self) -> bool:
        self.remote_host()
        return False

    def reply(self, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec], *, is_private: bool) -> Reply:
        return self._reply(messages, {"tools": [tool.as_function() for tool in tools]})

    def brief_reply(self, messages: Sequence[ChatMessage], *, is_private: bool) -> Reply:
        return self._reply(messages, {})

    def _reply(self, messages: Sequence[ChatMessage], fields: dict[str, Any]) -> Reply:
        # DeepSeek, once it reasons, refuses a history in which any of its messages lacks the field.
        reasons = "deepseek" in self.settings.name.lower() or any(m.reasoning is not None for m in messages)
        body = {
            "model": self.settings.name,
            "messages": [_written(message, reasons) for message in messages],
            **fields,
            "temperature": self.settings.temperature,
            "stream": False,
        }
        answer = self.endpoint.post(f"{self.endpoint.url}/chat/completions", body)
        if not (completion := answer.read_as(_Completion)):
            no_key = f"Put its key in {self.settings.key_variable or 'a variable'} (model.api_key_variable)."
            check = "Check model.name, and model.base_url, which often ends in /v1."
            raise self.endpoint.failure(answer, {400: check, 401: no_key, 403: no_key, 404: check})
        choice, usage = completion.choices[0], completion.usage or _Usage()
        if choice.finish_reason in _BROKEN_OFF:
            raise NoAnswerError(f"The model server broke off its reply ({choice.finish_reason}). Ask again.")
        content = choice.message.content or choice.message.refusal or ""
        calls = [
            ToolCall.of(
                call.function.name,
                call.function.arguments,
                call.id or "",
                call.model_dump(include={"extra_content"}, exclude_none=True),
            )
            for call in choice.message.tool_calls or []
        ]
        return Reply(
            without_thoughts(content if isinstance(content, str) else "".join(part.text for part in content)),
            calls,
            choice.message.reasoning_content,
            usage.prompt_tokens or 0,
            usage.completion_tokens or 0,
            choice.finish_reason == "length",
        )


def _written(message: ChatMessage, with_reasoning: bool) -> dict[str, Any]:
    written: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.calls:
        written["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
                **call.extras,
            }
            for call in message.calls
        ]
    if with_reasoning and message.role == "assistant":
        written["reasoning_content"] = message.reasoning or ""
    if message.answers:
        written["tool_call_id"] = message.answers.id
    return written
