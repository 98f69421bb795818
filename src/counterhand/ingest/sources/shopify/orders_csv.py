"""Shopify's orders export: one row per line item, with the order's own fields on its first row.

Only the columns named here are read. A buyer's name is read to mask it, and their email or phone to tell
repeat orders. Only a keyed hash of the email or phone is stored.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import partial

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import lookup_key, quoted
from counterhand.ingest.formats.cells import Cell
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.dates import looks_like_a_date
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.flags import FLAGS
from counterhand.ingest.formats.numbers import is_amount, without_minus
from counterhand.ingest.formats.tables import Table
from counterhand.ingest.orders.export_table import ExportTable
from counterhand.ingest.orders.gift_cards import mentions_gift_card
from counterhand.ingest.orders.staging import OrderReader, SourceInfo, Staging, assumed_zone_warning
from counterhand.ingest.platform import Role, Tables
from counterhand.ingest.sources.shopify.order_rows import (
    UNQUOTED_COLUMNS,
    OrderRows,
    has_order_fields,
    key_of,
    line_of,
)
from counterhand.ingest.sources.shopify.order_rules import (
    OUTLET,
    PAYMENT_STATES,
    is_tip,
    phone_digits,
    product_name,
    shopify_status,
    whole_id,
)
from counterhand.ingest.sources.shopify.payouts_csv import stage_payouts
from counterhand.ingest.sources.shopify.transactions_csv import ExportedOrder, Transactions

NAME = "Shopify orders export"

_ORDER = {
    "id": ("Name",),
    "created_at": ("Created at",),
    "paid_at": ("Paid at",),
    "shipped_at": ("Fulfilled at",),
    "closed_at": ("Cancelled at", "Canceled at"),
    "delivery_method": ("Shipping Method",),
    "delivery_cost": ("Shipping",),
    "promo_code": ("Discount Code",),
    # This already includes line discounts.
    "discount": ("Discount Amount",),
    "subtotal": ("Subtotal",),
    "tax": ("Taxes",),
    "total": ("Total",),
    "currency": ("Currency",),
    "refunded": ("Refunded Amount",),
    "outstanding": ("Outstanding Balance",),
}
_NAMES = _ORDER | {
    "financial_status": ("Financial Status",),
    "fulfillment": ("Fulfillment Status",),
    "shopify_id": ("Id",),
    "source": ("Source",),
    "gateway": ("Payment Method",),
    "vendor": ("Vendor",),
    **{field: (f"Lineitem {field}",) for field in ("quantity", "name", "price", "sku", "requires shipping")},
    "taxable": ("Lineitem taxable",),
    "line_status": ("Lineitem fulfillment status",),
    **{field: (header,) for field, header in UNQUOTED_COLUMNS.items()},
}
_COLUMN_NAMES = {f"orders.{field}": names[0] for field, names in _ORDER.items()} | {
    "orders.payment_word": "Financial Status",
    "order_items.quantity": "Lineitem quantity",
    "order_items.unit_price": "Lineitem price",
}
_FULFILLMENT = ("fulfilled", "unfulfilled", "partial", "restocked", "pending", "not_eligible", "")
_LOOKS_LIKE_A_TIME = re.compile(
    r"(?:[A-Za-z]{3,9}[ ,]+){0,2}\d{1,4}[-./ ,]+\w{1,9}[-./ ,]+\d[\d\W]*(?:[TAPMZ][\d\W]*)*"
)
_FIRST_FILLED = {
    "country": ("shipping_country", "billing_country"),
    "channel": ("source",),
    "payment_method": ("gateway",),
    "customer_key": ("email", "phone"),
}
# A tax is named like "DE MwSt 19%".
_PERCENT = re.compile(r"(?<![\d.,])([0-9]{1,2}(?:[.,][0-9]{1,4})?) ?%")
# Replaces a cell that may have shifted from a column with personal details.
_WITHHELD = "(not shown)"


def readers(tables: Tables, context: ImportContext, has_orders: bool) -> Iterator[OrderReader]:
    """Yield a reader for each file of orders, and then for what only adds to orders."""
    orders, transactions = tables["orders"], [file for file, _ in tables["transactions"]]
    if not orders and not has_orders:
        role: Role = "transactions" if transactions else "payouts"
        name, kind = tables[role][0][0].name, f"a Shopify {role} export"
        raise CounterhandError(Notice("orders_are_missing", "pass_with_orders", name=name, format=kind))
    payments = (
        Transactions([table for _, table in tables["transactions"]], context.notes) if transactions else None
    )
    hints: list[str] = [] if transactions else [Notice("no_shopify_transactions")]

    def stage(file: SourceFile, table: Table, staging: Staging) -> SourceInfo:
        export = ExportTable(table, _NAMES, context.notes)
        export.require("id", "financial_status", "fulfillment", "created_at", "closed_at", "total")
        rows = OrderRows(export)
        staged = _stage_orders(export, rows.read(context.progress), staging)
        if staged and not any(order.financial_status for order in staged.values()):
            raise CounterhandError(
                f"No order in {file.name} has a Financial Status, so it looks like an export of "
                "abandoned checkouts. Export from Orders."
            )
        if payments:
            payments.stage(staged, rows.repeated, staging)
        return SourceInfo(
            name=file.name,
            format=NAME,
            outlet=OUTLET,
            data_as_of=min(each.modified_at for each in (file, *transactions[-1:])),
            context=context,
            zone_warning=assumed_zone_warning(context),
            column_names=_COLUMN_NAMES,
            records_refunds="refunded" in export.at or bool(transactions),
            discounts_include_delivery=False,
            has_separate_payments=bool(transactions),
            other_files=[each.name for each in transactions],
            hints=hints,
        )

    yield from (partial(stage, file, table) for file, table in orders)
    if payments and payments.has_others:
        yield partial(payments.stage_others, transactions[-1], context)
    yield from (partial(stage_payouts, file, table, context) for file, table in tables["payouts"])


def _stage_orders(
    export: ExportTable,
    rows: Iterable[tuple[Row, dict[str, str]]],
    staging: Staging,
) -> dict[str, ExportedOrder]:
    columns = [field for field in _ORDER if field in export.at]
    orders: dict[str, ExportedOrder] = {}
    # The orders that are paid and wholly fulfilled. A line that is still pending there was removed.
    completed: set[str] = set()
    for row, cells in rows:
        if has_order_fields(cells) and (key := key_of(cells)) not in orders:
            status = _checked_status(export, row, cells)
            cells["phone"] = phone_digits(cells["phone"])
            financial = _normalised(cells["financial_status"])
            staged: dict[str, Cell] = {field: cells[field] for field in columns}
            staged |= {
                "status": status,
                "payment_state": financial and PAYMENT_STATES.get(financial, "unpaid"),
                "payment_word": financial and _shown(cells["financial_status"]),
                "platform_id": whole_id(cells["shopify_id"]),
                "buyer_name": f"{cells['billing_name']}\n{cells['shipping_name']}",
            }
            staged |= _for_sales(export, cells)
            staging.add_row("orders", staged)
            if status == "shipped" and financial in ("paid", "partially_refunded"):
                completed.add(key)
            orders[key] = ExportedOrder(
                cells["shopify_id"], cells["currency"].upper(), cells["financial_status"]
            )
        if any(line_of(cells)):
            is_removed = _normalised(cells["line_status"]) == "pending" and key_of(cells) in completed
            staging.add_row("order_items", _line(export, row, cells, is_removed=is_removed))
    return orders


def _for_sales(export: ExportTable, cells: Mapping[str, str]) -> dict[str, Cell]:
    """Shopify's reports count every order but tests, which the export shows only by their gateway."""
    facts: dict[str, Cell] = {
        "is_sale": "bogus" not in cells["gateway"].lower(),
        "is_partly_shipped": _normalised(cells["fulfillment"]) == "partial" and not cells["closed_at"],
    }
    for name, fields in _FIRST_FILLED.items():
        if any(field in export.at for field in fields):
            facts[name] = next(filter(None, map(cells.get, fields)), "")
    if not cells["second_tax"] and (percent := _PERCENT.search(cells["first_tax"])):
        facts["tax_rate"] = str(Decimal(percent[1].replace(",", ".")) / 100)
    facts["region"] = cells["shipping_province" if cells["shipping_country"] else "billing_province"]
    return facts


