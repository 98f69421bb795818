"""The cards in Chromium, through the official host bridge, against the real server."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from counterhand.owner.demo.pictures import serving_pictures
from counterhand.owner.demo.products import write_export
from tests.exports import product, shopify, variant
from tests.web import Web


@pytest.fixture
def pictures():
    with serving_pictures() as address:
        yield address


def test_the_demo_shop_in_light_and_dark(show, hosting, pictures, page, tmp_path):
    """With SCREENSHOTS set to a folder, it leaves there the pictures that the README shows."""
    write_export(export := tmp_path / "demo.csv", pictures=pictures)
    hosting.shop.publish(export, settings={"shop": hosting.settings["shop"]})
    folder, inks = Path(os.environ.get("SCREENSHOTS") or tmp_path), []
    for theme in ("light", "dark"):
        view = show("search_products", theme, query="running jacket", limit=3)
        aurora = view.locator("article").first
        expect(view.locator("article")).to_have_count(3)
        expect(aurora).to_contain_text("Aurora Running Jacket$129.00In stock")
        expect(aurora.get_by_role("listitem")).to_have_text(["SFew left", "MNotify me", "LIn stock"])
        expect(aurora.get_by_role("img")).to_have_js_property("naturalWidth", 200)
        inks.append(aurora.evaluate("card => getComputedStyle(card).backgroundColor"))
        page.locator("iframe").screenshot(path=folder / f"cards-{theme}.png")
    assert inks == ["rgb(255, 255, 255)", "rgb(31, 32, 35)"]
    assert show.meta["csp"] == {"resourceDomains": [pictures]}
    page.evaluate("bridge.setHostContext({theme: 'light'})")
    expect(aurora).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(show("find_similar_products", sku="JACKET-AURORA", limit=2).locator("article")).to_have_count(2)
    for width in (760, 320):
        page.set_viewport_size({"width": width, "height": 700})
        view = show("get_product_details", sku="JACKET-AURORA")
        expect(view.locator("article")).to_contain_text("A featherweight shell")
        assert view.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth")
        page.locator("iframe").screenshot(path=folder / f"details-{width}.png")


def test_notify_me_by_keyboard_stores_only_what_the_shopper_confirms(show, hosting, page):
    view = show("get_product_details", sku="jacket")
    page.evaluate("agrees = false")
    page.keyboard.press("Tab")
    expect(view.get_by_role("radio", name="Jacket, S")).to_be_focused()
    page.keyboard.press("Tab")
    expect(view.get_by_role("button", name="Notify me: Jacket, M, sold out")).to_be_focused()
    page.keyboard.press("Enter")
    expect(view.get_by_role("status")).to_have_text(
        "No alert was set. You did not confirm. Press again if you change your mind."
    )
    assert hosting.shop.statuses() == []
    page.evaluate("agrees = true")
    page.keyboard.press("Space")
    expect(view.get_by_role("button", name="Alert set")).to_be_disabled()
    assert hosting.shop.statuses() == ["active"]
    assert ["Jacket (M)" in q for q in page.evaluate("questions")] == [True] * 2
    view.get_by_role("link", name="View in shop").press("Enter")
    page.wait_for_function("opened.length")
    assert page.evaluate("opened") == ["https://shop.example/products/jacket"]


def test_a_host_that_does_not_declare_cards_can_still_draw_them(show):
    view = show("search_products", declares=False, query="jacket", limit=1)
    view.get_by_role("button", name="Show sizes").click()
    expect(view.get_by_role("listitem")).to_have_text(
        ["S$90.00In stock", "MNotify me", "L$95.00On backorder"]
    )
    expect(show("search_products", query="piano").locator("main")).to_have_text("No products found.")
    expect(show("get_product_details", sku="x").locator("main")).to_contain_text("does not list that product")


def test_product_text_stays_text_and_only_the_catalogs_pictures_load(show, hosting, web, page):
    markup = "<img src=x onerror=alert(1)><b>"
    escaped = markup.replace("<", "&lt;")
    rows = [
        product("Odd", vendor=escaped, body=escaped, name1="Size", value1=escaped, image=f"{web.url}/a.svg")
    ]
    hosting.shop.publish(shopify(rows[0] | {"title": f"Odd {escaped}"}, variant("odd", "M")))
    view = show("get_product_details", sku="odd")
    expect(view.get_by_role("heading")).to_have_text(f"Odd {markup}")
    assert view.locator("img").count() == 1
    assert view.locator("b").count() == 0
    with Web() as other:
        forged = {
            "name": "Forged",
            "status": "in_stock",
            "url": "javascript:alert(1)",
            "image_url": other.url,
        }
        page.evaluate(
            "hit => bridge.sendToolResult({content: [], structuredContent: {results: [hit]}})", forged
        )
        expect(view.locator(".blank")).to_have_text("F")
        assert view.get_by_role("link").count() == 0
        assert other.asked == []


def test_a_card_tells_of_all_variants_and_of_an_alert_that_cannot_be_sent(show, hosting):
    sizes = [variant("rope", n, quantity=0) for n in range(2, 102)]
    first = product("Rope", name1="Size", value1=1, quantity=0)
    hosting.shop.publish(shopify(first, *sizes, variant("rope", 500, price="3.50")))
    view = show("get_product_details", claims={"email_verified": False}, sku="rope")
    expect(view.locator(".offer")).to_have_text("$3.50In stock")
    view.get_by_role("button").first.click()
    expect(view.get_by_role("status")).to_contain_text("no way to email you")
