"""Scratch folders that hold private data, and so must not outlast a killed command for long."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

_LOCK_FILE = "in-use.lock"


@contextmanager
def scratch_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """Yield a new private folder, after removing those with this prefix that killed commands have left."""
    remove_abandoned(parent, prefix)
    with (
        TemporaryDirectory(prefix=prefix, dir=parent, ignore_cleanup_errors=True) as folder,
        FileLock(Path(folder, _LOCK_FILE), mode=0o600),
    ):
        yield Path(folder)


def remove_abandoned(parent: Path, prefix: str) -> None:
    for folder in parent.glob(f"{prefix}*/"):
        # A folder that is in use gives a timeout, which is an OSError too.
        with suppress(OSError):
            with FileLock(folder / _LOCK_FILE, timeout=0, mode=0o600):
                pass
            shutil.rmtree(folder)
