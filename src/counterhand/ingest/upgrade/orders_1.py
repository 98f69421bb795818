"""Format 1 of the orders snapshot, which had no history. Its rows are turned back into orders."""

import json
import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from counterhand.core.money import currency_digits
from counterhand.core.parallel import batched
from counterhand.core.weight import priced_units
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.history.products import keep_products
from counterhand.ingest.history.store import History
from counterhand.ingest.orders.model import (
    Coverage,
    Event,
    Item,
    Order,
    OrderedProduct,
    Payment,
    Shipment,
    StatedPayment,
)
from counterhand.ingest.orders.names_and_addresses import mask_addresses
from counterhand.ingest.orders.records import Part, ProductList, StoredOrder
from counterhand.ingest.orders.totals import totals_of
from counterhand.ingest.sources.shopify.order_rules import is_tip
from counterhand.snapshots.orders.storage import from_unix_time

# The columns that the source had, unless one of the snapshot's data gaps has these words.
_COLUMNS_UNLESS = {
    "no order statuses": ("orders", "status"),
    "no order times": ("orders", "created_at"),
    "no promo codes": ("orders", "promo_code"),
    "no discounts": ("orders", "discount"),
    "no items of orders": ("order_items", "quantity"),
    "no costs": ("order_items", "unit_cost"),
    "lists no payments": ("payments", "amount", "status"),
    "no parcel tracking": ("shipments", "updated_at"),
    "no event log": ("events", "message"),
    "no stock counts": ("products", "stock"),
}
# The payment status of Shopify's export was kept only where a signal or a data gap quoted it.
_PAID = re.compile(r"\((financial status) (\w+), total")
_NOT_PAID = re.compile(r'Its (financial status) is "(\w+)"')
_UNREADABLE = re.compile(r"In the source, (.+) cannot be read\.")


def take(history: History, path: Path) -> datetime:
    """Make one import of the snapshot's orders, and return when that snapshot was made."""
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True)) as old:
        old.row_factory = sqlite3.Row
        about = json.loads(old.execute("SELECT record FROM about").fetchone()[0])
        made_at, part = datetime.fromisoformat(about["snapshot_at"]), _part_of(old, about)
        added = history.add_import("database" if part.is_shops_own else "shopify", made_at)
        added.files = [part.format]
        history.add_part(added, part)
        query = """SELECT o.*, g.gaps AS gap_list FROM order_rows o JOIN gap_lists g ON g.id = o.gaps
            ORDER BY number"""
        for rows in batched(old.execute(query)):
            orders = [StoredOrder.of(_order(old, row, part)) for row in rows]
            history.hold(part.number, history.store(orders), history.contents.step)
        events = old.execute("SELECT * FROM event_rows WHERE number IS NULL ORDER BY rowid")
        history.store_shop_events(part, list(map(_event, events)))
        if products := [
            _product(row, about["currency"]) for row in old.execute("SELECT rowid, * FROM product_rows")
        ]:
            columns = part.coverage.columns.get("products", frozenset())
            listed = ProductList(products, about["currency"], part.coverage.as_of, columns)
            keep_products(history, added, listed, Notes(), is_for_any_line=False)
    history.contents.may_hold_typed_text = True
    return made_at


def _part_of(old: sqlite3.Connection, about: dict[str, object]) -> Part:
    gaps, columns = str(about["data_gaps"]), dict[str, frozenset[str]]()
    for words, (table, *names) in _COLUMNS_UNLESS.items():
        if words not in gaps:
            columns[table] = columns.get(table, frozenset()).union(names)
    if old.execute("SELECT 1 FROM payment_rows WHERE fee").fetchone():
        columns["payments"] = columns.get("payments", frozenset()) | {"fee"}
    # Format 1 did not record whether it read a database or Shopify's export. Only an export lacks these.
    is_export = (
        "no event log" in gaps
        and not old.execute(
            "SELECT 1 FROM shipment_rows UNION SELECT 1 FROM order_rows WHERE delivered_at UNION "
            "SELECT 1 FROM payment_rows WHERE fee"
        ).fetchone()
    )
    records_refunds = "does not record refunds" not in gaps
    if is_export and records_refunds:
        columns["orders"] = columns.get("orders", frozenset()) | {"refunded"}
    days = about["event_log_days"]
    coverage = Coverage(
        datetime.fromisoformat(str(about["data_as_of"])),
        columns,
        records_refunds,
        days if isinstance(days, int) else None,
        discounts_include_delivery=not is_export,
        has_separate_payments=is_export and "payments" in columns,
    )
    label = "demo" if about["label"] == "demo" else "private"
    name = "snapshot of an earlier release"
    return Part(name, coverage, label, uses_listed_costs=is_export, is_shops_own=not is_export)  # type: ignore[arg-type]


