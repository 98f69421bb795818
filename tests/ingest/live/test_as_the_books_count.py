"""Live shops, counted and priced as the shop itself does."""

from decimal import Decimal

import pytest

from tests.ingest.live.made_up_shop import JACKET, Order, iso, money
from tests.ingest.live.test_shopify import MUGS, SMALL_JACKET, days_ago, refund_line
from tests.orders_shop import causes


def payment(kind, amount, status="SUCCESS", fees=()):
    when = iso(days_ago(8))
    return {"kind": kind, "status": status, "gateway": "card", "processedAt": when} | {
        "amountSet": money(amount),
        "fees": list(fees),
    }


def untaxed(shopify, lines, total, paid, **fields):
    (order,) = shopify.open([Order(1, days_ago(9), lines, shipping=Decimal(0))]).orders
    order |= {"totalPriceSet": money(total), "totalTaxSet": money(0), "transactions": paid, **fields}
    return order


@pytest.mark.parametrize(
    ("lines", "total", "back", "kept"),
    [
        ([SMALL_JACKET, SMALL_JACKET], 180, 0, "90.00"),
        ([SMALL_JACKET, MUGS], 115, 65, "25.00"),
        # The shop kept a restocking fee of 10.
        ([SMALL_JACKET], 90, 80, "10.00"),
    ],
)
def test_an_exchange_counts_once(shopify, books, lines, total, back, kept):
    paid = [payment("SALE", 90), *[payment("REFUND", back)] * bool(back)]
    order = untaxed(shopify, lines, total, paid, totalRefundedSet=money(back))
    returned = {"totalRefundedSet": money(back), "refundLineItems": [refund_line(order, 0, 1, 90, 0)]}
    order["refunds"] = [{"id": "gid://shopify/Refund/1", **returned}]
    shopify.published()
    assert (books.totals()["net_sales"], books.money()["revenue"], books.get(1)["unpaid"]) == (
        kept,
        kept,
        None,
    )


def test_a_code_for_one_product_comes_off_that_product_and_a_gift_card_is_no_sale(shopify, books):
    order = untaxed(
        shopify, [SMALL_JACKET, MUGS, MUGS], 131, [payment("SALE", 131)], totalDiscountsSet=money(9)
    )
    order["lineItems"][0]["discountAllocations"] = [{"allocatedAmountSet": money(9)}]
    order["lineItems"][2]["isGiftCard"] = True
    shopify.published()
    assert books.by("product", "discounts") == {"Rain Jacket": ["9.00"], "MUG": ["0.00"]}
    assert books.totals()["gift_cards_sold"] == "25.00"


def test_a_pending_refund_is_not_one_that_never_arrived(shopify, books):
    paid = [payment("SALE", 90), payment("REFUND", 90, "PENDING")]
    untaxed(shopify, [SMALL_JACKET], 90, paid, cancelledAt=iso(days_ago(8)))
    shopify.published()
    order = books.get(1)
    assert (causes(order), order["payments"][1]["status"], order["refunded"]) == (
        [],
        "refund_pending",
        "0.00",
    )


def test_a_fee_in_another_currency_is_unknown(shopify, books):
    fee = {"amount": {"amount": "2.50", "currencyCode": "EUR"}}
    untaxed(shopify, [SMALL_JACKET], 90, [payment("SALE", 90, fees=[fee])])
    shopify.published()
    order = books.get(1)
    assert (order["payments"][0]["fee"], order["profit"]) == (None, None)
    assert any("fee is in another currency" in gap for gap in order["data_gaps"])


@pytest.mark.parametrize(("scopes", "returning"), [(set(), None), ({"read_customers"}, 5)])
def test_a_plan_that_withholds_emails_is_named_and_ids_serve_instead(shopify, books, scopes, returning):
    shopify.api.withheld |= {"email", "phone"}
    shopify.api.scopes |= scopes
    shopify.published()
    assert books.totals()["returning_orders"] == returning
    assert "Basic and Starter" in " ".join(shopify.orders.warnings)


