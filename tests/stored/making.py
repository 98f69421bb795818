"""Stores a home as this version writes it, with its answers: python -m tests.stored.making NEW_FOLDER

Run it once for each new format version. A stored home is never made again, or edited.
"""

import json
import os
import sqlite3
import sys
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio
from mcp import Client

from counterhand.ingest.pipeline.forgetting import forget_in_orders
from counterhand.ingest.pipeline.orders import import_orders
from counterhand.ingest.pipeline.pages import import_pages
from counterhand.ingest.pipeline.products import import_products
from counterhand.ingest.pipeline.services import import_services
from counterhand.ingest.pipeline.source import Source
from counterhand.owner.backup.saving import back_up
from counterhand.owner.demo.generate import GenerateOptions, generate
from counterhand.owner.demo.shop import SERVICES_FILE
from counterhand.serve import services
from counterhand.serve.orders import server as orders
from counterhand.serve.storefront import server as storefront
from counterhand.settings.loading import load_settings
from counterhand.settings.writing import set_settings, write_settings
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.identity import Shopper
from counterhand.shoppers.signin.access_tokens import AccessTokens
from counterhand.shoppers.signin.clients import Clients
from counterhand.shoppers.signin.counts import Counts
from counterhand.shoppers.signin.grants import Grants, create_grant
from counterhand.shoppers.signin.model import Authorization
from counterhand.shoppers.signin.model import Client as Assistant
from tests.driving import MEANING
from tests.exports import woo
from tests.shoppers.driving import CREATE, YES

NOW = datetime(2026, 6, 17, 18, tzinfo=UTC)
ISSUER = "https://assistant.shop.example"
SHOPPER = {"STOREFRONT_SHOPPER_ID": "ann", "STOREFRONT_SHOPPER_EMAIL": "ann@example.com"}
PRODUCTS = woo(
    {
        "type": "variable",
        "sku": "JACKET",
        "name": "Rain Jacket",
        "brand": "Kelvane",
        "categories": "Clothing > Jackets",
    }
    | {
        "name1": "Size",
        "value1": "S, M",
        "description": "Taped seams",
        "images": "https://cdn.example/j.jpg",
    },
    {
        "type": "variation",
        "parent": "JACKET",
        "sku": "J-S",
        "name1": "Size",
        "value1": "S",
        "price": 90,
        "stock": 2,
    },
    {
        "type": "variation",
        "parent": "JACKET",
        "sku": "J-M",
        "name1": "Size",
        "value1": "M",
        "price": 95,
        "stock": 0,
    },
    {
        "sku": "COAT",
        "name": "Café Coat",
        "categories": "Clothing > Jackets",
        "price": 120,
        "sale": 80,
        "ends": "2026-07-01",
    },
    {"sku": "GIFT", "name": "Gift Wrap", "price": 3, "visibility": "hidden"},
)
CALLS = {
    "storefront": [
        ("search_products", {"query": "jaket", "brand": "Kelvane"}),
        ("search_products", {"query": "cafe", "max_price": 85, "category": "Jackets"}),
        *(("get_product_details", {"sku": sku}) for sku in ("J-M", "COAT", "GIFT")),
        ("find_similar_products", {"sku": "JACKET"}),
        ("search_products", {"on_sale": True}),
        ("search_products", {"size": "S", "sort": "price_asc"}),
        ("get_checkout_link", {"items": [{"sku": "J-S", "quantity": 2}, {"sku": "J-M"}]}),
        ("get_store_page", {"name": "returns"}),
        ("list_my_alerts", {}),
        ("list_my_orders", {}),
    ],
    "services": [("get_service", {"service_id": "jacket-repair"}), ("search_services", {"query": "repair"})],
    "orders": [
        ("list_orders", {"limit": 50}),
        ("get_order", {"order_id": "1010"}),
        ("search_events", {"query": "refund"}),
        ("get_product", {"sku": "TEA-OOLONG"}),
        *(("summary_stats", {"group_by": group}) for group in ("month", "product", "carrier")),
        *(("sales_report", {"group_by": group}) for group in ("week", "product", "country", "customer_type")),
        *(("stock_report", {"view": view}) for view in ("reorder", "slow", "sold_out")),
    ],
}


