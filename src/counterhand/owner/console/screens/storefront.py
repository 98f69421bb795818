"""Storefront: searching as a shopper's assistant would, what it can learn, and connecting a host."""

import json
import re

from mcp.types import CallToolResult, TextResourceContents
from starlette.responses import HTMLResponse, JSONResponse, Response

from counterhand.core.errors import CounterhandError
from counterhand.owner.connect.config_file import entry_for, merge
from counterhand.owner.connect.hosts import HOSTS
from counterhand.owner.console.formats import money_cell
from counterhand.owner.console.view import View, address, notices, see
from counterhand.owner.console.words import STOCK_STATUSES
from counterhand.owner.mcp_client import error_of, serve_command, text_of
from counterhand.owner.own_calls import Result, fields_of
from counterhand.owner.pages.tables import Cell, Table
from counterhand.serve.storefront.cards.page import CARDS_URI

_PAGE_SIZE = 12
_ARGUMENTS = (
    "query",
    "category",
    "brand",
    "size",
    "color",
    "max_price",
    "in_stock_only",
    "on_sale",
    "sort",
    "cursor",
)
_SERVERS = {"storefront": "products", "services": "services"}
_MATCHES = {"exact": "Exact", "meaning": "Close in meaning", "partial": "Partial"}


async def _call(view: View, tool: str, arguments: Result) -> CallToolResult:
    async with view.shop.storefront() as client:
        return await client.call_tool(tool, arguments)


def _for_cards(result: CallToolResult) -> Result:
    return result.model_dump(mode="json", by_alias=True, exclude_none=True) | {
        "structuredContent": result.structured_content
    }


async def search(view: View) -> Response:
    if "products" not in (served := view.shop.served):
        return see(view.url("/storefront/services" if "services" in served else "/storefront/pages"))
    asked = {name: view.asked(name) for name in _ARGUMENTS if view.asked(name)}
    result = await _call(view, "search_products", asked | {"limit": _PAGE_SIZE})
    found = {} if result.is_error else fields_of(result)
    rows = [
        (
            Cell(hit["name"], link=address("/storefront/product", sku=hit["sku"])),
            hit["sku"],
            STOCK_STATUSES[hit["status"]],
            _MATCHES[hit["match"]],
            money_cell(hit["price"], hit["currency"]),
        )
        for hit in found.get("results", ())
    ]
    about = "Choose a product to see all that an assistant can learn about it."
    table = Table(
        "What the assistant is told", about, ("Product", "SKU", "Status", "Match", "Price"), rows, len(rows)
    )
    return view.page(
        "storefront.html",
        400 if result.is_error else 200,
        problem=error_of(result) if result.is_error else "",
        found=found,
        cards=_for_cards(result),
        told=text_of(result),
        table=table,
        warnings=notices([found], "warnings"),
        hosts=HOSTS,
    )


async def product(view: View) -> Response:
    found = fields_of(result := await _call(view, "get_product_details", {"sku": view.asked("sku")}))
    rows = [
        (
            each["title"],
            each["sku"],
            STOCK_STATUSES[each["status"]],
            *(money_cell(each[name], found["currency"]) for name in ("price", "compare_at_price")),
        )
        for each in found["variants"]
    ]
    table = Table(
        "Variants", "", ("Variant", "SKU", "Status", "Price", "Former price"), rows, found["matched_count"]
    )
    # No result holds these, but a search that finds the product by one gives it away.
    catalog = view.shop.catalog()
    stored = catalog.find(view.asked("sku")).product if catalog else None
    return view.page(
        "product.html",
        product=found,
        cards=_for_cards(result),
        told=text_of(result),
        table=table,
        tags=stored.keywords if stored else (),
        barcodes=list(dict.fromkeys(each.barcode for each in stored.variants if each.barcode))
        if stored
        else [],
    )


async def cards(view: View) -> Response:
    """The very page that a host gets. It is sandboxed, so its script has no access to the console."""
    async with view.shop.storefront() as client:
        (page,) = (await client.read_resource(CARDS_URI)).contents
    assert isinstance(page, TextResourceContents)
    (own_policy,) = re.findall(r'"Content-Security-Policy" content="([^"]+)"', page.text)
    policy = f"{own_policy}; sandbox allow-scripts; frame-ancestors 'self'"
    return HTMLResponse(page.text, headers={"Content-Security-Policy": policy})


async def call_for_cards(view: View) -> Response:
    """A card's button. The caller is no signed-in shopper, so the gate lets it store nothing."""
    try:
        arguments = dict(json.loads(view.sent("arguments")))
    except (ValueError, TypeError, RecursionError):
        return JSONResponse({"isError": True}, 400)
    return JSONResponse(_for_cards(await _call(view, view.sent("name"), arguments)))


async def connect(view: View) -> Response:
    """The orders server is not offered, since these hosts' models run in the cloud."""
    if not (host := HOSTS.get(name := view.sent("host"))):
        raise CounterhandError("Choose an app from the list.")
    servers = [server for server, kind in _SERVERS.items() if kind in view.shop.served]
    if not servers:
        raise CounterhandError("An assistant needs your products or your services. Add those first.")
    for server in servers:
        entry = entry_for(
            host, name, serve_command(server, view.shop.home), with_shopper=server == "storefront"
        )
        merge(host, host.file().expanduser().absolute(), f"counterhand-{server}", entry)
    return see("/storefront", connected=name)
