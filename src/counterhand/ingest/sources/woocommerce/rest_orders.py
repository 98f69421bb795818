"""An order from the REST API, staged by the rules that `mapping.toml` has for the shop's database."""

from decimal import Decimal
from typing import Annotated, Any

import msgspec
from pydantic import BeforeValidator

from counterhand.ingest.formats.cells import Cell
from counterhand.ingest.formats.json_records import JsonObject, JsonRecord, Objects, Text
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.formats.numbers import unambiguous_text
from counterhand.ingest.orders.model import ZERO, RefundSplit, ReturnedLine
from counterhand.ingest.orders.names_and_addresses import mask_name_in_code
from counterhand.ingest.orders.staging import Staging

# Lists come whole, since asking for a field of their items drops them.
ORDER_FIELDS = (
    "id,number,status,currency,created_via,payment_method,date_created_gmt,date_modified_gmt,date_paid_gmt,"
    "date_completed_gmt,discount_total,shipping_total,total_tax,total,billing.email,billing.country,"
    "billing.state,shipping.country,shipping.state,line_items,fee_lines,shipping_lines,coupon_lines,refunds"
)
REFUND_FIELDS = "id,date_created_gmt,line_items,fee_lines,shipping_lines"
COLUMNS = {
    "orders": frozenset(("status", "created_at", "promo_code", "discount")),
    "order_items": frozenset(("quantity", "amount")),
    "payments": frozenset(("amount", "status")),
}
# `completed` means that the shop has sent the order, not that it arrived.
_STATUSES = {
    "pending": "new",
    "on-hold": "new",
    "processing": "paid",
    "completed": "shipped",
    "failed": "cancelled",
}
_NOT_ORDERS = ("checkout-draft", "auto-draft", "draft", "trash")

_Amount = Annotated[Decimal, BeforeValidator(lambda value: value or 0)]
# The `_gmt` times have no Z.
_Time = Annotated[str | None, BeforeValidator(lambda value: f"{value}Z" if value else None)]


class _Address(JsonRecord):
    email: Text = ""
    country: Text = ""
    state: Text = ""


class _Cost(JsonRecord):
    value: _Amount = ZERO


class _Meta(JsonRecord):
    key: Text = ""
    value: Any = None


class _Line(JsonRecord):
    """A product, a fee or a way of shipping. In a refund, its amounts are negative."""

    id: Text = ""
    name: Text = ""
    method_title: Text = ""
    product_id: int | None = None
    variation_id: int | None = None
    quantity: Decimal = Decimal(1)
    subtotal: _Amount | None = None
    total: _Amount = ZERO
    total_tax: _Amount = ZERO
    cost_of_goods_sold: _Cost | None = None
    meta_data: Objects[_Meta] = []


class _Coupon(JsonRecord):
    code: Text = ""
    free_shipping: bool | None = None


class _Refund(JsonRecord):
    total: _Amount
    date_created_gmt: _Time = None
    line_items: Objects[_Line] = []
    fee_lines: Objects[_Line] = []
    shipping_lines: Objects[_Line] = []


class _Order(JsonRecord):
    status: Text
    currency: Text
    created_via: Text = ""
    payment_method: Text = ""
    date_created_gmt: _Time
    date_paid_gmt: _Time = None
    date_completed_gmt: _Time = None
    discount_total: _Amount = ZERO
    shipping_total: _Amount = ZERO
    total_tax: _Amount = ZERO
    total: _Amount
    billing: _Address = _Address()
    shipping: _Address = _Address()
    line_items: Objects[_Line] = []
    fee_lines: Objects[_Line] = []
    shipping_lines: Objects[_Line] = []
    coupon_lines: Objects[_Coupon] = []
    refunds: Objects[_Refund] = []


def stage(record: JsonObject, key: str, staging: Staging) -> None:
    """A draft is not staged."""
    if record.get("status") in _NOT_ORDERS:
        return
    order = _Order.parse(record)
    staging.add_row("orders", {"id": key, **_own_fields(order)})
    lines = [*order.line_items, *order.fee_lines]
    for line in lines:
        staging.add_row("order_items", {"order_id": key, **_item(line)})
    of_order: dict[str, Cell] = {"order_id": key, "provider": order.payment_method}
    # WooCommerce keeps no list of payments: an order has the time when it was paid.
    if order.date_paid_gmt or order.status == "failed":
        status, amount = "succeeded" if order.date_paid_gmt else "failed", unambiguous_text(order.total)
        staging.add_row(
            "payments", of_order | {"status": status, "amount": amount, "created_at": order.date_paid_gmt}
        )
    for refund in order.refunds:
        refunded: dict[str, Cell] = {
            "status": "refunded",
            "amount": unambiguous_text(abs(refund.total)),
            "created_at": refund.date_created_gmt,
            "split": msgspec.json.encode(_split(refund, lines)).decode(),
        }
        staging.add_row("payments", of_order | refunded)


def _own_fields(order: _Order) -> dict[str, Cell]:
    codes = ", ".join(coupon.code for coupon in order.coupon_lines)
    return {
        "status": _STATUSES.get(order.status, order.status),
        "currency": order.currency,
        "created_at": order.date_created_gmt,
        "paid_at": order.date_paid_gmt,
        "shipped_at": order.date_completed_gmt,
        "delivery_method": min((plain_line(line.method_title) for line in order.shipping_lines), default=""),
        "delivery_cost": unambiguous_text(order.shipping_total),
        # The buyer's name is not asked for, but their address often holds it.
        "promo_code": mask_name_in_code(codes, order.billing.email.partition("@")[0]),
        "has_delivery_discount": any(coupon.free_shipping for coupon in order.coupon_lines),
        "discount": unambiguous_text(order.discount_total),
        "tax": unambiguous_text(order.total_tax),
        "total": unambiguous_text(order.total),
        "country": order.shipping.country or order.billing.country,
        "region": (order.shipping if order.shipping.country else order.billing).state,
        "payment_method": order.payment_method,
        "channel": order.created_via,
        "customer_key": order.billing.email,
    }


def _item(line: _Line) -> dict[str, Cell]:
    """A fee is a line that costs the shop nothing. A product's cost of 0 is one that was never set."""
    amount = line.total if line.subtotal is None else line.subtotal
    cost = (line.cost_of_goods_sold and line.cost_of_goods_sold.value) or None

    def each(whole: Decimal | None) -> str | None:
        return (
            unambiguous_text(round(whole / line.quantity, 6)) if whole is not None and line.quantity else None
        )

    return {
        "remote_id": line.variation_id or line.product_id or None,
        "name": plain_line(line.name) or "Item",
        "quantity": unambiguous_text(line.quantity),
        "amount": unambiguous_text(amount),
        "discount": unambiguous_text(amount - line.total),
        "unit_price": each(amount),
        "unit_cost": each(ZERO if line.subtotal is None else cost),
    }


def _split(refund: _Refund, sold: list[_Line]) -> RefundSplit:
    items = {line.id: index for index, line in enumerate(sold)}
    split = RefundSplit([], shipping=-sum((line.total for line in refund.shipping_lines), ZERO))
    for line in (*refund.line_items, *refund.fee_lines, *refund.shipping_lines):
        split.tax -= line.total_tax
        refunded = next((str(meta.value) for meta in line.meta_data if meta.key == "_refunded_item_id"), "")
        if refunded in items:
            split.lines.append(ReturnedLine(items[refunded], abs(line.quantity), -line.total))
    return split
