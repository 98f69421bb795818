"""An order as rows of the snapshot's tables. They depend on no other order, so any process can make them.

Where a table holds an ID that orders share, these rows start with the value itself. The writer replaces it.
"""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from counterhand.core.money import currency_digits
from counterhand.core.text import lookup_key
from counterhand.ingest.orders.model import Event, Item, Order
from counterhand.ingest.orders.shared_values import Goods
from counterhand.ingest.orders.signals import Signal
from counterhand.ingest.orders.totals import Totals
from counterhand.snapshots.orders.analytics.tallies import cause_bits
from counterhand.snapshots.orders.storage import to_unix_time

Row = tuple[Any, ...]
Tables = dict[str, list[Row]]

# The columns of each table, in the order of its rows here.
COLUMNS = {
    "order_rows": """gaps, id, key, status, created_at, paid_at, shipped_at, delivered_at, closed_at,
        delivery_method, carrier, promo_code, currency, items_count, items_total, discount, delivery_cost,
        tax, total, refunded, revenue, profit, unpaid, outstanding, causes, is_partly_shipped, country,
        channel""",
    "item_rows": "goods, line, quantity, unit_price, amount, cost",
    "payment_rows": "line, status, amount, fee, provider, created_at",
    "shipment_rows": "line, carrier, status, updated_at",
    "signal_rows": "line, cause, evidence, is_likely",
    "event_rows": "time, type, message, folded",
}


def order_rows(order: Order, totals: Totals, signals: Sequence[Signal], gaps: Sequence[str]) -> Tables:
    scale = 10 ** currency_digits(order.currency)

    def money(*amounts: Decimal | None) -> list[int | None]:
        """For amounts that are already rounded to the currency."""
        return [None if amount is None else int(amount * scale) for amount in amounts]

    times = (order.created_at, order.paid_at, order.shipped_at, order.delivered_at, order.closed_at)
    own = (
        *(tuple(gaps), order.id, lookup_key(order.id), str(order.status), *map(to_unix_time, times)),
        order.delivery_method or None,
        (order.shipments[-1].carrier or None) if order.shipments else None,
        *(order.promo_code or None, order.currency, len(order.items)),
        *money(totals.items_total, order.discount, order.delivery_cost, order.tax, totals.total),
        *money(totals.refunded, totals.revenue, totals.profit, totals.unpaid, totals.outstanding),
        cause_bits(signal.cause for signal in signals) if signals else 0,
        *(int(order.is_partly_shipped), order.country or None, order.channel or None),
    )
    lines = enumerate(zip(order.items, totals.lines, totals.costs, strict=True))
    return {
        "order_rows": [own],
        "item_rows": [
            (
                _goods(item),
                at,
                count(item.quantity),
                smallest_units(item.unit_price, scale),
                *money(amount, cost),
            )
            for at, (item, amount, cost) in lines
        ],
        "payment_rows": [
            (
                at,
                each.status,
                *money(each.amount, each.fee),
                each.provider or None,
                to_unix_time(each.created_at),
            )
            for at, each in enumerate(order.payments)
        ],
        "shipment_rows": [
            (at, each.carrier or None, each.status or None, to_unix_time(each.updated_at))
            for at, each in enumerate(order.shipments)
        ],
        "signal_rows": [(at, *signal) for at, signal in enumerate(signals)],
        "event_rows": list(map(event_row, order.events)),
    }


def event_row(event: Event) -> Row:
    return to_unix_time(event.time), event.type, event.message, f"{event.type}\n{lookup_key(event.message)}"


def smallest_units(amount: Decimal | None, scale: int) -> int | None:
    return None if amount is None else int((amount * scale).to_integral_value(ROUND_HALF_UP))


def count(quantity: Decimal | None) -> float | None:
    return None if quantity is None else float(quantity)


def _goods(item: Item) -> Goods:
    product = item.product
    key = "" if item.is_tip else product.sku or product.name
    return key, product.sku, product.name, product.category, product.unit
