"""The usual way to answer: the question becomes a query, and code makes the calls and writes the answer."""

import time
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from counterhand.core.notices import Surface
from counterhand.core.text import clean_line
from counterhand.core.wording import Wording
from counterhand.locales import CODES, FALLBACK
from counterhand.owner.ask.answers.inquiry import Inquiry
from counterhand.owner.ask.answers.writing import ask_back, write_answer
from counterhand.owner.ask.errors import NoAnswerError, TimedOutError
from counterhand.owner.ask.models.chat import ToolCall
from counterhand.owner.ask.planning.following import UNANSWERED, Earlier
from counterhand.owner.ask.planning.names import ShopNames
from counterhand.owner.ask.planning.planner import Planner
from counterhand.owner.ask.planning.query import UnclearError
from counterhand.owner.ask.planning.translator import Translator
from counterhand.owner.ask.question import checked_question
from counterhand.owner.ask.toolbox import Outcome, Toolbox
from counterhand.owner.ask.trace import MadeCall, Step, Trace
from counterhand.settings.loading import Settings


class PlannedConversation:
    """With no `translator`, only plain questions are answered. `on_call` hears of each call first."""

    def __init__(
        self,
        translator: Translator | None,
        toolbox: Toolbox,
        names: Callable[[], ShopNames],
        settings: Settings,
        today: Callable[[], date],
        on_call: Callable[[ToolCall], None] = lambda call: None,
        surface: Surface = "terminal",
    ) -> None:
        self._translator, self._toolbox, self._names = translator, toolbox, names
        self._settings, self._today, self._on_call, self._surface = settings, today, on_call, surface
        self._language = settings.shop.language if settings.shop.language in CODES else FALLBACK
        self.earlier: Earlier | None = None

    def ask(self, question: str, *, wants_every_row: bool = False) -> Trace:
        """A question that the model fails at gives a trace with an `error`."""
        question, started, today = checked_question(question), time.monotonic(), self._today()
        shop, model = self._settings.shop, self._settings.model
        trace = Trace(question=question, provider=model.provider, model=model.name)
        planner = Planner(shop, self._names(), today, self.earlier, self._language)
        self.earlier = UNANSWERED
        try:
            try:
                query = planner.query(clean_line(question), self._translator, trace)
            finally:
                self._language = planner.language
                words = Wording(planner.language, shop.zone, self._surface)
            inquiry = Inquiry(query, today, words, partial(self._call, trace), wants_every_row)
            answer = write_answer(inquiry, trace)
            if trace.outcome == "answered":
                self.earlier = Earlier(query, answer.order, answer.product)
        except UnclearError as error:
            ask_back(error, words, trace)
        except NoAnswerError as error:
            trace.error, trace.timed_out = str(error), isinstance(error, TimedOutError)
        trace.add_up(time.monotonic() - started)
        return trace

    def _call(self, trace: Trace, tool: str, arguments: dict[str, Any]) -> Outcome:
        self._on_call(ToolCall(tool, arguments))
        outcome = self._toolbox.call(tool, arguments)
        if outcome.result:
            trace.data_label = outcome.result["data_label"]
        trace.steps = trace.steps or [Step()]
        trace.steps[-1].calls.append(MadeCall(tool=tool, arguments=arguments, **outcome._asdict()))
        return outcome
