"""What a home serves, by the owner's word for each kind of data."""

from pathlib import Path

from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.manifest import served_manifest
from counterhand.snapshots.orders.storage import ORDERS
from counterhand.snapshots.pages.model import PAGES
from counterhand.snapshots.services.model import SERVICES

KINDS = {"products": CATALOG, "orders": ORDERS, "services": SERVICES, "pages": PAGES}


def served_folders(home: Path) -> dict[str, str | None]:
    """Each import publishes a new folder, so these tell what a job has replaced."""
    served = {name: served_manifest(home, kind) for name, kind in KINDS.items()}
    return {name: each.folder if each else None for name, each in served.items()}
