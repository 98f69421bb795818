import pytest

from tests.exports import product, shopify


@pytest.mark.parametrize(
    "query", ["2000000000015", "02000000000015", "WRB208", "wrb208-grn", "ZT WRB208 GRN"]
)
def test_a_product_is_found_by_its_barcode_or_part_of_its_sku(shop, query):
    can = product("Watering Can", sku="ZT-WRB208-GRN", barcode="2000000000015")
    shop.publish(shopify(can, product("Pot", sku="ZT-POT", barcode="2000000000022")))
    assert shop.found(query) == ["Watering Can"]


@pytest.mark.parametrize("query", ["mom", "gift card", "racket", "slip cost"])
def test_a_real_word_is_not_corrected(shop, query):
    names = ("Pom Hat", "Gift Box", "Yard Jacket", "Slip Coat")
    shop.publish(shopify(*map(product, names)))
    page = shop.search(query)
    assert (page["corrected_query"], page["matched_count"]) == (None, 0)


def test_a_word_that_may_be_a_slip_only_orders_partial_matches(shop):
    shop.publish(shopify(product("Birch Shelf"), product("Birch Stool"), product("Tall Potted Birch Tree")))
    page = shop.search("birch tee")
    assert (page["results"][0]["name"], page["results"][0]["match"]) == ("Tall Potted Birch Tree", "partial")
    assert page["corrected_query"] is None


def test_both_numbers_of_a_dimension_count(shop):
    shop.publish(shopify(product("2x4 Stud"), product("4 in. x 4 in. Post"), product("4x6 Beam, 4 Pack")))
    assert shop.found("4x4") == ["4 in. x 4 in. Post"]
    assert shop.found("2 x 4") == ["2x4 Stud"]
