import pytest

from counterhand.owner.sync.rounds import run_round
from counterhand.settings.loading import Settings
from tests.ingest.live.made_up_shop import PRODUCTS, made_orders
from tests.ingest.live.shopify_stand_in import ShopifyStandIn
from tests.ingest.live.woocommerce_stand_in import WooCommerceStandIn

STAND_INS = {"shopify": ShopifyStandIn, "woocommerce": WooCommerceStandIn}


class Linked:
    """A home whose sources are a stand-in. Waits are passed on to that, and none is sat out."""

    def __init__(self, platform, web, home):
        self.platform, self.web, self.home = platform, web, home
        self.open(made_orders(12))

    def open(self, orders, products=PRODUCTS):
        self.api = STAND_INS[self.platform](self.web, products, orders)
        return self.api

    @property
    def settings(self):
        return Settings(**self.api.settings, sources={"products": self.platform, "orders": self.platform})

    def round(self, *, force=False):
        self.web.asked.clear()
        self.api.sleep(300)
        self.products, self.orders, _ = run_round(
            self.home, self.settings, force=force, sleep=self.api.sleep
        ).steps
        assert "SECRET" not in repr((self.products, self.orders))
        return self.products.state, self.orders.state

    def published(self, **options):
        assert {"published", "unchanged"}.issuperset(self.round(**options)), (self.products, self.orders)


@pytest.fixture(params=list(STAND_INS))
def linked(request, web, shop):
    return Linked(request.param, web, shop.home)


@pytest.fixture
def shopify(web, shop):
    return Linked("shopify", web, shop.home)


@pytest.fixture
def woocommerce(web, shop):
    return Linked("woocommerce", web, shop.home)
