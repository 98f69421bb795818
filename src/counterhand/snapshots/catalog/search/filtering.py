"""Applying filters and a sort to offers."""

import math
from datetime import datetime

import numpy as np

from counterhand.core.errors import RequestError
from counterhand.core.text import comma_list, quoted
from counterhand.core.weight import PRICED_UNITS_PER_KILOGRAM
from counterhand.snapshots.catalog.model import Product
from counterhand.snapshots.catalog.offers import keys
from counterhand.snapshots.catalog.offers.facets import FACET_FIELDS, facet
from counterhand.snapshots.catalog.offers.table import Flags, Floats, Selection
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.filters import Filters, Sort

_MAX_NAMED = 20


def check_request(catalog: CatalogReader, filters: Filters, sort: Sort) -> None:
    if filters.max_price is not None and (filters.min_price or 0) > filters.max_price:
        raise RequestError("`min_price` is above `max_price`. Swap them or leave one out.")
    if sort == "newest" and not catalog.offers.has_dates:
        raise RequestError(
            "This shop's data has no dates, so the newest products are not known. Call again without `sort`."
        )


def filtered(catalog: CatalogReader, offers: Selection, filters: Filters, moment: datetime) -> Selection:
    for _, facet_name, _, key in _labels(catalog, filters):
        offers = offers.where(offers.has_key(FACET_FIELDS[facet_name], key))
    if filters.categories:
        wanted = (_label_key(catalog, "category", label) for label in filters.categories)
        offers = offers.where(offers.has_key("category", *wanted))
    if filters.in_stock_only:
        offers = offers.where(offers.column("is_on_hand"))
    if filters.on_sale:
        is_reduced = offers.is_in_sale(moment) & ~np.isnan(offers.column("price"))
        offers = offers.where(offers.column("has_former_price") | is_reduced)
    if filters.min_price is not None or filters.max_price is not None:
        offers = offers.where(_is_in_price_range(offers, filters, moment))
    return offers


def sort_values(offers: Selection, sort: Sort, moment: datetime) -> Floats:
    """Return a value for each product, the lowest to go first. NaN, for no price or date, sorts last."""
    if sort == "newest":
        return -offers.table.products["created_at"][offers.products]
    prices = offers.lowest_prices(moment)
    return -prices if sort == "price_desc" else prices


def is_in_categories(catalog: CatalogReader, product: Product, filters: Filters) -> bool:
    """Apply the `categories` filter to one product, which may be kept out of search."""
    own = keys.of_categories(product.categories, catalog.language)
    return not filters.categories or any(
        _label_key(catalog, "category", label) in own for label in filters.categories
    )


def label_hint(catalog: CatalogReader, filters: Filters) -> str | None:
    """Name the shop's own values, which a model cannot otherwise see, if a filter may have missed some."""
    table = catalog.offers
    for name, facet_name, label, key in _labels(catalog, filters):
        if not table.has_key(FACET_FIELDS[facet_name], key):
            known = comma_list([value for value, _ in facet(table.everything(), facet_name, _MAX_NAMED)], 20)
            advice = f"The commonest are: {known}." if known else f"Search without `{name}`."
            return f"No product has the {name} {quoted(label)}. {advice}"
    if (category := filters.category) and table.has_key("category", keys.whole(category, catalog.language)):
        words = keys.label_key(category, catalog.language)
        rows = table.files.keys.execute(
            """
            SELECT label FROM facets
            WHERE facet = 'categories' AND instr(replace(key, 'whole:', ' ') || ' ', ?) LIMIT 200
            """,
            (f" {words} ",),
        )
        own = keys.whole(category, catalog.language)
        if others := [label for (label,) in rows if own not in keys.of_categories([label], catalog.language)]:
            return f"These other categories are not included: {comma_list(others, 10)}."
    return None


def _labels(catalog: CatalogReader, filters: Filters) -> list[tuple[str, str, str, str]]:
    """For each label that is given: its filter's name, its facet, the label and its key."""
    labels = []
    if filters.category:
        key = _label_key(catalog, "category", filters.category)
        labels.append(("category", "categories", filters.category, key))
    if filters.brand:
        labels.append(("brand", "brands", filters.brand, _label_key(catalog, "brand", filters.brand)))
    if filters.size:
        labels.append(("size", "sizes", filters.size, keys.size(filters.size)))
    if filters.color:
        labels.append(("color", "colors", filters.color, keys.color(filters.color, catalog.language)))
    return labels


def _label_key(catalog: CatalogReader, field: str, label: str) -> str:
    """Match the brand or category with exactly this name, or else those whose names contain it."""
    whole = keys.whole(label, catalog.language)
    return whole if catalog.offers.has_key(field, whole) else keys.part(label, catalog.language)


def _is_in_price_range(offers: Selection, filters: Filters, moment: datetime) -> Flags:
    prices = offers.prices(moment)
    if filters.prices_by_the_kilogram:
        prices = np.where(
            offers.column("is_by_weight"), (prices * PRICED_UNITS_PER_KILOGRAM).round(6), prices
        )
    highest = math.inf if filters.max_price is None else filters.max_price
    return ((filters.min_price or 0) <= prices) & (prices <= highest)
