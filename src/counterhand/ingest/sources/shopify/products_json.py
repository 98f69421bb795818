"""Shopify's products as JSON records, from a storefront's `/products.json` or the Admin REST API."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator

from counterhand.core.errors import BadValueError, CounterhandError
from counterhand.core.shop_platform import ShopPlatform
from counterhand.core.text import clean_line, lookup_key, quoted, slug
from counterhand.ingest.catalog.listing import UNREADABLE, ListedVariant, Listing
from counterhand.ingest.catalog.stock_status import Stock
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.json_records import Flag, Items, JsonRecord, Text
from counterhand.ingest.formats.numbers import Amount, AmountReader
from counterhand.ingest.sources.shopify import product_rules
from counterhand.snapshots.catalog.model import Cart, StockStatus

NAME = "Shopify JSON file"


def _image_url(image: Any) -> str:
    url = image.get("src") if isinstance(image, dict) else image
    return url if isinstance(url, str) else ""


def _tags(tags: Any) -> Any:
    return (
        [tag for tag in tags if isinstance(tag, str)]
        if isinstance(tags, list)
        else str(tags or "").split(",")
    )


# The APIs give an image or an option as an object, and a theme gives it as text.
_ImageUrl = Annotated[str, BeforeValidator(_image_url)]
_OptionName = Annotated[
    Text, BeforeValidator(lambda each: each.get("name") if isinstance(each, dict) else each)
]
_Truthy = Annotated[bool, BeforeValidator(bool)]


class _ShopifyImage(JsonRecord):
    id: Text = ""
    src: _ImageUrl = ""


class _ShopifyVariant(JsonRecord):
    id: Text = ""
    title: Text = ""
    sku: Text = ""
    option1: Text = ""
    option2: Text = ""
    option3: Text = ""
    price: Text = ""
    compare_at_price: Text = ""
    barcode: Text = ""
    price_currency: Text = ""
    available: Flag = None
    inventory_management: _Truthy = True
    inventory_quantity: Text = ""
    inventory_policy: Text = ""
    featured_image: _ImageUrl = ""
    image_id: Text = ""


class _ShopifyProduct(JsonRecord):
    title: Text = ""
    handle: Text = ""
    vendor: Text = ""
    product_type: Text = ""
    type: Text = ""
    tags: Annotated[list[str], BeforeValidator(_tags)] = []
    body_html: Text = ""
    description: Text = ""
    status: Text = ""
    published: Flag = None
    published_at: Any = True
    created_at: Text = ""
    options: Items[_OptionName] = []
    image: _ImageUrl = ""
    images: Items[
        Annotated[
            _ShopifyImage, BeforeValidator(lambda each: each if isinstance(each, dict) else {"src": each})
        ]
    ] = []
    price_min: Any = None
    # Each is parsed alone, so that a bad one does not hide its product.
    variants: list[Any]


def records_in(document: Any) -> list[Any]:
    """The products of a saved file: a list, one response, or a list of pages."""
    if isinstance(document, list):
        return [product for item in document for product in records_in(item)]
    if (
        isinstance(document, dict)
        and "variants" not in document
        and (document.keys() & {"products", "product"})
    ):
        return records_in(document.get("products", document.get("product")))
    return [document]


def read(source_name: str, records: Sequence[Any], context: ImportContext) -> list[Listing]:
    if records and not any(map(_has_variants, records)):
        raise CounterhandError(
            f"{source_name} is JSON, but not products as Shopify's /products.json or Admin REST API "
            "gives them, each with a title and a list of variants, nor as WooCommerce's Store API does."
        )
    context.notes.unit = "product"
    # Shopify writes prices with a point in every language.
    amounts = AmountReader(tuple, decimal_mark=context.decimal_mark or "point")
    listings: dict[str, Listing] = {}
    for place, record in enumerate(records, 1):
        context.progress("Reading", place, len(records))
        try:
            if not _has_variants(record):
                raise BadValueError("it has no list of variants")
            listing = _listing(_ShopifyProduct.parse(record), place, amounts, context)
        except BadValueError as error:
            context.leave_out(place, error)
            listing = Listing(place, f"\0{place}", hidden_because=UNREADABLE)
        if listings.setdefault(listing.handle.casefold(), listing) is not listing:
            context.notes.about_row(place, "left out, because it repeats a handle", quoted(listing.handle))
    return list(listings.values())


def _has_variants(record: Any) -> bool:
    return isinstance(record, dict) and isinstance(record.get("variants"), list)


def _listing(product: _ShopifyProduct, place: int, amounts: AmountReader, context: ImportContext) -> Listing:
    handle = clean_line(product.handle) or slug(product.title)
    listing = Listing(
        place,
        handle or f"\0{place}",
        product.title,
        list(_variants(product, place, amounts, context)),
        brand=product.vendor,
        categories=[product.product_type or product.type],
        keywords=product.tags,
        description_html=product.body_html or product.description,
        url=product_rules.product_url(context.shop_url, handle),
        image_url=next(filter(None, [product.image, *(image.src for image in product.images)]), ""),
        hidden_because=product_rules.hidden_because(
            lookup_key(product.status),
            is_published=bool(product.published_at) and product.published is not False,
        ),
        cart=Cart(ShopPlatform.SHOPIFY, context.shop_url),
    )
    with context.optional("date", place):
        written = product.created_at or (product.published_at if product.published_at is not True else "")
        listing.created_at = context.dates(tuple).start(str(written or ""), f"product {place}")
    return listing


def _variants(
    product: _ShopifyProduct, place: int, amounts: AmountReader, context: ImportContext
) -> Iterator[ListedVariant]:
    names = [*product.options, "", "", ""]
    images = {image.id: image.src for image in product.images if image.id}
    for record in product.variants:
        try:
            if not isinstance(record, dict):
                raise BadValueError("a variant is not an object")
            variant = _ShopifyVariant.parse(record)
            values = [variant.option1, variant.option2, variant.option3]
            # A theme's `/products/HANDLE.js`, recognised by `price_min`, gives prices in hundredths.
            is_in_hundredths = "price_min" in product.model_fields_set and isinstance(
                record.get("price"), int
            )
            listed = ListedVariant(
                place,
                _stock(variant, place, context),
                sku=context.identifier(variant.sku, place),
                options=product_rules.options(names, values if any(values) else [variant.title]),
                price=_price(variant.price, variant, amounts, is_in_hundredths),
                image_url=variant.featured_image or images.get(variant.image_id, ""),
                barcode=variant.barcode,
                cart_id=variant.id,
            )
            with context.optional("former price", place):
                listed.compare_at = _price(variant.compare_at_price, variant, amounts, is_in_hundredths)
            yield listed
        except BadValueError as error:
            context.notes.about_row(place, "a variant is left out, because a value cannot be read", error)


def _price(
    text: str, variant: _ShopifyVariant, amounts: AmountReader, is_in_hundredths: bool
) -> Amount | None:
    price = amounts.read(text, "")
    if price is None:
        return None
    value = price.value / 100 if is_in_hundredths else price.value
    return Amount(value, price.currency or variant.price_currency.upper() or None)


def _stock(variant: _ShopifyVariant, place: int, context: ImportContext) -> Stock:
    available = variant.available
    return Stock(
        is_tracked=variant.inventory_management,
        quantity=context.json_quantity(variant.inventory_quantity, place),
        sells_when_out=lookup_key(variant.inventory_policy) == "continue" or available is True,
        stated=None if available is None else StockStatus.IN_STOCK if available else StockStatus.OUT_OF_STOCK,
    )
