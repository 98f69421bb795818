"""`import orders`: read and mask the orders, put them in the history, and build a snapshot from that."""

from dataclasses import dataclass
from pathlib import Path

from counterhand.core.errors import CounterhandError, LossError, TooFewItemsError
from counterhand.core.notices import Notice
from counterhand.core.progress import Progress, no_progress
from counterhand.core.text import comma_list, counted, quoted
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.history.building import Built
from counterhand.ingest.history.imports import Import
from counterhand.ingest.history.publishing import Change
from counterhand.ingest.history.undo import keep_for_undo
from counterhand.ingest.pipeline.order_files import FileImport
from counterhand.ingest.pipeline.order_history import changing_orders, has_lost_key
from counterhand.ingest.pipeline.order_products import forget_waiting_catalog, take_waiting_catalog
from counterhand.ingest.pipeline.order_status import publish_order_status
from counterhand.ingest.pipeline.source import Source
from counterhand.settings.loading import Settings
from counterhand.snapshots.orders.storage import DATABASE_FILE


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
        earlier, earlier_orders = list(history.contents.in_use), history.contents.orders
        if replaces_all:
            history.use([])
        take_waiting_catalog(home, history)
        hints: list[str] = []
        files = FileImport(change, source, context)
        if source.live_orders:
            format_name = source.live_orders.add_to(history, source, context)
        else:
            format_name, hints = files.add_all()
        made = [each for each in history.imports if each.last_step == history.contents.step]
        if source.recosts:
            _recost(change, made, source.outlet)
        lost = keep_for_undo(history, earlier, notes, is_synced=source.is_live)
        if lost and source.refuses_loss:
            raise LossError(lost, earlier_orders)
        if has_lost_key(change):
            notes.about_file(
                "history/customer.key has been lost or replaced, so earlier buyers count as new. "
                "Put it back, or import all orders again."
            )
        built = change.build(progress)
        if built.statuses.total() < at_least:
            raise TooFewItemsError(built.statuses.total())
        change.publish(built)
        forget_waiting_catalog(home)
        for_shoppers = publish_order_status(home, settings, notes)
    for name in built.unlisted if files.has_products else ():
        notes.count("Items that match no one variant of the product export, kept with no cost", quoted(name))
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
        earlier_orders=earlier_orders if source.adds else 0,
        for_shoppers=for_shoppers,
        imports={each.number: each.outlet for each in made},
    )


def _recost(change: Change, made: list[Import], outlet: str) -> None:
    if not any(each.products for each in made):
        raise CounterhandError("--recost takes its costs from a list of products, and none was given.")
    for each in made:
        each.recost_step, each.recost_outlet = change.history.contents.step, outlet
    change.history.changes.is_everything = True
