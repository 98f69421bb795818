"""Choosing which listings are published, and converting them to products."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache

from counterhand.core.errors import CounterhandError
from counterhand.core.money import currency_code, round_to_currency
from counterhand.core.text import clean_line, lookup_key, quoted, shorten, web_url
from counterhand.ingest.catalog.listing import UNREADABLE, ListedVariant, Listing
from counterhand.ingest.catalog.references import unique_handles, with_references
from counterhand.ingest.catalog.stock_status import stock_status
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.markup import plain_line, plain_text
from counterhand.ingest.formats.numbers import Amount
from counterhand.snapshots.catalog.codes import barcode_key
from counterhand.snapshots.catalog.model import Cart, Option, Product, Sale, StockStatus, Variant

MAX_NAME_LENGTH = 300
MAX_DESCRIPTION_LENGTH = 5000
_MAX_KEYWORDS = 300
# The placeholder that Shopify and WooCommerce write for a product without a category.
_NO_CATEGORY = ("uncategorized", "uncategorised")
_CART_ID = re.compile("[0-9]{1,20}")


@dataclass
class PublishedProducts:
    currency: str
    products: list[Product] = field(default_factory=list)
    hidden: Counter[str] = field(default_factory=Counter)
    cart: Cart | None = None


def choose_currency(file_name: str, listings: Sequence[Listing], context: ImportContext) -> str:
    """Prefer the currency stated in the file, since its amounts would be wrong in any other."""
    given = context.currency
    stated = Counter(
        variant.price.currency
        for listing in listings
        if not listing.hidden_because
        for variant in listing.variants
        if variant.price and variant.price.currency
    )
    if not stated and not given:
        raise CounterhandError(
            f"{file_name} does not say which currency its prices are in. "
            "Set shop.currency in counterhand.toml to a code such as USD, or import with --currency."
        )
    if not stated or given in stated:
        return given
    currency, count = min(stated.items(), key=lambda item: (-item[1], item[0]))
    unstated = sum(1 for item in listings for v in item.variants if v.price and not v.price.currency)
    if given and unstated > count:
        return given
    if given:
        context.notes.about_file(f"{file_name} states its prices in {currency}, so {given} is not used.")
    return currency_code(currency)


def select_published(
    listings: Sequence[Listing], currency: str, low_stock_threshold: int, context: ImportContext
) -> PublishedProducts:
    """Return the published products sorted by handle, so that the file's row order has no effect."""
    selection = PublishedProducts(currency)
    kept: list[tuple[Listing, Product]] = []
    for done, listing in enumerate(listings, 1):
        context.progress("Checking", done, len(listings))
        context.notes.file_name = listing.file_name
        reason = listing.hidden_because
        if not reason and not plain_line(listing.name):
            context.notes.about_row(
                listing.place, "hidden, because the product has no name", quoted(listing.handle)
            )
            reason = "no name"
        if not reason:
            converted = (
                _variant(variant, currency, low_stock_threshold, context) for variant in listing.variants
            )
            variants = tuple(filter(None, converted))
            if variants or listing.members:
                kept.append((listing, _product(listing, variants)))
                # Free most of the listing's memory for the products that follow.
                listing.description_html, listing.variants = "", []
                continue
        selection.hidden[reason or UNREADABLE] += 1
    kept.sort(key=lambda pair: (lookup_key(pair[1].handle), pair[0].source_id))
    handles = unique_handles(_preferred_handles(kept))
    products = with_references(
        [
            p if p.handle == handle else replace(p, handle=handle)
            for (_, p), handle in zip(kept, handles, strict=True)
        ]
    )
    published = {id(listing): product for (listing, _), product in zip(kept, products, strict=True)}
    for listing, _ in kept:
        product = published[id(listing)]
        if listing.members:
            product = _as_group(
                product, filter(None, (published.get(id(member)) for member in listing.members))
            )
        selection.products.append(product)
        if any(variant.cart_id for variant in product.variants):
            selection.cart = selection.cart or listing.cart
    return selection


def _preferred_handles(kept: Sequence[tuple[Listing, Product]]) -> list[tuple[str, str]]:
    """Return (handle, source ID) pairs. A generated handle gets a suffix if it is another item's SKU."""
    if not any(listing.is_handle_generated for listing, _ in kept):
        return [(product.handle, clean_line(listing.source_id)) for listing, product in kept]
    skus = Counter(lookup_key(sku) for _, p in kept for sku in (p.sku, *(v.sku for v in p.variants)))
    preferred = []
    for listing, product in kept:
        key, source_id = lookup_key(product.handle), clean_line(listing.source_id)
        own_skus = [product.sku, *(v.sku for v in product.variants if len(product.variants) == 1)]
        clashes_with_sku = listing.is_handle_generated and skus[key] > list(map(lookup_key, own_skus)).count(
            key
        )
        preferred.append(
            (f"{product.handle}-{source_id or 'product'}" if clashes_with_sku else product.handle, source_id)
        )
    return preferred


