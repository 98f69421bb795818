"""A shopper is never offered what they ruled out, nor the opposite of what they asked for."""

import pytest

from tests.exports import product, shopify, variant


@pytest.fixture
def grocer(shop):
    shop.publish(
        shopify(
            product("Walnut Cookies", body="Baked with walnuts and hazelnuts."),
            product("Butter Cookies", body="Flour, butter and sugar."),
            product("Nut-Free Oat Cookies", body="Made in a kitchen with no nuts."),
            product("Ginger Cookies", body="No eggs, nuts or dairy."),
            product("Praline Cookies", body="No palm oil and nuts aplenty."),
            product("Cherry Gum", body="Sweetened with cane sugar. Free delivery."),
            product("Lime Gum"),
            product("Sugar-Free Mint Gum"),
            product("Free Range Eggs"),
            product("Steel Pan"),
            product("Tea No 5"),
        )
    )
    return shop


def shown(shop, query, **arguments):
    return [hit["name"] for hit in shop.search(query, limit=20, **arguments)["results"]]


@pytest.mark.parametrize(
    ("query", "exclude"),
    [
        ("cookies without nuts", None),
        ("cookies, no nuts please", None),
        ("I don't want any nuts, just cookies", None),
        ("cookies that are free from nutts", None),
        ("cookies, I can't eat nuts", None),
        ("cookies, as long as it's not the nuts kind", None),
        ("cookies", ["nuts"]),
        ("cookies", "nuts, anchovies"),
    ],
)
def test_what_denies_a_word_comes_first_and_what_has_it_never(grocer, query, exclude):
    found = grocer.found(query, exclude=exclude)
    assert (sorted(found[:2]), found[2:]) == (["Ginger Cookies", "Nut-Free Oat Cookies"], ["Butter Cookies"])
    assert not {"Walnut Cookies", "Praline Cookies"} & set(shown(grocer, query, exclude=exclude))
    note = grocer.search(query, exclude=exclude)["note"]
    assert 'without "nuts"' in note
    assert "no promise about allergens" in note


@pytest.mark.parametrize("query", ["sugar free gum", "sugar-free gum", "no sugar gum"])
def test_a_claim_is_exact_only_for_a_product_that_makes_it(grocer, query):
    assert grocer.found(query) == ["Sugar-Free Mint Gum"]
    assert shown(grocer, query) == ["Sugar-Free Mint Gum", "Lime Gum"]


def test_saying_nothing_is_no_claim_where_no_product_speaks_of_it(grocer):
    page = grocer.search("non-stick pan")
    assert (page["matched_count"], page["results"][0]["name"]) == (0, "Steel Pan")
    assert 'says whether it has "stick"' in page["note"]


def test_a_product_that_denies_a_word_does_not_match_it(grocer):
    assert grocer.found("sugar gum") == ["Cherry Gum"]


@pytest.mark.parametrize(
    ("query", "name"), [("eggs free range", "Free Range Eggs"), ("tea no 5", "Tea No 5")]
)
def test_some_words_only_look_like_a_negation(grocer, query, name):
    assert (grocer.found(query), grocer.search(query)["note"]) == ([name], None)


def test_a_listing_and_a_query_that_only_rules_out_leave_out_the_same(grocer):
    listed = grocer.found(None, exclude=["sugar", "nuts"])
    assert sorted(listed) == sorted(grocer.found("anything but sugar or nuts"))
    assert len(listed) == 7
    assert "At most 20 words" in grocer.storefront.error(
        "search_products", exclude=[",".join("abcdefghijklmnopqrstuvwxyz")]
    )


@pytest.mark.parametrize(
    "query", ["dress not black", "non-black dress", "dress in any colour but black, size M"]
)
def test_a_colour_rules_out_only_its_own_variants(shop, query):
    options = {"name1": "Color", "name2": "Size", "value2": "M"}
    shop.publish(
        shopify(
            product("Wrap Dress", value1="Black", price="10", **options),
            variant("wrap-dress", "Red", value2="M", price="30"),
            product("Little Black Dress", value1="Onyx", **options),
            product("Slip Dress", value1="Jet Black", **options),
        )
    )
    (hit,) = shop.search(query)["results"]
    assert (hit["exact"], hit["variant"]["title"], hit["price"]) == (True, "Red / M", "30.00")


@pytest.mark.parametrize(
    ("language", "query", "wanted", "unwanted"),
    [
        ("de", "Jacke ohne Leder", "Regenjacke", "Lederjacke"),
        ("de", "Kleid nicht schwarz", "Rotes Kleid", "Schwarzes Kleid"),
        ("de", "Kekse ohne Zucker", "Zuckerfreie Kekse", "Kekse mit Zucker"),
        ("es", "abrigo sin lana", "Abrigo de lino", "Abrigo de lana"),
        ("es", "vestido que no sea negro", "Vestido rojo", "Vestido negro"),
        ("fr", "veste sans cuir", "Veste en lin", "Veste en cuir"),
        ("fr", "robe pas noire", "Robe rouge", "Robe noire"),
        ("ru", "куртка без кожи", "Льняная куртка", "Кожаная куртка"),
        ("ru", "платье не чёрное", "Красное платье", "Чёрное платье"),
    ],
)
def test_negation_in_each_language(shop, language, query, wanted, unwanted):
    shop.publish(shopify(product(unwanted), product(wanted)), settings={"shop": {"language": language}})
    assert shop.found(query) == shown(shop, query) == [wanted]


def test_a_real_shop(shop, real_exports):
    shop.publish(real_exports / "shopify-products" / "fashion.csv")
    for query in ("dress not black", "jacket no leather", "coat without wool"):
        hits = shop.search(query, limit=20)["results"]
        assert [hit["exact"] for hit in hits] == [True] * 20
        for hit in hits:
            details = shop.details(hit["sku"])
            said = f"{details['name']} {details['description']}"
            assert query.split()[-1] not in said.lower()


def test_a_phrase_rules_out_its_material_but_not_what_it_only_qualifies(shop):
    texts = {
        "Puffer": "Down filling.",
        "Quilted": "Goose down.",
        "Biker": "Faux leather.",
        "Rancher": "Leather.",
    }
    shop.publish(shopify(*(product(f"{name} Vest", body=text) for name, text in texts.items())))
    assert shop.found("vest with no down filling or faux leather") == ["Rancher Vest"]
