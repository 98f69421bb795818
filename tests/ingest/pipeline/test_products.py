import os

from tests.driving import snapshot_bytes
from tests.exports import product, shopify


def test_the_revision_depends_only_on_what_is_published(shop):
    revision = shop.publish(shopify(product("Mug", quantity=8, cost="3"))).revision
    unseen_changes = shopify(product("Mug", quantity=900, cost="4"), product("Draft", status="draft"))
    assert shop.publish(unseen_changes).revision == revision
    for change in ({"quantity": 1}, {"price": "21"}, {"body": "Tall"}):
        assert shop.publish(shopify(product("Mug", **change))).revision != revision
    assert shop.publish(shopify(product("Mug")), currency="EUR").revision != revision


def test_no_secret_is_in_the_snapshot_even_one_that_was_published_before(shop):
    shop.publish(shopify(product("Mug"), product("Zeppelin")))
    assert b"Zeppelin" in snapshot_bytes(shop.home)
    shop.publish(
        shopify(product("Mug", cost="13.57", quantity=864219753), product("Zeppelin", status="archived"))
    )
    stored = snapshot_bytes(shop.home).lower()
    assert [secret for secret in (b"13.57", b"864219753", b"zeppelin") if secret in stored] == []


def test_data_is_as_old_as_its_file(shop):
    path = shop.file(shopify(product("Mug")))
    os.utime(path, (1_700_000_000, 1_700_000_000))
    shop.publish(path)
    details = shop.details("mug")
    assert details["data_as_of"] == "2023-11-14T22:13:20Z"
    assert details["snapshot_at"] > details["data_as_of"]


def test_outsiders_text_is_cleaned(shop):
    mug = product("Mug", vendor="A\u202eB\x07", body="Hot\U000e0041\u200b tea", image="javascript:alert(1)")
    shop.publish(shopify(mug))
    details = shop.details("mug")
    assert (details["brand"], details["description"], details["image_url"]) == ("AB", "Hot tea", None)


def test_progress_runs_through_each_stage_to_its_end(shop):
    last = {}
    shop.publish(
        shopify(product("Mug"), product("Cup")), progress=lambda stage, *counts: last.update({stage: counts})
    )
    assert list(last) == ["Reading", "Checking", "Indexing"]
    assert all(done == total for done, total in last.values())
