"""Setting up `ask`: the owner's model, the orders server, and the data policy between them."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from counterhand.core.errors import CounterhandError, RequestError
from counterhand.core.notices import Notice, Surface
from counterhand.owner.ask.agent.conversation import Conversation
from counterhand.owner.ask.models import chat_model
from counterhand.owner.ask.models.chat import ToolCall
from counterhand.owner.ask.planned import PlannedConversation
from counterhand.owner.ask.planning.names import ShopNames
from counterhand.owner.ask.planning.translator import Translator
from counterhand.owner.ask.policy import DataPolicy
from counterhand.owner.ask.shop_names import names_in
from counterhand.owner.ask.toolbox import open_toolbox
from counterhand.serve.gate.audit import CONSOLE_CALLER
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


@contextmanager
def about_orders(
    home: Path,
    settings: Settings,
    on_call: Callable[[ToolCall], None],
    *flags: str,
    is_agent: bool = False,
    surface: Surface = "terminal",
) -> Iterator[Conversation | PlannedConversation]:
    served = watch_orders(home, snapshot_path_from_environment(), settings)
    model = chat_model(settings.model)
    allows_any_model = settings.model.allow_hosted_planning and not is_agent
    policy = DataPolicy(model, lambda: served().label, allows_any_model=allows_any_model)

    def today() -> date:
        return datetime.now(settings.shop.zone).date()

    variables = {k: value for k, value in os.environ.items() if k.upper().startswith(_FOR_THE_SERVER)}
    variables["COUNTERHAND_AUDIT__CALLER"] = CONSOLE_CALLER
    if is_agent:
        policy.check()
        # An error has no label, yet can name an order. This way, the server opens nothing private to quote.
        flags += ("--demo-only",) if not policy.is_private and policy.objection() else ()
    else:
        served()
        # Code makes these calls, and a long download takes many.
        variables["COUNTERHAND_LIMITS__CALLS_PER_MINUTE"] = "0"
    with open_toolbox("orders", home, variables, flags) as toolbox:
        if is_agent:
            yield Conversation(model, toolbox, policy, today, on_call)
        else:
            translator = Translator(model, policy.clear_for_sending)
            yield PlannedConversation(
                translator, toolbox, lambda: served().names, settings, today, on_call, surface
            )


class Served(NamedTuple):
    label: str
    names: ShopNames


def watch_orders(home: Path, snapshot: Path | None, settings: Settings) -> Callable[[], Served]:
    """Return a function that tells of the orders that are served now: the `snapshot`, or the home's."""
    watcher = OrdersWatcher(
        home,
        snapshot,
        settings.shop.zone,
        lambda reader: Served(reader.metadata.label, names_in(reader)),
        demo_only=False,
    )

    def served() -> Served:
        try:
            return watcher.current()[1]
        except RequestError:
            raise CounterhandError(
                Notice("no_orders_to_ask", "run_import", home=str(home), command=ORDERS.command)
            ) from None

    return served
