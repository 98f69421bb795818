"""The tables and columns that an import reads. No others are queried.

Each table's first column is required. It holds the ID of the row, or of the row's order.
"""

COLUMNS = {
    "orders": (
        *("id", "status", "created_at", "paid_at", "shipped_at", "delivered_at", "closed_at"),
        *("delivery_method", "delivery_cost", "promo_code", "discount", "tax", "total", "currency"),
        *("country", "region", "channel", "customer_id", "customer_key"),
    ),
    "order_items": ("order_id", "product_id", "quantity", "unit_price", "unit_cost"),
    "payments": ("order_id", "provider", "amount", "fee", "status", "created_at"),
    "shipments": ("order_id", "carrier", "tracking_number", "status", "updated_at"),
    "events": ("order_id", "time", "type", "message"),
    "products": (
        *("id", "sku", "name", "category", "unit", "price", "cost", "stock", "is_active", "group_name"),
        "brand",
    ),
}

# A buyer's email is hashed. Their name and address are read only to mask them in that order's free text.
CONTACT_COLUMNS = ("buyer_email", "buyer_name", "buyer_address")

# Read only when a mapping returns them: in an unmapped database, these names could mean anything.
MAPPED_COLUMNS = {
    "orders": ("payment_method", *CONTACT_COLUMNS),
    "order_items": ("sku", "name", "unit", "amount", "discount"),
    "products": (
        *("description", "url", "image_url", "availability", "is_searchable", "currency"),
        *("group_id", "group_sku", "options", "compare_at_price", "barcode", "created_at"),
        *("woocommerce_id", "shop_url", "shares_stock"),
    ),
}

# Either tells which orders have one buyer. Only a keyed hash is kept.
CUSTOMER_COLUMNS = ("customer_key", "customer_id")

# This is in the reference schema, so a mapping may return it, but no tool uses it.
UNREAD_COLUMNS = ("id",)

EVENT_LOG_DAYS = 30


def every_column(table: str) -> tuple[str, ...]:
    return COLUMNS[table] + MAPPED_COLUMNS.get(table, ())
