"""What an accountant asks, several outlets, and the products that any platform gives to the orders."""

import json

import pytest

from tests.driving import home_bytes, snapshot_bytes
from tests.ingest.history.driving import ETSY_ITEMS, ETSY_ORDERS, WITH_IDS, Owner, mugs, sheet
from tests.ingest.sources.shopify.order_exports import export, line, publish
from tests.orders_shop import MUG, ago

PAYOUTS = """\
Transaction Date,Type,Order,Payout Status,Payout Date,Amount,Fee,Net,Currency
2026-06-10 10:00:00 -0700,charge,#1,paid,2026-06-12,20.00,0.88,19.12,USD
2026-06-10 11:00:00 -0700,refund,#2,paid,2026-06-12,-5.00,0.00,-5.00,USD
2026-06-10 12:00:00 -0700,charge,#9,paid,2026-06-12,20.00,0.88,19.12,USD
"""
WIX = "handleId,fieldType,name,sku,price,visible,inventory,cost,brand\n"
WIX += "m,Product,Mug,MUG,20,true,6,7.31,Kelvane\n"
SQUARE = "Token,Item Name,Variation Name,SKU,Price,Default Unit Cost,Current Quantity Shop\n"
SQUARE += "A,Mug,Regular,MUG,20,7.31,6\n"
WOOCOMMERCE = "Type,SKU,Name,Published,Regular price,Stock,Cost of goods\nsimple,MUG,Mug,1,20,6,7.31\n"
SHOPIFY = (
    "Handle,Title,SKU,Price,Cost per item,Inventory tracker,Inventory quantity\nm,Mug,MUG,20,7.31,shopify,6\n"
)
OWN = ("Item,Price,Paid,Left\nMug,20,7.31,6\n", "name=Item", "price=Price", "cost=Paid", "quantity=Left")
SALE = sheet("1,2026-06-10,Mug,20")


@pytest.fixture
def owner(books, monkeypatch):
    monkeypatch.setenv("COUNTERHAND_CATALOG__SEARCH_BY_MEANING", "false")
    return Owner(books)


def test_payouts_give_fees_once_however_often_they_come(books):
    listed = books.file("products.csv", SHOPIFY)
    books.publish(books.file("orders.csv", export(mugs(1, "20"), mugs(2, "20"))), products=listed)
    assert books.totals()["fees"] is None
    for name in ("june.csv", "summer.csv"):
        books.publish(books.file(name, PAYOUTS), adds=True)
    assert 'Payouts without an order, left out: 1. See order_id "9"' in books.warnings
    report = books.serve().call("sales_report")
    assert [report["totals"][0][name] for name in ("orders", "fees", "profit_after_fees")] == [
        2,
        "0.88",
        "24.50",
    ]
    assert "Fees are known for 50% of the orders." in report["data_gaps"]


def test_a_databases_payments_give_fees_and_methods_and_its_times_the_hours_to_ship(books):
    for hours in (2, 5, 48):
        books.order(created_at=ago(10), shipped_at=ago(10 - hours / 24), payments=[(100, "succeeded", 3)])
    books.order(payments=())
    for payment, provider in zip(books.rows["payments"], ("card", "Card", "pay_pal"), strict=True):
        payment["provider"] = provider
    books.publish()
    found = books.by("payment_method", "fees", "hours_to_ship", figures=["fees", "hours_to_ship"])
    assert found == {"card": ["6.00", 3.5], "pay pal": ["3.00", 48], "(none)": [None, None]}
    assert books.totals()["hours_to_ship"] == 5


@pytest.mark.parametrize("products", [(WIX,), (SQUARE,), (WOOCOMMERCE,), (SHOPIFY,), OWN])
@pytest.mark.parametrize("products_first", [True, False])
def test_any_products_give_stock_and_costs_whichever_comes_first(owner, products, products_first):
    text, *columns = products
    steps = [
        lambda: owner.does("import", "products", owner.file(text), *(f"--column={each}" for each in columns)),
        lambda: owner.imports(SALE, columns=WITH_IDS),
    ]
    for step in steps if products_first else reversed(steps):
        step()
    assert owner.sales()["gross_profit"] == "12.69"
    assert [each["stock"] for each in owner.call("stock_report", view="all")["items"]] == [6]
    assert b"7.31" not in b"".join(
        p.read_bytes() for p in owner.home.glob("snapshots/catalog/**/*") if p.is_file()
    )


def test_products_go_with_any_platforms_orders(owner):
    owner.imports(ETSY_ORDERS, ETSY_ITEMS.replace("Ring", "Mug"), "--products", WIX)
    assert [each["outlet"] for each in owner.listed()] == ["etsy"]
    assert owner.call("sales_report", group_by="brand")["groups"][1]["key"] == "Kelvane"
    assert owner.sales(product="mug")["gross_profit"] == "12.69"


def test_a_later_catalog_gives_stock_and_leaves_earlier_costs(owner):
    owner.imports(SALE, columns=WITH_IDS)
    for text in (WIX, WIX.replace("6,7.31", "2,9")):
        owner.does("import", "products", owner.file(text))
    owner.imports(sheet("2,2026-06-11,Mug,20"), "--add", columns=WITH_IDS)
    assert [owner.call("get_order", order_id=each)["profit"] for each in "12"] == ["12.69", "11.00"]
    assert owner.call("get_product", sku="MUG")["stock"] == 2


