"""A stand-in for Shopify, which cannot run here. It executes queries on the schema that Shopify publishes.

Scopes are enforced as that schema states them. Costs, throttling and tokens follow Shopify's documents.
"""

import gzip
import json
import math
import re
import time
from datetime import UTC, datetime, timedelta
from functools import cache
from urllib.parse import parse_qs

import graphql

from counterhand.ingest.sources.shopify.admin_queries import API_VERSION
from tests.ingest.live.made_up_shop import iso, shopify_order, shopify_product
from tests.programs import installed

CLIENT_ID, SECRET, LASTING_TOKEN = "client-id", "SECRET-of-app", "shpat_SECRET-lasting"
MAX_COST, RESTORE_RATE = 1000, 100


@cache
def published():
    """Return the schema, and the scopes of which each type or (type, field) needs one."""
    with gzip.open(installed(f".tools/shopify/admin_{API_VERSION}.json.gz")) as file:
        data = json.load(file)
    data = data.get("data", data)
    needs = {}
    for kind in data["__schema"]["types"]:
        needs[kind["name"]] = kind.get("requiredAccess")
        needs |= {(kind["name"], each["name"]): each.get("requiredAccess") for each in kind["fields"] or ()}
    scopes = {key: set(re.findall(r"`(read_\w+)`", text)) for key, text in needs.items() if text}
    return graphql.build_client_schema(data, assume_valid=True), scopes


@cache
def checked(query):
    document = graphql.parse(query)
    rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
    return document, [error.message for error in graphql.validate(published()[0], document, rules)]


