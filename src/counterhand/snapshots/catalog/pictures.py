"""Choosing the picture that shows some of a product's variants."""

from collections.abc import Sequence

from counterhand.snapshots.catalog.model import Product, Variant
from counterhand.snapshots.catalog.option_kinds import is_color
from counterhand.snapshots.catalog.tokenizer import Language


def picture_of(product: Product, variants: Sequence[Variant], language: Language) -> str | None:
    """Shops often give a colour's picture to only one of its sizes, so the others borrow it."""
    if not variants or (product.image_url and len(variants) == len(product.variants)):
        return product.image_url
    if variants[0].image_url:
        return variants[0].image_url
    colors = {each for each in variants[0].options if is_color(each, language)}
    alike = (each.image_url for each in product.variants if colors and colors.issubset(each.options))
    return next(filter(None, alike), product.image_url)
