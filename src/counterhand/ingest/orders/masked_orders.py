"""Turning what a reader staged into masked orders, which alone may be stored."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

import phonenumbers

from counterhand.core.buyers import BuyerKey
from counterhand.core.parallel import Workers
from counterhand.core.progress import no_progress
from counterhand.core.text import quoted
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.orders.batch_masking import BatchMasker
from counterhand.ingest.orders.erasure import Forgotten, without_typed_text
from counterhand.ingest.orders.masking import mask_event
from counterhand.ingest.orders.model import Coverage, Event
from counterhand.ingest.orders.names_and_addresses import Contact
from counterhand.ingest.orders.records import Part, ProductList, SheetVersion, StoredOrder
from counterhand.ingest.orders.row_parser import RowParser
from counterhand.ingest.orders.staged_batch import StagedBatch
from counterhand.ingest.orders.staging import MAX_ID_LENGTH, SourceInfo, Staging
from counterhand.settings.loading import Settings

_TIME_TO_PAY = timedelta(days=3)


class MaskedOrders:
    def __init__(
        self,
        staging: Staging,
        source_info: SourceInfo,
        settings: Settings,
        buyers: BuyerKey,
        forgotten: Forgotten,
    ) -> None:
        self._buyers, self._forgotten = buyers, forgotten
        # The orders of people whom the owner has erased, by `order_mark`. It is complete once all are read.
        self.erased: set[str] = set()
        self._info, self._shop = source_info, settings.shop
        self._keep_comments, self._keep_tracking = (
            settings.orders.keep_comments,
            settings.shoppers.order_status,
        )
        self._staging = staging
        self._parser = RowParser(source_info, staging.columns(), staging.cells, {}, buyers)
        for row in staging.products:
            self._parser.add_product(row)
        self._report_unusable_ids()
        self._country = self._shop.country if self._shop.country in phonenumbers.SUPPORTED_REGIONS else ""
        self.currencies: Counter[str] = Counter()
        self._newest: datetime | None = None

    def _report_unusable_ids(self) -> None:
        notes = self._info.context.notes
        for row, key in self._staging.unusable_ids:
            if 0 < len(key) <= MAX_ID_LENGTH:
                notes.count("Orders whose ID a spreadsheet has rounded or made a date, left out", quoted(key))
            else:
                kind = f"Orders whose ID is blank or over {MAX_ID_LENGTH} characters, left out"
                notes.count(kind, f"row {row:,} of the orders")

    def _payments_begin(self) -> datetime | None:
        times = map(self._parser.payment_time, self._staging.cells([("payments", "created_at")]))
        first = min(filter(None, times), default=None)
        return first and first - _TIME_TO_PAY

    @property
    def part(self) -> Part:
        info = self._info
        coverage = Coverage(
            info.data_as_of,
            self._staging.columns(),
            info.records_refunds,
            info.event_log_days,
            info.discounts_include_delivery,
            info.has_separate_payments,
            self._payments_begin() if info.has_file_per_table else None,
            unrecorded=info.unrecorded,
        )
        return Part(
            info.format,
            coverage,
            info.label,
            info.gaps,
            info.item_gaps,
            info.uses_listed_costs,
            info.is_shops_own,
            sheet=SheetVersion(info.file_digest, str(self._shop.zone)) if info.lacks_ids else None,
            is_addendum=info.is_addendum,
            key_fingerprint=self._buyers.fingerprint,
        )

    def batches(self, workers: Workers) -> Iterator[list[StoredOrder]]:
        staging, parser, context = self._staging, self._parser, self._info.context
        masker = BatchMasker(
            replace(self._info, context=replace(context, notes=Notes(), progress=no_progress)),
            staging.columns(),
            parser.products,
            self._country,
            self._buyers,
            self._keep_comments,
            self._keep_tracking,
            self._forgotten,
            staging.id_lengths(),
        )
        for result in workers.map(masker.masked_alone, staging.batches(), staging.counts["orders"]):
            if isinstance(result, list):
                masked = masker.masked(StagedBatch(result, context.notes), parser, staging.is_order)
            else:
                masked, notes = result
                context.notes.extend(notes)
            parser.cells.dates.has_assumed_zone |= masked.has_assumed_zone
            self.currencies += masked.currencies
            self.erased.update(masked.erased)
            self._newest = max(filter(None, (masked.newest, self._newest)), default=None)
            context.progress("Checking", self.currencies.total(), staging.counts["orders"])
            yield masked.orders

    def shop_events(self) -> list[Event]:
        events = [self._parser.event(row, None) for row in self._staging.shop_events]
        return [
            mask_event(event, Contact(), self._country, (), self._staging.is_order)
            for event in (events if self._keep_comments else without_typed_text(events))
        ]

    def product_list(self, currency: str) -> ProductList | None:
        """Return a database's own products, whose prices are taken to be in this currency."""
        if not (products := list(self._parser.products.values())) or not self.currencies:
            return None
        own = self._info.context.currency
        currency = own if own in self.currencies else currency
        return ProductList(products, currency, self._info.data_as_of, self._staging.columns()["products"])

    def note_assumptions(self) -> None:
        """Call this once the orders are read."""
        info, notes = self._info, self._info.context.notes
        if info.zone_warning and self._parser.cells.dates.has_assumed_zone:
            notes.about_file(info.zone_warning)
        if self.currencies and info.context.currency not in ("", *self.currencies):
            notes.about_file(f"{info.name} states its own currency, so {info.context.currency} is not used.")
        if self._shop.country and not self._country:
            notes.about_file(
                f"shop.country {self._shop.country} is no country's code, so short local phones may "
                "stay unmasked."
            )
        if self._newest and self._newest - info.data_as_of > timedelta(days=1):
            notes.about_file(
                f"The source was last changed on {info.data_as_of:%Y-%m-%d}, yet has an order of "
                f"{self._newest:%Y-%m-%d}. Parcels are judged as of the earlier day. Is one of its files old?"
            )
