"""The published services and pages, into a backup and out of it."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.pipeline.pages import publish_pages
from counterhand.ingest.pipeline.services import publish_services
from counterhand.owner.backup.contents import SAVED_PAGES, SAVED_SERVICES
from counterhand.settings.loading import Settings
from counterhand.snapshots.pages.model import PAGES, Pages, open_pages
from counterhand.snapshots.services.model import SERVICES, ServiceCatalog, open_services
from counterhand.snapshots.watcher import Watcher

# By each file's name in a backup.
KINDS = {SAVED_SERVICES: (SERVICES, open_services), SAVED_PAGES: (PAGES, open_pages)}


class SavedSnapshot(BaseModel):
    """This is a stored format."""

    revision: str
    data_as_of: datetime
    content: ServiceCatalog | Pages


def served_copy(home: Path, name: str) -> SavedSnapshot | None:
    if not (served := Watcher(home, *KINDS[name]).current_if_any()):
        return None
    return SavedSnapshot(revision=served[0].revision, data_as_of=served[0].data_as_of, content=served[1])


def read_saved(path: Path) -> SavedSnapshot:
    """Raises `ValueError` if it is damaged."""
    return SavedSnapshot.model_validate_json(path.read_bytes())


def publish_saved(home: Path, saved: SavedSnapshot, settings: Settings) -> None:
    if isinstance(saved.content, Pages):
        publish_pages(home, saved.content, saved.data_as_of)
    else:
        publish_services(home, saved.content, saved.revision, saved.data_as_of, settings, ImportContext())
