"""The jobs that change the shop's data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from counterhand.core.errors import CounterhandError, LossError, explain
from counterhand.core.progress import Progress
from counterhand.core.text import comma_list, counted, with_article
from counterhand.ingest.pipeline.configured import ConfiguredSources
from counterhand.ingest.pipeline.downloads import web_client
from counterhand.ingest.pipeline.live.shops import LiveShops
from counterhand.ingest.pipeline.order_history import remove_import, repair_orders, undo_last_change
from counterhand.ingest.pipeline.orders import OrdersReport, import_orders
from counterhand.ingest.pipeline.pages import PagesReport, add_pages, import_pages, keep_pages
from counterhand.ingest.pipeline.private_tags import drop_private_tags
from counterhand.ingest.pipeline.products import CatalogReport, import_products
from counterhand.ingest.pipeline.services import ServicesReport, import_services
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.pipeline.uploads import Imported
from counterhand.owner.console.jobs import Outcome
from counterhand.owner.console.served import served_folders
from counterhand.owner.console.words import STOCK_STATUSES, plainly
from counterhand.settings.loading import Settings, load_settings
from counterhand.settings.writing import Values, change_settings, set_settings, with_values
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.manifest import is_published

_ROWS_IN_A_WARNING = 10
_NAMES_OF_A_LOSS = 20
_STAGES = {"Embedding": "Preparing search by meaning for"}


def import_files(
    sources: Mapping[Imported, Source], details: Values, notes: Sequence[str], home: Path, progress: Progress
) -> Iterator[Outcome]:
    """The shop's `details` are saved only if something is imported, even if the rest is then cancelled."""
    settings, before = with_values(load_settings(home), details), served_folders(home)
    try:
        for kind, source in sources.items():
            yield (outcome := _imported(kind, source, settings, home, progress))
            if outcome.awaits_consent:
                return
    finally:
        if served_folders(home) != before:
            set_settings(home, details)
    if notes:
        yield Outcome("Some files were not read", "warn", warnings=list(notes))


def _imported(kind: Imported, source: Source, settings: Settings, home: Path, progress: Progress) -> Outcome:
    def of_kind(stage: str, done: int, total: int) -> None:
        progress(f"{_STAGES.get(stage, stage)} the {kind}", done, total)

    of_kind("Reading", 0, 0)
    try:
        if kind == "orders":
            return _orders_outcome(import_orders(home, source, settings, of_kind))
        if kind == "products":
            return _products_outcome(import_products(home, source, settings, of_kind))
        if kind == "services":
            return _services_outcome(import_services(home, source, settings))
        return _pages_outcome(add_pages(home, source.uploads))
    except LossError as loss:
        title = f"This would remove {loss.count:,} of your {loss.had:,} {kind}"
        facts = [f"These files replace all your {kind}, and lack those. Your {kind} have not been changed."]
        facts += ['To have both, drop these again and choose "Add to them".'] if kind == "orders" else []
        lost = list(loss.names[:_NAMES_OF_A_LOSS])
        lost += [f"And {loss.count - len(lost):,} more"] if 0 < len(lost) < loss.count else []
        return Outcome(title, "warn", facts, awaits_consent=kind, lost=lost)
    except CounterhandError as error:
        facts = [explain(error), f"Any earlier {kind} are still here."]
        return Outcome(f"The {kind} were not imported", "bad", facts)


def _services_outcome(report: ServicesReport) -> Outcome:
    hidden = [f"{counted(report.hidden, 'service')}: not active."] if report.hidden else []
    internal = [f"The columns {comma_list(report.internal_fields, 20)}."] if report.internal_fields else []
    return Outcome(
        f"Published {counted(report.published, 'service')}",
        held_back=hidden + internal,
        warnings=report.notes.render(_ROWS_IN_A_WARNING),
    )


def _pages_outcome(report: PagesReport) -> Outcome:
    return Outcome(
        f"Published {counted(len(report.names), 'page')}",
        facts=[f"Assistants can now answer from {comma_list(report.names, 20)}."],
        held_back=[f"{counted(report.drafts, 'draft')}."] if report.drafts else [],
        warnings=report.notes.render(_ROWS_IN_A_WARNING),
    )


def _orders_outcome(report: OrdersReport) -> Outcome:
    facts = [f"From {with_article(report.format)}, in {comma_list(report.currencies)}. They are private."]
    if report.earlier_orders:
        added = max(report.orders - report.earlier_orders, 0)
        facts.append(f"Here before: {report.earlier_orders:,}. New: {added:,}.")
    if report.for_shoppers:
        facts.append(f"Buyers who sign in can look up {counted(report.for_shoppers, 'recent order')}.")
    return Outcome(
        f"You now have {counted(report.orders, 'order')}",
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
    yield Outcome(f"You have {counted(undo_last_change(home, load_settings(home), progress), 'order')} again")


def remove_orders(number: int, home: Path, progress: Progress) -> Iterator[Outcome]:
    left = remove_import(home, load_settings(home), number, progress)
    facts = [f'You now have {counted(left, "order")}. "Undo" in Set up brings it back.']
    yield Outcome(f"Import {number} is removed", facts=facts)


def rename(values: Values, home: Path, progress: Progress) -> Iterator[Outcome]:
    change_settings(home, values)
    repair_orders(home, load_settings(home), progress)
    yield Outcome("Saved", facts=["All your reports now go by these names."])


def keep_tags_private(tags: list[str], home: Path, progress: Progress) -> Iterator[Outcome]:
    """The setting is written last, so that a cancelled job leaves no tag listed that can still be found."""
    changed = drop_private_tags(home, tuple(tags), progress) if is_published(home, CATALOG) else 0
    change_settings(home, {"catalog": {"private_tags": tags}})
    facts = [
        f"Such tags were taken off {counted(changed, 'product')}, and later imports leave them out.",
        "A tag that you make public again comes back when you next import your products.",
    ]
    yield Outcome("No search finds a product by a private tag", facts=facts)


def follow_addresses(sources: list[str], home: Path, progress: Progress) -> Iterator[Outcome]:
    """`sources` are all that `sync` is to read pages from. They are saved only if each can be read."""
    progress("Reading your pages", 0, 0)
    values = {"sources": {"pages": sources}}
    earlier = load_settings(home)
    settings = with_values(earlier, values)
    if sources:
        # Until now no page was synced, so those that are served came from elsewhere, and stay.
        source = replace(ConfiguredSources(home, settings).pages(), adds=not earlier.sources.pages)
        with LiveShops(home, settings) as live:
            outcome = _pages_outcome(import_pages(home, source, live.pages, lambda: web_client(settings)))
    elif earlier.sources.pages:
        keep_pages(home, lambda page: page.outlasts_sync)
        outcome = Outcome("The pages from your website are removed")
    else:
        raise CounterhandError("Give the address of at least one page.")
    change_settings(home, values)
    yield outcome
