"""Publishing orders from a backup's history."""

from pathlib import Path

from counterhand.core.notices import Notice
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.history.copying import take_imports
from counterhand.ingest.history.erasing import follow_settings
from counterhand.ingest.history.file import history_path
from counterhand.ingest.history.publishing import changing, locked_orders
from counterhand.ingest.history.store import read_history
from counterhand.ingest.pipeline.order_history import is_intact_or_set_aside
from counterhand.ingest.pipeline.order_status import publish_order_status
from counterhand.ingest.upgrade.home import refuse_if_not_upgraded
from counterhand.settings.loading import Settings


def publish_history(home: Path, saved: Path, settings: Settings, notes: Notes) -> int:
    """Return how many orders are now served. The home's own are kept for `import undo`."""
    with locked_orders(home) as snapshot, changing(home, settings, snapshot, saved) as change:
        refuse_if_not_upgraded(home)
        history = change.history
        history.use(history.contents.in_use)
        if history_path(home).exists() and is_intact_or_set_aside(home):
            with read_history(history_path(home)) as own:
                history.contents.before = take_imports(history, own)
            follow_settings(history, settings)
            if lost := history.count_lacking(history.contents.before):
                history.contents.fullest = history.contents.before
                notes.about_file(Notice("backup_lacks_orders", "undo", count=lost))
        change.publish(built := change.build())
        publish_order_status(home, settings, notes)
    return built.statuses.total()
