"""A live Shopify shop: what to ask it for, and in which order."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.periods import utc_now
from counterhand.core.text import comma_list
from counterhand.ingest.catalog.listing import Listing
from counterhand.ingest.fetch.client import WebClient
from counterhand.ingest.fetch.shop_api import Page, RemoteOrder, ShopFacts, ShopPage
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.json_records import JsonObject, objects_in
from counterhand.ingest.orders.model import OrderedProduct
from counterhand.ingest.sources.shopify import admin_queries as queries
from counterhand.ingest.sources.shopify import graphql_orders
from counterhand.ingest.sources.shopify.admin_client import AdminClient, next_cursor
from counterhand.ingest.sources.shopify.graphql_products import GraphqlProduct, graphql_listing
from counterhand.ingest.sources.shopify.product_rules import names_in_orders
from counterhand.settings.live_shops import ShopifySettings

VISIBLE_DAYS = 60
_PRODUCT_ID = "gid://shopify/Product/"
_WITHHELD = {
    "shippingAddress": "Shopify withholds addresses from the app, so orders have no country.",
    "unitCost": "Shopify withholds the products' costs from the app, so profit is unknown.",
}
_NO_LOCATIONS = (
    "The app lacks the scope read_locations, so stock is Shopify's own total for online channels, and "
    "a count changed by hand may show a day late."
)
_HAS_PASSWORD = (
    "The online store seems to have a password. Its published products are served all the same, and shoppers "
    "cannot open their links until you remove it, under Online Store > Preferences."
)


class ShopifyApi:
    name = "live Shopify shop"
    uses_listed_costs = True
    columns = graphql_orders.COLUMNS
    stage = staticmethod(graphql_orders.stage)

    def __init__(self, settings: ShopifySettings, web: WebClient, *, with_tracking: bool) -> None:
        if not settings.token and not (settings.client_id and settings.client_secret):
            raise CounterhandError(Notice("not_linked", "link", title="Shopify", platform="shopify"))
        self._client = AdminClient(settings, web)
        self._with_tracking = with_tracking

    def facts(self) -> ShopFacts:
        data = self._client.ask(queries.SHOP, {})
        granted = {scope["handle"] for scope in data["currentappinstallation"]["accessscopes"]}
        # A scope to write includes the one to read.
        granted |= {scope.replace("write_", "read_") for scope in granted}

        def problem(noun: str, *scopes: str) -> str:
            missing = comma_list(scope for scope in scopes if scope not in granted)
            return missing and (
                f"To read {noun}, the Shopify app needs the scope {missing}. Add it in the Dev Dashboard, "
                "release the new version, and approve it in the shop."
            )

        shop, products_problem = data["shop"], problem("products", "read_products", "read_inventory")
        sample = (
            [] if products_problem else next(self._client.pages(queries.ADDRESSES, ["products"], 100)).records
        )
        return ShopFacts(
            name=shop["name"],
            url=shop["primarydomain"]["url"].rstrip("/"),
            country=shop["shopaddress"]["countrycodev2"] or "",
            currency=shop["currencycode"],
            timezone=shop["ianatimezone"],
            may_have_password=not any(product.get("onlinestoreurl") for product in sample),
            products_problem=products_problem,
            orders_problem=problem("orders", "read_orders"),
            sees_customers="read_customers" in granted,
            sees_locations="read_locations" in granted,
            sees_policies="read_legal_policies" in granted,
            sees_pages=not granted.isdisjoint(("read_content", "read_online_store_pages")),
            visible_days=None if "read_all_orders" in granted else VISIBLE_DAYS,
        )

    def warnings(self, facts: ShopFacts) -> list[str]:
        withheld = [warning for field, warning in _WITHHELD.items() if field in self._client.withheld]
        if "email" in self._client.withheld:
            has_ids = facts.sees_customers and "customer" not in self._client.withheld
            code = "emails_withheld_but_ids" if has_ids else "emails_withheld"
            withheld.insert(0, Notice(code, "link_again", platform="shopify"))
        return withheld + [_NO_LOCATIONS] * (not facts.sees_locations and not facts.products_problem)

    def store_pages(self, facts: ShopFacts) -> list[ShopPage]:
        """A page that is hidden from search engines is meant only for those who were given its address."""
        if not (facts.sees_policies or facts.sees_pages):
            raise CounterhandError(
                "To read pages, the Shopify app needs the scopes read_legal_policies and "
                "read_online_store_pages. "
                "Add them in the Dev Dashboard, release the new version, approve it, and link the shop again."
            )
        policies = (
            self._client.ask(queries.POLICIES, {})["shop"]["shoppolicies"] if facts.sees_policies else []
        )
        lists = self._client.pages(queries.STORE_PAGES, ["pages"], 50) if facts.sees_pages else ()
        return [
            ShopPage(each["type"].replace("_", "-"), each["title"], each["body"]) for each in policies
        ] + [
            ShopPage(page["handle"], page["title"], page["body"])
            for listed in lists
            for page in listed.records
            if page["ispublished"] is True and (page.get("metafield") or {}).get("value") != "1"
        ]

    def product_pages(self, position: str, facts: ShopFacts) -> Iterator[Page]:
        locations = facts.sees_locations
        for page in self._client.pages(queries.PRODUCTS, ["products"], 25, position, withLocations=locations):
            yield page._replace(records=self._whole_products(page.records, facts))

    def changed_products(self, since: datetime, facts: ShopFacts) -> dict[str, JsonObject | None] | None:
        locations = facts.sees_locations
        variables = {
            "updated": f"updated_at:>{_time(since)}",
            "deleted": f"action:destroy AND subject_type:PRODUCT AND created_at:>{_time(since)}",
            "withLocations": locations,
        }
        changes = self._client.ask_within_cost(queries.PRODUCT_CHANGES, 250, variables)
        if any(map(next_cursor, _objects_within(changes))):
            return None
        named = {str(each.get("id") or each.get("subjectid")) for each in _objects_within(changes)}
        ids = sorted(each for each in named if each.startswith(_PRODUCT_ID))
        products = list(self._client.nodes(queries.PRODUCTS_BY_ID, ids, 8, withLocations=locations))
        return dict.fromkeys(ids) | {each["id"]: each for each in self._whole_products(products, facts)}

    def _whole_products(self, products: list[JsonObject], facts: ShopFacts) -> list[JsonObject]:
        with_locations = facts.sees_locations
        for product in products:
            published_at = product.pop("publishedat", None)
            if (
                facts.may_have_password
                and not product.get("onlinestoreurl")
                and _is_published(product, published_at)
            ):
                # While a store has a password, no product has an address. Its listing is given one later.
                product["onlinestoreurl"] = ""
            variants = self._client.complete(
                product, "variants", queries.MORE_VARIANTS, withLocations=with_locations
            )
            for variant in variants if with_locations else ():
                self._client.complete(variant["inventoryitem"], "inventorylevels", queries.MORE_LEVELS)
        # Asking each variant whether it is published would need the scope read_publications.
        online = [product for product in products if product.get("onlinestoreurl") is not None]
        for start in range(0, len(online), 25):
            ids = ",".join(each["id"].removeprefix(_PRODUCT_ID) for each in online[start : start + 25])
            query = f"published_status:unpublished AND product_ids:{ids}"
            pages = self._client.pages(queries.VARIANT_IDS, ["productvariants"], 250, query=query)
            hidden = {variant["id"] for page in pages for variant in page.records}
            for product in online[start : start + 25]:
                product["unpublishedvariants"] = [v["id"] for v in product["variants"] if v["id"] in hidden]
        return products

    def listings(
        self, records: Iterable[JsonObject], facts: ShopFacts, context: ImportContext
    ) -> list[Listing]:
        listings = []
        for each in records:
            listings.append(graphql_listing(each, int(each["id"].removeprefix(_PRODUCT_ID)), context))
            if each.get("onlinestoreurl") == "":
                context.notes.about_file(_HAS_PASSWORD)
        return listings

    def is_group(self, record: JsonObject) -> bool:
        return False

    def ordered_products(self, record: JsonObject) -> Iterator[OrderedProduct]:
        product = GraphqlProduct.parse(record)
        for variant in product.variants:
            values = (option.value for option in variant.selected_options)
            item, cost = variant.inventory_item, variant.inventory_item.unit_cost
            yield OrderedProduct(
                *names_in_orders(product.handle, product.title, variant.sku, values),
                category=product.product_type or product.category_name.rpartition(" > ")[2],
                price=Decimal(variant.price.amount) if variant.price else None,
                stock=variant.quantity(online=False) if item.tracked else None,
                is_active=product.status == "ACTIVE",
                cost=Decimal(cost.amount) if cost else None,
                group_name=product.title,
                listed_id=variant.id,
                brand=product.vendor,
            )

    def order_pages(self, since: datetime | None, position: str, facts: ShopFacts) -> Iterator[Page]:
        query, products = since and f"updated_at:>{_time(since)}", not facts.products_problem
        for page in self._client.pages(
            queries.ORDERS, ["orders"], 50, position, query=query, **self._wanted(facts)
        ):
            yield page._replace(records=[self._whole_order(order, products) for order in page.records])

    def version_pages(self, position: str) -> Iterator[Page]:
        return self._client.pages(queries.ORDER_VERSIONS, ["orders"], 250, position)

    def orders_with(self, ids: Sequence[str], facts: ShopFacts) -> list[JsonObject]:
        products, ids = not facts.products_problem, [f"gid://shopify/Order/{number}" for number in ids]
        orders = self._client.nodes(queries.ORDERS_BY_ID, ids, 10, **self._wanted(facts))
        return [self._whole_order(order, products) for order in orders]

    def _wanted(self, facts: ShopFacts) -> dict[str, bool]:
        """Return the variables that say which optional fields of an order to ask for."""
        return {
            "withProducts": not facts.products_problem,
            "withCustomers": facts.sees_customers,
            "withTracking": self._with_tracking,
        }

    def _whole_order(self, order: JsonObject, with_products: bool) -> JsonObject:
        self._client.complete(order, "lineitems", queries.MORE_LINES, withProducts=with_products)
        for refund in objects_in(order.get("refunds")):
            self._client.complete(refund, "refundlineitems", queries.MORE_REFUND_LINES)
            self._client.complete(refund, "refundshippinglines", queries.MORE_REFUND_SHIPPING)
        return order

    def identify(self, order: JsonObject) -> RemoteOrder:
        return RemoteOrder(order["id"].rpartition("/")[2], order.get("name", ""), order["updatedat"])


def _is_published(product: JsonObject, published_at: str | None) -> bool:
    return (
        product.get("status") == "ACTIVE" and "" < (published_at or "") <= f"{utc_now():%Y-%m-%dT%H:%M:%SZ}"
    )


def _time(moment: datetime) -> str:
    return f"'{moment:%Y-%m-%dT%H:%M:%SZ}'"


def _objects_within(value: Any) -> Iterator[JsonObject]:
    for each in objects_in(value):
        yield each
        yield from _objects_within(list(each.values()))
