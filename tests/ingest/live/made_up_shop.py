"""One made-up shop, and what Shopify's exports and each platform's API say of it."""

import csv
import io
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal

# Live shops are read by the real clock.
TODAY = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
LONG_AGO = TODAY - timedelta(days=400)
ZERO = Decimal("0.00")


@dataclass
class Variant:
    id: int
    sku: str
    price: str
    size: str = ""
    stock: int | None = 9
    cost: str | None = None
    former_price: str | None = None


@dataclass
class Product:
    id: int
    title: str
    category: str
    variants: list[Variant]
    is_draft: bool = False

    @property
    def handle(self):
        return self.title.lower().replace(" ", "-")


@dataclass
class Order:
    id: int
    created_at: datetime
    # Each is a product, its variant and a quantity.
    lines: list[tuple[Product, Variant, int]]
    buyer: int = 0
    country: str = "US"
    is_shipped: bool = True
    # TEN takes a tenth off the goods.
    code: str = ""
    refund: Decimal = ZERO
    shipping: Decimal = field(default=Decimal("5.00"))

    def off(self, amount):
        return (amount / 10).quantize(ZERO) if self.code else ZERO

    @property
    def goods(self):
        return sum(Decimal(variant.price) * quantity for _, variant, quantity in self.lines)

    @property
    def tax(self):
        return ((self.goods - self.off(self.goods)) / 20).quantize(ZERO)

    @property
    def total(self):
        return self.goods - self.off(self.goods) + self.shipping + self.tax

    @property
    def refunded_at(self):
        return self.created_at + timedelta(days=3)

    @property
    def financial_status(self):
        return "refunded" if self.refund == self.total else "partially_refunded" if self.refund else "paid"

    @property
    def email(self):
        return f"canary{self.buyer}@example.com"


JACKET = Product(
    10,
    "Rain Jacket",
    "Jackets",
    [
        Variant(11, "J-S", "90.00", "S", 2, "40.00", former_price="120.00"),
        Variant(12, "J-M", "95.00", "M", 0, "41.00"),
        Variant(13, "J-L", "99.00", "L", 30),
    ],
)
MUG = Product(20, "Clay Mug", "Kitchen", [Variant(20, "MUG", "12.50", stock=None, cost="7.31")])
DRAFT = Product(30, "Unreleased Teapot", "Kitchen", [Variant(30, "POT", "40.00")], is_draft=True)
PRODUCTS = [JACKET, MUG, DRAFT]


