"""Products as the Admin GraphQL API shapes them, whether it was asked by us or by somebody's bulk query.

A bulk query has whatever fields it asked for, so every field is optional, and older names are read too.
"""

from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BeforeValidator

from counterhand.core.errors import BadValueError
from counterhand.core.shop_platform import ShopPlatform
from counterhand.core.text import clean_line, lookup_key, slug
from counterhand.ingest.catalog.listing import UNREADABLE, ListedVariant, Listing
from counterhand.ingest.catalog.stock_status import Stock
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.json_records import Flag, Items, JsonObject, Text
from counterhand.ingest.formats.numbers import Amount, AmountReader
from counterhand.ingest.sources.shopify import product_rules
from counterhand.ingest.sources.shopify.graphql_records import GraphqlRecord, Money, Nodes
from counterhand.snapshots.catalog.model import Cart, StockStatus

# Shopify writes prices with a point in every language.
_AMOUNTS = AmountReader(tuple, decimal_mark="point")


def picture_of(value: Any) -> str:
    """The address in an image, in a piece of media, or in a list of either."""
    if isinstance(value, list):
        return next(filter(None, map(picture_of, value)), "")
    if isinstance(value, dict):
        keys = ("image", "preview", "nodes", "url", "originalsrc", "src", "transformedsrc")
        return picture_of([value.get(key) for key in keys])
    return value if isinstance(value, str) else ""


_Picture = Annotated[str, BeforeValidator(picture_of)]


class _Named(GraphqlRecord):
    name: Text = ""
    value: Text = ""
    full_name: Text = ""
    quantity: int = 0


class _Location(GraphqlRecord):
    is_active: Flag = None
    fulfills_online_orders: Flag = None


class _Level(GraphqlRecord):
    location: _Location = _Location()
    quantities: Items[_Named] = []
    available: int | None = None

    @property
    def count(self) -> int | None:
        return next((each.quantity for each in self.quantities if each.name == "available"), self.available)


class _InventoryItem(GraphqlRecord):
    tracked: Flag = None
    unit_cost: Money | None = None
    inventory_levels: Nodes[_Level] | None = None


class GraphqlVariant(GraphqlRecord):
    id: Text = ""
    title: Text = ""
    sku: Text = ""
    barcode: Text = ""
    price: Money | None = None
    compare_at_price: Money | None = None
    selected_options: Items[_Named] = []
    available_for_sale: Flag = None
    inventory_quantity: int | None = None
    sellable_online_quantity: int | None = None
    inventory_policy: Text = ""
    inventory_management: Text = ""
    inventory_item: _InventoryItem = _InventoryItem()
    image: _Picture = ""
    media: _Picture = ""

    def quantity(self, *, online: bool) -> Decimal | None:
        """What is available at the locations that sell online, or at all that are active."""
        levels = self.inventory_item.inventory_levels
        if levels is None or any(level.count is None for level in levels):
            stated = (self.sellable_online_quantity if online else None, self.inventory_quantity)
            return next((Decimal(count) for count in stated if count is not None), None)
        return Decimal(
            sum(
                level.count or 0
                for level in levels
                if level.location.is_active is not False
                and not (online and level.location.fulfills_online_orders is False)
            )
        )


class _PriceRange(GraphqlRecord):
    min_variant_price: Money | None = None


class GraphqlProduct(GraphqlRecord):
    id: Text = ""
    title: Text = ""
    handle: Text = ""
    vendor: Text = ""
    product_type: Text = ""
    category: _Named | None = None
    tags: Items[Text] = []
    description_html: Text = ""
    body_html: Text = ""
    description: Text = ""
    status: Text = ""
    # For each of these two, null means unpublished, and absent means that the query did not ask.
    online_store_url: str | None = ""
    published_at: str | None = ""
    published_on_publication: Flag = None
    published_on_current_publication: Flag = None
    created_at: Text = ""
    featured_media: _Picture = ""
    featured_image: _Picture = ""
    images: _Picture = ""
    price_range_v2: _PriceRange = _PriceRange()
    variants: Nodes[GraphqlVariant] = []
    # Not a field of Shopify's: the IDs of the variants that are not published to the online store.
    unpublished_variants: list[str] = []

    @property
    def is_published(self) -> bool:
        on_a_channel = (self.published_on_publication, self.published_on_current_publication)
        return None not in (self.online_store_url, self.published_at) and False not in on_a_channel

    @property
    def category_name(self) -> str:
        return self.category.full_name or self.category.name if self.category else ""


