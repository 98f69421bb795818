"""Dataclasses for back-in-stock alerts. Importing this loads no database library."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, Self

from counterhand.snapshots.catalog.variant_identity import VariantIdentity

# A pending alert awaits confirmation by link, and an active one awaits stock. The others are closed.
AlertStatus = Literal["pending", "active", "notified", "cancelled", "expired"]
# What became of a request for an alert.
Outcome = Literal["active", "link_sent", "link_queued", "no_new_link", "unsendable"]


@dataclass(frozen=True)
class Alert:
    id: str
    status: AlertStatus
    identity: VariantIdentity
    # The variant's reference and title when it was last found in the catalog.
    reference: str
    title: str
    created_at: datetime
    link_base: str

    @classmethod
    def from_row(cls, row: Any) -> Self:
        identity, created_at = (
            VariantIdentity.from_json(row.variant),
            datetime.fromtimestamp(int(row.created_at), UTC),
        )
        return cls(row.id, row.status, identity, row.reference, row.title, created_at, row.link_base)


@dataclass(frozen=True)
class AlertSituation:
    """The state of one shopper's alerts for one variant."""

    open_alert: Alert | None
    # Changes with every alert made, confirmed or closed, so that earlier consent cannot be used again.
    terms: str
    # The shopper's most recently verified address, or blank.
    email: str
    # The outbox state of the open alert's latest message, if it has one.
    mail_state: str | None
