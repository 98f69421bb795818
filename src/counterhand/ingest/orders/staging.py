"""A source's cells, sorted into batches of whole orders and held on disk, so that they take little memory.

They are not masked yet, so their file has no name: nothing else can open it, and no crash leaves it.
"""

import marshal
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from itertools import chain, groupby
from typing import Any, NamedTuple

from msgspec import defstruct
from msgspec.json import Decoder

from counterhand.core import parallel
from counterhand.core.notices import Notice
from counterhand.core.parallel import batched
from counterhand.ingest.formats.cells import Cell, as_id
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.reference_schema import COLUMNS, every_column
from counterhand.ingest.formats.spool import Spool
from counterhand.ingest.formats.spreadsheet_damage import is_destroyed_id
from counterhand.ingest.orders.model import RefundSplit, Unrecorded
from counterhand.snapshots.orders.model import DataLabel, order_id

# For sources that give a summary of payment and shipping, tips, or what a refund was for.
_EXTRA = {
    "orders": (
        *("payment_state", "payment_word", "refunded", "outstanding", "is_partly_shipped", "is_sale"),
        *("has_delivery_discount", "platform_id", "fees", "subtotal", "removed", "tax_rate"),
        # A later credit note is staged as another row of its order. It and its items share this number.
        "credit_note",
    ),
    # `remote_id` is the variant's ID in a live shop.
    "order_items": (
        "is_tip",
        "group_name",
        "category",
        "remote_id",
        "brand",
        "is_gift_card",
        "removed",
        "credit_note",
    ),
    "payments": ("split", "has_unknown_fee", "is_payout"),
    # A number that tells an order's parcels apart, where tracking numbers may not.
    "shipments": ("parcel",),
}
STAGED = {table: every_column(table) + _EXTRA.get(table, ()) for table in COLUMNS}
# The code of the data gap of a source whose statuses were not read.
NO_STATUSES = "all_count_as_paid"
# A row's cells, as attributes named for the columns of `STAGED`, and the `key` of its order or product.
Row = Any
# `payments.split` holds one as JSON.
REFUND_SPLIT = Decoder(RefundSplit)
MAX_ID_LENGTH = 100
# The table of the rows that `add_to_orders` stages.
MORE_OF_ORDERS = "more_of_orders"

_MAX_ROWS_IN_MEMORY = 20_000


class Chunk(NamedTuple):
    """Some rows of one table that have the same columns, and the key of each."""

    table: str
    columns: tuple[str, ...]
    keys: list[str]
    rows: list[Sequence[Cell]]

    def as_rows(self) -> Iterator[Row]:
        return map(_row_type(self.table, self.columns), self.keys, *zip(*self.rows, strict=True))


@cache
def _row_type(table: str, columns: tuple[str, ...]) -> Callable[..., Row]:
    """Return a struct that takes a key and then these columns. The table's other columns are None."""
    others = [(name, Any, None) for name in STAGED.get(table, ()) if name not in columns]
    return defstruct("Row", ["key", *columns, *others], gc=False)


@dataclass
class SourceInfo:
    """A reader's metadata about its source."""

    name: str
    format: str
    # The outlet of its orders, unless the owner names one.
    outlet: str
    data_as_of: datetime
    context: ImportContext
    # The warning to show if any time has no UTC offset.
    zone_warning: str
    records_refunds: bool
    event_log_days: int | None = None
    discounts_include_delivery: bool = True
    unrecorded: frozenset[Unrecorded] = frozenset()
    has_separate_payments: bool = False
    has_file_per_table: bool = False
    # False where a query may repeat an order without repeating its items.
    repeats_whole_orders: bool = False
    # False where the source records what each line cost when it was sold.
    uses_listed_costs: bool = True
    label: DataLabel = "private"
    # The codes of notices about what the source lacks, beyond what its columns show.
    gaps: list[str] = field(default_factory=list)
    # What its lines lack. These gaps end when another file gives an order its lines.
    item_gaps: list[str] = field(default_factory=list)
    # Whether it is the shop's own database or API.
    is_shops_own: bool = False
    # For a sheet of the owner's own: a digest of its file, and whether no column is named for order IDs.
    file_digest: str = ""
    lacks_ids: bool = False
    # As in `Part`.
    is_addendum: bool = False
    # The names of the files that were read beside it, such as its payments and products.
    other_files: Sequence[str] = ()
    hints: list[str] = field(default_factory=list)
    # The source's own name for a column such as "orders.shipped_at", for messages.
    column_names: Mapping[str, str] = field(default_factory=dict)


