import json

from tests.driving import snapshot_bytes


def lines(*records):
    return "".join(json.dumps(record).replace("/", "\\/") + "\n" for record in records)


def product(number, title, **fields):
    return {"id": f"gid://shopify/Product/{number}", "title": title, **fields}


def variant(number, parent, **fields):
    return {
        "id": f"gid://shopify/ProductVariant/{number}",
        "__parentId": f"gid://shopify/Product/{parent}",
        **fields,
    }


def test_children_find_their_parents_whatever_the_query_asked_for(shop):
    of_coat, of_small = (
        {"__parentId": "gid://shopify/Product/1"},
        {"__parentId": "gid://shopify/ProductVariant/11"},
    )
    online, stockroom = ({"location": {"fulfillsOnlineOrders": flag}} for flag in (True, False))
    report = shop.publish(
        lines(
            product(1, "Coat", handle="coat", status="ACTIVE"),
            product(2, "Secret hat", status="ACTIVE", onlineStoreUrl=None),
            product(3, "Secret cap", status="ACTIVE", publishedOnCurrentPublication=False),
            variant(
                11,
                1,
                title="S",
                price="90.00",
                inventoryItem={"tracked": True, "unitCost": {"amount": "41.17"}},
            ),
            of_small | online | {"quantities": [{"name": "available", "quantity": 2}]},
            of_small | stockroom | {"quantities": [{"name": "available", "quantity": 50}]},
            of_coat | {"title": "M", "price": {"amount": "95.0"}, "availableForSale": False},
            variant(
                13,
                1,
                title="L",
                price="99",
                inventoryQuantity=0,
                inventoryPolicy="DENY",
                availableForSale=True,
            ),
            of_coat | {"originalSrc": "https://cdn.example/coat.jpg"},
            of_coat | {"namespace": "own", "key": "supplier", "value": "Secret supplier"},
            variant(99, 9, price="1"),
        )
    )
    assert shop.variants("coat") == [
        ("S", "90.00", "low_stock"),
        ("M", "95.00", "out_of_stock"),
        ("L", "99.00", "in_stock"),
    ]
    assert (shop.details("coat")["image_url"], report.products) == ("https://cdn.example/coat.jpg", 1)
    assert shop.warnings == "Line 11: left out, because the variant's product is not in the file."
    assert not [word for word in (b"secret", b"41.17") if word in snapshot_bytes(shop.home).lower()]


def test_a_query_for_variants_that_did_not_ask_what_is_published(shop):
    mug = product(1, "Mug")
    shop.publish(
        lines(
            *(
                {"id": f"gid://shopify/ProductVariant/{n}", "title": f"{n} dl", "price": "8", "product": mug}
                for n in (2, 3)
            )
        )
    )
    assert [title for title, *_ in shop.variants("mug")] == ["2 dl", "3 dl"]
    assert "every product is published" in shop.warnings
