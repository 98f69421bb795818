"""Taking a backup, while servers and imports go on."""

import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.core.scratch import scratch_folder
from counterhand.core.text import comma_list, counted
from counterhand.ingest.history.copying import copy_imports_in_use, count_missing
from counterhand.ingest.history.store import read_history
from counterhand.ingest.pipeline.order_history import has_orders
from counterhand.ingest.publish import replace_file
from counterhand.owner.backup import published
from counterhand.owner.backup.contents import (
    ABOUT,
    CUSTOMER_KEY,
    DATABASE,
    FORMAT_VERSION,
    HISTORY,
    SAVING,
    SECRET,
    About,
    is_copied_as_it_is,
)
from counterhand.owner.backup.unpacking import unpack
from counterhand.settings.hosting import AlertsSettings
from counterhand.settings.loading import Settings
from counterhand.shoppers.copying import copy_database
from counterhand.shoppers.database import ShopperDatabase, has_database
from counterhand.shoppers.links import secret_fingerprint


@dataclass(frozen=True)
class Saved:
    about: About
    names: list[str]
    warnings: list[str]


def back_up(home: Path, settings: Settings, file: Path, *, overwrite: bool = False) -> Saved:
    """`file` is replaced only if it is a backup and, unless `overwrite`, the new backup holds all of it."""
    is_empty = not file.exists() or (file.is_file() and not file.stat().st_size)
    if not is_empty and not _is_backup(file):
        raise CounterhandError(f"{file} exists and is not a backup, so it is left alone. Name another file.")
    if not file.parent.is_dir():
        raise CounterhandError(f"There is no folder {file.parent}.")
    about, warnings = About(created_at=utc_now().replace(microsecond=0)), []
    with scratch_folder(file.parent, SAVING) as scratch:
        files = _owners_files(home)
        if has_database(home, settings.alerts):
            files[DATABASE] = _copy_shoppers(home, settings, scratch, about)
        if (home / HISTORY).exists():
            copy_imports_in_use(home / HISTORY, files.setdefault(HISTORY, scratch / HISTORY))
        elif has_orders(home):
            warnings.append("The orders are left out, because their history is missing. Keep their exports.")
        for name in published.KINDS:
            if saved := published.served_copy(home, name):
                files[name] = scratch / Path(name).name
                files[name].write_text(saved.model_dump_json(), encoding="utf-8")
        if not files:
            raise CounterhandError(
                f"{home} has no settings, shoppers, orders, services or pages, so there is nothing to back "
                f"up."
            )
        if (
            not is_empty
            and not overwrite
            and (lacking := list(_lacking(file, about, files, scratch, settings)))
        ):
            raise CounterhandError(
                f"{file} holds {comma_list(lacking)}, which {home} lacks, so it is left alone. "
                "Name another file, or pass --force to replace it."
            )
        pack(file, about, files, scratch)
    if os.environ.get("COUNTERHAND_ALERTS__SECRET_KEY"):
        warnings.append("alerts.secret_key comes from a variable, so it is not in the backup. Keep it too.")
    return Saved(about, list(files), warnings)


def pack(file: Path, about: About, files: Mapping[str, Path], scratch: Path) -> None:
    """Replace `file` once the new backup is whole."""
    (draft := scratch / "backup").touch(mode=0o600)
    with zipfile.ZipFile(
        draft, "w", zipfile.ZIP_DEFLATED, compresslevel=3, strict_timestamps=False
    ) as archive:
        for name, path in files.items():
            archive.write(path, name)
        archive.writestr(
            ABOUT, about.model_copy(update={"format_version": FORMAT_VERSION}).model_dump_json(indent=2)
        )
    with draft.open("rb+") as written:
        os.fsync(written.fileno())
    replace_file(draft, file)


def _owners_files(home: Path) -> dict[str, Path]:
    found = (*home.glob("*.toml"), *home.glob("templates/**/*"), home / SECRET, home / CUSTOMER_KEY)
    files = {path.relative_to(home).as_posix(): path for path in sorted(found) if path.is_file()}
    return {name: path for name, path in files.items() if is_copied_as_it_is(name)}


def _copy_shoppers(home: Path, settings: Settings, scratch: Path, about: About) -> Path:
    with (
        closing(ShopperDatabase(home, settings.alerts)) as live,
        closing(ShopperDatabase(scratch, AlertsSettings())) as copy,
    ):
        counts = copy_database(live, copy)
    about.alerts, about.sign_ins = counts["alerts"], counts["grants"]
    about.secret_fingerprint = secret_fingerprint(home, settings.alerts)
    return scratch / DATABASE


def _lacking(
    file: Path, about: About, files: Mapping[str, Path], scratch: Path, settings: Settings
) -> Iterator[str]:
    """Yield what the earlier backup in `file` holds and the new one would not."""
    (folder := scratch / "earlier").mkdir()
    try:
        earlier, names = unpack(file, folder, settings)
    except CounterhandError as error:
        raise CounterhandError(f"{error} Name another file, or pass --force to replace it.") from None
    # Alerts are sent and sign-ins end, so only another shop's shoppers, or none, are a loss.
    is_another_shops = (
        earlier.alerts or earlier.sign_ins
    ) and earlier.secret_fingerprint != about.secret_fingerprint
    if DATABASE in names and (DATABASE not in files or is_another_shops):
        yield "shoppers (if they are in PostgreSQL, set alerts.database_url)"
    if HISTORY in names:
        with (
            read_history(folder / HISTORY) as saved,
            read_history(files[HISTORY]) if HISTORY in files else nullcontext() as own,
        ):
            if missing := count_missing(saved, own):
                yield f"{counted(missing, 'order')} or their payments"
    yield from (name for name in names if name not in (*files, DATABASE, HISTORY, SECRET, CUSTOMER_KEY))


def _is_backup(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            return ABOUT in archive.namelist()
    except (zipfile.BadZipFile, IsADirectoryError):
        return False
