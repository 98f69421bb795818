"""Whether an import prepares search by meaning, and what it tells the owner of that."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from counterhand.core.private_files import link_folder
from counterhand.ingest.formats.context import ImportContext
from counterhand.settings.loading import Settings
from counterhand.settings.shop import AUTO_MEANING_PRODUCTS, DEFAULT_MEANING_MODEL
from counterhand.snapshots.catalog.glossary import kinds_of_goods
from counterhand.snapshots.catalog.meaning.files import MEANING_FOLDER
from counterhand.snapshots.catalog.model import Product
from counterhand.snapshots.catalog.storage import CATALOG, DATABASE_FILE, PRODUCT_RECORD
from counterhand.snapshots.catalog.tokenizer import shared_language
from counterhand.snapshots.checksums import damaged_files
from counterhand.snapshots.manifest import SnapshotKind, served_manifest


class MeaningReport(NamedTuple):
    # How many products were new or changed, and so embedded. None if words alone will serve.
    embedded: int | None
    # Set if `auto` left it off.
    why_off: str = ""


def add_meaning(
    home: Path,
    kind: SnapshotKind,
    snapshot: Path,
    count: int,
    same_text_as: Path | None,
    settings: Settings,
    context: ImportContext,
    publish_by_words: Callable[[], object],
) -> MeaningReport:
    """A model that cannot be had is a warning, since the prices and stock must still be published.

    `count` is the number of products, and `same_text_as` the served snapshot, if it differs only in offers.
    Where no vectors can be reused, embedding takes minutes, so `publish_by_words` is called before it.
    """
    wanted, model = settings.catalog.search_by_meaning, settings.catalog.meaning_model
    language = shared_language(settings.shop.language)
    if not wanted:
        return MeaningReport(None)
    if wanted == "auto" and count > AUTO_MEANING_PRODUCTS:
        reason = f"above {AUTO_MEANING_PRODUCTS:,} products. For it, set catalog.search_by_meaning to true"
        return MeaningReport(None, reason)
    if wanted == "auto" and language.code != "en" and model == DEFAULT_MEANING_MODEL:
        return MeaningReport(
            None, "since its model knows only English. Name another in catalog.meaning_model"
        )
    # These load ONNX Runtime.
    from counterhand.ingest.catalog.meaning.writing import find_model, has_model, write_meaning
    from counterhand.snapshots.catalog.meaning.encoder import ModelError

    if not (served := _served_meaning(home, kind)):
        publish_by_words()
    try:
        model_files = find_model(home, model, served)
        if served and same_text_as and has_model(served, model_files):
            link_folder(served, snapshot / MEANING_FOLDER)
            return MeaningReport(0)
        # The glossary is of goods, and says nothing of services.
        products, kinds = _products_in(snapshot), kinds_of_goods() if kind is CATALOG else []
        return MeaningReport(
            write_meaning(snapshot, products, kinds, language, model_files, served, context.progress)
        )
    except ModelError as error:
        context.notes.about_file(f"Search by meaning is off, and words alone will serve. {error}")
        return MeaningReport(None)


def _products_in(snapshot: Path) -> list[Product]:
    with closing(sqlite3.connect(snapshot / DATABASE_FILE)) as database:
        return [
            PRODUCT_RECORD.decode(text)
            for (text,) in database.execute("SELECT record FROM products ORDER BY id")
        ]


def _served_meaning(home: Path, kind: SnapshotKind) -> Path | None:
    """Return the served snapshot's meaning folder, if it has one and it is intact."""
    if not (manifest := served_manifest(home, kind)):
        return None
    snapshot = kind.root(home) / manifest.folder
    own = {name: sums for name, sums in manifest.files.items() if name.startswith(f"{MEANING_FOLDER}/")}
    return snapshot / MEANING_FOLDER if own and not damaged_files(snapshot, own, read_all=True) else None
