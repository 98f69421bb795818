"""Shopify's export, counted as the shop's own books count it."""

import pytest

from tests.ingest.history.driving import mugs
from tests.ingest.sources.shopify.order_exports import CANCELLED, export, line, publish, transactions
from tests.orders_shop import causes

PENDING = {"Lineitem fulfillment status": "pending", "Lineitem quantity": "1"}
UNSHIPPED = {"Lineitem_requires_shipping": "false", "Lineitem_taxable": "false", "Lineitem_sku": ""}


def figures(books, *names, **arguments):
    totals = books.totals(**arguments)
    return [totals[name] for name in names]


def test_what_the_parts_do_not_explain_is_an_adjustment_and_is_said(books):
    publish(books, export(mugs(1, "40", Total="46"), mugs(2, "40", Total="35", Refunded_Amount="35")))
    assert figures(books, "net_sales", "adjustments", "total_sales") == ["40.00", "6.00", "46.00"]
    assert "The total of 2 orders is not the sum of its stated parts" in books.warnings
    assert any("as adjustments, in 2 orders" in gap for gap in books.sales()["data_gaps"])
    assert any("adjustment" in gap for gap in books.get(1)["data_gaps"])


@pytest.mark.parametrize(("shipping", "tax", "total"), [("8", "0", "36"), ("0", "0", "36"), ("8", "3", "39")])
def test_a_code_for_free_shipping_comes_off_shipping(books, shipping, tax, total):
    amounts = {"Subtotal": "36", "Shipping": shipping, "Taxes": tax, "Total": total, "Discount_Amount": "12"}
    publish(books, export(mugs(1, "40", Discount_Code="TEN, SHIPFREE", **amounts)))
    assert figures(books, "net_sales", "discounts", "shipping", "adjustments") == [
        "36.00",
        "4.00",
        "0.00",
        "0.00",
    ]
    assert causes(books.get(1)) == []


@pytest.mark.parametrize(
    ("tax", "name", "goods", "shipping"),
    [
        ("22", "", "100.00", "10.00"),
        ("22", "VAT 20%", "100.00", "10.00"),
        ("20", "VAT 20%", "100.00", "12.00"),
    ],
)
def test_shipping_bears_its_share_of_the_tax_in_prices_if_it_is_taxed(books, tax, name, goods, shipping):
    listed = "Handle,Title,SKU,Price,Cost per item\nmug,Mug,MUG,120,30\n"
    publish(
        books, export(mugs(1, "120", Shipping="12", Taxes=tax, Total="132", Tax_1_Name=name)), products=listed
    )
    assert figures(books, "net_sales", "shipping", "total_sales") == [goods, shipping, "132.00"]
    assert books.get(1)["profit"] == "70.00"


@pytest.mark.parametrize("name", ["Gift Card - $40.00", "Kelvane e-gift card", "Geschenkgutschein - 40 €"])
def test_a_gift_card_is_a_sale_only_when_it_is_spent(books, name):
    holder = {"Lineitem_name": "Gift card holder", "Lineitem_requires_shipping": "true"}
    publish(books, export(mugs(1, "40", Lineitem_name=name, **UNSHIPPED), mugs(2, "40", **holder)))
    names = ("orders", "net_sales", "total_sales", "gift_cards_sold")
    assert figures(books, *names) == [1, "40.00", "40.00", "40.00"]
    assert (books.money()["revenue"], list(books.by("product"))) == ("40.00", ["MUG"])


def test_the_product_export_tells_a_gift_card_of_any_name_and_a_refund_takes_it_back(books):
    listed = "Handle,Title,Price,Gift Card\ntreat,Treat a friend,40,TRUE\n"
    sold = mugs(1, "40", Lineitem_name="Treat a friend", Refunded_Amount="15", **UNSHIPPED)
    publish(books, export(sold), products=listed)
    assert figures(books, "net_sales", "gift_cards_sold") == ["0.00", "25.00"]


@pytest.mark.parametrize(
    ("balance", "refunded", "status"),
    [("27.50", "0", "paid"), ("", "0", "paid"), ("0", "27.50", "partially_refunded")],
)
def test_a_pending_line_of_a_fulfilled_order_is_a_return_and_is_not_owed(books, balance, refunded, status):
    money = {"Taxes": "6.50", "Total": "71.50", "Outstanding_Balance": balance, "Refunded_Amount": refunded}
    publish(books, export(mugs(1, "40", Financial_Status=status, **money), line(1, "Tray", "25") | PENDING))
    assert books.by("product", "net_sales") == {"MUG": ["40.00"], "Tray": ["0.00"]}
    assert figures(books, "returns", "tax", "total_sales") == ["25.00", "4.00", "44.00"]
    assert (books.money()["revenue"], books.get(1)["unpaid"]) == ("44.00", None)
    assert [order["outstanding"] for order in books.every_order()] == ["0.00"]
    assert any("removed by an edit" in gap for gap in books.sales()["data_gaps"]) == (status == "paid")


def test_a_pending_line_of_a_partly_fulfilled_order_is_still_to_be_sent(books):
    publish(
        books,
        export(mugs(1, "40", Total="65", Fulfillment_Status="partial"), line(1, "Tray", "25") | PENDING),
    )
    assert books.totals()["net_sales"] == "65.00"


@pytest.mark.parametrize(
    ("steps", "changes", "found"),
    [
        ("sale void sale", {}, []),
        ("sale void", {"Financial_Status": "voided", **CANCELLED}, []),
        ("sale void", CANCELLED, []),
        ("sale authorization void sale", {}, ["double_charge"]),
        ("authorization capture void", CANCELLED, []),
        ("sale pending", CANCELLED, []),
        ("sale sale pending", {}, []),
    ],
)
def test_a_void_or_a_pending_refund_raises_no_false_alarm(books, steps, changes, found):
    rows = [
        (1, *(("refund", step) if step == "pending" else (step, "success")), "20") for step in steps.split()
    ]
    publish(books, export(mugs(1, "20", **changes)), transactions=transactions(*rows))
    assert causes(books.get(1)) == found


def test_a_renamed_product_is_one_under_its_latest_name(books):
    def sold(number, day, name, sku):
        return mugs(number, "80", f"2026-06-{day}", Lineitem_name=name, Lineitem_sku=sku)

    rows = [
        sold(1, 10, "Clay Mug - Blue", "B"),
        sold(2, 10, "Clay Mug - Red", "R"),
        sold(3, 12, "Cup - Blue", "B"),
    ]
    # These two were on sale side by side, so their SKU was only reused.
    rows += [sold(4, 10, "Tray", "X"), sold(5, 11, "Vase", "X"), sold(6, 12, "Tray", "X")]
    publish(books, export(*rows))
    by_name = dict(books.by("product", "name", "net_sales").values())
    assert by_name == {"Cup": "240.00", "Tray": "160.00", "Vase": "80.00"}
    assert {g["key"]: g["name"] for g in books.summary(group_by="product")["groups"]}["B"] == "Cup - Blue"


def test_real_exports_add_up_to_their_totals(books, real_exports):
    books.publish(real_exports / "shopify-orders/provinces.csv")
    assert figures(books, "total_sales", "adjustments") == ["2237.41", "9.99"]
    books.publish(real_exports / "shopify-orders/pets.csv")
    assert any("a return on the order's day, in 19 orders" in gap for gap in books.sales()["data_gaps"])
    assert (books.totals()["adjustments"], books.money()["unpaid"]) == ("0.00", "0.01")
