"""Checks of the home itself: its snapshots, their age and who may read them."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import SecretStr

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.owner.verify.evidence import CheckResult
from counterhand.settings.loading import FILE_NAME, Settings, every_setting
from counterhand.shoppers.database import ShopperDatabase, has_database
from counterhand.snapshots.checksums import damaged_files
from counterhand.snapshots.freshness import format_age, is_stale, stale_after_hours
from counterhand.snapshots.manifest import Manifest, SnapshotKind, is_published, served_manifest
from counterhand.snapshots.order_status.storage import ORDER_STATUS

_PRIVATE_PATHS = (
    "snapshots",
    "history",
    "cache",
    "credentials.toml",
    "state",
    "audit",
    "sync",
    "evals",
    "verify",
    "backups",
)


def digest(home: Path, kind: SnapshotKind, manifest: Manifest) -> str:
    """Hash every file's name and contents, so that an added file also changes the result."""
    whole, folder = hashlib.sha256(), kind.root(home) / manifest.folder
    for path in sorted(folder.rglob("*")):
        # Empty files are lock files, and are skipped.
        with suppress(FileNotFoundError):
            if path.is_file() and path.stat().st_size:
                with path.open("rb") as file:
                    whole.update(
                        os.fsencode(path.relative_to(folder)) + hashlib.file_digest(file, "sha256").digest()
                    )
    return whole.hexdigest()


def integrity_problems(home: Path, kind: SnapshotKind) -> list[str]:
    while manifest := served_manifest(home, kind):
        broken = damaged_files(kind.root(home) / manifest.folder, manifest.files, read_all=True)
        # Check again if an import replaced the snapshot while it was being read.
        if not broken or served_manifest(home, kind) == manifest:
            return [f"{name} is damaged, so run: {kind.command}" for name in broken[:1]]
    return [f"its manifest cannot be read, so run: {kind.command}"]


def check_age(server: str, kind: SnapshotKind, manifest: Manifest, settings: Settings) -> CheckResult:
    hours, now = stale_after_hours(kind, settings), utc_now()
    age = f"{format_age(now - manifest.data_as_of)} old"
    too_old = f"{age}, and stale_after_hours is {hours:g}. Import a newer source."
    return CheckResult.of(server, "data age", [too_old] * is_stale(manifest.data_as_of, now, hours), age)


def check_alerts_database(home: Path, settings: Settings) -> CheckResult:
    if not has_database(home, settings.alerts):
        return CheckResult.of("home", "alerts whole", [], "no alert has been stored yet")
    try:
        damage = ShopperDatabase(home, settings.alerts).damage()
        problems = [f"The database of alerts cannot be used: {damage}."] if damage else []
    except CounterhandError as error:
        problems = [str(error)]
    return CheckResult.of("home", "alerts whole", problems, "the database opens, and has all its tables")


def check_order_status(home: Path, settings: Settings) -> CheckResult:
    if not settings.shoppers.order_status:
        problems = ["shoppers.order_status is off, but its file is still there. Import orders or sync"]
    elif not is_published(home, ORDER_STATUS):
        problems = ["shoppers.order_status is on, but no order with its buyer's address has been imported"]
    else:
        problems = integrity_problems(home, ORDER_STATUS)
    return CheckResult.of("home", "order status", problems, "every file has its checksum")


def check_permissions(home: Path, settings: Settings) -> CheckResult:
    if os.name != "posix":
        return CheckResult.of("home", "permissions", ["not checked on Windows"], "", only_warn=True)
    check = CheckResult.of(
        "home", "permissions", _too_open(home, settings), "only the owner can read the data"
    )
    if check.state == "fail":
        check.detail += f". Run: chmod -R go= {home}"
    return check


def _too_open(home: Path, settings: Settings) -> Iterator[str]:
    file, others = home / FILE_NAME, stat.S_IRWXG | stat.S_IRWXO
    forbidden = {home: stat.S_IWOTH, file: others if _holds_a_secret(file, settings) else stat.S_IWOTH}
    for name in _PRIVATE_PATHS:
        forbidden |= dict.fromkeys([home / name, *sorted((home / name).rglob("*"))], others)
    for path, bits in forbidden.items():
        with suppress(FileNotFoundError):
            if (mode := stat.S_IMODE(path.stat().st_mode)) & bits:
                yield f"{path.relative_to(home) if path != home else 'the home'} has mode {mode:o}"


def _holds_a_secret(file: Path, settings: Settings) -> bool:
    """A source setting counts as a secret only if it is a URL that may contain a password or token."""
    for section, key, _ in every_setting():
        value = getattr(getattr(settings, section), key)
        is_in_file = file.exists() and f"COUNTERHAND_{section}__{key}".upper() not in os.environ
        if isinstance(value, SecretStr) and value and is_in_file:
            secret = value.get_secret_value()
            if section != "sources" or ("://" in secret and ("@" in secret or "?" in secret)):
                return True
    return False
