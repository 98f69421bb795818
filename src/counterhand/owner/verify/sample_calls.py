"""Calls that exercise each server's read tools on a sample of its own data."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from mcp import Client
from mcp.types import CallToolRequest, CallToolRequestParams, CallToolResult

from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.orders.metrics.definitions import SALES_FILTERS
from counterhand.snapshots.orders.model import Cause
from counterhand.snapshots.services.model import SERVICES, open_services
from counterhand.snapshots.watcher import Watcher

_SAMPLE = 40


@dataclass
class SampleSession:
    client: Client
    home: Path
    answers: list[tuple[str, CallToolResult]] = field(default_factory=list)

    async def send(self, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        """Call a tool without the client's result validation, whose error would quote the result."""
        request = CallToolRequest(params=CallToolRequestParams(name=tool, arguments=arguments))
        return await self.client.session.send_request(request, CallToolResult)

    async def call(self, tool: str, *, may_miss: bool = False, **arguments: Any) -> dict[str, Any]:
        result = await self.send(tool, arguments)
        if not (may_miss and result.is_error):
            self.answers.append((tool, result))
        return result.structured_content if isinstance(result.structured_content, dict) else {}


async def _storefront(session: SampleSession) -> None:
    _, catalog = Watcher(session.home, CATALOG, CatalogReader).current()
    for number in range(1, catalog.size + 1, -(-catalog.size // _SAMPLE)):
        product = catalog.product(number)
        await session.call("search_products", query=product.name[:200].ljust(2, "."), limit=20)
        for tool in ("get_product_details", "check_product_availability", "find_similar_products"):
            await session.call(tool, sku=product.reference)
        for variant in product.variants[:1]:
            await session.call("get_checkout_link", items=[{"sku": variant.reference}])
    await session.call("search_products", limit=20)
    await _pages(session)


async def _pages(session: SampleSession) -> None:
    for page in (await session.client.list_resources()).resources[:_SAMPLE]:
        await session.call("get_store_page", name=page.name)
        await session.call("search_store_pages", query=f"{page.name} page"[:200])


async def _services(session: SampleSession) -> None:
    _, published = Watcher(session.home, SERVICES, open_services).current()
    await session.call("search_services", query="service")
    await session.call("search_services")
    await _pages(session)
    for offer in published.offers[:_SAMPLE]:
        await session.call("search_services", query=offer.name[:80].ljust(2, "."), limit=5)
        await session.call("get_service", service_id=offer.id)


async def _orders(session: SampleSession) -> None:
    ids, skus = [], []
    for wanted in ({"limit": 20}, *({"signal": cause, "limit": 3} for cause in get_args(Cause))):
        ids += [order.get("id") for order in (await session.call("list_orders", **wanted)).get("orders", [])]
    # Searches cover the whole event log, so these queries find contact details in any order.
    for query in (None, "comment", "@", "+", "(", "phone"):
        events = (await session.call("search_events", query=query, limit=50)).get("events", [])
        ids += [event.get("order_id") for event in events[:3]]
    for order_id in filter(None, dict.fromkeys(ids)):
        order = await session.call("get_order", order_id=order_id)
        skus += [item.get("sku") for item in order.get("items", [])[:1]]
    for sku in filter(None, dict.fromkeys(skus)):
        # An orders export may come without the products.
        await session.call("get_product", sku=sku, may_miss=True)
    for grouping in ("none", "month", "product", "category", "carrier"):
        await session.call("summary_stats", group_by=grouping)
    for grouping in SALES_FILTERS:
        await session.call("sales_report", group_by=grouping, limit=100)
    for view in ("summary", "cohorts", "first_product"):
        await session.call("customer_report", view=view)
    await session.call("explain_change", period="last_month")
    for view in ("reorder", "slow", "sold_out", "never_sold"):
        await session.call("stock_report", view=view, period="all_time")


SAMPLE_CALLS: dict[str, Callable[[SampleSession], Awaitable[None]]] = {
    "storefront": _storefront,
    "services": _services,
    "orders": _orders,
}
