"""What, besides its own record, decides an order's rows in a snapshot."""

from collections.abc import Mapping

from counterhand.core.periods import utc_now
from counterhand.ingest.orders.history.listed_products import ListedProducts
from counterhand.ingest.orders.history.records import Part, ProductList
from counterhand.ingest.orders.model import Item


class BuildRules:
    """`product_list` is the list, after the number of the part that brought it."""

    def __init__(
        self, parts: Mapping[int, Part], product_list: tuple[int, ProductList | None], stuck_after_days: int
    ) -> None:
        listing_part, listed = product_list
        self.parts, self.listed, self.stuck_after_days = dict(parts), listed, stuck_after_days
        self.listed_products = listed.products if listed else []
        self._products = ListedProducts(listed or ProductList([], "", utc_now(), frozenset()))
        # A live shop's lines were read before its products last changed.
        self.unlinked = {n for n, part in parts.items() if part.shop or (listed and n != listing_part)}
        self.coverages = {
            number: self._products.coverage_of(part) if listed and number in self.unlinked else part.coverage
            for number, part in parts.items()
        }

    def link(self, item: Item, currency: str, part: int) -> None:
        """Give a line what the list of products says of it, unless it already has that."""
        if part in self.unlinked and not item.is_tip:
            self._products.link(item, currency, self.parts[part])
