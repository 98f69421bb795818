"""The report's data, shared by the terminal output, the HTML page and `--json`."""

from collections import Counter
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from counterhand.core.errors import CounterhandError
from counterhand.core.text import clean_line, counted
from counterhand.owner.report import traffic, unmet_demand
from counterhand.owner.report.audit_log import AuditHistory, between, read_calls
from counterhand.owner.report.empty_searches import EmptySearch, empty_searches
from counterhand.owner.report.sequences import UnusualSequence, sequences_in
from counterhand.owner.report.spikes import Spike, spikes_in
from counterhand.serve.gate.audit import log_files
from counterhand.settings.loading import Settings
from counterhand.shoppers.alerts.demand import Demand, read_demand
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.catalog.tokenizer import shared_language
from counterhand.snapshots.manifest import is_published
from counterhand.snapshots.services.model import SERVICES
from counterhand.snapshots.watcher import Watcher

MAX_ROWS = 100


class ActivitySummary(BaseModel):
    shop: str
    # True for a business with services and no products.
    has_only_services: bool
    # Whether a shopper who waits can be told of a restock.
    can_send: bool
    since: datetime
    until: datetime
    timezone: str
    step_minutes: int
    totals: traffic.Counts
    callers: int
    refusals: dict[str, int]
    tools: list[traffic.ToolCounts]
    over_time: list[traffic.StepCounts]
    spikes: list[Spike]
    sequences: list[UnusualSequence]
    empty_searches: list[EmptySearch]
    filtered_searches: list[EmptySearch]
    sold_out: list[unmet_demand.SoldOut]
    sizes_not_offered: list[unmet_demand.MissingSize]
    # The length of each of the five lists above before it was truncated to `MAX_ROWS`.
    matched_counts: dict[str, int]
    notes: list[str]


def summarise(
    home: Path, settings: Settings, now: datetime, period: timedelta, spike_window: timedelta
) -> ActivitySummary:
    if not home.is_dir():
        raise CounterhandError(f"There is no home at {home}, so there is nothing to report.")
    log, since = read_calls(home), now - period
    requests, notes = between(log.calls, since, now), _gaps(home, log, since)
    # A host reads the cards' page on its own, so what is not a tool call counts only if it goes wrong.
    calls = [call for call in requests if call.is_tool_call or call.outcome != "ok"]
    served = Watcher(home, CATALOG, partial(CatalogReader, settings=settings.catalog)).current_if_any()
    catalog = served[1] if served else None
    searches = empty_searches(calls, shared_language(settings.shop.language), catalog, now)
    asked = [*calls, *searches.explained]
    lists: dict[str, list[Any]] = {
        "sequences": sequences_in(requests),
        "empty_searches": searches.not_sold,
        "filtered_searches": searches.filtered_out,
        "sold_out": unmet_demand.sold_out(asked, _alerts(home, settings, notes), catalog) if catalog else [],
        "sizes_not_offered": unmet_demand.missing_sizes(asked, catalog) if catalog else [],
    }
    return ActivitySummary(
        shop=clean_line(settings.shop.name),
        has_only_services=not catalog and is_published(home, SERVICES),
        can_send=settings.can_send,
        since=since,
        until=now,
        timezone=settings.shop.timezone,
        step_minutes=traffic.step_for(period) // timedelta(minutes=1),
        totals=traffic.Counts.of(calls),
        callers=len({call.caller for call in calls}),
        refusals=dict(Counter(call.decision for call in calls if call.is_refusal).most_common()),
        tools=traffic.by_tool(calls),
        over_time=traffic.over_time(calls, since, now, settings.shop.zone),
        spikes=spikes_in(log.calls, now, spike_window, settings.report),
        matched_counts={name: len(rows) for name, rows in lists.items()},
        notes=notes,
        **{name: rows[:MAX_ROWS] for name, rows in lists.items()},
    )


def _gaps(home: Path, log: AuditHistory, since: datetime) -> list[str]:
    notes = []
    if log.unreadable_lines:
        notes.append(f"{counted(log.unreadable_lines, 'line')} of the audit log could not be read.")
    if log.calls and log.calls[0].time > since and log_files(home)[0].exists():
        notes.append(
            f"The log begins at {log.calls[0].time:%Y-%m-%d %H:%M} UTC. "
            "Raise audit.max_megabytes to keep more."
        )
    return notes


def _alerts(home: Path, settings: Settings, notes: list[str]) -> list[Demand]:
    try:
        return read_demand(home, settings)[0]
    except CounterhandError as error:
        notes.append(f"Waiting shoppers are not counted. {error}")
        return []
