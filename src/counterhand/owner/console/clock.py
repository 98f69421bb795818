"""Syncing by the clock while the console is open. A round also sends the mail that is due."""

import logging
from datetime import UTC, datetime, timedelta

import anyio

from counterhand.core.errors import CounterhandError, explain
from counterhand.core.periods import utc_now
from counterhand.owner.console.jobs import Job
from counterhand.owner.console.shop import Shop
from counterhand.owner.console.tasks import upkeep
from counterhand.owner.sync.rounds import has_work
from counterhand.owner.sync.state import SyncState

_SECONDS_BETWEEN_LOOKS = 3

logger = logging.getLogger(__name__)


async def sync_by_the_clock(shop: Shop) -> None:
    last_try = datetime.min.replace(tzinfo=UTC)
    while True:
        await anyio.sleep(_SECONDS_BETWEEN_LOOKS)
        try:
            if _is_due(shop, last_try):
                last_try = utc_now()
                shop.rounds.start(Job("Syncing", "health"), upkeep.sync_unless_running)
        except (CounterhandError, OSError) as error:
            # Each screen says so too, if the settings cannot be read.
            logger.debug("%s", explain(error))


def _is_due(shop: Shop, last_try: datetime) -> bool:
    """Any process's round counts, so the console does nothing beside a `sync --every` that is as quick."""
    shop.follow_settings()
    minutes = shop.settings.sync.console_minutes
    if not minutes or not has_work(shop.settings) or shop.jobs.running or shop.rounds.running:
        return False
    last = max([last_try, *(step.time for step in SyncState.load(shop.home).last_steps.values())])
    return utc_now() - last >= timedelta(minutes=minutes)
