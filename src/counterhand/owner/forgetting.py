"""`forget`: erasing one person everywhere in a home."""

import zipfile
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.core.scratch import remove_abandoned, scratch_folder
from counterhand.ingest.pipeline.forgetting import forget_in_backup, forget_in_orders
from counterhand.owner.backup.contents import BACKUPS_FOLDER, RESTORING, SAVING
from counterhand.owner.backup.saving import pack
from counterhand.owner.backup.unpacking import unpack
from counterhand.serve.gate.callers import LOCAL_ISSUER
from counterhand.settings.hosting import AlertsSettings
from counterhand.settings.loading import Settings
from counterhand.shoppers import accounts
from counterhand.shoppers.database import ShopperDatabase, has_database


@dataclass
class Erased:
    shoppers: int
    alerts: int
    orders: int = 0
    backups: int = 0
    warnings: list[str] = field(default_factory=list)


def forget_person(home: Path, settings: Settings, address: str) -> Erased:
    issuers = (LOCAL_ISSUER, settings.auth.issuer)
    shoppers, alerts = _forget_shopper(home, settings.alerts, address, issuers)
    erased = Erased(shoppers, alerts)
    erased.orders = forget_in_orders(home, settings, address, erased.warnings)
    remove_abandoned(home, RESTORING)
    for file in sorted(path for path in (home / BACKUPS_FOLDER).glob("*") if zipfile.is_zipfile(path)):
        try:
            with scratch_folder(file.parent, SAVING) as folder:
                about, names = unpack(file, folder, settings)
                _forget_shopper(folder, AlertsSettings(), address, issuers)
                forget_in_backup(folder, address)
                pack(file, about, {name: folder / name for name in names}, folder)
            erased.backups += 1
        except CounterhandError as error:
            erased.warnings.append(f"{file} may still hold them, so delete it. {error}")
    return erased


def _forget_shopper(
    home: Path, alerts: AlertsSettings, address: str, issuers: tuple[str, ...]
) -> tuple[int, int]:
    if not has_database(home, alerts):
        return 0, 0
    with closing(ShopperDatabase(home, alerts)) as database:
        return accounts.forget(database, address, issuers)
