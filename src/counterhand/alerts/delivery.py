"""`alerts deliver`: queue a message for each alert whose variant is back, and send what is due."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import and_, select

from counterhand.alerts import outbox
from counterhand.alerts.model import Kind
from counterhand.alerts.sending import Sender, channel_of
from counterhand.alerts.state import State
from counterhand.alerts.store import Store
from counterhand.alerts.tables import alerts, shoppers
from counterhand.catalog.following import Followed, follow
from counterhand.catalog.lookup import Catalog
from counterhand.catalog.storage import CATALOG
from counterhand.core.errors import CounterhandError
from counterhand.core.settings import Settings
from counterhand.core.snapshots import Watcher

_WAIT_FOR_OTHER_SENDER_SECONDS = 600
_KINDS: tuple[Kind, ...] = ("confirmation", "restock")


@dataclass
class Delivery:
    outcomes: Counter[str] = field(default_factory=Counter)
    reasons: list[str] = field(default_factory=list)
    still_queued: int = 0


def deliver(
    home: Path,
    settings: Settings,
    *,
    retry_now: bool = False,
    clock: Callable[[], datetime] = lambda: datetime.now(UTC),
) -> Delivery:
    state, catalogs = State(home, settings.alerts), Watcher(home, CATALOG, Catalog)
    Store(state, settings.alerts, clock).tidy()
    if not (channel := channel_of(settings)):
        raise CounterhandError(
            "There is no way to send. Set mail.host and mail.sender, or webhook.url. Alerts are kept."
        )
    if not (served := catalogs.current_if_any()):
        raise CounterhandError(f"{home} has no catalog to check stock in. Run: {CATALOG.command}")
    with state.only_one("restock", _WAIT_FOR_OTHER_SENDER_SECONDS):
        _enqueue_restocked(state, served[1], clock().timestamp(), retry_now)
    sender, done = Sender(home, settings, state, channel, catalogs, clock), Delivery()
    for kind in _KINDS:
        while not done.outcomes["down"] and (
            attempt := sender.send_next(kind, _WAIT_FOR_OTHER_SENDER_SECONDS)
        ):
            done.outcomes[attempt.outcome] += 1
            if attempt.reason and attempt.reason not in done.reasons[-10:]:
                done.reasons.append(attempt.reason)
    with state.transaction() as connection:
        done.still_queued = outbox.queued_count(connection)
    return done


def _enqueue_restocked(state: State, catalog: Catalog, now: float, retry_now: bool) -> None:
    has_address = alerts.c.shopper_id.in_(select(shoppers.c.id).where(shoppers.c.email.is_not(None)))
    waiting = and_(alerts.c.status == "active", has_address)
    naming = (alerts.c.variant_key, alerts.c.handle, alerts.c.options, alerts.c.sku)
    with state.transaction() as connection:
        if retry_now:
            outbox.retry_all(connection, now)
        wanted = connection.execute(select(*naming).where(waiting, ~outbox.has("restock")).distinct()).all()
    for row in wanted:
        if (offer := follow(catalog, Followed(*row[1:]))) and offer.variant.status.is_on_hand:
            same = (column == value for column, value in zip(naming, row, strict=True))
            with state.transaction() as connection:
                outbox.enqueue(connection, "restock", and_(waiting, *same), now)
