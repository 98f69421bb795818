"""Health: each source's age and last error, the mail, the checks, and what assistants did."""

from datetime import timedelta
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.owner.console import formats
from counterhand.owner.console.screens.job import started
from counterhand.owner.console.served import KINDS
from counterhand.owner.console.tasks import upkeep
from counterhand.owner.console.view import View
from counterhand.owner.pages.tables import Cell, Table
from counterhand.owner.report.page import activity
from counterhand.owner.report.spikes import SPIKE_WINDOW
from counterhand.owner.report.summary import summarise
from counterhand.owner.sync.rounds import has_work
from counterhand.owner.sync.state import SyncState
from counterhand.owner.verify.evidence import evidence_path, read_evidence
from counterhand.shoppers.alerts.demand import read_demand, read_queued_count
from counterhand.snapshots.freshness import format_age, is_stale, stale_after_hours
from counterhand.snapshots.manifest import served_manifest

_STATES = {
    "pass": Cell("Passed", tone="good"),
    "warn": Cell("Warning", tone="warn"),
    "fail": Cell("Failed", tone="bad"),
}
_ACTIVITY_PERIOD = timedelta(days=30)


async def overview(view: View) -> Response:
    home, settings = view.shop.home, view.shop.settings
    evidence = read_evidence(evidence_path(home))
    checks = sorted(
        evidence.checks if evidence else (), key=lambda check: ("fail", "warn", "pass").index(check.state)
    )
    rows = [(f"{c.subject.capitalize()}: {c.name}", _STATES[c.state], c.detail) for c in checks]
    state = SyncState.load(home)
    return view.page(
        "health.html",
        sources=_sources(view, state),
        round_problems=_round_problems(view, state),
        can_sync=settings.sources.are_named,
        is_held_back=any(step.state == "held_back" for step in state.last_steps.values()),
        can_send=settings.can_send,
        mail=await run_in_threadpool(_mail, view),
        evidence=evidence,
        checks=Table("Checks", "", ("Check", "Result", "Detail"), rows, len(rows)),
        backups=sorted((home / "backups").glob("*.backup"))[-1:],
    )


def _sources(view: View, state: SyncState) -> Table:
    settings, now, rows = view.shop.settings, utc_now(), []
    for name, kind in KINDS.items():
        manifest, is_synced = served_manifest(view.shop.home, kind), bool(getattr(settings.sources, name))
        if not (manifest or is_synced):
            continue
        last = state.last_steps.get(name) if is_synced else None
        if last and last.state in ("failed", "held_back"):
            condition = Cell("Failed" if last.state == "failed" else "Held back", tone="bad")
        elif not manifest or is_stale(manifest.data_as_of, now, stale_after_hours(kind, settings)):
            condition = Cell("Old" if manifest else "Not read yet", tone="warn")
        else:
            condition = Cell("Fresh", tone="good")
        how = "Not synced yet." if is_synced else "Imported by hand. To refresh it, import a new export."
        said = f"{formats.time(last.time, settings.shop.zone)}: {last.message}" if last else how
        if last and manifest and manifest.snapshot_at > last.time:
            changed = f"Changed by hand on {formats.time(manifest.snapshot_at, settings.shop.zone)}."
            # A source that failed is still to be mended. Any other result is of data that is gone.
            said = f"{changed} Before that, {said}" if condition.tone == "bad" else changed
        rows.append(
            (name.capitalize(), condition, format_age(now - manifest.data_as_of) if manifest else "", said)
        )
    return Table("Your data", "", ("Source", "State", "Age", "Last sync"), rows, len(rows))


def sync_problems(view: View) -> list[str]:
    """Return what went wrong in the last round, and is still to be mended."""
    state = SyncState.load(view.shop.home)
    sources = [row for row in _sources(view, state).cells() if row[1].tone == "bad"]
    return [f"Your {row[0].text.lower()} were not synced." for row in sources] + _round_problems(view, state)


def _round_problems(view: View, state: SyncState) -> list[str]:
    """Return what failed in the last round, besides reading a source."""
    steps, latest = state.last_steps, view.shop.rounds.latest
    problems = [step.message for name, step in steps.items() if name not in KINDS and step.state == "failed"]
    # A round of the clock that could not begin has left no record, so any record is of an earlier round.
    if latest and latest.has_failed and all(step.time < latest.started_at for step in steps.values()):
        problems += [fact for each in latest.outcomes for fact in each.facts]
    return problems if has_work(view.shop.settings) else []


def _mail(view: View) -> dict[str, object]:
    home, settings = view.shop.home, view.shop.settings
    try:
        (demand, unsent), queued = read_demand(home, settings), read_queued_count(home, settings)
    except CounterhandError as error:
        return {"problem": str(error)}
    rows = [(each.name, each.state.capitalize(), each.error, each.attempts) for each in unsent]
    return {
        "problem": "",
        "waiting": sum(each.waiting for each in demand),
        "queued": queued,
        "unsent": Table(
            "Mail that could not be sent", "", ("About", "State", "Why", "Tries"), rows[:50], len(rows)
        ),
    }


async def assistants(view: View) -> Response:
    shop = view.shop
    summary = await run_in_threadpool(
        summarise, shop.home, shop.settings, utc_now(), _ACTIVITY_PERIOD, SPIKE_WINDOW
    )
    return view.page("assistants.html", 200, days=_ACTIVITY_PERIOD.days, **activity(summary))


async def sync(view: View) -> Response:
    return await started(view, "Syncing", partial(upkeep.sync, bool(view.sent("force"))))


async def verify(view: View) -> Response:
    return await started(view, "Checking", upkeep.verify)


async def backup(view: View) -> Response:
    return await started(view, "Backing up", upkeep.backup)
