"""Etsy's two exports of sales. Sold orders have the totals, and sold items the lines.

Only the columns named here are read. `Variations` is not, because it holds what buyers had engraved.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from counterhand.core.text import lookup_key
from counterhand.ingest.formats.cells import Cell, as_id
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.tables import Table
from counterhand.ingest.orders.export_cells import ExportCells, added, as_staged, less
from counterhand.ingest.orders.export_table import ExportTable
from counterhand.ingest.orders.staging import OrderReader, SourceInfo, Staging
from counterhand.ingest.orders.variants import NOT_ITEMISED

NAME = "Etsy export of sales"

# British shops say Delivery and Posted.
_NAMES = {
    "id": ("Order ID",),
    "created_at": ("Sale Date",),
    "paid_at": ("Date Paid",),
    "shipped_at": ("Date Shipped", "Date Posted", "Date Dispatched"),
    "country": ("Ship Country", "Delivery Country"),
    "currency": ("Currency",),
    "promo_code": ("Coupon Code",),
    "discount": ("Discount Amount",),
    "shipping": ("Shipping", "Delivery", "Order Shipping", "Order Delivery"),
    "shipping_discount": ("Shipping Discount", "Delivery Discount"),
    "tax": ("Sales Tax", "Order Sales Tax"),
    "channel": ("Order Type",),
    "user": ("Buyer User ID",),
    "buyer": ("Buyer", "Full Name"),
    "recipient": ("Full Name", "Ship Name", "Delivery Name"),
    "region": ("Ship State", "Delivery State"),
    "payment_method": ("Payment Method",),
    # Of sold orders.
    "count": ("Number of Items",),
    "goods": ("Order Value",),
    "total": ("Order Total",),
    "adjusted_total": ("Adjusted Order Total",),
    "status": ("Status",),
    "fees": ("Card Processing Fees",),
    # Of sold items.
    "name": ("Item Name",),
    "sku": ("SKU",),
    "quantity": ("Quantity",),
    "price": ("Price",),
    "amount": ("Item Total",),
    "line_id": ("Transaction ID",),
}
_AMOUNTS = ("discount", "shipping", "tax", "goods", "total", "price", "amount")
_TIMES = ("created_at", "paid_at", "shipped_at")
_UNPUBLISHED = ("user", "buyer", "recipient", "country", "region", "status", "line_id")
_COLUMN_NAMES = {
    **{f"orders.{field}": _NAMES[field][0] for field in (*_TIMES, "discount", "tax", "total")},
    "orders.delivery_cost": "Shipping",
    "order_items.quantity": "Quantity",
    "order_items.unit_price": "Price",
    "order_items.amount": "Item Total",
}
_REVERSED = {"canceled": "cancelled", "cancelled": "cancelled", "refunded": "refunded"}

_BOTH_HINT = "For totals and products, import both Etsy's sold orders and its sold items."


class _Entry(NamedTuple):
    export: ExportTable
    parser: ExportCells
    row: Row
    cells: dict[str, str]

    def amount(self, field: str) -> Decimal | None:
        return self.parser.amount(self.row, self.cells[field])


def recognises(table: Table) -> bool:
    return table.has("Sale Date") and table.has("Order ID") and (_has_totals(table) or _has_lines(table))


def _has_totals(table: Table) -> bool:
    return table.has("Order Value") and table.has("Order Total")


def _has_lines(table: Table) -> bool:
    return table.has("Item Total") and table.has("Listing ID", "Order Shipping", "Order Delivery")


def readers(tables: Sequence[tuple[SourceFile, Table]], context: ImportContext) -> Iterator[OrderReader]:
    """Each file is a part. The history joins an order's total and its lines, whenever each is imported."""
    context = replace(context, usual_date_order="month-first")
    hints = [_BOTH_HINT] * (len({_has_totals(table) for _, table in tables}) == 1)
    return (partial(_stage, file, table, hints, context) for file, table in tables)


def _stage(
    file: SourceFile, table: Table, hints: list[str], context: ImportContext, staging: Staging
) -> SourceInfo:
    has_totals, has_inferred_tax = _has_totals(table), False
    for entries in _orders_in(table, context).values():
        order = _shared_fields(entries)
        if has_totals:
            has_inferred_tax |= _add_totals(order, entries[0])
        else:
            _add_sums(order, entries)
        staging.add_row("orders", order)
        for line in [_all_goods(entries[0])] if has_totals else map(_line, entries):
            staging.add_row("order_items", line)
    gaps = {"etsy_no_times": True, "etsy_inferred_tax": has_inferred_tax, "etsy_no_totals": not has_totals}
    return SourceInfo(
        name=file.name,
        format=NAME,
        outlet="etsy",
        data_as_of=file.modified_at,
        context=context,
        zone_warning="",
        records_refunds=False,
        column_names=_COLUMN_NAMES,
        gaps=[gap for gap, holds in gaps.items() if holds],
        item_gaps=["etsy_no_lines"] * has_totals,
        hints=hints,
    )


