"""Parsing and masking a batch of staged orders. Worker processes run this."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple, NoReturn

from counterhand.core.errors import CounterhandError
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.orders.history.records import StoredOrder
from counterhand.ingest.orders.masking import mask_order
from counterhand.ingest.orders.masking_exceptions import IsOrder
from counterhand.ingest.orders.model import OrderedProduct
from counterhand.ingest.orders.row_parser import RowParser
from counterhand.ingest.orders.staged_batch import StagedBatch
from counterhand.ingest.orders.staging import SourceInfo


class MaskedBatch(NamedTuple):
    orders: list[StoredOrder]
    currencies: Counter[str]
    # When the last of the orders was created.
    newest: datetime | None
    has_assumed_zone: bool


class _NeedsWholeSourceError(Exception):
    """Only the other rows can tell how a value is read, or whether a long number is an order's."""


@dataclass(frozen=True)
class BatchMasker:
    source_info: SourceInfo
    columns: Mapping[str, frozenset[str]]
    products: dict[str, OrderedProduct]
    country: str
    keep_comments: bool
    keep_tracking: bool

    def masked(self, batch: StagedBatch, parser: RowParser, is_order: IsOrder) -> MaskedBatch:
        orders = [
            mask_order(
                order,
                self.country,
                is_order,
                keep_comments=self.keep_comments,
                keep_tracking=self.keep_tracking,
            )
            for order in batch.orders(parser, repeats_whole_orders=self.source_info.repeats_whole_orders)
        ]
        return MaskedBatch(
            list(map(StoredOrder.of, orders)),
            Counter(order.currency for order in orders),
            orders[-1].created_at if orders else None,
            parser.cells.dates.has_assumed_zone,
        )

    def masked_alone(self, batch: StagedBatch) -> tuple[MaskedBatch, Notes] | StagedBatch:
        """Return the batch as it came if it needs the rest of the source, or has an error.

        A worker cannot open the staged rows: their file has no name, so that no crash leaves it behind.
        """
        notes, info = Notes(), self.source_info
        info = replace(info, context=replace(info.context, notes=notes))
        try:
            parser = RowParser(info, self.columns, _needs_whole_source, self.products)
            return self.masked(batch, parser, _needs_whole_source), notes
        except (_NeedsWholeSourceError, CounterhandError):
            return batch


def _needs_whole_source(_: object) -> NoReturn:
    raise _NeedsWholeSourceError
