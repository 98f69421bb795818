import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mcp import MCPError

from counterhand.owner.mcp_client import text_of
from counterhand.serve.storefront.server import create_server
from counterhand.settings.loading import Settings
from tests.driving import audit_records, rounds
from tests.exports import product, shopify, variant


@pytest.fixture
def storefront(connect, demo_home):
    return connect(create_server(demo_home, Settings(limits={"calls_per_minute": 0})))


@pytest.mark.parametrize(
    ("sku", "price", "statuses"),
    [
        ("JACKET-AURORA", "129.00", {"S": "low_stock", "M": "out_of_stock", "L": "in_stock"}),
        ("SHOE-TRAIL-01", "119.00", {"8": "in_stock", "9": "low_stock", "10": "out_of_stock"}),
    ],
)
def test_the_demo_shops_availability(storefront, sku, price, statuses):
    for size, status in statuses.items():
        answer = storefront.call("check_product_availability", sku=sku, size=size)
        assert (answer["sku"], answer["size"], answer["status"]) == (sku, size, status)
        assert answer["variants"][0]["price"] == price
        assert answer["currency"] == "USD"
    assert storefront.call("check_product_availability", sku=sku)["status"] == "in_stock"


def test_a_size_that_is_not_offered_lists_those_that_are(storefront):
    message = storefront.error("check_product_availability", sku="SHOE-TRAIL-01", size=13)
    assert message == '"Trail Runner Shoes" is not offered in "13". Offered: Size: 8, 9, 10.'


def test_a_size_given_with_a_variant_keeps_its_other_options(shop):
    shop.publish(
        shopify(
            product("Tee", name1="Size", value1="S", name2="Color", value2="Blue", sku="TEE-SB"),
            variant("tee", "M", value2="Blue", quantity=0),
            variant("tee", "M", value2="Red"),
        )
    )
    assert shop.availability("TEE-SB", "M")["status"] == "out_of_stock"
    assert shop.availability("tee", "M")["status"] == "in_stock"


def test_a_product_without_options_takes_no_size(shop):
    shop.publish(shopify(product("Mug")))
    assert "without `size`" in shop.storefront.error("check_product_availability", sku="mug", size="M")
    assert shop.availability("mug", "one size")["status"] == "in_stock"


def test_a_long_list_of_variants_is_cut_without_losing_the_one_that_matters(shop):
    sold_out = [variant("bolt", f"{length} mm", quantity=0) for length in range(2, 150)]
    shop.publish(
        shopify(product("Bolt", value1="1 mm", quantity=0), *sold_out, variant("bolt", "Last", sku="LAST"))
    )
    details, answer = shop.details("LAST"), shop.availability("bolt")
    assert len(details["variants"]) == 100
    assert details["matched_count"] == 150
    assert details["truncated"] is True
    assert details["variants"][-1]["sku"] == answer["variants"][0]["sku"] == "LAST"
    assert len(answer["variants"]) == 100
    assert answer["status"] == "in_stock"
    assert answer["truncated"] is True


def test_similar_products_can_be_had_now_in_the_size_asked_for(shop):
    def coat(name, size, **cells):
        return product(name, name1="Size", value1=size, **{"type": "Coats", **cells})

    shop.publish(
        shopify(
            coat("Wool Coat", "M"),
            coat("Rain Shell", "M"),
            coat("Wool Parka", "Medium", quantity=1, price="50"),
            variant("wool-parka", "S", price="5"),
            coat("Wool Cape", "M", quantity=0, policy="continue"),
            variant("wool-cape", "L"),
            coat("Wool Socks", "M", type="Socks"),
            coat("Mug", "M", type="Kitchen"),
        )
    )
    page = shop.storefront.call("find_similar_products", sku="wool-coat", size="m")
    assert [(hit["name"], hit["price"], hit["status"], hit["exact"]) for hit in page["results"]] == [
        ("Wool Parka", "50.00", "low_stock", True),
        ("Rain Shell", "20.00", "in_stock", True),
        ("Wool Socks", "20.00", "in_stock", False),
    ]
    assert page["matched_count"] == 2
    assert shop.storefront.call("find_similar_products", sku="wool-coat")["matched_count"] == 3
    assert shop.storefront.call("find_similar_products", sku="wool-coat", size="XXL")["results"] == []


def test_the_prompt_passes_its_arguments_as_data(storefront):
    prompt = storefront.ask("get_prompt", "find_in_stock_alternative", {"sku": 'A"\nB', "size": "M"})
    assert '{"sku": "A\\" B", "size": "M"}' in prompt.messages[0].content.text
    with pytest.raises(MCPError, match="`sku` is required"):
        storefront.ask("get_prompt", "find_in_stock_alternative", {"size": "M"})


def test_before_the_first_import_a_call_says_what_the_owner_must_do(shop):
    assert "counterhand import products" in shop.storefront.error("search_products", query="mug")
    shop.publish(shopify(product("Mug")))
    assert shop.found("mug") == ["Mug"]


VALUES = (
    st.sampled_from(
        ["JACKET-AURORA", "jacket", "M", "1.abcdefgh.abcdefgh", "nan", "1e999", None, True, [], {}]
    )
    | st.text(max_size=30)
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
)


@settings(max_examples=rounds(50, soak=2000), suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_no_arguments_make_a_tool_fail(storefront, data):
    name, tool = data.draw(st.sampled_from(list(storefront.tools().items())))
    first, *others = tool.input_schema["properties"] or ["extra"]
    arguments = {first: data.draw(st.just("JACKET-AURORA") | VALUES)}
    arguments |= data.draw(st.dictionaries(st.sampled_from([*others, "extra"]), VALUES, max_size=2))
    assert "The server could not answer" not in text_of(storefront.ask("call_tool", name, arguments))


def test_a_sku_is_left_unmasked_in_the_audit_only_once_it_was_found(shop):
    shop.publish(shopify(product("Mug", sku="8712345678906")))
    shop.details("8712345678906" + "\u200b" * 9000)
    shop.storefront.ask("get_prompt", "find_in_stock_alternative", {"sku": "kim@mail.example"})
    assert [record["arguments"]["sku"] for record in audit_records(shop.home)] == ["8712345678906", "[email]"]
