"""The offers as NumPy arrays, and selections of them."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache, partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from counterhand.snapshots.catalog.offers.code_filter import CodeFilter
from counterhand.snapshots.catalog.offers.files import OFFER_FIELDS, PRODUCT_FIELDS, OfferFiles

Numbers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]


def _groups_with(database: sqlite3.Connection, field: str, key: str) -> Numbers:
    rows = database.execute("SELECT group_number FROM keys WHERE field = ? AND key = ?", (field, key))
    return np.fromiter((number for (number,) in rows), np.int32)


class OfferTable:
    """`products` is indexed by product ID, and `offers` by row."""

    def __init__(self, files: OfferFiles) -> None:
        self.files = files
        self.products = np.frombuffer(files.products, PRODUCT_FIELDS)
        self.offers = np.frombuffer(files.offers, OFFER_FIELDS)
        self.group_counts: dict[str, int] = dict(files.keys.execute("SELECT * FROM group_counts"))
        # The cache must not refer to `self`: a cycle would delay closing a replaced snapshot's files.
        self.groups_with = lru_cache(maxsize=2000)(partial(_groups_with, files.keys))
        self.facet_members: dict[str, tuple[list[tuple[str, str]], Numbers]] = {}

    @cached_property
    def has_dates(self) -> bool:
        return not np.isnan(self.products["created_at"]).all()

    @cached_property
    def code_filter(self) -> CodeFilter:
        return CodeFilter(self.files.codes)

    def has_key(self, field: str, key: str) -> bool:
        return bool(len(self.groups_with(field, key)))

    def group_flags(self, field: str, *keys: str) -> Flags:
        """Return, for each group of this field, whether it has any of the keys."""
        flags = np.zeros(self.group_counts[field] + 1, bool)
        for key in keys:
            flags[self.groups_with(field, key)] = True
        return flags

    def everything(self) -> "Selection":
        return Selection(self, np.arange(1, len(self.offers)))

    def of_products(self, ids: Numbers) -> "Selection":
        """Select every offer of these products, which must be distinct."""
        ids = np.sort(ids)
        first, counts = self.products["first_offer"][ids], self.products["offers"][ids]
        offsets = (first - counts.cumsum() + counts).repeat(counts)
        return Selection(self, offsets + np.arange(len(offsets)))


@dataclass(frozen=True)
class Selection:
    """Some offers, by their rows in rising order. So those of one product are adjacent."""

    table: OfferTable
    rows: Numbers

    @cached_property
    def owners(self) -> Numbers:
        """Each offer's product."""
        return self.column("product")

    @cached_property
    def _starts(self) -> Numbers:
        is_first = np.ones(len(self.rows), bool)
        is_first[1:] = self.owners[1:] != self.owners[:-1]
        return is_first.nonzero()[0]

    @cached_property
    def products(self) -> Numbers:
        """The distinct products, in rising order."""
        return self.owners[self._starts]

    def column(self, field: str) -> NDArray[Any]:
        """Return a field of each offer, or if offers have no such field, of each offer's product."""
        table = self.table
        is_own = field in (table.offers.dtype.names or ())
        values: NDArray[Any] = (
            table.offers[field][self.rows] if is_own else table.products[field][self.owners]
        )
        return values

    def has_key(self, field: str, *keys: str) -> Flags:
        flags: Flags = self.table.group_flags(field, *keys)[self.column(field)]
        return flags

    def where(self, flags: Flags) -> Self:
        return type(self)(self.table, self.rows[flags])

    def is_in_sale(self, moment: datetime) -> Flags:
        now = moment.timestamp()
        return (self.column("sale_starts") <= now) & (now < self.column("sale_ends"))

    def prices(self, moment: datetime) -> Floats:
        return np.where(self.is_in_sale(moment), self.column("sale_price"), self.column("price"))

    def lowest_prices(self, moment: datetime) -> Floats:
        """For each of `products`, the lowest among its offers that can be bought, if any can."""
        is_sold_out = self.column("is_sold_out")
        is_passed_over = is_sold_out & self.any_sibling(~is_sold_out)
        return np.fmin.reduceat(np.where(is_passed_over, np.nan, self.prices(moment)), self._starts)

    def any_by_product(self, flags: Flags) -> Flags:
        """For each of `products`, whether any of its offers is flagged."""
        return np.logical_or.reduceat(flags, self._starts)

    def any_sibling(self, flags: Flags) -> Flags:
        """For each offer, whether any offer of its product is flagged."""
        return np.repeat(self.any_by_product(flags), np.diff(self._starts, append=len(self.rows)))

    def positions_of(self, product: int) -> list[int]:
        """Return the positions, among a product's variants, of those that are selected."""
        start, stop = self.owners.searchsorted(np.array((product, product + 1), self.owners.dtype))
        return list(self.table.offers["position"][self.rows[start:stop]].tolist())
