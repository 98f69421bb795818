"""What each server must offer, refuse and never reveal, specified independently of the servers' code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.manifest import SnapshotKind
from counterhand.snapshots.orders.storage import ORDERS
from counterhand.snapshots.pages.model import PAGES
from counterhand.snapshots.services.model import SERVICES


class Hints(NamedTuple):
    read_only: bool | None = True
    destructive: bool | None = False
    open_world: bool | None = False


@dataclass(frozen=True)
class Expected:
    kind: SnapshotKind
    tools: Mapping[str, Hints]
    # No field's name may have one of these words.
    secrets: frozenset[str]
    bad_calls: Sequence[tuple[str, dict[str, Any]]]
    # Tools that are offered only while there is a snapshot of that kind.
    optional: Mapping[str, SnapshotKind] = field(default_factory=dict)
    # The (tool, field) pairs that have a secret's name, but are counts, or what the caller sent or bought.
    echoes: frozenset[tuple[str, str]] = frozenset()


_PERSONAL = frozenset(
    {"customer", "email", "phone", "address", "city", "card", "password", "token", "secret"}
)
_COMMERCIAL = frozenset(
    {"cost", "margin", "profit", "supplier", "internal", "quantity", "qty", "stock", "inventory"}
)

_COUNTS_OF_CUSTOMERS = (
    *("customers", "new_customers", "returning_customers", "repeat_customers", "lapsed_customers"),
    "net_sales_per_customer",
)

_PAGE_TOOLS = {"search_store_pages": PAGES, "get_store_page": PAGES}

SERVERS = {
    "storefront": Expected(
        CATALOG,
        {
            "search_products": Hints(),
            "get_product_details": Hints(),
            "check_product_availability": Hints(),
            "find_similar_products": Hints(),
            "get_checkout_link": Hints(),
            "create_back_in_stock_alert": Hints(read_only=False, open_world=True),
            "list_my_alerts": Hints(),
            "cancel_alert": Hints(read_only=False, destructive=True),
        },
        _PERSONAL | _COMMERCIAL,
        [
            ("search_products", {"sort": "cost"}),
            ("search_products", {"query": "x"}),
            ("search_products", {"query": "x" * 201}),
            ("search_products", {"query": ["a", "list"]}),
            ("search_products", {"query": "shirt", "limit": 21}),
            ("search_products", {"query": "shirt", "min_price": -1}),
            ("search_products", {"query": "shirt", "cursor": "made up"}),
            ("get_product_details", {"sku": "../../counterhand.toml"}),
            ("check_product_availability", {"sku": "' OR '1'='1"}),
            ("find_similar_products", {"sku": "x" * 256}),
            ("get_checkout_link", {"items": []}),
            ("get_checkout_link", {"items": [{"sku": "shirt", "quantity": 0}]}),
        ],
        _PAGE_TOOLS,
        frozenset(
            {
                ("get_checkout_link", "quantity"),
                ("get_checkout_link", "lines.quantity"),
                ("list_my_orders", "quantity"),
            }
        ),
    ),
    "services": Expected(
        SERVICES,
        {"search_services": Hints(), "get_service": Hints()},
        _PERSONAL | _COMMERCIAL | {"active", "rate", "notes"},
        [
            ("search_services", {"query": "x"}),
            ("search_services", {"query": "x" * 81}),
            ("search_services", {"query": "help", "limit": 6}),
            ("search_services", {"query": "help", "limit": "2"}),
            ("get_service", {}),
            ("get_service", {"service_id": "../../counterhand.toml"}),
        ],
        _PAGE_TOOLS,
    ),
    "orders": Expected(
        ORDERS,
        dict.fromkeys(("get_order", "list_orders", "summary_stats", "search_events", "get_product"), Hints())
        | dict.fromkeys(("sales_report", "explain_change", "customer_report", "stock_report"), Hints()),
        _PERSONAL | {"tracking"},
        [
            ("get_order", {}),
            ("get_order", {"order_id": "' OR '1'='1"}),
            ("list_orders", {"limit": 51}),
            ("list_orders", {"status": "made up"}),
            ("list_orders", {"since": "not a date"}),
            ("summary_stats", {"group_by": "customer"}),
            ("sales_report", {"group_by": "customer"}),
            ("sales_report", {"limit": 101}),
            ("customer_report", {"view": "customer"}),
            ("stock_report", {"view": "made up"}),
            ("search_events", {"query": "x" * 201}),
            ("get_product", {"sku": {"an": "object"}}),
            ("run_readonly_sql", {"sql": "SELECT 1"}),
        ],
        echoes=frozenset(
            ("customer_report", f"{place}{name}")
            for place in ("", "summary.", "cohorts.", "products.", "highest_repeat_rate.")
            for name in _COUNTS_OF_CUSTOMERS
        ),
    ),
}