def test_a_store_with_a_password_has_its_published_products(shopify, shop):
    for product in shopify.api.products:
        product["onlineStoreUrl"] = None
    shopify.api.products[1]["publishedAt"] = None
    shopify.published()
    assert (shop.details("J-S")["url"], shop.lacks("MUG")) == (
        "https://shop.example/products/rain-jacket",
        True,
    )
    assert "password" in " ".join(shopify.products.warnings)


def rate(number, percent, **fields):
    return {"id": number, "country": "US", "rate": percent, "priority": 1, "class": "standard", **fields}


@pytest.mark.parametrize(
    ("typed_with_tax", "shown", "taxes", "jacket"),
    [
        ("no", "incl", [rate(1, "20")], "108.00"),
        ("no", "incl", [rate(1, "5", country="CA"), rate(2, "9"), rate(3, "10", state="CO")], "99.00"),
        (
            "no",
            "incl",
            [rate(1, "10"), rate(2, "10", priority=2, compound=True, postcodes=["802*"])],
            "108.90",
        ),
        ("no", "incl", [*(rate(n, "1", cities=["Aspen"]) for n in range(100)), rate(101, "20")], "108.00"),
        ("no", "excl", [rate(1, "20")], "90.00"),
        ("yes", "incl", [rate(1, "20")], "90.00"),
    ],
)
def test_a_price_has_the_tax_that_woocommerce_shows_it_with(
    woocommerce, shop, typed_with_tax, shown, taxes, jacket
):
    api = woocommerce.api
    api.options |= {"calc_taxes": "yes", "prices_include_tax": typed_with_tax, "tax_display_shop": shown}
    api.options |= {"store_postcode": "80202", "store_city": "Denver"}
    api.taxes, api.products[1]["tax_status"] = taxes, "none"
    woocommerce.published()
    assert (shop.variants("J-S")[0][1], shop.variants("MUG")[0][1]) == (jacket, "12.50")


def test_stock_that_sizes_share_counts_once(woocommerce, books):
    api = woocommerce.open([Order(n, days_ago(n + 1), [(JACKET, JACKET.variants[n], 1)]) for n in (1, 2)])
    for variation in api.products[0]["variations"]:
        variation.update(manage_stock="parent", stock_quantity=10)
    woocommerce.published()
    report = books.server.call("stock_report", view="all", period="all_time", product="J-L")
    assert [(each["name"], each["stock"], each["units_sold"]) for each in report["items"]] == [
        ("Rain Jacket", 10, 2)
    ]


def test_a_refused_key_may_be_a_proxy_that_hides_https(woocommerce):
    woocommerce.api.before = lambda route, query: (401, {}, {"code": "woocommerce_rest_cannot_view"})
    woocommerce.round()
    assert "X-Forwarded-Proto" in woocommerce.orders.message


def test_what_is_said_of_an_unknown_status_is_so(woocommerce, books):
    woocommerce.open([Order(1, days_ago(9), [SMALL_JACKET])]).orders[0]["status"] = "packed"
    woocommerce.published()
    assert (books.totals()["net_sales"], books.money()["revenue"]) == ("90.00", "0.00")
    assert "sales if paid or shipped, but no revenue" in " ".join(woocommerce.orders.warnings)
    assert any("unknown status" in gap for gap in books.sales()["data_gaps"])


def test_a_copy_that_an_earlier_reader_made_is_read_again(shopify, books, monkeypatch):
    order = untaxed(shopify, [MUGS], 25, [payment("SALE", 25)])
    shopify.published()
    order["lineItems"][0]["isGiftCard"] = True
    monkeypatch.setattr("counterhand.ingest.pipeline.live.mirror._READERS_VERSION", 99)
    shopify.published()
    assert books.totals()["gift_cards_sold"] == "25.00"
