OLDER = """\
handleId,fieldType,name,productImageUrl,collection,sku,price,surcharge,visible,discountMode,discountValue,inventory,cost,productOptionName1,productOptionType1,productOptionDescription1
p1,Product,Coat,a~mv2.png;b~mv2.png,Coats;Sale,COAT,100.0,,true,PERCENT,25.0,InStock,61.17,Color,COLOR,#fff:White;rgb(0 0 0):Black;red:Red
p1,Variant,,,,C-W,,,true,,,2,,,,#fff:White
p1,Variant,,,,C-B,,-20.0,true,,,OutOfStock,,,,rgb(0 0 0):Black
p1,Variant,,,,C-SECRET,,10,false,,,InStock,,,,red:Red
p2,Product,Hat,,,HAT,20.0,,true,AMOUNT,5.0,InStock,,Size,DROP_DOWN,S;1:2
p3,Product,Secret scarf,,,SCARF,9.0,,false,PERCENT,0.0,3,,,,
p3,Variant,,,,S-1,,,true,,,3,,,,
p9,Variant,,,,LOST,,,true,,,3,,,,
"""
NEWER = """\
fieldType,handle,price,name,visible,media,strikethroughPrice,inventory,preOrderEnabled,sku,productOptionName1,productOptionType1,productOptionChoices1
VARIANT,p1,22,,TRUE,,25,IN_STOCK,,B-P,Color,SWATCH_CHOICES,purple
PRODUCT,p1,,Bag,TRUE,,,,,,Color,SWATCH_CHOICES,#800080:purple;#FFFFFF:white
VARIANT,p1,20,,TRUE,,,0,TRUE,B-W,Color,SWATCH_CHOICES,white
MEDIA,p1,,,,https://cdn.example/bag.jpg,,,,,,,
"""


def test_a_price_is_the_products_plus_the_surcharge_less_the_discount(shop):
    report = shop.publish(OLDER)
    assert shop.variants("COAT") == [("White", "75.00", "low_stock"), ("Black", "60.00", "out_of_stock")]
    coat = shop.details("COAT")
    assert (coat["variants"][1]["compare_at_price"], coat["category"]) == ("80.00", "Coats")
    assert coat["image_url"] == "https://static.wixstatic.com/media/a~mv2.png"
    assert shop.variants("HAT") == [("Any Size", "15.00", "in_stock")]
    assert shop.availability("HAT", "1:2")["status"] == "in_stock"
    assert (report.hidden, shop.lacks("C-SECRET")) == ({"not visible": 1}, True)
    assert shop.warnings == "Row 9: left out, because its product is not in the file."


def test_the_newer_layout_has_each_variants_own_price(shop):
    shop.publish(NEWER)
    assert shop.variants("bag") == [("purple", "22.00", "in_stock"), ("white", "20.00", "preorder")]
    bag = shop.details("bag")
    assert (bag["variants"][0]["compare_at_price"], bag["image_url"]) == (
        "25.00",
        "https://cdn.example/bag.jpg",
    )


def test_without_the_visible_column_nothing_is_published(shop):
    assert "has no column visible" in shop.refusal(NEWER.replace("visible", "x"))
