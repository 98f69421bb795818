"""The settings of a linked Shopify or WooCommerce shop."""

import re
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, Field, SecretStr, field_validator

from counterhand.settings.fields import RedactedText, Section
from counterhand.settings.hosting import is_loopback, secure_url

Platform = Literal["shopify", "woocommerce"]
PLATFORMS: tuple[Platform, ...] = ("shopify", "woocommerce")

_SHOPIFY_ADDRESS = re.compile(
    r"(?:https?://)?(?:admin\.shopify\.com/store/([\w-]+)(?:/.*)?|([\w-]+)(?:\.myshopify\.com(?:/.*)?)?)",
    re.ASCII,
)
_BETTER_KEPT = "`link` keeps it in credentials.toml, which no server reads."


def _one_word(value: SecretStr) -> SecretStr:
    """A line break in a header would make the HTTP library quote the value."""
    if not re.fullmatch("[!-~]*", text := value.get_secret_value().strip()):
        raise ValueError("copy it again, with no spaces or line breaks")
    return SecretStr(text)


_Credential = Annotated[SecretStr, AfterValidator(_one_word)]


def _without_secrets(text: str) -> str:
    url = secure_url(text)
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("write the address alone, such as https://shop.example")
    return str(url).rstrip("/")


def platform_named(source: object) -> Platform | None:
    """A source is a linked shop if it is its platform's name. So `./shopify` is a file."""
    return next((name for name in PLATFORMS if isinstance(source, str) and source.lower() == name), None)


class ShopifySettings(Section):
    ADDRESS_KEY: ClassVar[str] = "shop"

    shop: RedactedText = Field(
        "",
        description="The shop to read where a source is named shopify.",
        examples=["my-shop.myshopify.com"],
    )
    client_id: _Credential = Field(SecretStr(""), description=f"Your app's ID. {_BETTER_KEPT}", examples=[""])
    client_secret: _Credential = Field(SecretStr(""), description="Its secret.", examples=[""])
    token: _Credential = Field(
        SecretStr(""),
        description="In place of those two: an older app's lasting access token.",
        examples=[""],
    )

    @property
    def address(self) -> str:
        return self.shop

    @field_validator("shop")
    @classmethod
    def _is_at_shopify(cls, value: str) -> str:
        """The secret is sent there, so it is never a host of somebody else's."""
        if not value:
            return value
        if (host := re.match(r"https?://(\[.*?\]|[^/:]*)", value)) and is_loopback(host[1]):
            return _without_secrets(value)
        if not (found := _SHOPIFY_ADDRESS.fullmatch(value.lower())):
            raise ValueError("write the address that ends in .myshopify.com, from Settings > Domains")
        return f"https://{found[1] or found[2]}.myshopify.com"


class WooCommerceSettings(Section):
    ADDRESS_KEY: ClassVar[str] = "url"

    url: RedactedText = Field(
        "",
        description="The shop to read where a source is named woocommerce.",
        examples=["https://shop.example"],
    )
    key: _Credential = Field(SecretStr(""), description=f"Its consumer key. {_BETTER_KEPT}", examples=[""])
    secret: _Credential = Field(SecretStr(""), description="Its consumer secret.", examples=[""])

    @property
    def address(self) -> str:
        return self.url

    @field_validator("url")
    @classmethod
    def _is_a_site(cls, value: str) -> str:
        site = re.split("/wp-(?:admin|json)", value)[0]
        return site and _without_secrets(site if "://" in site else f"https://{site}")


# Where an owner gets credentials that can only read.
CREDENTIAL_STEPS: dict[Platform, tuple[str, ...]] = {
    "shopify": (
        "In Shopify's admin, open Settings > Apps > Develop apps, and from there the Dev Dashboard.",
        "Choose Create app, and name it Counterhand.",
        "Under Access, enter the scopes read_products,read_inventory,read_locations,read_orders. Then "
        "Release.",
        "If the app's settings offer protected customer data, turn that on, with the email field.",
        "On the app's Home, choose Install app, and pick your shop.",
        "Its Client ID and Secret are under Settings.",
    ),
    "woocommerce": (
        "In WordPress, open WooCommerce > Settings > Advanced > REST API, and choose Add key.",
        "Name it Counterhand, pick a shop manager or an administrator, and set Permissions to Read.",
        "Choose Generate API key. The key and the secret are shown only once.",
    ),
}


def is_shopify_token(text: str) -> bool:
    """Whether it is an older app's lasting token, and not a client ID."""
    return text.startswith(("shpat_", "shpca_", "shppa_"))
