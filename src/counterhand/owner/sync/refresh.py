"""Refreshing one source: skip it if unchanged, hold it back if it lost too many items, else publish it."""

import math
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from counterhand.core.errors import CounterhandError, NoOrdersYetError, TooFewItemsError
from counterhand.core.notices import Notice
from counterhand.core.text import counted
from counterhand.ingest.pipeline.configured import input_hash
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.publish import renew
from counterhand.owner.sync.settling import has_settled
from counterhand.owner.sync.sources import SyncedSource
from counterhand.owner.sync.state import LastImport, Peak, SyncState
from counterhand.owner.sync.steps import SyncStep
from counterhand.settings.loading import Settings
from counterhand.snapshots.checksums import damaged_files
from counterhand.snapshots.manifest import Manifest, served_manifest
from counterhand.snapshots.order_status.storage import ORDER_STATUS
from counterhand.snapshots.orders.storage import ORDERS
from counterhand.snapshots.watcher import Watcher

_ROWS_IN_A_WARNING = 5
_PEAK_SECONDS = 30 * 86_400


def refresh(
    home: Path,
    settings: Settings,
    synced: SyncedSource,
    state: SyncState,
    force: bool,
    sleep: Callable[[float], None],
) -> SyncStep:
    before = state.model_dump()
    try:
        source = synced.locate()
        if not has_settled(source, settings.sync.settle_seconds, sleep):
            return SyncStep(
                synced.name, "skipped", "A file is still being written. The next round will read it."
            )
        return _refresh(home, settings, synced, source, state, force)
    finally:
        if state.model_dump() != before:
            state.save(home)


def _refresh(
    home: Path, settings: Settings, synced: SyncedSource, source: Source, state: SyncState, force: bool
) -> SyncStep:
    name, kind = synced.name, synced.kind
    inputs = input_hash(source, settings)
    served, last = served_manifest(home, kind), state.published.get(name)
    source_inputs = input_hash(source, settings, source_only=True) or ""
    # Reading the orders again applies the new settings, and keeps those that the owner added.
    is_same_source = (
        kind is not ORDERS and last and source_inputs and last.source_fingerprint == source_inputs
    )
    if served and last and (last.fingerprint == inputs or is_same_source):
        is_intact = not damaged_files(kind.root(home) / served.folder, served.files, read_all=True)
        if is_intact and last.folder == served.folder and last.fingerprint == inputs:
            if (data_as_of := _downloaded_as_of(source)) and data_as_of != served.data_as_of:
                renew(home, kind, served, data_as_of)
                if kind is ORDERS and (for_shoppers := served_manifest(home, ORDER_STATUS)):
                    renew(home, ORDER_STATUS, for_shoppers, data_as_of)
            return _unchanged(name, served)
        # An unchanged source file must not overwrite a later manual import, even if a setting has changed.
        if is_intact and last.folder != served.folder and not source.fetched and not force:
            return SyncStep(name, "skipped", Notice("own_import_stays", "sync_now"), served.revision)
    previous_count = _served_count(home, synced)
    peak = _peak(None if force else state.peaks.get(name), served, 0 if force else previous_count)
    at_least = math.ceil(peak.count * (100 - settings.sync.max_loss_percent) / 100)
    try:
        count, notes = synced.publish(source, at_least)
    except NoOrdersYetError as error:
        return SyncStep(name, "skipped", str(error))
    except TooFewItemsError as error:
        lately = f" There were lately {peak.count:,}." if peak.count > previous_count else ""
        has = counted(error.count, synced.noun)
        message = Notice("held_back", "accept_loss", has=has, had=previous_count, lately=lately)
        return SyncStep(name, "held_back", message, served.revision if served else None)
    if not (fresh := served_manifest(home, kind)):
        raise CounterhandError(f"The {kind.name} snapshot was removed as soon as it was published.")
    reached_at = time.time() if count >= peak.count else peak.reached_at
    state.peaks[name] = Peak(count=max(count, peak.count), reached_at=reached_at, folder=fresh.folder)
    if inputs:
        state.published[name] = LastImport(
            fingerprint=inputs, folder=fresh.folder, source_fingerprint=source_inputs
        )
    elif served and served.revision == fresh.revision:
        return _unchanged(name, fresh)
    fewer = f", {previous_count - count:,} fewer than before" if count < previous_count else ""
    done = Notice("synced", has=counted(count, synced.noun), fewer=fewer, revision=fresh.revision)
    return SyncStep(name, "published", done, fresh.revision, notes.render(_ROWS_IN_A_WARNING))


def _peak(known: Peak | None, served: Manifest | None, served_count: int) -> Peak:
    """Losses are measured from a recent peak, or a source could shrink to nothing in small steps."""
    now = time.time()
    if known and served and known.folder == served.folder and now - known.reached_at < _PEAK_SECONDS:
        return known
    return Peak(count=served_count, reached_at=now, folder="")


def _downloaded_as_of(source: Source) -> datetime | None:
    """Return a download's `data_as_of`: its fetch time, or an older inventory file's modification time."""
    if not source.fetched:
        return None
    times = (datetime.fromtimestamp(int(path.stat().st_mtime), UTC) for path in source.inventory)
    return min([source.fetched.fetched_at, *times])


def _served_count(home: Path, synced: SyncedSource) -> int:
    served = Watcher(home, synced.kind, synced.count_served).current_if_any() if synced.count_served else None
    return served[1] if served else 0


def _unchanged(name: str, served: Manifest) -> SyncStep:
    return SyncStep(name, "unchanged", Notice("unchanged", revision=served.revision), served.revision)
