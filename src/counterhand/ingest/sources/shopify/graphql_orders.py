"""An order from the Admin GraphQL API, staged so that it gives the figures that its export gives."""

from decimal import Decimal
from typing import Annotated

import msgspec
from pydantic import BeforeValidator

from counterhand.ingest.formats.cells import Cell
from counterhand.ingest.formats.json_records import Items, JsonObject, Text
from counterhand.ingest.formats.numbers import unambiguous_text
from counterhand.ingest.orders.model import ZERO, RefundSplit, ReturnedLine
from counterhand.ingest.orders.names_and_addresses import mask_name_in_code
from counterhand.ingest.orders.out_of_stock_phrases import OUT_OF_STOCK_REASON
from counterhand.ingest.orders.staging import Staging
from counterhand.ingest.sources.shopify.graphql_records import GraphqlRecord, Money, Nodes
from counterhand.ingest.sources.shopify.order_rules import (
    PAYMENT_STATES,
    PAYMENT_STATUSES,
    is_tip,
    phone_digits,
    product_name,
    shopify_status,
)

COLUMNS = {
    "orders": frozenset(("status", "created_at", "promo_code", "discount", "refunded")),
    "order_items": frozenset(("quantity", "unit_price")),
    "payments": frozenset(("amount", "status")),
    "shipments": frozenset(("updated_at",)),
}
# These come from the shop, so they do not show that the carrier reports on the parcel.
_BEFORE_THE_CARRIER = ("LABEL_PURCHASED", "LABEL_PRINTED", "CONFIRMED")
_WITHOUT_FEES = ("cash", "manual", "gift_card")

_Amount = Annotated[Decimal, BeforeValidator(lambda value: Money.model_validate(value).amount or 0)]


class _Reference(GraphqlRecord):
    id: Text = ""


class _Address(GraphqlRecord):
    country_code_v2: Text = ""
    province_code: Text = ""


class _Shipping(GraphqlRecord):
    title: Text = ""
    original_price_set: _Amount = ZERO
    discounted_price_set: _Amount = ZERO


class _Allocation(GraphqlRecord):
    allocated_amount_set: _Amount


class _Tax(GraphqlRecord):
    rate: Decimal | None = None


class _Line(GraphqlRecord):
    id: Text
    name: Text
    sku: Text = ""
    quantity: int
    requires_shipping: bool = True
    variant: _Reference | None = None
    original_unit_price_set: _Amount
    is_gift_card: bool = False
    # The first leaves out the line's share of a code. The second has all its discounts.
    total_discount_set: _Amount = ZERO
    discount_allocations: Items[_Allocation] = []


class _Fee(GraphqlRecord):
    amount: Money


class _Transaction(GraphqlRecord):
    kind: Text
    status: Text
    gateway: Text = ""
    processed_at: Text = ""
    amount_set: _Amount
    fees: Items[_Fee] = []

    @property
    def outcome(self) -> str | None:
        """None for one that changes nothing, such as a sale that is still pending."""
        return PAYMENT_STATUSES.get((self.kind.lower(), self.status.lower()))


class _RefundLine(GraphqlRecord):
    quantity: int
    line_item: _Reference
    subtotal_set: _Amount
    total_tax_set: _Amount


class _RefundShipping(GraphqlRecord):
    subtotal_amount_set: _Amount
    tax_amount_set: _Amount


class _Refund(GraphqlRecord):
    total_refunded_set: _Amount
    refund_line_items: Nodes[_RefundLine] = []
    refund_shipping_lines: Nodes[_RefundShipping] = []


class _Scan(GraphqlRecord):
    status: Text
    happened_at: Text


class _Tracking(GraphqlRecord):
    company: Text = ""
    number: Text = ""


class _Fulfillment(GraphqlRecord):
    status: Text
    created_at: Text
    delivered_at: Text = ""
    tracking_info: Items[_Tracking] = []
    events: Nodes[_Scan] = []


