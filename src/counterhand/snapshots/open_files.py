"""Opening a snapshot's files so that they stay readable after a later import removes the folder."""

import mmap
import sqlite3
import weakref
from pathlib import Path


def open_database(path: Path, *, owner: object) -> sqlite3.Connection:
    """The connection is closed when `owner` is collected."""
    database = sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False)
    weakref.finalize(owner, database.close)
    return database


def open_mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
