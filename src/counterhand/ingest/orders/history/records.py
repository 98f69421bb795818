"""The records of the history. Their JSON is a stored format, so fields may be added but never renamed."""

import sqlite3
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.json import Decoder, encode

from counterhand.ingest.fetch.shop_api import Bookmark
from counterhand.ingest.orders.model import Coverage, Event, Order, OrderedProduct
from counterhand.snapshots.orders.model import DataLabel
from counterhand.snapshots.orders.storage import to_unix_time


@dataclass
class Part:
    """One file, database or live shop that orders came from."""

    format: str
    coverage: Coverage
    label: DataLabel = "private"
    # What it lacks, beyond what `coverage` shows.
    gaps: list[str] = field(default_factory=list)
    # False where the source records what each line cost when it was sold.
    uses_listed_costs: bool = True
    # The address of a live shop.
    shop: str = ""
    # Set if the live shop shows only the orders of so many days.
    visible_days: int | None = None
    # How far a live shop's changes have been taken in.
    bookmark: Bookmark | None = None

    def as_of(self, order: Order) -> datetime:
        """When the order was last known to be true."""
        if self.visible_days and order.created_at:
            return min(self.coverage.as_of, order.created_at + timedelta(days=self.visible_days))
        return self.coverage.as_of


@dataclass
class ProductList:
    products: list[OrderedProduct]
    # Of their prices and costs.
    currency: str
    as_of: datetime
    # The columns of `products` that the source has.
    columns: frozenset[str]
    # The address of the live shop that it came from.
    shop: str = ""


ORDER = Decoder(Order)
EVENT = Decoder(Event)
PART = Decoder(Part)
PRODUCT_LIST = Decoder(ProductList)


class StoredOrder(NamedTuple):
    key: str
    created_at: int | None
    # Its ID in a live shop, which may differ from the number that people know it by.
    remote_id: str | None
    record: bytes

    @classmethod
    def of(cls, order: Order, remote_id: str | None = None) -> "StoredOrder":
        return cls(order.id, to_unix_time(order.created_at), remote_id, encode(order))

    def order(self) -> Order:
        return ORDER.decode(self.record)


def read_parts(history: sqlite3.Connection) -> dict[int, Part]:
    rows = history.execute("SELECT id, record FROM parts")
    return {number: PART.decode(record) for number, record in rows}
