"""Shopify's product export, with either style of header."""

import re
from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct, msgpack

from counterhand.core.errors import BadValueError
from counterhand.core.text import clean_line, lookup_key, quoted, quoted_cell, slug
from counterhand.ingest.catalog import packed_listings
from counterhand.ingest.catalog.listing import UNREADABLE, ListedVariant, Listing
from counterhand.ingest.catalog.packed_listings import PackedListings
from counterhand.ingest.catalog.product_table import read_cost
from counterhand.ingest.catalog.stock_status import Stock
from counterhand.ingest.catalog.table_checks import (
    columns_to_heed,
    drop_destroyed_options,
    heed_unread_columns,
)
from counterhand.ingest.formats.alignment import Alignment
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.flags import FLAGS
from counterhand.ingest.formats.numbers import is_amount
from counterhand.ingest.formats.spool import Spool
from counterhand.ingest.formats.tables import Table, column_key
from counterhand.ingest.sources.shopify import product_rules
from counterhand.ingest.sources.shopify.product_columns import (
    COLUMNS,
    UNPUBLISHED,
    has_variant,
    is_tracked,
    option_names,
    option_values,
)

NAME = "Shopify product export"

_POLICIES = {"continue": True, "deny": False, **FLAGS}
_EXPECTED_VALUES: dict[str, Collection[str]] = {
    **dict.fromkeys(("published", "taxable", "shipped", "gift_card"), FLAGS),
    "policy": _POLICIES,
    "tracker": ("shopify", "manual", *FLAGS),
}
_KNOWN_KEYS = {column_key(name) for names in COLUMNS.values() for name in names}
_ONLY_SHOPIFYS = re.compile("variant|option|bodyhtml|urlhandle|publishedon|inventory|imagesrc|costperitem")
_KEYWORD = re.compile(r"true|false|deny|continue|shopify|manual|active|draft|archived|kg|g|lb|oz|https?://.*")
_BATCH_TO_PACK = 1000


class _Draft(Struct, array_like=True):
    """A product's fields are on one of its rows, which after sorting need not be the first."""

    listing: Listing
    option_names: tuple[str, ...] = ()
    # Each with the values of its options.
    variants: list[tuple[ListedVariant, tuple[str, ...]]] = []


_DRAFT = msgpack.Decoder(_Draft)


def recognises(table: Table) -> bool:
    """Anyone's sheet may have a Handle and a Price, so most columns must be Shopify's, or one only its."""
    has_handle = table.has("Handle", "URL handle", "Variant Price", "Published on online store")
    if not has_handle or not table.has("Variant Price", "Price", "Vendor", "Body (HTML)"):
        return False
    keys = [key for key in table.keys if key]
    known = [key for key in keys if key in _KNOWN_KEYS]
    return 4 * len(known) >= 3 * len(keys) or any(map(_ONLY_SHOPIFYS.match, known))


def read(table: Table, context: ImportContext) -> Sequence[Listing]:
    return _ShopifyReader(table, context).read()


