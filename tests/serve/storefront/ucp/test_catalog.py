from decimal import Decimal

import pytest

from counterhand.core.money import from_minor_units, to_minor_units
from counterhand.serve.storefront.ucp.conversion import as_uri
from tests.driving import audit_records
from tests.exports import product, shopify, variant, woo
from tests.serve.storefront.ucp.driving import LOOKUP, SEARCH, VERSION

TEE = [
    product(
        "Tee", type="Shirts", vendor="Kel", name1="Size", value1="S", name2="Color", value2="Red", sku="S-R"
    ),
    variant("tee", "M", value2="Red", sku="M-R", quantity=0),
    variant("tee", "M", value2="Blue", sku="M-B", quantity=2, price="25.00", cost="7654321.98"),
    variant("tee", "L", value2="Blue", sku="L-B", quantity=0, policy="continue", price="30.00"),
]
OTHERS = [
    product("Wool Cap", type="Hats", sku="CAP", price="9.50", image="https://cdn.example/a b|é.jpg"),
    product("Wool Sock", type="Socks", price="4.00", quantity=0),
    product("Wool Rug", type="Rugs", price=""),
    product("Wool Draft", status="draft"),
]


@pytest.fixture(autouse=True)
def _stocked(shop):
    shop.publish(shopify(*TEE, *OTHERS))


def ids(variants):
    return [each["id"] for each in variants]


def codes(answer):
    return [message["code"] for message in answer.get("messages", [])]


def selection(**labels):
    return [{"name": name, "label": label} for name, label in labels.items()]


def test_search_gives_the_storefronts_products_in_the_protocols_terms(agent, shop):
    answer = agent.search(query="tee")
    assert answer["ucp"]["capabilities"] == {SEARCH: [{"version": VERSION}]}
    (tee,) = answer["products"]
    assert (tee["id"], tee["metadata"]) == (shop.search("tee")["results"][0]["sku"], {"brand": "Kel"})
    assert [tee["price_range"][end]["amount"] for end in ("min", "max")] == [2000, 3000]
    assert [(v["id"], *v["availability"].values()) for v in tee["variants"]] == [
        ("S-R", True, "in_stock"),
        ("M-B", True, "in_stock"),
        ("L-B", True, "backorder"),
        ("M-R", False, "out_of_stock"),
    ]
    assert [(m["code"], m["path"]) for m in answer["messages"]] == [
        ("delayed_fulfillment", "$.products[0].variants[2]")
    ]
    assert "765432198" not in str(answer).replace(".", "")


@pytest.mark.parametrize(
    ("query", "first"),
    [("blue tee", "M-B"), ("tee medium red", "M-R"), ("l-b", "L-B"), ("men's blue tee", "M-B")],
)
def test_the_variant_that_was_asked_for_comes_first(agent, query, first):
    assert agent.search(query=query)["products"][0]["variants"][0]["id"] == first


def test_partial_matches_come_only_alone_and_say_so(agent):
    assert agent.titles(query="wool cap") == ["Wool Cap"]
    partial, nothing = agent.search(query="wool piano"), agent.search(query="piano")
    assert codes(partial) == ["partial_matches"]
    assert partial["pagination"]["total_count"] == 2
    assert nothing["products"] == []
    assert codes(nothing) == []


def test_filters_narrow_products_and_variants_and_can_stand_alone(agent):
    assert agent.titles(filters={"categories": ["Hats", "socks", "Rugs"]}) == ["Wool Cap", "Wool Sock"]
    assert agent.titles(query="wool", filters={"price": {"min": 401, "max": 950}}) == ["Wool Cap"]
    assert agent.titles(filters={"categories": ["Pianos"]}) == []
    (tee,) = agent.search(query="tee", filters={"price": {"max": 2000}})["products"]
    assert ids(tee["variants"]) == ["S-R", "M-R"]
    (tee,) = agent.search(query="tee", filters={"price": {"min": 2600}})["products"]
    assert ids(tee["variants"]) == ["L-B"]
    assert agent.search(filters={"price": {"min": 2600, "max": 2900}})["pagination"]["total_count"] == 0
    foreign = agent.search(query="cap", filters={"price": {"max": 1}}, context={"currency": "EUR"})
    assert len(foreign["products"]) == 1
    assert codes(foreign) == ["price_filter_ignored"]


def test_cursors_give_every_product_once_and_only_to_their_own_request(agent, shop):
    shop.publish(shopify(*(product(f"Mug {n}", type="Mugs", quantity=n % 2) for n in range(61))))
    assert len(agent.titles(query="mug")) == 10
    for wanted in ({"query": "mug"}, {"filters": {"categories": ["Mugs"]}}):
        first = agent.search(**wanted, pagination={"limit": 10**6})
        last = agent.search(**wanted, pagination={"limit": 50, "cursor": first["pagination"]["cursor"]})
        assert last["pagination"] == {"has_next_page": False, "total_count": 61}
        assert len(first["products"]) == 50
        assert len({*ids(first["products"]), *ids(last["products"])}) == 61
    assert agent.error(query="cup", pagination=first["pagination"]).code == -32602


