"""Erasing one buyer from a home's orders: the history, the snapshots and the copies of live shops."""

from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.history.erasing import forget_buyer
from counterhand.ingest.history.file import customer_key, history_path, new_draft
from counterhand.ingest.history.store import History
from counterhand.ingest.pipeline.live.shops import erase_from_mirrors
from counterhand.ingest.pipeline.order_history import changing_orders, has_lost_key, has_orders
from counterhand.ingest.pipeline.order_status import publish_order_status
from counterhand.settings.loading import Settings


def forget_in_orders(home: Path, settings: Settings, address: str, warnings: list[str]) -> int:
    """Return how many orders were the buyer's. Orders imported later are erased as they come."""
    if not has_orders(home):
        return 0
    with changing_orders(home, settings) as change:
        if has_lost_key(change):
            warnings.append(
                "history/customer.key has been lost or replaced, so their earlier orders cannot be found. "
                "Put it back and run this again, or import all orders again without --add."
            )
        orders = forget_buyer(change.history, _hash_of(home, address))
        change.history.changes.is_everything = True
        change.publish(change.build())
        publish_order_status(home, settings, Notes())
    erase_from_mirrors(home, change.history.contents.forgotten)
    return orders


def forget_in_backup(unpacked: Path, address: str) -> None:
    if (path := history_path(unpacked)).exists():
        with new_draft(path.parent, path) as draft:
            forget_buyer(history := History(draft.database), _hash_of(unpacked, address))
            history.finish()
            draft.save_as(path)


def _hash_of(home: Path, address: str) -> int:
    if (hashed := customer_key(home).hash(address)) is None:
        raise CounterhandError("Give the person's email address.")
    return hashed
