"""`alerts list`: what shoppers are waiting for, and what could not be sent. It names no shopper."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, and_, func, select

from counterhand.core.periods import utc_now
from counterhand.settings.loading import Settings
from counterhand.shoppers.alerts.store import is_confirmation_expired
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.tables import alerts, outbox, shoppers
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.catalog.variant_identity import VariantIdentity, find_variant
from counterhand.snapshots.watcher import Watcher


@dataclass(frozen=True)
class Demand:
    sku: str
    name: str
    status: str
    waiting: int
    # How many of the waiting shoppers have no email address.
    without_address: int
    unconfirmed: int


@dataclass(frozen=True)
class UnsentMessage:
    message_id: str
    name: str
    state: str
    attempts: int
    error: str


def read_demand(home: Path, settings: Settings) -> tuple[list[Demand], list[UnsentMessage]]:
    """This is read-only, so it filters out pending alerts past their deadline instead of expiring them."""
    served = Watcher(home, CATALOG, CatalogReader).current_if_any()
    is_open = and_(
        alerts.c.closed_at.is_(None), ~is_confirmation_expired(settings.alerts, utc_now().timestamp())
    )
    variant_columns = (alerts.c.variant, alerts.c.reference, alerts.c.title, alerts.c.status)
    counted = (
        select(*variant_columns, func.count(), func.count(shoppers.c.email)).join(shoppers).where(is_open)
    )
    with_errors = (
        select(
            outbox.c.id,
            func.coalesce(alerts.c.title, outbox.c.kind),
            outbox.c.state,
            outbox.c.attempts,
            outbox.c.error,
        )
        .select_from(outbox.outerjoin(alerts))
        .where(is_open, outbox.c.state.in_(("queued", "failed")), outbox.c.error.is_not(None))
    )
    with ShopperDatabase(home, settings.alerts).read_only() as connection:
        if not connection:
            return [], []
        groups = connection.execute(counted.group_by(*variant_columns)).all()
        failures = connection.execute(with_errors.order_by(alerts.c.number)).all()
    by_variant: dict[tuple[str, str, str], Counter[str]] = {}
    for variant, reference, title, status, count, with_address in groups:
        item = find_variant(served[1], VariantIdentity.from_json(variant)) if served else None
        key = (
            (item.variant.reference, item.title, item.variant.status.value)
            if item
            else (reference, title, "not in the catalog")
        )
        by_variant.setdefault(key, Counter()).update({status: count, "without_address": count - with_address})
    demand = [Demand(*key, n["active"], n["without_address"], n["pending"]) for key, n in by_variant.items()]
    unsent = [
        UnsentMessage(
            message_id, title, "set aside" if state_name == "failed" else "to be retried", attempts, error
        )
        for message_id, title, state_name, attempts, error in failures
    ]
    return sorted(demand, key=lambda each: (-each.waiting, -each.unconfirmed, each.sku)), unsent


def queued_count(connection: Connection) -> int:
    """A closed alert's message will be dropped, so it is not counted."""
    queued = select(func.count()).select_from(outbox.outerjoin(alerts))
    return connection.scalar(queued.where(outbox.c.state == "queued", alerts.c.closed_at.is_(None))) or 0


def read_queued_count(home: Path, settings: Settings) -> int:
    with ShopperDatabase(home, settings.alerts).read_only() as connection:
        return queued_count(connection) if connection else 0
