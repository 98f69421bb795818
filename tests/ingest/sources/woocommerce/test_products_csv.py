import csv
import re
from datetime import UTC, datetime

import pytest

from tests.driving import snapshot_bytes
from tests.exports import to_csv, woo


def variation(size, **cells):
    return {"type": "variation", "parent": "TEE", "name1": "Size", "value1": size, "price": "20", **cells}


TEE = {"type": "variable", "sku": "TEE", "name": "Tee", "name1": "Size", "value1": "S, M, L", "global1": 1}
SHOP = (
    {
        **TEE,
        "stock": 2,
        "categories": "Clothing, Clothing > Tops",
        "images": "https://a.example/1.jpg, x.jpg",
    },
    variation("S", stock=9, sale="17,5", price="19,9", weight="0.2"),
    variation("M", stock="parent"),
    variation("L", stock="'-7", backorders="notify", in_stock="backorder"),
    variation("XL", in_stock=0, parent="id:11"),
    {
        "name": "Guide",
        "type": "simple, downloadable, virtual",
        "price": 5,
        "file": "PDF",
        "link": "https://x/y",
    },
    {"name": "Draft", "published": "'-1", "price": 5},
)
TEE_VARIANTS = [
    ("S", "17.50", "in_stock"),
    ("M", "20.00", "low_stock"),
    ("L", "20.00", "backorder"),
    ("XL", "20.00", "out_of_stock"),
]


def in_another_script(header):
    """A language that no list of words could know."""
    return re.sub("[a-z]", lambda letter: chr(0x10D0 + ord(letter[0]) - 97), header) + "\u00a0"


def test_variations_get_prices_and_statuses(shop):
    report = shop.publish(woo(*SHOP), settings={"shop": {"url": "https://shop.example"}})
    assert (report.products, report.variants, report.hidden) == (2, 5, {"draft": 1})
    assert shop.variants("TEE") == TEE_VARIANTS
    details = shop.details("tee")
    assert (details["sku"], details["category"]) == ("TEE", "Clothing > Tops")
    assert details["url"] == "https://shop.example/?post_type=product&p=11"


@pytest.mark.parametrize(
    "without", [(), ("gtin",), ("low",), ("gtin", "low"), ("file", "link", "cost", "brand")]
)
def test_headers_in_any_language_give_the_same_catalog(shop, without):
    revision = shop.publish(woo(*SHOP)).revision
    assert shop.publish(woo(*SHOP, without=without, translate=in_another_script)).revision == revision
    assert shop.variants("TEE") == TEE_VARIANTS


def test_a_partly_translated_header_does_not_publish_drafts(shop):
    shop.publish(woo(*SHOP, translate=lambda header: {"Published": "Veröffentlicht"}.get(header, header)))
    assert shop.lacks("draft")


@pytest.mark.parametrize("missing", ["sale", "price", "published", "tags", "description", "sku"])
def test_translated_columns_that_cannot_be_told_apart_are_refused(shop, missing):
    message = shop.refusal(woo(*SHOP, without=[missing], translate=in_another_script))
    assert "columns cannot be told apart" in message


def test_a_lone_translated_stock_column_is_named_for_checking(shop):
    shop.publish(woo(*SHOP, without=["stock"], translate=in_another_script))
    assert f'"{in_another_script("Low stock amount").strip()}" is read as the stock' in shop.warnings


def test_a_translated_brand_is_not_mistaken_for_the_cost_beside_it(shop):
    shop.publish(
        woo({"name": "Mug", "price": 9, "cost": "3.21", "brand": "Kelvane"}, translate=in_another_script)
    )
    assert shop.details("mug")["brand"] is None
    assert 'rename it "Brands"' in shop.warnings


def test_english_headers_may_be_a_selection(shop):
    shop.publish("Name,Regular price,Stock\nMug,9,0\n")
    assert shop.variants("mug") == [("Mug", "9.00", "out_of_stock")]
    assert "Every product is published" in shop.warnings


@pytest.mark.parametrize(("published", "reason"), [(0, "private"), (-1, "draft"), (2, "pending review")])
def test_an_unpublished_parent_hides_its_variations(shop, published, reason):
    report = shop.publish(woo({**TEE, "published": published}, variation("S", sku="TEE-S"), {"name": "Mug"}))
    assert report.hidden == {reason: 1}
    assert shop.lacks("TEE-S")


def test_a_sale_holds_between_its_dates_in_the_shops_time_zone(shop):
    mug = {"name": "Mug", "price": 10, "sale": 8, "starts": "2026-07-01 0:00:00", "ends": "2026-07-02"}
    shop.publish(woo(mug), settings={"shop": {"timezone": "Europe/Paris"}})
    for moment, price in [
        ((6, 30, 21), "10.00"),
        ((6, 30, 22), "8.00"),
        ((7, 2, 21), "8.00"),
        ((7, 2, 22), "10.00"),
    ]:
        shop.now = datetime(2026, *moment, tzinfo=UTC)
        assert shop.variants("mug")[0][1] == price
        assert shop.found("mug", max_price=9) == (["Mug"] if price == "8.00" else [])
        assert shop.found("mug", min_price=9) == (["Mug"] if price == "10.00" else [])


def test_a_sale_above_the_regular_price_is_no_sale(shop):
    shop.publish(woo({"name": "Mug", "price": 10, "sale": 12}))
    assert shop.variants("mug")[0][1] == "10.00"


def test_a_blank_attribute_means_any_of_the_parents_values(shop):
    shop.publish(woo(TEE, variation("", name2="Color", value2="Red\\, dark")))
    assert shop.availability("TEE", "medium")["variants"][0]["title"] == "Any Size / Red, dark"
    assert "Size: S, M, L" in shop.storefront.error("check_product_availability", sku="TEE", size="XL")


