"""Health: each source's age and last error, the mail, the checks, and what assistants did."""

from datetime import timedelta
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.owner.console import formats, tasks
from counterhand.owner.console.view import View, see
from counterhand.owner.pages.tables import Cell, Table
from counterhand.owner.report.page import activity
from counterhand.owner.report.spikes import SPIKE_WINDOW
from counterhand.owner.report.summary import summarise
from counterhand.owner.sync.state import SyncState
from counterhand.owner.verify.evidence import evidence_path, read_evidence
from counterhand.shoppers.alerts.demand import read_demand, read_queued_count
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.freshness import format_age, is_stale, stale_after_hours
from counterhand.snapshots.manifest import served_manifest
from counterhand.snapshots.orders.storage import ORDERS
from counterhand.snapshots.pages.model import PAGES
from counterhand.snapshots.services.model import SERVICES

_SOURCES = {"products": CATALOG, "orders": ORDERS, "services": SERVICES, "pages": PAGES}
_STATES = {
    "pass": Cell("Passed", tone="good"),
    "warn": Cell("Warning", tone="warn"),
    "fail": Cell("Failed", tone="bad"),
}
_ACTIVITY_PERIOD = timedelta(days=7)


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
    for name, kind in _SOURCES.items():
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
        rows.append(
            (name.capitalize(), condition, format_age(now - manifest.data_as_of) if manifest else "", said)
        )
    return Table("Your data", "", ("Source", "State", "Age", "Last sync"), rows, len(rows))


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
    return view.page("assistants.html", 200, **activity(summary))


async def sync(view: View) -> Response:
    view.shop.jobs.start("Syncing", "health", partial(tasks.sync, bool(view.sent("force"))))
    return see("/job")


async def verify(view: View) -> Response:
    view.shop.jobs.start("Checking", "health", tasks.verify)
    return see("/job")


async def backup(view: View) -> Response:
    view.shop.jobs.start("Backing up", "health", tasks.backup)
    return see("/job")
