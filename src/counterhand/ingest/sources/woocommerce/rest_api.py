"""A live WooCommerce shop: what to ask it for, and in which order."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from urllib.parse import unquote

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.ingest.fetch.client import WebClient
from counterhand.ingest.fetch.shop_api import Page, RemoteOrder, ShopFacts, ShopPage
from counterhand.ingest.formats.json_records import JsonObject, objects_in
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.sources.woocommerce import rest_orders, rest_products
from counterhand.ingest.sources.woocommerce.rest_client import NoRouteError, RestClient
from counterhand.ingest.sources.woocommerce.taxes import Address, tax_factors
from counterhand.settings.live_shops import WooCommerceSettings

# `edit` gives descriptions as they were typed. Otherwise their shortcodes are run, with the key's own rights.
_PRODUCTS = {"_fields": rest_products.PRODUCT_FIELDS, "context": "edit"}
_VARIATIONS = {"_fields": rest_products.VARIATION_FIELDS}
_VERSION_FIELDS = "id,date_modified_gmt,refunds"
_MAX_CATEGORY_DEPTH = 10
_CART_OR_ACCOUNT = re.compile(r"wp-block-woocommerce-(?:cart|checkout)|<div class=\"woocommerce\">")


class WooCommerceApi:
    name = "live WooCommerce shop"
    uses_listed_costs = False
    columns = rest_orders.COLUMNS
    stage = staticmethod(rest_orders.stage)
    is_group = staticmethod(rest_products.is_group)
    listings = staticmethod(rest_products.listings)
    ordered_products = staticmethod(rest_products.ordered_products)

    def __init__(self, settings: WooCommerceSettings, web: WebClient) -> None:
        if not settings.key or not settings.secret:
            raise CounterhandError(Notice("not_linked", "link", title="WooCommerce", platform="woocommerce"))
        self._client, self._url = RestClient(settings, web), settings.url

    def facts(self) -> ShopFacts:
        currency = self._setting("general", "currency")
        country, _, state = self._setting("general", "default_country").partition(":")
        site = self._client.site("name,home,timezone_string")
        terms = {
            term["id"]: term for term in self._client.every("products/categories", _fields="id,name,parent")
        }

        def path(number: int, depth: int = 0) -> list[str]:
            term = terms.get(number) if depth < _MAX_CATEGORY_DEPTH else None
            return [*path(term["parent"], depth + 1), term["name"]] if term else []

        return ShopFacts(
            name=plain_line(site.get("name") or ""),
            url=(site.get("home") or self._url).rstrip("/"),
            country=country,
            currency=currency,
            timezone=site.get("timezone_string") or "",
            categories={str(number): " > ".join(path(number)) for number in terms},
            tax_factors=self._tax_factors(country, state),
        )

    def _setting(self, group: str, name: str) -> str:
        return str(
            self._client.get(f"settings/{group}/woocommerce_{name}", _fields="value")[0]["value"] or ""
        )

    def _tax_factors(self, country: str, state: str) -> dict[str, Decimal]:
        if (
            self._setting("general", "calc_taxes") != "yes"
            or self._setting("tax", "prices_include_tax") == "yes"
            or self._setting("tax", "tax_display_shop") != "incl"
        ):
            return {}
        postcode, city = (self._setting("general", f"store_{name}") for name in ("postcode", "city"))
        return tax_factors(self._client.numbered_pages("taxes"), Address(country, state, postcode, city))

    def warnings(self, facts: ShopFacts) -> list[str]:
        return []

    def store_pages(self, facts: ShopFacts) -> list[ShopPage]:
        return [
            ShopPage(unquote(page["slug"]), page["title"]["rendered"], page["content"]["rendered"])
            for page in self._client.public_pages()
            if page.get("status", "publish") == "publish" and not page["content"].get("protected")
            if not _CART_OR_ACCOUNT.search(page["content"]["rendered"])
        ]

    def product_pages(self, position: str, facts: ShopFacts) -> Iterator[Page]:
        for page in self._client.pages("products", position, **_PRODUCTS):
            yield page._replace(records=self._whole_products(page.records))

    def changed_products(self, since: datetime, facts: ShopFacts) -> dict[str, JsonObject | None] | None:
        """A variation's change or deletion changes its product's date."""
        statuses = "publish,future,draft,pending,private,trash"
        changed = self._client.every("products", include_status=statuses, **_PRODUCTS, **_after(since))
        kept = self._whole_products([product for product in changed if product.get("status") != "trash"])
        return {str(each["id"]): None for each in changed} | {str(each["id"]): each for each in kept}

    def _whole_products(self, products: list[JsonObject]) -> list[JsonObject]:
        parents = [each["id"] for each in products if str(each.get("type")).startswith("variable")]
        variations: dict[int, list[JsonObject]] = defaultdict(list)
        try:
            for variation in self._client.having("variations", "parent", parents, **_VARIATIONS):
                variations[variation["parent_id"]].append(variation)
        except NoRouteError:  # Before WooCommerce 10.3.
            variations |= {n: self._client.every(f"products/{n}/variations", **_VARIATIONS) for n in parents}
        return [
            each | {"variations": variations[each["id"]], "post_password": bool(each.get("post_password"))}
            for each in products
        ]

    def order_pages(self, since: datetime | None, position: str, facts: ShopFacts) -> Iterator[Page]:
        changed = _after(since) if since else {}
        for page in self._client.pages("orders", position, _fields=rest_orders.ORDER_FIELDS, **changed):
            yield page._replace(records=self._with_refunds(page.records))

    def version_pages(self, position: str) -> Iterator[Page]:
        return self._client.pages("orders", position, _fields=_VERSION_FIELDS)

    def orders_with(self, ids: Sequence[str], facts: ShopFacts) -> list[JsonObject]:
        return self._with_refunds(
            self._client.having("orders", "include", ids, _fields=rest_orders.ORDER_FIELDS)
        )

    def _with_refunds(self, orders: list[JsonObject]) -> list[JsonObject]:
        """An order lists its refunds without their days or lines."""
        client, fields = self._client, rest_orders.REFUND_FIELDS
        listed = {order["id"]: objects_in(order.get("refunds")) for order in orders}
        ids = [refund["id"] for refunds in listed.values() for refund in refunds]
        try:
            found = client.having("refunds", "include", ids, _fields=fields)
        except NoRouteError:  # Before WooCommerce 9.0.
            found = [
                r for n in listed if listed[n] for r in client.every(f"orders/{n}/refunds", _fields=fields)
            ]
        details = {refund["id"]: refund for refund in found}
        for order in orders:
            order["refunds"] = [refund | details.get(refund["id"], {}) for refund in listed[order["id"]]]
        return orders

    def identify(self, order: JsonObject) -> RemoteOrder:
        """Deleting a refund does not change its order's date."""
        refunds = sorted(refund["id"] for refund in objects_in(order.get("refunds")))
        version = f"{order.get('date_modified_gmt')} {refunds}"
        return RemoteOrder(str(order["id"]), str(order.get("number") or order["id"]), version)


def _after(since: datetime) -> dict[str, str]:
    """Write the time with no Z or offset. With either, WooCommerce shifts it by the site's zone."""
    return {"modified_after": f"{since:%Y-%m-%dT%H:%M:%S}", "dates_are_gmt": "true"}