def _line(export: ExportTable, row: Row, cells: dict[str, str], *, is_removed: bool) -> dict[str, Cell]:
    sku, name = export.identifier(row, cells["sku"]), cells["name"]
    is_shipped, is_taxed = (
        bool(FLAGS.get(lookup_key(cells[each]))) for each in ("requires shipping", "taxable")
    )
    tip = is_tip(name, cells["sku"], is_shipped=is_shipped)
    # The export has no flag for a gift card, but one is neither shipped nor taxed.
    is_gift_card = not (is_shipped or is_taxed) and mentions_gift_card(name)
    return {
        "order_id": cells["id"],
        "quantity": cells["quantity"],
        "unit_price": cells["price"],
        "sku": sku,
        "name": cells["name"] or sku or "Item",
        "is_tip": tip,
        "is_gift_card": is_gift_card,
        "removed": cells["quantity"] if is_removed and not (tip or is_gift_card) else None,
        "discount": cells["line_discount"] if is_amount(cells["line_discount"]) else None,
        "group_name": product_name(cells["name"]),
        "brand": cells["vendor"],
    }


def _checked_status(export: ExportTable, row: Row, cells: dict[str, str]) -> str:
    """Return the order's status, and redact unreadable values in the columns near personal data."""
    financial, fulfillment = _normalised(cells["financial_status"]), _normalised(cells["fulfillment"])
    if financial and financial not in PAYMENT_STATES:
        export.fault(
            "Orders with an unknown Financial Status, taken as not paid",
            row,
            quoted(_shown(cells["financial_status"])),
        )
    if fulfillment not in _FULFILLMENT:
        export.fault(
            "Orders with an unknown Fulfillment Status, taken as not fulfilled",
            row,
            quoted(_shown(cells["fulfillment"])),
        )
    for field in ("refunded", "outstanding"):
        if cells[field] and not is_amount(without_minus(cells[field])):
            cells[field] = _WITHHELD
    closed_at = cells["closed_at"][:60]
    if closed_at and not (_LOOKS_LIKE_A_TIME.fullmatch(closed_at) or looks_like_a_date(closed_at)):
        cells["closed_at"] = _WITHHELD
        return "unknown"
    return shopify_status(financial, fulfillment, is_cancelled=bool(cells["closed_at"]))


def _shown(status: str) -> str:
    """Return a status as it may be quoted. Anything but a keyword may have shifted from a private column."""
    word = _normalised(status)
    return word if word in PAYMENT_STATES or re.fullmatch("[A-Za-z_]{1,30}", status) else _WITHHELD


def _normalised(cell: str) -> str:
    return lookup_key(cell).replace(" ", "_")
