"""`alerts deliver --watch`: sending as soon as a new catalog is published, and each minute for retries."""

import logging
import time
from pathlib import Path
from typing import NoReturn

from counterhand.core.errors import explain
from counterhand.owner.sync.alerts import send_due_alerts
from counterhand.settings.loading import Settings
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.manifest import served_manifest

_POLL_SECONDS = 1
_RETRY_SECONDS = 60

logger = logging.getLogger(__name__)


def keep_delivering(home: Path, settings: Settings) -> NoReturn:
    while True:
        catalog, until = served_manifest(home, CATALOG), time.monotonic() + _RETRY_SECONDS
        try:
            if (step := send_due_alerts(home, settings)).needs_attention:
                logger.error("%s", step.message)
        except Exception as error:
            logger.error("%s", explain(error))
        while time.monotonic() < until and served_manifest(home, CATALOG) == catalog:
            time.sleep(_POLL_SECONDS)
