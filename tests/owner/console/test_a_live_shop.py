"""Connecting a shop, syncing it by the clock, and disconnecting it."""

import time

import pytest

from counterhand.settings.loading import load_settings
from tests.driving import home_bytes
from tests.ingest.live.made_up_shop import PRODUCTS, made_orders
from tests.ingest.live.woocommerce_stand_in import KEY, SECRET, WooCommerceStandIn
from tests.shoppers.driving import catalog


@pytest.fixture
def api(web):
    return WooCommerceStandIn(web, PRODUCTS, made_orders(12))


def connected(owner, address, secret=SECRET):
    owner.go("/setup")
    owner.page.locator("details", has=owner.page.locator("[value=woocommerce] ~ .fields")).evaluate(
        "details => details.open = true"
    )
    owner.form("Connect WooCommerce", address=address, key=KEY, secret=secret)
    owner.click("Connect WooCommerce")
    return owner.finish()


def test_it_is_connected_and_disconnected_and_its_secrets_are_never_shown(console, web, api, shop):
    owner = console()
    assert "That did not work" in connected(owner, web.url, "cs_wrong")
    owner.click("Back to Set up")
    assert owner.form("Connect WooCommerce").locator("[name=address]").input_value() == web.url
    assert "Read 12 orders" in connected(owner, web.url)
    for path in ("/job", "/setup", "/settings", "/health"):
        assert SECRET not in owner.go(path).text()
    assert [row[:2] for row in owner.rows("Your data")] == [["Products", "Fresh"], ["Orders", "Fresh"]]

    # Times are kept to the second, and this import must be later than the round.
    time.sleep(1)
    owner.drop(shop.file(catalog()))
    assert "a later sync replaces these" in owner.text
    owner.run_import()
    owner.click("Remove them and import")
    owner.finish()
    owner.menu("Health")
    assert owner.rows("Your data")[0][3].startswith("Changed by hand on ")

    owner.menu("Set up")
    assert "Your shop is disconnected" in owner.confirm("Disconnect WooCommerce")
    assert not load_settings(shop.home).sources.are_named
    assert SECRET.encode() not in home_bytes(shop.home)
    owner.menu("Orders")
    assert "12 in all" in owner.text


def test_it_syncs_by_the_clock_and_home_tells_of_a_failure(console, web, api):
    owner = console(COUNTERHAND_SYNC__CONSOLE_MINUTES="0.02")
    connected(owner, web.url)

    def comes_to_show(path, text):
        for _ in range(300):
            owner.go(path)
            if text in owner.text:
                return True
            time.sleep(0.2)
        return False

    api.touch(api.orders[0], status="on-hold")
    assert comes_to_show("/orders?status=new", "1 in all")
    api.before = lambda *_: (401, {}, {"code": "woocommerce_rest_cannot_view"})
    assert comes_to_show("/home", "Your orders were not synced.")
    # The owner's own job does not wait for a round.
    owner.menu("Health")
    owner.click("Take a backup")
    assert "Products are not in it" in owner.finish()
