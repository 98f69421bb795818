"""What an import hands to the history. The history stores these as JSON, so no field is ever renamed."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import NamedTuple

from msgspec.json import Decoder, encode

from counterhand.ingest.fetch.shop_api import Bookmark
from counterhand.ingest.orders.model import Coverage, Order, OrderedProduct
from counterhand.snapshots.orders.model import DataLabel

ORDER = Decoder(Order)


@dataclass
class SheetVersion:
    """One file of a sheet with no order IDs. A later version of the sheet replaces its days."""

    file_digest: str
    # The time zone in which its days are counted.
    zone: str
    # The sheets that it is a version of, each named by the digest of its first version.
    sheets: list[str] = field(default_factory=list)
    first_day: date = date.max
    last_day: date = date.min


@dataclass
class Part:
    """One file, database or live shop of an import."""

    format: str
    coverage: Coverage
    label: DataLabel = "private"
    # The codes of notices about what it lacks, beyond what `coverage` shows.
    gaps: list[str] = field(default_factory=list)
    # What its lines lack. These gaps end when another part gives an order its lines.
    item_gaps: list[str] = field(default_factory=list)
    # False where the source records what each line cost when it was sold.
    uses_listed_costs: bool = True
    # Whether it was read from the shop's own database or API, where an order may have been edited freely.
    is_shops_own: bool = False
    # The address of a live shop.
    shop: str = ""
    # Set if the live shop shows only the orders of so many days.
    visible_days: int | None = None
    # How far a live shop's changes have been taken in.
    bookmark: Bookmark | None = None
    # Set for a sheet with no order IDs.
    sheet: SheetVersion | None = None
    # True if its copies are no orders, and only add payments to the orders that other parts have.
    is_addendum: bool = False
    # Identifies the key with which its buyers were hashed.
    key_fingerprint: str = ""
    # The history sets these two: the part's own number, and where its events that belong to no order are.
    number: int = 0
    events_list: int | None = None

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


class StoredOrder(NamedTuple):
    """An order's JSON, with what the history looks it up by."""

    key: str
    # When it was created: Unix seconds, or an ISO date if its source gave no time.
    time: int | None
    day: str | None
    # Its ID in a live shop, which may differ from the number that people know it by.
    remote_id: str | None
    record: bytes

    @classmethod
    def of(cls, order: Order, remote_id: str | None = None) -> "StoredOrder":
        created_at = order.created_at
        if created_at and not created_at.tzinfo:
            return cls(order.id, None, created_at.date().isoformat(), remote_id, encode(order))
        return cls(
            order.id, int(created_at.timestamp()) if created_at else None, None, remote_id, encode(order)
        )

    def order(self) -> Order:
        return ORDER.decode(self.record)