class _ShopifyReader:
    def __init__(self, table: Table, context: ImportContext) -> None:
        self._table = table
        self._context = context
        self._at = {field: table.column(*names) for field, names in COLUMNS.items()}
        self._amounts = context.amounts(
            lambda: table.values(self._at["price"], self._at["compare_at"], self._at["cost"])
        )
        self._quantities = context.quantities(self._amounts, lambda: table.values(self._at["quantity"]))
        kept = (column for field, column in self._at.items() if field not in UNPUBLISHED)
        prices = (self._at["price"], self._at["compare_at"])
        self._alignment = Alignment(table, kept, context.notes, amounts=prices)
        # By handle. In a very large file, all but the latest are numbers in the spool.
        self._drafts: dict[str, _Draft | int] = {}
        self._spool = Spool()
        self._unpacked: list[str] = []
        self._is_large = False

    def read(self) -> Sequence[Listing]:
        self._note_missing_columns()
        blank = dict.fromkeys(self._at, "")
        present = [(field, column) for field, column in self._at.items() if column is not None]
        for row in self._table.rows(self._context.progress):
            cells, width = row.cells, len(row.cells)
            self._read_row(row, blank | {field: cells[at].strip() for field, at in present if at < width})
        read, finished = set(self._at.values()), map(self._finished, list(self._drafts))
        if self._is_large and not columns_to_heed(self._table, read):
            return PackedListings(finished)
        listings = list(finished)
        heed_unread_columns(self._table, read, listings, self._context.notes)
        return listings

    def _draft(self, row: Row, handle: str) -> _Draft:
        key = lookup_key(handle)
        if isinstance(known := self._drafts.get(key), _Draft):
            return known
        if len(self._unpacked) >= (_BATCH_TO_PACK if self._is_large else packed_listings.MAX_UNPACKED):
            for each in self._unpacked:
                self._drafts[each] = self._spool.add(msgpack.encode(self._drafts[each]))
            self._unpacked, self._is_large = [], True
        self._unpacked.append(key)
        self._drafts[key] = draft = (
            _DRAFT.decode(self._spool.get(known)) if known else _Draft(Listing(row.number, handle))
        )
        return draft

    def _note_missing_columns(self) -> None:
        notes = self._context.notes
        if self._at["published"] is None and self._at["status"] is None:
            notes.about_file("The file has no Published or Status column, so every product is published.")
        if self._at["tracker"] is None and self._at["quantity"] is not None:
            notes.about_file("The file has no inventory tracker column, so every quantity counts as tracked.")

    def _read_row(self, row: Row, cells: dict[str, str]) -> None:
        handle = self._handle(row, cells)
        values, is_variant = option_values(cells), has_variant(cells)
        if not handle:
            if is_variant or not cells["image"]:
                self._context.notes.about_row(row.number, "left out, because it has no handle or title")
            return
        draft = self._draft(row, handle)
        listing = draft.listing
        if evidence := self._shift_evidence(row, cells):
            self._context.leave_out_shifted(row.number, evidence)
            if not listing.name:
                listing.hidden_because = UNREADABLE
            return
        if cells["title"] and not listing.name:
            self._describe(listing, row, cells)
            draft.option_names = option_names(cells)
            is_variant = is_variant or self._at["price"] is None or not cells["image"]
        elif cells["title"] and cells["title"] != listing.name and not listing.hidden_because:
            if self._hidden_because(row, cells, blank_flag=True):
                self._context.notes.about_row(
                    row.number, "left out: unpublished, under another product's handle"
                )
                return
            self._context.notes.about_row(
                row.number, "a second title for one handle is ignored", quoted(handle)
            )
        listing.image_url = listing.image_url or cells["image"]
        if is_variant:
            try:
                draft.variants.append((self._variant(row, cells), values))
            except BadValueError as error:
                self._context.leave_out(row.number, error)

    def _handle(self, row: Row, cells: dict[str, str]) -> str:
        """Shopify's handles are in lower case. Several products may share a destroyed one."""
        handle = clean_line(cells["handle"])
        if handle != handle.lower():
            handle = self._context.identifier(handle, row.number, "handle")
        return handle or slug(cells["title"])

    def _shift_evidence(self, row: Row, cells: dict[str, str]) -> str | None:
        """Describe any value that is in the wrong column. A stray comma can put a cost under Price."""
        for field in ("price", "quantity", "compare_at", "cost", "grams"):
            if cells[field] and _KEYWORD.fullmatch(cells[field].lower()):
                return self._table.misplaced(row, self._at[field])
        for field, expected in _EXPECTED_VALUES.items():
            value = cells[field].lower()
            if value and value not in expected and (_KEYWORD.fullmatch(value) or is_amount(value)):
                return self._table.misplaced(row, self._at[field])
        return self._alignment.fault(row)

    def _describe(self, listing: Listing, row: Row, cells: dict[str, str]) -> None:
        listing.place = row.number
        listing.name = cells["title"]
        listing.brand, listing.is_gift_card = cells["vendor"], bool(FLAGS.get(lookup_key(cells["gift_card"])))
        listing.categories = [cells["type"], cells["category"]]
        listing.keywords = cells["tags"].split(",")
        listing.description_html = cells["body"]
        listing.url = product_rules.product_url(self._context.shop_url, listing.handle)
        listing.image_url = cells["image"] or listing.image_url
        listing.hidden_because = self._hidden_because(row, cells, blank_flag=self._at["published"] is None)

    def _hidden_because(self, row: Row, cells: dict[str, str], *, blank_flag: bool) -> str | None:
        flag, status = lookup_key(cells["published"]), lookup_key(cells["status"])
        if (flag and flag not in FLAGS) or (status and status not in product_rules.STATUSES):
            unknown = cells["published"] if flag and flag not in FLAGS else cells["status"]
            self._context.notes.about_row(
                row.number, "hidden, because Published or Status has an unknown value", quoted_cell(unknown)
            )
            return UNREADABLE
        if not status and len(row.cells) <= (self._at["status"] or 0):
            self._context.notes.about_row(row.number, "hidden, because the row ends before its Status")
            return UNREADABLE
        if not flag and not blank_flag:
            self._context.notes.about_row(row.number, "hidden, because Published is blank")
        return product_rules.hidden_because(status, is_published=FLAGS.get(flag, blank_flag))

    def _variant(self, row: Row, cells: dict[str, str]) -> ListedVariant:
        policy = lookup_key(cells["policy"])
        if policy and policy not in _POLICIES:
            raise BadValueError(f"{quoted(cells['policy'])} is not deny or continue")
        tracked = is_tracked(None if self._at["tracker"] is None else cells["tracker"])
        quantity = self._quantities.read(cells["quantity"], row.number) if tracked else None
        place = f"{self._table.file_name}, row {row.number}"
        variant = ListedVariant(
            row.number,
            Stock(tracked, quantity, _POLICIES.get(policy, False)),
            sku=self._context.identifier(cells["sku"], row.number),
            price=self._amounts.read(cells["price"], place),
            image_url=cells["variant_image"],
            barcode=cells["barcode"],
            cost=read_cost(self._amounts, cells["cost"], row.number, self._context),
        )
        if cells["compare_at"]:
            with self._context.optional("former price", row.number):
                variant.compare_at = self._amounts.read(cells["compare_at"], place)
        return variant

    def _finished(self, key: str) -> Listing:
        draft = self._drafts.pop(key)
        draft = _DRAFT.decode(self._spool.get(draft)) if isinstance(draft, int) else draft
        draft.listing.variants = list(self._distinct_variants(draft))
        if self._is_large:
            # A packed listing cannot be changed later.
            drop_destroyed_options([draft.listing], self._context.notes)
        return draft.listing

    def _distinct_variants(self, draft: _Draft) -> Iterator[ListedVariant]:
        seen, rows = set(), draft.variants
        for variant, values in rows:
            variant.options = product_rules.options(draft.option_names, values)
            if len(rows) > 1 and not (variant.options or variant.sku or variant.price):
                continue
            if (variant.options, variant.sku) in seen:
                self._context.notes.about_row(
                    variant.place, "left out, because it repeats an earlier variant"
                )
            else:
                seen.add((variant.options, variant.sku))
                yield variant
