"""One sync round: refresh each source, send mail, check the audit log. A failed step stops no other."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from counterhand.core.errors import CounterhandError, explain
from counterhand.core.notices import Notice, Surface, worded
from counterhand.core.periods import utc_now
from counterhand.ingest.pipeline.live.shops import LiveShops
from counterhand.ingest.pipeline.order_history import repair_orders
from counterhand.ingest.pipeline.order_status import follow_order_status_setting
from counterhand.owner.sync.alerts import send_due_alerts
from counterhand.owner.sync.refresh import refresh
from counterhand.owner.sync.sources import synced_sources
from counterhand.owner.sync.state import LastStep, SyncState, sync_folder
from counterhand.owner.sync.steps import SyncStep
from counterhand.owner.sync.warnings import round_warnings
from counterhand.settings.loading import FILE_NAME, Settings


class SyncIsRunningError(CounterhandError):
    pass


@dataclass(frozen=True)
class Round:
    steps: list[SyncStep]
    warnings: list[str]


def has_work(settings: Settings) -> bool:
    return bool(settings.sources.are_named or settings.owner.email or settings.can_send)


def require_work(home: Path, settings: Settings) -> None:
    if not has_work(settings):
        raise CounterhandError(Notice("no_sources", "name_sources", path=str(home / FILE_NAME)))


def run_round(
    home: Path,
    settings: Settings,
    *,
    force: bool = False,
    on_step: Callable[[SyncStep], None] = lambda _: None,
    sleep: Callable[[float], None] = time.sleep,
    surface: Surface = "sync",
) -> Round:
    """`surface` is where the round's messages are going to be shown."""
    require_work(home, settings)
    folder, steps = sync_folder(home), []
    for private in (home, folder):
        private.mkdir(mode=0o700, parents=True, exist_ok=True)

    def run_step(name: str, work: Callable[..., SyncStep], *arguments: object) -> None:
        try:
            steps.append(work(*arguments))
        except Exception as error:
            steps.append(SyncStep(name, "failed", explain(error)))
        on_step(steps[-1].worded(surface))

    try:
        with FileLock(folder / "sync.lock", timeout=0, mode=0o600):
            state = SyncState.load(home)
            warnings = _repair_orders(home, settings)
            with LiveShops(home, settings, check_all=force, sleep=sleep) as live:
                for source in synced_sources(home, settings, state, live, sleep):
                    run_step(source.name, refresh, home, settings, source, state, force, sleep)
            run_step("alerts", send_due_alerts, home, settings)
            if settings.owner.email:
                run_step("digest", _send_digest, home, settings)
            now = utc_now().replace(microsecond=0)
            state.last_steps = {
                step.name: LastStep(time=now, state=step.state, message=worded(step.message, "console"))
                for step in steps
            }
            # A full disk has failed a step already.
            with suppress(OSError):
                state.save(home)
            follow_order_status_setting(home, settings)
    except Timeout:
        raise SyncIsRunningError(f"Another sync is running in {home}, so this one did nothing.") from None
    warnings = [worded(each, surface) for each in (*warnings, *round_warnings(home, settings))]
    return Round([step.worded(surface) for step in steps], warnings)


def _send_digest(home: Path, settings: Settings) -> SyncStep:
    # It loads the orders server, which a round without a digest has no use for.
    from counterhand.owner.digest.sending import send_if_due

    if send_if_due(home, settings, utc_now()):
        return SyncStep("digest", "delivered", "Sent last week's digest.")
    return SyncStep("digest", "skipped", "None is due.")


def _repair_orders(home: Path, settings: Settings) -> list[str]:
    """Return a warning if the orders snapshot was lost or damaged, whether or not it could be built again."""
    try:
        orders = repair_orders(home, settings)
    except (CounterhandError, OSError) as error:
        return [explain(error)]
    return [] if orders is None else ["The orders snapshot was lost or damaged, and is published again."]
