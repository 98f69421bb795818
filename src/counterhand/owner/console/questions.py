"""The console's one conversation about orders, so that a question can follow on from the last."""

import shutil
import threading
from collections import OrderedDict
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Literal

from counterhand.core.errors import CounterhandError, explain
from counterhand.owner.ask.asking import about_orders
from counterhand.owner.ask.errors import NoModelError, NotDownloadedError
from counterhand.owner.ask.models import chat_model
from counterhand.owner.ask.planned import PlannedConversation
from counterhand.owner.ask.trace import Trace
from counterhand.owner.console.words import plainly
from counterhand.settings.loading import Settings

ModelState = Literal["ready", "not_installed", "stopped", "not_downloaded", "elsewhere", "unconfirmed"]

_ANSWERS_KEPT = 50
_PROBE_SECONDS = 3


class Questions:
    """Asking waits for a server and perhaps a model, so call these methods in a thread."""

    def __init__(self, home: Path) -> None:
        self.answers: OrderedDict[int, Trace] = OrderedDict()
        self._home, self._numbers = home, count(1)
        self._open, self._asking = ExitStack(), threading.Lock()
        self._current: tuple[Settings, PlannedConversation] | None = None
        self._has_seen_a_model = False

    def ask(self, question: str, settings: Settings, *, is_new: bool) -> int:
        """Return the answer's number. A question that `is_new` follows on from no other."""
        with self._asking:
            try:
                conversation = self._conversation(settings)
                if is_new:
                    conversation.earlier = None
                trace = conversation.ask(question)
            except CounterhandError as error:
                self.close()
                model = settings.model
                trace = Trace(
                    question=question,
                    error=plainly(explain(error)),
                    provider=model.provider,
                    model=model.name,
                )
            self.answers[number := next(self._numbers)] = trace
            if len(self.answers) > _ANSWERS_KEPT:
                self.answers.popitem(last=False)
            return number

    def with_every_row(self, query: str, settings: Settings) -> Trace:
        """Run a query again for a download. The conversation goes on as if it had not been."""
        with self._asking:
            conversation = self._conversation(settings)
            earlier, conversation.earlier = conversation.earlier, None
            try:
                return conversation.ask(query, wants_every_row=True)
            finally:
                conversation.earlier = earlier

    def model_state(self, settings: Settings) -> ModelState:
        """A server that is not the owner's is not asked."""
        model = chat_model(settings.model.model_copy(update={"timeout_seconds": _PROBE_SECONDS}))
        try:
            if not model.endpoint.is_own:
                return "elsewhere"
            has_it = model.check()
        except NotDownloadedError:
            self._has_seen_a_model = True
            return "not_downloaded"
        except NoModelError:
            is_set_up = self._has_seen_a_model or settings.model.base_url or shutil.which("ollama")
            return "stopped" if is_set_up else "not_installed"
        except CounterhandError:
            return "stopped"
        self._has_seen_a_model = True
        return "ready" if has_it else "unconfirmed"

    def close(self) -> None:
        self._current = None
        self._open.close()

    def _conversation(self, settings: Settings) -> PlannedConversation:
        if not self._current or self._current[0] is not settings:
            self.close()
            opened = self._open.enter_context(
                about_orders(self._home, settings, lambda _: None, surface="console")
            )
            assert isinstance(opened, PlannedConversation)
            self._current = settings, opened
        return self._current[1]
