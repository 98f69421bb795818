import json

import pytest

from tests.exports import product, rss, shopify, variant, woo


@pytest.fixture
def boutique(shop):
    options = {"name1": "Size", "name2": "Color"}
    shop.publish(
        shopify(
            product(
                "Silk Dress", type="Dresses", vendor="Ora", price="80", value1="L", value2="Red", **options
            ),
            variant("silk-dress", "X-Large", value2="Red", price="60", compare="90"),
            product("Day Dress", type="Dresses", vendor="Ora", price="40", compare="40", quantity=0),
            product(
                "Dress Belt", type="Belts", vendor="Fell", price="9", value1="XL", value2="Tan", **options
            ),
            product("Sample", price=""),
        )
    )
    return shop


def names(page):
    return [hit["name"] for hit in page["results"]]


def test_with_no_query_everything_is_listed_with_facets(boutique):
    page = boutique.search(None)
    assert names(page)[-1] == "Day Dress"
    assert {(hit["exact"], hit["match"]) for hit in page["results"]} == {(True, "exact")}
    assert {name: [tuple(each.values()) for each in values] for name, values in page["facets"].items()} == {
        "categories": [("Dresses", 2), ("Belts", 1)],
        "brands": [("Ora", 2), ("Fell", 1)],
        "sizes": [("XL", 2), ("L", 1)],
        "colors": [("Red", 1), ("Tan", 1)],
    }
    assert boutique.search(None, brand="fell")["facets"]["categories"] == [{"value": "Belts", "count": 1}]
    assert boutique.search("dress")["facets"] is None


def test_sorting_puts_products_with_no_price_last(boutique):
    assert names(boutique.search(None, sort="price_asc")) == [
        "Dress Belt",
        "Day Dress",
        "Silk Dress",
        "Sample",
    ]
    assert names(boutique.search(None, sort="price_desc")) == [
        "Silk Dress",
        "Day Dress",
        "Dress Belt",
        "Sample",
    ]


def test_the_cheapest_dress_is_a_dress(boutique):
    page = boutique.search("dress", sort="price_asc")
    assert names(page) == ["Day Dress", "Silk Dress"]
    assert names(boutique.search("dress"))[-1] == "Dress Belt"


@pytest.mark.parametrize(
    ("query", "argument"),
    [
        ("cheapest dress", "`sort`"),
        ("dress under $50", "`max_price`"),
        ("dresses on sale", "`on_sale`"),
        ("What do you sell?", "no `query`"),
    ],
)
def test_a_condition_that_was_put_in_the_query_is_named(boutique, query, argument):
    assert argument in boutique.search(query)["note"]
    assert boutique.search("dress over 30 inches")["note"] is None


def test_a_sorted_search_keeps_the_thing_in_any_category(shop):
    boots = {
        "Rubber Boots Classic": "Sale",
        "Chelsea Boot II": "Footwear",
        "Boot Polish": "Care",
        "Hiker": "Boots",
    }
    shop.publish(shopify(*(product(name, type=boots[name], price=at + 1) for at, name in enumerate(boots))))
    assert names(shop.search("boots", sort="price_asc")) == [
        "Rubber Boots Classic",
        "Chelsea Boot II",
        "Hiker",
    ]


def test_large_is_never_extra_large(boutique):
    (hit,) = boutique.search(None, size="large")["results"]
    assert (hit["variant"]["title"], hit["price"], hit["compare_at_price"]) == ("L / Red", "80.00", None)
    assert "The commonest are: XL, L" in boutique.search(None, size="44")["note"]


@pytest.mark.parametrize("sort", ["relevance", "price_asc", "price_desc"])
@pytest.mark.parametrize("query", [None, "mug"])
def test_the_cursor_reaches_each_product_once(shop, query, sort):
    shop.publish(shopify(*(product(f"Mug {n}", price=n % 3 + 1, quantity=n % 2) for n in range(47))))
    seen, cursor = [], None
    for _ in range(7):
        page = shop.search(query, sort=sort, limit=7, cursor=cursor)
        seen, cursor = seen + names(page), page["next_cursor"]
    assert (sorted(seen), cursor) == (sorted(f"Mug {n}" for n in range(47)), None)


def test_a_cursor_belongs_to_its_sort(boutique):
    cursor = boutique.search(None, limit=1)["next_cursor"]
    assert "another query" in boutique.storefront.error("search_products", cursor=cursor, sort="price_asc")


def test_newest_needs_dates(boutique):
    assert "has no dates" in boutique.storefront.error("search_products", sort="newest")
    dated = [
        {
            "title": day,
            "handle": day,
            "created_at": f"2026-03-{day}T09:00:00-05:00",
            "variants": [{"price": "5"}],
        }
        for day in ("02", "09", "05")
    ]
    boutique.publish(json.dumps({"products": dated}))
    assert names(boutique.search(None, sort="newest")) == ["09", "05", "02"]


@pytest.mark.parametrize(
    "source",
    [
        shopify(product("Mug", price="8", compare="12"), product("Cup", price="8", compare="5")),
        woo({"name": "Mug", "price": 12, "sale": 8}, {"name": "Cup", "price": 8}),
        woo(
            {"name": "Mug", "price": 12, "sale": 8, "ends": "2026-07-01"},
            {"name": "Cup", "price": 8, "sale": 5, "starts": "2026-07-01"},
        ),
        rss(
            {"id": "M", "title": "Mug", "price": "12 USD", "sale_price": "8 USD"},
            {"id": "C", "title": "Cup", "price": "8 USD"},
        ),
        json.dumps(
            [
                {"title": name, "handle": name, "variants": [{"price": "8", "compare_at_price": former}]}
                for name, former in (("Mug", "12"), ("Cup", "0"))
            ]
        ),
    ],
    ids=["shopify", "woocommerce", "dated sale", "feed", "shopify json"],
)
def test_every_source_keeps_a_higher_former_price(shop, source):
    shop.publish(source)
    (mug,) = shop.search(None, on_sale=True)["results"]
    assert (mug["name"], mug["price"], mug["compare_at_price"]) == ("Mug", "8.00", "12.00")
    assert shop.search("cup")["results"][0]["compare_at_price"] is None
