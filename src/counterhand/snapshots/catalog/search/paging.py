"""A page of results."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

from counterhand.snapshots.catalog.model import Product, Variant

# How many of the top matches are reranked. Later ones keep the index's order.
RERANK_DEPTH = 30

Match = Literal["exact", "meaning", "partial"]


@dataclass(frozen=True)
class Hit:
    product: Product
    # Those that meet every condition. The result's price, status and picture are theirs.
    variants: tuple[Variant, ...]
    match: Match

    @classmethod
    def of(cls, product: Product, positions: Sequence[int], match: Match) -> Self:
        return cls(product, tuple(product.variants[at] for at in positions if product.variants), match)

    @property
    def is_exact(self) -> bool:
        return self.match == "exact"


@dataclass(frozen=True)
class ResultPage:
    hits: list[Hit] = field(default_factory=list)
    matched_count: int = 0
    # Where the next page of exact matches starts, if there is one.
    next_offset: int | None = None
    corrected_query: str | None = None
    notes: tuple[str, ...] = ()
    # Whether the shop has no such thing as the query names, whatever is related to it.
    is_lacking: bool = False
    # When browsing: each facet's values, with their numbers of products.
    facets: dict[str, list[tuple[str, int]]] | None = None


def next_offset(offset: int, limit: int, count: int) -> int | None:
    return offset + limit if offset + limit < count else None