def made_orders(count, *, days=50):
    orders = []
    for n in range(count):
        lines = [(MUG, MUG.variants[0], 2 + n % 2 * 2)] + [(JACKET, JACKET.variants[n % 3], 1)] * (n % 4 > 0)
        created_at = TODAY - timedelta(days=4 + days * (count - n) // count, hours=n % 24)
        order = Order(
            1001 + n, created_at, lines, n % 7, ("US", "CA", "DE")[n % 3], n % 5 > 0, "TEN" * (n % 6 == 1)
        )
        order.refund = order.total if n % 11 == 3 else Decimal("8.00") * (n % 7 == 2)
        orders.append(order)
    return orders


def line_name(product, variant):
    return " - ".join(filter(None, (product.title, variant.size)))


def as_csv(rows):
    rows, text = list(rows), io.StringIO()
    writer = csv.DictWriter(text, dict.fromkeys(name for row in rows for name in row))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def products_export(products):
    return as_csv(
        {
            "Handle": product.handle,
            "Title": product.title,
            "Body (HTML)": f"<p>A fine {product.title}.</p>",
            "Vendor": "Kelvane",
            "Type": product.category,
            "Published": "true",
            "Status": "draft" if product.is_draft else "active",
            "Option1 Name": "Size" if variant.size else "Title",
            "Option1 Value": variant.size or "Default Title",
            "Variant SKU": variant.sku,
            "Variant Inventory Tracker": "" if variant.stock is None else "shopify",
            "Variant Inventory Qty": variant.stock or 0,
            "Variant Inventory Policy": "deny",
            "Variant Price": variant.price,
            "Variant Compare At Price": variant.former_price,
            "Cost per item": variant.cost,
        }
        for product in products
        for variant in product.variants
    )


def orders_export(orders):
    def own_fields(order):
        return {
            "Email": order.email,
            "Financial Status": order.financial_status,
            "Fulfillment Status": "fulfilled" if order.is_shipped else "unfulfilled",
            "Currency": "USD",
            "Shipping": order.shipping,
            "Taxes": order.tax,
            "Total": order.total,
            "Discount Code": order.code,
            "Discount Amount": order.off(order.goods),
            "Cancelled at": "",
            "Refunded Amount": order.refund,
            "Shipping Country": order.country,
            "Source": "web",
        }

    return as_csv(
        {
            "Name": f"#{order.id}",
            **(own_fields(order) if not at else {}),
            "Created at": f"{order.created_at:%Y-%m-%d %H:%M:%S} +0000",
            "Lineitem quantity": quantity,
            "Lineitem name": line_name(product, variant),
            "Lineitem price": variant.price,
            "Lineitem sku": variant.sku,
        }
        for order in orders
        for at, (product, variant, quantity) in enumerate(order.lines)
    )


def _transactions(order):
    yield "sale", order.total, order.created_at
    if order.refund:
        yield "refund", order.refund, order.refunded_at


def transactions_export(orders):
    return as_csv(
        {"Name": f"#{order.id}", "Kind": kind, "Gateway": "card", "Status": "success"}
        | {"Created At": f"{time:%Y-%m-%d %H:%M:%S} +0000", "Amount": amount, "Currency": "USD"}
        for order in orders
        for kind, amount, time in _transactions(order)
    )


def iso(moment):
    return f"{moment:%Y-%m-%dT%H:%M:%S}Z"


def money(amount):
    return {"shopMoney": {"amount": str(amount), "currencyCode": "USD"}}


def level(quantity, *, online=True):
    return {
        "location": {"isActive": True, "fulfillsOnlineOrders": online},
        "quantities": [{"name": "available", "quantity": quantity}],
        "updatedAt": iso(LONG_AGO),
    }


def shopify_product(product):
    return {
        "id": f"gid://shopify/Product/{product.id}",
        "title": product.title,
        "handle": product.handle,
        "vendor": "Kelvane",
        "productType": product.category,
        "tags": [],
        "descriptionHtml": f"<p>A fine {product.title}.</p>",
        "status": "DRAFT" if product.is_draft else "ACTIVE",
        "onlineStoreUrl": None if product.is_draft else f"https://shop.example/products/{product.handle}",
        "publishedAt": None if product.is_draft else iso(LONG_AGO),
        "createdAt": iso(LONG_AGO),
        "updatedAt": iso(LONG_AGO),
        "variants": [
            {
                "id": f"gid://shopify/ProductVariant/{variant.id}",
                "sku": variant.sku,
                "price": variant.price,
                "compareAtPrice": variant.former_price,
                "availableForSale": variant.stock != 0,
                "inventoryPolicy": "DENY",
                **dict.fromkeys(("inventoryQuantity", "sellableOnlineQuantity"), variant.stock or 0),
                "selectedOptions": [
                    {"name": "Size", "value": variant.size}
                    if variant.size
                    else {"name": "Title", "value": "Default Title"}
                ],
                "updatedAt": iso(LONG_AGO),
                "inventoryItem": {
                    "id": f"gid://shopify/InventoryItem/{variant.id}",
                    "tracked": variant.stock is not None,
                    "unitCost": variant.cost and {"amount": variant.cost},
                    "inventoryLevels": [level(variant.stock or 0)],
                    "updatedAt": iso(LONG_AGO),
                },
            }
            for variant in product.variants
        ],
    }


def shopify_order(order):
    placed = iso(order.created_at)
    return {
        "id": f"gid://shopify/Order/{order.id + 5_000_000}",
        "name": f"#{order.id}",
        **dict.fromkeys(("createdAt", "processedAt", "updatedAt"), placed),
        "test": False,
        "sourceName": "web",
        "currencyCode": "USD",
        "taxesIncluded": False,
        "taxLines": [],
        "customer": {"id": f"gid://shopify/Customer/{order.buyer}"},
        "displayFinancialStatus": order.financial_status.upper(),
        "displayFulfillmentStatus": "FULFILLED" if order.is_shipped else "UNFULFILLED",
        "discountCodes": [order.code] * bool(order.code),
        "email": order.email,
        "note": "CANARY note",
        "shippingAddress": {"countryCodeV2": order.country, "address1": "1 Canary Street"},
        "totalPriceSet": money(order.total),
        "totalDiscountsSet": money(order.off(order.goods)),
        "totalTaxSet": money(order.tax),
        "totalRefundedSet": money(order.refund),
        "totalOutstandingSet": money(0),
        "shippingLine": {
            "title": "Post",
            **dict.fromkeys(("originalPriceSet", "discountedPriceSet"), money(order.shipping)),
        },
        "lineItems": [
            {
                "id": f"gid://shopify/LineItem/{order.id}{at}",
                "name": line_name(product, variant),
                "sku": variant.sku,
                "quantity": quantity,
                "requiresShipping": True,
                "isGiftCard": False,
                "discountAllocations": [],
                "variant": {"id": f"gid://shopify/ProductVariant/{variant.id}"},
                "originalUnitPriceSet": money(variant.price),
                "totalDiscountSet": money(0),
            }
            for at, (product, variant, quantity) in enumerate(order.lines)
        ],
        "transactions": [
            {"kind": kind.upper(), "status": "SUCCESS", "gateway": "card"}
            | {"processedAt": iso(time), "amountSet": money(amount), "fees": []}
            for kind, amount, time in _transactions(order)
        ],
        "refunds": [{"id": f"gid://shopify/Refund/{order.id}", "totalRefundedSet": money(order.refund)}]
        * bool(order.refund),
        "fulfillments": [
            {
                "status": "SUCCESS",
                "createdAt": placed,
                "trackingInfo": [{"company": "Bluefox", "number": "CANARY123456"}],
            }
        ]
        * order.is_shipped,
    }


def gmt(moment):
    return f"{moment:%Y-%m-%dT%H:%M:%S}"


def _woocommerce_offer(variant):
    cost = variant.cost and float(variant.cost)
    return {
        "id": variant.id,
        "status": "publish",
        "sku": variant.sku,
        "price": variant.price,
        "regular_price": variant.former_price or variant.price,
        "sale_price": variant.price if variant.former_price else "",
        "manage_stock": variant.stock is not None,
        "stock_quantity": variant.stock,
        "stock_status": "outofstock" if variant.stock == 0 else "instock",
        "backorders": "no",
        "cost_of_goods_sold": {"values": [{"defined_value": cost}], "total_value": cost or 0},
        "date_modified_gmt": gmt(LONG_AGO),
    }


def woocommerce_product(product):
    """Its variations are under `variations`, where the real one has only their IDs."""
    sizes = [variant.size for variant in product.variants if variant.size]
    return _woocommerce_offer(Variant(product.id, "", "", stock=None) if sizes else product.variants[0]) | {
        "name": product.title,
        "type": "variable" if sizes else "simple",
        "status": "draft" if product.is_draft else "publish",
        "permalink": f"https://shop.example/products/{product.handle}",
        "description": f"A fine {product.title}.[gallery ids=1]",
        "categories": [{"id": 1, "name": product.category}],
        "brands": [{"id": 2, "name": "Kelvane"}],
        "post_password": "",
        "attributes": [{"name": "Size", "visible": True, "variation": True, "options": sizes}] * bool(sizes),
        "variations": [
            _woocommerce_offer(each)
            | {"parent_id": product.id, "attributes": [{"name": "Size", "option": each.size}]}
            for each in product.variants
            if sizes
        ],
    }


def woocommerce_order(order):
    """Its refunds are whole, as `/refunds` gives them."""
    placed = gmt(order.created_at)
    return {
        "id": order.id,
        "number": str(order.id),
        "status": "refunded"
        if order.refund == order.total
        else "completed"
        if order.is_shipped
        else "processing",
        "currency": "USD",
        "created_via": "web",
        "payment_method": "card",
        **dict.fromkeys(("date_created_gmt", "date_modified_gmt", "date_paid_gmt"), placed),
        "date_completed_gmt": placed if order.is_shipped else None,
        "discount_total": str(order.off(order.goods)),
        "shipping_total": str(order.shipping),
        "total_tax": str(order.tax),
        "total": str(order.total),
        "customer_note": "CANARY note",
        "billing": {"email": order.email, "country": order.country, "address_1": "1 Canary Street"},
        "shipping": {"country": "", "address_1": ""},
        "line_items": [
            {
                "id": order.id * 10 + at,
                "name": line_name(product, variant),
                "product_id": product.id,
                "variation_id": variant.id if variant.size else 0,
                "quantity": quantity,
                "subtotal": str(amount := Decimal(variant.price) * quantity),
                "total": str(amount - order.off(amount)),
                "meta_data": [{"key": "Engraving", "value": "For CANARY"}],
                **(
                    {"cost_of_goods_sold": {"value": float(Decimal(variant.cost) * quantity)}}
                    if variant.cost
                    else {}
                ),
            }
            for at, (product, variant, quantity) in enumerate(order.lines)
        ],
        "shipping_lines": [{"id": 1, "method_title": "Post", "total": str(order.shipping)}],
        "coupon_lines": [{"code": order.code, "free_shipping": False}] * bool(order.code),
        "refunds": [
            {
                "id": order.id + 500_000,
                "amount": str(order.refund),
                "reason": "CANARY",
                "date_created_gmt": gmt(order.refunded_at),
            }
        ]
        * bool(order.refund),
    }