def graphql_listing(record: JsonObject, place: int, context: ImportContext) -> Listing:
    """A record that cannot be read is reported, and gives a hidden listing."""
    try:
        return _listing(GraphqlProduct.parse(record), place, context)
    except BadValueError as error:
        context.leave_out(place, error)
        return Listing(place, "", hidden_because=UNREADABLE)


def _listing(product: GraphqlProduct, place: int, context: ImportContext) -> Listing:
    handle = clean_line(product.handle) or slug(product.title)
    variants = product.variants or [GraphqlVariant(price=product.price_range_v2.min_variant_price)]
    published = [variant for variant in variants if variant.id not in product.unpublished_variants]
    listing = Listing(
        place,
        handle,
        product.title,
        list(_variants(published, place, context)),
        source_id="" if product.handle else product.id.rpartition("/")[2],
        is_handle_generated=not product.handle,
        brand=product.vendor,
        categories=[product.product_type, product.category_name],
        keywords=product.tags,
        description_html=product.description_html or product.body_html or product.description,
        url=product.online_store_url
        or (product.handle and product_rules.product_url(context.shop_url, handle)),
        image_url=product.featured_media or product.featured_image or product.images,
        hidden_because=product_rules.hidden_because(
            lookup_key(product.status), is_published=bool(published) and product.is_published
        ),
        cart=Cart(ShopPlatform.SHOPIFY, context.shop_url),
    )
    with context.optional("date", place):
        listing.created_at = context.dates(tuple).start(product.created_at, f"product {place}")
    return listing


def _variants(variants: list[GraphqlVariant], place: int, context: ImportContext) -> Iterator[ListedVariant]:
    for variant in variants:
        chosen = variant.selected_options or [_Named(value=variant.title)]
        try:
            listed = ListedVariant(
                place,
                _stock(variant),
                sku=variant.sku,
                options=product_rules.options(
                    (each.name for each in chosen), (each.value for each in chosen)
                ),
                price=_amount(variant.price),
                image_url=variant.media or variant.image,
                barcode=variant.barcode,
                cart_id=variant.id.rpartition("/")[2],
            )
        except BadValueError as error:
            context.notes.about_row(place, "a variant is left out, because a value cannot be read", error)
            continue
        with context.optional("former price", place):
            listed.compare_at = _amount(variant.compare_at_price)
        yield listed


def _amount(money: Money | None) -> Amount | None:
    amount = _AMOUNTS.read(money.amount, "") if money else None
    return amount._replace(currency=money.currency_code or amount.currency) if amount and money else None


def _stock(variant: GraphqlVariant) -> Stock:
    available, policy = variant.available_for_sale, lookup_key(variant.inventory_policy)
    quantity, is_tracked = variant.quantity(online=True), variant.inventory_item.tracked
    if is_tracked is None and variant.inventory_management:
        is_tracked = lookup_key(variant.inventory_management) != "not_managed"
    if is_tracked is None:
        # What the shop stops selling at 0, and yet sells at 0, it does not count.
        is_tracked = not (available and policy == "deny" and quantity is not None and quantity <= 0)
    return Stock(
        is_tracked,
        quantity,
        sells_when_out=policy == "continue" or (not policy and available is True),
        stated=None if available is None else StockStatus.IN_STOCK if available else StockStatus.OUT_OF_STOCK,
    )
