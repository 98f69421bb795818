"""A stand-in for a WooCommerce shop's products on loopback. It answers only what a reading of them asks."""

import json
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from benchmarks.exports import SIZES, Goods

_LONG_AGO = "2020-01-01T00:00:00"
_FIRST_VARIATION = 10_000_000


class Shop:
    def __init__(self, catalog: Iterable[Goods]) -> None:
        self.url = ""
        self._goods = {int(goods.id) + 1: goods for goods in catalog}
        self._changed_at: dict[int, str] = {}
        self._ids = list(self._goods)

    def change(self, changed: Iterable[Goods]) -> None:
        for goods in changed:
            self._goods[int(goods.id) + 1] = goods
            self._changed_at[int(goods.id) + 1] = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}"

    def answer(self, route: str, query: dict[str, str]) -> tuple[Any, int]:
        """Return the body, and how many records there are on all pages."""
        if route.startswith("settings/"):
            return {"value": "USD" if route.endswith("currency") else "US"}, 0
        if route not in ("products", "variations"):
            return {"name": "Bench", "home": "https://shop.example"} if route == "/wp-json/" else [], 0
        ids, start, size = self._ids, int(query.get("offset", 0)), int(query.get("per_page", 10))
        if named := query.get("include") or query.get("parent"):
            ids = sorted(map(int, named.split(",")))
        elif after := query.get("modified_after"):
            ids = sorted(number for number, time in self._changed_at.items() if time > after)
        if route == "products":
            return [self._product(number) for number in ids[start : start + size]], len(ids)
        ids = ids[:size] if ids is self._ids else ids
        variations = [each for number in ids for each in self._variations(number)]
        return variations[start : start + size], len(variations)

    def _product(self, number: int) -> dict[str, Any]:
        goods, variations = self._goods[number], self._variations(number)
        sizes = SIZES[: len(variations)]
        return self._offer(number, f"P{goods.id}", goods.quantities[0]) | {
            "id": number,
            "name": goods.name,
            "type": "variable" if variations else "simple",
            "permalink": f"https://shop.example/p{goods.id}",
            "description": f"<p>{goods.description}</p>",
            "categories": [{"id": 1, "name": goods.category}],
            "brands": [{"id": 2, "name": goods.brand}],
            "tags": [{"name": tag} for tag in goods.tags],
            "attributes": [{"name": "Size", "visible": True, "variation": True, "options": sizes}]
            if sizes
            else [],
            "variations": [each["id"] for each in variations],
        }

    def _variations(self, number: int) -> list[dict[str, Any]]:
        goods = self._goods[number]
        return [
            self._offer(number, f"P{goods.id}-{SIZES[at][0]}", quantity)
            | {"id": _FIRST_VARIATION + 3 * number + at, "parent_id": number}
            | {"attributes": [{"name": "Size", "option": SIZES[at]}]}
            for at, quantity in enumerate(goods.quantities if len(goods.quantities) > 1 else ())
        ]

    def _offer(self, number: int, sku: str, quantity: int) -> dict[str, Any]:
        return {
            "status": "publish",
            "sku": sku,
            **dict.fromkeys(("price", "regular_price"), f"{self._goods[number].price:.2f}"),
            "manage_stock": True,
            "stock_quantity": quantity,
            "stock_status": "instock" if quantity else "outofstock",
            "date_modified_gmt": self._changed_at.get(number, _LONG_AGO),
        }


@contextmanager
def woocommerce_shop(catalog: Iterable[Goods]) -> Iterator[Shop]:
    shop = Shop(catalog)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            address = urlsplit(self.path)
            query = dict(parse_qsl(address.query))
            body, total = shop.answer(address.path.removeprefix("/wp-json/wc/v3/"), query)
            self.send_response(200)
            self.send_header("X-WP-Total", str(total))
            self.send_header("X-WP-TotalPages", str(-(-total // int(query.get("per_page", 10)))))
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_: Any) -> None:
            """It has nothing to tell."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        shop.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield shop
        finally:
            server.shutdown()
