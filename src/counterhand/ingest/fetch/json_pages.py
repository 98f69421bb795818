"""The pages of a shop's JSON API."""

import re
from typing import Any

import httpx2

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.ingest.fetch.client import WebResponse
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.json_files import read_json
from counterhand.ingest.formats.json_records import JsonObject


class RepeatedPageError(CounterhandError):
    def __init__(self, url: httpx2.URL) -> None:
        super().__init__(f"{url.host} gives the same products for every page, so some may be missing.")


def is_web_page(body: bytes) -> bool:
    return bool(re.match(rb"[\s\xef\xbb\xbf]*<(!doctype html|html)", body[:4096], re.IGNORECASE))


def json_of(url: httpx2.URL, page: WebResponse) -> Any:
    if is_web_page(page.body):
        raise CounterhandError(
            f"{url.host} gave a web page, not its data. Is the shop behind a password, or not yet open?"
        )
    return read_json(SourceFile(f"The answer of {url.host}", page.body, utc_now(), "utf-8"))


def header_number(page: WebResponse, header: str) -> int | None:
    written = page.headers.get(header, "")
    return int(written) if re.fullmatch("[0-9]{1,9}", written) else None


def page_records(url: httpx2.URL, page: WebResponse, key: str | None = None) -> list[JsonObject]:
    """Return the page's list of products, which may be nested under `key`."""
    value = json_of(url, page)
    records = value.get(key) if isinstance(value, dict) else value
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise CounterhandError(f"{url.host} gave JSON, but not a list of products.")
    return records


def record_ids(records: list[JsonObject]) -> set[str]:
    return {str(record.get("id") or record.get("handle")) for record in records}
