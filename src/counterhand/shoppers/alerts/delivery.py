"""`alerts deliver`: queue a message for each alert whose variant is back, and send what is due."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from sqlalchemy import and_, select, update

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.settings.loading import Settings
from counterhand.shoppers.alerts.demand import queued_count
from counterhand.shoppers.alerts.messages import (
    RESTOCK,
    ConfirmationMessage,
    RestockMessage,
    enqueue_for_alerts,
)
from counterhand.shoppers.alerts.store import AlertStore
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.mail import outbox
from counterhand.shoppers.mail.channels import configured_channel
from counterhand.shoppers.mail.kinds import MessageKind
from counterhand.shoppers.mail.sender import Sender
from counterhand.shoppers.tables import alerts, shoppers
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.catalog.variant_identity import VariantIdentity, find_variant
from counterhand.snapshots.watcher import Watcher

_WAIT_FOR_OTHER_SENDER_SECONDS = 600
# More than 1, because an apparent outage may be caused by one message, which must not block the rest.
_MAX_CONSECUTIVE_OUTAGES = 3


@dataclass
class DeliveryReport:
    outcomes: Counter[str] = field(default_factory=Counter)
    reasons: list[str] = field(default_factory=list)
    still_queued: int = 0


def deliver(
    home: Path,
    settings: Settings,
    *,
    retry_now: bool = False,
    clock: Callable[[], datetime] = utc_now,
) -> DeliveryReport:
    database, catalogs = ShopperDatabase(home, settings.alerts), Watcher(home, CATALOG, CatalogReader)
    AlertStore(database, settings.alerts, clock).remove_expired()
    if not (channel := configured_channel(settings)):
        raise CounterhandError(
            "There is no way to send. Set mail.host and mail.sender, or webhook.url. Alerts are kept."
        )
    if not (served := catalogs.current_if_any()):
        raise CounterhandError(f"{home} has no catalog to check stock in. Run: {CATALOG.command}")
    with database.exclusive(RESTOCK, _WAIT_FOR_OTHER_SENDER_SECONDS):
        _enqueue_restocked(database, served[1], clock().timestamp(), retry_now)
    sender, report = Sender(home, settings, database, channel, clock), DeliveryReport()
    with database.transaction() as connection:
        standalone_kinds = map(MessageKind, outbox.standalone_kinds(connection))
    down_in_a_row = 0
    for kind in (ConfirmationMessage(settings), RestockMessage(settings, catalogs), *standalone_kinds):
        while down_in_a_row < _MAX_CONSECUTIVE_OUTAGES and (
            attempt := sender.send_next(kind, _WAIT_FOR_OTHER_SENDER_SECONDS)
        ):
            down_in_a_row = down_in_a_row + 1 if attempt.outcome == "down" else 0
            report.outcomes[attempt.outcome] += 1
            if attempt.reason and attempt.reason not in report.reasons[-10:]:
                report.reasons.append(attempt.reason)
    with database.transaction() as connection:
        report.still_queued = queued_count(connection)
    return report


def _enqueue_restocked(
    database: ShopperDatabase, catalog: CatalogReader, now: float, retry_now: bool
) -> None:
    has_address = alerts.c.shopper_id.in_(select(shoppers.c.id).where(shoppers.c.email.is_not(None)))
    waiting = and_(alerts.c.status == "active", has_address)
    with database.transaction() as connection:
        if retry_now:
            outbox.retry_all(connection, now)
        open_variants = select(alerts.c.variant_key, alerts.c.variant).where(alerts.c.closed_at.is_(None))
        wanted = connection.execute(open_variants.distinct()).all()
    for key, stored in wanted:
        if not (item := find_variant(catalog, VariantIdentity.from_json(stored))):
            continue
        for_variant, current = (
            and_(alerts.c.variant_key == key, alerts.c.variant == stored),
            item.identity.to_json(),
        )
        if item.variant.status.is_on_hand or current != stored:
            with database.transaction() as connection:
                if item.variant.status.is_on_hand:
                    enqueue_for_alerts(connection, RESTOCK, and_(waiting, for_variant), now)
                if current != stored:
                    # Store the current identity, so that the variant is still found after the next change.
                    names = {"variant": current, "reference": item.variant.reference, "title": item.title}
                    connection.execute(update(alerts).where(for_variant).values(names))
