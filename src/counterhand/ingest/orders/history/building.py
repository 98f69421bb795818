"""Building a snapshot from the history: all of it, or only the orders that differ from an earlier one's."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from counterhand.core.parallel import batched, map_batches
from counterhand.core.periods import utc_now
from counterhand.core.progress import Progress
from counterhand.ingest.orders.data_gaps import Covered, combined_gaps
from counterhand.ingest.orders.history.batches import FLAGS, UNCOVERED, Batch, make_batch
from counterhand.ingest.orders.history.build_state import BuildState, BuiltOrders, saved_state
from counterhand.ingest.orders.history.outdated import outdated_times
from counterhand.ingest.orders.history.rules import BuildRules
from counterhand.ingest.orders.history.store import OrderHistory
from counterhand.ingest.orders.ledger_rows import ledger_gaps
from counterhand.ingest.orders.shared_values import FirstUses, Ids, SharedValues
from counterhand.ingest.orders.writer import OrdersWriter
from counterhand.snapshots.checksums import FileChecksum
from counterhand.snapshots.orders.analytics.tallies import Tally
from counterhand.snapshots.orders.numbering import numbers_at
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.storage import OrdersMetadata

# The rows of the orders that are redone are held in memory. Past a third of all, a whole build is as quick.
_MAX_REDONE, _MAX_REDONE_SHARE = 50_000, 1 / 3


@dataclass(frozen=True)
class Built:
    metadata: OrdersMetadata
    tally: Tally
    # The paid orders that their files of payments do not cover.
    uncovered: int
    # How many orders' rows were made. The others' were kept.
    redone: int


class _Update(NamedTuple):
    state: BuildState
    values: SharedValues
    # The numbers whose orders give way to the batches.
    spans: list[range]
    batches: list[Batch]


def build_snapshot(
    history: OrderHistory,
    path: Path,
    currency: str,
    stuck_after_days: int,
    progress: Progress,
    earlier: OrdersReader | None = None,
) -> Built:
    """Write the snapshot and save the history.

    `currency` is the shop's own, if it is known. `earlier` is the snapshot of the history before it changed.
    """
    rules = BuildRules(history.parts, history.product_list, stuck_after_days)
    update = earlier and _plan_update(history, rules, earlier)
    values = update.values if update else SharedValues(rules.listed_products, Ids())
    orders = BuiltOrders(
        history.database, update.state if update else BuildState(values.first_uses, values.ids)
    )
    with closing(OrdersWriter(path, values, earlier.path if earlier and update else None)) as writer:
        if update:
            redone = _write_update(update, orders, writer)
        else:
            redone = _write_all(history, rules, values, orders, writer, progress)
        writer.add_shop_events(history.shop_events())
        tally = writer.store_sums()
        history.drop_parts_except(orders.state.sizes())
        metadata = _finish(writer, rules, orders.state, tally, currency)
    if update:
        history.files.share_records()
    else:
        orders.state.records_checksum = history.files.write_records().model_dump_json()
    orders.save(metadata.revision, stuck_after_days)
    history.files.save()
    return Built(metadata, tally, orders.state.flagged(UNCOVERED).total(), redone)


def _plan_update(history: OrderHistory, rules: BuildRules, earlier: OrdersReader) -> _Update | None:
    """None means that every order must be redone, or might as well be."""
    state = saved_state(history.database, earlier.metadata.revision, rules.stuck_after_days)
    if not state or history.must_be_repacked:
        return None
    if not history.files.can_share_records(FileChecksum.model_validate_json(state.records_checksum)):
        return None
    before = BuildRules(history.earlier_parts, history.earlier_product_list, rules.stuck_after_days)
    if (times := outdated_times(earlier.database, before, rules, state.sold)) is None:
        return None
    history.mark_changed(times)
    if (count := history.count_changed()) > min(_MAX_REDONE, earlier.size * _MAX_REDONE_SHARE):
        return None
    batches, fresh = list(_batches(rules, history.changed_records(), count)), FirstUses()
    for batch in batches:
        fresh.extend(batch.first_uses)
    spans = list(map(numbers_at, history.changed_times()))
    if not (uses := state.first_uses.redone(spans, fresh)):
        return None
    values = SharedValues(rules.listed_products, state.ids)
    values.take(uses)
    if not values.keeps_earlier_ids():
        return None
    state.first_uses, state.ids = values.first_uses, values.ids
    return _Update(state, values, spans, batches)


def _write_update(update: _Update, orders: BuiltOrders, writer: OrdersWriter) -> int:
    writer.remove(orders.remove(update.spans, update.batches))
    for batch in update.batches:
        writer.add(batch.tables, orders.add(batch))
    writer.set_repeats(orders.correct_repeats())
    return sum(len(batch.orders) for batch in update.batches)


def _write_all(
    history: OrderHistory,
    rules: BuildRules,
    values: SharedValues,
    orders: BuiltOrders,
    writer: OrdersWriter,
    progress: Progress,
) -> int:
    orders.clear()
    done, count = 0, history.count()
    for batch in _batches(rules, history.records(), count):
        values.take(batch.first_uses)
        writer.add(batch.tables, orders.add(batch))
        done += len(batch.orders)
        progress("Writing", done, count)
    return count


def _batches(
    rules: BuildRules, records: Iterable[tuple[int | None, int, bytes]], count: int
) -> Iterator[Batch]:
    return map_batches(partial(make_batch, rules), batched(_numbered(records)), count)


def _numbered(records: Iterable[tuple[int | None, int, bytes]]) -> Iterator[tuple[int, int, bytes]]:
    number = -1
    for created_at, part, record in records:
        number = max(number + 1, numbers_at(created_at).start)
        yield number, part, record


def _finish(
    writer: OrdersWriter, rules: BuildRules, state: BuildState, tally: Tally, shop_currency: str
) -> OrdersMetadata:
    currencies = [code for code, _ in tally.currencies()]
    preferred = (rules.listed.currency if rules.listed else "", shop_currency, currencies[0])
    currency = next(code for code in preferred if code in currencies)
    writer.add_products(rules.listed_products, currency, currencies)
    sizes, uncovered = state.sizes(), state.flagged(UNCOVERED)
    parts = {number: part for number, part in rules.parts.items() if sizes[number]}
    gaps = combined_gaps(
        [
            Covered(
                replace(rules.coverages[number], uncovered_orders=uncovered[number]), sizes[number], part.gaps
            )
            for number, part in parts.items()
        ]
    )
    is_demo = all(part.label == "demo" for part in parts.values())
    digests = [state.digests.get(is_repeat, 0) for is_repeat in (None, 0, 1)]
    writer.digest.update(ascii((digests, is_demo, currency, gaps.data_gaps)).encode())
    metadata = OrdersMetadata(
        revision=writer.digest.hexdigest()[:16],
        snapshot_at=utc_now().replace(microsecond=0),
        data_as_of=gaps.as_of,
        label="demo" if is_demo else "private",
        currency=currency,
        event_log_days=gaps.event_log_days,
        data_gaps=gaps.data_gaps,
        unseen_causes=gaps.unseen_causes,
        sales_gaps=ledger_gaps({flag: state.flagged(flag).total() for flag in FLAGS}) + gaps.sales_gaps,
    )
    writer.finish(metadata)
    return metadata
