"""Turning a batch of listings' texts into what a snapshot holds of them. Worker processes run this."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct, json, msgpack
from pydantic import AnyUrl, ValidationError

from counterhand.core.text import lookup_key
from counterhand.ingest.catalog.indexer import IndexEntry, WordCounts, index_entry
from counterhand.ingest.catalog.product_text import PRODUCT_TEXT, as_group, product_of
from counterhand.ingest.catalog.references import References
from counterhand.snapshots.catalog.codes import barcode_name
from counterhand.snapshots.catalog.model import Product
from counterhand.snapshots.catalog.offers.writing import OfferLabels, offer_labels
from counterhand.snapshots.catalog.tokenizer import shared_language

# Matches only characters valid in a Content-Security-Policy host, so an origin cannot inject directives.
_ORIGIN = re.compile(r"(?ai)https?://[a-z0-9.-]+(:\d+)?(?=[/?#]|$)")


class Task(Struct, array_like=True):
    number: int
    text: bytes
    references: References
    # The text and references of each published member. None unless it is a group.
    members: list[tuple[bytes, References]] | None


class Batch(Struct, array_like=True):
    records: list[tuple[int, str]]
    names: list[tuple[str, int, int, int]]
    entries: list[IndexEntry]
    # None for a product that is kept out of search.
    labels: list[OfferLabels | None]
    # As in `WordCounts`.
    words: dict[str, int]
    prominent_words: set[str]
    origins: dict[str, int]
    has_urls: bool


_TASKS = msgpack.Decoder(list[Task])
BATCH = msgpack.Decoder(Batch)


def make_batch(language_code: str, tasks: bytes) -> bytes:
    """Both are MessagePack, which is several times quicker than pickling them."""
    products = ((task.number, _product(task)) for task in _TASKS.decode(tasks))
    return msgpack.encode(batch_of(language_code, products))


def batch_of(language_code: str, products: Iterable[tuple[int, Product]]) -> Batch:
    """Each product comes after its number, and has no offers."""
    language, words, origins = shared_language(language_code), WordCounts(), Counter[str]()
    batch = Batch([], [], [], [], words.products, words.prominent, origins, has_urls=False)
    for number, product in products:
        batch.records.append((number, json.encode(product).decode()))
        batch.names += _names(number, product)
        if product.is_searchable:
            batch.entries.append(index_entry(number, product, language, words))
        batch.labels.append(offer_labels(product, language))
        if product.image_url:
            origins.update(_image_origins(product))
        batch.has_urls |= bool(product.url)
    return batch


def _product(task: Task) -> Product:
    product = product_of(PRODUCT_TEXT.decode(task.text), task.references)
    if task.members is None:
        return product
    return as_group(product, (product_of(PRODUCT_TEXT.decode(text), named) for text, named in task.members))


def _names(number: int, product: Product) -> list[tuple[str, int, int, int]]:
    """Return rows for the `names` table. A key that is both a SKU and a reference counts as a reference."""
    rows = []
    own = [(-1, product.sku, (product.reference, product.handle), "")]
    variants = enumerate(() if product.is_group else product.variants)
    for position, sku, references, barcode in own + [
        (at, v.sku, (v.reference,), v.barcode) for at, v in variants
    ]:
        keys = {lookup_key(sku): 0} if sku and sku not in references else {}
        for reference in references:
            keys[lookup_key(reference)] = 1
        if barcode:
            keys[barcode_name(barcode)] = 0
        for key, is_reference in keys.items():
            rows.append((key, number, position, is_reference))
    return rows


def _image_origins(product: Product) -> set[str]:
    urls = {product.image_url, *(variant.image_url for variant in product.variants)}
    return {origin[0].lower() for url in urls if url and (origin := _ORIGIN.match(_in_ascii(url)))}


def _in_ascii(url: str) -> str:
    with suppress(ValidationError):
        return url if url.isascii() else str(AnyUrl(url))
    return url
