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
        round_problems=_round_problems(view),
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
        last, how = state.last_steps.get(name), "Not synced yet."
        if not is_synced:
            last, how = None, "Imported by hand. To refresh it, import a new export."
        elif last and manifest and manifest.snapshot_at > last.time:
            changed = formats.time(manifest.snapshot_at, settings.shop.zone)
            last, how = None, f"Changed by hand on {changed}, and not synced since."
        if last and last.state in ("failed", "held_back"):
            condition = Cell("Failed" if last.state == "failed" else "Held back", tone="bad")
        elif not manifest or is_stale(manifest.data_as_of, now, stale_after_hours(kind, settings)):
            condition = Cell("Old" if manifest else "Not read yet", tone="warn")
        else:
            condition = Cell("Fresh", tone="good")
        said = f"{formats.time(last.time, settings.shop.zone)}: {last.message}" if last else how
        rows.append(
            (name.capitalize(), condition, format_age(now - manifest.data_as_of) if manifest else "", said)
        )
    return Table("Your data", "", ("Source", "State", "Age", "Last sync"), rows, len(rows))


def sync_problems(view: View) -> list[str]:
    """Return what went wrong in the last round, and is still to be mended."""
    state = SyncState.load(view.shop.home)
    sources = [row for row in _sources(view, state).cells() if row[1].tone == "bad"]
    return [f"Your {row[0].text.lower()} were not synced." for row in sources] + _round_problems(view)


def _round_problems(view: View) -> list[str]:
    """Return what failed in the last round, besides reading a source."""
    steps, latest = SyncState.load(view.shop.home).last_steps, view.shop.rounds.latest
    problems = [step.message for name, step in steps.items() if name not in KINDS and step.state == "failed"]
    # A round that could not begin has one outcome, and has left no record.
    if latest and not latest.is_cancelled and [each.tone for each in latest.outcomes] == ["bad"]:
        problems += latest.outcomes[0].facts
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
