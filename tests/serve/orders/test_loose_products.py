import pytest

SOLD = [
    ("TEA-MINT", "Mountain Mint Tea", "Drinks"),
    ("TEA-BLACK", "Black Tea", "Drinks"),
    ("CUP-1", "Кружка синяя", "Pantry"),
    ("RACK-2X4", "Drinks Rack 2x4", "Pantry"),
]


@pytest.fixture
def shop(books):
    for sku, name, category in SOLD:
        books.add("products", sku=sku, name=name, category=category, stock=5, is_active=1)
        books.order(items=[(len(books.rows["products"]), 1, 10)])
    books.publish()
    return books.server


@pytest.mark.parametrize(
    ("typed", "skus"),
    [
        ("tea-mint", ["TEA-MINT"]),
        ("mountian mint", ["TEA-MINT"]),
        ("кружек", ["CUP-1"]),
        ("drinks", ["TEA-BLACK", "TEA-MINT"]),
        ("pantri", ["CUP-1", "RACK-2X4"]),
    ],
)
def test_a_loose_product_is_all_that_it_fits_in_every_tool(shop, typed, skus):
    sales = shop.call("sales_report", product=typed, loose=True, group_by="variant")
    stock = shop.call("stock_report", product=typed, view="all")
    assert sorted(group["key"] for group in sales["groups"]) == skus
    assert sorted(item["sku"] for item in stock["items"]) == skus
    assert shop.call("list_orders", product=typed)["matched_count"] == len(skus)
    assert sales["totals"][0]["orders"] == len(skus)
    is_whole_sku = typed.upper() in skus
    assert any(warning.startswith("Counted for") for warning in sales["warnings"]) != is_whole_sku


@pytest.mark.parametrize("typed", ["rack 4x4", "bicycle"])
def test_another_number_or_word_is_not_a_misspelling(shop, typed):
    assert "No product matches" in shop.error("sales_report", product=typed, loose=True)
