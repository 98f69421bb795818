"""The settings of a linked Shopify or WooCommerce shop."""

import re
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field, SecretStr, field_validator

from counterhand.settings.fields import RedactedText, Section
from counterhand.settings.hosting import is_loopback, secure_url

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
