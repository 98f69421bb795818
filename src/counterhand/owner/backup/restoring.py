"""Restoring a backup into a home, and into whichever database its settings name."""

import os
import tomllib
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.core.private_files import move_private, write_private
from counterhand.core.scratch import scratch_folder
from counterhand.core.text import comma_list
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.pipeline.order_history import has_orders
from counterhand.ingest.pipeline.restored_orders import publish_history
from counterhand.owner.backup import published
from counterhand.owner.backup.contents import DATABASE, HISTORY, RESTORING, SECRET, About, is_copied_as_it_is
from counterhand.owner.backup.unpacking import unpack
from counterhand.settings.hosting import AlertsSettings
from counterhand.settings.loading import FILE_NAME, Settings, load_settings
from counterhand.settings.writing import set_settings
from counterhand.shoppers.copying import copy_database, has_shoppers
from counterhand.shoppers.database import ShopperDatabase, has_database
from counterhand.shoppers.links import secret_fingerprint


@dataclass(frozen=True)
class Restored:
    about: About
    orders: int
    # Where the shoppers now are.
    database: str
    warnings: list[str]
    names: list[str]


def restore(home: Path, file: Path, *, overwrite: bool, keep_settings: bool) -> Restored:
    if not file.is_file():
        raise CounterhandError(f"There is no file {file}.")
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with scratch_folder(home, RESTORING) as unpacked:
        about, names = unpack(file, unpacked)
        files = list(filter(is_copied_as_it_is, names))
        if keeps_own := (keep_settings or FILE_NAME not in files) and (home / FILE_NAME).exists():
            write_private(unpacked / FILE_NAME, (home / FILE_NAME).read_bytes())
        _choose_database(home, unpacked, notes := Notes())
        settings = _with_secret(unpacked)
        files = list(dict.fromkeys([*files, *[FILE_NAME] * (unpacked / FILE_NAME).exists()]))
        with closing(ShopperDatabase(home, settings.alerts)) as database:
            if not overwrite:
                kept = [FILE_NAME] * keeps_own
                _refuse_to_overwrite(
                    home, unpacked, [name for name in files if name not in kept], settings, database
                )
            if DATABASE in names:
                with closing(ShopperDatabase(unpacked, AlertsSettings())) as saved:
                    copy_database(saved, database)
        for name in files:
            move_private(unpacked / name, home / name)
        orders = publish_history(home, unpacked / HISTORY, settings, notes) if HISTORY in names else 0
        for name in sorted(published.KINDS.keys() & names):
            published.publish_saved(home, published.read_saved(unpacked / name), settings)
    if about.secret_fingerprint not in ("", secret_fingerprint(home, settings.alerts)):
        notes.about_file(
            "alerts.secret_key is not the one that the shop had, so links in earlier mail no longer work."
        )
    return Restored(about, orders, database.place, notes.render(), names)


def _choose_database(home: Path, unpacked: Path, notes: Notes) -> None:
    """Only a variable or the home's own settings choose PostgreSQL, as the backup's may name one in use."""
    own = _written_alerts(home)
    url = os.environ.get("COUNTERHAND_ALERTS__DATABASE_URL", own.get("database_url", ""))
    saved_url = _written_alerts(unpacked).get("database_url", "")
    if saved_url and not url:
        notes.about_file(
            "The shop used PostgreSQL, which was not touched: its shoppers are restored into SQLite. To use "
            "a database, set alerts.database_url again."
        )
    # It is written down, so that a command run without the variable finds the shoppers too.
    if url != saved_url:
        set_settings(unpacked, {"alerts": {"database_url": url}})
    if url and own.get("secret_key"):
        set_settings(unpacked, {"alerts": {"secret_key": own["secret_key"]}})


def _written_alerts(folder: Path) -> dict[str, str]:
    path = folder / FILE_NAME
    try:
        written = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise CounterhandError(
            f"{path} cannot be read: {error}. Correct or remove it. Nothing was changed."
        ) from None
    sections = (
        values for name, values in written.items() if name.lower() == "alerts" and isinstance(values, dict)
    )
    return {key.lower(): str(value) for key, value in next(sections, {}).items()}


def _with_secret(unpacked: Path) -> Settings:
    """Return the settings that the home will have. With PostgreSQL, they must hold the secret themselves."""
    alerts = (settings := load_settings(unpacked)).alerts
    if not alerts.database_url or alerts.secret_key:
        return settings
    if not (unpacked / SECRET).exists():
        raise CounterhandError(
            "With alerts.database_url, set alerts.secret_key too, to the one that the shop had."
        )
    set_settings(unpacked, {"alerts": {"secret_key": (unpacked / SECRET).read_text("utf-8").strip()}})
    return load_settings(unpacked)


def _refuse_to_overwrite(
    home: Path, unpacked: Path, files: list[str], settings: Settings, database: ShopperDatabase
) -> None:
    taken = [
        name
        for name in files
        if (home / name).exists() and (home / name).read_bytes() != (unpacked / name).read_bytes()
    ]
    if (unpacked / HISTORY).exists() and has_orders(home):
        taken.append("the orders")
    for name, (kind, _) in published.KINDS.items():
        own = published.served_copy(home, name) if (unpacked / name).exists() else None
        if own and own.content != published.read_saved(unpacked / name).content:
            taken.append(f"the {kind.name}")
    if (unpacked / DATABASE).exists() and has_database(home, settings.alerts) and has_shoppers(database):
        taken.append(f"the shoppers and alerts in {database.place}")
    if taken:
        or_keep = ", or --keep-settings to keep this home's own" if FILE_NAME in taken else ""
        raise CounterhandError(
            f"Nothing was changed, because the backup would replace {comma_list(taken)}. Restore into an "
            f"empty home with --home, or pass --force to replace them{or_keep}."
        )
