"""Products from the REST API, with the handles and options that the export gives them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from counterhand.core.errors import BadValueError
from counterhand.core.money import round_to_currency
from counterhand.core.shop_platform import ShopPlatform
from counterhand.core.text import slug
from counterhand.ingest.catalog.listing import UNREADABLE, ListedVariant, Listing
from counterhand.ingest.catalog.stock_status import Stock
from counterhand.ingest.fetch.shop_api import ShopFacts
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.json_records import Items, JsonObject, JsonRecord, Objects, Text
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.formats.numbers import Amount, AmountReader
from counterhand.ingest.orders.model import OrderedProduct
from counterhand.ingest.sources.woocommerce.shortcodes import without_shortcodes
from counterhand.ingest.sources.woocommerce.taxes import STANDARD
from counterhand.snapshots.catalog.model import Cart, Option, StockStatus

# WooCommerce stores prices with a point in every language.
_AMOUNTS = AmountReader(tuple, decimal_mark="point")
_STATED = {
    "instock": StockStatus.IN_STOCK,
    "outofstock": StockStatus.OUT_OF_STOCK,
    "onbackorder": StockStatus.BACKORDER,
}
_HIDDEN = {"publish": None, "private": "private", "draft": "draft", "pending": "pending review"}


class _Term(JsonRecord):
    id: Text = ""
    name: Text = ""


class _Attribute(JsonRecord):
    name: Text = ""
    visible: bool = False
    variation: bool = False
    # A product has the values, and a variation one of them.
    options: Items[Text] = []
    option: Text = ""


class _Image(JsonRecord):
    src: Text = ""


class _Cost(JsonRecord):
    total_value: Decimal | None = None


class _Sold(JsonRecord):
    id: int
    status: Text = ""
    sku: Text = ""
    global_unique_id: Text = ""
    price: Text = ""
    regular_price: Text = ""
    sale_price: Text = ""
    date_on_sale_from_gmt: datetime | None = None
    date_on_sale_to_gmt: datetime | None = None
    # A variation that sells from its product's stock says "parent", and has that quantity.
    manage_stock: bool | str = False
    stock_quantity: Decimal | None = None
    stock_status: Text = ""
    backorders: Text = ""
    # A variation has its product's status, and may say "parent" for its class.
    tax_status: Text = "taxable"
    tax_class: Text = ""
    attributes: Objects[_Attribute] = []
    cost_of_goods_sold: _Cost | None = None

    @property
    def quantity(self) -> Decimal | None:
        return self.stock_quantity if self.manage_stock else None


class _Variation(_Sold):
    parent_id: int = 0
    menu_order: int = 0
    image: Objects[_Image] = []


class _Product(_Sold):
    name: Text = ""
    type: Text = ""
    permalink: Text = ""
    external_url: Text = ""
    date_created_gmt: datetime | None = None
    catalog_visibility: Text = ""
    post_password: bool = False
    short_description: Text = ""
    description: Text = ""
    categories: Objects[_Term] = []
    tags: Objects[_Term] = []
    brands: Objects[_Term] = []
    images: Objects[_Image] = []
    grouped_products: Items[int] = []
    variations: list[_Variation] = []

    def own_sku(self, variation: _Variation) -> str:
        """The API gives a variation with no SKU its product's."""
        return "" if variation.sku == self.sku else variation.sku

    def in_order(self) -> list[_Variation]:
        return sorted(self.variations, key=lambda variation: (variation.menu_order, variation.id))


PRODUCT_FIELDS = ",".join(name for name in _Product.model_fields if name != "variations")
VARIATION_FIELDS = ",".join(_Variation.model_fields)


def listings(records: Iterable[JsonObject], facts: ShopFacts, context: ImportContext) -> list[Listing]:
    found: dict[int, Listing] = {}
    groups: dict[int, list[int]] = {}
    for record in records:
        try:
            product = _Product.parse(record)
            found[product.id] = _listing(product, facts, context)
            groups[product.id] = product.grouped_products if product.type == "grouped" else []
        except BadValueError as error:
            context.leave_out(record["id"], error)
            found[record["id"]] = Listing(record["id"], "", hidden_because=UNREADABLE)
    for number, members in groups.items():
        listing = found[number]
        listing.members = [found[each] for each in members if each in found and each != number]
        if listing.members:
            listing.sku, listing.variants = listing.variants[0].sku, []
    return list(found.values())


def is_group(record: JsonObject) -> bool:
    return record.get("type") == "grouped"


