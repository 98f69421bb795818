"""Having a model restate a question in plain English. It is sent the owner's own words, and ours."""

import re
import time
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from counterhand.core.text import clean_line, shorten
from counterhand.owner.ask.models.chat import ChatMessage, ChatModel
from counterhand.owner.ask.trace import Step, Trace

_MOST_CHARACTERS = 300


class Translator:
    """`before_sending` raises if the model may not be asked, and tells whether it must run locally.

    Each reply becomes a step of the trace.
    """

    def __init__(self, model: ChatModel, before_sending: Callable[[], bool]) -> None:
        self._model, self._before_sending = model, before_sending

    def restated(self, question: str, trace: Trace, fault: str = "") -> str:
        """`fault` is that of the last restatement."""
        messages = [ChatMessage("user", question)]
        if fault:
            trace.steps[-1].recoveries.append("bad_plan")
            retry = _prompt()["retry"].format(fault=fault, question=question)
            messages += [ChatMessage("assistant", trace.steps[-1].text or "…"), ChatMessage("user", retry)]
        # What follows the question is an aside that the model has kept.
        return "".join(self._reply(messages, trace).partition("? ")[:2]).strip()

    def are_asides(self, words: list[str], text: str, trace: Trace, *, can_narrow: bool) -> bool:
        """Whether the text asks the same without these words, as "how many orders landed" does."""
        lead = rf"(?i)\b(?:{_prompt()['about_words']['narrowing']}) (?:(?:the|an?|our|my) )?"
        if can_narrow and any(re.search(lead + re.escape(each), text) for each in words):
            return False
        reply = self._reply([_about_words(", ".join(words), text)], trace)
        return bool(re.match(r"(?i)no\b(?! data)", reply))

    def _reply(self, messages: list[ChatMessage], trace: Trace) -> str:
        started = time.monotonic()
        reply = self._model.brief_reply([*instructions(), *messages], is_private=self._before_sending())
        text = shorten(clean_line(reply.text.replace("`", "")), _MOST_CHARACTERS)
        step = Step(text=text, input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
        step.seconds = round(time.monotonic() - started, 2)
        trace.steps.append(step)
        return text


def instructions() -> list[ChatMessage]:
    """They are the same for every request, so a model server reads them only once."""
    turns = [
        (_about_words(words, text), reply) for text, words, reply in _prompt()["about_words"]["examples"]
    ]
    turns += [(ChatMessage("user", question), reply) for question, reply in _prompt()["examples"]]
    messages = (each for asked, reply in turns for each in (asked, ChatMessage("assistant", reply)))
    return [ChatMessage("system", _prompt()["instructions"].strip()), *messages]


def _about_words(words: str, text: str) -> ChatMessage:
    return ChatMessage("user", _prompt()["about_words"]["question"].format(words=words, text=text))


@cache
def _prompt() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("prompt.toml").read_text("utf-8"))
