"""`counterhand demo`."""

import json
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any, NamedTuple

import typer

from counterhand.cli.options import Home, given_home
from counterhand.core.errors import CounterhandError
from counterhand.core.text import counted
from counterhand.settings.home import demo_home, find_home


class _Exchange(NamedTuple):
    question: str
    tool: str
    arguments: dict[str, Any]
    is_refused: bool = False
    # The result's fields to show, if not all.
    shown: tuple[str, ...] = ()


# Placeholder for the ID of the first order in the previous result.
_FIRST_LISTED = object()
_AURORA_IN_M = {"sku": "JACKET-AURORA", "size": "medium"}
_TOUR = {
    "storefront": [
        _Exchange("Do you have a runing jacket?", "search_products", {"query": "runing jacket", "limit": 3}),
        _Exchange("Is the Aurora available in medium?", "check_product_availability", _AURORA_IN_M),
        _Exchange("What else is there in medium?", "find_similar_products", {**_AURORA_IN_M, "limit": 3}),
        _Exchange(
            "And the Trail Runners in 13?",
            "check_product_availability",
            {"sku": "SHOE-TRAIL-01", "size": 13},
            True,
        ),
        _Exchange("Can I send them back?", "get_store_page", {"name": "returns"}),
    ],
    "services": [
        _Exchange("Do you do repairs?", "search_services", {"query": "repair"}),
        _Exchange("What does a jacket repair cover?", "get_service", {"service_id": "jacket-repair"}),
        _Exchange("Didn't you use to wax skis?", "get_service", {"service_id": "ski-waxing"}, True),
    ],
    "orders": [
        _Exchange(
            "What did we take last week?",
            "summary_stats",
            {"period": "last_week"},
            shown=("orders_count", "statuses", "money", "note"),
        ),
        _Exchange(
            "What sold best in the last 30 days?",
            "sales_report",
            {"period": "last_30_days", "compare": "previous_period", "group_by": "product", "limit": 3},
            shown=("totals", "groups"),
        ),
        _Exchange("Why did sales change last week?", "explain_change", {}, shown=("changes",)),
        _Exchange("How many customers come back?", "customer_report", {}, shown=("summary",)),
        _Exchange(
            "How does the market stall compare?",
            "sales_report",
            {"period": "last_90_days", "group_by": "outlet"},
            shown=("groups",),
        ),
        _Exchange("What should I reorder?", "stock_report", {"limit": 3}, shown=("items", "matched_count")),
        _Exchange(
            "Was anyone charged twice?",
            "list_orders",
            {"signal": "double_charge"},
            shown=("orders", "matched_count"),
        ),
        _Exchange(
            "What happened to the latest of them?",
            "get_order",
            {"order_id": _FIRST_LISTED},
            shown=("id", "status", "total", "currency", "signals", "items", "payments", "events"),
        ),
        _Exchange(
            "Did anyone leave a phone number?",
            "search_events",
            {"query": "my number", "limit": 2},
            shown=("events", "matched_count"),
        ),
    ],
}
_HIDDEN_FIELDS = ("snapshot_at", "data_as_of", "image_url", "next_cursor", "truncated")


def demo(context: typer.Context, home: Home = None) -> None:
    """Build a made-up shop and talk to its servers."""
    import anyio

    from counterhand.cli.demo_alert import show_alert
    from counterhand.owner.demo.shop import build_demo

    given = given_home(context, home)
    home = find_home(given) if given else demo_home()
    catalog, services, orders = build_demo(home)
    print(
        f"NorthPeak is a made-up outdoor shop. Its imports brought {counted(catalog.products, 'product')}, "
        f"{counted(services.published, 'service')} and {counted(orders.orders, 'order')}.\n"
        f"Shoppers get no costs or stock counts, and do not see {counted(catalog.hidden.total(), 'draft')} "
        f"or {counted(services.hidden, 'retired offer')}."
    )
    for server in _TOUR:
        anyio.run(_tour, server, home)
        if server == "storefront":
            _heading("A back-in-stock alert")
            anyio.run(show_alert, home, _AURORA_IN_M)
    command = (
        "counterhand" if shutil.which("counterhand") else f"{shlex.quote(sys.executable)} -m counterhand"
    )
    _heading("Next")
    print(
        f"See the demo shop in your browser:\n\n"
        f"  {command} open --home {shlex.quote(str(home))}\n\n"
        f"Ask it something:\n\n"
        f'  {command} call storefront search_products query="wool jacket" --home {shlex.quote(str(home))}\n'
        f"  {command} call orders sales_report group_by=country --home {shlex.quote(str(home))}\n\n"
        f"With Ollama running, in your own words:\n\n"
        f'  {command} ask "Was anyone charged twice?" --home {shlex.quote(str(home))}\n\n'
        f"Give it to an MCP host:\n\n"
        f"  {command} connect claude-desktop storefront --name northpeak --home {shlex.quote(str(home))}\n\n"
        f"Add your own shop:\n\n"
        f"  {command} open"
    )


def _heading(text: str) -> None:
    from counterhand.cli.display import console

    console().print(f"\n{text}\n{'=' * len(text)}", style="bold")


async def _tour(server: str, home: Path) -> None:
    from counterhand.cli.display import console, show_result
    from counterhand.owner.mcp_client import connected, text_of

    _heading(f"The {server} server, over stdio")
    out = console()
    answer: dict[str, Any] = {}
    async with connected(server, home, variables={}) as client:
        for question, tool, planned, is_refused, shown in _TOUR[server]:
            arguments = {
                k: answer["orders"][0]["id"] if v is _FIRST_LISTED else v for k, v in planned.items()
            }
            out.print(f'\n"{question}"', style="bold")
            out.print(f"> {tool} {json.dumps(arguments)}\n", style="cyan")
            result = await client.call_tool(tool, arguments)
            if result.is_error != is_refused:
                raise CounterhandError(f"The demo's call to {tool} went wrong: {text_of(result)}")
            if result.is_error:
                out.print(f"Refused: {text_of(result)}", style="yellow")
            else:
                answer = result.structured_content
                show_result({key: answer[key] for key in shown or answer if key not in _HIDDEN_FIELDS})
