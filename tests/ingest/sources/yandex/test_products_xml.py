from tests.driving import snapshot_bytes

FEED = """<?xml version="1.0" encoding="windows-1251"?><!DOCTYPE yml_catalog SYSTEM "shops.dtd">
<yml_catalog date="2026-01-01 10:00"><shop>
<categories><category id="1">Одежда</category><category id="2" parentId="1">Куртки</category></categories>
<offers>
<offer id="7" group_id="7"><name>Тёплая куртка</name><price>1</price><currencyId>RUR</currencyId>
  <categoryId>2</categoryId></offer>
<offer id="71" group_id="7" available="true"><name>Тёплая куртка размер 48</name><price>8600</price>
  <oldprice>9000</oldprice><purchase_price>4321.87</purchase_price><currencyId>RUR</currencyId><count>2</count>
  <param name="Размер" unit="RU">48</param><param name="Ткань">шерсть</param></offer>
<offer id="72" group_id="7" available="false"><name>Тёплая куртка размер 50</name><price>8700</price>
  <currencyId>RUR</currencyId><param name="Размер">50</param><param name="Ткань">шерсть</param></offer>
<offer id="8" type="vendor.model"><typePrefix>Чайник</typePrefix><vendor>Келван</vendor><model>К-2</model>
  <vendorCode>K2</vendorCode><price>990,50</price><currencyId>RUB</currencyId></offer>
<offer id="9"><name>Снятый товар</name><price>5</price><archived>true</archived></offer>
</offers></shop></yml_catalog>"""


def test_offers_of_one_group_are_variants(shop):
    report = shop.publish(FEED.encode("cp1251"), currency=None)
    assert (report.currency, report.products, report.hidden) == ("RUB", 2, {"archived": 1})
    assert shop.variants("71") == [("48", "8600.00", "low_stock"), ("50", "8700.00", "out_of_stock")]
    jacket = shop.details("71")
    assert (jacket["name"], jacket["category"]) == ("Тёплая куртка", "Одежда > Куртки")
    assert jacket["variants"][0]["compare_at_price"] == "9000.00"
    assert (shop.details("K2")["name"], shop.variants("K2")[0][1]) == ("Чайник Келван К-2", "990.50")
    assert shop.found("шерсть") == ["Тёплая куртка"]
    assert b"4321.87" not in snapshot_bytes(shop.home)
