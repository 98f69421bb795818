"""The settings of `sync` and `report`."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, SecretStr, field_validator

from counterhand.core.notation import DateOrder, DecimalMark
from counterhand.settings.fields import ColumnNames, NameList, OutletName, Section

_ANY_CASE = BeforeValidator(lambda value: str(value).strip().lower())

# A list of files is kept as lines of one text, so that it is hidden from messages as a URL is.
_Sources = Annotated[
    SecretStr, BeforeValidator(lambda value: "\n".join(map(str, value)) if isinstance(value, list) else value)
]


class SourcesSettings(Section):
    products: _Sources = Field(
        SecretStr(""),
        description="For sync: shopify or woocommerce once it is linked, a file or a list of them, a "
        "database, or the URL of a feed, of Shopify's /products.json or of WooCommerce's "
        "/wp-json/wc/store/v1/products.",
        examples=["https://shop.example/products.json"],
    )
    inventory: NameList = Field(
        (), description="Shopify's inventory exports. Every relative path here starts in the home."
    )
    signature: SecretStr = Field(
        SecretStr(""), description="The Signature that Shopify's admin made for your crawler.", examples=[""]
    )
    signature_input: SecretStr = Field(SecretStr(""), description="Its Signature-Input.", examples=[""])
    products_mapping: str = Field("", description="For products in a database of another shape.")
    product_columns: ColumnNames = Field(
        {},
        description="For products in a sheet of your own, as --column.",
        examples=[["name=Item", "price=Price"]],
    )
    product_tabs: NameList = Field((), description="The tabs of a workbook of products, as --tab.")
    orders: _Sources = Field(
        SecretStr(""),
        description="shopify or woocommerce, an export or a list of them, a folder of tables or a database.",
        examples=[""],
    )
    add_orders: bool = Field(
        False, description="true keeps the earlier orders, as --add. A linked shop always does."
    )
    orders_outlet: OutletName = Field("", description="Where those orders were sold, as --outlet.")
    order_columns: ColumnNames = Field(
        {},
        description="For orders in a sheet of your own.",
        examples=[["created_at=Date", "unit_price=Price"]],
    )
    order_tabs: NameList = Field((), description="The tabs of a workbook of orders.")
    orders_mapping: str = Field("", description="For orders in a database of another shape.")
    transactions: str = Field("", description="Shopify's transactions export, for payments.")
    order_products: str = Field("", description="Shopify's product export, for the orders' costs and stock.")
    services: str = Field("", description="The services: JSON, Fresha's export, or a sheet of your own.")
    service_columns: ColumnNames = Field(
        {}, description="For services in a sheet of your own.", examples=[["name=Service", "price=Price"]]
    )
    pages: _Sources = Field(
        SecretStr(""),
        description="A folder of Markdown, HTML or text pages, a page's address, shopify or woocommerce, "
        "or a list.",
        examples=[""],
    )
    decimal: Annotated[Literal["", DecimalMark], _ANY_CASE] = Field(
        "", description="point or comma, where 1.234 could be either."
    )
    dates: Annotated[Literal["", DateOrder], _ANY_CASE] = Field(
        "", description="day-first or month-first, where 02/07/2026 could be either."
    )
    encoding: str = Field("", description="The files' encoding, such as cp1250, if it is guessed wrongly.")

    @property
    def are_named(self) -> bool:
        return bool(self.products or self.orders or self.services or self.pages)

    @field_validator("signature", "signature_input")
    @classmethod
    def _is_a_header_value(cls, value: SecretStr) -> SecretStr:
        text = value.get_secret_value().strip()
        if not (text.isascii() and text.isprintable()):
            raise ValueError("copy it from Shopify's admin, on one line")
        return SecretStr(text)


class SyncSettings(Section):
    max_loss_percent: float = Field(
        50, ge=0, le=100, description="A source that loses more of its products or orders is held back."
    )
    console_minutes: float = Field(
        5, ge=0, le=10_080, description="How often the console syncs while it is open. 0 turns that off."
    )
    settle_seconds: float = Field(
        3, ge=0, le=600, description="A file is read only once nothing has written to it for this long."
    )
    timeout_seconds: float = Field(60, gt=0, le=3600, description="How long a web server may stay silent.")
    max_minutes: float = Field(30, gt=0, le=1440, description="How long all of a source's pages may take.")
    max_megabytes: float = Field(500, gt=0, le=1000, description="How large they may be together, unpacked.")


class ReportSettings(Section):
    spike_factor: float = Field(
        3, ge=1, allow_inf_nan=False, description="A spike is more than this many times the usual count."
    )
    min_failures: int = Field(3, ge=1, description="The fewest failures that make a spike.")
    min_errors: int = Field(30, ge=1, description="The same for errors and refusals together.")
    min_writes: int = Field(30, ge=1, description="The same for calls that create or cancel alerts.")
    min_sequences: int = Field(1, ge=1, description="The same for unusual sequences.")
