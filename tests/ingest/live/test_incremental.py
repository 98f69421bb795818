"""A round takes in only what changed, and gives what a first reading of the shop gives."""

import copy
import random
from datetime import UTC, datetime, timedelta

import pytest

from counterhand.ingest.pipeline.live import reading
from counterhand.ingest.pipeline.live.mirror import Mirror
from counterhand.owner.sync import sources
from counterhand.owner.sync.rounds import run_round
from tests.driving import rounds
from tests.ingest.live import made_up_shop
from tests.ingest.live.made_up_shop import PRODUCTS, Product, Variant, iso, made_orders
from tests.orders_shop import causes
from tests.snapshot_contents import catalog_contents, orders_contents


@pytest.fixture
def reports(monkeypatch):
    """The reports of the imports that rounds make, by the function's name."""
    made = {}

    def record(name):
        real = getattr(sources, name)
        made[name] = []

        def recording(*arguments, **options):
            made[name].append(real(*arguments, **options))
            return made[name][-1]

        monkeypatch.setattr(sources, name, recording)

    record("import_products")
    record("import_orders")
    return made


def put(linked, kind, made):
    """Add a product or an order to the stand-in, or replace it, as changed just now."""
    records, record = (
        getattr(linked.api, f"{kind}s"),
        getattr(made_up_shop, f"{linked.platform}_{kind}")(made),
    )
    for each in (record, *record.get("variants", ()), *record.get("variations", ())):
        linked.api.touch(each)
    at = next((at for at, each in enumerate(records) if each["id"] == record["id"]), len(records))
    records[at : at + 1] = [record]


@pytest.mark.parametrize("seed", range(rounds(1, soak=10)))
def test_random_changes_give_what_a_first_reading_gives(linked, seed, reports, tmp_path):
    chance, products, orders = random.Random(seed), copy.deepcopy(PRODUCTS), made_orders(45)
    linked.open(orders[:38], products)
    linked.published()
    kept_text, redone = [], []
    for step in range(rounds(4, soak=7)):
        changed = chance.choice(products[:2])
        chance.choice(changed.variants).stock = chance.choice([0, 1, 20])
        chance.choice(changed.variants).price = f"{50 + step}.00"
        put(linked, "product", changed)
        if step % 3 == 2:
            put(linked, "product", Product(100 + step, "Cap", "Hats", [Variant(100 + step, "", "5.00")]))
        old = chance.choice(orders[:38])
        old.refund, old.buyer = chance.choice([old.refund, old.total]), chance.randrange(9)
        put(linked, "order", old)
        orders[38 + step].created_at -= timedelta(days=chance.choice([0, 70]))
        put(linked, "order", orders[38 + step])
        if step % 4 == 1:
            gone = linked.api.orders[chance.randrange(10, 38)]
            # WooCommerce shows this as a change. Other deletions wait for the daily check.
            linked.api.touch(gone, status="checkout-draft")
        linked.published()
        kept_text.append(reports["import_products"][-1].only_offers_changed)
        redone.append(reports["import_orders"][-1].redone)
        run_round(fresh := tmp_path / f"fresh{step}", linked.settings, force=False, sleep=linked.api.sleep)
        assert catalog_contents(linked.home) == catalog_contents(fresh)
        assert orders_contents(linked.home) == orders_contents(fresh)
    assert kept_text == [step % 3 != 2 for step in range(len(kept_text))]
    assert min(redone) < 12, redone


def test_a_change_of_price_reads_no_other_product(linked, shop, monkeypatch):
    linked.open([], products := copy.deepcopy(PRODUCTS))
    linked.round()
    products[1].variants[0].price = "3.00"
    put(linked, "product", products[1])
    monkeypatch.setattr(Mirror, "products", lambda _: pytest.fail("Every product was read."))
    assert linked.round()[0] == "published"
    assert shop.variants("MUG")[0][1] == "3.00"


def test_signals_move_with_the_clock_and_the_stock_though_their_orders_do_not(
    shopify, books, reports, monkeypatch
):
    now, products = datetime.now(UTC), copy.deepcopy(PRODUCTS)
    api = shopify.open(made_orders(30), products)
    moved = iso(now - timedelta(days=shopify.settings.orders.stuck_after_days, hours=-1))
    api.orders[1]["fulfillments"][0].update(events=[{"status": "IN_TRANSIT", "happenedAt": moved}])
    for order, hours in ((api.orders[8], 1), (api.orders[12], 100)):
        placed = iso(now - timedelta(days=30, hours=-hours))
        order.update(createdAt=placed, processedAt=placed, cancelledAt=placed)

    def signals():
        shopify.published()
        watched = {"stuck_in_delivery", "out_of_stock_cancel"}
        return [watched.intersection(causes(books.get(number))) for number in (1002, 1009, 1013)]

    assert signals() == [set(), set(), set()]
    products[1].variants[0].stock = 0
    put(shopify, "product", products[1])
    assert signals() == [set(), {"out_of_stock_cancel"}, {"out_of_stock_cancel"}]
    monkeypatch.setattr(reading, "utc_now", lambda: now + timedelta(hours=2))
    api.touch(api.orders[20], displayFulfillmentStatus="FULFILLED")
    assert signals() == [{"stuck_in_delivery"}, set(), {"out_of_stock_cancel"}]
    assert [report.redone < 10 for report in reports["import_orders"]] == [False, True, True]
