"""Shoppers: their pseudonyms, their wish to get no mail, and erasing them."""

import secrets
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, Row, delete, exists, func, or_, select, update
from sqlalchemy.exc import IntegrityError

from counterhand.alerts.model import Shopper
from counterhand.alerts.state import State
from counterhand.alerts.tables import alerts, shoppers


def locked_shopper(connection: Connection, shopper: Shopper, now: float) -> Row[Any]:
    """The shopper's row, made if need be. Nobody else can change their alerts until the transaction ends."""
    touch = (
        update(shoppers)
        .where(shoppers.c.identity == shopper.identity)
        .values(seen_at=now)
        .returning(shoppers)
    )
    if row := connection.execute(touch).first():
        return row
    # Letters only: a run of digits would be masked in a log as a phone number.
    pseudonym = "shopper-" + "".join(secrets.choice("abcdefghijklmnopqrstuvwxyz") for _ in range(16))
    try:
        with connection.begin_nested():
            connection.execute(shoppers.insert().values(id=pseudonym, identity=shopper.identity, seen_at=now))
    except IntegrityError:
        pass  # Another replica made it in the meantime.
    return connection.execute(touch).one()


def pseudonym_of(state: State, shopper: Shopper, now: float) -> str:
    with state.transaction() as connection:
        return str(locked_shopper(connection, shopper, now).id)


def has_unsubscribed(connection: Connection, shopper_id: str, email: str) -> bool:
    """The wish is the mailbox's, under whatever account it signs in."""
    same = or_(shoppers.c.id == shopper_id, shoppers.c.email_key == email.lower())
    return bool(connection.scalar(select(exists().where(same, shoppers.c.unsubscribed_at.is_not(None)))))


def is_subscribed(state: State, shopper_id: str) -> bool:
    with state.transaction() as connection:
        return not has_unsubscribed(connection, shopper_id, "")


def set_subscribed(state: State, shopper_id: str, now: float, *, wanted: bool) -> None:
    """Unsubscribing cancels every open alert, and subscribing again brings none back."""
    with state.transaction() as connection:
        address = connection.scalar(select(shoppers.c.email_key).where(shoppers.c.id == shopper_id))
        same = or_(shoppers.c.id == shopper_id, shoppers.c.email_key == (address or ""))
        connection.execute(update(shoppers).where(same).values(unsubscribed_at=None if wanted else now))
        if not wanted:
            theirs = alerts.c.shopper_id.in_(select(shoppers.c.id).where(same))
            cancel = update(alerts).where(theirs, alerts.c.closed_at.is_(None))
            connection.execute(cancel.values(status="cancelled", closed_at=now))


def forget(state: State, name: str, issuers: Iterable[str]) -> tuple[int, int]:
    """Erase whoever has this address, pseudonym or subject. Returns how many shoppers and alerts went."""
    identities = [Shopper(issuer, name).identity for issuer in issuers]
    named = or_(
        shoppers.c.id == name, shoppers.c.email_key == name.lower(), shoppers.c.identity.in_(identities)
    )
    with state.transaction() as connection:
        theirs = connection.scalar(select(func.count()).select_from(alerts.join(shoppers)).where(named))
        erased = connection.execute(delete(shoppers).where(named)).rowcount
    state.overwrite_erased()
    return erased, theirs or 0


def erase_idle(connection: Connection, before: float) -> None:
    """An address goes with its last alert, and a pseudonym when it has not been used for as long."""
    idle = (~exists().where(alerts.c.shopper_id == shoppers.c.id), shoppers.c.unsubscribed_at.is_(None))
    # Locked first and checked after, so that an alert being made at this moment is seen.
    stale = or_(shoppers.c.seen_at < before, shoppers.c.email.is_not(None))
    locked = connection.scalars(select(shoppers.c.id).where(*idle, stale).limit(5000).with_for_update()).all()
    chosen = (shoppers.c.id.in_(locked), *idle)
    connection.execute(delete(shoppers).where(*chosen, shoppers.c.seen_at < before))
    connection.execute(update(shoppers).where(*chosen).values(email=None, email_key=None))
