"""Downloading the products that WooCommerce's Store API lists."""

import re
from collections.abc import Iterator
from itertools import count

import httpx2

from counterhand.core.errors import CounterhandError
from counterhand.ingest.fetch.client import WebClient
from counterhand.ingest.fetch.json_pages import RepeatedPageError, header_number, page_records, record_ids
from counterhand.ingest.formats.json_records import JsonObject
from counterhand.ingest.sources.woocommerce import products_json
from counterhand.ingest.sources.woocommerce.products_json import StoreRecords

_PAGE_SIZE = 100
_PATH = re.compile(r"/wc/store(/v1)?/products/?$")
_LISTING: dict[str, str | int | list[str]] = {
    "per_page": _PAGE_SIZE,
    # Sort by ID, so that a product added during the download goes last and does not shift the pages.
    "orderby": "id",
    "order": "asc",
    # Shops can hide sold-out goods unless they are requested, and restock alerts need them.
    "stock_status[]": ["instock", "outofstock", "onbackorder"],
}


def recognises(url: httpx2.URL) -> bool:
    return bool(_PATH.search(url.params.get("rest_route") or url.path))


def fetch_products(url: httpx2.URL, web: WebClient) -> StoreRecords:
    records = StoreRecords(
        products=list(_fetch_list(url, web)),
        variations=list(_fetch_list(url.copy_set_param("type", "variation"), web)),
        hidden=list(_fetch_list(url.copy_set_param("catalog_visibility", "hidden"), web)),
    )
    if records.products and not products_json.recognises(records):
        raise CounterhandError(f"{url.host} gave JSON, but not products as WooCommerce's Store API does.")
    return records


def _fetch_list(url: httpx2.URL, web: WebClient) -> Iterator[JsonObject]:
    seen: set[str] = set()
    total = 0
    for number in count(1):
        page = web.get(url.copy_merge_params({**_LISTING, "page": number}))
        records = page_records(url, page)
        ids = record_ids(records)
        if ids and ids <= seen:
            raise RepeatedPageError(url)
        if (stated := header_number(page, "x-wp-total")) is not None:
            if stated < total:
                raise CounterhandError(
                    f"{url.host} lost a product while it was read, so another may be missed."
                )
            total = stated
        seen |= ids
        yield from records
        pages = header_number(page, "x-wp-totalpages")
        if not ids or (len(ids) < _PAGE_SIZE if pages is None else number >= pages):
            return
