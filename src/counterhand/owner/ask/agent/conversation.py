"""The tool loop: a question, the model's calls and their results, and at last an answer."""

import json
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from itertools import chain, count

from counterhand.core.text import clean_document, comma_list, quoted
from counterhand.owner.ask.agent.briefing import Briefing, briefing
from counterhand.owner.ask.agent.grounding import ungrounded
from counterhand.owner.ask.agent.prose_calls import calls_as_code, calls_as_json, is_broken_call
from counterhand.owner.ask.agent.reading import for_model
from counterhand.owner.ask.agent.slips import mended
from counterhand.owner.ask.errors import (
    ContextOverflowError,
    NoAnswerError,
    TimedOutError,
    UnreadableCallError,
)
from counterhand.owner.ask.models.chat import ChatMessage, ChatModel, Reply, ToolCall
from counterhand.owner.ask.policy import DataPolicy
from counterhand.owner.ask.question import checked_question
from counterhand.owner.ask.toolbox import Outcome, Toolbox
from counterhand.owner.ask.trace import MadeCall, Recovery, Step, Trace

MOST_CALLS_A_STEP = 4
_MOST_REPEATS = 2
_MOST_SECOND_TRIES = 2

_SECOND_TRY: dict[Recovery, str] = {
    "empty_reply": "Your reply was empty. Answer in words. If the tools cannot do what I asked, say that.",
    "unreadable_call": "Your tool call could not be read. Make it again, with a JSON object of arguments.",
}
_LAST_STEP = "Make no more calls. Answer now from the results so far, and say what is still unknown."
_TRY_OTHERWISE = "Ask it in other words or in smaller parts, or set model.name to a larger model."


