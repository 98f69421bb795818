"""`get_checkout_link`: the shop's own cart address for some variants. Nothing is stored or reserved."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from counterhand.core.errors import RequestError
from counterhand.core.text import comma_list, quoted
from counterhand.serve.gate.current_call import current_audit_record, current_snapshot
from counterhand.serve.gate.server import GatedServer
from counterhand.serve.storefront.arguments import Sku
from counterhand.serve.storefront.results import (
    CatalogResult,
    Price,
    PricePer,
    StatusName,
    money,
    snapshot_fields,
)
from counterhand.snapshots.catalog.model import Product, StockStatus, Variant
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.watcher import Watcher

_MAX_QUANTITY = 999

_Choice = tuple[Product, Variant]


class CartItem(BaseModel):
    # An item's `size` or `qty` would be dropped unseen, and the wrong thing bought.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    sku: Sku
    quantity: int = Field(1, ge=1, le=_MAX_QUANTITY)


class CheckoutLine(BaseModel):
    sku: str
    name: str
    quantity: int
    price: Price
    price_per: PricePer
    status: StatusName
    url: str | None = Field(description="The product's page.")


class CheckoutLink(CatalogResult):
    url: str | None = Field(description="Opens the shop's checkout. If null, give the lines' pages.")
    lines: list[CheckoutLine]
    subtotal: str | None = Field(description="Of the lines, without delivery. Null if one has no price.")
    currency: str
    unavailable: list[str] = Field(description="Sold out, so not in `url`, `lines` or `subtotal`.")
    note: str


def add_checkout_tool(
    server: GatedServer, catalogs: Watcher[CatalogReader], shop_url: str, clock: Callable[[], datetime]
) -> None:
    @server.read_tool("Get a checkout link")
    async def get_checkout_link(
        items: Annotated[
            list[CartItem],
            Field(min_length=1, max_length=20, description='As [{"sku": "TEE-M", "quantity": 2}].'),
        ],
    ) -> CheckoutLink:
        """Get a link to the shop's own checkout with up to 20 items in the cart, for the shopper to open and
        pay there. Use it once the shopper has chosen. For a product with sizes or colours, pass the
        variant's `sku`, from check_product_availability. It does not order or reserve anything, and does
        not tell whether the shop has that many."""
        _, catalog = current_snapshot(catalogs)
        link = _checkout_link(catalog, items, shop_url, clock())
        current_audit_record().sold_out = link.unavailable
        return link


def _checkout_link(
    catalog: CatalogReader, items: Sequence[CartItem], shop_url: str, moment: datetime
) -> CheckoutLink:
    from counterhand.core.money import round_to_currency  # It loads Babel, which would slow a server's start.

    wanted = _added_up(catalog, items)
    unavailable = [variant.reference for _, variant in wanted if variant.status is StockStatus.OUT_OF_STOCK]
    bought = {choice: count for choice, count in wanted.items() if choice[1].reference not in unavailable}
    url, note = _cart_address(catalog, bought, shop_url) if bought else (None, "")
    notes = [note, f"Sold out, and left out: {comma_list(unavailable, 20)}." if unavailable else ""]
    if later := [v.reference for _, v in bought if v.status in (StockStatus.BACKORDER, StockStatus.PREORDER)]:
        notes.append(f"Ships later: {comma_list(later, 20)}.")
    prices = [(variant.price_at(moment), count) for (_, variant), count in bought.items()]
    amounts = [price * count for price, count in prices if price is not None]
    return CheckoutLink(
        url=url,
        lines=[
            CheckoutLine(
                sku=variant.reference,
                name=product.full_name(variant),
                quantity=count,
                price=money(variant.price_at(moment)),
                price_per=product.price_per,
                status=variant.status.value,
                url=variant.url or product.url,
            )
            for (product, variant), count in bought.items()
        ],
        subtotal=money(round_to_currency(sum(amounts, Decimal()), catalog.currency))
        if len(amounts) == len(prices)
        else None,
        currency=catalog.currency,
        unavailable=unavailable,
        note=" ".join(filter(None, notes)),
        **snapshot_fields(catalog, moment),
    )


def _added_up(catalog: CatalogReader, items: Sequence[CartItem]) -> Counter[_Choice]:
    wanted: Counter[_Choice] = Counter()
    for item in items:
        wanted[_one_variant(catalog, item.sku)] += item.quantity
    if max(wanted.values()) > _MAX_QUANTITY:
        raise RequestError(f"One variant's quantities may add up to {_MAX_QUANTITY} at most.")
    return wanted


def _one_variant(catalog: CatalogReader, sku: str) -> _Choice:
    found = catalog.find(sku)
    variants = found.variants_in(None)
    if len(variants) != 1:
        choices = comma_list((f"{each.reference} ({each.title})" for each in variants), 30)
        raise RequestError(
            f"{quoted(found.product.name)} comes in several forms. Ask the shopper which, and pass its "
            f"`sku`: {choices}."
            if variants
            else f"{quoted(found.product.name)} has nothing that can be bought.",
            code="several_variants",
        )
    if found.product.is_group:  # Its variant is another product's own.
        return _one_variant(catalog, variants[0].reference)
    return found.product, variants[0]


def _cart_address(
    catalog: CatalogReader, bought: Mapping[_Choice, int], shop_url: str
) -> tuple[str | None, str]:
    """Return the address, if there can be one, and what to tell of it."""
    has_pages = all(variant.url or product.url for product, variant in bought)
    advice = (
        "Give the shopper each line's `url`." if has_pages else "The shopper has to find these in the shop."
    )
    if not catalog.cart:
        return (
            None,
            f"There is no cart link, because the shop's data has none of its platform's IDs. {advice}",
        )
    if not (base := catalog.cart.shop_url or shop_url):
        return None, f"There is no cart link, because the shop has not set its address. {advice}"
    pairs = [f"{variant.cart_id}:{count}" for (_, variant), count in bought.items() if variant.cart_id]
    notes = ["The shop's checkout gives the final price and stock. Nothing is reserved."] if pairs else []
    if others := [variant.reference for _, variant in bought if not variant.cart_id]:
        notes.append(
            f"A link cannot add {comma_list(others, 20)}, so the shopper must, from each line's `url`."
        )
    url = f"{base.rstrip('/')}{catalog.cart.platform.cart_path}{','.join(pairs)}"
    return url if pairs else None, " ".join(notes)