class ShopifyStandIn:
    def __init__(self, web, products, orders):
        # A missing schema can skip the test here. In the web server's thread it would only fail a request.
        published()
        self.products = list(map(shopify_product, products))
        self.orders = list(map(shopify_order, orders))
        self.events, self.pages, self.policies = [], [], []
        self.scopes = {"read_products", "read_inventory", "read_locations", "read_orders", "read_all_orders"}
        self.withheld = set()
        self.tokens = {LASTING_TOKEN}
        # Shopify's older rule, by which a list costs in step with its size and not with the size's logarithm.
        self.is_cost_linear = False
        # False for another process, which would really wait for its points.
        self.has_limit = True
        self.points, self.throttled, self.operations = MAX_COST, 0, []
        # Called with each operation's name. What it returns is the answer in place of the usual one.
        self.before = lambda name: None
        self._slept, self._counted_at = 0, time.monotonic()
        self.settings = {"shopify": {"shop": web.url, "client_id": CLIENT_ID, "client_secret": SECRET}}
        web.answer = self.answer

    def sleep(self, seconds):
        self._slept += seconds

    def _restore_points(self):
        now = time.monotonic() + self._slept
        self.points = min(self.points + (now - self._counted_at) * RESTORE_RATE, MAX_COST)
        self._counted_at = now

    def touch(self, record, **changes):
        record.update(changes, updatedAt=iso(datetime.now(UTC)))

    def answer(self, asked):
        if asked.path == "/admin/oauth/access_token":
            form = parse_qs(asked.body.decode())
            if form != {
                "grant_type": ["client_credentials"],
                "client_id": [CLIENT_ID],
                "client_secret": [SECRET],
            }:
                return 400, {}, {"error": "invalid_client", "given": form}
            self.tokens.add(token := f"shpat_SECRET-{time.monotonic_ns()}")
            return {"access_token": token, "expires_in": 86399}
        assert asked.path == f"/admin/api/{API_VERSION}/graphql.json"
        request = json.loads(asked.body)
        document, problems = checked(request["query"])
        self.operations.append(name := document.definitions[0].name.value)
        self._restore_points()
        if instead := self.before(name):
            return instead
        if asked.headers["X-Shopify-Access-Token"] not in self.tokens:
            return 401, {}, {"errors": "[API] Invalid API key or access token"}
        if problems:
            return {"errors": [{"message": problem} for problem in problems]}
        return self._within_cost(document, request["variables"])

    def _within_cost(self, document, variables):
        schema = published()[0]
        cost = self._cost(document.definitions[0], schema.query_type, variables)
        if cost > MAX_COST:
            return {
                "errors": [{"message": f"Query cost is {cost}", "extensions": {"code": "MAX_COST_EXCEEDED"}}]
            }
        if cost > self.points:
            self.throttled += 1
            answer = {"errors": [{"message": "Throttled", "extensions": {"code": "THROTTLED"}}]}
        else:
            self.points -= cost * self.has_limit
            answer = graphql.execute_sync(
                schema,
                document,
                self._root(),
                variable_values=variables,
                field_resolver=self._resolve,
                type_resolver=lambda value, *_: value["id"].split("/")[3] if "id" in value else "MediaImage",
            ).formatted
        status = {
            "maximumAvailable": MAX_COST,
            "currentlyAvailable": int(self.points),
            "restoreRate": RESTORE_RATE,
        }
        return answer | {"extensions": {"cost": {"requestedQueryCost": cost, "throttleStatus": status}}}

    def _cost(self, node, kind, variables):
        total = 0
        for each in node.selection_set.selections:
            if isinstance(each, graphql.InlineFragmentNode):
                total += self._cost(each, published()[0].get_type(each.type_condition.name.value), variables)
            elif each.selection_set and each.name.value != "pageInfo":
                field = kind.fields[each.name.value]
                inner = graphql.get_named_type(field.type)
                given = {
                    a.name.value: graphql.value_from_ast_untyped(a.value, variables)
                    for a in each.arguments or ()
                }
                cost = self._cost(each, inner, variables)
                if inner.name.endswith("Connection"):
                    size = given["first"]
                    total += 2 + cost * (size if self.is_cost_linear else int(2 * math.log(max(size, 2))))
                else:
                    total += (1 + cost) * len(given.get("ids", "1"))
        return total

    def _root(self):
        variants = [
            variant | {"product": product} for product in self.products for variant in product["variants"]
        ]
        items = [variant["inventoryItem"] | {"variants": [variant]} for variant in variants]
        oldest = "" if "read_all_orders" in self.scopes else iso(datetime.now(UTC) - timedelta(days=60))
        orders = [order for order in self.orders if order["createdAt"] > oldest]

        def find(number):
            refunds = (refund for order in orders for refund in order["refunds"])
            return next((e for e in (*self.products, *items, *orders, *refunds) if e["id"] == number), None)

        return {
            "shop": {"name": "Kelvane", "currencyCode": "USD", "ianaTimezone": "America/Denver"}
            | {"primaryDomain": {"url": "https://shop.example"}, "shopAddress": {"countryCodeV2": "US"}}
            | {"shopPolicies": self.policies},
            "pages": self.pages,
            "currentAppInstallation": {"accessScopes": [{"handle": scope} for scope in self.scopes]},
            "products": self.products,
            "productVariants": variants,
            "inventoryItems": items,
            "locations": [
                {"inventoryLevels": [e | {"item": item} for item in items for e in item["inventoryLevels"]]}
            ],
            "orders": orders,
            "events": self.events,
            "node": lambda arguments: find(arguments["id"]),
            "nodes": lambda arguments: list(map(find, arguments["ids"])),
        }

    def _resolve(self, source, info, **arguments):
        name, owner, scopes = info.field_name, info.parent_type.name, published()[1]
        kind = graphql.get_named_type(info.return_type).name
        needs = (scopes.get((owner, name)), scopes.get(kind.removesuffix("Connection")))
        if name in self.withheld or any(need and not need & self.scopes for need in needs):
            reason = "This app is not approved to access it" if name in self.withheld else "Access denied"
            raise graphql.GraphQLError(f"{reason}: {name}.", extensions={"code": "ACCESS_DENIED"})
        value = source.get(name)
        if callable(value):
            return value(arguments)
        if not kind.endswith("Connection"):
            return value
        assert arguments["first"] <= 250
        found = [each for each in value or () if _matches(each, arguments.get("query"))]
        found = found[::-1] if arguments.get("reverse") else found
        start = int(arguments.get("after") or 0)
        end = start + arguments["first"]
        return {
            "nodes": found[start:end],
            "pageInfo": {"hasNextPage": end < len(found), "endCursor": str(end)},
        }


_FILTERS = {
    "updated_at": lambda record, text: record["updatedAt"] > text.removeprefix(">").strip("'"),
    "created_at": lambda record, text: record["createdAt"] > text.removeprefix(">").strip("'"),
    "action": lambda record, text: record["action"] == text,
    "subject_type": lambda record, text: record["subjectType"] == text,
    "product_ids": lambda record, text: record["product"]["id"].rpartition("/")[2] in text.split(","),
    "published_status": lambda record, text: record.get("publishedStatus", "published") == text,
}


def _matches(record, query):
    terms = (term.partition(":") for term in query.split(" AND ")) if query else ()
    return all(_FILTERS[name](record, text) for name, _, text in terms)
