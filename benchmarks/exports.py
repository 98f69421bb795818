"""Catalogs to measure with, each as Shopify's export and as documents for Meilisearch."""

import csv
import json
import random
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

SIZES = ("Small", "Medium", "Large")
_HEADER = (
    *(
        "Handle",
        "Title",
        "Body (HTML)",
        "Vendor",
        "Type",
        "Tags",
        "Published",
        "Option1 Name",
        "Option1 Value",
    ),
    *("Variant SKU", "Variant Inventory Tracker", "Variant Inventory Qty", "Variant Price", "Cost per item"),
)
CATEGORIES = [f"Aisle {number}" for number in range(1, 41)]


class Goods(NamedTuple):
    id: str
    name: str
    description: str = ""
    brand: str = ""
    category: str = ""
    tags: tuple[str, ...] = ()
    price: float = 10
    quantities: tuple[int, ...] = (10,)


def titles_only(titles: Mapping[str, str]) -> list[Goods]:
    return [Goods(product, title) for product, title in titles.items()]


def made_up(titles: Mapping[str, str], count: int) -> Iterator[Goods]:
    """Real titles under 2,000 brands, with three others for a description, and one to three variants."""
    chance, names = random.Random(1), list(titles.values())
    syllables = [first + second for first in "bdklmnrstv" for second in "aeiou"]
    brands = ["".join(chance.choices(syllables, k=4)).title() for _ in range(2000)]
    for number in range(count):
        brand, others = chance.choice(brands), chance.choices(names, k=3)
        yield Goods(
            str(number),
            f"{brand} {names[number % len(names)]}",
            ". ".join(others),
            brand,
            chance.choice(CATEGORIES),
            tuple(other.split()[-1] for other in others),
            round(chance.lognormvariate(3.5, 1), 2),
            tuple(chance.choices((0, 2, 25, 60), k=chance.randint(1, 3))),
        )


def write_export(path: Path, catalog: Iterable[Goods]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(_HEADER)
        for goods in catalog:
            is_single = len(goods.quantities) == 1
            body = goods.description and f"<p>{goods.description}</p>"
            about = [goods.name, body, goods.brand, goods.category, ", ".join(goods.tags), "true"]
            about.append("Title" if is_single else "Size")
            for size, quantity in zip(SIZES, goods.quantities, strict=False):
                value, sku = (
                    ("Default Title", f"P{goods.id}") if is_single else (size, f"P{goods.id}-{size[0]}")
                )
                rows.writerow([f"p{goods.id}", *about, value, sku, "shopify", quantity, goods.price, 1])
                about = [""] * len(about)
    return path


def write_documents(path: Path, catalog: Iterable[Goods]) -> Path:
    """What our import publishes of each product, as lines of JSON. Meilisearch ranks fields in this order."""
    with path.open("w", encoding="utf-8") as file:
        for goods in catalog:
            sizes = SIZES[: len(goods.quantities)] if len(goods.quantities) > 1 else ()
            document = {
                "id": goods.id,
                "name": goods.name,
                "brand": goods.brand,
                "category": goods.category,
                "tags": goods.tags,
                "sizes": sizes,
                "description": goods.description,
                "skus": [f"P{goods.id}-{size[0]}" for size in sizes] or [f"P{goods.id}"],
                "price": goods.price,
                "on_hand": any(goods.quantities),
            }
            kept = document if goods.description else {"id": goods.id, "name": goods.name}
            file.write(json.dumps(kept) + "\n")
    return path
