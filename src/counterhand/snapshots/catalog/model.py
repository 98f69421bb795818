"""Published products. These fields are all that a catalog snapshot holds."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from counterhand.core.shop_platform import ShopPlatform

MAX_REFERENCE_LENGTH = 255


class StockStatus(StrEnum):
    """From best to worst for a shopper."""

    IN_STOCK = "in_stock"
    LOW_STOCK = "low_stock"
    BACKORDER = "backorder"
    PREORDER = "preorder"
    UNKNOWN = "unknown"
    OUT_OF_STOCK = "out_of_stock"

    @property
    def is_on_hand(self) -> bool:
        return self in _ON_HAND


_ON_HAND = (StockStatus.IN_STOCK, StockStatus.LOW_STOCK)
_RANK = {status: rank for rank, status in enumerate(StockStatus)}


class Option(Struct, frozen=True, omit_defaults=True):
    """One choice that makes a variant. With no `value`, the variant comes in any of `any_of`."""

    name: str
    value: str
    any_of: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return self.value or f"Any {self.name}"

    @property
    def values(self) -> tuple[str, ...]:
        return (self.value,) if self.value else self.any_of


class Sale(Struct, frozen=True, omit_defaults=True):
    """A lower price from `starts` up to, but not including, `ends`."""

    price: Decimal
    starts: datetime | None = None
    ends: datetime | None = None

    def is_on(self, moment: datetime) -> bool:
        return (not self.starts or self.starts <= moment) and (not self.ends or moment < self.ends)


class Offer(Struct, frozen=True, array_like=True):
    """The fields of a variant that change often. A snapshot stores them apart from the others."""

    status: StockStatus
    price: Decimal | None
    compare_at: Decimal | None
    sale: Sale | None


class Variant(Struct, frozen=True, omit_defaults=True):
    reference: str
    status: StockStatus = StockStatus.UNKNOWN
    options: tuple[Option, ...] = ()
    sku: str = ""
    price: Decimal | None = None
    sale: Sale | None = None
    # Set only where they differ from the product's.
    url: str | None = None
    image_url: str | None = None
    # The former price. Set only where it is above `price`.
    compare_at: Decimal | None = None
    barcode: str = ""
    # The platform's number for it, which a link to the shop's cart takes.
    cart_id: str = ""

    @property
    def title(self) -> str:
        return " / ".join(option.label for option in self.options)

    def price_at(self, moment: datetime) -> Decimal | None:
        return self.sale.price if self.sale and self.sale.is_on(moment) else self.price

    def former_price_at(self, moment: datetime) -> Decimal | None:
        """Return the price that this one was marked down from, or None if it is not marked down."""
        return self.compare_at or (self.price if self.sale and self.sale.is_on(moment) else None)


class Product(Struct, frozen=True, omit_defaults=True):
    reference: str
    handle: str
    name: str
    variants: tuple[Variant, ...]
    sku: str = ""
    brand: str = ""
    # Paths such as "Clothing > Jackets". The first is the one shown.
    categories: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    description: str = ""
    url: str | None = None
    image_url: str | None = None
    price_per: str | None = None
    is_searchable: bool = True
    # A group's variants are other products' variants, and their references lead to those products.
    is_group: bool = False
    # The shop's own ID. Set only if the handle is generated from the name, and so changes on a rename.
    source_id: str = ""
    created_at: datetime | None = None

    def with_offers(self, offers: Iterable[Offer]) -> Self:
        variants = [
            replace(variant, status=each.status, price=each.price, compare_at=each.compare_at, sale=each.sale)
            for variant, each in zip(self.variants, offers, strict=True)
        ]
        return replace(self, variants=tuple(variants))

    def label_of(self, options: Iterable[Option]) -> str:
        """Join the options' values, leaving out what only repeats the product's name."""
        name, labels = self.name.casefold(), []
        for option in options:
            # Most labels are too short to hold the name, and each name's pattern has to be compiled.
            if len(label := option.label) >= len(self.name):
                label = re.sub(rf"(?i)^{re.escape(self.name)}(?:$|\s*[-–,:/]\s+)", "", label)
            is_in_name = len(label) > 1 and f" {label.casefold()} " in f" {name} "
            if label and not (is_in_name and len(self.variants) == 1):
                labels.append(label)
        return " / ".join(labels)

    def full_name(self, variant: Variant) -> str:
        label = self.label_of(variant.options)
        return f"{self.name} ({label})" if label else self.name


class Cart(Struct, frozen=True, omit_defaults=True):
    """The shop whose cart takes the variants' `cart_id`. `shop_url` is blank if it was not known."""

    platform: ShopPlatform
    shop_url: str


def best_status(variants: Iterable[Variant]) -> StockStatus:
    return min((variant.status for variant in variants), key=_RANK.__getitem__, default=StockStatus.UNKNOWN)


def is_sold_out(variants: Iterable[Variant]) -> bool:
    return best_status(variants) is StockStatus.OUT_OF_STOCK


def buyable(variants: Sequence[Variant]) -> Sequence[Variant]:
    """Return those that are not sold out, or if all are, all. A price is told from these."""
    return [variant for variant in variants if variant.status is not StockStatus.OUT_OF_STOCK] or variants


def prices_differ(variants: Iterable[Variant], moment: datetime) -> bool:
    return len({variant.price_at(moment) for variant in variants} - {None}) > 1


def cheapest(variants: Iterable[Variant], moment: datetime) -> Variant | None:
    """Among variants at the lowest price, one that is marked down is preferred. None means no prices."""
    priced = (variant for variant in variants if variant.price_at(moment) is not None)
    return min(priced, key=lambda v: (v.price_at(moment), not v.former_price_at(moment)), default=None)


def lowest_price(variants: Iterable[Variant], moment: datetime) -> Decimal | None:
    prices = (variant.price_at(moment) for variant in variants)
    return min((price for price in prices if price is not None), default=None)