def test_lookup_ties_each_variant_to_the_ids_that_led_to_it(agent):
    answer = agent.lookup(ids=["tee", "M-R", "s-r", "tee", "CAP", "wool-cap", "wool-draft", "wool-rug", ""])
    tee, cap = answer["products"]
    assert {
        v["id"]: [tuple(i.values()) for i in v["inputs"]] for v in (*tee["variants"], *cap["variants"])
    } == {
        "S-R": [("tee", "featured"), ("s-r", "exact")],
        "M-R": [("M-R", "exact")],
        "CAP": [("CAP", "exact"), ("wool-cap", "featured")],
    }
    assert [m["content"] for m in answer["messages"]] == ["wool-draft", "wool-rug", ""]
    assert cap["media"][0]["url"] == "https://cdn.example/a%20b%7C%C3%A9.jpg"
    dear = agent.lookup(ids=["tee", "S-R", "CAP"], filters={"categories": ["shirt"], "price": {"min": 2500}})
    assert [ids(each["variants"]) for each in dear["products"]] == [["M-B"]]


@pytest.mark.parametrize(
    ("asked", "selected", "variants"),
    [
        ({}, {"Size": "S", "Color": "Red"}, ["S-R"]),
        ({"selected": selection(size="medium")}, {"Size": "M"}, ["M-B", "M-R"]),
        ({"selected": selection(Size="S", Color="Blue")}, {"Size": "S"}, ["S-R"]),
        (
            {"selected": selection(Size="S", Color="Blue"), "preferences": ["Color", "Size"]},
            {"Color": "Blue"},
            ["M-B", "L-B"],
        ),
        ({"selected": selection(Fit="Slim", Size="XXL")}, {}, ["S-R", "M-B", "L-B", "M-R"]),
        ({"id": "M-R", "selected": selection(Size="L")}, {"Size": "M", "Color": "Red"}, ["M-R"]),
    ],
)
def test_a_selection_is_relaxed_from_the_least_preferred_option(agent, asked, selected, variants):
    tee = agent.get(**{"id": "tee"} | asked)["product"]
    assert tee["selected"] == selection(**selected)
    assert ids(tee["variants"]) == variants


def test_filters_apply_after_the_selection(agent):
    wanted = {"id": "tee", "filters": {"price": {"max": 2500}}}
    assert ids(agent.get(**wanted, selected=selection(Color="Blue"))["product"]["variants"]) == ["M-B"]
    assert codes(agent.get(**wanted, selected=selection(Size="L"))) == ["not_found"]


def test_a_repeated_sku_names_each_variant_that_has_it(agent, shop):
    shorts = [variant("shorts", size, sku="TAN") for size in ("M", "L")]
    bells = [product(name, sku="DING") for name in ("Bell", "Horn")]
    shop.publish(shopify(product("Shorts", name1="Size", value1="S", sku="BLUE"), *shorts, *bells))
    found = agent.lookup(ids=["tan", "DING"])["products"]
    assert [ids(each["variants"]) for each in found] == [["shorts:M", "shorts:L"], ["bell"], ["horn"]]
    assert ids(agent.get(id="TAN")["product"]["variants"]) == ["shorts:M"]
    assert "Several products" in agent.get(id="DING")["messages"][0]["content"]


def test_option_values_say_what_goes_with_the_selection(agent):
    sizes, colours = agent.get(id="tee", selected=selection(Color="Red"))["product"]["options"]
    assert [tuple(v.values()) for v in sizes["values"]] == [
        ("S", True, True),
        ("M", False, True),
        ("L", False, False),
    ]
    assert [tuple(v.values()) for v in colours["values"]] == [("Red", True, True), ("Blue", True, True)]


@pytest.mark.parametrize("name", ["nothing", "wool-draft", "wool-rug"])
def test_an_unknown_product_is_a_result_that_says_error(agent, name):
    answer = agent.get(id=name)
    assert codes(answer) == ["not_found"]
    assert list(answer["ucp"]["capabilities"]) == [LOOKUP]
    assert answer["continue_url"] == "https://shop.example/"