def server_of(name, home):
    settings = load_settings(home)
    if name == "services":
        return services.create_server(home, settings)
    return {"storefront": storefront, "orders": orders}[name].create_server(home, settings, lambda: NOW)


async def _use(home):
    async def agree(context, params):
        return YES

    answers = []
    for name, calls in CALLS.items():
        async with Client(server_of(name, home), elicitation_callback=agree) as client:
            if name == "storefront":
                await client.call_tool(CREATE, {"sku": "J-M"})
            for tool, arguments in calls:
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result
                answers.append([name, tool, arguments, result.structured_content])
    return answers


def _sign_in(home):
    """Returns what an assistant holds once a shopper has signed in."""
    settings = load_settings(home)
    database = ShopperDatabase(home, settings.alerts)
    client = Assistant(id="assistant", name="An assistant", redirect_uris=["https://assistant.example/back"])
    Clients(database, Counts(home, settings, database), settings.auth).register(client, "caller")
    terms = Authorization(
        client_id=client.id,
        client_name=client.name,
        redirect_uri=client.redirect_uris[0],
        names_redirect_uri=True,
        code_challenge="challenge",
        scopes=["shop:read"],
        resource=f"{ISSUER}/mcp",
    )
    with database.transaction() as connection:
        create_grant(connection, Shopper.of_address("bob@example.com"), terms, "code")
    grants = Grants(home, settings, database)
    tokens = AccessTokens(home, settings, database, ISSUER)
    refresh_token = grants.exchange_code(grant := grants.of_code("code"))
    tokens.issue(grant, terms.scopes)
    return {"time": time.time(), "refresh_token": refresh_token, "public_keys": tokens.public_keys()}


def make(folder):
    # The model is too large to store, and is not ours to copy.
    os.environ[MEANING] = "false"
    folder.mkdir()
    home = folder / "home"
    shop = {"name": "Kelvane", "url": "https://shop.example", "currency": "EUR", "timezone": "Europe/Lisbon"}
    write_settings(home, shop)
    set_settings(home, {"shoppers": {"order_status": True}})
    with TemporaryDirectory() as scratch:
        (export := Path(scratch, "products.csv")).write_text(PRODUCTS)
        Path(scratch, "returns.md").write_text("# Returns\n\nWithin 30 days.\n")
        made = generate(Path(scratch, "made"), GenerateOptions(1, NOW, orders=40, incidents=6))
        with closing(sqlite3.connect(made.database)) as database, database:
            latest = "SELECT customer_id FROM orders ORDER BY id DESC LIMIT 1"
            database.execute(f"UPDATE customers SET email = 'ann@example.com' WHERE id = ({latest})")
        import_products(home, Source(export), load_settings(home))
        import_pages(home, Source(Path(scratch)))
        import_services(home, Source(SERVICES_FILE))
        import_orders(home, Source(made.database), load_settings(home))
        # A second outlet, a sheet with no IDs in two versions, a person who is erased, and something to undo.
        columns = {"created_at": "Day", "name": "Item", "unit_price": "Price"}
        for rows in ("2020-01-30,Mug,9\n", "2020-01-30,Mug,9\n2020-01-31,Cup,4\n"):
            (sheet := Path(scratch, "market.csv")).write_text(f"Day,Item,Price\n{rows}")
            import_orders(
                home, Source(sheet, columns=columns, adds=True, outlet="market"), load_settings(home)
            )
        forget_in_orders(home, load_settings(home), "shopper2@example.com", [])
    os.environ.update(SHOPPER)
    lines = ",\n".join(map(json.dumps, anyio.run(_use, home)))
    (folder / "answers.json").write_text(f"[\n{lines}\n]\n")
    (folder / "sign_in.json").write_text(json.dumps(_sign_in(home)) + "\n")
    back_up(home, load_settings(home), folder / "shop.backup")
    for lock in list(home.rglob("*.lock")):
        lock.unlink()


if __name__ == "__main__":
    make(Path(sys.argv[1]).absolute())
