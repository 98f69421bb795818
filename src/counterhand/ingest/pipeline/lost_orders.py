"""Noticing that an import drops orders, and keeping the earlier snapshot for `import undo`."""

import sqlite3
from contextlib import closing
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.core.text import counted
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.pipeline.order_status import publish_order_status
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.publish import import_lock, keep_snapshot, kept_manifest, serve_kept
from counterhand.settings.loading import Settings
from counterhand.snapshots.manifest import Manifest, served_manifest
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.storage import DATABASE_FILE, ORDERS


def keep_if_orders_are_lost(home: Path, new: Path, notes: Notes) -> None:
    """Of the served and the kept snapshot, keep the one with more orders that `new` lacks.

    So a second small import does not push out the whole history, and a complete one leaves no old copy.
    """
    served, kept = served_manifest(home, ORDERS), kept_manifest(home, ORDERS)
    lost, lost_earlier = (_lost(home, manifest, new) for manifest in (served, kept))
    keep_snapshot(home, ORDERS, kept if lost_earlier > lost else served if lost else None)
    if lost:
        which = "an earlier snapshot with more of them" if lost_earlier > lost else "them"
        notes.about_file(
            f"An import replaces all orders, and this one lacks {counted(lost, 'order')} that the last had. "
            f"Go back to {which} with `counterhand import undo`, and then import with --add."
        )


def refuse_to_lose_orders(home: Path, new: Path, source: Source) -> None:
    """Adding must keep every served order, which it cannot do if their history is missing."""
    if lost := _lost(home, served_manifest(home, ORDERS), new):
        afresh = (
            f", or drop them with: counterhand import orders {source.location}" if source.live_orders else ""
        )
        raise CounterhandError(
            f"Nothing was changed, because {counted(lost, 'order')} would be lost: there is no history of "
            "them to add to, as when an earlier Counterhand imported them. Import their exports once more, "
            f"without --add, and adding works from then on: counterhand import orders OLD.csv NEW.csv{afresh}"
        )


def keep_for_undo(home: Path, new: Path, revision: str, *, may_keep: bool, must_replace: bool) -> None:
    """Keep the snapshot that is being added to, unless the kept one holds orders that were dropped.

    With `must_replace`, the kept one gives way even if the orders are as they were.
    """
    served = served_manifest(home, ORDERS)
    is_changed = served and (served.revision != revision or must_replace)
    if is_changed and not _lost(home, kept_manifest(home, ORDERS), new):
        keep_snapshot(home, ORDERS, served if may_keep else None)


def undo_orders_import(home: Path, settings: Settings) -> int:
    """Swap the kept snapshot with the served one, and return how many orders are now served."""
    if not (restored := serve_kept(home, ORDERS)):
        raise CounterhandError(
            "There is nothing to undo. Orders are kept only when an import drops or adds some."
        )
    with import_lock(home, ORDERS):
        publish_order_status(home, settings, Notes())
    return OrdersReader(ORDERS.root(home) / restored.folder / DATABASE_FILE).size


def _lost(home: Path, manifest: Manifest | None, new: Path) -> int:
    if not manifest:
        return 0
    # With ORDER BY, SQLite reads the two indexes side by side.
    query = """
        SELECT count(*)
        FROM (SELECT key FROM order_rows EXCEPT SELECT key FROM new.order_rows ORDER BY key LIMIT -1)
    """
    try:
        with closing(OrdersReader(ORDERS.root(home) / manifest.folder / DATABASE_FILE).connect()) as database:
            database.execute("ATTACH ? AS new", [f"{new.absolute().as_uri()}?mode=ro"])
            return int(database.execute(query).fetchone()[0])
    except (CounterhandError, sqlite3.DatabaseError):
        # Importing again is the cure for a damaged snapshot, which is not worth keeping.
        return 0
