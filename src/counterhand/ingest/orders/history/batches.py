"""Turning a batch of the history's records into rows. Worker processes run this."""

import hashlib
import marshal
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple, get_args

from msgspec import Struct

from counterhand.ingest.orders.data_gaps import is_uncovered, order_gaps
from counterhand.ingest.orders.history.records import ORDER
from counterhand.ingest.orders.history.rules import BuildRules
from counterhand.ingest.orders.ledger import Doubt, ledger_of
from counterhand.ingest.orders.ledger_rows import LEDGER_COLUMNS, ledger_rows
from counterhand.ingest.orders.model import Order, OrderedProduct
from counterhand.ingest.orders.order_rows import COLUMNS, Tables, order_rows
from counterhand.ingest.orders.shared_values import FirstUses
from counterhand.ingest.orders.signals import signals_of
from counterhand.ingest.orders.totals import totals_of
from counterhand.ingest.orders.variants import variant_key

# For a paid order that its part's file of payments does not cover.
UNCOVERED = "uncovered"
FLAGS: dict[str, int] = {name: 1 << at for at, name in enumerate((UNCOVERED, *get_args(Doubt)))}


class SoldItem(Struct, frozen=True, array_like=True):
    """All that the list of products is asked about a line."""

    part: int
    currency: str
    product: OrderedProduct
    unit_cost: Decimal | None


class Batch(NamedTuple):
    tables: Tables
    # For each order: its number, customer, part, flags and the digest of its rows.
    orders: list[tuple[int, int | None, int, int, int]]
    first_uses: FirstUses
    sold: set[SoldItem]

    def __reduce__(self) -> tuple[Any, ...]:
        """Rows hold only plain values, which `marshal` moves between processes quicker than `pickle`."""
        return _unmarshalled, (marshal.dumps((self.tables, self.orders)), self.first_uses, self.sold)


def _unmarshalled(rows: bytes, first_uses: FirstUses, sold: set[SoldItem]) -> Batch:
    tables, orders = marshal.loads(rows)
    return Batch(tables, orders, first_uses, sold)


def make_batch(rules: BuildRules, records: Sequence[tuple[int, int, bytes]]) -> Batch:
    """`records` are each order's number, part and JSON, in order."""
    batch = Batch({table: [] for table in COLUMNS | LEDGER_COLUMNS}, [], FirstUses(), set())
    for number, part, record in records:
        order = ORDER.decode(record)
        for item in order.items:
            if not item.is_tip:
                batch.sold.add(SoldItem(part, order.currency, item.product, item.unit_cost))
            rules.link(item, order.currency, part)
        _add_order(batch, rules, number, part, order)
    return batch


def _add_order(batch: Batch, rules: BuildRules, number: int, part: int, order: Order) -> None:
    coverage, uses = rules.coverages[part], batch.first_uses
    totals = totals_of(order, coverage)
    signals = signals_of(order, totals, coverage, rules.stuck_after_days)
    entries, doubts = ledger_of(order, totals)
    ledger, products = ledger_rows(order, totals, entries)
    tables = order_rows(order, totals, signals, order_gaps(order, totals, signals, coverage)) | ledger
    # Version 2 has no references between objects, so equal rows give equal bytes.
    digest = hashlib.sha256(marshal.dumps(list(tables.values()), 2)).digest()
    flags = is_uncovered(order, coverage) * FLAGS[UNCOVERED] + sum(map(FLAGS.__getitem__, doubts))
    batch.orders.append((number, order.customer, part, flags, int.from_bytes(digest[:8], signed=True)))
    for row, product in zip(tables.pop("ledger_lines"), products, strict=True):
        batch.tables["ledger_lines"].append((variant_key(product), number, *row))
        if not product.listed_id:
            uses.unlisted.setdefault(product, number)
    for row in tables["item_rows"]:
        uses.goods.setdefault(row[0], number)
    if entries:
        uses.labels.setdefault(order.channel, number)
        uses.labels.setdefault(order.promo_code, number)
    for table, rows in tables.items():
        for row in rows:
            batch.tables[table].append((number, *row))
