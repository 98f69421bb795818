"""Adding the files or the database of one command to the history."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.parallel import batched
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.reference_schema import COLUMNS
from counterhand.ingest.history.adding import PartAdder
from counterhand.ingest.history.erasing import erase_forgotten
from counterhand.ingest.history.file import customer_key
from counterhand.ingest.history.imports import Import
from counterhand.ingest.history.products import keep_products
from counterhand.ingest.history.publishing import Change
from counterhand.ingest.history.sheets import place_sheet, refuse_if_read_without_ids
from counterhand.ingest.orders.masked_orders import MaskedOrders
from counterhand.ingest.orders.masking import masked_product
from counterhand.ingest.orders.staging import OrderReader, SourceInfo, Staging
from counterhand.ingest.pipeline.order_products import catalog_of
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.sources.database.orders import stage_database
from counterhand.ingest.sources.database.reader import CUSTOMERS, open_database

if TYPE_CHECKING:
    from counterhand.ingest.pipeline.product_sources import SourceProducts

# A source that `sync` reads may have another name each day. Only this many of the latest are listed.
_MAX_SYNCED_NAMES = 20


class FileImport:
    """Adds the files or the database of one command. Each outlet among them makes one import."""

    def __init__(self, change: Change, source: Source, context: ImportContext) -> None:
        self._change, self._history, self._source, self._context = change, change.history, source, context
        self._imports: dict[str, Import] = {}
        # How many of the orders that were read have each currency.
        self._currencies: Counter[str] = Counter()
        self.has_products = False
        # The imports that were in use, some of which a reading by `sync` may take the place of.
        self._earlier = change.history.imports

    def add_all(self) -> tuple[str, list[str]]:
        """Return the names of the formats, and the readers' hints."""
        read: list[SourceInfo] = []
        empty: list[str] = []
        readers, products = self._sorted_files()
        for stage in chain.from_iterable(readers):
            with closing(Staging()) as staging:
                info = stage(staging)
                if info.lacks_ids and any(each.file_digest == info.file_digest for each in read):
                    self._context.notes.about_file(
                        f"{info.name} is the same as another of these files, and counts once."
                    )
                    continue
                read.append(info)
                if not self._add(staging, info) and not info.is_addendum:
                    empty.append(info.name)
        if empty and len(empty) == sum(not info.is_addendum for info in read):
            problem = self._context.notes.first_row_problem()
            raise CounterhandError(
                f"{empty[0]} has no orders{f' that can be read. {problem}' if problem else '.'}"
            )
        for name in empty:
            self._context.notes.about_file(f"{name} has no orders that can be read.")
        formats = [info.format for info in read if not info.is_addendum] or [info.format for info in read]
        if products:
            products_format = self._add_products(products)
            formats = formats or [products_format]
        hints = list(dict.fromkeys(hint for info in read for hint in info.hints))
        if not self._history.with_products and not self._source.is_database():
            hints.insert(0, Notice("no_products_for_orders"))
        return " and ".join(dict.fromkeys(formats)), hints

    def _add_products(self, source: Source) -> str:
        """Give the list to the import of these orders, and return the name of its format."""
        from counterhand.ingest.pipeline.product_sources import read_export

        # What is wrong with a row for shoppers is for `import products` to say.
        read, notes = read_export(source, replace(self._context, notes=Notes())), self._context.notes
        if not (catalog := catalog_of(read._replace(context=self._context), self._products_currency(read))):
            return read.format
        if not catalog.listed.products:
            raise CounterhandError(f"{read.source_name} has no products.")
        if len(self._currencies) > 1:
            notes.about_file(
                f"The products' costs are taken to be in {catalog.listed.currency}. "
                "Other orders have no profit."
            )
        catalog.listed.products = list(map(masked_product, catalog.listed.products))
        outlet = catalog.outlet if catalog.outlet in self._imports else next(iter(self._imports), "")
        added = self._import_for(self._source.outlet or outlet or catalog.outlet)
        self._name_files(added, [each.name for each in (*source.uploads, *source.inventory_uploads)])
        added.last_step, self.has_products = self._history.contents.step, True
        keep_products(
            self._history,
            added,
            catalog.listed,
            notes,
            is_for_any_line=True,
            replaced=self._replaced_by(added),
        )
        return read.format

    def _products_currency(self, read: "SourceProducts") -> str:
        """Most exports name none. It is then the shop's, an earlier list's, or the orders'."""
        prices = (variant.price for listing in read.listings for variant in listing.variants)
        stated = next((price.currency for price in prices if price and price.currency), "")
        if currency := stated or self._currency_of_prices():
            return currency
        raise CounterhandError(
            Notice("no_currency", "set_currency", name=read.source_name, what="its prices are")
        )

    def _currency_of_prices(self) -> str:
        own, counts = self._context.currency, self._currencies
        earlier = [each.products.currency for each in self._history.with_products if each.products]
        if own and (own in counts or not counts):
            return own
        return earlier[-1] if earlier else next((code for code, _ in counts.most_common()), "")

    def _name_files(self, added: Import, names: list[str]) -> None:
        files = list(dict.fromkeys([*added.files, *names]))
        added.files = files[-_MAX_SYNCED_NAMES:] if added.is_synced else files

    def _replaced_by(self, added: Import) -> list[Import]:
        in_use = self._history.contents.in_use
        return [each for each in self._earlier if each.number not in in_use and each.outlet == added.outlet]

    def _add(self, staging: Staging, info: SourceInfo) -> int:
        """Add one part, and return how many orders it has."""
        history, settings, notes = self._history, self._change.settings, self._context.notes
        forgotten = history.contents.forgotten
        masked = MaskedOrders(staging, info, settings, customer_key(self._change.home), forgotten)
        added = self._import_for(self._source.outlet or info.outlet)
        self._name_files(added, [info.name, *info.other_files])
        history.add_part(added, part := masked.part)
        batches, count = masked.batches(self._change.workers), 0
        if part.sheet:
            rows = [order for batch in batches for order in batch]
            place_sheet(history, added, part.sheet, rows, info.name, notes)
            batches = batched(rows)
        elif info.file_digest:
            refuse_if_read_without_ids(history, added, info.file_digest, info.name)
        replaced = self._replaced_by(added)
        adder = PartAdder(history, added, part, info.name, settings.shop.zone, notes, replaced)
        for orders in batches:
            adder.add(orders)
            count += len(orders)
        adder.finish()
        history.store_shop_events(part, masked.shop_events())
        self._currencies += Counter() if info.is_addendum else masked.currencies
        if products := masked.product_list(self._currency_of_prices()):
            keep_products(
                history, added, products, notes, is_for_any_line=info.uses_listed_costs, replaced=replaced
            )
        # An earlier copy of such an order may have come without the address by which the buyer was erased.
        if masked.erased - forgotten.orders:
            forgotten.orders |= masked.erased
            erase_forgotten(history)
        masked.note_assumptions()
        return count

    def _import_for(self, outlet: str) -> Import:
        if outlet in self._imports:
            return self._imports[outlet]
        history, source = self._history, self._source
        if source.is_live and not source.adds:
            # `sync` replaces its own earlier reading, and an import by hand that stood in for that.
            history.use(
                each.number
                for each in history.imports
                if each.is_added
                or each in self._imports.values()
                or not (each.is_synced or each.outlet == outlet)
            )
        synced = (
            each for each in history.imports if each.is_synced and each.outlet == outlet and not each.shop
        )
        if not (added := next(synced, None) if source.is_live and source.adds else None):
            added = history.add_import(outlet)
            added.is_added, added.is_synced = source.adds, source.is_live
        return self._imports.setdefault(outlet, added)

    def _sorted_files(self) -> tuple[Sequence[Iterable[OrderReader]], Source | None]:
        source, context = self._source, self._context
        if not source.is_database():
            # A database needs none of the readers of files, which take a while to load.
            from counterhand.ingest.pipeline.order_formats import sort_order_files

            return sort_order_files(source, context, has_orders=source.adds and bool(self._history.imports))
        if source.transactions or source.products:
            raise CounterhandError(Notice("only_with_exports"))

        def stage(staging: Staging) -> SourceInfo:
            tables, scratch = [*COLUMNS, CUSTOMERS], self._change.snapshot.folder
            with open_database(
                source.location, source.mapping, tables, context, scratch=scratch, is_live=source.is_live
            ) as database:
                return stage_database(database, staging, self._change.settings)

        return [[stage]], None
