"""The platforms whose shops can be linked, and whose carts a link can fill."""

from enum import StrEnum


class ShopPlatform(StrEnum):
    """A value is also the name of a section in the settings, and is stored in a catalog."""

    SHOPIFY = "shopify"
    WOOCOMMERCE = "woocommerce"

    @property
    def cart_path(self) -> str:
        """Return the path of a cart link. No descriptor has it, because the storefront loads no reader."""
        return "/cart/" if self is ShopPlatform.SHOPIFY else "/checkout-link/?products="


def platform_named(source: object) -> ShopPlatform | None:
    """A source is a linked shop if it is its platform's name. So `./shopify` is a file."""
    return next((each for each in ShopPlatform if isinstance(source, str) and source.lower() == each), None)
