"""Setting up `ask`: the owner's model, the orders server, and the data policy between them."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date, datetime
from pathlib import Path

from counterhand.core.errors import CounterhandError, RequestError
from counterhand.core.notices import Notice, Surface
from counterhand.owner.ask.agent.conversation import Conversation
from counterhand.owner.ask.errors import NoSchemaError
from counterhand.owner.ask.models import chat_model
from counterhand.owner.ask.models.chat import ToolCall
from counterhand.owner.ask.planned import PlannedConversation
from counterhand.owner.ask.policy import DataPolicy
from counterhand.owner.ask.toolbox import open_toolbox
from counterhand.owner.ask.trace import Trace
from counterhand.settings.loading import Settings
from counterhand.snapshots.orders.storage import ORDERS
from counterhand.snapshots.orders.watcher import OrdersWatcher, snapshot_path_from_environment

# All that the orders server reads of the environment. Keys and passwords stay behind.
_FOR_THE_SERVER = (
    "COUNTERHAND_SHOP__",
    "COUNTERHAND_AUDIT__",
    "COUNTERHAND_LIMITS__CALLS_PER_MINUTE",
    "SHOP_DB_PATH",
)


class OrdersConversation:
    """The model plans, unless it is asked to be an agent or its server cannot hold it to a schema."""

    def __init__(
        self,
        home: Path,
        settings: Settings,
        on_call: Callable[[ToolCall], None],
        flags: Sequence[str],
        servers: ExitStack,
        *,
        is_agent: bool,
        surface: Surface,
    ) -> None:
        self._home, self._settings, self._on_call = home, settings, on_call
        self._flags, self._servers, self._surface = flags, servers, surface
        self._labels = OrdersWatcher(
            home,
            snapshot_path_from_environment(),
            settings.shop.zone,
            lambda book: book.metadata.label,
            demo_only=False,
        )
        self._current = self._open(is_agent=is_agent)

    def ask(self, question: str) -> Trace:
        try:
            return self._current.ask(question)
        except NoSchemaError as error:
            why = f"{error} So the model must read the results and write the answer, as with --agent."
        try:
            self._current = self._open(is_agent=True)
            trace = self._current.ask(question)
        except CounterhandError as error:
            raise CounterhandError(f"{why} {error}") from None
        trace.warnings.insert(0, why)
        return trace

    def _open(self, *, is_agent: bool) -> Conversation | PlannedConversation:
        """Each way has a policy and a server of its own, since an agent's model sees what the server says."""
        model = chat_model(self._settings.model)
        allows_any_model = self._settings.model.allow_hosted_planning and not is_agent
        policy = DataPolicy(model, self._label, allows_any_model=allows_any_model)
        policy.check()
        # An error has no label, yet can name an order. This way, the server opens nothing private to quote.
        is_outsider = not policy.is_private and policy.objection()
        variables = {
            name: value for name, value in os.environ.items() if name.upper().startswith(_FOR_THE_SERVER)
        }
        flags = [*self._flags, "--demo-only"] if is_outsider else self._flags
        toolbox = self._servers.enter_context(open_toolbox("orders", self._home, variables, flags))
        if is_agent:
            return Conversation(model, toolbox, policy, self._today, self._on_call)
        return PlannedConversation(
            model, toolbox, policy, self._settings.shop, self._today, self._on_call, self._surface
        )

    def _label(self) -> str:
        try:
            return self._labels.current()[1]
        except RequestError:
            raise CounterhandError(
                Notice("no_orders_to_ask", "run_import", home=str(self._home), command=ORDERS.command)
            ) from None

    def _today(self) -> date:
        return datetime.now(self._settings.shop.zone).date()


@contextmanager
def about_orders(
    home: Path,
    settings: Settings,
    on_call: Callable[[ToolCall], None],
    *flags: str,
    is_agent: bool = False,
    surface: Surface = "terminal",
) -> Iterator[OrdersConversation]:
    with ExitStack() as servers:
        yield OrdersConversation(home, settings, on_call, flags, servers, is_agent=is_agent, surface=surface)
