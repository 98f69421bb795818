"""Making, confirming and cancelling alerts. Each rule is checked under the shopper's row lock."""

import secrets
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, delete, func, or_, select, update

from counterhand.core.errors import RequestError
from counterhand.core.periods import utc_now
from counterhand.core.text import quoted
from counterhand.settings.hosting import AlertsSettings
from counterhand.shoppers.accounts import (
    erase_expired_sign_ins,
    erase_idle,
    has_unsubscribed,
    lock_shopper,
    store_address,
)
from counterhand.shoppers.alerts.messages import (
    CONFIRMATION,
    RESTOCK,
    enqueue_confirmation,
    has_message,
    latest_message,
)
from counterhand.shoppers.alerts.model import Alert, AlertSituation
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.identity import Shopper, address_hash
from counterhand.shoppers.mail import outbox
from counterhand.shoppers.tables import alerts, shoppers
from counterhand.shoppers.tables import outbox as outbox_table
from counterhand.snapshots.catalog.variant_identity import ProductVariant, VariantIdentity

_DAY = 86_400
_LONGEST_WAIT_FOR_A_LINK = 7 * _DAY
# A repeat that comes sooner is a retry or a double tap.
_SECONDS_BETWEEN_LINKS = 60

# Whether a stored identity, possibly from an earlier catalog, refers to the requested variant.
IsSame = Callable[[VariantIdentity], bool]


def is_confirmation_expired(settings: AlertsSettings, now: float) -> ColumnElement[bool]:
    """An alert waits longer while its link is unsent, because that is not the shopper's fault."""
    return and_(
        alerts.c.status == "pending",
        alerts.c.created_at <= now - settings.confirm_within_hours * 3600,
        or_(~has_message(CONFIRMATION, "queued"), alerts.c.created_at <= now - _LONGEST_WAIT_FOR_A_LINK),
    )


def remove_expired_alerts(home: Path, settings: AlertsSettings) -> None:
    AlertStore(ShopperDatabase(home, settings), settings, utc_now).remove_expired()


