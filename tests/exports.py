"""Small made-up exports."""

import csv
import io

SHOPIFY_HEADERS = {
    "handle": ("Handle", "URL handle"),
    "title": ("Title", "Title"),
    "body": ("Body (HTML)", "Description"),
    "vendor": ("Vendor", "Vendor"),
    "type": ("Type", "Type"),
    "tags": ("Tags", "Tags"),
    "published": ("Published", "Published on online store"),
    "name1": ("Option1 Name", "Option1 name"),
    "value1": ("Option1 Value", "Option1 value"),
    "name2": ("Option2 Name", "Option2 name"),
    "value2": ("Option2 Value", "Option2 value"),
    "sku": ("Variant SKU", "SKU"),
    "tracker": ("Variant Inventory Tracker", "Inventory tracker"),
    "quantity": ("Variant Inventory Qty", "Inventory quantity"),
    "policy": ("Variant Inventory Policy", "Continue selling when out of stock"),
    "price": ("Variant Price", "Price"),
    "cost": ("Cost per item", "Cost per item"),
    "taxable": ("Variant Taxable", "Charge tax"),
    "image": ("Image Src", "Product image URL"),
    "status": ("Status", "Status"),
}

# Written only where some row has them.
_SHOPIFY_EXTRAS = {
    "compare": ("Variant Compare At Price", "Compare-at price"),
    "barcode": ("Variant Barcode", "Barcode"),
    "variant_image": ("Variant Image", "Variant image URL"),
}

WOO_HEADERS = {
    "id": "ID",
    "type": "Type",
    "sku": "SKU",
    "gtin": "GTIN, UPC, EAN, or ISBN",
    "name": "Name",
    "published": "Published",
    "featured": "Is featured?",
    "visibility": "Visibility in catalog",
    "short": "Short description",
    "description": "Description",
    "starts": "Date sale price starts",
    "ends": "Date sale price ends",
    "tax": "Tax status",
    "tax_class": "Tax class",
    "in_stock": "In stock?",
    "stock": "Stock",
    "low": "Low stock amount",
    "backorders": "Backorders allowed?",
    "singly": "Sold individually?",
    "weight": "Weight (kg)",
    "length": "Length (cm)",
    "width": "Width (cm)",
    "height": "Height (cm)",
    "reviews": "Allow customer reviews?",
    "note": "Purchase note",
    "sale": "Sale price",
    "price": "Regular price",
    "categories": "Categories",
    "tags": "Tags",
    "shipping": "Shipping class",
    "images": "Images",
    "limit": "Download limit",
    "expiry": "Download expiry days",
    "parent": "Parent",
    "grouped": "Grouped products",
    "upsells": "Upsells",
    "cross": "Cross-sells",
    "url": "External URL",
    "button": "Button text",
    "position": "Position",
    "cost": "Cost of goods",
    "brand": "Brands",
    "file": "Download 1 name",
    "link": "Download 1 URL",
    "name1": "Attribute 1 name",
    "value1": "Attribute 1 value(s)",
    "shown1": "Attribute 1 visible",
    "global1": "Attribute 1 global",
    "meta": "Meta: _supplier_2",
    "name2": "Attribute 2 name",
    "value2": "Attribute 2 value(s)",
    "shown2": "Attribute 2 visible",
    "global2": "Attribute 2 global",
}
_WOO_DEFAULTS = {
    "type": "simple",
    "published": 1,
    "featured": 0,
    "visibility": "visible",
    "tax": "taxable",
    "in_stock": 1,
    "backorders": 0,
    "singly": 0,
    "reviews": 1,
    "position": 0,
}


def to_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def variant(handle, value1, **cells):
    defaults = {"tracker": "shopify", "quantity": 10, "policy": "deny", "price": "20.00", "taxable": "true"}
    return {"handle": handle, "value1": value1, **defaults, **cells}


def product(title, **cells):
    first = {"title": title, "published": "true", "status": "active", "name1": "Title"}
    return {**variant(title.lower().replace(" ", "-"), "Default Title"), **first, **cells}


def shopify_rows(*rows, style=0, without=()):
    extras = {field: names for field, names in _SHOPIFY_EXTRAS.items() if any(field in row for row in rows)}
    headers = SHOPIFY_HEADERS | extras
    fields = [field for field in headers if field not in without]
    header = [headers[field][style] for field in fields]
    return [header, *([str(row.get(field, "")) for field in fields] for row in rows)]


def shopify(*rows, **options):
    return to_csv(shopify_rows(*rows, **options))


def woo(*rows, without=(), translate=str):
    fields = [field for field in WOO_HEADERS if field not in without]
    filled = ({"id": number, **_WOO_DEFAULTS, **row} for number, row in enumerate(rows, 11))
    return to_csv(
        [[translate(WOO_HEADERS[f]) for f in fields], *([row.get(f, "") for f in fields] for row in filled)]
    )


def rss(*items):
    body = "".join(
        "<item>" + "".join(f"<g:{name}>{value}</g:{name}>" for name, value in item.items()) + "</item>"
        for item in items
    )
    return f'<rss xmlns:g="http://base.google.com/ns/1.0" version="2.0"><channel>{body}</channel></rss>'
