"""The console's one conversation about orders, so that a question can follow on from the last."""

import threading
from collections import OrderedDict
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from counterhand.core.errors import CounterhandError, explain
from counterhand.owner.ask.asking import OrdersConversation, about_orders
from counterhand.owner.ask.models import chat_model
from counterhand.owner.ask.trace import Trace
from counterhand.owner.console.words import plainly
from counterhand.settings.loading import Settings

_ANSWERS_KEPT = 50
_PROBE_SECONDS = 3


class Questions:
    def __init__(self, home: Path) -> None:
        self.answers: OrderedDict[int, Trace] = OrderedDict()
        self._home, self._numbers = home, count(1)
        self._open, self._asking = ExitStack(), threading.Lock()
        self._current: tuple[Settings, OrdersConversation] | None = None

    def ask(self, question: str, settings: Settings) -> int:
        """Return the answer's number. It waits for the model, so call it in a thread."""
        with self._asking:
            try:
                if not self._current or self._current[0] is not settings:
                    self.close()
                    self._current = (
                        settings,
                        self._open.enter_context(
                            about_orders(self._home, settings, lambda _: None, surface="console")
                        ),
                    )
                trace = self._current[1].ask(question)
            except CounterhandError as error:
                self.close()
                trace = Trace(
                    question=question,
                    error=plainly(explain(error)),
                    provider=settings.model.provider,
                    model=settings.model.name,
                )
            self.answers[number := next(self._numbers)] = trace
            if len(self.answers) > _ANSWERS_KEPT:
                self.answers.popitem(last=False)
            return number

    def close(self) -> None:
        self._current = None
        self._open.close()


def why_no_model(settings: Settings) -> str:
    """Return a blank if the model server answers. A server that is not the owner's is not asked."""
    try:
        model = chat_model(settings.model.model_copy(update={"timeout_seconds": _PROBE_SECONDS}))
        if model.endpoint.is_own:
            model.remote_host()
    except CounterhandError as error:
        return str(error)
    return ""
