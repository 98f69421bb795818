"""Shopify's orders export: a row for each line, with the order's own fields on its first.

Only the columns named here are read. Names, addresses, notes and tags are never looked at.
"""

import re
from collections.abc import Mapping

from counterhand.core.files import Progress, SourceFile
from counterhand.core.numbers import DecimalMark, is_amount
from counterhand.core.settings import Shop
from counterhand.core.tables import Row
from counterhand.core.text import lookup_key, quoted
from counterhand.databases.cells import as_id
from counterhand.orders.model import order_id
from counterhand.orders.sources.faults import Faults
from counterhand.orders.sources.shopify_products import Variants, stage_products
from counterhand.orders.sources.shopify_tables import ORDERS, Export, open_export
from counterhand.orders.sources.shopify_transactions import stage_transactions
from counterhand.orders.sources.staging import Origin, Staging

NAME = "Shopify orders export"

_ORDER = {
    "id": ("Name",),
    "financial_status": ("Financial Status",),
    "created_at": ("Created at",),
    "paid_at": ("Paid at",),
    "shipped_at": ("Fulfilled at",),
    "closed_at": ("Cancelled at", "Canceled at"),
    "delivery_method": ("Shipping Method",),
    "delivery_cost": ("Shipping",),
    "promo_code": ("Discount Code",),
    # Line discounts are in it already.
    "discount": ("Discount Amount",),
    "tax": ("Taxes",),
    "total": ("Total",),
    "currency": ("Currency",),
    "refunded": ("Refunded Amount",),
}
_NAMES = _ORDER | {
    "fulfillment": ("Fulfillment Status",),
    **{field: (f"Lineitem {field}",) for field in ("quantity", "name", "price", "sku")},
}
_PAID = ("paid", "partially_refunded")
_FINANCIAL = (
    *_PAID,
    "refunded",
    "pending",
    "authorized",
    "partially_paid",
    "voided",
    "expired",
    "unpaid",
    "due",
    "",
)
_FULFILLMENT = ("fulfilled", "unfulfilled", "partial", "restocked", "pending", "not_eligible", "")
_LOOKS_LIKE_A_TIME = re.compile(
    r"(?:[A-Za-z]{3,9}[ ,]+){0,2}\d{1,4}[-./ ,]+\w{1,9}[-./ ,]+\d[\d\W]*(?:[TAPMZ][\d\W]*)*"
)
# Stands in for a cell that may have slipped from a column with personal details.
_WITHHELD = "(not shown)"


def shopify_status(financial: str, fulfillment: str, *, is_cancelled: bool) -> str:
    if is_cancelled:
        return "cancelled"
    if financial == "refunded":
        return "refunded"
    if fulfillment == "fulfilled":
        return "shipped"
    return "paid" if financial in _PAID else "new"


def stage_shopify(
    files: Mapping[str, SourceFile],
    staging: Staging,
    shop: Shop,
    decimal_mark: DecimalMark | None,
    faults: Faults,
    progress: Progress,
) -> Origin:
    """`files` has "orders", and may have "transactions" and "products"."""
    export = open_export(files["orders"], ORDERS, _NAMES, faults)
    export.require(_NAMES, "id", "financial_status", "fulfillment", "created_at", "closed_at", "total")
    variants = stage_products(files["products"], staging, faults) if "products" in files else None
    currencies = _stage_orders(export, variants, staging, progress)
    if "transactions" in files:
        stage_transactions(files["transactions"], currencies, staging, faults)
    return Origin(
        name=files["orders"].name,
        format=NAME,
        data_as_of=min(file.modified_at for file in files.values()),
        zone=shop.zone,
        zone_warning=f"Some times have lost their offset, and were read in {shop.timezone} (shop.timezone).",
        currency=shop.currency,
        decimal_mark=decimal_mark,
        records_refunds="refunded" in export.at or "transactions" in files,
    )


def _stage_orders(
    export: Export, variants: Variants | None, staging: Staging, progress: Progress
) -> dict[str, str]:
    """Returns each order's currency, by its ID."""
    columns = [field for field in _ORDER if field in export.at]
    currencies: dict[str, str] = {}
    previous, is_repeat, has_costs = "", False, False
    for row, cells in export.rows(progress):
        key = order_id(as_id(cells["id"]))
        if not key:
            export.fault("Rows with no order's Name, left out", row)
            continue
        is_first_row = bool(cells["total"] or cells["financial_status"])
        if key != previous:
            # Exports of overlapping dates that were pasted together have whole orders twice.
            is_repeat = is_first_row and key in currencies
        previous = key
        if is_repeat:
            export.fault("Rows of an order that came earlier in the file, left out", row)
            continue
        if is_first_row and key not in currencies:
            currencies[key] = cells["currency"].upper()
            status = _checked_status(export, row, cells)
            staging.add("orders", [*columns, "status"], [[*(cells[field] for field in columns), status]])
        if cells["name"] or cells["quantity"] or cells["price"]:
            variant = variants.find(cells["sku"], cells["name"]) if variants else None
            if variants and not variant:
                export.fault("Items that match no one variant of the product export, kept with no cost", row)
            has_costs = has_costs or bool(variant and variant.cost)
            line = {
                "order_id": key,
                "product_id": variant.id if variant else None,
                "quantity": cells["quantity"],
                "unit_price": cells["price"],
                "sku": cells["sku"],
                "name": cells["name"] or cells["sku"] or "Item",
                **({"unit_cost": variant.cost if variant else None} if has_costs else {}),
            }
            staging.add("order_items", list(line), [list(line.values())])
    return currencies


def _checked_status(export: Export, row: Row, cells: dict[str, str]) -> str:
    """Also withholds what cannot be read from the two columns that stand among the personal ones."""
    financial, fulfillment = (
        lookup_key(cells[f]).replace(" ", "_") for f in ("financial_status", "fulfillment")
    )
    if financial not in _FINANCIAL:
        export.fault("Orders with an unknown Financial Status, taken as not paid", row, quoted(financial))
    if fulfillment not in _FULFILLMENT:
        export.fault(
            "Orders with an unknown Fulfillment Status, taken as not fulfilled", row, quoted(fulfillment)
        )
    if cells["refunded"] and not is_amount(cells["refunded"]):
        cells["refunded"] = _WITHHELD
    if cells["closed_at"] and not _LOOKS_LIKE_A_TIME.fullmatch(cells["closed_at"][:60]):
        cells["closed_at"] = _WITHHELD
        return "unknown"
    return shopify_status(financial, fulfillment, is_cancelled=bool(cells["closed_at"]))
