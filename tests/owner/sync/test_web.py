import gzip
import itertools
import time
from datetime import timedelta

import pytest

from counterhand.ingest.pipeline import downloads
from tests.driving import run
from tests.exports import rss
from tests.owner.sync.shops import HOODIE, shopify_product, shopify_shop, woo_product, woo_shop
from tests.web import Web

FEED = rss({"id": "SKI", "title": "Ski", "price": "10 USD", "availability": "in_stock"})
STORE_API = "/wp-json/wc/store/v1/products"
DATE = "Mon, 01 Jun 2026 10:00:00 GMT"


def test_shopify_is_read_page_by_page_and_then_only_asked_what_changed(syncing, shop, web, monkeypatch):
    web.answer = shopify_shop(products := [shopify_product(number) for number in range(1, 261)])
    assert "Imported 260 products" in syncing.step(products=f"{web.url}/products.json").message
    assert [asked.query for asked in web.asked] == [{"limit": ["250"], "page": [n]} for n in "123"]
    assert syncing.waits == [0, 0.5, 0.5]
    assert shop.details("S260")["url"] == f"{web.url}/products/mug-260"
    first = syncing.manifest()
    monkeypatch.setattr(downloads, "utc_now", lambda: first.data_as_of + timedelta(days=2))
    assert syncing.step().state == "unchanged"
    assert all(asked.headers["If-None-Match"] for asked in web.asked[3:])
    assert syncing.manifest() == first.model_copy(update={"data_as_of": downloads.utc_now()})
    products[-1] = shopify_product(260, "12.50")
    assert syncing.step().state == "published"
    assert shop.variants("S260")[0][1] == "12.50"
    assert shop.variants("S1")[0][1] == "10.00"


def test_woocommerce_gives_products_with_their_variations(syncing, shop, web):
    others = [woo_product(number, f"Cap {number}") for number in range(10, 115)]
    web.answer, syncing.settings["shop"] = woo_shop([*HOODIE, *others], hidden=[10]), {}
    assert "Imported 106 products" in syncing.step(products=web.url + STORE_API).message
    assert (shop.details("HOOD")["name"], shop.details("HOOD")["currency"]) == ("Hoodie – Zip", "EUR")
    assert shop.variants("HOOD") == [
        ("Small", "42.00", "low_stock"),
        ("Medium", "45.50", "backorder"),
        ("Large", "18.00", "out_of_stock"),
    ]
    assert len(web.asked) == 4
    assert shop.search("cap")["matched_count"] == 104
    assert shop.details("cap-10")["name"] == "Cap 10"
    link = shop.storefront.call("get_checkout_link", items=[{"sku": "H-M"}, {"sku": "cap-10"}])
    assert link["url"] == "https://shop.example/checkout-link/?products=3:1,10:1"


def test_a_list_that_shrinks_while_it_is_read_is_not_published(syncing, web):
    items = [woo_product(number, f"Cap {number}") for number in range(1, 151)]
    web.answer = lambda asked: woo_shop(items[len(web.asked) :])(asked)
    assert "lost a product" in syncing.step(products=web.url + STORE_API).message
    assert syncing.manifest() is None


def test_woocommerces_last_allowed_request_is_followed_by_a_wait(syncing, web):
    web.answer = woo_shop(
        HOODIE, headers={"RateLimit-Remaining": 0, "RateLimit-Reset": int(time.time()) + 100}
    )
    syncing.step(products=web.url + STORE_API)
    assert [60 < wait <= 100 for wait in syncing.waits] == [False, True, True]


def test_a_feed_is_asked_for_by_its_date_and_followed_through_a_redirect(syncing, web):
    def answer(asked):
        if asked.path == "/feed":
            return 301, {"Location": "/moved"}, b""
        return (
            (304, {}, b"")
            if asked.headers["If-Modified-Since"] == DATE
            else (200, {"Last-Modified": DATE}, FEED)
        )

    web.answer = answer
    assert [syncing.step(products=f"{web.url}/feed").state for _ in range(2)] == ["published", "unchanged"]
    assert web.asked[-1].headers["If-Modified-Since"] == DATE
    assert syncing.round().warnings == []


def test_a_busy_shop_is_waited_for_as_long_as_it_asks(syncing, web):
    answers = iter(
        [(429, {"Retry-After": "7.0"}, b""), (503, {}, b""), FEED, (429, {"Retry-After": 3600}, b"")]
    )
    web.answer = lambda _: next(answers)
    assert syncing.step(products=f"{web.url}/feed").state == "published"
    assert syncing.waits == [0, 7, 4]
    assert ["left alone for 60 min" in syncing.step().message for _ in range(2)] == [True, True]
    assert len(web.asked) == 4


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, {}, b""), "answered 401"),
        ((500, {}, b""), "answered 500, 4 times in a row"),
        ((302, {"Location": "/again"}, b""), "redirects more than 5"),
        ((200, {"Content-Length": len(FEED)}, FEED[:-9]), "could not be read"),
        (b"<!DOCTYPE html><title>Opening soon</title>", "a web page, not a feed"),
        (b"", "gave nothing"),
        (itertools.repeat(bytes(65536)), "sync.max_megabytes"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(10**7))), "sync.max_megabytes"),
    ],
    ids=itertools.count(),
)
def test_a_bad_answer_is_named_without_the_feeds_secret_and_changes_nothing(syncing, web, answer, cause):
    web.answer, syncing.settings["sync"] = lambda _: FEED, {"max_megabytes": 1}
    syncing.step(products=f"{web.url}/feed?token=canary")
    served, web.answer = syncing.manifest(), lambda _: answer
    step = syncing.step()
    assert step.state == "failed", step
    assert cause in step.message
    assert "canary" not in step.message
    assert syncing.manifest() == served


@pytest.mark.parametrize(
    ("limit", "pause", "cause"),
    [({"timeout_seconds": 0.05}, 1, "was silent"), ({"max_minutes": 0.003}, 0.02, "longer")],
)
def test_a_slow_answer_is_given_up_on(syncing, web, limit, pause, cause):
    web.answer = lambda _: (time.sleep(pause) or b" " for _ in range(200))
    syncing.settings["sync"] = limit
    assert cause in syncing.step(products=f"{web.url}/feed").message


def test_import_takes_an_address_too(shop, web):
    web.answer = lambda _: FEED
    assert run("import", "products", f"{web.url}/feed").returncode == 0
    assert shop.found("ski") == ["Ski"]


def test_the_crawler_signature_goes_to_the_shop_and_not_where_it_redirects(syncing, web):
    syncing.settings["sources"] |= {"signature": "sig1=:canary:", "signature_input": 'sig1=("@authority")'}
    with Web() as other:
        other.answer = shopify_shop([shopify_product(1)])
        web.answer = lambda asked: (302, {"Location": f"{other.url}{asked.path}?limit=250&page=1"}, b"")
        assert syncing.step(products=f"{web.url}/products.json").state == "published"
    sent = web.asked[0].headers
    assert (sent["Signature"], sent["Signature-Input"]) == ("sig1=:canary:", 'sig1=("@authority")')
    assert sent["Signature-Agent"] == '"https://shopify.com"'
    assert not any("Signature" in asked.headers for asked in other.asked)
