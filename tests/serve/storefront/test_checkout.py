import json

import pytest

from tests.driving import run
from tests.exports import product, shopify, woo

AT = {"shop": {"url": "https://shop.example"}}
TEE = {
    "title": "Tee",
    "handle": "tee",
    "options": [{"name": "Size"}],
    "variants": [
        {"id": 101, "option1": "S", "sku": "T-S", "price": "19.99", "inventory_management": "shopify"}
        | {"inventory_quantity": 2},
        {"id": 102, "option1": "M", "sku": "T-M", "price": "21.00", "available": True},
        {"id": 103, "option1": "L", "sku": "T-L", "price": "21.00", "available": False},
    ],
}


def link(shop, *items):
    return shop.storefront.call("get_checkout_link", items=[{"sku": s, "quantity": n} for s, n in items])


@pytest.fixture
def tees(shop):
    shop.publish(json.dumps([TEE]), settings=AT)
    return shop


def test_shopify_gets_its_cart_address_without_what_is_sold_out(tees):
    result = link(tees, ("T-S", 1), ("T-L", 1), ("T-M", 1), ("t-s", "2"))
    assert result["url"] == "https://shop.example/cart/101:3,102:1"
    assert [(line["name"], line["quantity"]) for line in result["lines"]] == [("Tee (S)", 3), ("Tee (M)", 1)]
    assert (result["subtotal"], result["currency"], result["unavailable"]) == ("80.97", "USD", ["T-L"])
    assert link(tees, ("T-L", 1))["url"] is None


def test_a_quantity_tells_nothing_of_the_stock(tees):
    few, many = (link(tees, ("T-S", quantity)) for quantity in (1, 999))
    assert many["url"].endswith("101:999")
    assert (few["note"], few["lines"][0]["status"]) == (many["note"], many["lines"][0]["status"])


def test_woocommerce_links_leave_out_what_they_cannot_add(shop):
    colour = {"name1": "Colour", "parent": "CAP", "type": "variation", "price": 9}
    rows = (
        {"sku": "MUG", "name": "Mug", "price": 12, "sale": 8, "ends": "2026-07-01"},
        {"type": "variable", "sku": "CAP", "name": "Cap", "name1": "Colour", "value1": "Red, Blue"},
        {"sku": "CAP-R", "value1": "Red", **colour},
        {"sku": "CAP-ANY", "value1": "", **colour},
        {"type": "external", "sku": "BOOK", "name": "Book", "price": 5, "url": "https://books.example/1"},
    )
    shop.publish(woo(*rows), settings=AT)
    result = link(shop, ("MUG", 2), ("CAP-R", 1), ("CAP-ANY", 1), ("BOOK", 1))
    assert result["url"] == "https://shop.example/checkout-link/?products=11:2,13:1"
    assert "cannot add CAP-ANY, BOOK" in result["note"]
    assert result["subtotal"] == "39.00"


def test_a_groups_member_is_one_line_and_what_has_no_price_is_not_added(shop):
    group = {"type": "grouped", "sku": "SET", "name": "Set", "grouped": "MUG"}
    shop.publish(
        woo({"sku": "MUG", "name": "Mug", "price": 4}, group, {"sku": "ART", "name": "Art"}), settings=AT
    )
    result = link(shop, ("SET", 1), ("MUG", 1), ("ART", 1))
    assert (result["url"].partition("=")[2], result["subtotal"]) == ("11:2", None)


def test_a_source_with_no_ids_gives_pages_and_the_owner_is_told(shop):
    assert "products.json" in shop.publish(shopify(product("Mug")), settings=AT).cart_advice
    result = link(shop, ("mug", 1))
    assert (result["url"], result["lines"][0]["url"]) == (None, "https://shop.example/products/mug")
    assert "none of its platform's IDs" in result["note"]
    assert "init --url" in shop.publish(json.dumps([TEE])).cart_advice
    assert "has not set its address" in link(shop, ("T-S", 1))["note"]


def test_an_id_that_is_no_number_never_reaches_an_address(shop):
    sly = {"title": "Mug", "handle": "mug", "variants": [{"id": "1:1?discount=X", "price": "5"}]}
    shop.publish(json.dumps([sly]), settings=AT)
    assert link(shop, ("mug", 1))["url"] is None


@pytest.mark.parametrize(
    ("items", "said"),
    [
        ([{"sku": "tee"}], "T-S (S), T-M (M), T-L (L)"),
        ([{"sku": "nothing"}], "No product has the sku"),
        ([], "a list of 1 to 20"),
        ([{"sku": "T-S"}] * 21, "a list of 1 to 20"),
        ([{"sku": "T-S", "quantity": 0}], "from 1 to 999"),
        ([{"sku": "T-S", "quantity": 999}] * 2, "999 at most"),
        ([{"sku": "T-S", "qty": 2}], "with only: `sku`"),
    ],
)
def test_a_bad_call_says_how_to_correct_it(tees, items, said):
    assert said in tees.storefront.error("get_checkout_link", items=items)


def test_from_the_terminal(tees):
    done = run("call", "storefront", "get_checkout_link", 'items=[{"sku": "T-M", "quantity": 2}]')
    assert "https://shop.example/cart/102:2" in done.stdout
