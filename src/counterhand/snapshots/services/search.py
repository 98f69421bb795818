"""Finding offers. A match is literal, so that a near miss is never presented as something on offer."""

from collections import Counter
from pathlib import Path

from counterhand.core.errors import RequestError
from counterhand.core.periods import utc_now
from counterhand.core.text import lookup_key
from counterhand.locales import search_words
from counterhand.settings.shop import CatalogSettings
from counterhand.snapshots.catalog.offers.keys import label_key
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.filters import Filters
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.catalog.tokenizer import split_words
from counterhand.snapshots.manifest import Manifest
from counterhand.snapshots.services.model import ServiceOffer, open_services

_MOST_RELATED = 20


class ServiceSearch:
    def __init__(self, folder: Path, manifest: Manifest, settings: CatalogSettings) -> None:
        published = open_services(folder, manifest)
        self.business, self._offers = published.business, {offer.id: offer for offer in published.offers}
        # A snapshot of an earlier release has no such catalog, and so nothing related until the next import.
        is_readable = published.search_format == CATALOG.format_version
        self._catalog = CatalogReader(folder, manifest, settings, has_goods=False) if is_readable else None

    def find(self, service_id: str) -> ServiceOffer:
        if service_id not in self._offers:
            raise RequestError(
                "No current service has that ID. Find one with search_services and pass its `id`."
            )
        return self._offers[service_id]

    def categories(self) -> list[tuple[str, int]]:
        """Return each with its number of offers, the largest first."""
        return Counter(offer.category for offer in self._offers.values() if offer.category).most_common()

    def matching(self, query: str, category: str | None) -> list[ServiceOffer]:
        """Every word must occur in the name, the summary or the tags. They are in the order of their IDs."""
        words = lookup_key(query).split()

        def has_every_word(offer: ServiceOffer) -> bool:
            text = lookup_key(" ".join((offer.name, offer.summary, *offer.tags)))
            return all(word in text for word in words)

        return [
            each for each in self._offers.values() if has_every_word(each) and self._is_in(each, category)
        ]

    def related(self, query: str, category: str | None) -> list[ServiceOffer]:
        """Return what has every word in another ending or spelling, and then what is close in meaning."""
        from counterhand.snapshots.catalog.search.searching import search  # It loads NumPy.

        asking = {*search_words("asking"), *search_words("about_a_service")}
        if not self._catalog or not (words := [each for each in split_words(query) if each not in asking]):
            return []
        hits = search(self._catalog, " ".join(words), Filters(), utc_now(), _MOST_RELATED).hits
        offers = (self._offers[hit.product.reference] for hit in hits if hit.match != "partial")
        return [offer for offer in offers if self._is_in(offer, category)]

    def _is_in(self, offer: ServiceOffer, category: str | None) -> bool:
        if not category or not offer.category or not self._catalog:
            return not category
        return label_key(offer.category, self._catalog.language) == label_key(
            category, self._catalog.language
        )
