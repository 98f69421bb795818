"""All of a listing but its offers, as the source has it, and cleaning that into a product."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Self

from msgspec import Struct, convert, msgpack, to_builtins
from msgspec.structs import replace

from counterhand.core.text import clean_line, shorten, web_url
from counterhand.ingest.catalog.listing import ListedVariant, Listing
from counterhand.ingest.catalog.references import References
from counterhand.ingest.formats.markup import plain_line, plain_text
from counterhand.snapshots.catalog.codes import barcode_key
from counterhand.snapshots.catalog.model import Cart, Offer, Option, Product, Variant

MAX_NAME_LENGTH = 300
MAX_DESCRIPTION_LENGTH = 5000
_MAX_KEYWORDS = 300
# The placeholder that Shopify and WooCommerce write for a product without a category.
_NO_CATEGORY = ("uncategorized", "uncategorised")
_CART_ID = re.compile("[0-9]{1,20}")


class VariantText(Struct, array_like=True):
    sku: str
    options: tuple[Option, ...]
    url: str
    image_url: str
    barcode: str
    cart_id: str

    @classmethod
    def of(cls, listed: ListedVariant, offer: Offer) -> Self:
        cart_id = _cart_id(listed) if listed.cart_id and offer.price is not None else ""
        options = _shortened(listed.options)
        return cls(listed.sku[:1000], options, listed.url, listed.image_url, listed.barcode, cart_id)


class ProductText(Struct, array_like=True):
    """If two imports have equal texts in the same order, they publish the same but for the offers."""

    handle: str
    name: str
    sku: str
    source_id: str
    is_handle_generated: bool
    brand: str
    categories: list[str]
    keywords: list[str]
    description_html: str
    url: str
    image_url: str
    price_per: str | None
    is_searchable: bool
    created_at: datetime | None
    cart: Cart | None
    variants: list[VariantText]
    # For a group, the indexes of its members among the listings.
    members: list[int]

    @classmethod
    def of(cls, listing: Listing, variants: list[VariantText], members: list[int]) -> Self:
        return cls(
            listing.handle,
            listing.name,
            listing.sku,
            listing.source_id,
            listing.is_handle_generated,
            listing.brand,
            listing.categories,
            listing.keywords,
            listing.description_html,
            listing.url,
            listing.image_url,
            listing.price_per,
            listing.is_searchable,
            listing.created_at,
            listing.cart,
            variants,
            members,
        )

    def packed(self) -> bytes:
        try:
            return msgpack.encode(self)
        except UnicodeEncodeError:
            # A JSON source can hold half of a surrogate pair, which cleaning would drop too.
            text = json.dumps(to_builtins(self), ensure_ascii=False).encode(errors="ignore")
            return msgpack.encode(convert(json.loads(text), ProductText))


PRODUCT_TEXT = msgpack.Decoder(ProductText)


def product_of(text: ProductText, references: References) -> Product:
    """The product has no offers."""
    url = web_url(text.url)
    pictures = [web_url(variant.image_url) for variant in text.variants]
    image_url = web_url(text.image_url) or next(filter(None, pictures), None)
    variants = [
        Variant(
            reference,
            options=variant.options,
            sku=variant.sku,
            url=None if (own_url := web_url(variant.url)) == url else own_url,
            image_url=None if picture == image_url else picture,
            barcode=barcode_key(variant.barcode),
            cart_id=variant.cart_id,
        )
        for variant, reference, picture in zip(text.variants, references.variants, pictures, strict=True)
    ]
    return Product(
        reference=references.product,
        handle=references.handle,
        name=_label(text.name),
        variants=tuple(variants),
        sku=text.sku,
        brand=_label(text.brand),
        categories=_distinct([path for path in text.categories if path.lower() not in _NO_CATEGORY]),
        keywords=_distinct(text.keywords),
        description=shorten(plain_text(text.description_html), MAX_DESCRIPTION_LENGTH),
        url=url,
        image_url=image_url,
        price_per=text.price_per,
        is_searchable=text.is_searchable,
        source_id=clean_line(text.source_id) if text.is_handle_generated else "",
        created_at=text.created_at,
    )


def as_group(group: Product, members: Iterable[Product]) -> Product:
    variants = tuple(
        replace(
            variant, options=(Option("Item", member.name), *variant.options), url=variant.url or member.url
        )
        for member in members
        for variant in member.variants
    )
    return replace(group, variants=variants, is_group=True)


def _label(text: str) -> str:
    return shorten(plain_line(text), MAX_NAME_LENGTH)


def _distinct(labels: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_label, labels))))[:_MAX_KEYWORDS]


def _cart_id(listed: ListedVariant) -> str:
    """A link cannot add a variant that comes in any of several values, since it cannot say which."""
    is_settled = all(option.value for option in listed.options)
    return listed.cart_id if is_settled and _CART_ID.fullmatch(listed.cart_id) else ""


@lru_cache(maxsize=8192)
def _shortened(options: tuple[Option, ...]) -> tuple[Option, ...]:
    def cut(text: str) -> str:
        return shorten(text, MAX_NAME_LENGTH)

    return tuple(Option(cut(each.name), cut(each.value), tuple(map(cut, each.any_of))) for each in options)