class AlertStore:
    def __init__(
        self, database: ShopperDatabase, settings: AlertsSettings, clock: Callable[[], datetime]
    ) -> None:
        self.database = database
        self._settings = settings
        self._clock = clock

    def situation(self, shopper: Shopper, item: ProductVariant, is_same: IsSame) -> AlertSituation:
        """Raises as `create` would, so the user is never asked to confirm an alert that cannot be made."""
        with self.database.transaction() as connection:
            return self._situation(connection, self._lock(connection, shopper), shopper, item, is_same)

    def create(
        self,
        shopper: Shopper,
        item: ProductVariant,
        is_same: IsSame,
        *,
        terms: str,
        agreed_to: str | None,
        link_base: str,
    ) -> tuple[Alert, bool]:
        """Return the alert and whether it is new. Without `agreed_to`, it is pending and a link is queued."""
        now = self._now()
        with self.database.transaction() as connection:
            shopper_id = self._lock(connection, shopper)
            situation = self._situation(connection, shopper_id, shopper, item, is_same)
            if (found := situation.open_alert) and (found.status == "active" or not agreed_to):
                return found, False
            if situation.terms != terms:
                raise RequestError(
                    "The shopper's alerts changed in the meantime, so nothing was stored. Call again.",
                    code="out_of_date",
                )
            if shopper.email:
                store_address(connection, shopper_id, shopper.email)
            consent = _consent("elicitation", agreed_to, now) if agreed_to else {"status": "pending"}
            if found:
                confirm = update(alerts).where(alerts.c.id == found.id).values(consent)
                return Alert.from_row(connection.execute(confirm.returning(alerts)).one()), False
            if not agreed_to:
                self._check_confirmations(connection, shopper_id)
            new = alerts.insert().values(
                id=f"al_{secrets.token_hex(10)}",
                shopper_id=shopper_id,
                variant_key=item.key,
                reference=item.variant.reference,
                title=item.title,
                link_base=link_base,
                created_at=now,
                variant=item.identity.to_json(),
                **consent,
            )
            row = connection.execute(new.returning(alerts)).one()
            if not agreed_to:
                enqueue_confirmation(connection, row, now)
            return Alert.from_row(row), True

    def open_alerts(self, shopper: Shopper) -> list[Alert]:
        with self.database.transaction() as connection:
            return _open_alerts(connection, self._lock(connection, shopper))

    def cancel(self, shopper: Shopper, alert_id: str) -> tuple[Alert, list[Alert]]:
        """Return the cancelled alert and those still open. Another shopper's ID is treated as unknown."""
        with self.database.transaction() as connection:
            shopper_id = self._lock(connection, shopper)
            owned = and_(alerts.c.shopper_id == shopper_id, alerts.c.id == alert_id.lower())
            cancel = update(alerts).where(owned, alerts.c.closed_at.is_(None))
            connection.execute(cancel.values(status="cancelled", closed_at=self._now()))
            if not (row := connection.execute(select(alerts).where(owned)).first()):
                raise RequestError(
                    f"This shopper has no alert {quoted(alert_id)}. list_my_alerts gives the IDs.",
                    code="not_found",
                )
            return Alert.from_row(row), _open_alerts(connection, shopper_id)

    def get_or_confirm(self, alert_id: str, agreed_to: Callable[[Alert], str] | None = None) -> Alert | None:
        """Return the alert that a link refers to. With `agreed_to`, a pending alert becomes active."""
        with self.database.transaction() as connection:
            row = self._lock_alert(connection, alert_id)
            if row and agreed_to and row.status == "pending":
                consent = _consent("link", agreed_to(Alert.from_row(row)), self._now())
                confirm = update(alerts).where(alerts.c.id == alert_id, alerts.c.status == "pending")
                row = connection.execute(confirm.values(consent).returning(alerts)).first()
            return Alert.from_row(row) if row else None

    def renew(self, alert_id: str) -> Alert | None:
        """Queue a new link for an unconfirmed alert, within the limits of a new one. It confirms nothing.

        If the shopper has since made another alert for the variant, that one is used.
        """
        now = self._now()
        with self.database.transaction() as connection:
            row = self._lock_alert(connection, alert_id)
            if not row or row.status not in ("pending", "expired"):
                return Alert.from_row(row) if row else None
            still_open = select(alerts).where(
                alerts.c.shopper_id == row.shopper_id, alerts.c.closed_at.is_(None)
            )
            others = connection.execute(still_open).all()
            row = next((other for other in others if other.variant_key == row.variant_key), row)
            message = latest_message(connection, row.id, CONFIRMATION)
            is_queued = message is not None and message.state == "queued"
            is_fresh = message is not None and message.due_at > now - _SECONDS_BETWEEN_LINKS
            if row.status == "active" or (row.status == "pending" and (is_queued or is_fresh)):
                return Alert.from_row(row)
            email = connection.scalar(select(shoppers.c.email).where(shoppers.c.id == row.shopper_id))
            self._check_allowed(connection, email, other_open=len(others) if row.closed_at else 0)
            if not is_queued:
                self._check_confirmations(connection, row.shopper_id)
                enqueue_confirmation(connection, row, now)
            reopen = update(alerts).where(alerts.c.id == row.id).returning(alerts)
            return Alert.from_row(
                connection.execute(reopen.values(status="pending", created_at=now, closed_at=None)).one()
            )

    def remove_expired(self) -> None:
        """Expire unconfirmed alerts, and erase those closed more than `keep_closed_days` ago."""
        before = self._now() - self._settings.keep_closed_days * _DAY
        with self.database.transaction() as connection:
            # Rows locked by a tool call are skipped until the next run, so that the two cannot deadlock.
            unlocked = select(alerts.c.number).with_for_update(skip_locked=True).correlate(None)
            self._expire(connection, alerts.c.number.in_(unlocked.where(alerts.c.status == "pending")))
            connection.execute(
                delete(alerts).where(alerts.c.number.in_(unlocked.where(alerts.c.closed_at < before)))
            )
        with self.database.transaction() as connection:
            erase_expired_sign_ins(connection, self._now())
        with self.database.transaction() as connection:
            erase_idle(connection, before)
            outbox.erase_old(connection, before)

    def _now(self) -> float:
        return self._clock().timestamp()

    def _lock(self, connection: Connection, shopper: Shopper) -> str:
        """Lock the shopper's row, and store a newly verified address so that earlier alerts use it."""
        row = lock_shopper(connection, shopper, self._now())
        self._expire(connection, alerts.c.shopper_id == row.id)
        if shopper.email not in ("", row.email) and _open_alerts(connection, row.id):
            store_address(connection, row.id, shopper.email)
        return str(row.id)

    def _lock_alert(self, connection: Connection, alert_id: str) -> Row[Any] | None:
        owner = select(alerts.c.shopper_id).where(alerts.c.id == alert_id).scalar_subquery()
        shopper_id = connection.scalar(select(shoppers.c.id).where(shoppers.c.id == owner).with_for_update())
        self._expire(connection, alerts.c.shopper_id == shopper_id)
        return connection.execute(select(alerts).where(alerts.c.id == alert_id)).first()

    def _expire(self, connection: Connection, *which: ColumnElement[bool]) -> None:
        now = self._now()
        expire = update(alerts).where(is_confirmation_expired(self._settings, now), *which)
        connection.execute(expire.values(status="expired", closed_at=now))

    def _situation(
        self, connection: Connection, shopper_id: str, shopper: Shopper, item: ProductVariant, is_same: IsSame
    ) -> AlertSituation:
        key, owned = item.key, alerts.c.shopper_id == shopper_id
        rows = connection.execute(select(alerts).where(owned, alerts.c.closed_at.is_(None))).all()
        found = next(
            (row for row in rows if row.variant_key == key or is_same(Alert.from_row(row).identity)), None
        )
        email = shopper.email or connection.scalar(
            select(shoppers.c.email).where(shoppers.c.id == shopper_id)
        )
        self._check_allowed(connection, email, other_open=0 if found else len(rows))
        of_variant = select(alerts).where(owned, alerts.c.variant_key == key).order_by(alerts.c.number.desc())
        latest = found or connection.execute(of_variant.limit(1)).first()
        terms = " ".join((shopper_id, key, *((latest.id, latest.status) if latest else ())))
        if not found:
            return AlertSituation(None, terms, email or "", None)
        message = latest_message(connection, found.id, CONFIRMATION if found.status == "pending" else RESTOCK)
        return AlertSituation(Alert.from_row(found), terms, email or "", message.state if message else None)

    def _check_allowed(self, connection: Connection, email: str | None, other_open: int) -> None:
        if email and has_unsubscribed(connection, address_hash(email)):
            raise RequestError(
                "This shopper has unsubscribed from the shop's alerts. They can allow them again on the page "
                "that the unsubscribe link in an earlier message opens.",
                code="unsubscribed",
            )
        if other_open >= self._settings.max_open:
            raise RequestError(
                f"This shopper has {other_open} open alerts, and {self._settings.max_open} is the most "
                "allowed. Show them with list_my_alerts, and ask which to cancel.",
                code="too_many_alerts",
            )

    def _check_confirmations(self, connection: Connection, shopper_id: str) -> None:
        """Cancelled alerts count too, so that repeated cancelling and creating cannot flood a mailbox."""
        theirs = (alerts.c.shopper_id == shopper_id, outbox_table.c.kind == CONFIRMATION)
        mailed = select(func.count()).select_from(outbox_table.join(alerts)).where(*theirs)
        recent = connection.scalar(mailed.where(outbox_table.c.due_at > self._now() - _DAY)) or 0
        if recent >= self._settings.confirmations_per_day:
            raise RequestError(
                f"This shopper has had their {self._settings.confirmations_per_day} confirmation mails "
                "a day. Nothing was stored. They can try again tomorrow.",
                code="too_many_emails",
            )


def _consent(method: str, text: str, now: float) -> dict[str, Any]:
    return {"status": "active", "consent_method": method, "consent_text": text, "consented_at": now}


def _open_alerts(connection: Connection, shopper_id: str) -> list[Alert]:
    query = select(alerts).where(alerts.c.shopper_id == shopper_id, alerts.c.closed_at.is_(None))
    return [Alert.from_row(row) for row in connection.execute(query.order_by(alerts.c.number))]
