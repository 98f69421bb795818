"""`import list`, `remove`, `undo` and `rebuild`, and what every change to the orders shares."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.core.private_files import link_or_copy
from counterhand.core.progress import Progress, no_progress
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.history import undo
from counterhand.ingest.history.file import (
    DamagedHistoryError,
    check,
    customer_key,
    damaged_path,
    history_path,
)
from counterhand.ingest.history.listing import ListedImport, listed
from counterhand.ingest.history.publishing import Change, changing, locked_orders
from counterhand.ingest.history.store import History, read_history
from counterhand.ingest.orders.writer import built_from
from counterhand.ingest.pipeline.order_status import publish_order_status
from counterhand.ingest.publish import intact_snapshot
from counterhand.ingest.upgrade.home import refuse_if_not_upgraded
from counterhand.settings.loading import Settings
from counterhand.snapshots.manifest import is_published
from counterhand.snapshots.orders.naming import has_other_names
from counterhand.snapshots.orders.storage import ORDERS


def has_orders(home: Path) -> bool:
    """Whether orders were ever imported, even if their snapshot or their history is lost."""
    return history_path(home).exists() or is_published(home, ORDERS)


@contextmanager
def changing_orders(home: Path, settings: Settings, *, replaces_all: bool = False) -> Iterator[Change]:
    """Only the owner's own import of all orders may go on where the history is lost or damaged."""
    with locked_orders(home) as snapshot:
        refuse_if_not_upgraded(home)
        path = history_path(home)
        if not replaces_all and not path.exists() and is_published(home, ORDERS):
            raise DamagedHistoryError(path)
        is_usable = path.exists() and (not replaces_all or is_intact_or_set_aside(home))
        with changing(home, settings, snapshot, path if is_usable else None) as change:
            yield change


def is_intact_or_set_aside(home: Path) -> bool:
    """A damaged history that is about to be replaced is kept under another name."""
    try:
        check(history_path(home))
    except DamagedHistoryError:
        damaged_path(home).unlink(missing_ok=True)
        link_or_copy(history_path(home), damaged_path(home))
        return False
    return True


def has_lost_key(change: Change) -> bool:
    """Whether some buyers were hashed with another key than the home has now."""
    known = ("", customer_key(change.home).fingerprint)
    return any(part.key_fingerprint not in known for _, part in change.history.parts_of().values())


def list_imports(home: Path, settings: Settings) -> list[ListedImport]:
    if not has_orders(home):
        return []
    if not history_path(home).exists():
        raise DamagedHistoryError(history_path(home))
    with read_history(history_path(home)) as history:
        return [listed(history, each, settings.shop.zone) for each in history.imports]


def can_undo(home: Path) -> bool:
    """Whether there are earlier orders to go back to. With a damaged history there are none."""
    try:
        with read_history(history_path(home)) as history:
            return bool(history.contents.before)
    except (CounterhandError, FileNotFoundError):
        return False


def formats_in_use(home: Path) -> set[str]:
    if not history_path(home).exists():
        return set()
    with read_history(history_path(home)) as history:
        return {part.format for _, part in history.parts_of().values()}


def remove_import(home: Path, settings: Settings, number: int, progress: Progress = no_progress) -> int:
    return change_history(home, settings, lambda history: undo.remove(history, number), progress)


def undo_last_change(
    home: Path, settings: Settings, progress: Progress = no_progress, *, to_fullest: bool = False
) -> int:
    if not has_orders(home):
        raise CounterhandError("There is nothing to undo.")
    return change_history(
        home, settings, lambda history: undo.go_back(history, to_fullest=to_fullest), progress
    )


def rebuild_orders(home: Path, settings: Settings, progress: Progress = no_progress) -> int:
    return change_history(home, settings, lambda history: history.use(history.contents.in_use), progress)


def repair_orders(home: Path, settings: Settings, progress: Progress = no_progress) -> int | None:
    """Rebuild the snapshot if it is missing, damaged, or behind the history or the names in the settings.

    Return how many orders it has then, or None if it was left as it is.
    """
    if not history_path(home).exists():
        return None
    with read_history(history_path(home)) as history:
        version = history.opened_version
    source = (folder := intact_snapshot(home, ORDERS)) and built_from(folder)
    is_current = source and source[0] == version and not has_other_names(home, settings)
    return None if is_current else rebuild_orders(home, settings, progress)


def change_history(
    home: Path, settings: Settings, edit: Callable[[History], None], progress: Progress
) -> int:
    """Apply `edit`, publish the snapshot, and return how many orders it has."""
    if not has_orders(home):
        raise CounterhandError(f"No orders have been imported into {home}. Run: {ORDERS.command}")
    with changing_orders(home, settings) as change:
        edit(change.history)
        change.publish(built := change.build(progress))
        publish_order_status(home, settings, Notes())
    return built.statuses.total()
