"""NorthPeak's products, written as the WooCommerce export that its owner would download."""

import csv
import random
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count, product
from pathlib import Path

from counterhand.core.text import slug
from counterhand.owner.demo.order_builder import Goods
from counterhand.owner.demo.pictures import picture_path

_COLUMNS = (
    *("ID", "Type", "SKU", "Name", "Published", "Visibility in catalog", "Description", "In stock?", "Stock"),
    *(
        "Backorders allowed?",
        "Sale price",
        "Regular price",
        "Categories",
        "Tags",
        "Parent",
        "Cost of goods",
        "Brands",
        "Images",
    ),
    *("Attribute 1 name", "Attribute 1 value(s)", "Attribute 2 name", "Attribute 2 value(s)"),
)
_SEED = 7


@dataclass
class _Product:
    sku: str
    name: str
    price: int
    category: str
    description: str
    # Stock counts, keyed by the variant's values for `options`.
    stock: Mapping[tuple[str, ...], int]
    options: tuple[str, ...] = ("Size",)
    brand: str = "NorthPeak"
    tags: list[str] = field(default_factory=list)
    sale_price: int | None = None
    takes_backorders: bool = False
    is_draft: bool = False
    # One of those in `drawings.toml`.
    shape: str = "jacket"


_FIXED = (
    _Product(
        "JACKET-AURORA",
        "Aurora Running Jacket",
        129,
        "Clothing > Jackets",
        "A featherweight shell for dark mornings. It sheds wind and light rain, reflects from every side and "
        "packs into its own pocket.",
        {("S",): 3, ("M",): 0, ("L",): 8},
        tags=["running", "reflective"],
    ),
    _Product(
        "SHOE-TRAIL-01",
        "Trail Runner Shoes",
        119,
        "Footwear > Shoes",
        "Running shoes with deep lugs for mud and loose rock, and a mesh upper that drains fast.",
        {("8",): 5, ("9",): 2, ("10",): 0},
        tags=["running", "trail"],
        shape="shoe",
    ),
    _Product(
        "JACKET-BOREALIS",
        "Borealis Prototype Jacket",
        349,
        "Clothing > Jackets",
        "Next winter's flagship. Not announced yet.",
        {("M",): 12},
        is_draft=True,
    ),
)


def write_export(path: Path, restocked: Collection[str] = (), pictures: str = "") -> None:
    """Write the export, with the SKUs in `restocked` in stock. `pictures` is their host, if they have one."""
    numbers = count(101)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, _COLUMNS)
        writer.writeheader()
        for item in (*_FIXED, *_ranges()):
            for row in _rows(item, pictures):
                delivery = {"Stock": 12, "In stock?": 1} if row["SKU"] in restocked else {}
                writer.writerow({"ID": next(numbers), **row, **delivery})


def goods() -> tuple[Goods, ...]:
    """Return the published variants as the shop's orders know them. A few sell far more than the rest."""
    items = [item for item in (*_FIXED, *_ranges()) if not item.is_draft]
    ranks = [1, 2, *random.Random(_SEED).sample(range(3, len(items) + 1), len(items) - 2)]
    listed: list[Goods] = []
    for item, rank in zip(items, ranks, strict=True):
        category, price = item.category.rpartition(" > ")[2], item.sale_price or item.price
        for values, quantity in item.stock.items():
            named = (len(listed) + 1, _sku(item, values), f"{item.name}, {' / '.join(values)}", category)
            popularity = 1 / rank / len(item.stock)
            listed.append(
                Goods(*named, "pcs", price, _cost(item), quantity, item.name, item.brand, popularity)
            )
    return tuple(listed)


def _sku(item: _Product, values: tuple[str, ...]) -> str:
    return slug(" ".join((item.sku, *values))).upper()


def _cost(item: _Product) -> float:
    return round(item.price * 0.43, 2)


def _ranges() -> Iterator[_Product]:
    """Generate a few named models of each kind of product in `ranges.toml`."""
    ranges = tomllib.loads(Path(__file__).with_name("ranges.toml").read_text("utf-8"))
    rng = random.Random(_SEED)
    for kind in ranges["kinds"]:
        for model in rng.sample(ranges["models"], 6):
            choices = {
                "Size": ranges["sizes"].get(kind.get("sizes")),
                "Color": rng.sample(ranges["colors"], 2),
            }
            options = {name: values for name, values in choices.items() if values}
            price = round(kind["price"] * rng.uniform(0.8, 1.3))
            yield _Product(
                slug(f"{kind['code']} {model}").upper(),
                f"{model} {kind['name']}",
                price,
                kind["category"],
                f"{kind['description']} {rng.choice(ranges['closings'])}",
                {values: rng.choice((0, 0, 2, 6, 14, 27)) for values in product(*options.values())},
                tuple(options),
                rng.choice(ranges["brands"]),
                kind["tags"],
                sale_price=round(price * 0.8) if rng.random() < 0.15 else None,
                takes_backorders=rng.random() < 0.05,
                shape=kind["shape"],
            )


def _rows(item: _Product, pictures: str) -> Iterator[dict[str, object]]:
    def picture(values: tuple[str, ...]) -> str:
        color = dict(zip(item.options, values, strict=True)).get("Color", "Blue")
        return pictures and pictures + picture_path(item.shape, color)

    shared = {"Name": item.name, "Published": -1 if item.is_draft else 1, "Visibility in catalog": "visible"}
    yield {
        **shared,
        "Type": "variable",
        "SKU": item.sku,
        "Description": item.description,
        "Brands": item.brand,
        "Images": picture(next(iter(item.stock))),
        "Categories": item.category,
        "Tags": ", ".join(item.tags),
        **_attributes(item, [", ".join(dict.fromkeys(values)) for values in zip(*item.stock, strict=True)]),
    }
    for values, quantity in item.stock.items():
        yield {
            **shared,
            "Type": "variation",
            "SKU": _sku(item, values),
            "Parent": item.sku,
            "Images": picture(values),
            "Stock": quantity,
            "In stock?": int(quantity > 0),
            "Backorders allowed?": int(item.takes_backorders),
            "Regular price": item.price,
            "Sale price": item.sale_price,
            "Cost of goods": f"{_cost(item):.2f}",
            **_attributes(item, list(values)),
        }


def _attributes(item: _Product, values: list[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for number, (name, value) in enumerate(zip(item.options, values, strict=True), 1):
        columns |= {f"Attribute {number} name": name, f"Attribute {number} value(s)": value}
    return columns
