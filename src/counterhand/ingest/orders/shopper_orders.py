"""What a buyer may be told of their own order."""

import re
from datetime import UTC
from decimal import Decimal
from typing import cast, get_args

from counterhand.core.money import round_to_currency
from counterhand.ingest.orders.model import Item, Order, Shipment
from counterhand.ingest.orders.records import Part
from counterhand.ingest.orders.staging import NO_STATUSES
from counterhand.ingest.orders.totals import totals_of
from counterhand.snapshots.order_status.storage import OrderedItem, Parcel, ParcelStatus, ShopperOrder

_MAX_ITEMS = 50
_MAX_PARCELS = 20
_OTHER_WORDS: dict[str, ParcelStatus] = {
    "shipped": "in_transit",
    "sent": "in_transit",
    "dispatched": "in_transit",
    "carrier_picked_up": "in_transit",
    "label_printed": "label_created",
    "label_purchased": "label_created",
    "attempted_delivery": "delivery_failed",
    "failure": "delivery_failed",
    "failed": "delivery_failed",
}


def shopper_order(order: Order, part: Part) -> ShopperOrder | None:
    """Return what a buyer may see of the order, or None if it has no date, and so is not recent."""
    if not order.created_at:
        return None
    totals = totals_of(order, part.coverage)
    # Some shops add a row for each scan, so only a parcel's latest counts.
    parcels = {shipment.parcel: shipment for shipment in order.shipments}.values()
    return ShopperOrder(
        id=order.id,
        # For the owner's sums such an order counts as paid, which would tell its buyer that it has not left.
        status="unknown" if NO_STATUSES in part.gaps else order.status,
        status_as_of=part.as_of(order).astimezone(UTC),
        partly_shipped=order.is_partly_shipped,
        created_at=order.created_at.astimezone(UTC),
        shipped_at=order.shipped_at and order.shipped_at.astimezone(UTC),
        delivered_at=order.delivered_at and order.delivered_at.astimezone(UTC),
        total=_money(totals.total, order.currency),
        refunded=_money(totals.refunded or None, order.currency),
        currency=order.currency,
        items=[_item(item) for item in order.items if not item.is_tip and item.removed != item.quantity][
            :_MAX_ITEMS
        ],
        shipments=list(map(_parcel, parcels))[:_MAX_PARCELS],
    )


def _money(amount: Decimal | None, currency: str) -> str | None:
    return None if amount is None else f"{round_to_currency(amount, currency):f}"


def _item(item: Item) -> OrderedItem:
    product, count = item.product, item.quantity
    quantity = None if count is None else float(count) if count % 1 else int(count)
    return OrderedItem(
        name=product.name or product.sku, sku=product.sku or None, quantity=quantity, unit=product.unit
    )


def _parcel(shipment: Shipment) -> Parcel:
    """A carrier's own words may name who signed for a parcel, or where, so only known statuses pass."""
    word = re.sub("[ -]", "_", shipment.status.lower())
    status = cast(ParcelStatus, word) if word in get_args(ParcelStatus) else _OTHER_WORDS.get(word, "unknown")
    return Parcel(
        carrier=shipment.carrier or None,
        tracking_number=shipment.tracking_number or None,
        status=status,
        updated_at=shipment.updated_at and shipment.updated_at.astimezone(UTC),
    )