@pytest.mark.parametrize(
    ("tool", "catalog", "cause"),
    [
        ("search_catalog", {"query": " "}, "Give a `query`"),
        ("search_catalog", {"query": "tee", "pagination": {"limit": 0}}, "`catalog.pagination.limit`"),
        ("search_catalog", {"filters": {"price": {"min": 2, "max": 1}}}, "`min` is above `max`"),
        ("search_catalog", {"filters": {"price": {"max": 19.99}}}, "`catalog.filters.price.max`"),
        ("search_catalog", {"filters": {"price": {"max": True}}}, "true or false"),
        ("search_catalog", {"filters": "hats"}, "should be an object"),
        ("lookup_catalog", {"ids": list(map(str, range(51)))}, "at most 50"),
        ("lookup_catalog", {"ids": []}, "at least 1"),
        ("get_product", {"id": "tee", "selected": selection(Size="S", size="M")}, "named once"),
        ("create_checkout", {"id": "tee"}, "no tool named"),
    ],
)
def test_a_bad_request_is_invalid_params(agent, tool, catalog, cause):
    error = agent.error(tool, **catalog)
    assert error.code == -32602, error.message
    assert cause in error.message


def test_a_sale_a_free_choice_and_a_shop_that_did_not_say(agent, shop):
    parent = {"type": "variable", "sku": "BAG", "name": "Bag", "name1": "Strap", "value1": "Long, Short"}
    any_strap = {
        "type": "variation",
        "parent": "BAG",
        "name1": "Strap",
        "price": 50,
        "sale": 40,
        "ends": "2026-07-01",
        "in_stock": "",
    }
    shop.publish(woo(parent, any_strap), currency="JPY")
    bag = agent.get(id="BAG", selected=selection(Strap="short"))["product"]
    (only,) = bag["variants"]
    assert agent.get(id=only["id"], selected=selection(Strap="short"))["product"] == bag
    assert [agent.titles(filters={"price": {"min": n, "max": n}}) for n in (40, 50)] == [["Bag"], []]
    assert only["price"]["amount"] == 40
    assert only["list_price"]["amount"] == 50
    assert bag["list_price_range"]["max"]["amount"] == 50
    assert only["options"] == selection(Strap="Short")
    assert "availability" not in only
    assert bag["options"][0]["values"] == [
        {"label": "Long", "exists": True},
        {"label": "Short", "exists": True},
    ]


def test_goods_by_weight_are_priced_and_filtered_by_the_kilogram(agent, shop, books):
    shop.publish(books.database())
    (tea,) = agent.get(id="TEA")["product"]["variants"]
    assert tea["price"]["amount"] == 480_000
    assert tea["quantity_unit"] == {"unit": "KGM", "scale": 3, "display_text": "kg"}
    assert tea["unit_price"]["amount"] == 48_000
    assert tea["unit_price"]["reference"]["value"] == 100
    for amount, found in ((480_000, 1), (48_000, 0)):
        answer = agent.search(filters={"price": {"min": amount, "max": amount}})
        assert len(answer["products"]) == found
        assert answer["pagination"]["total_count"] == found


def test_the_audit_has_the_question_and_nothing_about_the_shopper(agent, shop):
    personal = {
        "context": {"postal_code": "SW1A", "intent": "gift"},
        "signals": {"dev.ucp.buyer_ip": "192.0.2.7"},
    }
    agent.search(query="piano for kim@mail.example", filters={"categories": ["Keys"]}, **personal)
    agent.get(id="M-R")
    agent.get(id="none")
    search, sold_out, unknown = audit_records(shop.home)
    assert search["arguments"] == {
        "agent": search["arguments"]["agent"],
        "query": "piano for [email]",
        "categories": "Keys",
    }
    assert (search["server"], search["matched_count"], search["outcome"]) == ("ucp", 0, "ok")
    assert sold_out["sold_out"] == ["M-R"]
    assert unknown["outcome"] == "error"


@pytest.mark.parametrize(("currency", "units"), [("USD", 1200), ("JPY", 12), ("KWD", 12000), ("RSD", 1200)])
def test_minor_units_follow_iso_4217(currency, units):
    assert to_minor_units(Decimal(12), currency) == units
    assert from_minor_units(units, currency) == 12


@pytest.mark.parametrize(
    ("url", "uri"),
    [
        (
            "https://bücher.example/100%/a%20b?q[]=1#x#y",
            "https://xn--bcher-kva.example/100%25/a%20b?q%5B%5D=1#x%23y",
        ),
        ("https://shop.example", "https://shop.example/"),
        ("https://shop.example:99999/", None),
        (None, None),
    ],
)
def test_a_link_becomes_a_uri(url, uri):
    assert as_uri(url) == uri


def test_one_variant_meets_the_query_and_the_filters(agent):
    assert ids(agent.search(query="blue tee")["products"][0]["variants"]) == ["M-B", "L-B"]
    assert "partial_matches" in codes(agent.search(query="blue tee", filters={"price": {"max": 2000}}))


def test_a_former_price_is_the_list_price(agent, shop):
    shop.publish(shopify(product("Mug", price="8", compare="12")))
    (mug,) = agent.search(query="mug")["products"]
    assert (
        mug["variants"][0]["list_price"]
        == mug["list_price_range"]["max"]
        == {"amount": 1200, "currency": "USD"}
    )
