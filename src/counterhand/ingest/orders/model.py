"""An order as its source has it. Nothing here names a customer, though free text still may.

The history stores these as JSON, so a field may be added with a default, but never renamed.
They are structs, which are several times quicker than dataclasses to make, encode and decode.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from functools import cached_property
from typing import Literal, Self

from msgspec import Struct, structs

from counterhand.core.periods import day_start
from counterhand.core.text import lookup_key
from counterhand.core.weight import Unit
from counterhand.snapshots.orders.model import OrderStatus, PaymentStatus

REVERSED_STATUSES: tuple[OrderStatus, ...] = ("cancelled", "refunded")
# `refunded` means paid, after which some or all of the money went back.
PaymentState = Literal["unpaid", "partly_paid", "paid", "refunded"]
Unrecorded = Literal["discounts", "shipping", "tax", "tips"]
ZERO = Decimal(0)


class OrderedProduct(Struct, frozen=True, omit_defaults=True):
    sku: str
    name: str = ""
    category: str = ""
    unit: Unit = "pcs"
    price: Decimal | None = None
    stock: Decimal | None = None
    is_active: bool | None = None
    cost: Decimal | None = None
    # The name that it shares with its other sizes and colours. Blank if it stands alone.
    group_name: str = ""
    # Its ID in the source's list of products. Blank if it is not listed.
    listed_id: str = ""
    brand: str = ""
    # True if `stock` is its group's, which all the variants that have this flag sell from.
    shares_stock: bool = False
    is_gift_card: bool = False

    @property
    def is_sold_out(self) -> bool:
        return self.stock is not None and self.stock <= 0

    def is_like(self, other: "OrderedProduct") -> bool:
        """Whether two lines of one order are of the same goods, however they were typed."""
        return lookup_key(self.sku or self.name) == lookup_key(other.sku or other.name)

    def as_on_a_line(self) -> "OrderedProduct":
        """Leave out what changes while the order does not, so that an unchanged order is stored only once."""
        return structs.replace(self, price=None, stock=None, is_active=None, cost=None, shares_stock=False)


class Item(Struct, omit_defaults=True):
    product: OrderedProduct
    quantity: Decimal | None
    unit_price: Decimal | None
    unit_cost: Decimal | None = None
    stated_amount: Decimal | None = None
    is_tip: bool = False
    # The part of the order's discount that the source puts on this line.
    discount: Decimal | None = None
    is_gift_card: bool = False
    # How many of them an edit or an exchange took off the order.
    removed: Decimal = ZERO

    @property
    def is_goods(self) -> bool:
        return not (self.is_tip or self.is_gift_card)


class ReturnedLine(Struct, omit_defaults=True):
    # The index of the order's item.
    item: int
    quantity: Decimal
    # Without tax.
    amount: Decimal


class RefundSplit(Struct, omit_defaults=True):
    """What a refund was for, where the source says. The parts need not add up to it."""

    lines: list[ReturnedLine]
    shipping: Decimal = ZERO
    tax: Decimal = ZERO


class Payment(Struct, omit_defaults=True):
    status: PaymentStatus
    amount: Decimal | None
    fee: Decimal | None = ZERO
    provider: str = ""
    created_at: datetime | None = None
    split: RefundSplit | None = None


class Shipment(Struct, omit_defaults=True):
    carrier: str = ""
    status: str = ""
    updated_at: datetime | None = None
    # Masking removes it, unless shoppers are shown their own orders. It never reaches the orders snapshot.
    tracking_number: str = ""
    # Identifies the rows that shared a tracking number, after that number is removed.
    parcel: int = 0


class Event(Struct, omit_defaults=True):
    type: str
    message: str = ""
    time: datetime | None = None


class StatedPayment(Struct, frozen=True, omit_defaults=True):
    """The source's payment status for an order. It counts as evidence even without payment rows."""

    state: PaymentState
    # The source's field name and raw value, to quote as evidence.
    field_name: str
    word: str