class _Order(GraphqlRecord):
    # An order that was moved from another shop has its real day here, as in the export's Created at.
    processed_at: Text
    cancelled_at: Text = ""
    cancel_reason: Text = ""
    test: bool = False
    source_name: Text = ""
    currency_code: Text
    taxes_included: bool = False
    display_financial_status: Text = ""
    display_fulfillment_status: Text = ""
    discount_codes: Items[Text] = []
    email: Text = ""
    phone: Text = ""
    customer: _Reference | None = None
    tax_lines: Items[_Tax] = []
    shipping_address: _Address | None = None
    billing_address: _Address | None = None
    total_price_set: _Amount
    total_discounts_set: _Amount = ZERO
    total_tax_set: _Amount = ZERO
    total_refunded_set: _Amount = ZERO
    total_outstanding_set: _Amount = ZERO
    shipping_line: _Shipping | None = None
    line_items: Nodes[_Line]
    transactions: Items[_Transaction] = []
    refunds: Items[_Refund] = []
    fulfillments: Items[_Fulfillment] = []


def stage(record: JsonObject, key: str, staging: Staging) -> None:
    order = _Order.parse(record)
    sent = [each for each in order.fulfillments if each.status == "SUCCESS"]
    worth, units = _removals(order)
    staging.add_row("orders", {"id": key, "removed": unambiguous_text(worth), **_own_fields(order, sent)})
    for at, line in enumerate(order.line_items):
        staging.add_row("order_items", {"order_id": key, "removed": int(units[at]), **_item(line)})
    refunds = list(order.refunds)
    for transaction in (each for each in order.transactions if each.outcome):
        staging.add_row("payments", {"order_id": key, **_payment(transaction, order, refunds)})
    for number, fulfillment in enumerate(sent):
        tracking = ", ".join(each.number for each in fulfillment.tracking_info if each.number)
        parcel = {"parcel": number, "tracking_number": tracking, **_parcel(fulfillment)}
        staging.add_row("shipments", {"order_id": key, **parcel})
    if order.cancel_reason == "INVENTORY":
        event = {"time": order.cancelled_at, "type": "cancelled", "message": OUT_OF_STOCK_REASON}
        staging.add_row("events", {"order_id": key, **event})


def _own_fields(order: _Order, sent: list[_Fulfillment]) -> dict[str, Cell]:
    financial, fulfillment = order.display_financial_status.lower(), order.display_fulfillment_status.lower()
    shipping = order.shipping_line or _Shipping()
    # Shopify counts a discount on delivery among the order's, and here it comes off delivery.
    off_delivery = min(shipping.original_price_set - shipping.discounted_price_set, order.total_discounts_set)
    paid_at = [each.processed_at for each in order.transactions if each.outcome == "succeeded"]
    is_sent = fulfillment == "fulfilled" and bool(sent)
    is_delivered = is_sent and all(each.delivered_at for each in sent)
    addresses = (
        each for each in (order.shipping_address, order.billing_address) if each and each.country_code_v2
    )
    address = next(addresses, _Address())
    amounts = {
        "delivery_cost": shipping.original_price_set - off_delivery,
        "discount": order.total_discounts_set - off_delivery,
        "tax": order.total_tax_set,
        "total": order.total_price_set,
        "refunded": order.total_refunded_set,
        "outstanding": order.total_outstanding_set,
    }
    return {
        **{column: unambiguous_text(amount) for column, amount in amounts.items()},
        "status": shopify_status(financial, fulfillment, is_cancelled=bool(order.cancelled_at)),
        "currency": order.currency_code,
        "created_at": order.processed_at,
        "paid_at": min(paid_at, default=None),
        "shipped_at": max(each.created_at for each in sent) if is_sent else None,
        "delivered_at": max(each.delivered_at for each in sent) if is_delivered else None,
        "closed_at": order.cancelled_at,
        "delivery_method": shipping.title,
        "has_delivery_discount": off_delivery > 0,
        # The buyer's name is not asked for, but their address often holds it.
        "promo_code": mask_name_in_code(", ".join(order.discount_codes), order.email.partition("@")[0]),
        "payment_state": financial and PAYMENT_STATES.get(financial, "unpaid"),
        "payment_word": financial,
        "is_sale": not order.test,
        "is_partly_shipped": fulfillment == "partially_fulfilled" and not order.cancelled_at,
        "country": address.country_code_v2,
        "region": address.province_code,
        "fees": _fees(order),
        "channel": order.source_name,
        "customer_key": order.email or phone_digits(order.phone),
        "customer_id": order.customer.id if order.customer else None,
        "tax_rate": str(order.tax_lines[0].rate or "") if len(order.tax_lines) == 1 else None,
    }


