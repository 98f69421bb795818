"""Making a change to the history, and publishing the snapshot that follows from it."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.core.garbage import rare_collections
from counterhand.core.parallel import Workers
from counterhand.core.progress import Progress, no_progress
from counterhand.ingest.history.building import Built, build_snapshot
from counterhand.ingest.history.erasing import follow_settings
from counterhand.ingest.history.file import Draft, history_path, new_draft
from counterhand.ingest.history.store import History
from counterhand.ingest.publish import SnapshotDraft, intact_snapshot, new_snapshot
from counterhand.settings.loading import Settings
from counterhand.snapshots.orders.storage import ORDERS


@dataclass
class Change:
    """Nothing is changed in the home unless `publish` is called, and succeeds."""

    home: Path
    settings: Settings
    history: History
    snapshot: SnapshotDraft
    workers: Workers
    _draft: Draft

    def build(self, progress: Progress = no_progress, snapshot_at: datetime | None = None) -> Built:
        """`snapshot_at` is for a snapshot that takes the place of an equal one in an earlier format."""
        earlier = None if self.history.changes.is_everything else intact_snapshot(self.home, ORDERS)
        return build_snapshot(
            self.history, self.snapshot.folder, earlier, self.settings, self.workers, progress, snapshot_at
        )

    def publish(self, built: Built, as_of: datetime | None = None) -> None:
        history, metadata, path = self.history, built.metadata, history_path(self.home)
        manifest = self.snapshot.seal(metadata.revision, as_of or metadata.data_as_of, metadata.snapshot_at)
        history.contents.orders = built.statuses.total()
        history.finish()
        # Nothing can be erased from a damaged history, so it goes whole.
        for damaged in list(path.parent.glob("*.damaged")) if history.has_erased else ():
            damaged.unlink()
        # The history goes first. After a kill between the two, the next command builds the snapshot again.
        self._draft.save_as(path)
        self.snapshot.serve(manifest)


@contextmanager
def locked_orders(home: Path) -> Iterator[SnapshotDraft]:
    """Keep other commands from changing the orders, and yield the folder for their next snapshot."""
    try:
        with new_snapshot(home, ORDERS) as snapshot, rare_collections():
            yield snapshot
    except (sqlite3.OperationalError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (errno.ENOSPC, errno.EFBIG):
            raise
        raise CounterhandError(
            f"The import cannot write to {home} or the temporary folder. Is the disk full? {error}"
        ) from None


@contextmanager
def changing(
    home: Path, settings: Settings, snapshot: SnapshotDraft, earlier: Path | None
) -> Iterator[Change]:
    """Yield a change that starts from the history in the file `earlier`, or from an empty one."""
    with new_draft(history_path(home).parent, earlier) as draft, closing(Workers()) as workers:
        history = History(draft.database)
        follow_settings(history, settings)
        yield Change(home, settings, history, snapshot, workers, draft)
