"""`exact` means that the product is the thing asked for, and a note says what the shop lacks."""

import pytest

from counterhand.owner.report.audit_log import read_calls
from counterhand.owner.report.empty_searches import empty_searches
from counterhand.snapshots.catalog.tokenizer import Language
from tests.exports import product, shopify, variant


@pytest.fixture
def cycles(shop):
    shop.publish(
        shopify(
            product("Wren", type="City Bikes", body="For commuting. Its hub makes electricity. 32 spokes."),
            product("Bike Light", type="Lights", body="An electric light for commuting. Waterproof."),
            product("Lifter", type="Bike Accessories", tags="bike"),
            product("The Chelsea", body="A boot for any weather. Fits a bike pedal."),
            product("Wool Sweater", name1="Size", value1="L"),
            variant("wool-sweater", "S"),
            product("Phone Case", name1="Model", value1="iPhone 15"),
            product("Popular Science Mug"),
        )
    )
    return shop


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("bike", ["Wren"]),
        ("commuting bike", ["Wren"]),
        ("bike light", ["Bike Light"]),
        ("light waterproof", ["Bike Light"]),
        ("waterproof", ["Bike Light"]),
        ("wool", ["Wool Sweater"]),
        ("boot", ["The Chelsea"]),
        ("case iphone 15", ["Phone Case"]),
        ("popular science", ["Popular Science Mug"]),
        ("electric bike", []),
        ("pedal", []),
        ("hub bike", []),
        ("weather", []),
        ("spokes", []),
        ("iphone", []),
    ],
)
def test_only_the_thing_itself_is_exact(cycles, query, names):
    assert cycles.found(query) == names


@pytest.mark.parametrize(
    ("query", "filters", "note"),
    [
        ("electric bike", {}, 'lists no product as "electric bike"'),
        ("vegan sweater", {}, 'No product listed as "sweater" says "vegan"'),
        ("jumper", {}, 'lists this kind of goods as "sweater"'),
        ("sweater", {"size": "XXL"}, 'none in size "XXL". They come in: S, L.'),
        ("sweater size 8", {}, 'none in size "8". They come in: S, L.'),
        ("best sellers", {}, "do not know what sells best"),
        ("what are your top rated products?", {}, "no ratings"),
        ("where is my order", {}, "cannot look it up"),
        ("wo ist meine Bestellung", {}, "cannot look it up"),
    ],
)
def test_a_note_says_what_is_missing(cycles, query, filters, note):
    page = cycles.search(query, **filters)
    assert note in page["note"]
    assert page["matched_count"] == 0


def test_what_sells_best_is_not_known_but_the_rest_is_searched(cycles):
    assert cycles.search("best sellers")["results"] == []
    assert cycles.found("best-selling bikes") == ["Wren"]
    cycles.publish(shopify(product("Wren", tags="Bestseller"), product("Heron")))
    assert (cycles.found("best sellers"), cycles.search("best sellers")["note"]) == (["Wren"], None)


@pytest.mark.parametrize(
    ("language", "query", "names", "other"),
    [
        ("de", "Schuhe", ["Laufschuhe Sprint", "Wanderschuhe Alpin"], "Schuhcreme schwarz"),
        ("de", "Jacken", ["Regenjacke Nord"], "Jackenbügel"),
        ("de", "Eis", ["Vanilleeis"], "Basmatireis"),
        ("en", "knives", ["Chef Knife"], "Knife Block"),
        ("en", "scarf", ["Wool Scarves"], "Scarab Ring"),
        ("ja", "りんご", ["リンゴジュース"], "タオル"),
        ("ja", "ミカン", ["みかん"], "タオル"),
    ],
)
def test_compounds_plurals_and_kana(shop, language, query, names, other):
    shop.publish(shopify(*map(product, [*names, other])), settings={"shop": {"language": language}})
    assert sorted(shop.found(query)) == names


def test_a_description_alone_is_no_exact_match_in_a_language_with_no_glossary(shop):
    bowl, jacket = product("Napf für Hunde", body="Für Futter."), product("Jacke", body="Wasserdicht.")
    shop.publish(shopify(bowl, jacket), settings={"shop": {"language": "de"}})
    assert (shop.found("Hunde Futter"), shop.found("Jacke wasserdicht")) == ([], ["Jacke"])


def test_what_only_reads_like_a_size_is_none(shop):
    shop.publish(
        shopify(
            product("1940s Tee", name1="Size", value1="S"),
            variant("1940s-tee", "M"),
            product("House Coffee", name1="Roast", value1="Light"),
            variant("house-coffee", "Medium"),
        )
    )
    (tee,) = shop.search("1940's tee")["results"]
    assert (tee["exact"], tee["variant"]) == (True, None)
    assert shop.found(None, size="M") == ["1940s Tee"]
    assert [each["value"] for each in shop.search(None)["facets"]["sizes"]] == ["M", "S"]
    assert shop.search("medium coffee")["results"][0]["variant"]["title"] == "Medium"


@pytest.mark.parametrize("part", ["417", "x9", "QZ", "k2b"])
def test_a_short_part_of_a_sku_finds_it_only_whole(shop, part):
    shop.publish(shopify(product("Valve", sku=f"VL-{part}-RED"), product("Hose", sku=f"HO-7A{part}B1")))
    assert shop.found(part) == ["Valve"]


def test_a_category_includes_its_narrower_kinds(shop):
    kinds = {"Slip": "Dresses", "Gown": "Women's Dresses", "Brogue": "Dress Shoes"}
    shop.publish(shopify(*(product(name, type=kind) for name, kind in kinds.items())))
    assert sorted(shop.found(None, category="dresses")) == ["Gown", "Slip"]


def test_real_shops(shop, real_exports):
    def publish(name):
        shop.publish(real_exports / "shopify-products" / f"{name}.csv")

    publish("fashion")
    assert shop.search(None, category="dresses")["matched_count"] == 109
    assert 'says "vegan"' in shop.search("vegan bag")["note"]
    page = shop.search("women's shoes", size="8")
    assert (page["results"], page["note"].partition("They come in: ")[2][:2], page["note"][-3:]) == (
        [],
        "35",
        "42.",
    )
    publish("bicycles")
    assert shop.found("electric bike") == []
    bikes = shop.search("commuting bike", max_price=500)["results"]
    assert [hit["category"].endswith(("Bicycle", "Bike")) for hit in bikes] == [True] * 5
    publish("pets-no-quantities")
    assert shop.found("dog food") == shop.found("dog leash") == []
    calls = read_calls(shop.home).calls
    not_sold = empty_searches(calls, Language("en"), None, shop.now).not_sold
    assert {"dog food", "dog leash", "electric bike", "vegan bag"} <= {each.query for each in not_sold}
