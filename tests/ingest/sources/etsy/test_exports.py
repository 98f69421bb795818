import pytest

from tests.driving import home_bytes

ROWS = 'Scarf,Soft,25.00,EUR,2,warm_gift,Wool,https://i.example/1.jpg,,,,,Size,Size,"S,M","A,B"\n'
ROWS += "Scarf,Soft,30.00,EUR,1,,,https://i.example/2.jpg,,,,,,,,ONE\n"
ENGLISH = "TITLE,DESCRIPTION,PRICE,CURRENCY_CODE,QUANTITY,TAGS,MATERIALS,IMAGE1,IMAGE2,IMAGE3,IMAGE4,IMAGE5,"
ENGLISH += "VARIATION 1 TYPE,VARIATION 1 NAME,VARIATION 1 VALUES,SKU\n"
GERMAN = "TITEL,BESCHREIBUNG,PREIS,WÄHRUNGSCODE,STÜCKZAHL,TAGS,MATERIALIEN,BILD1,BILD2,BILD3,BILD4,BILD5,"
GERMAN += "VARIATIONSTYP 1,VARIATIONSNAME 1,VARIATIONSWERT 1,BESTANDSEINHEIT\n"
ORDERS = """\
Sale Date,Order ID,Buyer User ID,Full Name,Number of Items,Date Posted,Delivery Country,Currency,Order Value,Discount Amount,Delivery,Sales tax,Order total,Adjusted Order Total
02/03/26,71,canary,Canary One,3,02/04/26,United Kingdom,GBP,30.00,3.00,4.00,0,33.70,0.00
02/05/26,72,canary,Canary One,1,,France,GBP,10.00,0.00,4.00,0,14.00,10.00
"""
ITEMS = """\
Sale Date,Item Name,Buyer,Quantity,Price,Discount Amount,Order Shipping,Item Total,Currency,Transaction ID,Listing ID,Date Shipped,Order ID,Variations
02/03/26,Scarf,Canary One (canary),2,10.00,3.00,4.00,20,GBP,1,9,02/04/2026,71,Canary
02/03/26,Hat,Canary One (canary),1,10.00,0,0,10,GBP,2,8,02/04/2026,71,Canary
"""


@pytest.mark.parametrize("header", [ENGLISH, GERMAN])
def test_a_listing_has_a_price_and_stock_but_its_sizes_do_not(shop, header):
    assert shop.publish(header + ROWS, currency=None).currency == "EUR"
    with_sizes, plain = shop.search("scarf", sort="price_asc")["results"]
    assert (with_sizes["price"], with_sizes["status"], plain["sku"]) == ("25.00", "low_stock", "ONE")
    assert shop.variants(with_sizes["sku"])[1:] == [("S", None, "unknown"), ("M", None, "unknown")]
    assert shop.availability(with_sizes["sku"], "M")["status"] == "unknown"
    shop.publish(header + "".join(reversed(ROWS.splitlines(True))))
    assert shop.details(with_sizes["sku"])["variants"][0]["price"] == "25.00"


def test_a_british_shops_orders_are_month_first_and_the_total_wins(books):
    books.publish(books.file("orders.csv", ORDERS))
    order = books.get(71)
    assert (order["created_at"][:10], order["status"], order["total"], order["tax"]) == (
        "2026-02-03",
        "shipped",
        "33.70",
        "2.70",
    )
    assert (books.get(72)["status"], books.get(72)["refunded"]) == ("paid", "4.00")
    assert books.by("country", "units", "gross_sales") == {"GB": [3, "30.00"], "FR": [1, "10.00"]}
    assert books.totals()["returning_orders"] == 1


def test_a_spreadsheet_that_saved_them_day_first_is_noticed(books):
    books.publish(books.file("orders.csv", ORDERS.replace("02/05/26", "25/03/26")))
    assert books.get(71)["created_at"][:10] == "2026-03-02"


def test_sold_items_alone_add_up_and_with_the_orders_get_their_totals(books):
    books.publish(items := books.file("items.csv", ITEMS + ITEMS))
    assert (books.get(71)["total"], books.get(71)["items_count"]) == ("31.00", 2)
    books.publish(items, more=[books.file("orders.csv", ORDERS)])
    assert books.get(71)["total"] == "33.70"
    assert books.by("product", "gross_sales", "discounts")["Scarf"] == ["20.00", "2.00"]
    books.publish(books.file("orders.csv", ORDERS), adds=True)
    assert books.get(71)["items_count"] == 2
    assert b"canary" not in home_bytes(books.home).lower()
