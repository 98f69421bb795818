"""Giving the lines of every part their category, stock and cost from the history's one list of products."""

from dataclasses import replace
from functools import cached_property

from msgspec import structs

from counterhand.ingest.orders.history.records import Part, ProductList
from counterhand.ingest.orders.model import Coverage, Item, OrderedProduct
from counterhand.ingest.orders.product_lookup import ProductLookup


class ListedProducts:
    def __init__(self, listed: ProductList) -> None:
        self._list = listed
        self._by_id = {product.listed_id: product for product in listed.products}
        self._has_costs = any(product.cost is not None for product in listed.products)

    def link(self, item: Item, currency: str, part: Part) -> None:
        own = item.product
        # A file's IDs mean nothing outside the list that came with it.
        by_id = self._by_id.get(own.listed_id) if part.shop and part.shop == self._list.shop else None
        if not (listed := by_id or self._lookup.find(own.sku, own.name)):
            item.product = structs.replace(own, stock=None, listed_id="")
            return
        item.product = structs.replace(
            own,
            sku=own.sku or listed.sku,
            category=listed.category or own.category,
            stock=listed.stock,
            listed_id=listed.listed_id,
        )
        if part.uses_listed_costs and currency == self._list.currency and listed.cost is not None:
            item.unit_cost = listed.cost

    def coverage_of(self, part: Part) -> Coverage:
        columns = {**part.coverage.columns, "products": self._list.columns}
        if (part.uses_listed_costs or part.shop) and self._has_costs and "order_items" in columns:
            columns["order_items"] |= {"unit_cost"}
        return replace(part.coverage, columns=columns)

    @cached_property
    def _lookup(self) -> ProductLookup[OrderedProduct]:
        return ProductLookup(self._list.products)
