HEADER = (
    "Product ID [Non Editable],Product Page,Product URL,Title,SKU,Option Name 1,Option Value "
    "1,Price,Sale Price,"
    "On Sale,Stock,Categories,Visible\n"
)
LINEN = (
    "a1,cloth,linen-x1,Linen,L1,Length,1 m,10,8,Yes,Unlimited,/by-the-metre/plain,Yes\n,,,,L2,Length,2 "
    "m,19,8,No,0,,\n"
)
HIDDEN = "a2,cloth,silk,Silk,S1,Length,1 m,30,0,No,5,,No\n,,,,S2,Length,3 m,55,0,No,5,,\n"


def test_a_sale_price_counts_only_while_on_sale(shop):
    shop.publish(HEADER + LINEN + HIDDEN, settings={"shop": {"url": "https://shop.example"}})
    assert shop.variants("linen") == [("1 m", "8.00", "in_stock"), ("2 m", "19.00", "out_of_stock")]
    linen = shop.details("linen")
    assert (linen["url"], linen["category"]) == (
        "https://shop.example/cloth/p/linen-x1",
        "By the metre > Plain",
    )
    assert shop.lacks("S2")


def test_the_variants_of_a_product_that_cannot_be_read_do_not_join_the_one_above(shop):
    shop.publish(HEADER + LINEN + HIDDEN.replace("Silk", "Silk, raw"))
    assert len(shop.variants("linen")) == 2


def test_a_row_that_sorting_took_from_its_product_is_reported(shop):
    shop.publish(HEADER + LINEN + ",,,,X,Colour,Red,5,0,No,5,,\n")
    assert (shop.lacks("X"), "Was the file sorted?" in shop.warnings) == (True, True)
