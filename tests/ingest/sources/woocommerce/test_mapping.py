"""The WooCommerce mapping on a real MariaDB, feeding both servers."""

from pathlib import Path

import pytest

from counterhand.core.errors import CounterhandError
from counterhand.ingest.sources.database.mapping import builtin_mapping_path
from tests.driving import snapshot_bytes
from tests.orders_shop import causes

SHOP = Path(__file__).with_name("woocommerce.sql").read_text()


@pytest.fixture(scope="module")
def url(mariadb):
    return mariadb.url(mariadb.new_database(SHOP))


def test_orders(books, url):
    books.publish(url, mapping="woocommerce", currency=None)
    assert books.summary()["statuses"] == {"paid": 1, "shipped": 1, "cancelled": 2, "unknown": 1}
    assert books.warnings.endswith('See order "107" ("wc-packing").')
    assert (books.money()["revenue"], books.money()["refunded"]) == ("102.40", "12.00")
    assert books.get(105)["payments"] == []
    assert books.money()["unpaid"] == "10.00"
    order = books.get(101)
    assert order["tax"] == "17.40"
    assert [(item["sku"], item["quantity"], item["amount"]) for item in order["items"]] == [
        ("SHIRT-M", 2, "80.00"),
        ("SOAP", 3, "10.00"),
        (None, 1, "2.00"),
    ]
    assert order["total"] == "104.40"
    assert order["profit"] == "39.00"
    assert order["promo_code"] == "june10"
    assert order["delivery_method"] == "Flat rate"
    assert [event["message"] for event in order["events"]] == ["Ring [phone] first", "Email sent to [email]."]
    assert [causes(books.get(number)) for number in (101, 103, 104, 105)] == [
        [],
        ["refund_not_arrived"],
        ["payment_failed"],
        [],
    ]
    assert books.server.call("get_product", sku="SHIRT-M")["category"] == "Shirts & tops"
    assert b"canary" not in snapshot_bytes(books.home)


def test_products(shop, url):
    report = shop.import_from(url, mapping="woocommerce", currency=None)
    assert report.products == 4
    assert report.hidden.total() == 2
    assert report.currency == "EUR"
    shirt = shop.details("SHIRT")
    assert (shirt["description"], shirt["category"]) == ("Cool & light.", "Shirts & tops")
    assert shirt["url"] == "https://shop.example/?post_type=product&p=10"
    assert shirt["image_url"] == "https://shop.example/shirt.jpg"
    assert shop.variants("SHIRT") == [
        ("Blue / M", "40.00", "low_stock"),
        ("Blue / L", "45.00", "out_of_stock"),
    ]
    assert [shop.availability(sku)["status"] for sku in ("SOAP", "SPARE")] == ["in_stock", "backorder"]
    assert shop.variants("apron") == [("Any Size / Any Strap", "9.00", "low_stock")]
    assert shop.availability("apron", "Large / Flat")["status"] == "low_stock"
    assert shop.found("soap") == ["Soap"]
    assert b"Secret" not in snapshot_bytes(shop.home)
    assert shop.search("2000000000015")["results"][0]["compare_at_price"] == "5.00"
    assert shop.search(None, sort="newest")["results"][0]["name"] == "Soap"
    link = shop.storefront.call(
        "get_checkout_link", items=[{"sku": sku} for sku in ("SHIRT-M", "SOAP", "apron")]
    )
    assert link["url"] == "https://shop.example/checkout-link/?products=11:1,20:1"
    assert "date" not in shop.warnings


def test_tables_that_the_shop_no_longer_writes_to_are_refused(books, mariadb):
    url = mariadb.url(mariadb.new_database(SHOP.replace("table_enabled', 'yes'", "table_enabled', 'no'")))
    assert "Settings > Advanced > Features" in books.refusal(url, mapping="woocommerce")


def test_another_table_prefix(books, mariadb):
    mapping = builtin_mapping_path("woocommerce").read_text().replace('"wp_"', '"shop7_"')
    url = mariadb.url(mariadb.new_database(SHOP.replace("wp_", "shop7_")))
    assert "wp_options" in books.refusal(url, mapping="woocommerce")
    assert books.publish(url, mapping=mapping).orders == 5


def test_sales(books, url):
    books.publish(url, mapping="woocommerce", currency=None)
    assert books.by("country", "orders") == {"AT": [1], "DE": [1], "(none)": [1]}
    assert books.by("customer_type", "orders") == {"new": [1], "returning": [2]}
    assert books.by("product", "discounts", channel="checkout")["Linen Shirt"] == ["8.00"]
    assert b"canary" not in snapshot_bytes(books.home)


def test_a_user_who_cannot_read_addresses_still_gets_the_orders(books, mariadb):
    url = mariadb.url(mariadb.new_database(SHOP + "DROP TABLE wp_wc_order_addresses;"))
    assert "buyers query is left out" in books.publish(url, mapping="woocommerce", currency=None).hints[0]
    assert books.by("country", "orders") == {"(none)": [3]}


def test_prices_that_the_shop_adds_tax_to_are_not_published_without_it(shop, mariadb):
    options = "('woocommerce_calc_taxes', 'yes'), ('woocommerce_tax_display_shop', 'incl')"
    taxed = mariadb.new_database(
        f"{SHOP}\nINSERT INTO wp_options (option_name, option_value) VALUES {options};"
    )
    with pytest.raises(CounterhandError, match="quoted too little"):
        shop.import_from(mariadb.url(taxed), mapping="woocommerce", currency=None)
