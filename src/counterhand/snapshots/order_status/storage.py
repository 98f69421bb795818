"""What the snapshot holds. A field that is not named here is not in its file."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from counterhand.snapshots.manifest import SnapshotKind

ORDER_STATUS = SnapshotKind("order_status", format_version=1, command="counterhand import orders SOURCE")
DATABASE_FILE = "orders.sqlite"
TABLES = """
CREATE TABLE about (record TEXT NOT NULL);
-- `buyer` is a keyed hash of an address, and `record` a `ShopperOrder`.
CREATE TABLE orders (buyer INTEGER NOT NULL, record TEXT NOT NULL);
CREATE INDEX orders_by_buyer ON orders (buyer);
"""

ParcelStatus = Literal[
    "label_created", "in_transit", "out_for_delivery", "ready_for_pickup", "delivered", "delayed",
    "delivery_failed", "returned", "unknown",
]  # fmt: skip


def key_path(home: Path) -> Path:
    """The key is kept apart, so that a copy of the snapshot cannot be tested against an address."""
    return home / "state" / "order_status.key"


class About(BaseModel):
    key_fingerprint: str
    # No earlier order is in the snapshot.
    since: datetime
    # When the newest of the sources was true, at the import.
    as_of: datetime
    # Recent orders that are left out, because nobody could look them up.
    without_address: int


class OrderedItem(BaseModel):
    name: str
    sku: str | None
    quantity: int | float | None
    unit: Literal["pcs", "g"] = Field(description="What `quantity` counts: pieces or grams.")


class Parcel(BaseModel):
    carrier: str | None
    tracking_number: str | None
    status: ParcelStatus
    updated_at: datetime | None


class ShopperOrder(BaseModel):
    id: str = Field(description="The order's number, to quote to the shop.")
    status: Literal["new", "paid", "shipped", "delivered", "cancelled", "refunded", "unknown"] = Field(
        description="new: not yet paid. paid: not yet shipped. shipped: it may have arrived since."
    )
    status_as_of: datetime = Field(description="When this order was last heard of. It may have moved since.")
    partly_shipped: bool
    created_at: datetime
    shipped_at: datetime | None
    delivered_at: datetime | None
    total: str | None = Field(description="A decimal in `currency`, with delivery and tax.")
    refunded: str | None = Field(description="What the shop has sent back, if anything.")
    currency: str
    items: list[OrderedItem] = Field(description="The first 50.")
    shipments: list[Parcel] = Field(
        description="Empty if the shop's data has no tracking, even once shipped."
    )