def test_hidden_products_stay_out_of_search_only(shop):
    shop.publish(
        woo({"name": "Staff Mug", "sku": "MUG-9", "price": 1, "visibility": "hidden"}, {"name": "Mug"})
    )
    assert shop.found("mug") == ["Mug"]
    assert shop.found("MUG-9") == []
    assert shop.details("MUG-9")["name"] == "Staff Mug"


def test_an_external_product_links_to_where_it_is_sold(shop):
    shop.publish(woo({"name": "Flag", "type": "external", "price": 11, "url": "https://else.example/flag"}))
    assert shop.details("flag")["url"] == "https://else.example/flag"


def test_a_group_shows_its_published_members(shop):
    report = shop.publish(
        woo(
            {"name": "Set", "type": "grouped", "grouped": "MUG, id:13, id:14"},
            {"name": "Mug", "sku": "MUG", "price": 9},
            {"name": "Cup", "price": 4, "in_stock": 0},
            {"name": "Secret", "price": 1, "published": 0},
        )
    )
    assert (report.products, report.variants) == (3, 2)
    assert shop.variants("set") == [("Mug", "9.00", "in_stock"), ("Cup", "4.00", "out_of_stock")]
    assert shop.details("MUG")["name"] == "Mug"


def test_variations_that_belong_nowhere_are_reported(shop):
    shop.publish(woo({**TEE, "price": 30}, variation("S", parent=""), variation("M", parent="GONE")))
    assert "Row 3: left out, because the variation's Parent is blank." in shop.warnings
    assert """Row 4: left out, because the variation's Parent is not in the file ("GONE")""" in shop.warnings
    assert shop.variants("TEE") == [("Tee", "30.00", "in_stock")]


def test_a_product_whose_variations_are_all_off_cannot_be_bought(shop):
    shop.publish(woo(TEE, variation("S", published=0)))
    assert shop.availability("TEE")["status"] == "out_of_stock"


def test_descriptions_lose_escapes_and_shortcodes(shop):
    shop.publish(
        woo(
            {
                "name": "Mug",
                "short": "Tall.",
                "description": '[video src="a"][/video][b]Holds[/b] [lots]\\nof tea',
            }
        )
    )
    assert shop.details("mug")["description"] == "Tall.\nHolds [lots]\nof tea"


def test_nothing_internal_is_kept(shop):
    secrets = {
        "note": "note-secret",
        "meta": "meta-secret",
        "link": "https://x/paid-secret",
        "value1": "Shelf-secret",
    }
    shop.publish(
        woo(
            {
                "name": "Mug",
                "price": 9,
                "cost": "3.21",
                "stock": 481516234,
                "name1": "Bin",
                "shown1": 0,
                **secrets,
            }
        )
    )
    assert not re.search(rb"secret|3\.21|481516234", snapshot_bytes(shop.home))


def test_a_shifted_row_is_reported(shop):
    shop.publish(woo({"name": "Mug", "price": 9}, {"name": "Cup", "price": 4}).replace("Mug", "Mug,1"))
    assert shop.lacks("mug")
    assert "Row 2: left out, because the cells do not line up" in shop.warnings


def test_a_parent_that_shares_its_sku_is_found_by_its_type_and_name(shop):
    namesakes = [{"name": "Mug", "sku": "TEE", "price": 1}, TEE, {**TEE, "name": "Polo"}]
    shop.publish(
        woo(*namesakes, variation("S", name="Tee - S"), variation("M", name="Polo - M"), variation("L"))
    )
    assert [shop.variants(name)[0][0] for name in ("mug", "tee-12", "polo")] == ["Mug", "S", "M"]
    assert (
        "Row 7: left out, because the variation's Parent is a SKU that several products have" in shop.warnings
    )


def test_a_file_that_lacks_what_would_make_it_right_is_refused(shop):
    assert "no Parent column" in shop.refusal(woo(*SHOP, without=["parent"]))
    assert "drafts cannot be told apart" in shop.refusal("name,status,regular_price\nMug,draft,9\n")


def test_a_totals_row_does_not_unsettle_translated_columns(shop):
    revision = shop.publish(woo(*SHOP)).revision
    assert (
        shop.publish(woo(*SHOP, translate=in_another_script) + "Total," + ",77" * 51 + "\n").revision
        == revision
    )


def test_stock_under_the_shops_threshold_is_out_of_stock(shop):
    shop.publish(woo({"name": "Mug", "price": 9, "stock": 2, "in_stock": 0, "categories": "Uncategorized"}))
    assert shop.availability("mug")["status"] == "out_of_stock"
    assert shop.details("mug")["category"] is None


def test_an_unquoted_thousands_comma_does_not_make_a_cheap_product(shop):
    shop.publish(woo({"name": "Sofa", "price": "1290.00"}, {"name": "Cup"}).replace("1290", "1,290"))
    assert shop.lacks("sofa")
    assert '"1,290.00" is split over two cells' in shop.warnings


def test_a_product_whose_variations_cannot_be_read_has_no_known_status(shop):
    shop.publish(woo(TEE, variation("S", price="?", in_stock=0)))
    assert shop.availability("TEE")["status"] == "unknown"


@pytest.mark.parametrize("translate", [str, in_another_script])
def test_commas_inside_a_semicolon_file_are_not_taken_for_its_separator(shop, translate):
    rows = (
        {"name": "Mug", "tags": "a, b, c, d, e"},
        {"name": "Guide", "type": "simple, downloadable, virtual"},
    )
    clean = woo(*rows, without=["id"], translate=translate)
    revision = shop.publish(clean).revision
    assert shop.publish(to_csv(csv.reader(clean.splitlines()), delimiter=";")).revision == revision
