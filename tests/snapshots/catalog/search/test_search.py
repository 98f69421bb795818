import pytest

from tests.exports import product, shopify, variant


@pytest.fixture
def outfitter(shop):
    shop.publish(
        shopify(
            product("Wool Jacket", sku="JKT-100", type="Jackets", vendor="Fell", price="120"),
            product(
                "Long Wool Jacket",
                sku="JKT-200",
                type="Jackets",
                vendor="Fell Works",
                price="180",
                quantity=0,
            ),
            product(
                "Rain Jacket",
                sku="JKT-1(B)",
                type="Rain Jackets",
                price="90",
                body="Waterproof, with a wool collar",
            ),
            product("Wool Socks", sku="REDLINE-2", type="Socks", price="12.50", tags="hiking"),
            product("Men's Crème Brûlée Mug 12oz", type="Kitchen", name1="Color", value1="Red", price=""),
            product("Multi Tool", type="Tools"),
        )
    )
    return shop


def test_products_with_every_word_come_first_and_partial_matches_fill_the_page(outfitter):
    page = outfitter.search("wool jacket")
    assert [(hit["name"], hit["exact"]) for hit in page["results"]] == [
        ("Wool Jacket", True),
        ("Long Wool Jacket", True),
        ("Rain Jacket", True),
        ("Wool Socks", False),
    ]
    assert (page["matched_count"], page["truncated"], page["next_cursor"]) == (3, False, None)


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("a sock for the hikes", "Wool Socks"),
        ("CREME brulee", "Men's Crème Brûlée Mug 12oz"),
        ("mens mug 12 oz", "Men's Crème Brûlée Mug 12oz"),
        ("red", "Men's Crème Brûlée Mug 12oz"),
        ("waterproof", "Rain Jacket"),
    ],
)
def test_words_match_across_endings_accents_and_fields(outfitter, query, name):
    assert outfitter.found(query) == [name]
    assert outfitter.search(query)["corrected_query"] is None


@pytest.mark.parametrize(
    ("language", "name", "query"),
    [
        ("fr", "Chemise brodée", "chemises brodé"),
        ("fr", "Chemise brodée", "chemise brodee"),
        ("de", "Größere Mützen", "grosse mutze"),
        ("ru", "Шерстяная куртка", "шерстяные куртки"),
        ("pl", "Łódź żółta", "lodz zolta"),
        ("ja", "冬用ウールジャケット", "ジャケット"),
        ("zh", "龙井绿茶礼盒", "绿茶"),
        ("hi", "सूती कुर्ता", "कुर्ता"),
    ],
)
def test_search_speaks_the_shops_language(shop, language, name, query):
    shop.publish(shopify(product(name), product("Other")), settings={"shop": {"language": language}})
    assert shop.found(query) == [name]
    assert shop.search(query)["corrected_query"] is None


@pytest.mark.parametrize(
    ("query", "corrected"),
    [
        ("Wool jaket", "Wool jacket"),
        ("kacket", "jacket"),
        ("watreprof", "waterproof"),
        ("wook socks", "wool socks"),
    ],
)
def test_typos_are_corrected(outfitter, query, corrected):
    page = outfitter.search(query)
    assert page["corrected_query"] == corrected
    assert [hit["sku"] for hit in page["results"]] == [
        h["sku"] for h in outfitter.search(corrected)["results"]
    ]


@pytest.mark.parametrize(("query", "is_exact"), [("jaket", True), ("jackit", True), ("kacket", False)])
def test_a_word_that_may_be_another_thing_is_no_exact_match(outfitter, query, is_exact):
    page = outfitter.search(query)
    assert [hit["exact"] for hit in page["results"]] == [is_exact] * 3
    assert page["matched_count"] == 3 * is_exact
    assert (page["note"] is None) == is_exact


def test_a_last_letter_is_not_a_stop_word(shop):
    shop.publish(shopify(product("Vitamin A"), product("Vitamin C")))
    assert shop.found("vitamin a") == ["Vitamin A"]


def test_in_stock_only_gives_the_price_of_what_is_in_stock(shop):
    shop.publish(shopify(product("Cap", value1="S", price="9", quantity=0), variant("cap", "M")))
    assert shop.search("cap", in_stock_only=True)["results"][0]["price"] == "20.00"
    assert shop.found("cap", in_stock_only=True, max_price=10) == []


@pytest.mark.parametrize("query", ["kayak", "pool", "rocks", "!!"])
def test_what_the_shop_does_not_sell_is_an_empty_success(outfitter, query):
    page = outfitter.search(query)
    assert (page["results"], page["matched_count"], page["corrected_query"]) == ([], 0, None)


def test_a_sku_is_found_whole_or_by_its_start(outfitter):
    assert outfitter.found("jkt-100") == ["Wool Jacket"]
    assert sorted(outfitter.found("JKT-1")) == ["Rain Jacket", "Wool Jacket"]
    assert outfitter.found("jkt-1(") == ["Rain Jacket"]
    assert outfitter.found("redl") == ["Wool Socks"]


