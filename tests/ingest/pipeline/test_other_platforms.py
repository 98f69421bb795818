"""Other platforms' real files, compared with a plain reading that shares no code with ours."""

import csv
import json
from decimal import Decimal
from xml.etree import ElementTree

import pytest

from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.watcher import Watcher
from tests.driving import home_bytes, snapshot_bytes


def rows_of(path):
    csv.field_size_limit(10**7)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


# Each of these yields every product as its name and its variants' prices, or None if it is hidden.
def wix(path):
    rows = rows_of(path)
    key = next(iter(rows[0]))
    for product in (row for row in rows if row["fieldType"].lower() == "product"):
        variants = [row for row in rows if row[key] == product[key] and row["fieldType"].lower() == "variant"]
        shown = [row for row in variants or [product] if row["visible"].lower() == "true"]
        prices = [
            Decimal(row["price"] or product["price"]) + Decimal(row.get("surcharge") or 0) for row in shown
        ]
        off = Decimal(product.get("discountValue") or 0)
        prices = [p - (off if product.get("discountMode") == "AMOUNT" else p * off / 100) for p in prices]
        yield product["name"], prices if prices and product["visible"].lower() == "true" else None


def squarespace(path):
    products = []
    for row in rows_of(path):
        if row["Title"]:
            products.append((row["Title"], [] if row["Visible"] == "Yes" else None))
        if products[-1][1] is not None:
            products[-1][1].append(Decimal(row["Sale Price" if row["On Sale"] == "Yes" else "Price"]))
    return products


def square(path):
    rows = rows_of(path)
    for name in {row["Item Name"] for row in rows}:
        shown = [
            r for r in rows if r["Item Name"] == name and r["Square Online Item Visibility"] == "visible"
        ]
        yield name, [Decimal(row["Price"]) for row in shown] or None


def yandex(path):
    offers = list(ElementTree.parse(path).iter("offer"))
    for group in {offer.get("group_id") for offer in offers}:
        sized = [offer for offer in offers if offer.get("group_id") == group and offer.findall("param")]
        yield group, [Decimal(offer.findtext("price")) for offer in sized]


def bulk(path):
    records = list(map(json.loads, path.read_text().splitlines()))
    for product in (record for record in records if "handle" in record):
        prices = [
            Decimal(r["price"]) for r in records if r.get("__parentId") == product["id"] and "price" in r
        ]
        yield product["title"], prices if product["status"] == "ACTIVE" else None


def one_a_row(name, price):
    return lambda path: ((row[name], [Decimal(row[price])]) for row in rows_of(path))


PRODUCTS = {
    **dict.fromkeys(("wix/discounts.csv", "wix/small.csv", "wix/newer-template.csv"), wix),
    "squarespace/fabric.csv": squarespace,
    **dict.fromkeys(("etsy/listings.csv", "etsy/listings-no-skus.csv"), one_a_row("TITLE", "PRICE")),
    "square/items.csv": square,
    "yandex/ecwid.xml": yandex,
    "shopify-json/bulk.jsonl": bulk,
    "sheets/cost-beside-price.csv": one_a_row("name", "unitPrice"),
}
RETAIL = {"order_id": "InvoiceNo", "created_at": "InvoiceDate", "name": "Description", "sku": "StockCode"}
RETAIL |= {"quantity": "Quantity", "unit_price": "UnitPrice", "country": "Country"}


@pytest.mark.parametrize("name", PRODUCTS)
def test_products_and_prices_are_those_of_a_plain_reading(shop, real_exports, name):
    plain = list(PRODUCTS[name](real_exports / name))
    shown = [(title, prices) for title, prices in plain if prices is not None]
    columns = {"name": "name", "price": "unitPrice"} if name.startswith("sheets") else {}
    report = shop.publish(real_exports / name, columns=columns)
    expected = json.loads((real_exports / "expected.json").read_text())[name]["published_products"]
    assert report.products == len(shown) == expected
    assert report.hidden.total() == len(plain) - len(shown)
    catalog = Watcher(shop.home, CATALOG, CatalogReader).current()[1]
    published = list(map(catalog.product, range(1, catalog.size + 1)))
    prices = [variant.price for product in published for variant in product.variants]
    assert sorted(filter(None, prices)) == sorted(price for _, each in shown for price in each)
    # A hidden product's name may be a part of what a published one says.
    said = " ".join(f"{p.name} {p.description} {p.keywords} {p.categories}" for p in published)
    hidden = {title.strip() for title, each in plain if each is None and len(title) > 8}
    served = snapshot_bytes(shop.home)
    assert not [title for title in hidden if title.encode() in served and title not in said]


@pytest.mark.parametrize(
    "name",
    ["etsy/sold-orders.csv", "etsy/sold-items.csv", "square/item-sales.csv", "online-retail/invoices.csv"],
)
def test_orders_add_up_and_no_canary_is_anywhere_in_the_home(books, real_exports, name):
    expected = json.loads((real_exports / "expected.json").read_text())[name]
    report = books.publish(real_exports / name, columns=RETAIL if "retail" in name else {})
    total = expected.get("sum_of_totals") or expected["ordered"]
    assert (report.orders, books.money()["ordered"], books.totals()["total_sales"]) == (
        expected["orders"],
        total,
        total,
    )
    assert b"canary" not in (home_bytes(books.home) + books.warnings.encode()).lower()
