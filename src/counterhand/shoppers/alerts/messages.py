"""An alert's two messages: the confirmation link and the restock notice."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, ClassVar

from sqlalchemy import ColumnElement, Connection, Row, and_, exists, func, literal, or_, select, update

from counterhand.settings.loading import Settings
from counterhand.shoppers.accounts import has_unsubscribed
from counterhand.shoppers.alerts.model import Alert, AlertStatus
from counterhand.shoppers.identity import address_hash
from counterhand.shoppers.mail import outbox
from counterhand.shoppers.mail.kinds import MessageKind
from counterhand.shoppers.mail.message import MailMessage
from counterhand.shoppers.mail.templates import MessageTemplates
from counterhand.shoppers.tables import alerts, shoppers
from counterhand.shoppers.tables import outbox as outbox_table
from counterhand.snapshots.catalog.pictures import picture_of
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.variant_identity import find_variant
from counterhand.snapshots.watcher import SnapshotSource

CONFIRMATION, RESTOCK = "confirmation", "restock"

_HOUR = timedelta(hours=1)
# A mail that is sent within this time is not late.
_SENDING_TIME = timedelta(minutes=1)


def has_message(kind: str, state: str | None = None) -> ColumnElement[bool]:
    """Return an SQL condition that is true if an alert has a message of this kind, in this or any state."""
    messages = outbox_table.alias()
    of_alert = exists().where(messages.c.alert_number == alerts.c.number, messages.c.kind == kind)
    return of_alert.where(messages.c.state == state) if state else of_alert


def latest_message(connection: Connection, alert_id: str, kind: str) -> Row[Any] | None:
    of_alert = select(outbox_table).join(alerts).where(alerts.c.id == alert_id, outbox_table.c.kind == kind)
    return connection.execute(of_alert.order_by(outbox_table.c.due_at.desc()).limit(1)).first()


def enqueue_confirmation(connection: Connection, alert: Row[Any], now: float) -> None:
    of_alert = (outbox_table.c.alert_number == alert.number, outbox_table.c.kind == CONFIRMATION)
    earlier = connection.scalar(select(func.count()).where(*of_alert)) or 0
    suffix = f"-{earlier + 1}" if earlier else ""
    content = {"id": f"{alert.id}.{CONFIRMATION}{suffix}", "alert_number": alert.number}
    connection.execute(
        outbox_table.insert().values(kind=CONFIRMATION, state="queued", due_at=now, attempts=0, **content)
    )


def enqueue_for_alerts(connection: Connection, kind: str, which: ColumnElement[bool], now: float) -> None:
    """Queue a message for each of these alerts that has none of this kind."""
    new_rows = select(
        alerts.c.id + f".{kind}", alerts.c.number, literal(kind), literal("queued"), literal(now), literal(0)
    )
    columns = ["id", "alert_number", "kind", "state", "due_at", "attempts"]
    connection.execute(outbox_table.insert().from_select(columns, new_rows.where(which, ~has_message(kind))))


class _AlertMessage(MessageKind):
    # The message is sent only if its alert still has this status.
    required_status: ClassVar[AlertStatus]

    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name)
        self._settings = settings

    def compose(
        self, connection: Connection, queued: Row[Any], templates: MessageTemplates, now: datetime
    ) -> MailMessage | None:
        this_alert = _alert_of(queued)
        row = connection.execute(
            select(alerts, shoppers.c.email, shoppers.c.mailbox).join(shoppers).where(this_alert)
        ).first()
        if not row or row.status != self.required_status or has_unsubscribed(connection, row.mailbox):
            # The alert is still open here only if the shopper changed to an unsubscribed address.
            _close(connection, this_alert, self.required_status, "cancelled", now)
            outbox.mark(connection, queued.id, state="dropped")
            return None
        alert = Alert.from_row(row)
        # A server on loopback may have no http.public_url, so each alert stores the server's URL.
        link_base = self._settings.http.public_url or alert.link_base
        if (facts := self._facts(alert, templates, link_base, now)) is None:
            outbox.withdraw(connection, queued.id)
            return None
        return templates.message(
            queued.id,
            self.name,
            row.email,
            {**facts, "alert_id": alert.id},
            now,
            link_base=link_base,
            event_type=f"alert.{self.name}",
        )

    def _facts(
        self, alert: Alert, templates: MessageTemplates, link_base: str, now: datetime
    ) -> Mapping[str, object] | None:
        """Return the template variables. None means the message is withdrawn and the alert keeps waiting."""
        raise NotImplementedError


class ConfirmationMessage(_AlertMessage):
    required_status = "pending"

    def __init__(self, settings: Settings) -> None:
        super().__init__(CONFIRMATION, settings)
        self._window = settings.alerts.confirm_within_hours * _HOUR

    def _facts(
        self, alert: Alert, templates: MessageTemplates, link_base: str, now: datetime
    ) -> Mapping[str, object]:
        """A late mail states the time that is left. With under an hour left, the time begins anew."""
        left = alert.created_at + self._window - now
        left = left if left + _SENDING_TIME >= _HOUR else self._window
        link = templates.links.make(link_base, "confirm", alert.id, now + left)
        hours = (left + _SENDING_TIME) // _HOUR
        return {"item": alert.title, "sku": alert.reference, "confirm_url": link, "hours": hours}

    def on_sent(self, connection: Connection, queued: Row[Any], message: MailMessage, now: datetime) -> None:
        is_too_late = alerts.c.created_at < (now - self._window + _HOUR - _SENDING_TIME).timestamp()
        restart = update(alerts).where(_alert_of(queued), alerts.c.status == "pending", is_too_late)
        connection.execute(restart.values(created_at=now.timestamp()))

    def on_refused(self, connection: Connection, queued: Row[Any], now: datetime) -> None:
        _close(connection, _alert_of(queued), "pending", "cancelled", now)


class RestockMessage(_AlertMessage):
    required_status = "active"
    is_sent_one_by_one = True

    def __init__(self, settings: Settings, catalogs: SnapshotSource[CatalogReader]) -> None:
        super().__init__(RESTOCK, settings)
        self._catalogs = catalogs

    def _facts(
        self, alert: Alert, templates: MessageTemplates, link_base: str, now: datetime
    ) -> Mapping[str, object] | None:
        _, catalog = self._catalogs.current()
        item = find_variant(catalog, alert.identity)
        if not item or not item.variant.status.is_on_hand:
            return None
        product, variant = item
        price = variant.price_at(now)
        return {
            "item": item.title,
            "sku": variant.reference,
            "price": None if price is None else str(price),
            "currency": catalog.currency,
            "price_per": product.price_per,
            "status": variant.status.value,
            "url": variant.url or product.url,
            "image_url": picture_of(product, [variant], catalog.language),
        }

    def on_sent(self, connection: Connection, queued: Row[Any], message: MailMessage, now: datetime) -> None:
        """Close every active alert for this variant and address, so that the address gets only one mail."""
        this_alert = _alert_of(queued)
        accounts = select(shoppers.c.id).where(shoppers.c.mailbox == address_hash(message.to))
        variant = connection.scalar(select(alerts.c.variant).where(this_alert))
        duplicates = and_(alerts.c.variant == variant, alerts.c.shopper_id.in_(accounts))
        _close(connection, or_(this_alert, duplicates), "active", "notified", now)


def _close(
    connection: Connection,
    which: ColumnElement[bool],
    status: AlertStatus,
    new_status: AlertStatus,
    now: datetime,
) -> None:
    close = update(alerts).where(which, alerts.c.status == status)
    connection.execute(close.values(status=new_status, closed_at=now.timestamp()))


def _alert_of(queued: Row[Any]) -> ColumnElement[bool]:
    """By ID, because SQLite reuses the number of an alert that was erased while its message was sent."""
    alert_id: str = queued.id.rpartition(".")[0]
    return alerts.c.id == alert_id
