"""An order as rows of the snapshot's tables, without the number that joins them."""

from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from counterhand.core.money import currency_scale
from counterhand.core.text import lookup_key
from counterhand.ingest.orders.model import Coverage, Event, Order
from counterhand.ingest.orders.signals import Signal
from counterhand.ingest.orders.totals import Totals
from counterhand.snapshots.orders.model import cause_bits
from counterhand.snapshots.orders.storage import to_unix_time

Row = tuple[Any, ...]

# The columns of each table, in the order of its rows here.
COLUMNS = {
    "order_rows": """created_at, paid_at, shipped_at, delivered_at, closed_at,
        items_total, discount, delivery_cost, tax, total, removed, refunded,
        revenue, profit, unpaid, outstanding,
        id, own_id, key, outlet, status, delivery_method, carrier, promo_code, currency, items_count,
        causes, gaps, is_partly_shipped, has_days, country, channel, payment_method""",
    "item_rows": "line, goods, quantity, unit_price, amount, cost",
    "payment_rows": "line, status, amount, fee, provider, created_at",
    "shipment_rows": "line, carrier, status, updated_at",
    "signal_rows": "line, cause, evidence, is_likely, to_refund",
    "event_rows": "time, type, message, folded",
}


def order_rows(
    order: Order,
    outlet: str,
    totals: Totals,
    signals: Sequence[Signal],
    gaps: int,
    goods: Mapping[int, int],
    coverage: Coverage,
) -> list[list[Row]]:
    """Return the rows of each table in `COLUMNS`. `goods` has each line's ID, by the `id()` of its item."""
    scale = currency_scale(order.currency)

    times = (order.created_at, order.paid_at, order.shipped_at, order.delivered_at, order.closed_at)
    unrecorded = coverage.unrecorded
    amounts = (
        totals.items_total,
        None if "discounts" in unrecorded else order.discount,
        None if "shipping" in unrecorded else order.delivery_cost,
        None if "tax" in unrecorded else order.tax,
        totals.total, totals.removed, totals.refunded,
        totals.revenue, totals.profit, totals.unpaid, totals.outstanding,
    )  # fmt: skip

    def money(amount: Decimal | None) -> int | None:
        """Return the smallest units of an amount that is already rounded to the currency."""
        return None if amount is None else int(amount * scale)

    own = (
        *[time and int(time.timestamp()) for time in times],
        *[None if amount is None else int(amount * scale) if amount else 0 for amount in amounts],
        order.id,
        order.id,
        lookup_key(order.id),
        outlet,
        order.status,
        order.delivery_method or None,
        (order.shipments[-1].carrier or None) if order.shipments else None,
        order.promo_code or None,
        order.currency,
        len(order.items),
        cause_bits(signal.cause for signal in signals) if signals else 0,
        gaps,
        int(order.is_partly_shipped),
        int(order.has_days),
        order.country or None,
        order.channel or None,
        order.payment_method or None,
    )
    items, payments, shipments = [], [], []
    for at, item in enumerate(order.items):
        quantity, price = count(item.quantity), smallest_units(item.unit_price, scale)
        items.append((at, goods[id(item)], quantity, price, money(totals.lines[at]), money(totals.costs[at])))
    for at, paid in enumerate(order.payments):
        time = to_unix_time(paid.created_at)
        fee = money(paid.fee) if paid.fee or coverage.records_fees else None
        payments.append((at, paid.status, money(paid.amount), fee, paid.provider or None, time))
    for at, sent in enumerate(order.shipments):
        shipments.append((at, sent.carrier or None, sent.status or None, to_unix_time(sent.updated_at)))
    signal_rows = [
        (at, each.cause, each.evidence, each.is_likely, smallest_units(each.to_refund, scale))
        for at, each in enumerate(signals)
    ]
    return [[own], items, payments, shipments, signal_rows, list(map(event_row, order.events))]


def event_row(event: Event) -> Row:
    return to_unix_time(event.time), event.type, event.message, f"{event.type}\n{lookup_key(event.message)}"


def smallest_units(amount: Decimal | None, scale: Decimal | int) -> int | None:
    return None if amount is None else int((amount * scale).to_integral_value(ROUND_HALF_UP))


def count(quantity: Decimal | None) -> float | None:
    return None if quantity is None else float(quantity)
