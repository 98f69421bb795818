"""Publishing orders from a backup's history."""

import sqlite3
from pathlib import Path

from msgspec import DecodeError

from counterhand.core.errors import CounterhandError
from counterhand.core.progress import no_progress
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.orders.history.building import build_snapshot
from counterhand.ingest.pipeline.history import new_history
from counterhand.ingest.pipeline.lost_orders import keep_if_orders_are_lost
from counterhand.ingest.pipeline.order_status import publish_order_status
from counterhand.ingest.publish import new_snapshot
from counterhand.settings.loading import Settings
from counterhand.snapshots.orders.storage import DATABASE_FILE, ORDERS


def publish_history(home: Path, saved: Path, settings: Settings, notes: Notes) -> int:
    """Return how many orders are now served. Any that this drops are kept for `import undo`."""
    try:
        with new_snapshot(home, ORDERS) as draft:
            with new_history(home, draft, saved, notes) as history:
                path, stuck_after_days = draft.folder / DATABASE_FILE, settings.orders.stuck_after_days
                built = build_snapshot(history, path, settings.shop.currency, stuck_after_days, no_progress)
                metadata = built.metadata
                keep_if_orders_are_lost(home, path, notes)
                draft.publish(metadata.revision, metadata.data_as_of, metadata.snapshot_at)
            publish_order_status(home, settings, notes)
    except (sqlite3.DatabaseError, DecodeError) as error:
        reason = error if isinstance(error, sqlite3.DatabaseError) else "their history is damaged"
        raise CounterhandError(f"All but the orders is restored. They cannot be: {reason}.") from None
    return built.tally.count("orders")
