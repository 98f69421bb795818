"""A source's cells, held on disk so that a million orders can be sorted and joined in little memory."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from msgspec.json import Decoder

from counterhand.core.buyers import BuyerKey
from counterhand.core.parallel import batched
from counterhand.core.sqlite_rows import insert_rows
from counterhand.ingest.formats.cells import Cell, as_id
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.reference_schema import COLUMNS, CUSTOMER_COLUMNS, every_column
from counterhand.ingest.orders.model import RefundSplit
from counterhand.snapshots.orders.model import DataLabel, order_id

# The buyer's email address, hashed as it is read. A `customer_key` that is an address fills it too.
EMAIL_KEY = "email_key"
# For sources that give a summary of payment and shipping, tips, or what a refund was for.
_EXTRA = {
    "orders": (
        *("payment_state", "payment_word", "refunded", "outstanding", "is_partly_shipped", "is_sale"),
        *("has_delivery_discount", EMAIL_KEY),
    ),
    # `remote_id` is the variant's ID in a live shop.
    "order_items": ("is_tip", "group_name", "category", "remote_id"),
    "payments": ("split",),
    # A number that tells an order's parcels apart, where tracking numbers may not.
    "shipments": ("parcel",),
}
STAGED = {table: every_column(table) + _EXTRA.get(table, ()) for table in COLUMNS}
NO_STATUSES = "No order statuses were read, so every order counts as paid."
# A row's cells by the columns of `STAGED`, and the `key` of its order or product.
Row = dict[str, Any]
# `payments.split` holds one as JSON.
REFUND_SPLIT = Decoder(RefundSplit)


@dataclass
class SourceInfo:
    """A reader's metadata about its source."""

    name: str
    format: str
    data_as_of: datetime
    context: ImportContext
    # The warning to show if any time has no UTC offset.
    zone_warning: str
    records_refunds: bool
    event_log_days: int | None = None
    discounts_include_delivery: bool = True
    has_separate_payments: bool = False
    has_file_per_table: bool = False
    # False where a query may repeat an order without repeating its items.
    repeats_whole_orders: bool = False
    # False where the source records what each line cost when it was sold.
    uses_listed_costs: bool = True
    # True for a list of products that is added to earlier orders.
    lists_only_products: bool = False
    label: DataLabel = "private"
    # What the source lacks that its columns do not show, for the snapshot's data gaps.
    gaps: list[str] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    # The source's own name for a column such as "orders.shipped_at", for messages.
    column_names: Mapping[str, str] = field(default_factory=dict)


class Staging:
    def __init__(self, customers: BuyerKey, *, in_memory: bool = False) -> None:
        self._customers = customers
        # An empty name gives a temporary database that no other process can open and no crash leaves behind.
        self.database = sqlite3.connect(":memory:" if in_memory else "")
        self.database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000;")
        if in_memory:
            self.database.execute("PRAGMA temp_store = MEMORY")
        for table, columns in STAGED.items():
            self.database.execute(f"CREATE TABLE {table} (key TEXT, {', '.join(columns)})")
        self.given: dict[str, frozenset[str]] = {}

    def close(self) -> None:
        self.database.close()

    def add(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        """The first column is the ID of the row's order, or of the product."""
        columns, rows = self._with_hashed_customers(columns, rows)
        self.given[table] = self.given.get(table, frozenset()).union(columns)
        key = as_id if table == "products" else _order_key
        for batch in batched(rows):
            keyed = [(key(row[0]), *row) for row in batch]
            insert_rows(self.database, f"{table} (key, {', '.join(columns)})", keyed)

    def add_row(self, table: str, cells: Mapping[str, Cell]) -> None:
        self.add(table, list(cells), [list(cells.values())])

    def add_to_orders(self, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        """Set more columns of the orders that are staged. The first column is the order's ID."""
        columns, rows = self._with_hashed_customers(columns, rows)
        self.given["orders"] = self.given["orders"].union(columns)
        self.database.execute("CREATE INDEX orders_by_key ON orders (key)")
        self.database.executemany(
            f"UPDATE orders SET id = id{''.join(f', {name} = ?' for name in columns[1:])} WHERE key = ?",
            ((*row[1:], _order_key(row[0])) for row in rows),
        )

    def forget_costs(self, order_keys: Iterable[str]) -> None:
        query = "UPDATE order_items SET unit_cost = NULL WHERE key IN (SELECT value FROM json_each(?))"
        self.database.execute(query, [json.dumps(list(order_keys))])

    def count(self, table: str) -> int:
        return int(self.database.execute(f"SELECT coalesce(max(rowid), 0) FROM {table}").fetchone()[0])

    def columns(self) -> dict[str, frozenset[str]]:
        """Return the columns that the source supplied, for each table that has rows."""
        return {table: columns for table, columns in self.given.items() if self.count(table)}

    def rows(self, table: str, condition: str = "TRUE") -> Iterator[Row]:
        """Yield rows in the order in which they were staged."""
        names = ("key", *STAGED[table])
        query = f"SELECT * FROM {table} WHERE {condition} ORDER BY rowid"
        return (dict(zip(names, row, strict=True)) for row in self.database.execute(query))

    def cells(self, columns: Iterable[tuple[str, str]]) -> Iterator[Cell]:
        """Yield the distinct text values in these (table, column) pairs."""
        for table, column in columns:
            query = f"SELECT DISTINCT {column} FROM {table} WHERE typeof({column}) = 'text'"
            yield from (cell for (cell,) in self.database.execute(query))

    def _with_hashed_customers(
        self, columns: Sequence[str], rows: Iterable[Sequence[Cell]]
    ) -> tuple[Sequence[str], Iterable[Sequence[Cell]]]:
        key = self._customers
        hashes = [(at, key.hash) for at, name in enumerate(columns) if name in CUSTOMER_COLUMNS]
        if "customer_key" in columns:
            source = columns.index("customer_key")
            columns, rows = [*columns, EMAIL_KEY], ([*row, row[source]] for row in rows)
        if EMAIL_KEY in columns:
            hashes.append((columns.index(EMAIL_KEY), key.hash_of_email))

        def hashed(row: Sequence[Cell]) -> list[Cell]:
            cells = list(row)
            for at, hash_of in hashes:
                cells[at] = hash_of(as_id(cells[at]))
            return cells

        return columns, map(hashed, rows) if hashes else rows


# Stages one file, database or page of an API.
OrderReader = Callable[[Staging], SourceInfo]


def assumed_zone_warning(context: ImportContext) -> str:
    return f"Some times have no offset, and were read in {context.zone} (shop.timezone)."


def _order_key(cell: Cell) -> str:
    return str(cell) if isinstance(cell, int) else order_id(as_id(cell))
