"""`import services`: publish the active offers of a JSON file or a table, without their internal fields."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from counterhand.core.errors import CounterhandError, LossError
from counterhand.core.notices import Notice
from counterhand.core.progress import no_progress
from counterhand.core.text import clean_line
from counterhand.ingest.catalog.writer import write_products
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile, open_source
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.tables import candidate_tables, note_how_read
from counterhand.ingest.pipeline.meaning import add_meaning
from counterhand.ingest.pipeline.platforms import document_type
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.pipeline.tabs import refuse_if_several_tabs_fit
from counterhand.ingest.pipeline.unknown_tables import unknown_table_error
from counterhand.ingest.publish import new_snapshot
from counterhand.ingest.sources.services_file import fresha
from counterhand.ingest.sources.services_file.json_file import FileOffers, read_offers
from counterhand.ingest.sources.services_file.table import read_table
from counterhand.ingest.sources.spreadsheet.columns import named_table
from counterhand.settings.loading import Settings, load_settings
from counterhand.snapshots.catalog.model import Product
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.services.model import (
    SERVICES,
    SERVICES_FILE,
    ServiceCatalog,
    ServiceOffer,
    open_services,
)
from counterhand.snapshots.watcher import Watcher

MAX_SERVICES_BYTES = 10_000_000


@dataclass(frozen=True)
class ServicesReport:
    business: str
    revision: str
    published: int
    hidden: int
    internal_fields: list[str]
    notes: Notes


def import_services(home: Path, source: Source, settings: Settings | None = None) -> ServicesReport:
    settings = settings or load_settings(home)
    context = source.context(settings, no_progress)
    if len(source.uploads) > 1:
        raise CounterhandError("Services are read from one file. Put them all in one.")
    file = (
        source.uploads[0]
        if source.uploads
        else open_source(Path(source.location), source.encoding, MAX_SERVICES_BYTES)
    )
    if len(source.tabs) > 1:
        raise CounterhandError("Services are read from one tab. Put them all on one.")
    file.tab = next(iter(source.tabs), "")
    if document_type(file) and not source.columns:
        read = read_offers(file, context)
    else:
        read = _read_table(file, source, clean_line(settings.shop.name), context)
    note_how_read(file, context.notes)
    offers = read.published.offers
    if any(each.price and each.price.amount and not each.price.currency for each in offers):
        context.notes.about_file(Notice("no_currency", "set_currency", name=file.name, what="its prices are"))
    if source.refuses_loss:
        _refuse_loss(home, offers)
    publish_services(home, read.published, read.revision, file.modified_at, settings, context)
    return ServicesReport(
        read.published.business, read.revision, len(offers), read.hidden, read.internal_fields, context.notes
    )


def publish_services(
    home: Path,
    published: ServiceCatalog,
    revision: str,
    as_of: datetime,
    settings: Settings,
    context: ImportContext,
) -> None:
    """The offers are also written as a catalog of products, so that the storefront's search can find them."""
    offers = sorted(published.offers, key=lambda offer: offer.id)
    content = published.model_copy(update={"offers": offers, "search_format": CATALOG.format_version})
    with new_snapshot(home, SERVICES) as draft:
        (draft.folder / SERVICES_FILE).write_text(content.model_dump_json(), encoding="utf-8")
        write_products(draft.folder, list(map(_as_product, offers)), settings.shop.language)
        publish = partial(draft.publish, revision, as_of)
        add_meaning(home, SERVICES, draft.folder, len(offers), None, settings, context, publish)
        publish()


def _refuse_loss(home: Path, offers: list[ServiceOffer]) -> None:
    """A service stays if its ID or its name does."""
    served = Watcher(home, SERVICES, open_services).current_if_any()
    earlier = served[1].offers if served else []
    kept = {each for offer in offers for each in (offer.id, offer.name)}
    if lost := [offer.name for offer in earlier if offer.id not in kept and offer.name not in kept]:
        raise LossError(len(lost), len(earlier), lost)


def _as_product(offer: ServiceOffer) -> Product:
    categories = (offer.category,) if offer.category else ()
    return Product(
        offer.id,
        offer.id,
        offer.name,
        (),
        categories=categories,
        keywords=tuple(offer.tags),
        description=offer.summary,
    )


def _read_table(file: SourceFile, source: Source, business: str, context: ImportContext) -> FileOffers:
    refuse_if_several_tabs_fit(file, "services", source.columns)
    if source.columns:
        table = named_table(file, "services", source.columns)
        if not source.columns.get("name"):
            raise CounterhandError(Notice("no_name_column", name=file.name))
        at = table.columns({field: [header] for field, header in source.columns.items() if header})
        offers, hidden = read_table(table, at, context, publishes_all=source.columns.get("visible") == "")
    elif found := next(
        ((each, at) for each in candidate_tables(file) if (at := fresha.columns_of(each) or {})), None
    ):
        table, at = found
        offers, hidden = read_table(table, at, context, fresha.adapt)
    else:
        raise unknown_table_error(file, "services")
    if not offers:
        cause = (
            f"all {hidden:,} are hidden" if hidden else context.notes.first_row_problem() or "it has no rows"
        )
        raise CounterhandError(f"{file.name} has no services to publish: {cause}")
    published = ServiceCatalog(business=business, offers=sorted(offers, key=lambda offer: offer.id))
    unread = [clean_line(name) for column, name in enumerate(table.header.cells) if column not in at.values()]
    revision = hashlib.sha256(published.model_dump_json().encode()).hexdigest()[:16]
    return FileOffers(published, revision, hidden, list(filter(None, unread)))
