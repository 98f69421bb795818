"""Taking a backup, while servers and imports go on."""

import os
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from msgspec import DecodeError

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.ingest.orders.history.files import write_as_one_file
from counterhand.ingest.pipeline.history import served_history
from counterhand.ingest.publish import import_lock
from counterhand.owner.backup.contents import (
    ABOUT,
    CUSTOMER_KEY,
    DATABASE,
    HISTORY,
    SECRET,
    About,
    is_copied_as_it_is,
)
from counterhand.settings.hosting import AlertsSettings
from counterhand.settings.loading import Settings
from counterhand.shoppers.copying import copy_database
from counterhand.shoppers.database import ShopperDatabase, has_database
from counterhand.shoppers.links import secret_fingerprint
from counterhand.snapshots.manifest import is_published
from counterhand.snapshots.orders.storage import ORDERS


@dataclass(frozen=True)
class Saved:
    about: About
    names: list[str]
    warnings: list[str]


def back_up(home: Path, settings: Settings, file: Path) -> Saved:
    """`file` is replaced only once the new backup is whole, and only if it is a backup itself."""
    if (earlier := _names_in(file)) is None:
        raise CounterhandError(f"{file} exists and is not a backup, so it is left alone. Name another file.")
    if DATABASE in earlier and not has_database(home, settings.alerts):
        raise CounterhandError(
            f"{file} holds shoppers and {home} has none, so it is left alone. If they are in PostgreSQL, set "
            "alerts.database_url. Otherwise name another file."
        )
    if not file.parent.is_dir():
        raise CounterhandError(f"There is no folder {file.parent}.")
    if not (_owners_files(home) or has_database(home, settings.alerts) or served_history(home)):
        raise CounterhandError(f"{home} has no settings, shoppers or orders, so there is nothing to back up.")
    about, warnings = About(created_at=utc_now().replace(microsecond=0)), []
    with tempfile.TemporaryDirectory(prefix=".counterhand-", dir=file.parent) as scratch:
        (draft := Path(scratch, "backup")).touch(mode=0o600)
        with zipfile.ZipFile(
            draft, "w", zipfile.ZIP_DEFLATED, compresslevel=3, strict_timestamps=False
        ) as archive:
            if has_database(home, settings.alerts):
                _add_shoppers(archive, home, settings, Path(scratch), about)
            if is_published(home, ORDERS) and not _add_history(archive, home, Path(scratch)):
                warnings.append(
                    "An earlier Counterhand imported the orders, so they are left out. Keep their exports."
                )
            for name in _owners_files(home):
                archive.write(home / name, name)
            archive.writestr(ABOUT, about.model_dump_json(indent=2))
            names = archive.namelist()
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(file)
    if os.environ.get("COUNTERHAND_ALERTS__SECRET_KEY"):
        warnings.append("alerts.secret_key comes from a variable, so it is not in the backup. Keep it too.")
    return Saved(about, names, warnings)


def _owners_files(home: Path) -> list[str]:
    found = (*home.glob("*.toml"), *home.glob("templates/**/*"), home / SECRET, home / CUSTOMER_KEY)
    names = (path.relative_to(home).as_posix() for path in found if path.is_file())
    return sorted(filter(is_copied_as_it_is, names))


def _add_shoppers(
    archive: zipfile.ZipFile, home: Path, settings: Settings, scratch: Path, about: About
) -> None:
    with (
        closing(ShopperDatabase(home, settings.alerts)) as live,
        closing(ShopperDatabase(scratch, AlertsSettings())) as copy,
    ):
        counts = copy_database(live, copy)
    archive.write(scratch / DATABASE, DATABASE)
    about.alerts, about.sign_ins = counts["alerts"], counts["grants"]
    about.secret_fingerprint = secret_fingerprint(home, settings.alerts)


def _add_history(archive: zipfile.ZipFile, home: Path, scratch: Path) -> bool:
    with import_lock(home, ORDERS):
        if history := served_history(home):
            try:
                write_as_one_file(history, scratch / "history.sqlite")
            except (sqlite3.DatabaseError, DecodeError) as error:
                raise CounterhandError(
                    f"No backup was made, because the history of orders cannot be copied: {error}. "
                    "If the disk is not full, import all orders again."
                ) from None
    if history:
        archive.write(scratch / "history.sqlite", HISTORY)
    return history is not None


def _names_in(file: Path) -> list[str] | None:
    """None if it is something other than a backup. A missing or empty file has nothing to lose."""
    if not file.exists() or (file.is_file() and not file.stat().st_size):
        return []
    try:
        with zipfile.ZipFile(file) as archive:
            return archive.namelist() if ABOUT in archive.namelist() else None
    except (zipfile.BadZipFile, IsADirectoryError):
        return None
