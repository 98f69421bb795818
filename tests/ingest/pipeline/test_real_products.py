"""Real shops' files, compared through the tools with a plain reading that shares no code with ours."""

import csv
import json
import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from decimal import Decimal
from xml.etree import ElementTree

import pytest

from tests.driving import snapshot_bytes

SHOPIFY = ["apparel", "bicycles", "fashion", "jeweller", "pets-no-quantities", "untracked"]
SHOPIFY += ["template-old-headers", "template-new-headers"]
REFUSED = {
    "shopify-products/nothing-published.csv": "has no published products (not published to the online store",
    "shopify-products/shifted-columns.csv": "the cells do not line up with the header",
    "shopify-inventory/jeweller.csv": "is a Shopify inventory export",
    "shopify-inventory/column-per-location.csv": "is a Shopify inventory export",
    "shopify-orders/pets.csv": "is an export of orders",
    "olist/order_items.csv": "is not recognised",
}
OLD_NAMES = {
    "URL handle": "Handle",
    "Published on online store": "Published",
    "Price": "Variant Price",
    "Inventory tracker": "Variant Inventory Tracker",
    "Inventory quantity": "Variant Inventory Qty",
    "Continue selling when out of stock": "Variant Inventory Policy",
}


def rows_of(path, **dialect):
    csv.field_size_limit(10**7)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [{OLD_NAMES.get(k, k): v for k, v in row.items()} for row in csv.DictReader(file, **dialect)]


def expected(folder, name):
    return json.loads((folder / "expected.json").read_text())[name]


@pytest.mark.parametrize(
    ("export", "query", "first", "not_sold"),
    [
        ("fashion", "a warm wool sweater for winter", "Sweater", "lawn mower"),
        ("fashion", "black dress size 38", "Dress", "iphone charger"),
        ("apparel", "I need a waterproof backpack for hiking", "Backpack", "guitar"),
        ("bicycles", "a helmet for commuting", "Helmet", "wedding dress"),
        ("jeweller", "gold earrings with diamonds", "Earrings", "running shoes"),
    ],
)
def test_an_assistants_query_finds_the_thing_and_nothing_that_is_not_sold(
    shop, real_exports, export, query, first, not_sold
):
    shop.publish(real_exports / "shopify-products" / f"{export}.csv")
    assert re.search(rf"(?i)\b{first}\b", shop.search(query)["results"][0]["name"])
    assert shop.found(not_sold) == []


def money(text):
    return f"{Decimal(text.split()[0].replace(',', '.')):.2f}"


def by_count(count, policy="deny"):
    if count <= 0:
        return "backorder" if policy.lower() == "continue" else "out_of_stock"
    return "low_stock" if count <= 3 else "in_stock"


def shopify_status(row):
    if not row["Variant Inventory Tracker"]:
        return "in_stock"
    quantity = row.get("Variant Inventory Qty")
    return by_count(int(quantity), row["Variant Inventory Policy"]) if quantity else "unknown"


def served(shop, name):
    return [(price, status) for _, price, status in shop.variants(name)]


@pytest.mark.parametrize("name", SHOPIFY)
def test_shopify_products(shop, real_exports, name):
    name = f"shopify-products/{name}.csv"
    report, counts = shop.publish(real_exports / name), expected(real_exports, name)
    assert report.products == counts["published_products"]
    assert report.products + report.hidden.total() == counts["products_in_file"]
    products = defaultdict(list)
    for row in rows_of(real_exports / name):
        products[row["Handle"]].append(row)
    variants_in_file = published_variants = 0
    for handle, rows in products.items():
        variants = [
            (money(row["Variant Price"]), shopify_status(row)) for row in rows if row["Variant Price"]
        ]
        variants_in_file += len(variants)
        if rows[0]["Published"].lower() == "true" and rows[0].get("Status", "active").lower() == "active":
            assert served(shop, handle) == variants[:100], handle
            published_variants += len(variants)
        else:
            assert shop.lacks(handle)
    assert variants_in_file == counts["variants_in_file"]
    assert published_variants == report.variants


def test_a_title_above_the_header(shop, real_exports):
    report = shop.publish(real_exports / "shopify-products/title-above-header.csv")
    assert (report.products, report.variants) == (3, 5)
    assert served(shop, "swordman-green") == [
        ("29.99", "unknown"),
        ("29.99", "in_stock"),
        ("29.99", "in_stock"),
    ]


def test_a_long_inventory_export_restores_removed_quantities(shop, real_exports):
    path = real_exports / "shopify-products/jeweller.csv"
    revision = shop.publish(path).revision
    without_quantities = path.read_text("utf-8").replace("Variant Inventory Qty", "Unused", 1)
    assert shop.publish(without_quantities).revision != revision
    inventory = [real_exports / "shopify-inventory/jeweller.csv"]
    assert shop.publish(without_quantities, inventory=inventory).revision == revision


def test_a_wide_inventory_export(shop, real_exports):
    path = real_exports / "shopify-inventory/column-per-location.csv"
    rows = rows_of(path)
    products = "".join(f"{row['Handle']},Toy,5,shopify\n" for row in rows)
    shop.publish("Handle,Title,Variant Price,Variant Inventory Tracker\n" + products, inventory=[path])
    assert [shop.availability(row["Handle"])["status"] for row in rows] == [
        by_count(int(r["POPTOYS"])) for r in rows
    ]


