"""One variant has to meet every condition of a search."""

from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.browsing import browse
from counterhand.snapshots.catalog.search.filters import Filters
from counterhand.snapshots.catalog.search.searching import search
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.watcher import Watcher
from tests.driving import Shop, rounds
from tests.exports import product, shopify, variant

COLORS, SIZES = ["Red", "Blue", "Moss"], {"S": "s", "Large": "l", "L": "l", "X-Large": "xl", "XL": "xl"}
HAMMOCK = shopify(
    product("Hammock", name1="Color", value1="Red", sku="H-R", quantity=0, price="30"),
    variant("hammock", "Blue", sku="H-B", price="90", variant_image="https://cdn.example/blue.jpg"),
)

stock = st.fixed_dictionaries(
    {
        "price": st.sampled_from([10, 20, 30]),
        "quantity": st.sampled_from([0, 9]),
        "compare": st.sampled_from(["", 20]),
    }
)
options = st.tuples(st.sampled_from(COLORS), st.sampled_from(list(SIZES)))
catalogs = st.lists(st.dictionaries(options, stock, min_size=1, max_size=5), min_size=1, max_size=8)
conditions = st.fixed_dictionaries(
    {
        "color": st.sampled_from([None, *COLORS]),
        "size": st.sampled_from([None, *SIZES]),
        "min_price": st.sampled_from([None, 20]),
        "max_price": st.sampled_from([None, 20]),
        "in_stock_only": st.booleans(),
        "on_sale": st.booleans(),
    }
)


def meets(options, cells, wanted):
    return (
        wanted["color"] in (None, options[0])
        and (not wanted["size"] or SIZES[wanted["size"]] == SIZES[options[1]])
        and (wanted["min_price"] or 0) <= cells["price"] <= (wanted["max_price"] or 99)
        and (cells["quantity"] or not wanted["in_stock_only"])
        and ((cells["compare"] or 0) > cells["price"] or not wanted["on_sale"])
    )


@settings(max_examples=rounds(12, soak=400))
@given(catalogs, st.lists(conditions, min_size=12, max_size=12))
def test_searching_and_browsing_agree_with_a_plain_scan(products, requests):
    rows = []
    for number, variants in enumerate(products):
        for at, ((color, size), cells) in enumerate(variants.items()):
            cells = {"value1": color, "value2": size, "sku": f"{number}/{color}/{size}", **cells}
            first = product("Tee", handle=f"tee-{number}", name1="Color", name2="Size", **cells)
            rows.append(variant(f"tee-{number}", **cells) if at else first)
    with TemporaryDirectory() as folder:
        shop = Shop(Path(folder), None)
        shop.publish(shopify(*rows))
        _, catalog = Watcher(shop.home, CATALOG, CatalogReader).current()
    for wanted in requests:
        scanned = {
            f"{number}/{'/'.join(options)}": Decimal(cells["price"])
            for number, variants in enumerate(products)
            for options, cells in variants.items()
            if meets(options, cells, wanted)
        }
        in_words = f"{wanted['color'] or ''} tee {f'size {size}' if (size := wanted['size']) else ''}"
        others = Filters(**wanted | {"color": None, "size": None})
        for page in (
            browse(catalog, Filters(**wanted), shop.now, 20),
            search(catalog, "tee", Filters(**wanted), shop.now, 20, sort="price_asc"),
            search(catalog, in_words, others, shop.now, 20),
        ):
            exact = [hit for hit in page.hits if hit.is_exact]
            assert {each.sku: each.price for hit in exact for each in hit.variants} == scanned, wanted
            assert page.matched_count == len(exact)


@pytest.mark.parametrize(
    ("query", "filters"), [("red hammock", {"in_stock_only": True}), ("blue hammock", {"max_price": 50})]
)
def test_conditions_that_different_variants_meet_are_no_exact_match(shop, query, filters):
    shop.publish(HAMMOCK)
    page = shop.search(query, **filters)
    assert (page["matched_count"], [hit["match"] for hit in page["results"]]) == (0, ["partial"])


@pytest.mark.parametrize("query", ["blue hammock", "H-B"])
def test_a_result_is_that_of_the_variant(shop, query):
    shop.publish(HAMMOCK)
    (hit,) = shop.search(query)["results"]
    assert (hit["sku"], hit["variant"]) == ("hammock", {"sku": "H-B", "title": "Blue"})
    assert (hit["price"], hit["status"], hit["image_url"]) == (
        "90.00",
        "in_stock",
        "https://cdn.example/blue.jpg",
    )
    assert shop.search("hammock")["results"][0]["variant"] is None


@pytest.mark.parametrize(
    ("name", "sold_out", "other", "words"),
    [
        ("Size", "32/34", "34/32", "size 32/34"),
        ("Size", "10", "10 1/2", "size 10"),
        ("Size", "US 8 / UK 7", "US 9 / UK 8", "size US 8"),
        ("Size", "King", "California King", "king"),
        ("Size", "L", "Youth Large", "size large"),
        ("Size", "M", "3-6M", "size M"),
        ("Model", "Phone 15", "Phone 15 Pro", "phone 15"),
        ("Metal", "Gold", "Silver", "gold"),
    ],
)
def test_a_like_value_does_not_stand_in_for_one_that_is_sold_out(shop, name, sold_out, other, words):
    shop.publish(
        shopify(product("Gold Item", name1=name, value1=sold_out, quantity=0), variant("gold-item", other))
    )
    assert shop.found(f"item {words}") == ["Gold Item"]
    assert shop.found(f"item {words}", in_stock_only=True) == []
    assert shop.found(f"item {other}", in_stock_only=True) == ["Gold Item"]


@pytest.mark.parametrize(
    ("value", "size"), [("Italian 48", "48"), ("US 8 / UK 7", "UK 7"), ("S/M", "small"), ("10 1/2", "10.5")]
)
def test_a_size_is_found_as_shoppers_write_it(shop, value, size):
    shop.publish(shopify(product("Coat", name1="Size", value1=value), variant("coat", "32/34")))
    assert shop.search(None, size=size)["results"][0]["variant"]["title"] == value
    assert shop.found(None, size="34") == []


def test_an_elided_french_article_is_no_size(shop):
    dress = product("Robe d'été", name1="Taille", value1="S"), variant("robe-d'été", "M")
    shop.publish(shopify(*dress), settings={"shop": {"language": "fr"}})
    assert shop.found("robe pour l'été") == ["Robe d'été"]


def test_real_shops(shop, real_exports):
    shop.publish(real_exports / "shopify-products" / "fashion.csv")
    assert shop.search("black dress size M", in_stock_only=True)["matched_count"] == 7
    assert shop.search("women's shoes size 8", in_stock_only=True)["matched_count"] == 0
    assert shop.search("21485")["results"][0]["price"] == "492.60"
    for query in ("mom", "gift card", "shipping cost"):
        assert shop.search(query)["corrected_query"] is None

    shop.publish(real_exports / "shopify-products" / "bicycles.csv")
    for sort in ("relevance", "price_asc"):
        bikes = shop.search("bike", max_price=400, limit=20, sort=sort)["results"]
        assert [hit["category"].endswith(("Bicycle", "Bike")) for hit in bikes] == [True] * 20
    assert shop.search(None, on_sale=True)["matched_count"] == 18
