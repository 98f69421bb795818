"""A client of WooCommerce's REST API: its keys, its errors, and lists that may change while they are read."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import httpx2

from counterhand.core.errors import CounterhandError
from counterhand.ingest.fetch.client import WebClient, WebResponse
from counterhand.ingest.fetch.json_pages import header_number, json_of
from counterhand.ingest.fetch.shop_api import Page
from counterhand.ingest.formats.json_records import JsonObject, objects_in
from counterhand.settings.live_shops import WooCommerceSettings

PAGE_SIZE = 100
_ADVICE = {
    401: "does not accept the key and secret. Copy both again, and check that the key may read. If they are "
    "right, WordPress may not see them: it ignores a key unless it knows that the request came by HTTPS, "
    "which a proxy or CDN in front of it can hide, and some web servers drop the Authorization header. Ask "
    "your host to have WordPress heed X-Forwarded-Proto, and to pass that header on",
    403: "does not let this key in. Its user must be a shop manager or an administrator, and a firewall "
    "must let this machine reach /wp-json/",
    404: "has no WooCommerce API at /wp-json/. Check the address, and that Settings > Permalinks is not "
    "Plain",
}


class NoRouteError(CounterhandError):
    """WooCommerce is missing, or is older than the route."""


class RestClient:
    def __init__(self, settings: WooCommerceSettings, web: WebClient) -> None:
        self._site, self._web = settings.url, web
        pair = f"{settings.key.get_secret_value()}:{settings.secret.get_secret_value()}"
        self._headers = {
            "Authorization": f"Basic {b64encode(pair.encode()).decode()}",
            "Cache-Control": "no-cache",
        }

    def site(self, fields: str) -> JsonObject:
        """WordPress's own facts, which are public. A site that hides them gives none."""
        url = httpx2.URL(f"{self._site}/wp-json/", params={"_fields": fields})
        response = self._web.call(url, {})
        facts = json_of(url, response) if response.status == 200 else None
        return facts if isinstance(facts, dict) else {}

    def public_pages(self) -> Iterator[JsonObject]:
        """WordPress's pages, asked for with no key, and so only as any visitor gets them."""
        for number in count(1):
            parameters = {
                "_fields": "slug,status,title,content",
                "per_page": str(PAGE_SIZE),
                "page": str(number),
            }
            url = httpx2.URL(f"{self._site}/wp-json/wp/v2/pages", params=parameters)
            if (response := self._web.call(url, {})).status != 200:
                raise CounterhandError(
                    f"{url.host} does not give out its pages. Import them by their addresses."
                )
            yield from (records := objects_in(json_of(url, response)))
            if not records or number >= (header_number(response, "x-wp-totalpages") or 0):
                return

    def get(self, route: str, **parameters: str | int) -> tuple[Any, WebResponse]:
        url = httpx2.URL(f"{self._site}/wp-json/wc/v3/{route}", params=parameters)
        response = self._web.call(url, self._headers)
        if response.status != 200:
            kind = NoRouteError if response.status == 404 else CounterhandError
            raise kind(f"{url.host} {_ADVICE.get(response.status, f'answered {response.status}')}.")
        return json_of(url, response), response

    def pages(self, route: str, position: str = "", **parameters: str | int) -> Iterator[Page]:
        """Yield a list in the order of its IDs.

        A deletion moves later records to earlier pages. So each page starts on the last record of the one
        before, and if that is not there, the reading steps back.
        """
        offset, last = map(int, (position or "0 0").split())
        before: list[int] = []
        while True:
            records, total = self._list(route, offset=offset, orderby="id", order="asc", **parameters)
            ids = [record["id"] for record in records]
            if ids != sorted(ids) or (ids == before and len(ids) == PAGE_SIZE):
                raise CounterhandError(f"{httpx2.URL(self._site).host} does not page its {route} as asked.")
            before = ids
            if offset and (not ids or ids[0] > last):
                offset = max(offset - PAGE_SIZE + 1, 0)
                continue
            is_last = len(ids) < PAGE_SIZE if total is None else offset + PAGE_SIZE >= total
            unseen = [record for record in records if record["id"] > last]
            offset, last = offset + max(len(ids) - 1, 1), max([last, *ids])
            yield Page(unseen, f"{offset} {last}")
            if is_last or not ids:
                return

    def every(self, route: str, **parameters: str | int) -> list[JsonObject]:
        return [record for page in self.pages(route, "", **parameters) for record in page.records]

    def numbered_pages(self, route: str) -> list[JsonObject]:
        """Return a list that seldom changes, and whose route cannot sort by ID in every version."""
        found: list[JsonObject] = []
        while True:
            records, total = self._list(route, page=len(found) // PAGE_SIZE + 1)
            found += records
            if len(records) < PAGE_SIZE or len(found) >= (total or 0):
                return found

    def having(
        self, route: str, key: str, ids: Sequence[object], **parameters: str | int
    ) -> list[JsonObject]:
        """Return the records whose `include` or `parent` is one of these IDs."""
        batches = (",".join(map(str, ids[at : at + PAGE_SIZE])) for at in range(0, len(ids), PAGE_SIZE))
        return [record for batch in batches for record in self.every(route, **{key: batch}, **parameters)]

    def _list(self, route: str, **parameters: str | int) -> tuple[list[JsonObject], int | None]:
        records, response = self.get(route, per_page=PAGE_SIZE, **parameters)
        if not isinstance(records, list) or not all(
            isinstance(r, dict) and isinstance(r.get("id"), int) for r in records
        ):
            raise CounterhandError(f"{httpx2.URL(self._site).host} gave JSON, but not a list of {route}.")
        return records, header_number(response, "x-wp-total")
