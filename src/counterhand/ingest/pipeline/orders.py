"""`import orders`: read and mask the orders, put them in the history, and build a snapshot from that."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec import DecodeError

from counterhand.core.errors import CounterhandError, TooFewItemsError
from counterhand.core.garbage import rare_collections
from counterhand.core.progress import Progress, no_progress
from counterhand.core.text import counted
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.reference_schema import COLUMNS
from counterhand.ingest.orders.history.building import build_snapshot
from counterhand.ingest.orders.history.store import OrderHistory
from counterhand.ingest.orders.masked_orders import MaskedOrders
from counterhand.ingest.orders.staging import OrderReader, SourceInfo, Staging
from counterhand.ingest.pipeline.history import customer_key, new_history, served_history
from counterhand.ingest.pipeline.lost_orders import (
    keep_for_undo,
    keep_if_orders_are_lost,
    refuse_to_lose_orders,
)
from counterhand.ingest.pipeline.order_formats import file_readers
from counterhand.ingest.pipeline.order_status import publish_order_status
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.publish import intact_snapshot, new_snapshot
from counterhand.ingest.sources.database.orders import stage_database
from counterhand.ingest.sources.database.reader import CUSTOMERS, open_database
from counterhand.settings.loading import Settings
from counterhand.snapshots.orders.model import CAUSES, STATUSES, Cause, OrderStatus
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.storage import DATABASE_FILE, ORDERS, OrdersMetadata


@dataclass(frozen=True)
class OrdersReport:
    format: str
    path: Path
    metadata: OrdersMetadata
    currencies: list[str]
    statuses: Counter[OrderStatus]
    signals: Counter[Cause]
    notes: Notes
    # What else the owner could pass, to close a data gap.
    hints: list[str]
    # How many orders there were before they were added to. 0 if they were replaced.
    earlier_orders: int
    # How many their buyers can look up. None if shoppers.order_status is off.
    for_shoppers: int | None
    # For tests: how many were worked out in this import. The others' rows were taken from the earlier
    # snapshot.
    redone: int

    @property
    def orders(self) -> int:
        return self.statuses.total()


def import_orders(
    home: Path,
    source: Source,
    settings: Settings,
    progress: Progress = no_progress,
    *,
    at_least: int = 0,
) -> OrdersReport:
    """Raises `TooFewItemsError` if there are fewer than `at_least` orders."""
    context = source.context(settings, progress)
    notes = context.notes
    with _explaining(home, source), new_snapshot(home, ORDERS) as draft, rare_collections():
        earlier, path = served_history(home) if source.adds else None, draft.folder / DATABASE_FILE
        with new_history(home, draft, earlier, notes) as history:
            earlier_orders = history.count()
            had_comments = history.drop_comments(are_kept=settings.orders.keep_comments)
            had_tracking = history.drop_tracking_numbers(are_kept=settings.shoppers.order_status)
            hints: list[str] = []
            if source.live_orders:
                format_name = source.live_orders.add_to(history, context)
            else:
                format_name, hints = _add_source(home, source, history, draft.folder, settings, context)
            if history.count() < at_least:
                raise TooFewItemsError(history.count())
            served = _snapshot_of(home, earlier_orders) if earlier else None
            built = build_snapshot(
                history, path, context.currency, settings.orders.stuck_after_days, progress, served
            )
            metadata, tally = built.metadata, built.tally
            if not source.adds:
                keep_if_orders_are_lost(home, path, notes)
            elif not (served or (earlier and source.live_orders)):
                refuse_to_lose_orders(home, path, source)
            had_unwanted = had_comments or had_tracking
            # The kept snapshot may hold what is no longer wanted, even if the served one does not.
            must_replace = had_unwanted or history.keeps_less_than_before
            if source.adds and (must_replace or not source.is_live):
                keep_for_undo(
                    home, path, metadata.revision, may_keep=not had_unwanted, must_replace=must_replace
                )
            draft.publish(metadata.revision, metadata.data_as_of, metadata.snapshot_at)
        for_shoppers = publish_order_status(home, settings, notes)
    if built.uncovered:
        notes.about_file(
            f"The payments do not cover {counted(built.uncovered, 'paid order')}. Export them for "
            "the same days as the orders."
        )
    return OrdersReport(
        format_name,
        path,
        metadata,
        [code for code, _ in tally.currencies()],
        +Counter({status: tally.count(f"status:{status}") for status in STATUSES}),
        +Counter({cause: tally.count(cause) for cause in CAUSES}),
        notes,
        hints,
        earlier_orders,
        for_shoppers,
        built.redone,
    )


def _snapshot_of(home: Path, orders_in_history: int) -> OrdersReader | None:
    """Return the served snapshot, if it is intact and its history still has every order."""
    served = (folder := intact_snapshot(home, ORDERS)) and OrdersReader(folder / DATABASE_FILE)
    return served if served and served.size == orders_in_history else None


@contextmanager
def _explaining(home: Path, source: Source) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise CounterhandError(
            f"The import cannot write to {home} or the temporary folder: {error}."
        ) from None
    except (sqlite3.DatabaseError, DecodeError):
        if not source.adds:
            raise
        raise CounterhandError(
            "The history of orders is damaged, so nothing can be added to it. Import all orders again, "
            "without --add."
        ) from None


def _add_source(
    home: Path,
    source: Source,
    history: OrderHistory,
    scratch: Path,
    settings: Settings,
    context: ImportContext,
) -> tuple[str, list[str]]:
    """Return the names of the formats, and the readers' hints."""
    read: list[SourceInfo] = []
    empty: list[str] = []
    for stage in _readers(source, scratch, settings, context, has_orders=history.count() > 0):
        with closing(Staging(customer_key(home))) as staging:
            read.append(info := stage(staging))
            masked = MaskedOrders(staging, info, settings)
            part, count = history.add_part(masked.part), 0
            for orders in masked.batches():
                history.add_orders(orders, part)
                count += len(orders)
            history.add_shop_events(masked.shop_events())
            history.offer_products(masked.product_list(history.product_list[1]), part)
            masked.note_assumptions()
            empty += [info.name] * (not count and not info.lists_only_products)
    if len(empty) == len(read):
        problem = context.notes.first_row_problem()
        raise CounterhandError(
            f"{empty[0]} has no orders{f' that can be read. {problem}' if problem else '.'}"
        )
    for name in empty:
        context.notes.about_file(f"{name} has no orders that can be read.")
    hints = dict.fromkeys(hint for info in read for hint in info.hints)
    return " and ".join(dict.fromkeys(info.format for info in read)), list(hints)


def _readers(
    source: Source, scratch: Path, settings: Settings, context: ImportContext, *, has_orders: bool
) -> Iterator[OrderReader]:
    if not source.is_database():
        yield from file_readers(source, context, has_orders=has_orders)
        return
    if source.transactions or source.products:
        raise CounterhandError(
            "--transactions and --products go with a Shopify orders export, not a database."
        )

    tables = [*COLUMNS, *[CUSTOMERS] * settings.shoppers.order_status]

    def stage(staging: Staging) -> SourceInfo:
        with open_database(
            source.location, source.mapping, tables, context, scratch=scratch, is_live=source.is_live
        ) as database:
            return stage_database(database, staging, settings)

    yield stage
