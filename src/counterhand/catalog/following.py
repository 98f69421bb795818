"""Naming one variant in a way that outlasts imports, and finding it again in a later catalog."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from counterhand.catalog.lookup import Catalog
from counterhand.catalog.model import Product, Variant
from counterhand.core.errors import RequestError
from counterhand.core.text import lookup_key


class Followed(NamedTuple):
    """Not its place among the rows, nor its reference, which changes when another item takes its SKU."""

    handle: str
    # JSON: each option's name and value.
    options: str
    sku: str


class Offer(NamedTuple):
    product: Product
    variant: Variant

    @property
    def title(self) -> str:
        return f"{self.product.name} ({self.variant.title})" if self.variant.title else self.product.name

    @property
    def followed(self) -> Followed:
        return Followed(self.product.handle, json.dumps(_options(self.variant)), self.variant.sku)

    @property
    def key(self) -> str:
        """The product and the options. Only twins, alike in both, are told apart by SKU."""
        options = sorted(_options(self.variant))
        has_twin = sum(sorted(_options(other)) == options for other in self.product.variants) > 1
        parts = [lookup_key(self.product.handle), options, lookup_key(self.variant.sku) if has_twin else ""]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def own_offer(catalog: Catalog, product: Product, variant: Variant) -> Offer:
    """A group only shows other products' variants."""
    if not product.is_group:
        return Offer(product, variant)
    member = catalog.find(variant.reference)
    return Offer(member.product, member.variant or member.product.variants[0])


def follow(catalog: Catalog, followed: Followed) -> Offer | None:
    """By handle and options or, if the shop has renamed those, by a SKU that names nothing else."""
    options, sku = json.loads(followed.options), lookup_key(followed.sku)
    likenesses: tuple[Callable[[Variant], bool], ...] = (
        lambda variant: sorted(_options(variant)) == sorted(options),
        lambda variant: [value for _, value in _options(variant)] == [value for _, value in options],
    )
    for product in map(catalog.product, catalog.ids_named(followed.handle)):
        if lookup_key(product.handle) != lookup_key(followed.handle) or product.is_group:
            continue
        for is_alike in likenesses:
            alike = list(filter(is_alike, product.variants))
            alike = alike if len(alike) == 1 else [v for v in alike if lookup_key(v.sku) == sku]
            if len(alike) == 1:
                return Offer(product, alike[0])
    with suppress(RequestError):
        product = catalog.find(followed.sku).product
        with_sku = [variant for variant in product.variants if lookup_key(variant.sku) == sku]
        if sku and len(with_sku) == 1 and lookup_key(with_sku[0].reference) == sku:
            return Offer(product, with_sku[0])
    return None


def _options(variant: Variant) -> list[list[str]]:
    return [[lookup_key(option.name), lookup_key(option.value)] for option in variant.options]
