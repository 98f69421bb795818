"""Downloading a product source from the web. Its URL determines the platform."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial

import httpx2

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.ingest.fetch.cache import PageCache
from counterhand.ingest.fetch.client import WebClient
from counterhand.ingest.fetch.json_pages import is_web_page
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.pipeline.platforms import PLATFORMS
from counterhand.ingest.pipeline.product_files import read_product_file
from counterhand.ingest.pipeline.source import Download, Source
from counterhand.ingest.sources.shopify import storefront_api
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
    url, fetched_at = parsed_address(str(source.location)), utc_now().replace(microsecond=0)
    with open_web() as web:
        if not (read := next(filter(None, (each.web_reader(url, web) for each in PLATFORMS)), None)):
            file = SourceFile(url.host, _feed(url, web), fetched_at, source.encoding)
            read = partial(read_product_file, file, columns=source.columns)
        return replace(source, download=Download(url.host, fetched_at, web.digest.hexdigest(), read))


def _feed(url: httpx2.URL, web: WebClient) -> bytes:
    body = web.get(url, use_last_modified=True).body
    if is_web_page(body) or not body.strip():
        raise CounterhandError(
            f"{url.host} gave {'a web page' if body.strip() else 'nothing'}, not a feed. A Shopify shop's "
            "address ends in /products.json, and a WooCommerce shop's in /wp-json/wc/store/v1/products."
        )
    return body


def parsed_address(address: str) -> httpx2.URL:
    try:
        url = httpx2.URL(address)
        if url.host:
            return url
    except (httpx2.InvalidURL, ValueError):
        pass
    raise CounterhandError("The address cannot be read. Write it as https://shop.example/feed.xml")
