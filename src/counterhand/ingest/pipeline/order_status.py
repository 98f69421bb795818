"""Publishing shoppers' own orders from the history, or removing them."""

import hashlib
import sqlite3
from contextlib import closing
from pathlib import Path

from counterhand.core.private_files import write_private
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.history.file import customer_key, history_path
from counterhand.ingest.history.recent import RecentOrders
from counterhand.ingest.history.store import read_history
from counterhand.ingest.orders.shopper_orders import shopper_order
from counterhand.ingest.publish import import_lock, new_snapshot, withdraw
from counterhand.settings.loading import Settings
from counterhand.snapshots.manifest import is_published
from counterhand.snapshots.order_status.storage import DATABASE_FILE, ORDER_STATUS, TABLES, About, key_path
from counterhand.snapshots.orders.storage import ORDERS

_CANNOT_LOOK_UP = "shoppers are told that the shop cannot look orders up"
_HOW_TO_GET_ADDRESSES = (
    "Some platforms' exports have none. A sheet needs its customer column named, a mapping needs a "
    "customer_key, and a database's earlier orders need importing again."
)


def publish_order_status(home: Path, settings: Settings, notes: Notes) -> int | None:
    """Follow the served orders, and return how many are published. None if the setting is off.

    The caller holds the lock of the orders, so that their history stays.
    """
    if not settings.shoppers.order_status:
        _withdraw(home)
        return None
    count = 0
    if history_path(home).exists():
        with read_history(history_path(home)) as history:
            count = _publish(home, RecentOrders(history, settings), notes)
    if not count:
        _withdraw(home)
    return count


def _publish(home: Path, recent: RecentOrders, notes: Notes) -> int:
    key = customer_key(home)
    if recent.key_fingerprints - {"", key.fingerprint}:
        notes.about_file(
            f"history/customer.key is not these orders' key, so {_CANNOT_LOOK_UP}. Import them again."
        )
        return 0
    about = About(key_fingerprint=key.fingerprint, since=recent.since, as_of=recent.as_of, without_address=0)
    with new_snapshot(home, ORDER_STATUS) as draft:
        count, revision = _write(draft.folder / DATABASE_FILE, about, recent)
        if count:
            write_private(key_path(home), key.secret)
            draft.publish(revision, about.as_of)
    if not count:
        notes.about_file(
            f"No recent order has its buyer's email, so {_CANNOT_LOOK_UP}. {_HOW_TO_GET_ADDRESSES}"
        )
    elif about.without_address:
        notes.about_file(
            "Recent orders that no shopper can look up, since they have no email: "
            f"{about.without_address:,}. {_HOW_TO_GET_ADDRESSES}"
        )
    return count


def follow_order_status_setting(home: Path, settings: Settings) -> None:
    """Publish or remove the snapshot if the setting has changed since the last import."""
    if not settings.shoppers.order_status:
        _withdraw(home)
    elif is_published(home, ORDERS) and not is_published(home, ORDER_STATUS):
        with import_lock(home, ORDERS):
            publish_order_status(home, settings, Notes())


def _withdraw(home: Path) -> None:
    withdraw(home, ORDER_STATUS)
    key_path(home).unlink(missing_ok=True)


def _write(path: Path, about: About, recent: RecentOrders) -> tuple[int, str]:
    """Return the count and the revision. `about` is told how many are left out."""
    count, digest = 0, hashlib.sha256()
    path.touch(mode=0o600, exist_ok=False)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {TABLES}")
        for order, part in recent:
            if order.email_key is None or not (told := shopper_order(order, part)):
                about.without_address += 1
                continue
            database.execute("INSERT INTO orders VALUES (?, ?)", [order.email_key, told.model_dump_json()])
            digest.update(told.model_dump_json(exclude={"status_as_of"}).encode())
            count += 1
        database.execute("INSERT INTO about VALUES (?)", [about.model_dump_json()])
        database.commit()
    return count, digest.hexdigest()[:16]
