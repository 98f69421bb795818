"""Looking up one buyer's orders. There is no other way in."""

from pathlib import Path

from counterhand.core.buyers import BuyerKey
from counterhand.core.errors import CounterhandError
from counterhand.snapshots.manifest import Manifest
from counterhand.snapshots.open_files import open_database
from counterhand.snapshots.order_status.storage import DATABASE_FILE, About, ShopperOrder, key_path


class OrderStatusReader:
    def __init__(self, home: Path, folder: Path, manifest: Manifest) -> None:
        self._database = open_database(folder / DATABASE_FILE, owner=self)
        self._key = BuyerKey(key_path(home).read_bytes())
        self.about = About.model_validate_json(
            self._database.execute("SELECT record FROM about").fetchone()[0]
        )
        if self.about.key_fingerprint != self._key.fingerprint:
            raise CounterhandError(f"{key_path(home)} is not its key. Import the orders again.")

    def orders_of(self, email: str, limit: int) -> tuple[list[ShopperOrder], int]:
        """Return the newest orders, and how many there are in all."""
        query = "SELECT record, count(*) OVER () FROM orders WHERE buyer = ? ORDER BY rowid DESC LIMIT ?"
        rows = self._database.execute(query, [self._key.hash_of_email(email), limit]).fetchall()
        return [ShopperOrder.model_validate_json(record) for record, _ in rows], rows[0][1] if rows else 0