def _order(old: sqlite3.Connection, row: sqlite3.Row, part: Part) -> Order:
    currency, gaps = row["currency"], json.loads(row["gap_list"])

    def rows(table: str, order_by: str = "line") -> Sequence[sqlite3.Row]:
        return old.execute(
            f"SELECT * FROM {table} WHERE number = ? ORDER BY {order_by}", [row["number"]]
        ).fetchall()

    order = Order(row["id"], row["status"], currency)
    for name in ("created_at", "paid_at", "shipped_at", "delivered_at", "closed_at"):
        setattr(order, name, from_unix_time(row[name]))
    for name in ("delivery_cost", "discount", "tax"):
        setattr(order, name, _money(row[name], currency))
    order.delivery_method, order.promo_code = row["delivery_method"] or "", row["promo_code"] or ""
    lines = rows("item_rows JOIN goods ON goods.id = goods")
    order.items = [_item(each, currency, is_export=not part.is_shops_own) for each in lines]
    order.payments = [_payment(each, currency) for each in rows("payment_rows")]
    signals = rows("signal_rows")
    # Format 1 did not keep which rows were of one parcel. Any row may be stuck; otherwise the last decides.
    is_stuck = any(each["cause"] == "stuck_in_delivery" for each in signals)
    order.shipments = [
        Shipment(
            each["carrier"] or "", each["status"] or "", from_unix_time(each["updated_at"]), "", at * is_stuck
        )
        for at, each in enumerate(rows("shipment_rows"))
    ]
    order.events = list(map(_event, rows("event_rows", "rowid")))
    order.unreadable = [found[1] for gap in gaps if (found := _UNREADABLE.fullmatch(gap))]
    order.stated_balance = _money(row["unpaid"], currency)
    if found := _NOT_PAID.search(" ".join(gaps)):
        order.stated_payment = StatedPayment("unpaid", *found.groups())
    elif found := _PAID.search(" ".join(each["evidence"] for each in signals)):
        order.stated_payment = StatedPayment("paid", *found.groups())
    if not part.is_shops_own:
        order.is_sale = True
    totals, total, refunded = (
        totals_of(order, part.coverage),
        _money(row["total"], currency),
        _money(row["refunded"], currency),
    )
    if total != totals.total or not part.is_shops_own:
        order.stated_total, order.is_total_unreadable = total, total is None
    if refunded != totals.refunded:
        order.stated_refund = refunded
    return order


def _item(row: sqlite3.Row, currency: str, *, is_export: bool) -> Item:
    quantity, cost = _number(row["quantity"]), _money(row["cost"], currency)
    units = quantity and priced_units(quantity, row["unit"])
    return Item(
        OrderedProduct(row["sku"] or "", row["name"] or "", row["category"] or "", row["unit"]),
        quantity,
        _money(row["unit_price"], currency),
        cost / units if cost is not None and units else cost,
        _money(row["amount"], currency),
        is_tip=is_export and is_tip(row["name"] or "", row["sku"] or "", is_shipped=False),
    )


def _payment(row: sqlite3.Row, currency: str) -> Payment:
    amount, fee = _money(row["amount"], currency), _money(row["fee"], currency)
    return Payment(row["status"], amount, fee, row["provider"] or "", from_unix_time(row["created_at"]))


def _event(row: sqlite3.Row) -> Event:
    return Event(row["type"], mask_addresses(row["message"]), from_unix_time(row["time"]))


def _product(row: sqlite3.Row, currency: str) -> OrderedProduct:
    return OrderedProduct(
        *(row["sku"], row["name"] or "", row["category"] or "", row["unit"]),
        price=_money(row["price"], currency),
        stock=_number(row["stock"]),
        is_active=None if row["is_active"] is None else bool(row["is_active"]),
        listed_id=str(row["rowid"]),
    )


def _money(smallest_units: int | None, currency: str) -> Decimal | None:
    return None if smallest_units is None else Decimal(smallest_units).scaleb(-currency_digits(currency))


def _number(value: float | None) -> Decimal | None:
    return None if value is None else Decimal(str(value))
