"""Turning a batch of the history's orders into a snapshot's rows. Worker processes run this."""

import hashlib
import marshal
import zlib
from collections.abc import Sequence
from datetime import tzinfo
from decimal import Decimal
from typing import get_args

from msgspec import structs
from msgspec.json import encode

from counterhand.core.notices import to_json
from counterhand.ingest.history.merging import Merged, Sources, coverage_of
from counterhand.ingest.history.products import Products, Sold
from counterhand.ingest.history.resolving import Resolver
from counterhand.ingest.history.store import Held, History
from counterhand.ingest.orders.data_gaps import is_uncovered, order_gaps
from counterhand.ingest.orders.ledger import Doubt, ledger_of
from counterhand.ingest.orders.ledger_rows import ledger_rows
from counterhand.ingest.orders.model import REVERSED_STATUSES, Coverage, Order, OrderedProduct
from counterhand.ingest.orders.order_rows import order_rows
from counterhand.ingest.orders.signals import signals_of
from counterhand.ingest.orders.totals import totals_of
from counterhand.ingest.orders.variants import NOT_ITEMISED
from counterhand.ingest.orders.writer import ORDER_TABLES, Batch
from counterhand.settings.shop import OrdersSettings
from counterhand.snapshots.orders.naming import with_known_channels

# For a paid order that its file of payments does not cover.
UNCOVERED = "uncovered"
# For one that is not counted among orders, such as a test or a credit note.
NO_ORDER = "no_order"
FLAGS: dict[str, int] = {name: 1 << at for at, name in enumerate((NO_ORDER, UNCOVERED, *get_args(Doubt)))}

# The number for the batch's first order, and each key with all that is held under it.
Task = tuple[int, Sequence[tuple[str, Sequence[Held]]]]
# A line's ID in `goods`, its JSON, its cost from `--recost`, its first listed cost, and whether a list
# says that it is a gift card.
_Line = tuple[int, bytes, Decimal | None, Decimal | None, bool]


class RowMaker:
    """An order's rows depend on no other order, so any process can make them and a later build keep them."""

    def __init__(self, history: History, zone: tzinfo, settings: OrdersSettings) -> None:
        self.resolver, self.products = Resolver(history, zone), Products(history, settings.same_products)
        self._stuck_after_days, self._salt = settings.stuck_after_days, history.contents.buyer_salt
        self._channel_names = with_known_channels(settings.channel_names)
        self._imports = {number: owner.number for number, (owner, _) in history.parts_of().items()}
        self.live_outlets = {each.outlet for each in history.imports if each.shop}
        self._coverages: dict[Sources, tuple[Coverage, str]] = {}
        self._lines: dict[tuple[object, ...], dict[tuple[OrderedProduct, bool], _Line]] = {}
        self._gap_lists: dict[tuple[str, ...], tuple[int, str]] = {}

    def make_batch(self, task: Task) -> Batch:
        number, groups = task
        batch = Batch([[] for _ in ORDER_TABLES], [], {}, {})
        for key, held in groups:
            for order in self.resolver.orders(held):
                self._add_order(batch, number, key, order)
                number += 1
        return batch

    def _add_order(self, batch: Batch, number: int, key: str, found: Merged) -> None:
        order, sources = found.order, found.sources
        if sources not in self._coverages:
            self._coverages[sources] = coverage_of(sources, self.resolver.parts), encode(sources).decode()
        coverage, sources_text = self._coverages[sources]
        goods = self._link_lines(found, batch)
        self._name_labels(order)
        totals = totals_of(order, coverage)
        signals = signals_of(order, totals, coverage, self._stuck_after_days)
        entries, doubts = ledger_of(order, totals)
        gaps = self._gap_list(tuple(order_gaps(order, totals, signals, doubts, coverage)), batch)
        tables = order_rows(order, found.outlet, totals, signals, gaps, goods, coverage)
        tables += ledger_rows(order, found.outlet, totals, entries, goods, coverage)
        for values, rows in zip(batch.tables, tables, strict=True):
            for row in rows:
                values.append(number)
                values += row
        flags = is_uncovered(order, coverage) * FLAGS[UNCOVERED] + sum(map(FLAGS.__getitem__, doubts))
        flags += 0 if entries and entries[0].is_order else FLAGS[NO_ORDER]
        buyer = None if order.customer is None else _short_hash(str(order.customer).encode(), self._salt)
        # Version 2 has no references between objects, so equal rows give equal bytes.
        digest = zlib.crc32(marshal.dumps(tables, 2))
        batch.built.extend((number, key, buyer, tables[0][0][0], sources_text, flags, digest))

    def _name_labels(self, order: Order) -> None:
        order.channel = self._channel_names.get(order.channel.casefold(), order.channel)
        if not order.payment_method:
            providers = dict.fromkeys(each.provider for each in order.payments if each.status == "succeeded")
            order.payment_method = " + ".join(filter(None, providers))
        # An export says "Shopify Payments" where the API says "shopify_payments".
        order.payment_method = order.payment_method.replace("_", " ")

    def _link_lines(self, found: Merged, batch: Batch) -> dict[int, int]:
        """Give the lines their listed costs. Return each line's ID in `goods`, by the `id()` of its item."""
        order, part = found.order, self.resolver.parts[found.sources.items]
        lines = self._lines.setdefault((part.number, found.outlet, found.step, order.currency), {})

        def line_of(product: OrderedProduct, is_goods: bool) -> _Line:
            sold = Sold(product, found.outlet, order.currency, part.uses_listed_costs, is_goods)
            if self.products.is_gift_card(sold):
                sold = structs.replace(sold, is_goods=False)
            corrected = self.products.corrected_cost(sold, found.step)
            first = self.products.first_cost(sold, found.step, self._imports[part.number])
            record = encode(sold)
            return lines.setdefault(
                (product, is_goods),
                (_short_hash(record), record, corrected, first, is_goods != sold.is_goods),
            )

        goods = {}
        for item in order.items:
            number, record, corrected, first, is_gift_card = lines.get(
                (item.product, item.is_goods)
            ) or line_of(item.product, item.is_goods)
            item.is_gift_card |= is_gift_card
            goods[id(item)], batch.goods[number] = number, record
            if corrected is not None or item.unit_cost is None:
                item.unit_cost = first if corrected is None else corrected
            # Only a cancelled order's signals look at stock.
            if order.status in REVERSED_STATUSES:
                listed = self.products.find(Sold(item.product, found.outlet, "", False, item.is_goods))
                item.product = structs.replace(item.product, stock=listed.stock if listed else None)
        # The ledger has a line with no item where the order lists no goods.
        number, record, *_ = lines.get((NOT_ITEMISED, True)) or line_of(NOT_ITEMISED, True)
        goods[id(None)], batch.goods[number] = number, record
        return goods

    def _gap_list(self, gaps: tuple[str, ...], batch: Batch) -> int:
        if gaps not in self._gap_lists:
            self._gap_lists[gaps] = _short_hash(record := encode(list(map(to_json, gaps)))), record.decode()
        number, batch.gap_lists[number] = self._gap_lists[gaps]
        return number


def _short_hash(content: bytes, key: bytes = b"") -> int:
    """An ID made from the content is the same in every process and every build."""
    return int.from_bytes(hashlib.blake2b(content, key=key, digest_size=8).digest(), signed=True)
