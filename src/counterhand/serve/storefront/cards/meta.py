"""What the cards need besides the result. It is sent in `_meta`, so that it uses no model tokens."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from mcp.server.apps import client_supports_apps
from mcp.server.mcpserver import Context

from counterhand.serve.gate.callers import Scope
from counterhand.serve.gate.current_call import current_call
from counterhand.serve.storefront.results import money
from counterhand.snapshots.catalog.model import (
    Option,
    Product,
    Variant,
    best_status,
    buyable,
    cheapest,
    prices_differ,
)
from counterhand.snapshots.catalog.option_kinds import by_size, size_options
from counterhand.snapshots.catalog.pictures import picture_of
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.sizes import offered_values
from counterhand.snapshots.catalog.tokenizer import Language

SIZES_KEY = "counterhand/sizes"

_MAX_VARIANTS = 100


def add_card_meta(
    context: Context[None, Any],
    catalog: CatalogReader,
    shown: Iterable[tuple[Product, Sequence[Variant]]],
    moment: datetime,
) -> None:
    """`shown` has each product with those of its variants that the result is about."""
    call = current_call.get()
    if client_supports_apps(context):
        call.result_meta[SIZES_KEY] = {
            product.reference: _sizes(product, matching, catalog.language, moment)
            for product, matching in shown
        }
        if catalog.cart:
            call.result_meta["counterhand/has_cart"] = True
    if Scope.ALERTS in call.caller.scopes:
        # Only then may a card list the shopper's alerts, which would otherwise start a sign-in unasked.
        call.result_meta["counterhand/signed_in"] = True
    if catalog.warnings(moment):
        call.result_meta["counterhand/stale"] = True


def add_size_order(product: Product) -> None:
    """For a host that draws cards without declaring so. The result itself keeps the shop's order."""
    listed = by_size(product, product.variants[:_MAX_VARIANTS])
    current_call.get().result_meta["counterhand/size_order"] = [variant.reference for variant in listed]


def _sizes(
    product: Product, matching: Sequence[Variant], language: Language, moment: datetime
) -> dict[str, Any]:
    """Group variants in rows like "Blue: S M L", by size or else by the option with the most values."""
    offered = offered_values(product.variants)
    sizes = size_options(product)
    column_option = max(offered, key=lambda name: (name in sizes, len(offered[name])), default=None)

    def label(options: Iterable[Option]) -> str:
        """Among several variants, even one that is named like its product needs a label."""
        if len(product.variants) == 1:
            return product.label_of(options)
        return " / ".join(product.label_of([option]) or option.label for option in options)

    for_sale = buyable(matching)
    wanted, is_narrowed = {variant.reference for variant in for_sale}, len(matching) < len(product.variants)
    kept = sorted(product.variants, key=lambda variant: variant.reference not in wanted)[:_MAX_VARIANTS]
    references = {variant.reference for variant in kept}
    listed = by_size(product, [variant for variant in product.variants if variant.reference in references])
    variants = [
        {
            "sku": variant.reference,
            "row": label(option for option in variant.options if option.name != column_option),
            "title": label(option for option in variant.options if option.name == column_option),
            "status": variant.status.value,
            "price": money(variant.price_at(moment)),
            "compare_at_price": money(variant.former_price_at(moment)),
            "image_url": picture_of(product, [variant], language),
            "is_asked_for": is_narrowed and variant.reference in wanted,
        }
        for variant in listed
    ]
    priced = cheapest(for_sale, moment)
    return {
        "variants": variants,
        "matched_count": len(product.variants),
        "status": best_status(matching).value,
        "price": money(priced.price_at(moment)) if priced else None,
        "compare_at_price": money(priced.former_price_at(moment)) if priced else None,
        "prices_differ": prices_differ(for_sale, moment),
    }
