"""`import orders`: read and mask the orders, put them in the history, and build a snapshot from that."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from counterhand.core.errors import CounterhandError, TooFewItemsError
from counterhand.core.notices import Notice
from counterhand.core.parallel import batched
from counterhand.core.progress import Progress, no_progress
from counterhand.core.text import comma_list, counted, quoted
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.reference_schema import COLUMNS
from counterhand.ingest.history.adding import PartAdder
from counterhand.ingest.history.building import Built
from counterhand.ingest.history.erasing import erase_forgotten
from counterhand.ingest.history.file import customer_key
from counterhand.ingest.history.imports import Import
from counterhand.ingest.history.products import keep_products
from counterhand.ingest.history.publishing import Change
from counterhand.ingest.history.sheets import place_sheet, refuse_if_read_without_ids
from counterhand.ingest.history.undo import keep_for_undo
from counterhand.ingest.orders.masked_orders import MaskedOrders
from counterhand.ingest.orders.staging import OrderReader, SourceInfo, Staging
from counterhand.ingest.pipeline.order_history import changing_orders, has_lost_key
from counterhand.ingest.pipeline.order_status import publish_order_status
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.sources.database.orders import stage_database
from counterhand.ingest.sources.database.reader import CUSTOMERS, open_database
from counterhand.settings.loading import Settings
from counterhand.snapshots.orders.storage import DATABASE_FILE

# A source that `sync` reads may have another name each day. Only this many of the latest are listed.
_MAX_SYNCED_NAMES = 20


@dataclass(frozen=True)
class OrdersReport(Built):
    format: str
    path: Path
    notes: Notes
    # What else the owner could pass, to close a data gap.
    hints: list[str]
    # How many orders there were before they were added to. 0 if they were replaced.
    earlier_orders: int
    # How many their buyers can look up. None if shoppers.order_status is off.
    for_shoppers: int | None
    # The number and outlet of each import that it made or renewed.
    imports: dict[int, str]

    @property
    def orders(self) -> int:
        return self.statuses.total()


def import_orders(
    home: Path, source: Source, settings: Settings, progress: Progress = no_progress, *, at_least: int = 0
) -> OrdersReport:
    """Raises `TooFewItemsError` if there are fewer than `at_least` orders."""
    context = source.context(settings, progress)
    notes, replaces_all = context.notes, not (source.adds or source.is_live)
    with changing_orders(home, settings, replaces_all=replaces_all) as change:
        history = change.history
        earlier, earlier_orders = list(history.contents.in_use), history.contents.orders if source.adds else 0
        if replaces_all:
            history.use([])
        hints: list[str] = []
        if source.live_orders:
            format_name = source.live_orders.add_to(history, source, context)
        else:
            format_name, hints = _FileImport(change, source, context).add_all()
        made = [each for each in history.imports if each.last_step == history.contents.step]
        if source.recosts:
            _recost(change, made, source.outlet)
        keep_for_undo(history, earlier, notes, is_synced=source.is_live)
        if has_lost_key(change):
            notes.about_file(
                "history/customer.key has been lost or replaced, so earlier buyers count as new. "
                "Put it back, or import all orders again."
            )
        built = change.build(progress)
        if built.statuses.total() < at_least:
            raise TooFewItemsError(built.statuses.total())
        change.publish(built)
        for_shoppers = publish_order_status(home, settings, notes)
    adjusted, examples = built.adjusted
    if adjusted:
        notes.about_file(
            Notice("totals_are_adjusted", count=adjusted, names=comma_list(map(quoted, examples)))
        )
    if built.uncovered:
        notes.about_file(
            f"The payments do not cover {counted(built.uncovered, 'paid order')}. Export them for "
            "the same days as the orders."
        )
    return OrdersReport(
        **vars(built),
        format=format_name,
        path=change.snapshot.folder / DATABASE_FILE,
        notes=notes,
        hints=hints,
        earlier_orders=earlier_orders,
        for_shoppers=for_shoppers,
        imports={each.number: each.outlet for each in made},
    )


def _recost(change: Change, made: list[Import], outlet: str) -> None:
    if not any(each.products for each in made):
        raise CounterhandError("--recost takes its costs from a list of products, and none was given.")
    for each in made:
        each.recost_step, each.recost_outlet = change.history.contents.step, outlet
    change.history.changes.is_everything = True


class _FileImport:
    """Adds the files or the database of one command. Each outlet among them makes one import."""

    def __init__(self, change: Change, source: Source, context: ImportContext) -> None:
        self._change, self._history, self._source, self._context = change, change.history, source, context
        self._imports: dict[str, Import] = {}
        # The imports that were in use, some of which a reading by `sync` may take the place of.
        self._earlier = change.history.imports

    def add_all(self) -> tuple[str, list[str]]:
        """Return the names of the formats, and the readers' hints."""
        read: list[SourceInfo] = []
        empty: list[str] = []
        for stage in self._readers():
            with closing(Staging()) as staging:
                info = stage(staging)
                if info.lacks_ids and any(each.file_digest == info.file_digest for each in read):
                    self._context.notes.about_file(
                        f"{info.name} is the same as another of these files, and counts once."
                    )
                    continue
                read.append(info)
                if not self._add(staging, info) and not (info.lists_only_products or info.is_addendum):
                    empty.append(info.name)
        if empty and len(empty) == sum(not info.is_addendum for info in read):
            problem = self._context.notes.first_row_problem()
            raise CounterhandError(
                f"{empty[0]} has no orders{f' that can be read. {problem}' if problem else '.'}"
            )
        for name in empty:
            self._context.notes.about_file(f"{name} has no orders that can be read.")
        hints = dict.fromkeys(hint for info in read for hint in info.hints)
        named = [info for info in read if not info.is_addendum] or read
        return " and ".join(dict.fromkeys(info.format for info in named)), list(hints)

    def _add(self, staging: Staging, info: SourceInfo) -> int:
        """Add one part, and return how many orders it has."""
        history, settings, notes = self._history, self._change.settings, self._context.notes
        forgotten = history.contents.forgotten
        masked = MaskedOrders(staging, info, settings, customer_key(self._change.home), forgotten)
        added = self._import_for(self._source.outlet or info.outlet)
        files = list(dict.fromkeys([*added.files, info.name, *info.other_files]))
        added.files = files[-_MAX_SYNCED_NAMES:] if added.is_synced else files
        history.add_part(added, part := masked.part)
        batches, count = masked.batches(self._change.workers), 0
        if part.sheet:
            rows = [order for batch in batches for order in batch]
            place_sheet(history, added, part.sheet, rows, info.name, notes)
            batches = batched(rows)
        elif info.file_digest:
            refuse_if_read_without_ids(history, added, info.file_digest, info.name)
        replaced = [each for each in self._earlier if each.number not in history.contents.in_use]
        replaced = [each for each in replaced if each.outlet == added.outlet]
        adder = PartAdder(history, added, part, info.name, settings.shop.zone, notes, replaced)
        for orders in batches:
            adder.add(orders)
            count += len(orders)
        adder.finish()
        history.store_shop_events(part, masked.shop_events())
        earlier_currency = next(
            (each.products.currency for each in reversed(history.imports) if each.products), ""
        )
        if products := masked.product_list(earlier_currency):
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

    def _readers(self) -> Iterator[OrderReader]:
        source, context = self._source, self._context
        if not source.is_database():
            # A database needs none of the readers of files, which take a while to load.
            from counterhand.ingest.pipeline.order_formats import file_readers

            yield from file_readers(source, context, has_orders=source.adds and bool(self._history.imports))
            return
        if source.transactions or source.products:
            raise CounterhandError(Notice("only_with_shopify_orders"))

        def stage(staging: Staging) -> SourceInfo:
            tables, scratch = [*COLUMNS, CUSTOMERS], self._change.snapshot.folder
            with open_database(
                source.location, source.mapping, tables, context, scratch=scratch, is_live=source.is_live
            ) as database:
                return stage_database(database, staging, self._change.settings)

        yield stage
