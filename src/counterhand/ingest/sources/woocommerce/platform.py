"""The descriptor of WooCommerce."""

from functools import partial
from typing import TYPE_CHECKING, Any

from counterhand.ingest.catalog.listing import Listing
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.platform import Format, Linking, Platform, ProductReader
from counterhand.ingest.sources.woocommerce import product_columns, products_csv, products_json
from counterhand.settings.live_shops import WooCommerceSettings

if TYPE_CHECKING:
    import httpx2

    from counterhand.ingest.fetch.client import WebClient
    from counterhand.ingest.live_api import ShopApi


def _read_json(records: products_json.StoreRecords, context: ImportContext) -> tuple[str, list[Listing]]:
    return products_json.NAME, products_json.read(records, context)


def _json_reader(_name: str, document: Any) -> ProductReader | None:
    records = products_json.records_in(document)
    return partial(_read_json, records) if products_json.recognises(records) else None


def _web_reader(url: "httpx2.URL", web: "WebClient") -> ProductReader | None:
    from counterhand.ingest.sources.woocommerce import store_api

    return partial(_read_json, store_api.fetch_products(url, web)) if store_api.recognises(url) else None


def _open_api(settings: WooCommerceSettings, web: "WebClient", _with_tracking: bool) -> "ShopApi":
    from counterhand.ingest.sources.woocommerce.rest_api import WooCommerceApi

    return WooCommerceApi(settings, web)


WOOCOMMERCE = Platform(
    "WooCommerce",
    "Choose Export under Products. It has no export of orders, so connect your shop for those.",
    [
        Format(
            products_csv.NAME,
            "products",
            product_columns.recognises,
            products_csv.read,
            links_by_shop_url=True,
        )
    ],
    json_reader=_json_reader,
    web_reader=_web_reader,
    linking=Linking(
        _open_api,
        "https://shop.example",
        (
            "In WordPress, open WooCommerce > Settings > Advanced > REST API, and choose Add key.",
            "Name it Counterhand, pick a shop manager or an administrator, and set Permissions to Read.",
            "Choose Generate API key. The key and the secret are shown only once.",
        ),
        {"key": "Consumer key", "secret": "Consumer secret"},
    ),
)
