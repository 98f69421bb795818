"""Parsing and masking a batch of staged orders. Worker processes run this."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import NamedTuple, NoReturn

from counterhand.core.buyers import BuyerKey
from counterhand.core.errors import CounterhandError
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.orders.erasure import (
    Forgotten,
    erase_buyer,
    erase_tracking_numbers,
    order_mark,
    without_typed_text,
)
from counterhand.ingest.orders.masking import mask_order, mask_tracking_numbers
from counterhand.ingest.orders.masking_exceptions import IsOrder
from counterhand.ingest.orders.model import OrderedProduct, in_zone
from counterhand.ingest.orders.records import StoredOrder
from counterhand.ingest.orders.row_parser import RowParser
from counterhand.ingest.orders.staged_batch import StagedBatch
from counterhand.ingest.orders.staging import SourceInfo
from counterhand.snapshots.orders.model import order_id


class MaskedBatch(NamedTuple):
    orders: list[StoredOrder]
    currencies: Counter[str]
    # When the newest of the orders was created.
    newest: datetime | None
    has_assumed_zone: bool
    # The orders of people whom the owner has erased, by `order_mark`.
    erased: list[str]


class _NeedsWholeSourceError(Exception):
    """Only the other rows can tell how a value is read, or whether a long number is an order's."""


@dataclass(frozen=True)
class BatchMasker:
    source_info: SourceInfo
    columns: Mapping[str, frozenset[str]]
    products: dict[str, OrderedProduct]
    country: str
    buyers: BuyerKey
    keep_comments: bool
    keep_tracking: bool
    forgotten: Forgotten
    # The lengths of the source's order IDs.
    id_lengths: frozenset[int]

    def masked(self, batch: StagedBatch, parser: RowParser, is_order: IsOrder) -> MaskedBatch:
        orders, erased = [], []
        for order, contact in batch.orders(
            parser, repeats_whole_orders=self.source_info.repeats_whole_orders
        ):
            if not self.keep_comments:
                order.events = without_typed_text(order.events)
            mask_order(order, contact, self.country, is_order)
            (mask_tracking_numbers if self.keep_tracking else erase_tracking_numbers)(order)
            if self.forgotten.covers(order):
                erased.append(order_mark(order))
                erase_buyer(order)
            orders.append(order)
        return MaskedBatch(
            list(map(StoredOrder.of, orders)),
            Counter(order.currency for order in orders),
            max(filter(None, (in_zone(order.created_at, UTC) for order in orders)), default=None),
            parser.cells.dates.has_assumed_zone,
            erased,
        )

    def masked_alone(self, pieces: list[bytes]) -> tuple[MaskedBatch, Notes] | list[bytes]:
        """Return the batch as it came if it needs the rest of the source, or has an error.

        A worker cannot open the staged rows, since their file has no name.
        """
        notes, info = Notes(), self.source_info
        batch, info = StagedBatch(pieces, notes), replace(info, context=replace(info.context, notes=notes))

        def is_order(written: str) -> bool:
            key = order_id(written)
            return key in batch.keys or (len(key) in self.id_lengths and _needs_whole_source(key))

        try:
            parser = RowParser(info, self.columns, _needs_whole_source, self.products, self.buyers)
            return self.masked(batch, parser, is_order), notes
        except (_NeedsWholeSourceError, CounterhandError):
            return pieces


def _needs_whole_source(_: object) -> NoReturn:
    raise _NeedsWholeSourceError
