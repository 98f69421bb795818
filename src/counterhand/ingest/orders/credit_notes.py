"""A later row or file that only gives money back on an order is a refund of that order."""

from counterhand.ingest.orders.model import ZERO, Order, Payment, RefundSplit, ReturnedLine
from counterhand.ingest.orders.totals import line_amount


def as_refund(note: Order, sale: Order) -> Payment:
    """`note` is a credit note with the ID of `sale`."""
    split = RefundSplit([], abs(note.delivery_cost or ZERO), abs(note.tax or ZERO))
    refund = split.shipping + split.tax - abs(note.discount or ZERO)
    for item in note.items:
        amount = line_amount(item.quantity, item.unit_price, item.product.unit, note.currency)
        refund += (amount := abs(item.stated_amount or amount or ZERO))
        places = (at for at, sold in enumerate(sale.items) if sold.product.is_like(item.product))
        if (at := next(places, None)) is not None:
            # A negative price with no negative quantity gives money back, and brings no goods back.
            split.lines.append(ReturnedLine(at, max(-(item.quantity or ZERO), ZERO), amount))
    return Payment("refunded", abs(note.stated_total or refund), created_at=note.created_at, split=split)
