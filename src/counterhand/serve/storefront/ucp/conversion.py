"""Converting catalog products to UCP's models."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from urllib.parse import quote

from pydantic import AnyUrl, ValidationError

from counterhand.core.money import to_minor_units
from counterhand.core.weight import PRICED_GRAMS, PRICED_UNITS_PER_KILOGRAM
from counterhand.serve.storefront.ucp import results
from counterhand.serve.storefront.ucp.variant_selection import Chosen, matching
from counterhand.snapshots.catalog.model import Product, StockStatus, Variant
from counterhand.snapshots.catalog.sizes import offered_values

_MAX_OPTION_VALUES = 250
_AVAILABILITY = {
    StockStatus.IN_STOCK: results.UcpAvailability(available=True, status="in_stock"),
    StockStatus.LOW_STOCK: results.UcpAvailability(available=True, status="in_stock"),
    StockStatus.BACKORDER: results.UcpAvailability(available=True, status="backorder"),
    StockStatus.PREORDER: results.UcpAvailability(available=True, status="preorder"),
    StockStatus.OUT_OF_STOCK: results.UcpAvailability(available=False, status="out_of_stock"),
}


@dataclass(frozen=True)
class ProductConverter:
    """Converts one product, with its prices at `moment`."""

    product: Product
    currency: str
    moment: datetime

    def prices(self) -> dict[Variant, Decimal]:
        """Variants without a price are omitted, and goods sold by weight are priced per kilogram, for UCP."""
        current = ((variant, variant.price_at(self.moment)) for variant in self.product.variants)
        return {variant: price * self._factor for variant, price in current if price is not None}

    def to_ucp(self, variants: Sequence[Variant], chosen: Chosen | None = None) -> results.UcpProduct:
        """With `chosen`, each option value says if it exists and is available given the other choices."""
        product, prices = self.product, self.prices()
        list_prices = [self._regular(each) or price for each, price in prices.items()]
        return results.UcpProduct(
            id=product.reference,
            handle=product.handle,
            title=product.name,
            description=results.Description(plain=product.description),
            url=as_uri(product.url),
            categories=[results.Category(value=path) for path in product.categories],
            price_range=self._range(prices.values()),
            list_price_range=self._range(list_prices) if list_prices != list(prices.values()) else None,
            media=_media(product.image_url, product.name),
            options=[
                _option(name, labels[:_MAX_OPTION_VALUES], list(prices), chosen)
                for name, labels in offered_values(prices).items()
                if labels
            ],
            selected=None if chosen is None else _selections(chosen),
            variants=[self._variant(variant, prices[variant], chosen or {}) for variant in variants],
            metadata={"brand": product.brand} if product.brand else None,
        )

    @property
    def _factor(self) -> int:
        return PRICED_UNITS_PER_KILOGRAM if self.product.price_per else 1

    def _regular(self, variant: Variant) -> Decimal | None:
        former = variant.former_price_at(self.moment)
        return former and former * self._factor

    def _variant(self, variant: Variant, price: Decimal, chosen: Chosen) -> results.UcpVariant:
        name, regular = self.product.full_name(variant), self._regular(variant)
        labels = {option.name: option.value or chosen.get(option.name, "") for option in variant.options}
        shown = results.UcpVariant(
            id=variant.reference,
            sku=variant.sku or None,
            title=variant.title or self.product.name,
            description=results.Description(plain=name),
            url=as_uri(variant.url),
            price=self._price(price),
            list_price=self._price(regular) if regular and regular > price else None,
            availability=_AVAILABILITY.get(variant.status),
            options=_selections({option: label for option, label in labels.items() if label}),
            media=_media(variant.image_url, name),
        )
        if self.product.price_per:
            shown.quantity_unit = results.Kilograms()
            shown.unit_price = results.UnitPrice(
                **self._price(price / self._factor).model_dump(),
                measure=results.Weight(value=1000),
                reference=results.Weight(value=PRICED_GRAMS),
            )
        return shown

    def _price(self, amount: Decimal) -> results.Price:
        return results.Price(amount=to_minor_units(amount, self.currency), currency=self.currency)

    def _range(self, amounts: Iterable[Decimal]) -> results.PriceRange:
        ordered = sorted(amounts)
        return results.PriceRange(min=self._price(ordered[0]), max=self._price(ordered[-1]))


def as_uri(url: str | None) -> str | None:
    """Percent-encode a shop's link, which may contain characters that a URI does not allow."""
    try:
        parsed = str(AnyUrl(url or ""))
    except ValidationError:
        return None
    origin, rest = re.split(r"(?<![:/])(?=/)", parsed, maxsplit=1)
    parts = (re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", part) for part in rest.split("#", 1))
    return origin + "#".join(quote(part, safe="%/:?@!$&'()*+,;=") for part in parts)


def _media(url: str | None, name: str) -> list[results.Media]:
    return [results.Media(url=uri, alt_text=name)] if (uri := as_uri(url)) else []


def _selections(chosen: Chosen) -> list[results.SelectedOption]:
    return [results.SelectedOption(name=name, label=label) for name, label in chosen.items()]


def _option(
    name: str, labels: list[str], variants: list[Variant], chosen: Chosen | None
) -> results.UcpOption:
    if chosen is None:
        return results.UcpOption(name=name, values=[results.OptionValue(label=label) for label in labels])
    statuses: dict[str, set[StockStatus]] = {}
    for variant in matching(variants, {other: label for other, label in chosen.items() if other != name}):
        for label in (label for option in variant.options if option.name == name for label in option.values):
            statuses.setdefault(label, set()).add(variant.status)
    values = [
        results.OptionValue(
            label=label, exists=label in statuses, available=_can_buy(statuses.get(label, set()))
        )
        for label in labels
    ]
    return results.UcpOption(name=name, values=values)


def _can_buy(statuses: set[StockStatus]) -> bool | None:
    if statuses - {StockStatus.OUT_OF_STOCK, StockStatus.UNKNOWN}:
        return True
    return None if StockStatus.UNKNOWN in statuses else False
