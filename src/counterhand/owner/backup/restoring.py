"""Restoring a backup into a home, and into whichever database its settings name."""

import tempfile
import tomllib
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.core.private_files import write_private
from counterhand.core.text import comma_list
from counterhand.ingest.pipeline.restored_orders import publish_history
from counterhand.owner.backup.contents import DATABASE, HISTORY, SECRET, About, is_copied_as_it_is
from counterhand.owner.backup.unpacking import unpack
from counterhand.settings.hosting import AlertsSettings
from counterhand.settings.loading import FILE_NAME, Settings, load_settings
from counterhand.settings.writing import set_settings
from counterhand.shoppers.copying import copy_database, has_shoppers
from counterhand.shoppers.database import ShopperDatabase, has_database
from counterhand.shoppers.links import secret_fingerprint
from counterhand.snapshots.manifest import is_published
from counterhand.snapshots.orders.storage import ORDERS


@dataclass(frozen=True)
class Restored:
    about: About
    orders: int
    # Where the shoppers now are.
    database: str
    warnings: list[str]


def restore(home: Path, file: Path, *, overwrite: bool, keep_settings: bool) -> Restored:
    if not file.is_file():
        raise CounterhandError(f"There is no file {file}.")
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".restoring-", dir=home) as folder:
        about, names = unpack(file, unpacked := Path(folder))
        files = list(filter(is_copied_as_it_is, names))
        if keep_settings and (home / FILE_NAME).exists():
            write_private(unpacked / FILE_NAME, (home / FILE_NAME).read_bytes())
        elif FILE_NAME in files:
            _keep_own_database(home, unpacked)
        settings = _with_secret(home, unpacked)
        files = list(dict.fromkeys([*files, *[FILE_NAME] * (unpacked / FILE_NAME).exists()]))
        with closing(ShopperDatabase(home, settings.alerts)) as database:
            if not overwrite:
                kept = [FILE_NAME] * keep_settings
                _refuse_to_overwrite(
                    home, unpacked, [name for name in files if name not in kept], settings, database
                )
            if DATABASE in names:
                with closing(ShopperDatabase(unpacked, AlertsSettings())) as saved:
                    copy_database(saved, database)
        for name in files:
            write_private(home / name, (unpacked / name).read_bytes())
        orders = publish_history(home, unpacked / HISTORY, settings) if HISTORY in names else 0
    is_same_secret = not about.secret_fingerprint or about.secret_fingerprint == secret_fingerprint(
        home, settings.alerts
    )
    warning = "alerts.secret_key is not the one that the shop had, so links in earlier mail no longer work."
    return Restored(about, orders, database.place, [] if is_same_secret else [warning])


def _keep_own_database(home: Path, unpacked: Path) -> None:
    """A home that names a database goes on using it, whichever the backup's settings name."""
    try:
        written = tomllib.loads((home / FILE_NAME).read_text("utf-8-sig"))
    except (FileNotFoundError, ValueError):
        return
    alerts: dict[str, str] = next(
        (values for name, values in written.items() if name.lower() == "alerts"), {}
    )
    own = {
        key.lower(): value for key, value in alerts.items() if key.lower() in ("database_url", "secret_key")
    }
    if own.get("database_url"):
        set_settings(unpacked, {"alerts": own})


def _with_secret(home: Path, unpacked: Path) -> Settings:
    """Return the settings that the home will have. With PostgreSQL, they must hold the secret themselves."""
    has_own = (unpacked / FILE_NAME).exists() or not (home / FILE_NAME).exists()
    alerts = (settings := load_settings(unpacked if has_own else home)).alerts
    if not alerts.database_url or alerts.secret_key:
        return settings
    if not (unpacked / SECRET).exists():
        raise CounterhandError(
            "With alerts.database_url, set alerts.secret_key too, to the one that the shop had."
        )
    if not has_own:
        write_private(unpacked / FILE_NAME, (home / FILE_NAME).read_bytes())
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
    if (unpacked / HISTORY).exists() and is_published(home, ORDERS):
        taken.append("the orders")
    if (unpacked / DATABASE).exists() and has_database(home, settings.alerts) and has_shoppers(database):
        taken.append(f"the shoppers and alerts in {database.place}")
    if taken:
        or_keep = ", or --keep-settings to keep this home's own" if FILE_NAME in taken else ""
        raise CounterhandError(
            f"Nothing was changed, because the backup would replace {comma_list(taken)}. Restore into an "
            f"empty home with --home, or pass --force to replace them{or_keep}."
        )
