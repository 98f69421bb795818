"""Upgrading a home, a backup's history, or a copy of an orders snapshot.

An upgrade publishes as an import does, and only then removes the old files. So a kill leaves them whole.
"""

import logging
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path

from msgspec import DecodeError

from counterhand.core.errors import CounterhandError
from counterhand.core.private_files import link_folder
from counterhand.ingest.history import file
from counterhand.ingest.history.erasing import follow_settings
from counterhand.ingest.history.file import history_path, new_draft
from counterhand.ingest.history.publishing import changing, locked_orders
from counterhand.ingest.history.store import History
from counterhand.ingest.publish import SnapshotDraft, new_snapshot
from counterhand.ingest.upgrade import history_2, orders_1, orders_3
from counterhand.settings.loading import Settings
from counterhand.snapshots.checksums import damaged_files
from counterhand.snapshots.manifest import Manifest, outdated_manifest, read_manifest, served_manifest
from counterhand.snapshots.orders.reader import format_version_of
from counterhand.snapshots.orders.storage import DATABASE_FILE, ORDERS

logger = logging.getLogger(__name__)

# The manifest of the snapshot that `import undo` went back to.
_KEPT_FILE = "kept.json"
_UNREADABLE = (sqlite3.DatabaseError, DecodeError)


def refuse_if_not_upgraded(home: Path) -> None:
    if history_2.files_in(home):
        raise CounterhandError(
            f"The orders in {home} are in an earlier format, and could not be converted yet."
        )


def upgrade_orders(home: Path, target: Path, settings: Settings) -> None:
    """Publish the home's orders in `target`, which is the home itself unless that cannot be written to."""
    with locked_orders(target) as snapshot:
        # Another command may have done it while this one waited for the lock.
        served = outdated_manifest(home, ORDERS.name)
        if served or (history_2.files_in(home) and not served_manifest(home, ORDERS)):
            _convert_orders(home, target, snapshot, served, settings)
        if target == home:
            for path in (*history_2.files_in(home), ORDERS.root(home) / _KEPT_FILE):
                path.unlink(missing_ok=True)
    if served and target == home:
        _keep_folder_name(home, served.folder)


def _convert_orders(
    home: Path, target: Path, snapshot: SnapshotDraft, served: Manifest | None, settings: Settings
) -> None:
    own = history_path(home) if history_path(home).exists() else None
    paths = history_2.served_and_kept(home, served, read_manifest(ORDERS.root(home) / _KEPT_FILE))
    if paths or own:
        try:
            with changing(target, settings, snapshot, own) as change:
                _take_histories(change.history, paths, settings)
                built = change.build(snapshot_at=served.snapshot_at if served else None)
                change.publish(built, served.data_as_of if served else None)
            return
        except _UNREADABLE as error:
            if getattr(error, "sqlite_errorname", "").startswith(
                ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")
            ):
                raise
            logger.warning("The history of orders in %s is damaged. Restore a backup to add to them.", home)
    if served and not damaged_files(folder := ORDERS.root(home) / served.folder, served.files, read_all=True):
        _convert_snapshot(folder / DATABASE_FILE, target, snapshot, settings)
    elif served:
        logger.warning(
            "The orders snapshot in %s is damaged, and has no history. Import the orders again.", home
        )
    for path in history_2.files_in(home) if target == home else ():
        path.replace(path.with_name(f"{path.name}.damaged"))


def _take_histories(history: History, paths: list[Path], settings: Settings) -> None:
    """Each replaces what is in use, so the last is served and the one before it is kept for undo."""
    for path in paths:
        history.contents.before = history.contents.in_use or None
        history.use([])
        history_2.take(history, path, settings.shop.zone)
    contents = history.contents
    if contents.before and history.count_lacking(contents.before):
        contents.fullest = contents.before
    history.use(contents.in_use)
    follow_settings(history, settings)


def upgrade_snapshot_copy(path: Path, target: Path, settings: Settings) -> None:
    with locked_orders(target) as snapshot:
        _convert_snapshot(path, target, snapshot, settings)


def _convert_snapshot(path: Path, target: Path, snapshot: SnapshotDraft, settings: Settings) -> None:
    """Format 1 never had a history, so one is made from it. A later format only gets today's tables."""
    try:
        if format_version_of(path) > 1:
            metadata = orders_3.convert(path, snapshot.folder / DATABASE_FILE)
            snapshot.publish(metadata.revision, metadata.data_as_of, metadata.snapshot_at)
            return
        with changing(target, settings, snapshot, None) as change:
            snapshot_at = orders_1.take(change.history, path)
            follow_settings(change.history, settings)
            change.publish(change.build(snapshot_at=snapshot_at))
    except _UNREADABLE as error:
        raise CounterhandError(f"{path} cannot be converted to today's format: {error}.") from None


def _keep_folder_name(home: Path, name: str) -> None:
    """SHOP_DB_PATH may name the file in the old folder. On Windows, a running server holds that folder."""
    with suppress(OSError), new_snapshot(home, ORDERS) as draft:
        if served := served_manifest(home, ORDERS):
            link_folder(ORDERS.root(home) / served.folder, ORDERS.root(home) / name)
            draft.serve(served.model_copy(update={"folder": name}))


def upgrade_saved_history(path: Path, zone: Callable[[], tzinfo]) -> None:
    """Convert a backup's history in place, if it is in an earlier format. Raises if it is damaged."""
    if file.format_version_of(path) >= file.FORMAT_VERSION:
        file.check(path)
        return
    try:
        with new_draft(path.parent, None) as draft:
            history_2.take(history := History(draft.database), path, zone())
            history.finish()
            draft.save_as(path)
    except _UNREADABLE:
        raise file.DamagedHistoryError(path) from None
