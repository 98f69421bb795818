"""Turning what a reader staged into masked orders, which alone may be stored."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

import phonenumbers

from counterhand.core.errors import CounterhandError
from counterhand.core.parallel import map_batches
from counterhand.core.progress import no_progress
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.orders.assembler import OrderAssembler
from counterhand.ingest.orders.batch_masking import BatchMasker
from counterhand.ingest.orders.history.records import Part, ProductList, StoredOrder
from counterhand.ingest.orders.masking import mask_event
from counterhand.ingest.orders.model import COMMENT, Event
from counterhand.ingest.orders.staged_batch import StagedBatch
from counterhand.ingest.orders.staging import SourceInfo, Staging
from counterhand.settings.loading import Settings


class MaskedOrders:
    def __init__(self, staging: Staging, source_info: SourceInfo, settings: Settings) -> None:
        self._info, self._shop = source_info, settings.shop
        self._keep_comments, self._keep_tracking = (
            settings.orders.keep_comments,
            settings.shoppers.order_status,
        )
        self._assembler = OrderAssembler(staging, source_info)
        self._country = self._shop.country if self._shop.country in phonenumbers.SUPPORTED_REGIONS else ""
        self._currencies: Counter[str] = Counter()
        self._newest: datetime | None = None

    @property
    def part(self) -> Part:
        info = self._info
        return Part(info.format, self._assembler.coverage, info.label, info.gaps, info.uses_listed_costs)

    def batches(self) -> Iterator[list[StoredOrder]]:
        """Yield the orders, oldest first."""
        assembler, parser, context = self._assembler, self._assembler.parser, self._info.context
        masker = BatchMasker(
            replace(self._info, context=replace(context, notes=Notes(), progress=no_progress)),
            assembler.coverage.columns,
            parser.products,
            self._country,
            self._keep_comments,
            self._keep_tracking,
        )
        for result in map_batches(masker.masked_alone, assembler.batches(), assembler.count):
            if isinstance(result, StagedBatch):
                masked = masker.masked(result, parser, assembler.is_order)
            else:
                masked, notes = result
                context.notes.extend(notes)
            parser.cells.dates.has_assumed_zone |= masked.has_assumed_zone
            self._currencies += masked.currencies
            self._newest = masked.newest or self._newest
            context.progress("Checking", self._currencies.total(), assembler.count)
            yield masked.orders

    def shop_events(self) -> Iterator[Event]:
        for event in self._assembler.shop_events():
            if self._keep_comments or event.type != COMMENT:
                yield mask_event(event, self._country, (), self._assembler.is_order)

    def product_list(self, earlier: ProductList | None) -> ProductList | None:
        """Call this once the orders are read. Products name no currency, so it is the shop's or theirs.

        A few added orders may all be foreign, so the currency of an `earlier` list counts before theirs.
        """
        coverage, own = self._assembler.coverage, self._info.context.currency
        products = list(self._assembler.parser.products.values())
        if self._info.lists_only_products:
            if not own:
                raise CounterhandError(f"{self._info.name} does not state its currency. Pass --currency.")
            if not products:
                raise CounterhandError(f"{self._info.name} has no products.")
            return ProductList(products, own, coverage.as_of, coverage.columns["products"])
        if not products or not self._currencies:
            return None
        likeliest = earlier.currency if earlier else max(self._currencies, key=self._currencies.__getitem__)
        currency = own if own in self._currencies else likeliest
        return ProductList(products, currency, coverage.as_of, coverage.columns["products"])

    def note_assumptions(self) -> None:
        """Call this once the orders are read."""
        info, notes = self._info, self._info.context.notes
        if info.zone_warning and self._assembler.parser.cells.dates.has_assumed_zone:
            notes.about_file(info.zone_warning)
        if self._currencies and info.context.currency not in ("", *self._currencies):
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
