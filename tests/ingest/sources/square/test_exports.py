ITEMS = """\
Token,Item Name,Variation Name,SKU,Categories,Square Online Item Visibility,Price,Online Sale Price,Archived,Default Unit Cost,Enabled Shop,Current Quantity Shop,Price Shop,Enabled Stall,Current Quantity Stall,Price Stall
A,Tea,Small,T-S,Drinks (P4UDVM47WMBWY7UAJDOH7BI5),visible,3.00,2.50,N,1.11,Y,2,,Y,5,
B,Cake,Regular,CAKE,,visible,variable,,N,,Y,,,Y,,
C,Tea,Large,T-L,Drinks,visible,4.00,,N,,Y,-1,4.50,Y,2,
D,Staff meal,Regular,STAFF,,hidden,1.00,,N,,Y,,,Y,,
E,Old bun,Regular,BUN,,visible,1.00,,Y,,Y,,,Y,,
"""
HEADER = "Date,Time,Time Zone,Category,Item,Qty,Price Point Name,Gross Sales,Discounts,Net Sales,Tax,Transaction ID,Event Type\n"
SALE = """\
2026-06-01,23:30:00,Eastern Time (US & Canada),None,Oven,1.0,Regular,"$1,149.00 ",($33.62),"$1,115.38 ",$89.23 ,T1,Payment
2026-06-01,23:30:00,Eastern Time (US & Canada),Drinks,Tea,2.0,Large,$8.00,$0.00,$8.00,$0.64,T1,Payment
"""
REFUND = "2026-06-09,10:00:00,London,Drinks,Tea,-1.0,Large,-$4.00,$0.00,-$4.00,-$0.32,T1,Refund\n"


def test_variations_join_by_name_and_locations_can_be_chosen(shop):
    report = shop.publish(ITEMS)
    assert report.hidden == {"hidden online": 1, "archived": 1}
    assert shop.variants("tea") == [("Small", "2.50", "in_stock"), ("Large", None, "low_stock")]
    assert (shop.details("tea")["category"], shop.variants("CAKE")[0][1:]) == ("Drinks", (None, "in_stock"))
    assert "the price differs by location" in shop.warnings
    shop.publish(ITEMS, locations=["shop"])
    assert shop.variants("tea") == [("Small", "2.50", "low_stock"), ("Large", "4.50", "out_of_stock")]


def test_a_transaction_is_an_order_in_its_own_zone(books):
    books.publish(books.file("sales.csv", HEADER + SALE))
    order = books.get("T1")
    assert (order["created_at"], order["total"], order["discount"]) == (
        "2026-06-02T03:30:00Z",
        "1213.25",
        "33.62",
    )
    assert books.by("variant", "discounts") == {"Oven": ["33.62"], "Tea - Large": ["0.00"]}
    assert books.by("category", "gross_sales")["Drinks"] == ["8.00"]
    assert books.warnings == ""


def test_a_refund_in_a_later_file_is_a_return_and_does_not_replace_its_sale(books):
    books.publish(books.file("may.csv", HEADER + SALE))
    books.publish(books.file("june.csv", HEADER + REFUND), adds=True)
    books.publish(books.file("all.csv", HEADER + SALE + REFUND), adds=True)
    totals = books.totals()
    assert (totals["orders"], totals["returns"], totals["total_sales"]) == (1, "4.00", "1208.93")
    assert books.get("T1-refund-20260609")["created_at"] == "2026-06-09T09:00:00Z"


def test_a_sign_that_names_one_currency_wins(books):
    assert books.publish(books.file("sales.csv", HEADER + SALE.replace("$", "£"))).currencies == ["GBP"]


def test_a_newer_library_hides_what_an_older_shows(shop):
    shop.publish(
        shop.file(ITEMS, "older.csv"),
        more=[shop.file(ITEMS.replace("visible,variable", "hidden,1"), "newer.csv")],
    )
    assert (shop.lacks("CAKE"), len(shop.variants("tea"))) == (True, 2)


def test_a_copy_with_fewer_lines_is_reported_and_a_tiny_quantity_does_no_harm(books):
    books.publish(books.file("a.csv", HEADER + SALE))
    books.publish(books.file("b.csv", HEADER + SALE.splitlines(True)[1].replace("2.0", "1E-31")), adds=True)
    assert (books.get("T1")["total"], "has fewer lines" in books.warnings) == ("8.64", True)


def test_a_sale_at_the_counter_is_not_unshipped_and_a_gift_card_is_no_sale(books):
    card = "2026-06-02,10:00:00,London,None,Gift Card,1.0,,$25.00,$0.00,$25.00,$0.00,T2,Payment\n"
    books.publish(books.file("sales.csv", HEADER + SALE + card))
    totals = books.totals()
    assert (books.listed(status="paid"), totals["gift_cards_sold"], totals["tips"]) == ([], "25.00", None)


def test_where_gross_sales_hold_the_tax_product_sales_are_the_gross(books):
    header = "Date,Item,Qty,Product Sales,Discounts,Net Sales,Tax,Gross Sales,Transaction ID\n"
    books.publish(
        books.file("sales.csv", f"{header}2026-06-01,Pie,1,$50.00,-$10.00,$40.00,$4.00,$44.00,T1\n")
    )
    assert [books.totals()[name] for name in ("gross_sales", "discounts", "total_sales")] == [
        "50.00",
        "10.00",
        "44.00",
    ]
