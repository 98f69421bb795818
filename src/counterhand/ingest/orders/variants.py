"""Which variant each line of an order is, and which product that belongs to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from counterhand.core.text import lookup_key
from counterhand.ingest.orders.model import OrderedProduct

NOT_ITEMISED = OrderedProduct("", "(no items listed)")


class Variants:
    """The listed products, and after them whatever else was sold."""

    def __init__(self, listed: Iterable[OrderedProduct], same_products: Mapping[str, str]) -> None:
        self._same_products = same_products
        self._all = sorted(listed, key=lambda product: (product.sku, product.name, product.listed_id))
        self._by_id = {product.listed_id: number for number, product in enumerate(self._all)}
        self._by_sku: dict[str, list[int]] = defaultdict(list)
        self._by_text: dict[tuple[str, str], int] = {}
        for number, product in enumerate(self._all):
            self._by_sku[lookup_key(product.sku)].append(number)
            self._by_text.setdefault((product.sku, product.name), number)

    def place_of(self, product: OrderedProduct, same_as: str = "") -> int:
        """Return the variant's number. Pass unlisted products latest first, since the first names it.

        `same_as` is the SKU or name of what the owner says it is. Pass such products last.
        """
        if key := lookup_key(same_as):
            named = (
                at
                for at, each in enumerate(self._all)
                if key in (lookup_key(each.sku), lookup_key(each.name))
            )
            if (number := next(named, None)) is not None:
                return number
            product = replace(product, group_name=same_as)
        if product.listed_id:
            return self._by_id[product.listed_id]
        if (text := (product.sku, product.name)) not in self._by_text:
            self._by_text[text] = self._reworded(product)
        return self._by_text[text]

    def _reworded(self, product: OrderedProduct) -> int:
        """Two names that are on sale with one SKU are one thing only if one name holds the other."""
        same_sku, words = self._by_sku[lookup_key(product.sku)], _words(product.name)
        if product.sku and len(same_sku) == 1:
            other = _words(self._all[same_sku[0]].name)
            if words <= other or other <= words:
                return same_sku[0]
        same_sku.append(len(self._all))
        self._all.append(product)
        return len(self._all) - 1

    def rows(self, scale: int) -> Iterator[tuple[object, ...]]:
        """Yield the rows of the table `variants`."""
        for number, (key, product_key, product_name, each) in enumerate(self._described()):
            names = (key, each.sku, each.name or key, product_key, product_name, each.category)
            stock = None if each.stock is None else float(each.stock)
            cost = None if each.cost is None else float(each.cost * scale)
            yield (
                number,
                *names,
                each.unit,
                stock,
                cost,
                each.is_active is not False,
                each.brand,
                bool(each.listed_id),
                each.shares_stock,
            )

    def _described(self) -> Iterator[tuple[str, str, str, OrderedProduct]]:
        """Yield each with its key, and its product's key and name. A key is a SKU if that is unique."""
        names = [each.group_name or each.name or each.sku or "(no name)" for each in self._all]
        meant = self._joined(names)
        names, joined = (
            [meant.get(lookup_key(name), name) for name in names],
            set(map(lookup_key, meant.values())),
        )
        # Without a group's name, two things of one name are two products, unless the owner has joined them.
        groups = [
            lookup_key(name) if each.group_name or not each.listed_id or lookup_key(name) in joined else at
            for at, (name, each) in enumerate(zip(names, self._all, strict=True))
        ]
        sizes, spelled = Counter(groups), dict(zip(groups, names, strict=True))
        # A variant that is no longer listed has the category of its product.
        categories = {
            group: each.category for group, each in zip(groups, self._all, strict=True) if each.category
        }
        brands = {group: each.brand for group, each in zip(groups, self._all, strict=True) if each.brand}
        variant_keys, product_keys = _UniqueKeys(), _UniqueKeys()
        for at, (each, group) in enumerate(zip(self._all, groups, strict=True)):
            has_own_sku = each.sku and len(self._by_sku[lookup_key(each.sku)]) == 1
            key = variant_keys.of(at, each.sku if has_own_sku else each.name or names[at])
            yield (
                key,
                product_keys.of(group, key if sizes[group] == 1 else spelled[group]),
                spelled[group],
                replace(
                    each,
                    category=each.category or categories.get(group, ""),
                    brand=each.brand or brands.get(group, ""),
                ),
            )

    def _joined(self, names: list[str]) -> dict[str, str]:
        """Return, by the key of a product's name, the name of the product that the owner says it is."""
        if not self._same_products:
            return {}
        by_sku = {lookup_key(each.sku): name for each, name in zip(self._all, names, strict=True) if each.sku}
        present = set(map(lookup_key, names))
        return {
            lookup_key(name): by_sku.get(lookup_key(meant), meant)
            for name, meant in self._same_products.items()
            if lookup_key(name) in present
        }


class _UniqueKeys:
    def __init__(self) -> None:
        self._keys: dict[object, str] = {}
        self._uses: Counter[str] = Counter()

    def of(self, thing: object, wanted: str) -> str:
        if thing not in self._keys:
            self._uses[wanted] += 1
            self._keys[thing] = wanted if self._uses[wanted] == 1 else f"{wanted} #{self._uses[wanted]}"
        return self._keys[thing]


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", name.casefold()))
