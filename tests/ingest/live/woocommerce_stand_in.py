"""A stand-in for WooCommerce's REST API, with the habits that version 10.7 showed."""

import re
from base64 import b64encode
from datetime import UTC, datetime, timedelta

from tests.ingest.live.made_up_shop import gmt, woocommerce_order, woocommerce_product

KEY, SECRET = "ck_SECRET-key", "cs_SECRET-secret"
_NO_ROUTE = 404, {}, {"code": "rest_no_route"}


class WooCommerceStandIn:
    def __init__(self, web, products, orders):
        self.products = list(map(woocommerce_product, products))
        self.orders = list(map(woocommerce_order, orders))
        self.options = {"currency": "USD", "default_country": "US:CO", "calc_taxes": "no"}
        self.taxes = []
        # False stands for a version from before `/variations` and `/refunds`.
        self.has_shop_wide_lists = True
        # Called with each route and its query. What it returns is the answer in place of the usual one.
        self.before = lambda route, query: None
        self.settings = {"woocommerce": {"url": web.url, "key": KEY, "secret": SECRET}}
        web.answer = self.answer

    def sleep(self, seconds):
        pass

    def touch(self, record, **changes):
        record.update(changes, date_modified_gmt=gmt(datetime.now(UTC)))

    def answer(self, asked):
        query = {name: values[0] for name, values in asked.query.items()}
        if asked.path == "/wp-json/":
            return {"name": "Kelvane", "home": "https://shop.example", "timezone_string": "America/Denver"}
        route = asked.path.removeprefix("/wp-json/wc/v3/")
        if instead := self.before(route, query):
            return instead
        if asked.headers["Authorization"] != f"Basic {b64encode(f'{KEY}:{SECRET}'.encode()).decode()}":
            return 401, {}, {"code": "woocommerce_rest_cannot_view", "given": asked.headers["Authorization"]}
        if route.startswith("settings/"):
            return {"value": self.options[route.rpartition("/woocommerce_")[2]]}
        if route == "taxes":
            return 200, {"X-WP-Total": len(self.taxes)}, self.taxes[100 * int(query["page"]) - 100 :][:100]
        if (records := self._records(route)) is None:
            return _NO_ROUTE
        if (size := int(query.get("per_page", 10))) > 100:
            return 400, {}, {"code": "rest_invalid_param"}
        found = sorted(
            (record for record in records if _matches(record, query)),
            key=lambda record: record["id"],
            reverse=query.get("order") != "asc",
        )
        page = found[int(query.get("offset", 0)) :][:size]
        total = len(found) if page else 0
        headers = {"X-WP-Total": total, "X-WP-TotalPages": -(-total // size)}
        return 200, headers, [_fields(_summarised(route, record), query["_fields"]) for record in page]

    def _records(self, route):
        if nested := re.fullmatch(r"(products|orders)/(\d+)/(variations|refunds)", route):
            return next(each for each in getattr(self, nested[1]) if each["id"] == int(nested[2]))[nested[3]]
        lists = {"products": self.products, "orders": self.orders, "products/categories": []}
        if self.has_shop_wide_lists:
            lists["variations"] = (each for product in self.products for each in product["variations"])
            lists["refunds"] = (each for order in self.orders for each in order["refunds"])
        return lists.get(route)


def _matches(record, query):
    if record.get("status") == "trash" and "trash" not in query.get("include_status", ""):
        return False
    for name, key in (("include", "id"), ("parent", "parent_id")):
        if name in query and str(record[key]) not in query[name].split(","):
            return False
    if not (after := query.get("modified_after")):
        return True
    # In any other form, the time is taken as the site's own, and changes are missed.
    is_utc = query.get("dates_are_gmt") == "true" and len(after) == len("2026-01-01T00:00:00")
    return record["date_modified_gmt"] > gmt(
        datetime.fromisoformat(after) + timedelta(hours=0 if is_utc else 7)
    )


def _summarised(route, record):
    if route == "orders":
        refunds = [
            {"id": e["id"], "reason": e["reason"], "total": f"-{e['amount']}"} for e in record["refunds"]
        ]
        return record | {"refunds": refunds}
    return record | (
        {"variations": [each["id"] for each in record["variations"]]} if route == "products" else {}
    )


def _fields(record, wanted):
    """`billing.email` gives that field alone, but `line_items.sku` drops the list."""
    kept = {}
    for name, _, inner in (each.partition(".") for each in wanted.split(",")):
        if name in record and not inner:
            kept[name] = record[name]
        elif isinstance(record.get(name), dict) and inner in record[name]:
            kept.setdefault(name, {})[inner] = record[name][inner]
    return kept
