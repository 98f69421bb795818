"""WooCommerce's products as JSON records of its Store API, downloaded or saved."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator

from counterhand.core.errors import BadValueError
from counterhand.core.shop_platform import ShopPlatform
from counterhand.core.text import quoted, slug
from counterhand.ingest.catalog.listing import UNREADABLE, ListedVariant, Listing
from counterhand.ingest.catalog.stock_status import Stock
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.json_records import (
    Flag,
    Items,
    JsonObject,
    JsonRecord,
    Objects,
    Text,
    objects_in,
)
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.formats.numbers import Amount
from counterhand.snapshots.catalog.model import Cart, Option, StockStatus

NAME = "WooCommerce Store API answer"
_AS_TYPED = {" – ": " - ", " — ": " -- ", "–": "--", "—": "---", "…": "...", "×": "x"}
_AS_TYPED |= dict.fromkeys("‘’′", "'") | dict.fromkeys("“”″", '"')
_TYPESET = re.compile("|".join(_AS_TYPED))


class StoreRecords(NamedTuple):
    products: list[JsonObject]
    variations: list[JsonObject]
    # The products that the shop keeps out of its search.
    hidden: list[JsonObject]


class _Term(JsonRecord):
    name: Text = ""
    slug: Text = ""


class _Attribute(JsonRecord):
    name: Text = ""
    # A product's attribute has terms, and a variation's has a value.
    value: Text = ""
    has_variations: Flag = None
    terms: Objects[_Term] = []


class _VariationLink(JsonRecord):
    id: Text = ""
    attributes: Objects[_Attribute] = []


class _Prices(JsonRecord):
    price: Text = ""
    regular_price: Text = ""
    currency_code: Text = ""
    currency_minor_unit: Text = ""


class _StoreImage(JsonRecord):
    src: Text = ""


class _Variation(JsonRecord):
    id: Text = ""
    type: Text = ""
    sku: Text = ""
    permalink: Text = ""
    variation: Text = ""
    prices: Objects[_Prices] = []
    images: Objects[_StoreImage] = []
    is_purchasable: Flag = None
    is_in_stock: Flag = None
    is_on_backorder: Flag = None
    # Present only when stock is low.
    low_stock_remaining: Text = ""


class _StoreProduct(_Variation):
    name: Text = ""
    short_description: Text = ""
    description: Text = ""
    is_password_protected: Flag = None
    brands: Objects[_Term] = []
    categories: Objects[_Term] = []
    tags: Objects[_Term] = []
    attributes: Objects[_Attribute] = []
    variations: Objects[_VariationLink] = []
    # PHP writes a list from which it removed a hidden member as an object.
    grouped_products: Annotated[
        Items[Text], BeforeValidator(lambda ids: list(ids.values()) if isinstance(ids, dict) else ids)
    ] = []


def records_in(document: Any) -> StoreRecords:
    """Parse a saved file: one API response, or an object with a list for each `StoreRecords` field."""
    lists = document if isinstance(document, dict) and "products" in document else {"products": document}
    return StoreRecords(*(objects_in(lists.get(name)) for name in StoreRecords._fields))


def recognises(records: StoreRecords) -> bool:
    return any("prices" in first and "variants" not in first for first in records.products[:1])


def read(records: StoreRecords, context: ImportContext) -> list[Listing]:
    context.notes.unit = "product"
    by_id = {str(record.get("id")): record for record in (*records.products, *records.variations)}
    hidden = {str(record.get("id")) for record in records.hidden}
    products: dict[str, JsonObject] = {}
    variations: dict[str, dict[str, JsonObject]] = {}
    for number, record in by_id.items():
        is_variation = record.get("type") == "variation"
        (variations.setdefault(str(record.get("parent")), {}) if is_variation else products)[number] = record
    listings: dict[str, Listing] = {}
    groups: dict[str, list[str]] = {}
    for place, (number, record) in enumerate(products.items(), 1):
        context.progress("Reading", place, len(products))
        try:
            product = _StoreProduct.parse(record)
            listings[number] = _listing(product, variations.get(number, {}), place, context)
            listings[number].is_searchable = number not in hidden
            groups[number] = product.grouped_products
        except BadValueError as error:
            context.leave_out(place, error)
            listings[number] = Listing(place, "", hidden_because=UNREADABLE)
    for number, members in groups.items():
        listing = listings[number]
        listing.members = [listings[each] for each in members if each in listings and each != number]
        if listing.members:
            listing.variants = []
    return list(listings.values())


def _listing(
    product: _StoreProduct, variations: dict[str, JsonObject], place: int, context: ImportContext
) -> Listing:
    """Uses the same handle as the CSV reader, so that references and alerts survive a change of source."""
    short, long = product.short_description, product.description
    own = _variant(product, place, context)
    variants = list(_variations(product, variations, place, context))
    attribute_terms = (term for attribute in product.attributes for term in attribute.terms)
    return Listing(
        place,
        slug(_as_typed(product.name)) or f"product-{slug(product.id)}",
        product.name,
        variants or [own],
        sku=own.sku if variants or product.grouped_products else "",
        source_id=product.id,
        is_handle_generated=True,
        brand=product.brands[0].name if product.brands else "",
        categories=[term.name for term in product.categories],
        keywords=[term.name for term in (*product.tags, *attribute_terms)],
        description_html=long if short in long else f"{short}\n{long}",
        url=product.permalink,
        image_url=own.image_url,
        hidden_because="behind a password" if product.is_password_protected else None,
        cart=Cart(ShopPlatform.WOOCOMMERCE, context.shop_url or _site_of(product.permalink)),
    )


def _site_of(permalink: str) -> str:
    """WordPress may be in a folder, which shows only where the product's address has a usual form."""
    site = re.match(r"(https?://[^?#]*?)/(?:product/|\?)|(https?://[^/?#]+)", permalink)
    return (site[1] or site[2]) if site else ""


