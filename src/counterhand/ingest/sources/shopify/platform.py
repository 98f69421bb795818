"""The descriptor of Shopify."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from counterhand.core.notices import Notice
from counterhand.ingest.catalog.listing import Listing
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.platform import Format, Linking, Platform, ProductReader
from counterhand.ingest.sources.shopify import (
    inventory_csv,
    orders_csv,
    payouts_csv,
    products_csv,
    products_json,
    products_jsonl,
    transactions_csv,
)
from counterhand.ingest.sources.shopify.export_table import ORDERS, TRANSACTIONS, export_kind
from counterhand.settings.live_shops import ShopifySettings

if TYPE_CHECKING:
    import httpx2

    from counterhand.ingest.fetch.client import WebClient
    from counterhand.ingest.live_api import ShopApi


def _file_reader(file: SourceFile) -> ProductReader | None:
    if not products_jsonl.recognises(file):
        return None
    return lambda context: (products_jsonl.NAME, products_jsonl.read(file, context))


def _read_json(name: str, document: Any, own_url: str, context: ImportContext) -> tuple[str, list[Listing]]:
    """The JSON has no products' addresses, so they default to the shop that it was downloaded from."""
    context = replace(context, shop_url=context.shop_url or own_url)
    return products_json.NAME, products_json.read(name, products_json.records_in(document), context)


def _web_reader(url: "httpx2.URL", web: "WebClient") -> ProductReader | None:
    from counterhand.ingest.sources.shopify import storefront_api

    if not storefront_api.recognises(url):
        return None
    records = list(storefront_api.fetch_products(url, web))
    return partial(_read_json, url.host, records, f"{url.scheme}://{url.netloc.decode()}")


def _open_api(settings: ShopifySettings, web: "WebClient", with_tracking: bool) -> "ShopApi":
    from counterhand.ingest.sources.shopify.admin_api import ShopifyApi

    return ShopifyApi(settings, web, with_tracking=with_tracking)


SHOPIFY = Platform(
    "Shopify",
    "Choose Export under Products, and again under Orders. Import both together, so that profit and stock "
    'are known. Under Orders, "Export transaction histories" adds payments. Under Finance > Payouts, the '
    "export of transactions adds fees.",
    [
        Format(orders_csv.NAME, "orders", lambda table: export_kind(table) == ORDERS),
        Format(transactions_csv.NAME, "transactions", lambda table: export_kind(table) == TRANSACTIONS),
        Format(payouts_csv.NAME, "payouts", payouts_csv.recognises),
        Format(
            products_csv.NAME,
            "products",
            products_csv.recognises,
            products_csv.read,
            links_by_shop_url=True,
            apply_inventory=inventory_csv.apply_inventory,
            stock_advice=Notice("quantities_are_apart", "add_inventory"),
            cart_advice=Notice("no_variant_ids", "get_variant_ids"),
        ),
        Format("Shopify inventory export", "inventory", inventory_csv.recognises),
        Format(products_json.NAME, links_by_shop_url=True, apply_inventory=inventory_csv.apply_inventory),
        Format(products_jsonl.NAME, links_by_shop_url=True),
    ],
    orders_csv.readers,
    _file_reader,
    # It takes any JSON, so that its reader says what is wrong with a file that no platform knows.
    lambda name, document: partial(_read_json, name, document, ""),
    _web_reader,
    Linking(
        _open_api,
        "my-shop.myshopify.com",
        (
            "In Shopify's admin, open Settings > Apps > Develop apps, and from there the Dev Dashboard.",
            "Choose Create app, and name it Counterhand.",
            "Under Access, enter the scopes read_products,read_inventory,read_locations,read_orders,"
            "read_legal_policies,read_online_store_pages. Then Release.",
            "If the app's settings offer protected customer data, turn that on, with the email field. The "
            "Basic and Starter plans have no such field: there, add the scope read_customers.",
            "On the app's Home, choose Install app, and pick your shop.",
            "Its Client ID and Secret are under Settings.",
        ),
        {"client_id": "Client ID, or an older app's access token", "client_secret": "Secret"},
        lambda key: key.startswith(("shpat_", "shpca_", "shppa_")),
    ),
)
