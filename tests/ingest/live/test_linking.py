import json
import shutil
import stat
from pathlib import Path

import pytest

from counterhand.cli.upgrading import upgrade_if_needed
from counterhand.core.errors import CounterhandError
from counterhand.ingest.pipeline.live.credentials import with_address
from counterhand.ingest.pipeline.live.linking import link_shop
from counterhand.owner.sync.rounds import run_round
from counterhand.settings.loading import Settings, load_settings
from tests.driving import home_bytes, run
from tests.ingest.live import shopify_stand_in, woocommerce_stand_in
from tests.ingest.live.made_up_shop import MUG, Order, made_orders
from tests.ingest.live.test_shopify import days_ago

TYPED = f"{shopify_stand_in.CLIENT_ID}\n{shopify_stand_in.SECRET}\n"
WOOCOMMERCE_SECRETS = {"key": woocommerce_stand_in.KEY, "secret": woocommerce_stand_in.SECRET}


def test_link_says_what_is_missing_and_writes_what_sync_needs(shopify, books):
    shopify.api.scopes.remove("read_all_orders")
    shopify.api.has_limit = False
    run("init", "--name", "My own name")
    done = run("link", "shopify", shopify.web.url, input=TYPED)
    assert "Dev Dashboard" in done.stderr
    assert "products and orders can be read" in done.stdout
    assert "last 60 days" in " ".join(done.stdout.split())
    assert "SECRET" not in done.stdout + done.stderr + (shopify.home / "counterhand.toml").read_text()
    assert stat.S_IMODE((shopify.home / "credentials.toml").stat().st_mode) == 0o600
    settings = load_settings(shopify.home)
    assert (settings.shop.name, settings.shop.currency, settings.shop.timezone) == (
        "My own name",
        "USD",
        "America/Denver",
    )
    assert not settings.shopify.client_secret, "Servers load the settings, and must not get the secret."
    steps = run_round(shopify.home, settings, sleep=shopify.api.sleep).steps
    assert [step.state for step in steps[:2]] == ["published", "published"]
    # Again, it asks nothing. For another address, it does not use the stored secret.
    assert json.loads(run("link", "shopify", "--json", input="").stdout)["readable"] == ["products", "orders"]
    assert "no answer came" in run("link", "shopify", f"{shopify.web.url}/other", input="").stderr


def test_wrong_credentials_write_nothing_and_are_not_shown(linked):
    secrets = {
        name: "SECRET-wrong" for name in linked.api.settings[linked.platform] if name not in ("shop", "url")
    }
    with pytest.raises(CounterhandError, match="does not accept the") as raised:
        link_shop(linked.home, linked.platform, linked.web.url, secrets, linked.api.sleep)
    assert "SECRET" not in str(raised.value)
    assert not linked.home.exists()


def test_only_what_can_be_read_becomes_a_source_and_its_old_options_go(shopify):
    shopify.api.scopes.remove("read_orders")
    shopify.home.mkdir()
    (shopify.home / "counterhand.toml").write_text('[sources]\ninventory = ["stock.csv"]\norders = "o.csv"\n')
    secrets = {"token": shopify_stand_in.LASTING_TOKEN}
    report = link_shop(shopify.home, "shopify", shopify.web.url, secrets, shopify.api.sleep)
    assert (report.readable, "read_orders" in report.warnings[0]) == (["products"], True)
    sources = load_settings(shopify.home).sources
    assert (sources.products.get_secret_value(), sources.orders.get_secret_value(), sources.inventory) == (
        "shopify",
        "o.csv",
        (),
    )


def test_a_credentials_file_that_others_can_read_is_not_used(woocommerce):
    link_shop(
        woocommerce.home,
        "woocommerce",
        f"{woocommerce.web.url}/wp-admin/",
        WOOCOMMERCE_SECRETS,
        lambda _: None,
    )
    (woocommerce.home / "credentials.toml").chmod(0o644)
    assert "chmod 600" in run_round(woocommerce.home, load_settings(woocommerce.home)).steps[0].message


@pytest.mark.parametrize(
    ("platform", "written", "address"),
    [
        ("shopify", "Kelvane", "https://kelvane.myshopify.com"),
        ("shopify", "https://kelvane.myshopify.com/admin/orders", "https://kelvane.myshopify.com"),
        ("shopify", "https://admin.shopify.com/store/kelvane/products", "https://kelvane.myshopify.com"),
        ("shopify", "kelvane.example", None),
        ("shopify", "kelvane.myshopify.com.elsewhere.example", None),
        ("shopify", "http://localhost:SECRET@elsewhere.example", None),
        ("woocommerce", "shop.example/store/wp-admin/admin.php?page=wc", "https://shop.example/store"),
        ("woocommerce", "http://shop.example", None),
        ("woocommerce", "https://key:SECRET@shop.example", None),
    ],
)
def test_secrets_go_only_to_the_shop_and_only_over_https(platform, written, address):
    section = Settings().live_shop(platform)
    if address:
        assert with_address(section, platform, written).address == address
    else:
        with pytest.raises(CounterhandError, match="cannot be that"):
            with_address(section, platform, written)


def test_a_live_shop_never_drops_the_orders_of_an_earlier_release(woocommerce, books):
    shutil.copytree(Path(__file__).parents[2] / "stored/v1/home/snapshots", woocommerce.home / "snapshots")
    upgrade_if_needed(woocommerce.home)
    assert books.summary()["orders_count"] == 40
    woocommerce.open(made_orders(3))
    woocommerce.published(force=True)
    assert books.summary()["orders_count"] == 43


def test_unlinking_removes_the_secrets_and_linking_again_loses_no_order(shopify, books):
    api = shopify.open(
        [Order(n, days_ago(days), [(MUG, MUG.variants[0], 2)], buyer=1) for n, days in enumerate((300, 5), 1)]
    )

    def link_and_sync():
        link_shop(
            shopify.home, "shopify", shopify.web.url, {"token": shopify_stand_in.LASTING_TOKEN}, api.sleep
        )
        run_round(shopify.home, load_settings(shopify.home), sleep=api.sleep, force=True)

    link_and_sync()
    assert "Unlinked" in run("unlink", "shopify").stdout
    assert shopify_stand_in.LASTING_TOKEN.encode() not in home_bytes(shopify.home)
    assert not load_settings(shopify.home).sources.are_named
    assert not list(shopify.home.glob("sync/*.sqlite"))
    assert "No Shopify shop is linked" in run("unlink", "shopify").stderr
    api.scopes.remove("read_all_orders")
    link_and_sync()
    assert books.totals()["orders"] == 2