@pytest.mark.parametrize("name", ["shopify-json/storefront.json", "shopify-json/admin.json"])
def test_shopify_json(shop, real_exports, name):
    def status(variant):
        if "available" in variant:
            return "in_stock" if variant["available"] else "out_of_stock"
        tracked = variant["inventory_management"]
        return by_count(variant["inventory_quantity"], variant["inventory_policy"]) if tracked else "in_stock"

    report, counts = shop.publish(real_exports / name), expected(real_exports, name)
    assert (report.products, report.variants) == (counts["products_in_file"], counts["variants_in_file"])
    for product in json.loads((real_exports / name).read_bytes()):
        assert served(shop, product["handle"]) == [(v["price"], status(v)) for v in product["variants"]]


@pytest.mark.parametrize(
    ("name", "variants"),
    # no-skus has one draft. orphan-variations has 11 variations of nothing and 5 parents of nothing.
    [("sample", 22), ("french", 344), ("no-skus", 39 - 1), ("orphan-variations", 42 - 11 + 5)],
)
def test_woocommerce_products(shop, real_exports, name, variants):
    path = f"woocommerce-products/{name}.csv"
    report, counts = shop.publish(real_exports / path), expected(real_exports, path)
    assert (report.products, report.variants) == (counts["published_products"], variants)
    assert report.products + report.hidden.total() == counts["products_in_file"]
    french = {"UGS": "SKU", "Nom": "Name", "Publié": "Published", "Tarif promo": "Sale price"}
    french |= {"Tarif régulier": "Regular price"}
    rows = [
        {french.get(key, key): value for key, value in row.items()} for row in rows_of(real_exports / path)
    ]
    checked = 0
    for row in rows:
        if row["Type"] in ("variation", "grouped") or row["Published"] != "1":
            continue
        offers = [r for r in rows if r["Parent"] and r["Parent"] in (row["SKU"], f"id:{row.get('ID')}")] or [
            row
        ]
        wanted = [
            (
                min(
                    (money(p) for p in (r["Sale price"], r["Regular price"]) if p), key=Decimal, default=None
                ),
                by_count(int(r["Stock"])) if r["Stock"] else "in_stock",
            )
            for r in offers
        ]
        names = [row["SKU"]] if row["SKU"] else [hit["sku"] for hit in shop.search(row["Name"])["results"]]
        assert wanted in [served(shop, each) for each in names], row["Name"]
        checked += len(wanted)
    assert checked == variants


@pytest.mark.parametrize(
    "name", ["apparel.xml", "sale-prices.xml", "arabic-repeated-ids.xml", "variants.tsv"]
)
def test_google_feeds(shop, real_exports, name):
    path = real_exports / "google-feeds" / name
    report, counts = shop.publish(path, currency=None), expected(real_exports, f"google-feeds/{name}")
    assert (report.products, report.variants) == (counts["products"], counts["distinct_ids"])
    if name.endswith(".tsv"):
        items = rows_of(path, delimiter="\t")
    else:
        found = ElementTree.parse(path).iter("item")
        items = [{child.tag.rpartition("}")[2]: child.text for child in item} for item in found]
    assert len(items) == counts["items"]
    for item in items:
        answer = shop.availability(item["id"])
        (variant,) = answer["variants"]
        assert variant["price"] == money(item.get("sale_price") or item["price"])
        assert answer["currency"] == item["price"][-3:]
        assert answer["status"] == item["availability"].replace(" ", "_")


@pytest.mark.parametrize("name", REFUSED)
def test_files_that_are_rightly_refused(shop, real_exports, name):
    assert REFUSED[name] in shop.refusal(real_exports / name)


@pytest.mark.parametrize("name", ["pets-no-quantities", "jeweller", "untracked"])
def test_costs_counts_and_drafts_leave_no_trace(shop, real_exports, name):
    """The same file with other secrets gives the same database, byte for byte."""

    def database():
        (path,) = shop.home.glob("snapshots/catalog/*/catalog.db")
        with closing(sqlite3.connect(path)) as connection:
            assert connection.execute("SELECT count(*) FROM products").fetchone()[0] > 0
        return path.read_bytes()

    path = real_exports / f"shopify-products/{name}.csv"
    shop.publish(path)
    before, rows = database(), rows_of(path)
    hidden = {
        r["Handle"]
        for r in rows
        if r["Title"] and (r["Published"].lower(), r["Status"]) != ("true", "active")
    }
    for row in rows:
        row["Cost per item"] = "73519.37"
        if int(row.get("Variant Inventory Qty") or 0) > 3:
            row["Variant Inventory Qty"] = "864209753"
        if row["Handle"] in hidden and row["Title"]:
            row["Title"] = row["Body (HTML)"] = row["Variant SKU"] = "zzsecret"
    changed = shop.folder / "changed.csv"
    with changed.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    shop.publish(changed)
    assert database() == before
    assert not re.search(rb"73519\.37|864209753|zzsecret", snapshot_bytes(shop.home))