def _fees(order: _Order) -> str | None:
    """Only Shopify Payments states its fees. Another provider's are not known."""
    paid = [each for each in order.transactions if each.outcome == "succeeded"]
    fees = [fee.amount for each in paid for fee in each.fees]
    is_known = paid and all(each.fees or each.gateway in _WITHOUT_FEES for each in paid)
    if not is_known or any(fee.currency_code != order.currency_code for fee in fees):
        return None
    return unambiguous_text(sum((Decimal(fee.amount) for fee in fees), ZERO))


def _removals(order: _Order) -> tuple[Decimal, list[Decimal]]:
    """Return what edits and exchanges took off the total, and how many units each line lost by them.

    Shopify records one as a refund that moved less money than its lines are worth. So it does a restocking
    fee, but there the difference was paid.
    """
    worth, units = ZERO, [ZERO] * len(order.line_items)
    for refund in order.refunds:
        split = _split(refund, order)
        beyond = (
            sum(line.amount for line in split.lines) + split.shipping + split.tax - refund.total_refunded_set
        )
        for line in split.lines if beyond > 0 else ():
            units[line.item] += line.quantity
        worth += max(beyond, ZERO)
    paid = sum(each.amount_set for each in order.transactions if each.outcome == "succeeded")
    never_due = order.total_price_set - paid - max(order.total_outstanding_set, ZERO)
    worth = max(min(worth, never_due), ZERO)
    return worth, units if worth else [ZERO] * len(units)


def _item(line: _Line) -> dict[str, Cell]:
    return {
        "remote_id": line.variant.id if line.variant else None,
        "sku": line.sku,
        "name": line.name or line.sku or "Item",
        "group_name": product_name(line.name),
        "quantity": line.quantity,
        "unit_price": unambiguous_text(line.original_unit_price_set),
        "discount": unambiguous_text(
            sum((each.allocated_amount_set for each in line.discount_allocations), ZERO)
            or line.total_discount_set
        ),
        "is_gift_card": line.is_gift_card,
        "is_tip": is_tip(line.name, line.sku, is_shipped=line.requires_shipping),
    }


def _payment(transaction: _Transaction, order: _Order, refunds: list[_Refund]) -> dict[str, Cell]:
    """A refund is matched to its transaction by the amount, and then taken out of `refunds`."""
    fees = [fee.amount for fee in transaction.fees]
    payment: dict[str, Cell] = {
        "provider": transaction.gateway,
        "status": transaction.outcome,
        "amount": unambiguous_text(transaction.amount_set),
        "fee": unambiguous_text(sum((Decimal(fee.amount) for fee in fees), ZERO)),
        "has_unknown_fee": any(fee.currency_code != order.currency_code for fee in fees),
        "created_at": transaction.processed_at,
    }
    refund = next((each for each in refunds if each.total_refunded_set == transaction.amount_set), None)
    if refund and transaction.outcome == "refunded":
        refunds.remove(refund)
        payment["split"] = msgspec.json.encode(_split(refund, order)).decode()
    return payment


def _split(refund: _Refund, order: _Order) -> RefundSplit:
    items = {line.id: index for index, line in enumerate(order.line_items)}
    split = RefundSplit([])
    for line in (line for line in refund.refund_line_items if line.line_item.id in items):
        amount = line.subtotal_set - line.total_tax_set * order.taxes_included
        split.lines.append(ReturnedLine(items[line.line_item.id], Decimal(line.quantity), amount))
        split.tax += line.total_tax_set
    for shipping in refund.refund_shipping_lines:
        split.shipping += shipping.subtotal_amount_set
        split.tax += shipping.tax_amount_set
    return split


def _parcel(fulfillment: _Fulfillment) -> dict[str, Cell]:
    """A parcel that no carrier reports on has no dated update, and so is never called stuck."""
    carrier = fulfillment.tracking_info[0].company if fulfillment.tracking_info else ""
    if fulfillment.delivered_at:
        return {"carrier": carrier, "status": "delivered", "updated_at": fulfillment.delivered_at}
    scan = next((each for each in fulfillment.events if each.status not in _BEFORE_THE_CARRIER), None)
    return {
        "carrier": carrier,
        "status": scan.status.lower() if scan else "",
        "updated_at": scan.happened_at if scan else None,
    }
