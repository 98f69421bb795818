"""Telling a discount on delivery from one on the goods, where a source adds the two together."""

from decimal import Decimal

from counterhand.ingest.orders.model import ZERO, Order


def apply_subtotal(order: Order, subtotal: Decimal) -> None:
    """`subtotal` is the goods less their discounts. The rest of the order's discount came off delivery."""
    if not order.discount or order.delivery_cost is None or order.stated_total is None:
        return
    goods = tips = ZERO
    for item in order.items:
        if item.quantity is None or item.unit_price is None:
            return
        if item.is_tip:
            tips += item.quantity * item.unit_price
        else:
            goods += item.quantity * item.unit_price
    off_goods = (goods - subtotal).quantize(order.discount)
    if not 0 <= off_goods < order.discount:
        return
    # The total shows whether the stated delivery is already less its discount.
    charged = order.stated_total - subtotal - tips
    order.delivery_cost = min(
        (max(order.delivery_cost - order.discount + off_goods, ZERO), order.delivery_cost),
        key=lambda delivery: min(abs(charged - delivery), abs(charged - delivery - (order.tax or ZERO))),
    )
    order.discount, order.has_delivery_discount = off_goods, True
