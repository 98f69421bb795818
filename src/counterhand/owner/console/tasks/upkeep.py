"""The jobs that keep a shop going: connecting and syncing, mail, checks and backups."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import anyio

from counterhand.core.periods import utc_now
from counterhand.core.progress import Progress
from counterhand.core.shop_platform import ShopPlatform
from counterhand.core.text import and_list
from counterhand.ingest.pipeline.live.linking import link_shop, unlink_shop
from counterhand.owner.backup.contents import BACKUPS_FOLDER
from counterhand.owner.backup.saving import back_up
from counterhand.owner.console.jobs import Outcome
from counterhand.owner.digest.content import make_digest
from counterhand.owner.digest.sending import send_now
from counterhand.owner.sync.rounds import SyncIsRunningError, run_round
from counterhand.owner.verify.evidence import evidence_path, save_evidence
from counterhand.owner.verify.mail_check import check_mail
from counterhand.owner.verify.runner import verify_home
from counterhand.settings.loading import load_settings

_STEP_TITLES = {"alerts": "Mail to waiting shoppers", "digest": "Your weekly mail"}


def link_and_sync(
    platform: ShopPlatform, address: str, secrets: Mapping[str, str], home: Path, progress: Progress
) -> Iterator[Outcome]:
    progress("Trying the credentials", 0, 0)
    report = link_shop(home, platform, address, secrets)
    facts = [f"Its {and_list(report.readable)} can be read."]
    yield Outcome(f"Connected to {report.shop_name}", facts=facts, warnings=report.warnings)
    yield from sync(False, home, progress)


def unlink(platform: ShopPlatform, home: Path, _: Progress) -> Iterator[Outcome]:
    unlink_shop(home, platform)
    facts = [
        "Its credentials are removed from this computer. You can now delete the app or key in your shop.",
        "The products and orders that were read stay here, and are no longer brought up to date.",
    ]
    yield Outcome("Your shop is disconnected", facts=facts)


def sync(force: bool, home: Path, progress: Progress) -> Iterator[Outcome]:
    progress("Reading your sources", 0, 0)
    done = run_round(home, load_settings(home, strict_section="sources"), force=force, surface="console")
    for step in done.steps:
        yield Outcome(
            _STEP_TITLES.get(step.name, step.name.capitalize()),
            "bad" if step.needs_attention else "good",
            [step.message],
            warnings=step.warnings,
        )
    if done.warnings:
        yield Outcome("Worth a look", "warn", warnings=done.warnings)


def sync_unless_running(home: Path, progress: Progress) -> Iterator[Outcome]:
    with suppress(SyncIsRunningError):
        yield from sync(False, home, progress)


def send_test(to: str, home: Path, progress: Progress) -> Iterator[Outcome]:
    progress("Sending", 0, 0)
    checked = check_mail(home, load_settings(home), to)
    if checked.state == "pass":
        yield Outcome("The test message is sent", facts=[f"It was {checked.detail}."])
    else:
        advice = "Check the server, the user name and the password. Most providers need an app password."
        yield Outcome("The test message was not sent", "bad", [f"The reason: {checked.detail}.", advice])


def send_digest(home: Path, progress: Progress) -> Iterator[Outcome]:
    progress("Sending", 0, 0)
    settings, now = load_settings(home), utc_now()
    send_now(home, settings, anyio.run(make_digest, home, settings, "last_week", now), "last_week", now)
    yield Outcome(f"Last week's mail is sent to {settings.owner.email}")


def verify(home: Path, progress: Progress) -> Iterator[Outcome]:
    evidence = verify_home(
        home, load_settings(home), lambda check: progress(f"Checking the {check.subject}", 0, 0)
    )
    save_evidence(evidence, evidence_path(home))
    if failed := [
        f"{check.name.capitalize()}: {check.detail}" for check in evidence.checks if check.state == "fail"
    ]:
        yield Outcome(f"{len(failed)} of {len(evidence.checks)} checks failed", "bad", failed)
    else:
        yield Outcome(f"None of {len(evidence.checks)} checks failed")


def backup(home: Path, progress: Progress) -> Iterator[Outcome]:
    """The file is not offered for download, since it holds every secret."""
    progress("Saving", 0, 0)
    (folder := home / BACKUPS_FOLDER).mkdir(mode=0o700, parents=True, exist_ok=True)
    saved = back_up(home, load_settings(home), file := folder / f"shop-{utc_now():%Y-%m-%d-%H%M%S}.backup")
    advice = "It holds your secrets and shoppers' addresses. Copy it to a private place on another device."
    rest = "Products are not in it, so keep their export. Health says how to restore it."
    yield Outcome("The backup is saved", facts=[str(file), advice, rest], warnings=saved.warnings)