def _listing(product: _Product, facts: ShopFacts, context: ImportContext) -> Listing:
    short, long = without_shortcodes(product.short_description), without_shortcodes(product.description)
    paths = (facts.categories.get(term.id, term.name) for term in product.categories)
    # An attribute that the product page does not show may be a supplier or a shelf.
    shown = (value for attribute in product.attributes if attribute.visible for value in attribute.options)
    variants = [_variation(product, each, facts) for each in product.in_order() if each.status == "publish"]
    own = _variant(product, product, facts)
    if product.type in ("external", "grouped") or product.type.startswith("variable"):
        own.cart_id = ""
    if product.variations:
        own.stock = Stock(stated=StockStatus.OUT_OF_STOCK)
    return Listing(
        product.id,
        slug(plain_line(product.name)) or f"product-{product.id}",
        product.name,
        variants or [own],
        sku=product.sku if variants else "",
        source_id=str(product.id),
        is_handle_generated=True,
        brand=product.brands[0].name if product.brands else "",
        categories=sorted(paths, key=lambda path: -path.count(" > ")),
        keywords=[*(term.name for term in product.tags), *shown],
        description_html=long if short in long else f"{short}\n{long}",
        url=(product.type == "external" and product.external_url) or product.permalink,
        image_url=product.images[0].src if product.images else "",
        is_searchable=product.catalog_visibility != "hidden",
        created_at=_in_utc(product.date_created_gmt),
        cart=Cart(ShopPlatform.WOOCOMMERCE, context.shop_url),
        hidden_because="behind a password"
        if product.post_password
        else _HIDDEN.get(product.status, "not published"),
    )


def _variation(product: _Product, variation: _Variation, facts: ShopFacts) -> ListedVariant:
    """An attribute that a variation leaves out may have any of the product's values."""
    chosen = {attribute.name: plain_line(attribute.option) for attribute in variation.attributes}
    variant = _variant(variation, product, facts)
    variant.sku = product.own_sku(variation)
    variant.image_url = variation.image[0].src if variation.image else ""
    variant.options = tuple(
        Option(plain_line(each.name), value, () if value else tuple(map(plain_line, each.options)))
        for each in product.attributes
        if each.variation and ((value := chosen.get(each.name, "")) or each.options)
    )
    return variant


def _variant(sold: _Sold, product: _Product, facts: ShopFacts) -> ListedVariant:
    tax_class = product.tax_class if sold.tax_class == "parent" else sold.tax_class
    factor = facts.tax_factors.get(tax_class or STANDARD) if product.tax_status == "taxable" else None

    def shown(typed: str) -> Amount | None:
        if (amount := _AMOUNTS.read(typed, "")) and factor:
            return amount._replace(value=round_to_currency(amount.value * factor, facts.currency))
        return amount

    last_second = _in_utc(sold.date_on_sale_to_gmt)
    return ListedVariant(
        product.id,
        Stock(True, sold.quantity, sold.backorders in ("yes", "notify"), _STATED.get(sold.stock_status)),
        sku=sold.sku,
        price=shown(sold.regular_price or sold.price),
        sale_price=shown(sold.sale_price),
        sale_starts=_in_utc(sold.date_on_sale_from_gmt),
        sale_ends=last_second and last_second + timedelta(seconds=last_second.second == 59),
        barcode=sold.global_unique_id,
        cart_id=str(sold.id),
    )


def _in_utc(moment: datetime | None) -> datetime | None:
    return moment and moment.replace(tzinfo=UTC)


def ordered_products(record: JsonObject) -> Iterator[OrderedProduct]:
    """Yield what can stand on a line of an order: a product's variations, or else the product."""
    product = _Product.parse(record)
    name = plain_line(product.name)
    every: Sequence[_Sold] = product.in_order() or [product]
    for sold in every if product.type != "grouped" else ():
        values = ", ".join(plain_line(attribute.option) for attribute in sold.attributes if attribute.option)
        price = _AMOUNTS.read(sold.price, "")
        yield OrderedProduct(
            (product.own_sku(sold) if isinstance(sold, _Variation) else sold.sku) or str(sold.id),
            f"{name} - {values}" if values else name,
            category=min((plain_line(term.name) for term in product.categories), default=""),
            price=price.value if price else None,
            stock=sold.quantity,
            is_active=product.status == sold.status == "publish" and not product.post_password,
            # A cost that was never set is given as 0.
            cost=(sold.cost_of_goods_sold.total_value or None) if sold.cost_of_goods_sold else None,
            group_name=name,
            listed_id=str(sold.id),
            brand=plain_line(product.brands[0].name) if product.brands else "",
            shares_stock=sold.manage_stock == "parent",
        )
