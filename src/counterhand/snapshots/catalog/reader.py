"""An open catalog snapshot, and finding a product in it by name."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tantivy import Query, Schema, Searcher

from counterhand.core.errors import RequestError
from counterhand.core.notices import Notice
from counterhand.core.shop_platform import ShopPlatform
from counterhand.core.text import comma_list, lookup_key, quoted
from counterhand.settings.shop import CatalogSettings
from counterhand.snapshots.catalog import storage
from counterhand.snapshots.catalog.codes import barcode_key, barcode_name
from counterhand.snapshots.catalog.index_files import open_index
from counterhand.snapshots.catalog.index_queries import count_of, phrase
from counterhand.snapshots.catalog.meaning.files import MEANING_FOLDER, MeaningFiles, has_meaning
from counterhand.snapshots.catalog.model import Cart, Product, Variant
from counterhand.snapshots.catalog.offers.files import OfferFiles
from counterhand.snapshots.catalog.sizes import closest_variants, offered_values, pick_variants
from counterhand.snapshots.catalog.synonyms import Synonyms
from counterhand.snapshots.catalog.tokenizer import shared_language
from counterhand.snapshots.catalog.vocabulary import Vocabulary
from counterhand.snapshots.freshness import age_warnings
from counterhand.snapshots.manifest import Manifest
from counterhand.snapshots.open_files import open_database

if TYPE_CHECKING:
    from counterhand.snapshots.catalog.meaning.vectors import ProductVectors
    from counterhand.snapshots.catalog.offers.table import OfferTable

_MAX_CANDIDATES = 10
_MAX_WITH_SAME_SKU = 20
_MAX_ORIGINS = 50
_DEFAULTS = CatalogSettings()


@dataclass(frozen=True)
class FoundProduct:
    """A product, and the one variant that was named if it has several."""

    id: int
    product: Product
    variant: Variant | None = None

    def variants_in(self, size: str | None) -> list[Variant]:
        variants = self.product.variants
        if not size:
            return [self.variant] if self.variant else list(variants)
        if picked := pick_variants(variants, size):
            return closest_variants(self.variant, picked) if self.variant else picked
        offered = offered_values(variants)
        if not offered:
            raise RequestError(
                f"{quoted(self.product.name)} has no sizes or options. Call again without `size`.",
                code="size_not_offered",
            )
        choices = "; ".join(f"{name}: {comma_list(values, 60)}" for name, values in offered.items())
        combined = " Not every combination may exist." if len(offered) > 1 else ""
        raise RequestError(
            f"{quoted(self.product.name)} is not offered in {quoted(size)}. Offered: {choices}.{combined}",
            code="size_not_offered",
        )


def _frequency(schema: Schema, searcher: Searcher, terms: tuple[str, ...]) -> int:
    """Count the products that contain these terms as a phrase."""
    least = min(searcher.doc_freq("text", term) for term in terms)
    return count_of(searcher.search(phrase(schema, "text", terms), limit=1)) if least and terms[1:] else least


class CatalogReader:
    """Opens every file up front, so that a later import can safely remove the folder."""

    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        settings: CatalogSettings = _DEFAULTS,
        *,
        has_goods: bool = True,
    ) -> None:
        """A catalog of services has no goods, so a word anywhere in an offer's text matches it."""
        self.manifest, self.has_goods = manifest, has_goods
        self._stale_after_hours = settings.stale_after_hours
        self.database = open_database(folder / storage.DATABASE_FILE, owner=self)
        self._offers_database = open_database(folder / storage.OFFERS_FILE, owner=self)
        self.currency, language, platform, url = self.database.execute("SELECT * FROM shop").fetchone()
        self.cart = Cart(ShopPlatform(platform), url) if platform else None
        self._offer_files = OfferFiles(folder)
        is_by_meaning = settings.search_by_meaning and has_meaning(manifest)
        self._meaning_files = MeaningFiles(folder / MEANING_FOLDER) if is_by_meaning else None
        # Fail now if a table is missing, so that the error names the command to import again.
        self.database.execute("SELECT * FROM terms, image_origins LIMIT 0")
        self.language = shared_language(language)
        self.synonyms = Synonyms(self.language, settings.synonyms)
        self.vocabulary = Vocabulary(self.database)
        self.schema, self.searcher = open_index(folder / storage.INDEX_FOLDER)
        # The cache must not refer to `self`: a cycle would delay closing a replaced snapshot's files.
        self.frequency = lru_cache(maxsize=50_000)(partial(_frequency, self.schema, self.searcher))

    @cached_property
    def offers(self) -> "OfferTable":
        """Loaded on first need, as is NumPy, so that a server starts without them."""
        from counterhand.snapshots.catalog.offers.table import OfferTable

        return OfferTable(self._offer_files)

    @cached_property
    def vectors(self) -> "ProductVectors | None":
        """Loaded on first need, with the model. None means that words alone serve."""
        if not self._meaning_files:
            return None
        from counterhand.snapshots.catalog.meaning.vectors import open_vectors

        return open_vectors(self._meaning_files)

    @property
    def size(self) -> int:
        """Products are numbered from 1 to this."""
        return int(self.database.execute("SELECT max(id) FROM products").fetchone()[0])

    def warnings(self, moment: datetime) -> list[str]:
        consequence = "Prices and availability may have changed, so tell the shopper."
        return age_warnings(self.manifest.data_as_of, moment, self._stale_after_hours, consequence)

    def product(self, product_id: int) -> Product:
        (record,) = self.database.execute(
            "SELECT record FROM products WHERE id = ?", (product_id,)
        ).fetchone()
        product = storage.PRODUCT_RECORD.decode(record)
        (offers,) = self._offers_database.execute(
            "SELECT record FROM offers WHERE id = ?", (product_id,)
        ).fetchone()
        return product.with_offers(storage.OFFERS_RECORD.decode(offers))

    def names_by_handle(self) -> dict[str, str]:
        query = "SELECT json_extract(record, '$.handle'), json_extract(record, '$.name') FROM products"
        return dict(self.database.execute(query))

    def has_match(self, query: Query) -> bool:
        return bool(self.searcher.search(query, limit=1, count=False).hits)

    def ids_named(self, name: str) -> list[int]:
        rows = self.database.execute(
            "SELECT DISTINCT product_id FROM names WHERE key = ?", (lookup_key(name),)
        )
        return [product_id for (product_id,) in rows]

    def ids_from_source(self, source_id: str) -> list[int]:
        query = "SELECT id FROM products WHERE json_extract(record, '$.source_id') = ?"
        return (
            [product_id for (product_id,) in self.database.execute(query, (source_id,))] if source_id else []
        )

    def named(self, name: str) -> list[tuple[int, int]]:
        """Return the product ID and variant position, or -1, of everything with this name or barcode."""
        query = "SELECT product_id, variant FROM names WHERE key = ?"
        return self._rows_for(name, query)

    def _rows_for(self, name: str, query: str, *arguments: int) -> list[Any]:
        """A name is taken for a barcode only if it is nothing's reference or SKU."""
        rows = self.database.execute(query, (lookup_key(name), *arguments)).fetchall()
        if not rows and (barcode := barcode_key(name)):
            return self.database.execute(query, (barcode_name(barcode), *arguments)).fetchall()
        return rows

    def find(self, name: str) -> FoundProduct:
        """Find a product by reference, by handle, or by a barcode or repeated SKU that only it has."""
        # References come first. Each half follows the table's own order, so SQLite need not sort.
        rows = self._rows_for(
            name,
            """
            SELECT product_id, min(variant), count(*), 1 FROM names WHERE key = ?1 AND is_reference
            GROUP BY product_id
            UNION ALL
            SELECT product_id, min(variant), count(*), 0 FROM names WHERE key = ?1 AND NOT is_reference
            GROUP BY product_id LIMIT ?2
            """,
            _MAX_CANDIDATES,
        )
        if not rows:
            raise RequestError(
                Notice("no_storefront_sku", "search_first", text=quoted(name)), code="not_found"
            )
        product_id, position, count, is_reference = rows[0]
        if len(rows) > 1 and not is_reference:
            candidates = (self.product(row[0]) for row in rows)
            choices = "; ".join(f"{product.reference} ({product.name})" for product in candidates)
            raise RequestError(
                f"Several products share the sku {quoted(name)}. Pass one of these: {choices}.",
                code="several_products",
            )
        product = self.product(product_id)
        return FoundProduct(
            product_id, product, product.variants[position] if position >= 0 and count == 1 else None
        )

    def find_all(self, name: str) -> list[FoundProduct]:
        """Return the item with this reference, preferring a variant, or else all items with this SKU."""
        rows = self._rows_for(
            name,
            """
            SELECT product_id, variant, is_reference FROM names WHERE key = ?
            ORDER BY is_reference DESC, product_id, variant < 0, variant LIMIT ?
            """,
            _MAX_WITH_SAME_SKU,
        )
        rows = rows[:1] if rows and rows[0][2] else rows
        products = {number: self.product(number) for number in {row[0] for row in rows}}
        return [
            FoundProduct(
                number, products[number], products[number].variants[position] if position >= 0 else None
            )
            for number, position, _ in rows
        ]

    def image_origins(self) -> list[str]:
        """Return the origins of product images, the most common first."""
        rows = self.database.execute(
            "SELECT origin FROM image_origins ORDER BY products DESC, origin LIMIT ?", (_MAX_ORIGINS,)
        )
        return [origin for (origin,) in rows]
