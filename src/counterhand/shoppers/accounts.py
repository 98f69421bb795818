"""Shopper accounts: pseudonyms, unsubscribing and erasure."""

import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    and_,
    bindparam,
    delete,
    exists,
    func,
    or_,
    select,
    update,
)
from sqlalchemy.exc import IntegrityError

from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.identity import Shopper, address_hash
from counterhand.shoppers.mail import outbox
from counterhand.shoppers.tables import alerts, emailed_codes, grants, shoppers, signin_counts, unsubscribed

# Most signed-in calls run it, and it takes longer to build than to run.
_SEEN_SINCE = select(shoppers.c.id).where(
    shoppers.c.identity == bindparam("identity"), shoppers.c.seen_at > bindparam("since")
)


def lock_shopper(connection: Connection, shopper: Shopper, now: float) -> Row[Any]:
    """Get or create the shopper's row and lock it, which guards their alerts until the transaction ends."""
    touch = update(shoppers).where(shoppers.c.identity == shopper.identity).values(seen_at=now)
    while not (row := connection.execute(touch.returning(shoppers)).first()):
        # Letters only: a run of digits would be masked in a log as a phone number.
        pseudonym = "shopper-" + "".join(secrets.choice("abcdefghijklmnopqrstuvwxyz") for _ in range(16))
        # Another replica may insert the row concurrently.
        with suppress(IntegrityError), connection.begin_nested():
            connection.execute(shoppers.insert().values(id=pseudonym, identity=shopper.identity, seen_at=now))
    return row


def store_address(connection: Connection, shopper_id: str, email: str) -> None:
    address = {"email": email, "mailbox": address_hash(email)}
    connection.execute(update(shoppers).where(shoppers.c.id == shopper_id).values(address))


def pseudonym_of(database: ShopperDatabase, shopper: Shopper, now: float) -> str:
    """Updates `seen_at` at most once an hour, because each write waits for the disk."""
    with database.consistent_read() as connection:
        if known := connection.scalar(_SEEN_SINCE, {"identity": shopper.identity, "since": now - 3600}):
            return str(known)
    with database.transaction() as connection:
        return str(lock_shopper(connection, shopper, now).id)


def has_unsubscribed(connection: Connection, mailbox: str) -> bool:
    return bool(connection.scalar(select(exists().where(unsubscribed.c.mailbox == mailbox))))


def is_subscribed(database: ShopperDatabase, mailbox: str) -> bool:
    with database.transaction() as connection:
        return not has_unsubscribed(connection, mailbox)


def set_subscribed(database: ShopperDatabase, mailbox: str, now: float, *, wanted: bool) -> None:
    """Unsubscribing cancels the alerts of every account with that address. Resubscribing restores none."""
    with database.transaction() as connection:
        owners = [row.id for row in _lock_all(connection, shoppers.c.mailbox == mailbox)]
        if wanted:
            connection.execute(delete(unsubscribed).where(unsubscribed.c.mailbox == mailbox))
            return
        with suppress(IntegrityError), connection.begin_nested():
            connection.execute(unsubscribed.insert().values(mailbox=mailbox, at=now))
        cancel = update(alerts).where(alerts.c.shopper_id.in_(owners), alerts.c.closed_at.is_(None))
        connection.execute(cancel.values(status="cancelled", closed_at=now))


def forget(database: ShopperDatabase, name: str, issuers: Iterable[str]) -> tuple[int, int]:
    """Erase shoppers by address, pseudonym or subject. Returns the numbers of shoppers and alerts erased."""
    identities, mailbox = [Shopper(issuer, name).identity for issuer in issuers], address_hash(name)
    identities.append(Shopper.of_address(name).identity)
    named = or_(shoppers.c.id == name, shoppers.c.mailbox == mailbox, shoppers.c.identity.in_(identities))
    with database.transaction() as connection:
        found = _lock_all(connection, named)
        ids = [row.id for row in found]
        alert_count = connection.scalar(select(func.count()).where(alerts.c.shopper_id.in_(ids)))
        signed_in_as = connection.scalars(select(grants.c.email).where(grants.c.shopper_id.in_(ids)))
        addresses = [name.lower(), *signed_in_as, *(row.email.lower() for row in found if row.email)]
        connection.execute(delete(shoppers).where(shoppers.c.id.in_(ids)))
        mailboxes = unsubscribed.c.mailbox.in_([mailbox, *(row.mailbox for row in found if row.mailbox)])
        unsent = outbox.erase_addressed_to(connection, addresses)
        unsent += connection.execute(
            delete(emailed_codes).where(emailed_codes.c.email.in_(addresses))
        ).rowcount
        opt_outs = connection.execute(delete(unsubscribed).where(mailboxes)).rowcount
    database.truncate_wal()
    return len(ids) or opt_outs or min(unsent, 1), alert_count or 0


def erase_expired_sign_ins(connection: Connection, now: float) -> None:
    for table in (emailed_codes, grants, signin_counts):
        (key,) = table.primary_key
        # Rows that are in use are left for the next time, so that nothing waits or deadlocks.
        expired = select(key).where(table.c.expires_at <= now).with_for_update(skip_locked=True)
        connection.execute(delete(table).where(key.in_(expired.correlate(None))))


def erase_idle(connection: Connection, before: float) -> None:
    """Erase the address of each shopper who has no alerts, and the row of one long gone and signed out."""
    is_gone = and_(shoppers.c.seen_at < before, ~exists().where(grants.c.shopper_id == shoppers.c.id))
    idle = ~exists().where(alerts.c.shopper_id == shoppers.c.id)
    # Rows are locked and then checked again, so that a concurrently created alert is seen.
    stale = select(shoppers.c.id).where(idle, or_(is_gone, shoppers.c.email.is_not(None)))
    chosen = shoppers.c.id.in_(connection.scalars(stale.limit(5000).with_for_update(skip_locked=True)).all())
    connection.execute(delete(shoppers).where(chosen, idle, is_gone))
    connection.execute(update(shoppers).where(chosen, idle).values(email=None, mailbox=None))


def _lock_all(connection: Connection, which: ColumnElement[bool]) -> Sequence[Row[Any]]:
    """Lock rows in ID order, so that two transactions locking the same shoppers cannot deadlock."""
    return connection.execute(select(shoppers).where(which).order_by(shoppers.c.id).with_for_update()).all()
