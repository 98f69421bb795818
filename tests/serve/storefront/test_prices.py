"""A price is one that can be paid."""

import pytest

from tests.exports import product, shopify, variant


@pytest.fixture
def coats(shop):
    red, blue = "https://shop.example/red.jpg", "https://shop.example/blue.jpg"
    shop.publish(
        shopify(
            product(
                "Wool Coat", name1="Color", value1="Red", price="40", compare="99", quantity=0, image=red
            ),
            variant("wool-coat", "Blue", price="120", variant_image=blue),
            product("Rain Coat", price="80"),
        )
    )
    return shop


def test_the_price_and_picture_are_those_of_what_can_be_bought(coats):
    (hit,) = coats.search("wool coat", limit=1)["results"]
    assert (hit["price"], hit["compare_at_price"], hit["prices_differ"]) == ("120.00", None, False)
    assert (hit["status"], hit["image_url"]) == ("in_stock", "https://shop.example/blue.jpg")
    assert coats.found("coat", sort="price_asc") == ["Rain Coat", "Wool Coat"]


def test_a_price_that_only_a_sold_out_variant_has_comes_with_its_status(coats):
    (hit,) = coats.search("coat", max_price=50)["results"]
    assert (hit["price"], hit["status"]) == ("40.00", "out_of_stock")


@pytest.mark.parametrize(
    ("listed", "ordered"),
    [
        ("XL,XXL,S,Medium,XS", "XS,S,Medium,XL,XXL"),
        ("10,8,9 1/2,One Size", "8,9 1/2,10,One Size"),
        ("500 g,250 g,1 kg", "250 g,500 g,1 kg"),
        ("Twin,Queen,King", "Twin,Queen,King"),
    ],
)
def test_a_card_is_told_the_order_of_the_sizes(shop, listed, ordered):
    first, *others = listed.split(",")
    shop.publish(
        shopify(product("Item", name1="Size", value1=first), *(variant("item", each) for each in others))
    )
    result = shop.storefront.ask("call_tool", "get_product_details", {"sku": "item"})
    titles = {each["sku"]: each["title"] for each in result.structured_content["variants"]}
    assert ",".join(titles.values()) == listed
    assert ",".join(map(titles.get, result.meta["counterhand/size_order"])) == ordered
