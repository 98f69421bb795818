"""Assistants that registered themselves. One that a shopper has agreed to is kept for good."""

import time

from sqlalchemy import delete, select

from counterhand.settings.hosting import AuthSettings
from counterhand.shoppers.accounts import erase_expired_sign_ins
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.signin.counts import HOUR, Counts, Limit
from counterhand.shoppers.signin.model import Client
from counterhand.shoppers.tables import clients

MAX_UNUSED_CLIENTS = 10_000
# By default this is a tenth of the room, so that a flood takes hours to push a new client out.
_ALL_CALLERS_MULTIPLIER = 10


class Clients:
    def __init__(self, database: ShopperDatabase, counts: Counts, settings: AuthSettings) -> None:
        self._database, self._counts = database, counts
        self._per_caller = settings.registrations_per_caller

    def register(self, client: Client, caller: str) -> None:
        """Raises `LimitReachedError`."""
        now = time.time()
        limits = [
            Limit("registrations by a caller", caller, self._per_caller, HOUR),
            Limit("registrations", "", _ALL_CALLERS_MULTIPLIER * self._per_caller, HOUR),
        ]
        with self._database.transaction() as connection:
            self._counts.add(connection, limits, now)
            erase_expired_sign_ins(connection, now)
            row = {"id": client.id, "record": client.model_dump_json(), "is_used": False, "created_at": now}
            connection.execute(clients.insert().values(row))
            unused = select(clients.c.id).where(~clients.c.is_used).order_by(clients.c.created_at.desc())
            oldest = unused.offset(MAX_UNUSED_CLIENTS).correlate(None)
            connection.execute(delete(clients).where(clients.c.id.in_(oldest), ~clients.c.is_used))

    def get(self, client_id: str) -> Client | None:
        # PostgreSQL refuses some characters, even in a comparison.
        if not client_id.isprintable():
            return None
        with self._database.consistent_read() as connection:
            record = connection.scalar(select(clients.c.record).where(clients.c.id == client_id))
        return Client.model_validate_json(record) if record else None
