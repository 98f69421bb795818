"""Limits on codes and registrations. They are counted in the database, which replicas share."""

import hmac
import math
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select

from counterhand.settings.loading import Settings
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.links import secret_key
from counterhand.shoppers.tables import signin_counts

HOUR = 3600
DAY = 24 * HOUR


class Limit(NamedTuple):
    name: str
    # Whom it limits, such as an address. Blank for everyone together.
    subject: str
    most: int
    seconds: int


class LimitReachedError(Exception):
    def __init__(self, limit: Limit, wait_seconds: int) -> None:
        super().__init__(f"The limit on {limit.name} is reached.")
        self.limit, self.wait_seconds = limit, wait_seconds


class Counts:
    def __init__(self, home: Path, settings: Settings, database: ShopperDatabase) -> None:
        self._database = database
        self._key = secret_key(home, settings.alerts, "sign-in counts")

    def add(self, connection: Connection, limits: Sequence[Limit], now: float) -> str:
        """Count one event towards every limit, and return its ID. Raises if any of them is reached."""
        self._database.lock(connection, "sign-in counts")
        event_id = secrets.token_hex(12)
        for limit in limits:
            named = f"{limit.name}\n{limit.subject}".encode()
            counter = hmac.digest(self._key, named, "sha256").hex()[:32]
            running = (signin_counts.c.counter == counter, signin_counts.c.expires_at > now)
            count, first_end = connection.execute(
                select(func.count(), func.min(signin_counts.c.expires_at)).where(*running)
            ).one()
            if count >= limit.most:
                raise LimitReachedError(limit, math.ceil(first_end - now))
            row = {"id": f"{event_id} {limit.name}", "counter": counter, "expires_at": now + limit.seconds}
            connection.execute(signin_counts.insert().values(row))
        return event_id

    def take_back(self, connection: Connection, event_id: str, limits: Sequence[Limit]) -> None:
        rows = [f"{event_id} {limit.name}" for limit in limits]
        connection.execute(delete(signin_counts).where(signin_counts.c.id.in_(rows)))