def _orders_in(table: Table, context: ImportContext) -> dict[str, list[_Entry]]:
    export = ExportTable(table, _NAMES, context.notes)
    export.require("currency", "discount", "shipping", *(() if _has_totals(table) else ("name", "quantity")))
    parser = ExportCells(export, _AMOUNTS, _TIMES, context)
    orders: dict[str, list[_Entry]] = defaultdict(list)
    seen: set[tuple[str, ...]] = set()
    for row, cells in export.rows(context.progress, unpublished=_UNPUBLISHED):
        key = as_id(cells["id"])
        # A spreadsheet may have rounded the IDs of different lines to one.
        line = (
            () if _has_totals(table) else (cells["line_id"] or str(row.number), cells["name"], cells["price"])
        )
        if not key:
            export.fault("Rows with no Order ID, left out", row)
        elif (key, *line) in seen:
            export.fault("Rows that came earlier in the file, left out", row)
        else:
            seen.add((key, *line))
            orders[key].append(_Entry(export, parser, row, cells))
    return orders


def _shared_fields(entries: Sequence[_Entry]) -> dict[str, Cell]:
    export, parser, row, cells = entries[0]
    code = next(filter(None, (entry.cells["promo_code"] for entry in entries)), "")
    # Sold items name the buyer as "Full Name (user)". A guest has no user.
    user = cells["user"] if "user" in export.at else cells["buyer"].rpartition("(")[2].removesuffix(")")
    created_at, shipped_at = parser.time(row, cells["created_at"]), parser.time(row, cells["shipped_at"])
    if shipped_at and shipped_at < created_at:
        export.fault("Orders shipped before their sale, so a spreadsheet may have mixed up the dates", row)
    reversal = _REVERSED.get(lookup_key(cells["status"]))
    order: dict[str, Cell] = {
        "id": cells["id"],
        "platform_id": as_id(cells["id"]),
        "status": reversal or ("shipped" if cells["shipped_at"] else "paid"),
        "created_at": created_at,
        "shipped_at": shipped_at,
        "currency": cells["currency"],
        "country": cells["country"],
        "channel": cells["channel"],
        "promo_code": code,
        "buyer_name": "\n".join((cells["buyer"].partition("(")[0], cells["recipient"])),
        "region": cells["region"],
        "customer_key": user and f"etsy:{user}",
        "has_delivery_discount": any(entry.amount("shipping_discount") for entry in entries),
        "is_sale": True,
    }
    if "paid_at" in export.at:
        order["paid_at"] = parser.time(row, cells["paid_at"])
    if "payment_method" in export.at:
        order["payment_method"] = cells["payment_method"]
    return order


def _add_totals(order: dict[str, Cell], entry: _Entry) -> bool:
    """Return whether the total holds more than its parts. Shipping is already less its discount."""
    goods, discount, shipping, tax = map(entry.amount, ("goods", "discount", "shipping", "tax"))
    total = entry.amount("total") if entry.cells["total"] else None
    beyond = less(added([total, discount]), goods, shipping, tax)
    is_inferred = beyond is not None and beyond > 0
    order |= {
        "discount": as_staged(discount),
        "delivery_cost": as_staged(shipping),
        "tax": as_staged(added([tax, beyond]) if is_inferred else tax),
        "total": entry.cells["total"] and as_staged(total),
        "fees": entry.cells["fees"] and as_staged(entry.amount("fees")),
    }
    # It is 0 on an order that was never adjusted.
    if total and (adjusted := entry.amount("adjusted_total")) and adjusted < total:
        order["refunded"] = as_staged(total - adjusted)
    return is_inferred


def _add_sums(order: dict[str, Cell], lines: Sequence[_Entry]) -> None:
    """An order's own amounts stand on one of its rows."""
    for column, field in (("discount", "discount"), ("delivery_cost", "shipping"), ("tax", "tax")):
        amounts = [entry.amount(field) for entry in lines]
        is_on_every_row = len(set(amounts)) == 1
        order[column] = as_staged(amounts[0] if is_on_every_row else added(amounts))


def _line(entry: _Entry) -> dict[str, Cell]:
    export, _, row, cells = entry
    return {
        "order_id": cells["id"],
        "name": cells["name"] or "Item",
        "sku": export.identifier(row, cells["sku"]),
        "quantity": cells["quantity"],
        "unit_price": cells["price"] and as_staged(entry.amount("price")),
        "amount": cells["amount"] and as_staged(entry.amount("amount")),
    }


def _all_goods(entry: _Entry) -> dict[str, Cell]:
    return {
        "order_id": entry.cells["id"],
        "name": NOT_ITEMISED.name,
        "quantity": entry.cells["count"],
        "amount": as_staged(entry.amount("goods")),
    }
