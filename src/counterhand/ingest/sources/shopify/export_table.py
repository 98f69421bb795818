"""Telling Shopify's exports of orders and of transactions apart."""

from counterhand.ingest.formats.tables import Table, column_key

ORDERS, TRANSACTIONS, PRODUCTS = "orders export", "transactions export", "product export"


def export_kind(table: Table) -> str | None:
    if table.has("Order ID") and not table.has("Name"):
        # Squarespace's export has most of Shopify's headers.
        return None
    if table.has("Financial Status") or any(key.startswith(column_key("Lineitem")) for key in table.keys):
        return ORDERS if table.has("Name", "Total", "Created at") else None
    return TRANSACTIONS if table.has("Kind") and table.has("Gateway", "Amount") else None
