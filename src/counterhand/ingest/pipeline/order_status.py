"""Publishing shoppers' own orders from the history, or removing them."""

import hashlib
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

from counterhand.core.private_files import write_private
from counterhand.ingest.orders.history.recent import RecentOrders
from counterhand.ingest.orders.shopper_orders import shopper_order
from counterhand.ingest.pipeline.history import customer_key, served_history
from counterhand.ingest.publish import import_lock, new_snapshot, withdraw
from counterhand.settings.loading import Settings
from counterhand.snapshots.manifest import is_published
from counterhand.snapshots.order_status.storage import DATABASE_FILE, ORDER_STATUS, TABLES, About, key_path
from counterhand.snapshots.orders.storage import ORDERS

NO_ADDRESSES = (
    "shoppers.order_status is on, but no recent order has its buyer's email address, so shoppers are told "
    "that the shop cannot look orders up. Give a sheet --column customer=HEADER, or a mapping a customer_key."
)


def publish_order_status(home: Path, settings: Settings) -> int | None:
    """Follow the served orders, and return how many are published. None if the setting is off.

    The caller holds the lock of the orders, so that their history stays.
    """
    if not settings.shoppers.order_status or not (history := served_history(home)):
        _withdraw(home)
        return 0 if settings.shoppers.order_status else None
    key = customer_key(home)
    with (
        closing(RecentOrders(history, timedelta(days=settings.shoppers.order_days))) as recent,
        new_snapshot(home, ORDER_STATUS) as draft,
    ):
        about = About(key_fingerprint=key.fingerprint, since=recent.since)
        count, revision, as_of = _write(draft.folder / DATABASE_FILE, about, recent)
        if count:
            write_private(key_path(home), key.secret)
            draft.publish(revision, as_of)
    if not count:
        _withdraw(home)
    return count


def follow_order_status_setting(home: Path, settings: Settings) -> None:
    """Publish or remove the snapshot if the setting has changed since the last import."""
    if not settings.shoppers.order_status:
        _withdraw(home)
    elif is_published(home, ORDERS) and not is_published(home, ORDER_STATUS):
        with import_lock(home, ORDERS):
            publish_order_status(home, settings)


def _withdraw(home: Path) -> None:
    withdraw(home, ORDER_STATUS)
    key_path(home).unlink(missing_ok=True)


def _write(path: Path, about: About, recent: RecentOrders) -> tuple[int, str, datetime]:
    """Return the count, the revision, and when the newest of the sources was true."""
    count, digest, as_of = 0, hashlib.sha256(), about.since
    path.touch(mode=0o600, exist_ok=False)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {TABLES}")
        database.execute("INSERT INTO about VALUES (?)", [about.model_dump_json()])
        for order, part in recent:
            if order.email_key is None or not (told := shopper_order(order, part.coverage)):
                continue
            record = told.model_dump_json()
            database.execute("INSERT INTO orders VALUES (?, ?)", [order.email_key, record])
            digest.update(record.encode())
            count, as_of = count + 1, max(as_of, part.coverage.as_of)
        database.commit()
    return count, digest.hexdigest()[:16], as_of
