"""UCP's three catalog operations, implemented with the storefront's search and lookup."""

from datetime import datetime
from decimal import Decimal
from typing import Literal

from counterhand.core.money import from_minor_units
from counterhand.core.text import clean_line, lookup_key, quoted
from counterhand.serve.storefront.demand import record_search
from counterhand.serve.storefront.ucp import results
from counterhand.serve.storefront.ucp.conversion import ProductConverter
from counterhand.serve.storefront.ucp.protocol import InvalidParamsError, NotFoundError
from counterhand.serve.storefront.ucp.requests import (
    MAX_AMOUNT,
    CatalogRequest,
    LookupRequest,
    PriceFilter,
    ProductRequest,
    SearchRequest,
)
from counterhand.serve.storefront.ucp.variant_selection import (
    best_first,
    matching,
    options_of,
    satisfiable_selection,
)
from counterhand.snapshots.catalog.model import Product, Variant, lowest_price
from counterhand.snapshots.catalog.reader import CatalogReader, FoundProduct
from counterhand.snapshots.catalog.search.browsing import browse
from counterhand.snapshots.catalog.search.filtering import is_in_categories
from counterhand.snapshots.catalog.search.filters import Filters
from counterhand.snapshots.catalog.search.searching import search
from counterhand.snapshots.cursors import cursor_offset, make_cursor

_MAX_PRODUCTS = 50
_MAX_VARIANTS_IN_A_LIST = 20
_MAX_VARIANTS = 100
_SHIPS_LATER = {"backorder": "On backorder: it ships later.", "preorder": "A preorder: it ships later."}


