"""How close in meaning each product is to one query.

A small model does not know that a lock stops theft. So a query is also compared with a glossary of kinds of
goods and the needs that they meet, and a product gains from the nearest kind that it is of.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterhand.snapshots.catalog.offers.table import Floats, Numbers

# Cosines. They suit MiniLM, and were set on the tuning half of `benchmarks/needs.toml`.
_UNRELATED_KIND = 0.2
_CLOSE_KIND = 0.48
_CLOSE_PRODUCT = 0.55
# A name that the glossary lacks is fairly near many kinds by chance, so it needs one of these two as well.
_SAME_KIND, _RELATED_PRODUCT = 0.62, 0.4
# If some kind is nearer the query by more than this, the shopper wants that and not these.
# A need that is described can be met by more kinds than a thing that is named.
_MARGIN_IF_NAMED, _MARGIN_IF_DESCRIBED = 0.18, 0.25
_KIND_WEIGHT = 1.5
# Services have no glossary. One is close if it is this near, and not much further than the nearest.
_CLOSE_SERVICE, _MARGIN_AMONG_SERVICES = 0.53, 0.08


@dataclass(frozen=True)
class Closeness:
    query: Floats
    # These two are indexed by product ID.
    product_vectors: Floats
    by_kind: Floats
    # The query's cosine with the nearest kind of goods, whether or not the shop sells it. None for services.
    nearest_kind: float | None
    is_described: bool

    def cosines(self, products: Numbers) -> Floats:
        cosines: Floats = self.product_vectors[products] @ self.query
        return cosines

    def kind_gains(self, products: Numbers) -> Floats:
        gains: Floats = np.maximum(self.by_kind[products] - _UNRELATED_KIND, 0)
        return gains

    def of(self, products: Numbers) -> Floats:
        scores: Floats = self.cosines(products) + _KIND_WEIGHT * self.kind_gains(products)
        return scores

    @cached_property
    def close_products(self) -> Numbers:
        """Those near enough to be offered. For goods that the shop does not sell, there are none."""
        cosines = self.product_vectors @ self.query
        if self.nearest_kind is None:
            return np.flatnonzero(cosines >= max(_CLOSE_SERVICE, cosines.max() - _MARGIN_AMONG_SERVICES))
        least = self.nearest_kind - (_MARGIN_IF_DESCRIBED if self.is_described else _MARGIN_IF_NAMED)
        is_of_kind = self.by_kind >= max(_CLOSE_KIND, least)
        if not self.is_described:
            is_of_kind &= (self.by_kind >= _SAME_KIND) | (cosines >= _RELATED_PRODUCT)
        return np.flatnonzero(is_of_kind | (cosines >= max(_CLOSE_PRODUCT, least)))