@pytest.mark.parametrize(
    "query", ['"wool" socks*', "wool AND socks", "+wool -socks", "wool:socks", "(wool) [socks"]
)
def test_a_query_is_never_syntax(outfitter, query):
    assert outfitter.found(query) == ["Wool Socks"]


@pytest.mark.parametrize(
    ("filters", "names"),
    [
        ({"category": "JACKET"}, ["Long Wool Jacket", "Rain Jacket", "Wool Jacket"]),
        ({"category": "rain"}, ["Rain Jacket"]),
        ({"brand": "fell"}, ["Wool Jacket"]),
        ({"brand": "works"}, ["Long Wool Jacket"]),
        ({"min_price": 90, "max_price": "120"}, ["Rain Jacket", "Wool Jacket"]),
        ({"max_price": 12.5}, ["Wool Socks"]),
        ({"max_price": 0}, []),
        ({"in_stock_only": True, "min_price": 100}, ["Wool Jacket"]),
    ],
)
def test_filters_hold_for_partial_matches_too(outfitter, filters, names):
    assert sorted(outfitter.found("wool", **filters)) == names
    assert sorted(hit["name"] for hit in outfitter.search("wool kayak", **filters)["results"]) == names


def test_a_product_without_a_price_is_in_no_price_range(outfitter):
    assert outfitter.search("mug")["results"][0]["price"] is None
    assert outfitter.found("mug", min_price=0) == []


def test_a_wrong_filter_is_answered_with_the_right_ones(outfitter):
    assert "The commonest are: Jackets, Kitchen" in outfitter.search("wool", category="Coats")["note"]
    assert "above `max_price`" in outfitter.storefront.error(
        "search_products", query="wool", min_price=2, max_price=1
    )


def test_pages_hold_every_match_once(shop):
    shop.publish(shopify(*(product(f"Blue Mug {number}") for number in range(23)), product("Red Mug")))
    names, cursor = [], None
    for size in (10, 10, 4):
        page = shop.search("blue mug", limit=10, cursor=cursor)
        assert len(page["results"]) == size
        assert page["matched_count"] == 23
        assert page["truncated"] == (size == 10)
        names += [hit["name"] for hit in page["results"]]
        cursor = page["next_cursor"]
    assert len(set(names)) == 24
    assert names[-1] == "Red Mug"
    assert cursor is None


def test_far_pages_keep_the_order_of_the_thing_itself_then_stock_then_the_catalog(shop):
    kinds = [("Mugs" if n % 2 else "Coasters", 0 if n % 3 else 9, f"M-{n:02}") for n in range(90)]
    shop.publish(
        shopify(*(product("Mug", handle=sku, sku=sku, type=kind, quantity=n) for kind, n, sku in kinds))
    )
    skus, cursor = [], None
    for _ in range(13):
        page = shop.search("mug", limit=7, cursor=cursor)
        skus, cursor = skus + [hit["sku"] for hit in page["results"]], page["next_cursor"]
    in_order = sorted(kinds, key=lambda each: (each[0] != "Mugs", not each[1]))
    assert (skus, cursor) == ([sku for _, _, sku in in_order], None)


@pytest.mark.parametrize("query", ["cedar fence 4 ft", "4' cedar", "4ft cedra"])
def test_a_measure_matches_in_any_spelling_beside_the_other_words(shop, query):
    wanted = ["Cedar Fence 4 ft", "Cedar Fence 4 Feet", "Four Foot Cedar Fence"]
    others = ["Pine Fence 4 ft", "Pine Fence 4 Feet", "Cedar Fence 6 ft Pack of 4"]
    shop.publish(shopify(*map(product, wanted + others)))
    assert set(shop.found(query)) == set(wanted)


@pytest.mark.parametrize("others", [0, 40])
def test_a_name_stands_in_for_a_colour_however_many_names_have_it(shop, others):
    shop.publish(
        shopify(
            product("Black Tea Mug", name1="Color", value1="White"),
            product("Coffee Mug", name1="Color", value1="White", body="For black coffee"),
            *(product(f"Black Hat {number}") for number in range(others)),
        )
    )
    assert shop.found("black mug") == ["Black Tea Mug"]


def test_a_cursor_is_good_only_for_its_search_and_snapshot(outfitter):
    cursor = outfitter.search("wool", limit=1)["next_cursor"]

    def error(**arguments):
        return outfitter.storefront.error(
            "search_products", **{"query": "wool", "cursor": cursor, **arguments}
        )

    assert "another query" in error(query="jacket")
    assert "another query" in error(in_stock_only=True)
    assert "must be the `next_cursor`" in error(cursor="2")
    outfitter.publish(shopify(product("Wool Hat")))
    assert "has changed" in error()