def _product(listing: Listing, variants: tuple[Variant, ...]) -> Product:
    url = web_url(listing.url)
    image_url = web_url(listing.image_url) or next(filter(None, (v.image_url for v in variants)), None)

    def without_repeats(variant: Variant) -> Variant:
        own_url = None if variant.url == url else variant.url
        own_image_url = None if variant.image_url == image_url else variant.image_url
        return (
            replace(variant, url=own_url, image_url=own_image_url)
            if variant.url or variant.image_url
            else variant
        )

    return Product(
        reference="",
        handle=clean_line(listing.handle) or "product",
        name=shorten(plain_line(listing.name), MAX_NAME_LENGTH),
        variants=tuple(map(without_repeats, variants)),
        sku=listing.sku,
        brand=shorten(plain_line(listing.brand), MAX_NAME_LENGTH),
        categories=_distinct(path for path in listing.categories if path.lower() not in _NO_CATEGORY),
        keywords=_distinct(listing.keywords),
        description=shorten(plain_text(listing.description_html), MAX_DESCRIPTION_LENGTH),
        url=url,
        image_url=image_url,
        price_per=listing.price_per,
        is_searchable=listing.is_searchable,
        source_id=clean_line(listing.source_id) if listing.is_handle_generated else "",
        created_at=listing.created_at,
    )


def _distinct(labels: Iterable[str]) -> tuple[str, ...]:
    cleaned = [shorten(plain_line(label), MAX_NAME_LENGTH) for label in labels if label]
    return tuple(dict.fromkeys(filter(None, cleaned)))[:_MAX_KEYWORDS]


def _variant(
    listed: ListedVariant, currency: str, low_stock_threshold: int, context: ImportContext
) -> Variant | None:
    notes = context.notes
    for amount in (listed.price, listed.sale_price):
        if amount and amount.currency not in (None, currency):
            notes.about_row(
                listed.place, f"left out, because the price is not in {currency}", amount.currency
            )
            return None

    def rounded(amount: Amount | None) -> Decimal | None:
        if not amount:
            return None
        value = round_to_currency(amount.value, currency)
        if value != amount.value:
            notes.about_row(
                listed.place, f"the price is rounded to the digits of {currency}", f"{amount.value:f}"
            )
        return value

    price, sale_price, sale = rounded(listed.price), rounded(listed.sale_price), None
    compare_at = _former_price(listed, price, currency)
    if sale_price is not None and price is not None and sale_price >= price:
        if sale_price > price:
            notes.about_row(listed.place, "the sale price is above the regular price and is not used")
    elif sale_price is not None and (listed.sale_starts or listed.sale_ends):
        sale = Sale(sale_price, listed.sale_starts, listed.sale_ends)
    elif sale_price is not None:
        price, compare_at = sale_price, compare_at or price
    if price is None and not listed.is_only_named:
        notes.about_row(listed.place, "published without a price")
    elif price == 0:
        notes.about_row(listed.place, "published with a price of 0")
    status = stock_status(listed.stock, low_stock_threshold)
    if status is StockStatus.UNKNOWN and not listed.is_only_named:
        notes.about_row(listed.place, "the status is unknown, because no quantity or availability is given")
    options = tuple(map(_shortened, listed.options))
    sku = listed.sku[:1000]
    # The SKU is a placeholder until `with_references` assigns the reference, which is usually the same.
    return Variant(
        sku,
        status,
        options,
        sku,
        price,
        sale,
        url=web_url(listed.url),
        image_url=web_url(listed.image_url),
        compare_at=compare_at,
        barcode=barcode_key(listed.barcode),
        cart_id=_cart_id(listed) if price is not None else "",
    )


def _cart_id(listed: ListedVariant) -> str:
    """A link cannot add a variant that comes in any of several values, since it cannot say which."""
    is_settled = all(option.value for option in listed.options)
    return listed.cart_id if is_settled and _CART_ID.fullmatch(listed.cart_id) else ""


def _former_price(listed: ListedVariant, price: Decimal | None, currency: str) -> Decimal | None:
    """Shops leave old and zero values in this field, so only one above the price is published."""
    if not listed.compare_at or price is None or listed.compare_at.currency not in (None, currency):
        return None
    former = round_to_currency(listed.compare_at.value, currency)
    return former if former > price else None


@lru_cache(maxsize=8192)
def _shortened(option: Option) -> Option:
    if max(map(len, (option.name, *option.values))) <= MAX_NAME_LENGTH:
        return option
    name, value, *any_of = (
        shorten(text, MAX_NAME_LENGTH) for text in (option.name, option.value, *option.any_of)
    )
    return Option(name, value, tuple(any_of))


def _as_group(group: Product, members: Iterable[Product]) -> Product:
    variants = tuple(
        replace(
            variant, options=(Option("Item", member.name), *variant.options), url=variant.url or member.url
        )
        for member in members
        for variant in member.variants
    )
    return replace(group, variants=variants, is_group=True)
