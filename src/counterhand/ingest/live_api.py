"""What a platform's API must offer, for its shop to be mirrored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Protocol

from counterhand.ingest.catalog.listing import Listing
from counterhand.ingest.fetch.shop_api import Page, RemoteOrder, ShopFacts, ShopPage
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.json_records import JsonObject
from counterhand.ingest.orders.model import OrderedProduct
from counterhand.ingest.orders.staging import Staging


class ShopApi(Protocol):
    """A `position` is blank at a list's start, and otherwise that of the last page that was kept."""

    name: str
    # False where an order records what each line cost when it was sold.
    uses_listed_costs: bool

    @property
    def columns(self) -> Mapping[str, frozenset[str]]:
        """What its orders record, as the columns of the reference schema."""

    def facts(self) -> ShopFacts: ...

    def warnings(self, facts: ShopFacts) -> list[str]:
        """What the shop has withheld from the requests so far."""

    def store_pages(self, facts: ShopFacts) -> list[ShopPage]:
        """Only those that any visitor can read."""

    def product_pages(self, position: str, facts: ShopFacts) -> Iterator[Page]:
        """Every product, whole. The records are stored as they are."""

    def changed_products(self, since: datetime, facts: ShopFacts) -> dict[str, JsonObject | None] | None:
        """Products by ID, with None for a deleted one. None in place of all means that too many changed."""

    def listings(
        self, records: Iterable[JsonObject], facts: ShopFacts, context: ImportContext
    ) -> list[Listing]: ...

    def is_group(self, record: JsonObject) -> bool:
        """Whether the product's listing is made from other products."""

    def ordered_products(self, record: JsonObject) -> Iterator[OrderedProduct]: ...

    def order_pages(self, since: datetime | None, position: str, facts: ShopFacts) -> Iterator[Page]:
        """The orders changed since then, or all. The records name customers, and are never stored."""

    def version_pages(self, position: str) -> Iterator[Page]:
        """Every order, with only what `identify` needs."""

    def orders_with(self, ids: Sequence[str], facts: ShopFacts) -> list[JsonObject]: ...

    def identify(self, order: JsonObject) -> RemoteOrder: ...

    def stage(self, record: JsonObject, key: str, staging: Staging) -> None:
        """Raises `BadValueError` before it stages anything, if the record cannot be read."""