class Order(Struct, omit_defaults=True):
    """An amount is None where it is not known. Payments, shipments and events are oldest first."""

    id: str
    status: OrderStatus
    currency: str
    created_at: datetime | None = None
    paid_at: datetime | None = None
    shipped_at: datetime | None = None
    delivered_at: datetime | None = None
    closed_at: datetime | None = None
    delivery_method: str = ""
    promo_code: str = ""
    delivery_cost: Decimal | None = ZERO
    discount: Decimal | None = ZERO
    tax: Decimal | None = ZERO
    stated_total: Decimal | None = None
    is_total_unreadable: bool = False
    stated_payment: StatedPayment | None = None
    # The refunded sum that the source gives for the whole order.
    stated_refund: Decimal | None = ZERO
    # What the source says that the customer still owes.
    stated_balance: Decimal | None = None
    country: str = ""
    channel: str = ""
    is_partly_shipped: bool = False
    # Whether a discount made delivery cheaper, which `discount` does not show.
    has_delivery_discount: bool = False
    # A keyed hash of the buyer, which tells who came back. None if the source does not say who bought.
    customer: int | None = None
    # The same hash of the buyer's email address, by which they find the order. None if the source has none.
    email_key: int | None = None
    # Whether the platform counts it as a sale. None leaves that to the general rule.
    is_sale: bool | None = None
    items: list[Item] = []
    payments: list[Payment] = []
    shipments: list[Shipment] = []
    events: list[Event] = []
    # Descriptions of this order's values that could not be parsed, such as "its discount".
    unreadable: list[str] = []
    # The platform's own ID, which tells two shops' orders of one number apart. Blank if the source has none.
    platform_id: str = ""
    # An ISO 3166-2 code, such as US-CA.
    region: str = ""
    payment_method: str = ""
    # The payment fees, where the source states them for the whole order. Otherwise the payments have them.
    fees: Decimal | None = None
    # The rows of Shopify's payouts for it, each with an amount, a fee and a time.
    payouts: list[Payment] = []
    # What the items' `removed` units took off the total with no money going back. None if it is not stated.
    stated_removal: Decimal | None = None
    # As a fraction, where the source names just one.
    tax_rate: Decimal | None = None
    # Whether a time is only a day. Such a time has no zone, until `place_days` gives it the shop's.
    has_days: bool = False

    @property
    def payment_state(self) -> PaymentState | None:
        """Return the source's payment status for the order, or None if it states none."""
        return self.stated_payment.state if self.stated_payment else None

    @property
    def is_credit_note(self) -> bool:
        """Whether it sells nothing, and only gives money back."""
        return bool(self.items) and all(map(_is_negative, self.items))

    def payments_that(self, status: PaymentStatus) -> list[Payment]:
        return [payment for payment in self.payments if payment.status == status]

    def sort_by_time(self) -> None:
        if len(self.payments) > 1:
            self.payments.sort(key=time_of)
        if len(self.shipments) > 1:
            self.shipments.sort(key=lambda shipment: _sortable(shipment.updated_at))
        if len(self.events) > 1:
            self.events.sort(key=lambda event: _sortable(event.time))

    def place_days(self, zone: tzinfo) -> Self:
        """Make each day that has no time the start of that day in `zone`."""
        if self.has_days:
            self.created_at, self.paid_at = in_zone(self.created_at, zone), in_zone(self.paid_at, zone)
            self.shipped_at, self.closed_at = in_zone(self.shipped_at, zone), in_zone(self.closed_at, zone)
            self.delivered_at = in_zone(self.delivered_at, zone)
            for payment in self.payments:
                payment.created_at = in_zone(payment.created_at, zone)
            for shipment in self.shipments:
                shipment.updated_at = in_zone(shipment.updated_at, zone)
            for event in self.events:
                event.time = in_zone(event.time, zone)
        return self


def _is_negative(item: Item) -> bool:
    amount = (item.quantity or ZERO) * (item.unit_price or ZERO)
    return (amount if item.stated_amount is None else item.stated_amount) < 0


def time_of(payment: Payment) -> datetime:
    """Return a key by which payments sort oldest first."""
    return _sortable(payment.created_at)


def _sortable(time: datetime | None) -> datetime:
    return in_zone(time, UTC) or datetime.min.replace(tzinfo=UTC)


def in_zone(time: datetime | None, zone: tzinfo) -> datetime | None:
    """Return a day with no time as its first moment in `zone`, and any other time unchanged."""
    return day_start(time.date(), zone) if time and not time.tzinfo else time


@dataclass(frozen=True)
class Coverage:
    """Which data a source records. This decides whether a missing row proves anything."""

    as_of: datetime
    # The column names of each table that has rows.
    columns: Mapping[str, frozenset[str]]
    records_refunds: bool = True
    event_log_days: int | None = None
    # False where a code for free delivery shows as a discount of 0.
    discounts_include_delivery: bool = True
    # True where payments come from a file of their own, which may cover other days than the orders.
    has_separate_payments: bool = False
    # Where they are one file of a folder, the time before which that file has none.
    payments_begin: datetime | None = None
    # How many paid orders that file does not cover. It is known once every order is built.
    uncovered_orders: int = 0
    # The amounts that an order may have had, and that the source has no column for.
    unrecorded: frozenset[Unrecorded] = frozenset()

    def lacks_payments_of(self, order: Order) -> bool:
        """A refund alone does not show that the file goes back to the sale."""
        is_earlier = self.payments_begin and order.created_at and order.created_at < self.payments_begin
        return bool(self.has_separate_payments or is_earlier) and all(
            payment.status in ("refunded", "refund_pending") for payment in order.payments
        )

    def records_refunds_of(self, order: Order) -> bool:
        return self.records_refunds and (self.has("orders", "refunded") or not self.lacks_payments_of(order))

    @cached_property
    def records_payments(self) -> bool:
        return self.has("payments", "amount", "status")

    @cached_property
    def records_fees(self) -> bool:
        return self.has("payments", "fee")

    def has(self, table: str, *columns: str) -> bool:
        return table in self.columns and self.columns[table].issuperset(columns)
