"""The usual way to answer: a model plans, and code makes the calls and writes the answer."""

import time
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from counterhand.core.notices import Surface
from counterhand.owner.ask.answers.inquiry import Inquiry, Subject
from counterhand.owner.ask.answers.wording import Wording
from counterhand.owner.ask.answers.writing import write_answer
from counterhand.owner.ask.errors import NoAnswerError, TimedOutError
from counterhand.owner.ask.models.chat import ChatModel, ToolCall
from counterhand.owner.ask.planning.planner import Planner
from counterhand.owner.ask.policy import DataPolicy
from counterhand.owner.ask.question import checked_question
from counterhand.owner.ask.toolbox import Outcome, Toolbox
from counterhand.owner.ask.trace import MadeCall, Trace
from counterhand.settings.shop import ShopSettings


class PlannedConversation:
    """`on_call` hears of each call before it is made."""

    def __init__(
        self,
        model: ChatModel,
        toolbox: Toolbox,
        policy: DataPolicy,
        shop: ShopSettings,
        today: Callable[[], date],
        on_call: Callable[[ToolCall], None] = lambda call: None,
        surface: Surface = "terminal",
    ) -> None:
        self._settings, self._toolbox, self._policy = model.settings, toolbox, policy
        self._zone, self._on_call, self._surface = shop.zone, on_call, surface
        self._planner = Planner(model, policy.clear_for_sending, today, shop)
        self._subject = Subject()

    def ask(self, question: str) -> Trace:
        """A question that the model fails at gives a trace with an `error`."""
        question, started = checked_question(question), time.monotonic()
        trace = Trace(question=question, provider=self._settings.provider, model=self._settings.name)
        try:
            request = self._planner.request(question, trace)
            trace.plan = request.as_dict()
            words = Wording(request.plan.language, self._zone, self._surface)
            inquiry = Inquiry(request, words, partial(self._call, trace), self._subject)
            self._subject = write_answer(inquiry, trace).subject
        except NoAnswerError as error:
            trace.error, trace.timed_out = str(error), isinstance(error, TimedOutError)
        trace.data_label = "private" if self._policy.is_private else "demo"
        trace.add_up(time.monotonic() - started)
        return trace

    def _call(self, trace: Trace, tool: str, arguments: dict[str, Any]) -> Outcome:
        self._on_call(ToolCall(tool, arguments))
        outcome = self._toolbox.call(tool, arguments)
        if outcome.result:
            self._policy.saw(outcome.result["data_label"])
        trace.steps[-1].calls.append(MadeCall(tool=tool, arguments=arguments, **outcome._asdict()))
        return outcome
