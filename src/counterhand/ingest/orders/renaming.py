"""Telling a product that was renamed from another that has the same SKU, where no list of products says."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from counterhand.core.text import lookup_key
from counterhand.ingest.orders.model import OrderedProduct


class Sales(NamedTuple):
    """Goods as their lines name them, and the times of their first and last sale."""

    product: OrderedProduct
    outlet: str
    first: int
    last: int


def latest_names(every: Iterable[Sales]) -> dict[tuple[str, OrderedProduct], OrderedProduct]:
    """Return, by outlet and goods, what the goods are called now.

    The names of one SKU are one product's if each ended before the next began. Two that were on sale at the
    same time are two products.
    """
    every = sorted(every, key=lambda sales: (sales.last, sales.product.name))
    by_sku, by_group = defaultdict(list), defaultdict(list)
    for sales in every:
        by_sku[sales.outlet, lookup_key(sales.product.sku)].append(sales)
        by_group[sales.outlet, sales.product.group_name].append(sales)
    names = {(sales.outlet, sales.product): sales.product for sales in every}
    groups = {}
    for (outlet, sku), of_sku in by_sku.items():
        if sku and _follow_one_another(of_sku):
            latest = of_sku[-1]
            names |= {(outlet, sales.product): latest.product for sales in of_sku}
            for old in {sales.product.group_name for sales in of_sku} - {"", latest.product.group_name}:
                if by_group[outlet, old][-1].last < latest.first:
                    groups[outlet, old] = latest.product.group_name
    # A size that has not sold since its product was renamed goes with the other sizes.
    return {
        (outlet, sold): replace(now, group_name=groups.get((outlet, now.group_name)) or now.group_name)
        for (outlet, sold), now in names.items()
    }


def _follow_one_another(of_sku: list[Sales]) -> bool:
    spans: dict[str, tuple[int, int]] = {}
    for product, _, first, last in of_sku:
        start, end = spans.get(product.name, (first, last))
        spans[product.name] = min(start, first), max(end, last)
    return all(end < start for (_, end), (start, _) in pairwise(sorted(spans.values())))