def _variations(
    product: _StoreProduct, records: dict[str, JsonObject], place: int, context: ImportContext
) -> Iterator[ListedVariant]:
    # For each option, its labels by their slugs.
    offered = {
        attribute.name: {term.slug: term.name for term in attribute.terms}
        for attribute in product.attributes
        if attribute.has_variations
    }
    chosen = {link.id: {each.name: each.value for each in link.attributes} for link in product.variations}
    for number in dict.fromkeys([*chosen, *records]):
        try:
            variation = _Variation.parse(records.get(number, {}))
            variant = _variant(variation, place, context)
        except BadValueError as error:
            context.notes.about_row(place, "a variation is left out, because a value cannot be read", error)
            continue
        # A shop that hides sold-out items also omits them from the product's list of variations.
        values = chosen.get(number) or _parse_option_summary(variation.variation, list(offered))
        variant.options = tuple(
            _option(name, values.get(name, ""), labels) for name, labels in offered.items()
        )
        # A variation without a SKU inherits its product's, which is dropped here.
        variant.sku = "" if variant.sku == _as_typed(product.sku) else variant.sku
        yield variant


def _parse_option_summary(text: str, names: list[str]) -> dict[str, str]:
    """Parse `Color: Blue, Size: M`, where a value may itself contain commas and colons."""
    if not names:
        return {}
    _, *parts = re.split(f"(?:^|, )({'|'.join(map(re.escape, names))}): ", text)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def _as_typed(text: str) -> str:
    """Undo WordPress's typography, so that a SKU or size is the one that the owner and shoppers type."""
    return _TYPESET.sub(lambda found: _AS_TYPED[found[0]], plain_line(text))


def _option(name: str, value: str, labels: dict[str, str]) -> Option:
    if value:
        return Option(plain_line(name), _as_typed(labels.get(value, value)))
    return Option(plain_line(name), "", tuple(map(_as_typed, labels.values())))


def _variant(item: _Variation, place: int, context: ImportContext) -> ListedVariant:
    is_in_stock = item.is_in_stock
    stated = (
        None if is_in_stock is None else StockStatus.IN_STOCK if is_in_stock else StockStatus.OUT_OF_STOCK
    )
    left = context.json_quantity(item.low_stock_remaining, place) if is_in_stock else None
    prices = item.prices[0] if item.prices else _Prices()
    listed = ListedVariant(
        place,
        Stock(True, left, bool(is_in_stock), StockStatus.BACKORDER if item.is_on_backorder else stated),
        sku=context.identifier(_as_typed(item.sku), place),
        price=_price(prices.price, prices, item),
        url=item.permalink,
        image_url=item.images[0].src if item.images else "",
        cart_id="" if item.type in ("variable", "grouped", "external") else item.id,
    )
    with context.optional("former price", place):
        listed.compare_at = _price(prices.regular_price, prices, item)
    return listed


def _price(price: str, prices: _Prices, item: _Variation) -> Amount | None:
    """Return the price, at the shop's precision. The API gives 0 for a product without a price."""
    digits = prices.currency_minor_unit
    if not price or (price == "0" and item.is_purchasable is False):
        return None
    if not re.fullmatch("[0-9]{1,15}", price) or not re.fullmatch("[0-9]", digits):
        raise BadValueError(f"the price is {quoted(price)}, with {quoted(digits)} digits after the point")
    return Amount(Decimal(price).scaleb(-int(digits)), prices.currency_code.upper() or None)