def test_a_near_name_is_named_until_the_owner_joins_it(owner):
    owner.imports(export(mugs(1, "20", Source="5550123")), SHOPIFY)
    owner.imports(sheet("7,2026-06-10,Mug | handmade,30"), "--add", "--outlet", "etsy", columns=WITH_IDS)

    def called(**arguments):
        given = (f"{name}={value}" for name, value in arguments.items())
        return json.loads(owner.does("call", "orders", "sales_report", *given, "--json"))

    assert 'not counted: "Mug | handmade"' in called(product="Mug")["warnings"][0]
    assert any("orders.channel_names" in gap for gap in called(group_by="channel")["data_gaps"])
    settings = (
        '[orders]\nsame_products = { "mug | handmade" = "MUG" }\nchannel_names = { 5550123 = "Club" }\n'
    )
    (owner.home / "counterhand.toml").write_text(settings)
    report = called(product="Mug", group_by="outlet", then_by="channel")
    assert [(g["key"], g["then_key"], g["gross_profit"]) for g in report["groups"]] == [
        ("etsy", "(none)", "22.69"),
        ("shopify", "Club", "12.69"),
    ]
    assert ("not counted" in str(report["warnings"]), owner.sales(channel="5550123")["orders"]) == (False, 1)


def test_what_is_bought_with_a_product_and_what_never_sold(books):
    rows = [
        mugs(1, "20", Total="30"),
        line(1, "Tray", "5"),
        mugs(2, "20"),
        mugs(3, "9", Lineitem_name="Soap", Lineitem_sku=""),
    ]
    publish(books, export(*rows), products="Handle,Title,Variant Price\nt,Tray,5\nv,Vase,9\n")
    groups = books.sales(bought_with="Mug")["groups"]
    assert [(group["name"], group["orders"], group["units"]) for group in groups] == [("Tray", 1, 2)]
    unsold = books.server.call("stock_report", view="never_sold")["items"]
    assert [(item["name"], item["stock"]) for item in unsold] == [("Vase", None)]


def test_orders_are_listed_by_size_code_place_and_debt(books):
    books.order(items=[(MUG, 6, 50)], country="FR", promo_code="TEN", discount=0)
    books.order("new", country="US", payments=())
    books.publish()
    for arguments in (
        {"min_total": 300},
        {"has_promo_code": True},
        {"country": "France"},
        {"owes_money": False},
    ):
        assert books.listed(**arguments, outlet="Database") == ["1001"]
    assert books.listed(max_total=299.99) == books.listed(owes_money=True) == ["1002"]
    assert books.server.call("list_orders", owes_money=True)["matched_owed"] == [
        {"currency": "USD", "total": "100.00"}
    ]


def test_only_a_known_region_is_stored(books):
    rows = ("1,2026-06-10,Mug,20,CA,Ontario", "2,2026-06-10,Mug,20,CA,Canary Street")
    text = "\n".join(["order_id,created_at,name,amount,country,region", *rows])
    books.publish(books.file("sales.csv", text), columns={name: name for name in text.split()[0].split(",")})
    assert books.by("region", "name") == {"CA-ON": ["Ontario"], "(none)": ["(none)"]}
    assert [books.totals(region=typed)["orders"] for typed in ("ca-on", "Ontario", "ON")] == [1] * 3
    assert b"canary" not in snapshot_bytes(books.home).lower()


@pytest.mark.parametrize("field", ["payment_method", "channel", "brand", "region", "country"])
@pytest.mark.parametrize("private", ["canary@example.com", "+1 303 555 0199"])
def test_a_contact_detail_under_a_labels_column_is_stored_nowhere(books, field, private):
    text = f"order_id,created_at,name,amount,{field}\n1,2026-06-10,Mug,20,{private}"
    books.publish(books.file("sales.csv", text), columns={name: name for name in text.split()[0].split(",")})
    assert books.totals()["net_sales"] == "20.00"
    assert private.encode() not in home_bytes(books.home) + books.warnings.encode()


def test_real_shops(books, real_exports):
    books.publish(real_exports / "shopify-orders/provinces.csv")
    taxes = books.by("region", "tax_before_refunds", figures=["tax_before_refunds"])
    assert (taxes["CA-ON"], taxes["CA-BC"]) == (["149.68"], ["39.26"])
    books.publish(real_exports / "etsy/sold-orders.csv")
    assert books.totals()["fees"] == "100.38"
    books.publish(real_exports / "shopify-orders/pets.csv")
    assert books.by("payment_method", "orders")["PayPal Express Checkout"] == [963]
    assert books.by("product", "orders", bought_with="Magic Pee Pads")["PeePad_XL"] == [67]
    assert "Shop app" in books.by("channel")


def test_two_listed_products_are_joined_and_each_keeps_its_cost(books):
    listed = "Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Price,Cost per item\n"
    listed += "ball,Ball,Title,Default Title,B,10,4\nballs,Balls,Pack,3,B3,20,9\nballs,,,6,B6,30,15\n"
    rows = [
        mugs(1, "10", Lineitem_name="Ball", Lineitem_sku="B"),
        mugs(2, "20", Lineitem_name="Balls - 3", Lineitem_sku="B3"),
    ]
    books.settings["orders"] = {"same_products": {"Ball": "Balls"}}
    publish(books, export(*rows), products=listed)
    groups = books.sales(group_by="product")["groups"]
    assert [(each["name"], each["net_sales"], each["gross_profit"]) for each in groups] == [
        ("Balls", "30.00", "17.00")
    ]


def test_ask_does_not_open_with_what_the_data_cannot_tell(owner):
    owner.imports(sheet("1,2026-06-10,PawRamp™,20"), columns=WITH_IDS)
    for question in ("Was anyone charged twice?", "What should I reorder?"):
        assert owner.does("ask", question).startswith("The data does not settle that.")
    assert "20.00" in owner.does("ask", "how many PawRamp did I sell")
