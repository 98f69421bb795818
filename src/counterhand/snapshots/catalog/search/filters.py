"""What a search or a listing is narrowed and ordered by."""

from dataclasses import dataclass
from typing import Literal

Sort = Literal["relevance", "price_asc", "price_desc", "newest"]


@dataclass(frozen=True)
class Filters:
    """One variant of a product must meet all of these."""

    category: str | None = None
    brand: str | None = None
    min_price: float | None = None
    max_price: float | None = None
    in_stock_only: bool = False
    size: str | None = None
    color: str | None = None
    on_sale: bool = False
    # Words that no result may have.
    exclude: tuple[str, ...] = ()
    # A product must be in at least one of these.
    categories: tuple[str, ...] = ()
    # Whether the price bounds are per kilogram for goods sold by weight.
    prices_by_the_kilogram: bool = False
