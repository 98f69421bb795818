"""Parsing staged rows into model objects. An unreadable value is reported, and never guessed."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from typing import get_args

from msgspec.structs import replace

from counterhand.core.buyers import BuyerKey
from counterhand.core.countries import country_code
from counterhand.core.errors import BadValueError, CounterhandError
from counterhand.core.money import is_currency, round_to_currency
from counterhand.core.notices import Notice
from counterhand.core.regions import region_code
from counterhand.core.text import lookup_key, quoted, quoted_cell
from counterhand.core.weight import Unit
from counterhand.ingest.formats.cells import Cell, CellReader, as_flag, as_id, as_text, as_unit
from counterhand.ingest.orders.masking import mask_label
from counterhand.ingest.orders.model import (
    ZERO,
    Event,
    Item,
    Order,
    OrderedProduct,
    Payment,
    Shipment,
    StatedPayment,
    in_zone,
)
from counterhand.ingest.orders.payment_steps import STEPS, apply_change, apply_voids
from counterhand.ingest.orders.staging import REFUND_SPLIT, STAGED, Row, SourceInfo
from counterhand.snapshots.orders.model import STATUSES, OrderStatus, PaymentStatus

# The columns of an order's own amounts, with the fields that they fill.
_ORDER_AMOUNTS = {
    **{name: name for name in ("delivery_cost", "discount", "tax", "fees")},
    "total": "stated_total",
    "refunded": "stated_refund",
    "outstanding": "stated_balance",
    "removed": "stated_removal",
}
_AMOUNTS = {
    "orders": (*_ORDER_AMOUNTS, "subtotal"),
    "order_items": ("unit_price", "unit_cost", "amount", "discount"),
    "payments": ("amount", "fee"),
    "products": ("price", "cost"),
}
_TIMES = {
    "orders": ("created_at", "paid_at", "shipped_at", "delivered_at", "closed_at"),
    "payments": ("created_at",),
    "shipments": ("updated_at",),
    "events": ("time",),
}
_POSSESSIVES = {"orders": "the order's", "order_items": "an item's", "payments": "a payment's"}
_POSSESSIVES |= {"shipments": "a shipment's", "events": "an event's", "products": "a product's"}
_STATUSES: dict[str, OrderStatus] = {s: s for s in STATUSES if s != "unknown"}
_STATUSES["canceled"] = "cancelled"
_PAYMENT_STATUSES: dict[str, PaymentStatus] = {s: s for s in get_args(PaymentStatus) if s != "unknown"}
# Placeholders that exports write for "no promo code".
_NO_CODE = ("-", "—", "0", "none", "null", "n/a", "nan")


class RowParser:
    def __init__(
        self,
        source_info: SourceInfo,
        columns: Mapping[str, frozenset[str]],
        cells_of: Callable[[Collection[tuple[str, str]]], Iterable[Cell]],
        products: dict[str, OrderedProduct],
        buyers: BuyerKey,
    ) -> None:
        """`cells_of` is `Staging.cells`. It is called only for a value that could be read in two ways."""
        self._source_info = source_info
        self._notes = source_info.context.notes
        self._columns = columns
        self._places = {
            (table, column): f"{source_info.name}, {self._name(table, column)}"
            for table, names in STAGED.items()
            for column in names
        }
        self.cells = CellReader(
            lambda: cells_of(_pairs(_AMOUNTS)), lambda: cells_of(_pairs(_TIMES)), source_info.context
        )
        self.products, self._buyers = products, buyers
        self._products_on_lines: dict[Cell, OrderedProduct] = {}

    def add_product(self, row: Row) -> None:
        if not row.key:
            self._notes.count("Products without an ID, left out", quoted(as_text(row.sku or row.name)))
        elif row.key in self.products:
            self._notes.count("Repeats of a product's ID, left out", f"product {quoted(row.key)}")
        else:
            self.products[row.key] = self._product(row)

    def order(self, row: Row) -> Order | None:
        """Return None if the order's currency is not recognised."""
        currency = _normalised(row.currency).upper() or self._source_info.context.currency
        if not currency:
            what = f"order {quoted(row.key)} is"
            raise CounterhandError(
                Notice("no_currency", "set_currency", name=self._source_info.name, what=what)
            )
        if not is_currency(currency):
            self._notes.count("Orders in an unknown currency, left out", _example("order", row, row.currency))
            return None
        order = Order(row.key, _STATUSES.get(_normalised(row.status), "unknown"), currency)
        if order.status == "unknown" and "status" in self._columns["orders"]:
            kind = (
                "Orders with an unknown status, kept as `unknown`. They are sales if paid or shipped, "
                "but no revenue"
            )
            self._notes.count(kind, _example("order", row, row.status))
            order.unreadable.append(f"the order's status {quoted_cell(_label(row.status))}")
        for column in _TIMES["orders"]:
            setattr(order, column, self._time("orders", row, column, order))
        if not order.created_at and "created_at" in self._columns["orders"] and not as_text(row.created_at):
            self._notes.count("Orders with no time, kept but in no range", f"order {quoted(order.id)}")
        order.delivery_method = _label(row.delivery_method)
        order.promo_code = "" if _normalised(row.promo_code) in _NO_CODE else _label(row.promo_code)
        for column, name in _ORDER_AMOUNTS.items():
            if getattr(row, column) is not None:
                # A blank leaves the field's default: 0, or unknown.
                setattr(order, name, self._money("orders", row, column, order, getattr(order, name)))
        if order.discount and order.discount < 0:
            kind = "Orders with a negative discount, which adds to a computed total"
            self._notes.count(kind, _example("order", row, row.discount))
        order.is_total_unreadable = order.stated_total is None and bool(_label(row.total))
        order.country, order.region = _place(row.country, row.region)
        order.channel = _label(row.channel)
        if row.country and not order.country:
            # Not quoted: the country stands among the buyer's other details, and one may have shifted.
            self._notes.count(
                "Countries that are not recognised, kept as unknown", f"order {quoted(order.id)}"
            )
        order.payment_method, order.platform_id = _label(row.payment_method), row.platform_id or ""
        self._hash_buyer(row, order)
        order.is_partly_shipped = bool(row.is_partly_shipped)
        order.has_delivery_discount = bool(row.has_delivery_discount)
        order.tax_rate = Decimal(row.tax_rate) if row.tax_rate else None
        order.is_sale = None if row.is_sale is None else bool(row.is_sale)
        if row.payment_state:
            field_name = self._name("orders", "payment_word").lower()
            order.stated_payment = StatedPayment(row.payment_state, field_name, row.payment_word)
        return order

    def _hash_buyer(self, row: Row, order: Order) -> None:
        if row.customer_key is not None and (key := as_id(row.customer_key)):
            order.customer, order.email_key = self._buyers.hash(key), self._buyers.hash_of_email(key)
        if order.customer is None and row.customer_id is not None:
            order.customer = self._buyers.hash(as_id(row.customer_id))
        if order.email_key is None and row.buyer_email:
            order.email_key = self._buyers.hash_of_email(str(row.buyer_email))

    def payment_time(self, cell: Cell) -> datetime | None:
        """Parse a payment's time apart from its order. An unreadable one is reported later, with that."""
        try:
            return in_zone(self.cells.time_or_day(cell, self._places["payments", "created_at"]), UTC)
        except BadValueError:
            return None

    def item(self, row: Row, order: Order) -> Item:
        item = Item(
            self._product_of(row),
            self._number("order_items", row, "quantity", order),
            self._number("order_items", row, "unit_price", order),
            self._number("order_items", row, "unit_cost", order),
            is_tip=bool(row.is_tip),
            is_gift_card=bool(row.is_gift_card),
        )
        if row.removed:
            item.removed = self._number("order_items", row, "removed", order) or ZERO
        if row.amount is not None or row.discount is not None:
            item.stated_amount = self._money("order_items", row, "amount", order, None)
            item.discount = self._money("order_items", row, "discount", order, None)
        if item.stated_amount is None and (item.quantity is None or item.unit_price is None):
            self._notes.count(
                "Items with no quantity or no price, kept with no amount", f"order {quoted(order.id)}"
            )
        return item

    def payments(self, rows: Sequence[Row], order: Order) -> list[Payment]:
        payments = [self._payment(row, order) for row in rows if row.status not in STEPS]
        if len(payments) < len(rows):
            change, authorizations, voids = (
                [self._payment(replace(row, status="succeeded"), order) for row in rows if row.status == step]
                for step in STEPS
            )
            apply_voids(payments, authorizations, voids)
            for _ in apply_change(payments, change):
                self._notes.count(
                    "Change given with no sale to take it from, left out", f"order {quoted(order.id)}"
                )
        return payments

    def subtotal(self, row: Row, order: Order) -> Decimal | None:
        return self._money("orders", row, "subtotal", order, None)

    def _payment(self, row: Row, order: Order) -> Payment:
        status = _PAYMENT_STATUSES.get(_normalised(row.status), "unknown")
        if status == "unknown" and "status" in self._columns["payments"]:
            kind = "Payments whose status is not succeeded, failed or refunded, kept but in no sum"
            self._notes.count(kind, _example("order", row, row.status))
            order.unreadable.append(f"a payment's status {quoted_cell(_label(row.status))}")
        amount = self._money("payments", row, "amount", order, None)
        if amount is None and not as_text(row.amount) and "amount" in self._columns["payments"]:
            self._notes.count("Payments with no amount, kept as unknown", f"order {quoted(order.id)}")
            order.unreadable.append("a payment's `amount`")
        if amount and amount < 0 and status in ("succeeded", "refunded"):
            # Ledgers record refunds as negative amounts, whatever the row's status.
            status, amount = "refunded", -amount
        fee = None if row.has_unknown_fee else self._money("payments", row, "fee", order, ZERO)
        time = self._time("payments", row, "created_at", order)
        split = REFUND_SPLIT.decode(row.split) if row.split else None
        return Payment(status, amount, fee, _label(row.provider), time, split)

    def shipment(self, row: Row, order: Order) -> Shipment:
        updated_at = self._time("shipments", row, "updated_at", order)
        return Shipment(
            _label(row.carrier),
            _label(row.status),
            updated_at,
            as_id(row.tracking_number),
            row.parcel or 0,
        )

    def event(self, row: Row, order: Order | None) -> Event:
        kind = mask_label(_normalised(row.type))
        return Event(kind, as_text(row.message), self._time("events", row, "time", order))

    def _product(self, row: Row) -> OrderedProduct:
        is_active = None
        try:
            is_active = as_flag(row.is_active) if as_text(row.is_active) else None
        except BadValueError:
            self._unreadable("products", row, "is_active", None)
        return OrderedProduct(
            mask_label(as_id(row.sku) or row.key),
            _label(row.name),
            _label(row.category),
            self._unit("product", row),
            self._number("products", row, "price", None),
            self._number("products", row, "stock", None),
            is_active,
            self._number("products", row, "cost", None),
            _label(row.group_name),
            # Another database's products have the same IDs, and so the SKU is a part of it.
            f"{row.key} {as_id(row.sku)}",
            _label(row.brand),
            bool(row.shares_stock),
        )

    def _product_of(self, row: Row) -> OrderedProduct:
        has_only_an_id = row.name is None and row.sku is None and row.unit is None
        if has_only_an_id and (product := self._products_on_lines.get(row.product_id)):
            return product
        product_id = as_id(row.product_id)
        listed = self.products.get(product_id)
        if listed and has_only_an_id:
            return self._products_on_lines.setdefault(row.product_id, listed.as_on_a_line())
        if not listed and self.products and not (row.name or row.unit):
            kind = "Items whose product is not listed, priced by the piece"
            self._notes.count(kind, _example("order", row, product_id))
        known = listed or OrderedProduct(
            "" if row.name and self.products else mask_label(product_id),
            category=_label(row.category),
            listed_id=as_text(row.remote_id),
        )
        return OrderedProduct(
            mask_label(as_id(row.sku)) or known.sku,
            _label(row.name) or known.name,
            known.category,
            self._unit("order", row) if row.unit else known.unit,
            group_name=_label(row.group_name),
            listed_id=known.listed_id,
            brand=_label(row.brand) or known.brand,
        )

    def _unit(self, of: str, row: Row) -> Unit:
        try:
            return as_unit(row.unit)
        except BadValueError:
            self._notes.count("Units other than pcs and g, priced by the piece", _example(of, row, row.unit))
            return "pcs"

    def _number(self, table: str, row: Row, column: str, order: Order | None) -> Decimal | None:
        if (cell := getattr(row, column)) is None:
            return None
        try:
            return self.cells.number(cell, self._places[table, column], order.currency if order else "")
        except BadValueError:
            self._unreadable(table, row, column, order)
            return None

    def _money(
        self, table: str, row: Row, column: str, order: Order, blank: Decimal | None
    ) -> Decimal | None:
        cell = getattr(row, column)
        if cell is None or (isinstance(cell, str) and not cell.strip()):
            return blank
        number = self._number(table, row, column, order)
        return None if number is None else round_to_currency(number, order.currency)

    def _time(self, table: str, row: Row, column: str, order: Order | None) -> datetime | None:
        if (cell := getattr(row, column)) is None:
            return None
        try:
            time = self.cells.time_or_day(cell, self._places[table, column])
        except BadValueError:
            self._unreadable(table, row, column, order)
            return None
        if not time or time.tzinfo:
            return time
        if not order:
            return in_zone(time, self._source_info.context.zone)
        order.has_days = True
        return time

    def _name(self, table: str, column: str) -> str:
        return self._source_info.column_names.get(f"{table}.{column}", f"{table}.{column}")

    def _unreadable(self, table: str, row: Row, column: str, order: Order | None) -> None:
        example = _example("product" if table == "products" else "order", row, getattr(row, column))
        self._notes.count(
            f"Values of {self._name(table, column)} that cannot be read, kept as unknown", example
        )
        if order:
            order.unreadable.append(f"{_POSSESSIVES[table]} `{column}`")


def _pairs(columns: Mapping[str, tuple[str, ...]]) -> list[tuple[str, str]]:
    return [(table, column) for table, names in columns.items() for column in names]


def _example(noun: str, row: Row, value: Cell) -> str:
    return f"{noun} {quoted(row.key)} ({quoted_cell(as_text(value))})"


@lru_cache(maxsize=4096)
def _normalised(cell: Cell) -> str:
    """Normalise a value: `Partially Refunded` becomes `partially_refunded`."""
    return lookup_key(as_text(cell)).replace(" ", "_")


@lru_cache(maxsize=4096)
def _label(cell: Cell) -> str:
    return mask_label(as_text(cell))


@lru_cache(maxsize=4096)
def _place(country: Cell, region: Cell) -> tuple[str, str]:
    """Return the ISO codes of a country and of a region in it. One that is not recognised is blank."""
    code = country_code(as_text(country)) or ""
    return code, region_code(code, as_text(region)) or ""