class Staging:
    """Rows may come in any order. Each goes to its order's batch, and keeps its place in that order."""

    def __init__(self, *, in_memory: bool = False) -> None:
        self._max_held = math.inf if in_memory else _MAX_ROWS_IN_MEMORY
        self._spool: Spool | None = None
        self._batch_numbers: dict[str, int] = {}
        # By batch: the chunks that are still in memory, and the places in the spool of those that are not.
        self._held: dict[int, list[Chunk]] = defaultdict(list)
        self._spooled: dict[int, list[int]] = defaultdict(list)
        self._rows_held = 0
        self.counts: Counter[str] = Counter()
        self.given: dict[str, frozenset[str]] = {}
        # The rows of products, and of events that belong to no order.
        self.products: list[Row] = []
        self.shop_events: list[Row] = []
        # The number and ID of each row of orders that was left out for its ID.
        self.unusable_ids: list[tuple[int, str]] = []

    def close(self) -> None:
        if self._spool:
            self._spool.close()

    def add(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        """The first column is the ID of the row's order, or of the product."""
        names = tuple(columns)
        if table not in self.given or not self.given[table].issuperset(names):
            self.given[table] = self.given.get(table, frozenset()).union(names)
        for some in batched(rows):
            keys = [as_id(row[0]) if table == "products" else _order_key(row[0]) for row in some]
            first_number, self.counts[table] = self.counts[table] + 1, self.counts[table] + len(some)
            if table == "products":
                self.products += Chunk(table, names, keys, some).as_rows()
                continue
            if table == "orders" and (
                unusable := [each for each in enumerate(keys, first_number) if not is_usable_id(each[1])]
            ):
                self.unusable_ids += unusable
            if table == "events" and "" in keys:
                self.shop_events += (row for row in Chunk(table, names, keys, some).as_rows() if not row.key)
            self._hold(table, names, keys, some)

    def add_row(self, table: str, cells: Mapping[str, Cell]) -> None:
        self.add(table, tuple(cells), [tuple(cells.values())])

    def add_to_orders(self, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        """Set more columns of the orders that are staged. The first column is the order's ID."""
        self.given["orders"] = self.given["orders"].union(columns)
        for some in batched(rows):
            self._hold(MORE_OF_ORDERS, tuple(columns), [_order_key(row[0]) for row in some], some)

    def _hold(
        self, table: str, columns: tuple[str, ...], keys: list[str], rows: list[Sequence[Cell]]
    ) -> None:
        numbers, size = self._batch_numbers, parallel.BATCH_SIZE
        batches = [numbers.setdefault(key, len(numbers) // size) for key in keys]
        start = 0
        for batch, run in groupby(batches):
            end, chunks = start + len(list(run)), self._held[batch]
            last = next((chunk for chunk in reversed(chunks) if chunk.table == table), None)
            if last and last.columns == columns:
                last.keys.extend(keys[start:end])
                last.rows.extend(rows[start:end])
            else:
                chunks.append(Chunk(table, columns, keys[start:end], rows[start:end]))
            start = end
        self._rows_held += len(rows)
        if self._rows_held > self._max_held:
            self._spool = self._spool or Spool()
            for batch, chunks in self._held.items():
                self._spooled[batch].append(self._spool.add(_packed(chunks)))
            self._held.clear()
            self._rows_held = 0

    def batches(self) -> Iterator[list[bytes]]:
        """Yield each batch, as the pieces that `unpacked` takes."""
        for batch in sorted({*self._spooled, *self._held}):
            pieces = [self._spool.get(place) for place in self._spooled[batch]] if self._spool else []
            yield [*pieces, _packed(self._held[batch])]

    def is_order(self, written: str) -> bool:
        key = order_id(written)
        return bool(key) and (key in self._batch_numbers or key.upper() in self._batch_numbers)

    def id_lengths(self) -> frozenset[int]:
        return frozenset(map(len, self._batch_numbers))

    def columns(self) -> dict[str, frozenset[str]]:
        """Return the columns that the source supplied, for each table that has rows."""
        return {table: columns for table, columns in self.given.items() if self.counts[table]}

    def cells(self, columns: Collection[tuple[str, str]]) -> Iterator[Cell]:
        """Yield the values in these (table, column) pairs, with most repeats left out."""
        yield from {
            getattr(row, column) for row in self.products for table, column in columns if table == "products"
        }
        for chunk in chain.from_iterable(map(unpacked, self.batches())):
            places = [at for at, column in enumerate(chunk.columns) if (chunk.table, column) in columns]
            yield from dict.fromkeys(row[at] for at in places for row in chunk.rows)


def _packed(chunks: Iterable[Chunk]) -> bytes:
    return marshal.dumps(list(map(tuple, chunks)))


def unpacked(pieces: Iterable[bytes]) -> list[Chunk]:
    return [Chunk(*fields) for piece in pieces for fields in marshal.loads(piece)]


def is_usable_id(key: str) -> bool:
    return 0 < len(key) <= MAX_ID_LENGTH and (key.isdecimal() or not is_destroyed_id(key))


# Stages one file, database or page of an API.
OrderReader = Callable[[Staging], SourceInfo]


def assumed_zone_warning(context: ImportContext) -> str:
    return Notice("assumed_zone", "check_zone", zone=str(context.zone))


def _order_key(cell: Cell) -> str:
    return str(cell) if isinstance(cell, int) else order_id(as_id(cell))
