"""Writing an orders snapshot, an order at a time."""

import hashlib
import json
import marshal
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from counterhand.core.money import currency_digits
from counterhand.core.text import lookup_key
from counterhand.ingest.orders.data_gaps import SnapshotGaps
from counterhand.ingest.orders.ledger_rows import LedgerRows
from counterhand.ingest.orders.model import Event, Item, Order, OrderedProduct
from counterhand.ingest.orders.signals import Signal
from counterhand.ingest.orders.stored_sums import store_sums
from counterhand.ingest.orders.totals import Totals
from counterhand.snapshots.orders import storage
from counterhand.snapshots.orders.analytics.tallies import cause_bits
from counterhand.snapshots.orders.model import DataLabel
from counterhand.snapshots.orders.storage import OrdersMetadata, to_unix_time

_BATCH = 1000


class OrdersWriter:
    def __init__(self, path: Path, products: Collection[OrderedProduct]) -> None:
        path.touch(mode=0o600, exist_ok=False)
        self._database = sqlite3.connect(path)
        self._database.executescript(f"""
            PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -16000;
            PRAGMA application_id = {storage.APPLICATION_ID};
            PRAGMA user_version = {storage.ORDERS.format_version};
            {storage.TABLES}
        """)
        self._pending: dict[str, list[tuple[object, ...]]] = defaultdict(list)
        self._products = products
        self._ledger = LedgerRows(products)
        self._digest = hashlib.sha256()
        self._goods: dict[tuple[str, ...], int] = {}
        self._gap_lists: dict[tuple[str, ...], int] = {}
        self._currencies: set[str] = set()
        self.orders = 0

    def close(self) -> None:
        self._database.close()

    def add_order(self, order: Order, totals: Totals, signals: Sequence[Signal], gaps: Sequence[str]) -> None:
        """Orders must be added oldest first."""
        number, pending, digits = self.orders, self._pending, currency_digits(order.currency)
        times = (order.created_at, order.paid_at, order.shipped_at, order.delivered_at, order.closed_at)
        labels = (
            order.delivery_method,
            order.shipments[-1].carrier if order.shipments else "",
            order.promo_code,
        )
        amounts = (
            *(totals.items_total, order.discount, order.delivery_cost, order.tax, totals.total),
            *(totals.refunded, totals.revenue, totals.profit, totals.unpaid),
        )
        pending["order_rows"].append(
            (
                *(number, order.id, lookup_key(order.id), order.status),
                *map(to_unix_time, times),
                *(label or None for label in labels),
                *(order.currency, len(order.items)),
                *(_money(amount, digits) for amount in amounts),
                *(cause_bits(signal.cause for signal in signals), self._gap_list(tuple(gaps))),
                *(_money(totals.outstanding, digits), order.is_partly_shipped),
                *(order.country or None, order.channel or None),
            )
        )
        self._ledger.add(number, order, totals, pending)
        for line, (item, amount, cost) in enumerate(
            zip(order.items, totals.lines, totals.costs, strict=True)
        ):
            money = (_money(item.unit_price, digits), _money(amount, digits), _money(cost, digits))
            pending["item_rows"].append((number, line, self._goods_id(item), _count(item.quantity), *money))
        for line, p in enumerate(order.payments):
            paid = (p.status, _money(p.amount, digits), _money(p.fee, digits), p.provider or None)
            pending["payment_rows"].append((number, line, *paid, to_unix_time(p.created_at)))
        for line, s in enumerate(order.shipments):
            pending["shipment_rows"].append(
                (number, line, s.carrier or None, s.status or None, to_unix_time(s.updated_at))
            )
        for line, signal in enumerate(signals):
            pending["signal_rows"].append((number, line, *signal))
        for event in order.events:
            self.add_event(event, number)
        self._currencies.add(order.currency)
        self.orders += 1
        if self.orders % _BATCH == 0:
            self._flush()

    def add_event(self, event: Event, number: int | None = None) -> None:
        folded = f"{event.type}\n{lookup_key(event.message)}"
        events = self._pending["event_rows"]
        events.append((number, to_unix_time(event.time), event.type, event.message, folded))
        if len(events) >= 100 * _BATCH:
            self._flush()

    def finish(
        self,
        currency: str,
        gaps: SnapshotGaps,
        label: DataLabel,
        snapshot_at: datetime,
    ) -> OrdersMetadata:
        """`currency` is the currency of the products' prices."""
        digits = currency_digits(currency)
        self._pending["product_rows"] += [
            (
                *(lookup_key(p.sku), lookup_key(p.name), p.sku, p.name or None, p.category or None, p.unit),
                *(_money(p.price, digits), _count(p.stock), p.is_active),
            )
            for p in sorted(self._products, key=lambda product: (product.sku, product.name))
        ]
        self._pending["variants"] += self._ledger.variant_rows(currency)
        self._pending["currencies"] += [
            (code, currency_digits(code), 10 ** currency_digits(code))
            for code in sorted({currency, *self._currencies})
        ]
        self._flush()
        self._digest.update(ascii((label, currency, gaps.data_gaps)).encode())
        metadata = OrdersMetadata(
            revision=self._digest.hexdigest()[:16],
            snapshot_at=snapshot_at,
            data_as_of=gaps.as_of,
            label=label,
            currency=currency,
            event_log_days=gaps.event_log_days,
            data_gaps=gaps.data_gaps,
            unseen_causes=gaps.unseen_causes,
            sales_gaps=self._ledger.gaps() + gaps.sales_gaps,
        )
        database = self._database
        database.execute("INSERT INTO about VALUES (?)", [metadata.model_dump_json()])
        store_sums(database, self.orders)
        database.executescript(storage.INDEXES + storage.VIEWS)
        return metadata

    def _goods_id(self, item: Item) -> int:
        product = item.product
        goods = (
            "" if item.is_tip else product.sku or product.name,
            product.sku,
            product.name,
            product.category,
            product.unit,
        )
        if goods not in self._goods:
            self._goods[goods] = len(self._goods)
            self._pending["goods"].append((self._goods[goods], *(text or None for text in goods)))
        return self._goods[goods]

    def _gap_list(self, gaps: tuple[str, ...]) -> int:
        if gaps not in self._gap_lists:
            self._gap_lists[gaps] = len(self._gap_lists)
            self._pending["gap_lists"].append((self._gap_lists[gaps], json.dumps(gaps, ensure_ascii=False)))
        return self._gap_lists[gaps]

    def _flush(self) -> None:
        for table, rows in sorted(self._pending.items()):
            if rows:
                # Version 2 has no references between objects, so equal rows give equal bytes.
                self._digest.update(marshal.dumps([table, rows], 2))
                self._database.executemany(
                    f"INSERT INTO {table} VALUES (?{', ?' * (len(rows[0]) - 1)})", rows
                )
        self._pending.clear()


def _money(amount: Decimal | None, digits: int) -> int | None:
    return None if amount is None else int(amount.scaleb(digits).to_integral_value(ROUND_HALF_UP))


def _count(quantity: Decimal | None) -> float | None:
    return None if quantity is None else float(quantity)
