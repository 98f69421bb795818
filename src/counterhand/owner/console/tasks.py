"""What jobs do. Each calls what its command calls, and words the result."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from counterhand.core.errors import CounterhandError, explain
from counterhand.core.periods import utc_now
from counterhand.core.progress import Progress
from counterhand.core.shop_platform import ShopPlatform
from counterhand.core.text import and_list, comma_list, counted, with_article
from counterhand.ingest.pipeline.live.linking import link_shop
from counterhand.ingest.pipeline.order_history import undo_last_change
from counterhand.ingest.pipeline.orders import OrdersReport, import_orders
from counterhand.ingest.pipeline.products import CatalogReport, import_products
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.sources.spreadsheet.columns import Kind
from counterhand.owner.backup.contents import BACKUPS_FOLDER
from counterhand.owner.backup.saving import back_up
from counterhand.owner.console.jobs import Outcome
from counterhand.owner.console.words import STOCK_STATUSES, plainly
from counterhand.owner.sync.rounds import run_round
from counterhand.owner.verify.evidence import evidence_path, save_evidence
from counterhand.owner.verify.runner import verify_home
from counterhand.settings.loading import load_settings

_ROWS_IN_A_WARNING = 10
_STAGES = {"Embedding": "Preparing search by meaning for"}


def import_files(
    sources: Mapping[Kind, Source], notes: Sequence[str], home: Path, progress: Progress
) -> Iterator[Outcome]:
    settings = load_settings(home)
    for kind, source in sources.items():

        def of_kind(stage: str, done: int, total: int, kind: str = kind) -> None:
            progress(f"{_STAGES.get(stage, stage)} the {kind}", done, total)

        of_kind("Reading", 0, 0)
        try:
            if kind == "orders":
                yield _orders_outcome(import_orders(home, source, settings, of_kind))
            else:
                yield _products_outcome(import_products(home, source, settings, of_kind))
        except CounterhandError as error:
            yield Outcome(
                f"The {kind} were not imported",
                "bad",
                [explain(error), f"Any earlier {kind} are still served."],
            )
    if notes:
        yield Outcome("Some files were not read", "warn", warnings=list(notes))


def _orders_outcome(report: OrdersReport) -> Outcome:
    facts = [f"From {with_article(report.format)}, in {comma_list(report.currencies)}."]
    if report.earlier_orders:
        added = max(report.orders - report.earlier_orders, 0)
        facts.append(f"Here before: {report.earlier_orders:,}. New: {added:,}.")
    if report.for_shoppers:
        facts.append(f"Buyers who sign in can look up {counted(report.for_shoppers, 'recent order')}.")
    return Outcome(
        f"Published {counted(report.orders, 'order')}",
        facts=facts,
        held_back=["Customers' names, addresses, emails and phones."],
        warnings=[*report.notes.render(_ROWS_IN_A_WARNING), *report.metadata.data_gaps, *report.hints],
    )


def _products_outcome(report: CatalogReport) -> Outcome:
    statuses = (
        f"{count:,} {STOCK_STATUSES[status.value].text.lower()}"
        for status, count in report.statuses.most_common()
    )
    facts = [
        f"From {with_article(report.format)}, in {report.currency}.",
        f"{counted(report.variants, 'variant')}: {', '.join(statuses)}.",
    ]
    if report.has_reached_orders:
        facts.append("Your orders now go by this stock, and have these costs where they had none.")
    if report.unsearchable:
        facts.append(f"Kept out of search, as in the shop: {counted(report.unsearchable, 'product')}.")
    warnings = report.notes.render(_ROWS_IN_A_WARNING)
    if report.needs_shop_url:
        warnings.append("Products have no links. Fill in your shop's address, and drop the file again.")
    if report.cart_advice:
        warnings.append(f"Shoppers get no link straight to the cart. {plainly(report.cart_advice)}")
    hidden = [f"{counted(count, 'product')}: {reason}." for reason, count in report.hidden.most_common()]
    return Outcome(
        f"Published {counted(report.products, 'product')}",
        facts=facts,
        held_back=[*hidden, "Costs and stock counts, which shoppers never see."],
        warnings=warnings,
    )


def undo_orders(home: Path, progress: Progress) -> Iterator[Outcome]:
    yield Outcome(f"Serving {counted(undo_last_change(home, load_settings(home), progress), 'order')} again")


def link_and_sync(
    platform: ShopPlatform, address: str, secrets: Mapping[str, str], home: Path, progress: Progress
) -> Iterator[Outcome]:
    progress("Trying the credentials", 0, 0)
    report = link_shop(home, platform, address, secrets)
    facts = [f"Its {and_list(report.readable)} can be read."]
    yield Outcome(f"Connected to {report.shop_name}", facts=facts, warnings=report.warnings)
    yield from sync(False, home, progress)


def sync(force: bool, home: Path, progress: Progress) -> Iterator[Outcome]:
    progress("Reading your sources", 0, 0)
    done = run_round(home, load_settings(home, strict_section="sources"), force=force, surface="console")
    for step in done.steps:
        yield Outcome(
            step.name.capitalize(),
            "bad" if step.needs_attention else "good",
            [step.message],
            warnings=step.warnings,
        )
    if done.warnings:
        yield Outcome("Worth a look", "warn", warnings=done.warnings)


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
    yield Outcome("The backup is saved", facts=[str(file), advice], warnings=saved.warnings)
