"""`verify`: every check, for each server that has data."""

from collections.abc import Callable, Iterator
from pathlib import Path

import anyio

from counterhand import __version__
from counterhand.core.errors import CounterhandError, explain
from counterhand.core.periods import utc_now
from counterhand.owner.verify import home_checks
from counterhand.owner.verify.evidence import CheckResult, Evidence, SnapshotEvidence
from counterhand.owner.verify.expected import SERVERS
from counterhand.owner.verify.live_checks import check_live
from counterhand.owner.verify.mail_check import check_mail
from counterhand.owner.verify.server_checks import check_server
from counterhand.settings.loading import Settings
from counterhand.snapshots.manifest import is_published, served_manifest
from counterhand.snapshots.order_status.storage import ORDER_STATUS


def verify_home(
    home: Path,
    settings: Settings,
    on_check: Callable[[CheckResult], None] = lambda _: None,
    live_url: str = "",
    mail_to: str = "",
) -> Evidence:
    """With `live_url` or `mail_to`, a test mail is sent."""
    servers = [name for name, expected in SERVERS.items() if is_published(home, expected.kind)]
    if not servers:
        raise CounterhandError(f"Nothing has been imported into {home}, so there is nothing to verify.")
    snapshots: dict[str, SnapshotEvidence] = {}

    def every_check() -> Iterator[CheckResult]:
        for server in servers:
            yield from _checks_of(server, home, settings, snapshots)
        yield home_checks.check_alerts_database(home, settings)
        yield home_checks.check_permissions(home, settings)
        if settings.shoppers.order_status or is_published(home, ORDER_STATUS):
            yield home_checks.check_order_status(home, settings)
        if live_url:
            yield from check_live(live_url, home, settings)
        if live_url or mail_to:
            yield check_mail(home, settings, mail_to)

    checks = []
    for check in every_check():
        on_check(check)
        checks.append(check)
    return Evidence(
        ok=all(check.state != "fail" for check in checks),
        time=utc_now().replace(microsecond=0),
        version=__version__,
        home=str(home),
        snapshots=snapshots,
        checks=checks,
    )


def _checks_of(
    server: str, home: Path, settings: Settings, snapshots: dict[str, SnapshotEvidence]
) -> Iterator[CheckResult]:
    expected = SERVERS[server]
    kinds = [kind for kind in (expected.kind, *expected.optional.values()) if is_published(home, kind)]
    integrity_problems = [problem for kind in kinds for problem in home_checks.integrity_problems(home, kind)]
    yield CheckResult.of(server, "snapshot whole", integrity_problems, "every file has its checksum")
    if integrity_problems:
        return
    before = {kind: manifest for kind in kinds if (manifest := served_manifest(home, kind))}
    for kind, manifest in before.items():
        digest = home_checks.digest(home, kind, manifest)
        snapshots[kind.name] = SnapshotEvidence(
            revision=manifest.revision, data_as_of=manifest.data_as_of, sha256=digest
        )
    yield home_checks.check_age(server, expected.kind, before[expected.kind], settings)
    try:
        yield from anyio.run(check_server, server, home, settings)
    except Exception as error:
        yield CheckResult.of(server, "answers", [explain(error)], "")
    changed = [
        kind for kind in before if home_checks.digest(home, kind, before[kind]) != snapshots[kind.name].sha256
    ]
    were_replaced = all((now := served_manifest(home, k)) and now.folder != before[k].folder for k in changed)
    how = (
        "was replaced by an import meanwhile, so verify again"
        if were_replaced
        else "changed while it was served"
    )
    problems = (f"the {kind.name} snapshot {how}" for kind in changed)
    yield CheckResult.of(
        server, "snapshot unchanged", problems, "the same bytes afterwards", only_warn=were_replaced
    )
