"""An import that changes only prices and stock keeps the rest, and gives what a first import gives."""

import os
import random
from pathlib import Path

import pytest

from counterhand.ingest.catalog import import_cache, packed_listings
from counterhand.ingest.sources.shopify import products_csv
from counterhand.snapshots.catalog.storage import CATALOG
from tests.driving import Shop, rounds, use_workers
from tests.exports import product, shopify, variant, woo
from tests.snapshot_contents import catalog_contents, catalog_folder

OFFERS = {
    "stock": [0, 2, 50, ""],
    "in_stock": [0, 1],
    "price": ["10", "12.5051", "0", "30"],
    "sale": ["", "8", "40"],
    "ends": ["", "2026-07-01"],
}
TEXTS = {
    "name": ["Red Mug", "Mug", "Belt"],
    "sku": ["", "MUG", "S1", "S2"],
    "description": ["", "<b>Fine</b>"],
    "published": [0, 1],
    "visibility": ["visible", "hidden"],
    "price": ["", "5 EUR"],
}


def first_import(shop, content, name):
    (folder := shop.folder / name).mkdir()
    (fresh := Shop(folder, None)).publish(content)
    return fresh


def outcome(shop):
    report = vars(shop.report) | {"notes": shop.warnings, "only_offers_changed": None}
    return report | catalog_contents(shop.home)


@pytest.mark.parametrize("seed", range(rounds(2, soak=40)))
def test_random_edits_additions_and_deletions_give_what_a_first_import_gives(shop, seed):
    chance = random.Random(seed)
    rows = [{"id": n, "name": f"Thing {n}", "sku": f"S{n}", "price": 9, "stock": 9} for n in range(1, 9)]
    rows += [
        {"id": 20, "type": "grouped", "name": "Set", "grouped": "id:1, id:2, id:3"},
        {"id": 21, "type": "variable", "name": "Coat", "name1": "Size", "value1": "S, M"},
        *(
            {"id": n, "type": "variation", "parent": "id:21", "price": 9, "name1": "Size", "value1": size}
            for n, size in ((22, "S"), (23, "M"))
        ),
    ]
    shop.publish(woo(*rows))
    kept_text = 0
    for step in range(14):
        change = chance.choice(["offers"] * 4 + ["text", "addition", "deletion"])
        for row in chance.sample(rows, 3) if change in ("offers", "text") else ():
            field, values = chance.choice(list((OFFERS if change == "offers" else TEXTS).items()))
            row[field] = chance.choice(values)
        if change == "addition":
            rows.insert(chance.randrange(len(rows)), {"id": 100 + step, "name": "Mug", "price": 3})
        elif change == "deletion":
            rows.remove(chance.choice(rows))
        kept_text += shop.publish(woo(*rows)).only_offers_changed
        assert outcome(shop) == outcome(first_import(shop, woo(*rows), f"fresh{step}"))
    assert kept_text >= 3


def mugs(price="20.00", quantity=10):
    return shopify(product("Blue Mug", price=price, quantity=quantity), product("Red Mug", price="15.00"))


def test_a_running_server_sees_new_offers_and_the_index_is_shared_until_the_text_changes(shop):
    shop.publish(mugs())
    assert shop.found("mug", max_price=16, in_stock_only=True) == ["Red Mug"]
    before = (catalog_folder(shop.home) / "catalog.db").stat()
    assert shop.publish(mugs("9.00", 2)).only_offers_changed
    assert os.path.samestat(before, (catalog_folder(shop.home) / "catalog.db").stat())
    assert sorted(shop.found("mug", max_price=16, in_stock_only=True)) == ["Blue Mug", "Red Mug"]
    assert [each[1:] for each in shop.variants("blue-mug")] == [("9.00", "low_stock")]
    assert [path for path in CATALOG.root(shop.home).iterdir() if path.is_dir()] == [
        catalog_folder(shop.home)
    ]


@pytest.mark.parametrize("change", ["language", "currency", "code", "index", "cache"])
def test_nothing_is_kept_that_may_be_wrong(shop, change, monkeypatch):
    shop.publish(mugs())
    options = {"language": {"settings": {"shop": {"language": "de"}}}, "currency": {"currency": "EUR"}}
    if change == "code":
        monkeypatch.setattr(import_cache, "code_version", lambda: "later")
    elif change in ("index", "cache"):
        path = next(shop.home.rglob("*.idx" if change == "index" else "catalog_import.bin"))
        path.write_bytes(path.read_bytes()[:-1] + b"?")
    assert not shop.publish(mugs("9.00"), **options.get(change, {})).only_offers_changed


def test_an_import_succeeds_though_its_cache_cannot_be_written(shop):
    (shop.home / "cache" / "catalog_import.bin").mkdir(parents=True)
    shop.publish(mugs("9.00"))
    assert shop.found("blue mug", max_price=10) == ["Blue Mug"]


def test_a_file_system_without_links_gets_copies(shop, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    shop.publish(mugs())
    assert shop.publish(mugs("9.00")).only_offers_changed
    assert shop.found("blue mug", max_price=10) == ["Blue Mug"]


def test_a_large_file_which_is_packed_and_shared_among_workers_gives_what_a_small_one_gives(
    shop, monkeypatch
):
    rows = [product(f"Coat {n}", name1="Size", value1="S", body="<p>Warm &amp; dry</p>") for n in range(12)]
    # Rows that are far from their products' first, and a size that a spreadsheet made a date.
    rows += [variant(f"coat-{n}", size, price="€5" * (n == 3)) for size in ("M", "10-Dec") for n in range(12)]
    small = first_import(shop, shopify(*rows), "small")
    monkeypatch.setattr(packed_listings, "MAX_UNPACKED", 3)
    monkeypatch.setattr(products_csv, "_BATCH_TO_PACK", 2)
    use_workers(monkeypatch, batch_size=5)
    shop.publish(shopify(*rows))
    assert "made an option's value a date" in shop.warnings
    assert outcome(shop) == outcome(small)
