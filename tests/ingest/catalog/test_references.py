from hypothesis import given
from hypothesis import strategies as st

from counterhand.core.text import lookup_key
from counterhand.ingest.catalog.references import Names, assign_references
from counterhand.snapshots.catalog.model import Option
from tests.exports import product, shopify, variant, woo

ROWS = (
    product("Mug", sku="MUG-1"),
    product("Cup"),
    product("Shirt", name1="Size", value1="S", sku="SHIRT-S"),
    variant("shirt", "M", sku="SHIRT"),
    variant("shirt", "L"),
    product("Cap", name1="Size", value1="S", sku="CAPS"),
    variant("cap", "M", sku="caps"),
    product("Pen", sku="TWIN"),
    product("Ink", sku="TWIN"),
    product("Чай", sku="ЧАЙ-№1"),
    product("Draft", sku="MUG-1", status="draft"),
)


def references(shop, name):
    details = shop.details(name)
    return details["sku"], [each["sku"] for each in details["variants"]]


def test_a_sku_is_the_reference_only_where_it_names_one_thing(shop):
    shop.publish(shopify(*ROWS))
    assert references(shop, "mug") == ("MUG-1", ["MUG-1"])
    assert references(shop, "cup") == ("cup", ["cup"])
    assert references(shop, "shirt") == ("shirt", ["SHIRT-S", "shirt:M", "shirt:L"])
    assert references(shop, "pen") == ("pen", ["pen"])


def test_any_name_works_in_any_case(shop):
    shop.publish(shopify(*ROWS))
    assert shop.details("чай-№1")["name"] == "Чай"
    assert shop.availability("SHIRT:l")["sku"] == "shirt:L"
    assert len(shop.availability("Caps")["variants"]) == 2


def test_a_sku_that_products_share_lists_them(shop):
    shop.publish(shopify(*ROWS))
    assert "ink (Ink); pen (Pen)" in shop.storefront.error("get_product_details", sku="twin")


def test_products_with_one_name_keep_their_references_when_rows_are_reordered(shop):
    mugs = [{"id": 5, "name": "Mug", "price": 5}, {"id": 9, "name": "Mug", "price": 9}]
    for rows in (mugs, mugs[::-1]):
        shop.publish(woo(*rows))
        assert [shop.variants(name)[0][1] for name in ("mug-5", "mug-9")] == ["5.00", "9.00"]


NAMES = st.sampled_from(["a", "A", "b", "a:b", "a:B", "a~2", "a-b", "x" * 300])
VARIANTS = st.builds(
    lambda sku, values: (sku, tuple(Option("Size", v) for v in values)),
    NAMES | st.just(""),
    st.lists(NAMES, max_size=1),
)


@given(
    st.lists(st.tuples(NAMES, NAMES | st.just(""), st.lists(VARIANTS, min_size=1, max_size=3)), max_size=5)
)
def test_every_reference_names_one_thing_and_fits_an_argument(drafts):
    products = [
        Names(handle, sku, False, sku, *zip(*variants, strict=True)) for handle, sku, variants in drafts
    ]
    meanings = {}
    for number, each in enumerate(assign_references(products)):
        named = [(each.product, None), (each.handle, None)]
        named += [(name, at if len(each.variants) > 1 else None) for at, name in enumerate(each.variants)]
        for name, position in named:
            assert 0 < len(name) <= 255
            assert meanings.setdefault(lookup_key(name), (number, position)) == (number, position)


def test_a_made_up_handle_gives_way_to_a_real_sku(shop):
    shop.publish(
        woo({"name": "Belt", "sku": "B-1"}, {"name": "Strap", "sku": "BELT"}, {"name": "Cap", "sku": "CAP"})
    )
    assert [shop.details(name)["name"] for name in ("belt", "B-1", "belt-11", "cap")] == [
        "Strap",
        "Belt",
        "Belt",
        "Cap",
    ]
