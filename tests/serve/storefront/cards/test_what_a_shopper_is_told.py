from operator import methodcaller

from playwright.sync_api import expect

from tests.exports import product, shopify, variant
from tests.shoppers.driving import CREATE

NOTIFY = "Notify me: Jacket, M, sold out"


def on_alert_request(page, handle):
    page.route(
        "**/mcp",
        lambda route: handle(route) if CREATE in (route.request.post_data or "") else route.fallback(),
    )


def colours(count):
    sized = {"name1": "Colour", "name2": "Size", "value2": "S", "quantity": 0}
    others = [
        variant("tee", f"Shade {n}", value2=size, quantity=0)
        for n in range(count)
        for size in "SM"
        if (n, size) != (0, "S")
    ]
    return shopify(product("Tee", value1="Shade 0", **sized), *others)


def test_a_lost_reply_is_not_taken_for_no_alert(show, page):
    view = show("get_product_details", sku="jacket")

    def lose_the_reply(route):
        show.server.create(show.server.token(), {"sku": "J-M"})
        route.abort()

    on_alert_request(page, lose_the_reply)
    view.get_by_role("button", name=NOTIFY).click()
    expect(view.get_by_role("button", name="Alert set")).to_be_disabled()
    expect(view.get_by_role("status")).to_contain_text("You will get one email")


def test_a_redrawn_card_shows_the_alert_that_is_set(show):
    show.server.create(show.server.token(), {"sku": "J-M"})
    expect(show("get_product_details", sku="jacket").locator("button.size")).to_have_text("MAlert set")
    other = show("get_product_details", claims={"sub": "bob"}, sku="jacket")
    expect(other.locator("button.size")).to_have_text("MNotify me")


def test_a_transports_error_is_put_in_plain_words(show, page):
    view, headers = show("get_product_details", sku="jacket"), {"Access-Control-Allow-Origin": "*"}
    for status, body, words in (
        (401, '{"error": "invalid_token"}', "Sign in to this shop"),
        (429, '{"error": "rate_limited"}', "Press again in a minute"),
        (502, "Bad Gateway", "did not answer. Please press again"),
    ):
        on_alert_request(page, methodcaller("fulfill", status=status, headers=headers, body=body))
        view.get_by_role("button", name=NOTIFY).click()
        expect(view.get_by_role("status")).to_contain_text(words)
        expect(view.get_by_role("button", name=NOTIFY)).to_be_enabled()


def test_what_is_back_in_stock_is_said_to_be(show, hosting):
    view = show("get_product_details", sku="jacket")
    hosting.shop.stock(medium=5)
    view.get_by_role("button", name=NOTIFY).click()
    expect(view.get_by_role("status")).to_have_text(
        "No alert was set. This can be ordered now. View it in the shop."
    )


def test_check_your_email_only_once_it_is_sent(show, hosting, page):
    page.evaluate("elicits = false")
    hosting.shop.mail.replies = {"ann@example.com": "421 4.3.2 Service not available"}
    view = show("get_product_details", sku="jacket")
    view.get_by_role("button", name=NOTIFY).click()
    expect(view.get_by_role("status")).to_contain_text("cannot send its email just now")
    expect(view.locator("button.size")).to_have_text("MNot confirmed")
    hosting.shop.mail.replies = {}
    view = show("get_product_details", sku="cap1")
    view.get_by_role("button").click()
    expect(view.get_by_role("button")).to_have_text("Check your email")
    assert hosting.shop.mail.recipients == ["ann@example.com"]


def test_the_message_stands_beside_the_button(show, hosting):
    hosting.shop.publish(colours(30))
    view = show("get_product_details", sku="tee")
    (pressed := view.get_by_role("button").first).click()
    expect(view.get_by_role("status")).to_contain_text("You will get one email")
    assert 0 < view.get_by_role("status").bounding_box()["y"] - pressed.bounding_box()["y"] < 50


def test_show_more_moves_on_to_the_first_new_row(show, hosting, page):
    hosting.shop.publish(colours(6))
    view = show("search_products", query="tee")
    view.get_by_role("button", name="Show more").press("Enter")
    page.keyboard.press("Tab")
    expect(view.get_by_role("button", name="Tee, Shade 3, S,")).to_be_focused()


def test_a_correction_comes_first_and_a_name_once(show, hosting):
    hosting.shop.publish(shopify(product("Oatmeal Soap", value1="Oatmeal Soap", quantity=0)))
    view = show("search_products", query="oatmael soap", colour="blue")
    expect(view.locator("main > *")).to_have_count(2)
    expect(view.locator("main > *").first).to_have_text("Showing results for “oatmeal soap”")
    expect(view.get_by_role("button")).to_have_accessible_name("Notify me: Oatmeal Soap, sold out")
