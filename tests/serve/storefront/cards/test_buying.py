"""Prices, the marked size, "Buy" and a card's language, in Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

from counterhand.locales import CODES, language_file
from tests.exports import product, shopify, variant


def publish_coat(hosting, web, *, has_small=True, language="en"):
    variants = [
        {"id": 1, "option1": "S", "sku": "C-S", "price": "80.00", "available": has_small},
        {
            "id": 2,
            "option1": "M",
            "sku": "C-M",
            "price": "95.00",
            "compare_at_price": "120.00",
            "available": True,
        }
        | {"featured_image": {"src": f"{web.url}/Blue.svg"}},
        {"id": 3, "option1": "L", "sku": "C-L", "price": "95.00", "available": False},
    ]
    coat = {"title": "Coat", "handle": "coat", "options": [{"name": "Size"}], "variants": variants}
    settings = {"shop": {"url": "https://shop.example", "language": language}}
    hosting.shop.publish(json.dumps([coat | {"images": [{"src": f"{web.url}/Red.svg"}]}]), settings=settings)


def test_choosing_a_size_shows_its_price_and_buys_it(show, hosting, web, page):
    publish_coat(hosting, web)
    view = show("search_products", query="coat")
    expect(view.locator(".offer")).to_have_text("From $80.00In stock")
    expect(view.locator(".cost")).to_have_text(["$80.00", "$95.00"])
    view.get_by_role("button", name="Buy").click()
    expect(view.get_by_role("status")).to_have_text("Choose a size or option first.")
    view.get_by_role("radio", name="Coat, M").check()
    expect(view.locator(".offer")).to_have_text("$95.00Was $120.00In stock")
    expect(view.get_by_role("img")).to_have_attribute("src", f"{web.url}/Blue.svg")
    view.get_by_role("button", name="Buy").click()
    page.wait_for_function("opened.length")
    assert page.evaluate("opened") == ["https://shop.example/cart/2:1"]


def test_what_sold_out_after_the_card_was_drawn_is_not_bought(show, hosting, web, page):
    publish_coat(hosting, web)
    view = show("get_product_details", sku="C-S")
    publish_coat(hosting, web, has_small=False)
    view.get_by_role("button", name="Buy").click()
    expect(view.get_by_role("status")).to_have_text("This has sold out.")
    expect(view.locator(".offer")).to_have_text("$80.00Sold out")
    expect(view.get_by_role("button", name="Buy")).to_have_count(0)
    expect(view.get_by_role("button", name="Coat, S, sold out")).to_be_visible()
    assert page.evaluate("opened") == []
    expect(show("get_product_details", sku="C-L").get_by_role("button", name="Buy")).to_have_count(0)


def test_a_double_tap_opens_one_checkout(show, hosting, web, page):
    publish_coat(hosting, web)
    view = show("get_product_details", sku="C-S")
    view.get_by_role("button", name="Buy").evaluate("(button) => (button.click(), button.click())")
    expect(view.get_by_role("link", name="Go to checkout")).to_be_visible()
    # A later call is answered after any that the taps made.
    view.get_by_role("button", name="Coat, L, sold out").click()
    expect(view.get_by_role("status")).not_to_contain_text(re.compile("Waiting|checkout"))
    assert page.evaluate("opened") == ["https://shop.example/cart/1:1"]


@pytest.mark.parametrize("declares", [True, False])
def test_sizes_are_in_order_and_a_choice_has_its_own_picture(show, hosting, web, declares):
    hosting.shop.publish(
        shopify(
            product("Coat", name1="Size", value1="XL", price="95", image=f"{web.url}/Red.svg"),
            variant("coat", "S", price="80", variant_image=f"{web.url}/Blue.svg"),
            variant("coat", "M", price="40", quantity=0),
        )
    )
    view = show("search_products", declares=declares, query="coat")
    expect(view.locator(".price")).to_have_text("From $80.00")
    if not declares:
        view.get_by_role("button", name="Show sizes").click()
    expect(view.locator(".label")).to_have_text(["S", "M", "XL"])
    for size, picture in (("S", "Blue"), ("XL", "Red")):
        view.get_by_role("radio", name=f"Coat, {size}").check()
        expect(view.get_by_role("img")).to_have_attribute("src", f"{web.url}/{picture}.svg")


def test_a_real_card_offers_first_what_was_asked_for(show, hosting, real_exports):
    hosting.shop.publish(real_exports / "shopify-products" / "bicycles.csv")
    asked = {"query": "original fixed gear frameset", "limit": 1}
    expect(show("search_products", **asked).locator(".price")).not_to_contain_text("$59")
    view = show("search_products", color="Matte Black", **asked)
    expect(view.locator(".sizes .aside").first).to_have_text("Matte Black")


def test_a_card_speaks_the_shops_language(show, hosting, web):
    publish_coat(hosting, web, language="de")
    view = show("get_product_details", sku="C-M")
    expect(view.locator("html")).to_have_attribute("lang", "de")
    expect(view.get_by_role("button")).to_have_text(["LBenachrichtigen", "Kaufen"])


def test_the_cards_of_real_variants(show, hosting, real_exports, page):
    hosting.shop.publish(real_exports / "shopify-products" / "fashion.csv")
    for tool, given in _calls("21485"):
        view = show(tool, **given)
        expect(view.locator(".price").first).to_have_text("$492.60")
        expect(view.locator('[aria-current="true"] .label')).to_have_text("French 40")
    hosting.shop.publish(real_exports / "shopify-products" / "apparel.csv")
    for tool, given in (*_calls("4216"), ("search_products", {"query": "moss lunch bag", "limit": 1})):
        with page.expect_request(re.compile("(?i)moss")):
            show(tool, **given)


def _calls(sku):
    return ("search_products", {"query": sku, "limit": 1}), ("get_product_details", {"sku": sku})


def shape(words):
    if isinstance(words, dict):
        return {key: shape(value) for key, value in words.items()}
    return list(map(shape, words)) if isinstance(words, list) else sorted(re.findall(r"{\w+}", words))


@pytest.mark.parametrize("language", CODES)
def test_each_language_has_every_word(language):
    english, other = (language_file(code)["cards"] for code in ("en", language))
    assert shape(other) == shape(english)
    assert list(other["statuses"]) == list(english["statuses"])
