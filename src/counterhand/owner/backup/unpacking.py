"""Unpacking and checking a backup in a scratch folder, before anything in the home changes."""

import errno
import shutil
import zipfile
import zlib
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.core.text import quoted
from counterhand.ingest.history.file import DamagedHistoryError
from counterhand.ingest.upgrade.home import upgrade_saved_history
from counterhand.owner.backup import published
from counterhand.owner.backup.contents import (
    ABOUT,
    DATABASE,
    FORMAT_VERSION,
    HISTORY,
    About,
    is_copied_as_it_is,
)
from counterhand.settings.loading import Settings, load_settings

# Databases shrink to a tenth or so. A file made to fill the disk shrinks a thousandfold.
_MAX_RATIO = 200
_ALWAYS_ALLOWED_BYTES = 50_000_000


def unpack(file: Path, folder: Path, settings: Settings | None = None) -> tuple[About, list[str]]:
    """Return what it says of itself, and the names of its files, which are then in today's formats.

    `settings` give an old history its time zone. They default to the backup's own.
    """
    try:
        with zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if size > max(_MAX_RATIO * file.stat().st_size, _ALWAYS_ALLOWED_BYTES):
                raise zipfile.BadZipFile
            about = About.model_validate_json(archive.read(ABOUT))
            if about.format_version > FORMAT_VERSION:
                raise CounterhandError(f"A newer Counterhand wrote {file.name}. Upgrade this one.")
            if 3 * size > shutil.disk_usage(folder).free:
                raise CounterhandError(f"Restoring {file.name} needs {3 * size // 10**6:,} MB of free disk.")
            names = [name for name in archive.namelist() if name != ABOUT]
            for name in names:
                if name not in (DATABASE, HISTORY, *published.KINDS) and not is_copied_as_it_is(name):
                    raise CounterhandError(f"{file.name} holds {quoted(name)}, which no backup has.")
            archive.extractall(folder, names)
        for name in published.KINDS.keys() & names:
            published.read_saved(folder / name)
        if HISTORY in names:
            upgrade_saved_history(folder / HISTORY, lambda: (settings or load_settings(folder)).shop.zone)
    except (
        DamagedHistoryError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        RuntimeError,
        ValueError,
        OSError,
    ) as error:
        # A damaged directory makes zipfile seek to an impossible place. Any other OSError is this machine's.
        if isinstance(error, OSError) and error.errno != errno.EINVAL:
            raise
        raise CounterhandError(f"{file.name} is not a backup, or is damaged. Nothing was changed.") from None
    return about, names
