"""The statuses, causes and labels that an orders snapshot stores."""

from collections.abc import Iterable
from typing import Literal, get_args

# `unknown` is any source status that maps to none of the others.
OrderStatus = Literal["new", "paid", "shipped", "delivered", "cancelled", "refunded", "unknown"]
# `voided` is a payment that was called off before it was settled. It and `refund_pending` are in no sum.
PaymentStatus = Literal["succeeded", "failed", "voided", "refunded", "refund_pending", "unknown"]
Cause = Literal[
    "double_charge",
    "stuck_in_delivery",
    "promo_not_applied",
    "refund_not_arrived",
    "out_of_stock_cancel",
    "payment_failed",
]
DataLabel = Literal["demo", "private"]
STATUSES: tuple[OrderStatus, ...] = get_args(OrderStatus)
# Snapshots store causes by their position here, so a new one goes last.
CAUSES: tuple[Cause, ...] = get_args(Cause)
_NO_PAYMENTS = ("no_payments", "some_payments", "order_is_uncovered", "order_has_no_payment")
# The codes of the data gaps with which an order may have each problem and not show it.
HIDDEN_BY: dict[Cause, tuple[str, ...]] = {
    "double_charge": _NO_PAYMENTS,
    "stuck_in_delivery": ("no_tracking", "parcel_is_undated"),
    "promo_not_applied": ("no_codes", "no_discounts"),
    "refund_not_arrived": ("no_refunds",),
    "out_of_stock_cancel": ("no_stock_counts",),
    "payment_failed": _NO_PAYMENTS,
}
REVENUE_STATUSES: tuple[OrderStatus, ...] = ("paid", "shipped", "delivered")
# The key of the group of orders or lines that have no value to group by.
NONE = "(none)"


def causes_in(bits: int) -> list[Cause]:
    return [cause for position, cause in enumerate(CAUSES) if bits >> position & 1]


def cause_bits(causes: Iterable[Cause]) -> int:
    return sum(1 << CAUSES.index(cause) for cause in causes)


def order_id(written: str) -> str:
    """Strip a leading number sign, so that 1042 and #1042 are the same order."""
    return written.lstrip("#＃№ ")
