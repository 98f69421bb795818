"""Downloading a product source from the web. Its URL determines the platform."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial

import httpx2

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.ingest.catalog.listing import Listing
from counterhand.ingest.fetch.cache import PageCache
from counterhand.ingest.fetch.client import WebClient
from counterhand.ingest.fetch.json_pages import is_web_page
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.json_records import JsonObject
from counterhand.ingest.pipeline.product_formats import read_product_file
from counterhand.ingest.pipeline.source import Download, Source
from counterhand.ingest.sources.shopify import products_json as shopify_json
from counterhand.ingest.sources.shopify import storefront_api
from counterhand.ingest.sources.woocommerce import products_json as woocommerce_json
from counterhand.ingest.sources.woocommerce import store_api
from counterhand.settings.loading import Settings


def is_web_address(location: object) -> bool:
    return str(location).lower().startswith(("http://", "https://"))


def web_client(
    settings: Settings, cache: PageCache | None = None, sleep: Callable[[float], None] = time.sleep
) -> WebClient:
    return WebClient(
        settings.sync, cache, sleep, secret_headers=partial(storefront_api.crawler_headers, settings)
    )


def downloaded(source: Source, open_web: Callable[[], AbstractContextManager[WebClient]]) -> Source:
    """Return a web source with its `download` filled in, and any other source unchanged."""
    if source.download or not is_web_address(source.location):
        return source
    if source.more:
        raise CounterhandError("A URL is imported alone, and not with other sources.")
    url, fetched_at = _parsed(str(source.location)), utc_now().replace(microsecond=0)
    read: Callable[[ImportContext], tuple[str, Sequence[Listing]]]
    with open_web() as web:
        if storefront_api.recognises(url):
            read = partial(_read_shopify, url, list(storefront_api.fetch_products(url, web)))
        elif store_api.recognises(url):
            read = partial(_read_woocommerce, store_api.fetch_products(url, web))
        else:
            file = SourceFile(url.host, _feed(url, web), fetched_at, source.encoding)
            read = partial(read_product_file, file, columns=source.columns)
        return replace(source, download=Download(url.host, fetched_at, web.digest.hexdigest(), read))


def _read_shopify(
    url: httpx2.URL, records: list[JsonObject], context: ImportContext
) -> tuple[str, list[Listing]]:
    # Shopify's JSON has no product URLs, so they default to the host that it was downloaded from.
    context = replace(context, shop_url=context.shop_url or f"{url.scheme}://{url.netloc.decode()}")
    return shopify_json.NAME, shopify_json.read(url.host, records, context)


def _read_woocommerce(
    records: woocommerce_json.StoreRecords, context: ImportContext
) -> tuple[str, list[Listing]]:
    return woocommerce_json.NAME, woocommerce_json.read(records, context)


def _feed(url: httpx2.URL, web: WebClient) -> bytes:
    body = web.get(url, use_last_modified=True).body
    if is_web_page(body) or not body.strip():
        raise CounterhandError(
            f"{url.host} gave {'a web page' if body.strip() else 'nothing'}, not a feed. A Shopify shop's "
            "address ends in /products.json, and a WooCommerce shop's in /wp-json/wc/store/v1/products."
        )
    return body


def _parsed(address: str) -> httpx2.URL:
    try:
        url = httpx2.URL(address)
        if url.host:
            return url
    except (httpx2.InvalidURL, ValueError):
        pass
    raise CounterhandError("The products' address cannot be read. Write it as https://shop.example/feed.xml")
