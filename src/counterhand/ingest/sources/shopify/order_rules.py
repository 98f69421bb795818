"""Rules for orders that Shopify's exports and its API share. Its keywords are given in lower case."""

import re

from counterhand.core.text import lookup_key
from counterhand.ingest.formats.cells import as_id
from counterhand.ingest.orders.model import PaymentState
from counterhand.ingest.orders.payment_steps import AUTHORIZATION, CHANGE, VOID

OUTLET = "shopify"
PAYMENT_STATES: dict[str, PaymentState] = {
    "paid": "paid",
    "partially_paid": "partly_paid",
    "partially_refunded": "refunded",
    "refunded": "refunded",
    **dict.fromkeys(("pending", "authorized", "voided", "expired", "unpaid", "due"), "unpaid"),
}
# By a transaction's kind and status.
PAYMENT_STATUSES = {
    **{(kind, "success"): "succeeded" for kind in ("sale", "capture")},
    **{
        (kind, status): "failed"
        for kind in ("sale", "capture", "authorization")
        for status in ("failure", "error")
    },
    ("refund", "success"): "refunded",
    ("refund", "pending"): "refund_pending",
    ("change", "success"): CHANGE,
    **{(kind, "success"): AUTHORIZATION for kind in ("authorization", "emv_authorization")},
    ("void", "success"): VOID,
}
_PAID = ("paid", "partially_refunded")
_TIP_NAMES = (
    *("tip", "tips", "trinkgeld", "pourboire", "propina", "mancia", "fooi", "gorjeta", "dricks"),
    *("drikkepenge", "tippi", "napiwek", "spropitné", "bahşiş", "チップ", "小费", "小費", "팁"),
)


def shopify_status(financial: str, fulfillment: str, *, is_cancelled: bool) -> str:
    if is_cancelled:
        return "cancelled"
    if financial == "refunded":
        return "refunded"
    if fulfillment == "fulfilled":
        return "shipped"
    return "paid" if financial in _PAID else "new"


def is_tip(name: str, sku: str, *, is_shipped: bool) -> bool:
    """Shopify adds a tip as a line named in the checkout's language, with no SKU and nothing to ship."""
    return not sku and not is_shipped and lookup_key(name) in _TIP_NAMES


def whole_id(cell: str) -> str | None:
    """Return an order's ID at Shopify, unless a spreadsheet has made it 5.37518E+12 or 5375180000000."""
    return as_id(cell) if as_id(cell).isdecimal() and not as_id(cell).endswith("00000") else None


def phone_digits(phone: str) -> str:
    """A buyer with no email address is known by these."""
    return re.sub(r"\D", "", phone)


def product_name(line_name: str) -> str:
    """A line is named "Product - Variant". Blank if it names no variant."""
    return line_name.rpartition(" - ")[0]