class Conversation:
    """`on_call` hears of each call before it is made."""

    def __init__(
        self,
        model: ChatModel,
        toolbox: Toolbox,
        policy: DataPolicy,
        today: Callable[[], date],
        on_call: Callable[[ToolCall], None] = lambda call: None,
    ) -> None:
        self._model, self._toolbox, self._policy = model, toolbox, policy
        self._today, self._on_call = today, on_call
        self._names = [tool.name for tool in toolbox.tools]
        self._earlier: list[list[ChatMessage]] = []
        self._sources: list[str] = []
        self._numbers = count(1)

    @property
    def briefing(self) -> Briefing:
        return briefing(self._toolbox.instructions, self._toolbox.tools, self._today())

    def ask(self, question: str) -> Trace:
        """A question that the model fails at gives a trace with an `error`, and is forgotten."""
        question = checked_question(question)
        settings, started = self._model.settings, time.monotonic()
        trace = Trace(question=question, provider=settings.provider, model=settings.name)
        turn = [ChatMessage("user", question)]
        try:
            trace.answer = self._answer(turn, trace)
        except NoAnswerError as error:
            trace.error, trace.timed_out = str(error), isinstance(error, TimedOutError)
        else:
            self._earlier.append(turn)
            self._sources += [question, *(call.shown for call in trace.calls() if call.result)]
            # An error quotes what the model passed, which vouches for nothing.
            errors = [re.sub(r'"[^"]*"', "", call.error, count=1) for call in trace.calls() if call.error]
            trace.ungrounded = ungrounded(trace.answer, self._sources + errors, self._today().year)
        trace.warnings = _warnings(trace)
        trace.data_label = "private" if self._policy.is_private else "demo"
        trace.add_up(time.monotonic() - started)
        return trace

    def _answer(self, turn: list[ChatMessage], trace: Trace) -> str:
        made: Counter[str] = Counter()
        second_tries = count(1)
        most_steps = self._model.settings.max_steps
        for number in range(1, most_steps + 1):
            if number == most_steps and turn[-1].role == "tool":
                turn.append(ChatMessage("user", _LAST_STEP))
            trace.steps.append(step := Step())
            reply = self._understood(self._reply(turn, step), step, made)
            if reply.calls:
                if number < most_steps:
                    self._make_calls(reply, turn, step, made)
            elif reply.text:
                turn.append(ChatMessage("assistant", reply.text, reasoning=reply.reasoning))
                if reply.is_cut:
                    trace.warnings.append("The model ran out of room, so its answer is cut short.")
                return reply.text
            else:
                fault = step.recoveries[-1]
                if next(second_tries) > _MOST_SECOND_TRIES:
                    what = "empty replies" if fault == "empty_reply" else "tool calls that cannot be read"
                    raise NoAnswerError(f"The model kept giving {what}. {_TRY_OTHERWISE}")
                turn += [ChatMessage("assistant", "…"), ChatMessage("user", _SECOND_TRY[fault])]
        raise NoAnswerError(f"The model gave no answer in {most_steps} steps. {_TRY_OTHERWISE}")

    def _reply(self, turn: Sequence[ChatMessage], step: Step) -> Reply | None:
        """None if the server could not read the model's call. Earlier questions give way to this one."""
        started = time.monotonic()
        while True:
            is_private = self._policy.clear_for_sending()
            (system, opening), (first, *rest) = self.briefing, chain(*self._earlier, turn)
            messages = [ChatMessage("system", system), ChatMessage("user", opening + first.text), *rest]
            try:
                return self._model.reply(messages, self._toolbox.tools, is_private=is_private)
            except UnreadableCallError:
                return None
            except ContextOverflowError:
                if not self._earlier:
                    raise
                # Half at once, since whatever is kept has to be read anew.
                del self._earlier[: (len(self._earlier) + 1) // 2]
                step.recoveries.append("history_dropped")
            finally:
                step.seconds = round(time.monotonic() - started, 2)

    def _understood(self, reply: Reply | None, step: Step, made: Counter[str]) -> Reply:
        """The reply as it was meant. If it has neither calls nor text, the step's last recovery says why."""
        if reply is None:
            step.recoveries.append("unreadable_call")
            return Reply()
        step.text, step.reasoning = clean_document(reply.text), reply.reasoning
        step.input_tokens, step.output_tokens = reply.input_tokens, reply.output_tokens
        reply = replace(reply, text=step.text)
        if reply.calls:
            return reply
        written = calls_as_code(reply.text, self._names)
        # An answer may well name the call that it rests on.
        unmade = [call for call in written if _key(call) not in made or reply.text.startswith(call.name)]
        if calls := calls_as_json(reply.text, self._names) or unmade:
            step.recoveries.append("call_in_prose")
            return replace(reply, text="", calls=calls)
        if not written and is_broken_call(reply.text, self._names, has_called=bool(made)):
            step.recoveries.append("unreadable_call")
            return Reply()
        if not reply.text:
            step.recoveries.append("empty_reply")
        return reply

    def _make_calls(self, reply: Reply, turn: list[ChatMessage], step: Step, made: Counter[str]) -> None:
        # One more than is allowed stays, to carry the word that the rest were not made.
        calls = [
            replace(mended(call, turn[0].text), id=call.id or f"call{next(self._numbers):05}")
            for call in reply.calls[: MOST_CALLS_A_STEP + 1]
        ]
        turn.append(ChatMessage("assistant", reply.text, calls, reply.reasoning))
        before = made.copy()
        for place, call in enumerate(calls):
            if place == MOST_CALLS_A_STEP:
                too_many = (
                    f"Only {MOST_CALLS_A_STEP} calls are made at a time. This and any after it were not."
                )
                outcome = Outcome(error=too_many)
            else:
                outcome = self._outcome(call, made[_key(call)])
                made[_key(call)] = before[_key(call)] + 1
            room = self._model.settings.context_tokens // 4
            shown = (
                f"Error: {outcome.error}"
                if outcome.result is None
                else for_model(outcome.result, room, turn[0].text)
            )
            step.calls.append(
                MadeCall(tool=call.name, arguments=call.arguments, shown=shown, **outcome._asdict())
            )
            turn.append(ChatMessage("tool", shown, answers=call))

    def _outcome(self, call: ToolCall, times_made: int) -> Outcome:
        if times_made > _MOST_REPEATS:
            what = "malformed arguments to" if call.is_malformed else "the same call to"
            raise NoAnswerError(f"The model kept repeating {what} {quoted(call.name)}. {_TRY_OTHERWISE}")
        if call.is_malformed:
            return Outcome(error="The arguments were not a JSON object. Make the call again with one.")
        if times_made:
            return Outcome(error="You have made this very call. Answer from its result above, or change it.")
        self._on_call(call)
        outcome = self._toolbox.call(call.name, call.arguments)
        if outcome.result and "data_label" in outcome.result:
            self._policy.saw(outcome.result["data_label"])
        return outcome


def _key(call: ToolCall) -> str:
    given = {name: str(value) for name, value in call.arguments.items() if value not in (None, "")}
    return json.dumps([call.name, call.is_malformed, given], sort_keys=True)


def _warnings(trace: Trace) -> list[str]:
    warnings = trace.warnings
    if any("history_dropped" in step.recoveries for step in trace.steps):
        warnings.append("The conversation outgrew the model's context, so it forgot the earliest questions.")
    if trace.ungrounded:
        warnings.append(
            f"No tool result contains {comma_list(trace.ungrounded)}. "
            "The model worked that out or made it up, "
            "so check before you rely on it."
        )
    return warnings