class CatalogHandler:
    """Handles one request on one snapshot. `messages` collects notices and warnings for the agent."""

    def __init__(self, catalog: CatalogReader, request: CatalogRequest, moment: datetime) -> None:
        self._catalog = catalog
        self._moment = moment
        self.messages: list[results.UcpMessage] = []
        for warning in catalog.warnings(moment):
            self._add_message("warning", "stale_data", warning)
        price = request.filters.price
        if price != PriceFilter() and request.context.currency.upper() not in ("", catalog.currency):
            self._add_message(
                "warning",
                "price_filter_ignored",
                f"Prices are in {catalog.currency} and are not converted, so the price filter was left out.",
            )
            price = PriceFilter()
        self._lowest, self._highest = (from_minor_units(n, catalog.currency) for n in (price.min, price.max))
        # A minimum price is always set, which excludes products that have no price.
        self._filters = Filters(
            min_price=float(self._lowest),
            max_price=None if price.max == MAX_AMOUNT else float(self._highest),
            categories=tuple(filter(None, request.filters.categories)),
            prices_by_the_kilogram=True,
        )

    def search(self, request: SearchRequest) -> tuple[list[results.UcpProduct], results.Pagination]:
        catalog, query, paging = self._catalog, request.query, request.pagination
        if not query and not request.filters.model_fields_set:
            raise InvalidParamsError("Give a `query`, or `filters` to browse by.")
        cursor_key = (catalog.manifest.revision, (lookup_key(query), self._filters))
        search_arguments = (self._filters, self._moment, min(paging.limit, _MAX_PRODUCTS))
        offset = cursor_offset(paging.cursor, *cursor_key)
        page = (
            search(catalog, query, *search_arguments, offset)
            if query
            else browse(catalog, *search_arguments, offset)
        )
        record_search(catalog, query, page)
        # UCP cannot flag a partial match, so those are returned only if there is no exact match.
        hits = [hit for hit in page.hits if hit.is_exact or not page.matched_count]
        products = []
        for hit in hits:
            converter = self._converter(hit.product)
            every_price = converter.prices()
            prices = {each: every_price[each] for each in hit.variants if each in every_price}
            if variants := best_first(prices, query):
                products.append(converter.to_ucp(variants[:_MAX_VARIANTS_IN_A_LIST]))
        if products and page.corrected_query:
            self._add_message("info", "query_corrected", f"Searched for {quoted(page.corrected_query)}.")
        if products and not page.matched_count:
            self._add_message(
                "warning", "partial_matches", "Nothing matches the whole query. These are the closest."
            )
        self._warn_of_delays(products)
        return products, results.Pagination(
            has_next_page=bool(page.next_offset),
            cursor=make_cursor(page.next_offset, *cursor_key) if page.next_offset else None,
            total_count=page.matched_count or len(products),
        )

    def lookup(self, request: LookupRequest) -> list[results.UcpProduct]:
        by_product: dict[int, tuple[ProductConverter, dict[Variant, list[results.Input]]]] = {}
        for given in dict.fromkeys(request.ids):
            if not (matches := self._find(given)):
                self._add_message("info", "not_found", given)
            for found in matches:
                converter, inputs = by_product.setdefault(found.id, (self._converter(found.product), {}))
                allowed = self._allowed(converter)
                variant = found.variant or next(iter(best_first(allowed)), None)
                match: Literal["exact", "featured"] = "exact" if found.variant else "featured"
                if variant and variant in allowed and given not in (i.id for i in inputs.get(variant, ())):
                    inputs.setdefault(variant, []).append(results.Input(id=given, match=match))
        products = []
        for converter, inputs in by_product.values():
            if inputs:
                products.append(converter.to_ucp(list(inputs)))
                for shown, its_inputs in zip(products[-1].variants, inputs.values(), strict=True):
                    shown.inputs = its_inputs
        self._warn_of_delays(products)
        return products

    def product(self, request: ProductRequest) -> results.UcpProduct:
        matches = self._find(request.id)
        if len({found.id for found in matches}) != 1:
            fault = "Several products have the SKU {}. Look it up." if matches else "Nothing has the ID {}."
            raise NotFoundError(fault.format(quoted(request.id)))
        converter = self._converter(matches[0].product)
        allowed = best_first(self._allowed(converter))
        wanted = [found.variant for found in matches if found.variant]
        featured = next((variant for variant in allowed if variant in wanted or not wanted), None)
        if featured and (wanted or not request.selected):
            # The variant determines every option except those for which it accepts any value.
            chosen = options_of(featured) | satisfiable_selection(
                [featured], request.selected, request.preferences
            )
        else:
            chosen = satisfiable_selection(list(converter.prices()), request.selected, request.preferences)
        shown = sorted(matching(allowed, chosen), key=lambda variant: variant != featured)
        if not featured or not shown:
            raise NotFoundError(f"The filters leave nothing of {quoted(request.id)}, as selected.")
        product = converter.to_ucp(shown[:_MAX_VARIANTS], chosen)
        self._warn_of_delay(product, "$.product")
        return product

    def _find(self, name: str) -> list[FoundProduct]:
        """Products without a price are excluded, because UCP cannot represent them."""
        return [
            found
            for found in self._catalog.find_all(clean_line(name))
            if lowest_price(found.variants_in(None), self._moment) is not None
        ]

    def _converter(self, product: Product) -> ProductConverter:
        return ProductConverter(product, self._catalog.currency, self._moment)

    def _in_price_range(self, converter: ProductConverter) -> dict[Variant, Decimal]:
        prices = converter.prices().items()
        return {variant: price for variant, price in prices if self._lowest <= price <= self._highest}

    def _allowed(self, converter: ProductConverter) -> dict[Variant, Decimal]:
        is_listed = is_in_categories(self._catalog, converter.product, self._filters)
        return self._in_price_range(converter) if is_listed else {}

    def _warn_of_delays(self, products: list[results.UcpProduct]) -> None:
        for number, product in enumerate(products):
            self._warn_of_delay(product, f"$.products[{number}]")

    def _warn_of_delay(self, product: results.UcpProduct, path: str) -> None:
        for number, variant in enumerate(product.variants):
            if variant.availability and (delay := _SHIPS_LATER.get(variant.availability.status)):
                self._add_message("warning", "delayed_fulfillment", delay, f"{path}.variants[{number}]")

    def _add_message(
        self, kind: Literal["info", "warning"], code: str, content: str, path: str | None = None
    ) -> None:
        self.messages.append(results.UcpMessage(type=kind, code=code, content=content, path=path))
