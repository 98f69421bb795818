"""What orders share: goods, variants, lists of gaps and the spelling of labels, and the IDs of these.

Which variant a name means, and how a label is spelled, depend on the order in which they were first used.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Self

from msgspec import Struct

from counterhand.core.text import lookup_key
from counterhand.ingest.orders.model import OrderedProduct
from counterhand.ingest.orders.variants import Variants, variant_key
from counterhand.snapshots.orders.numbering import PER_SECOND

# As in the `goods` table: key, SKU, name, category and unit.
Goods = tuple[str, str, str, str, str]


class FirstUses(Struct):
    """Each value with the number of the first order that has it. The earliest come first."""

    goods: dict[Goods, int] = {}
    # Of the ledger's lines.
    unlisted: dict[OrderedProduct, int] = {}
    labels: dict[str, int] = {}

    def extend(self, later: Self) -> None:
        for own, others in zip(self._kinds(), later._kinds(), strict=True):
            for value, number in others.items():
                own.setdefault(value, number)

    def redone(self, spans: Iterable[range], fresh: Self) -> Self | None:
        """Return the first uses once the orders in these seconds are replaced by those with `fresh`.

        None means that a value has lost its first use, so that only the other orders can tell its next.
        """
        merged, seconds = type(self)(), {span.start // PER_SECOND for span in spans}
        for old, new, result in zip(self._kinds(), fresh._kinds(), merged._kinds(), strict=True):
            kept = []
            for value, number in old.items():
                if number // PER_SECOND not in seconds:
                    kept.append((value, number))
                elif value not in new or new[value] // PER_SECOND > number // PER_SECOND:
                    return None
            for value, number in sorted([*kept, *new.items()], key=lambda use: use[1]):
                result.setdefault(value, number)
        return merged

    def _kinds(self) -> list[dict[Any, int]]:
        return [self.goods, self.unlisted, self.labels]


class Ids(Struct):
    """What a snapshot's rows hold in place of each value."""

    goods: dict[Goods, int] = {}
    gap_lists: dict[tuple[str, ...], int] = {}
    # By `variant_key`. Two names of one variant have one ID.
    variants: dict[str, int] = {}
    spellings: dict[str, str] = {}


class SharedValues:
    """Gives IDs to values as they are first used. Those in `earlier` keep theirs where they can."""

    def __init__(self, listed: Iterable[OrderedProduct], earlier: Ids) -> None:
        self.first_uses = FirstUses()
        self.ids = Ids(dict(earlier.goods), dict(earlier.gap_lists))
        self._earlier = earlier
        self._variants = Variants(listed)
        self._spellings: dict[str, str] = {}
        # Each variant's ID, by its place in `_variants`.
        self._variant_ids: list[int] = []
        self._taken: set[int] = set()
        self._next_id = max(earlier.variants.values(), default=-1) + 1
        for key in self._variants.listed_keys():
            self.ids.variants[key] = self._add_variant(key)

    def take(self, uses: FirstUses) -> None:
        """Uses must come in the order of their orders."""
        ids = self.ids
        self.first_uses.extend(uses)
        for goods in uses.goods:
            ids.goods.setdefault(goods, len(ids.goods))
        for label in uses.labels:
            # Shoppers type one code in any letter case.
            ids.spellings[label] = label and self._spellings.setdefault(lookup_key(label), label)
        for product in uses.unlisted:
            if (place := self._variants.place_of(product)) == len(self._variant_ids):
                self._add_variant(variant_key(product))
            ids.variants[variant_key(product)] = self._variant_ids[place]

    def keeps_earlier_ids(self) -> bool:
        """Whether the rows that were written with `earlier` are still right."""
        ids, earlier = self.ids, self._earlier
        return all(ids.variants.get(key, known) == known for key, known in earlier.variants.items()) and all(
            ids.spellings[label] == known for label, known in earlier.spellings.items()
        )

    def variant_rows(self, scale: int) -> Iterator[tuple[Any, ...]]:
        described = zip(self._variant_ids, self._variants.described(), strict=True)
        for number, (key, product_key, product_name, each) in described:
            names = (key, each.sku, each.name or key, product_key, product_name, each.category)
            stock = None if each.stock is None or not each.listed_id else float(each.stock)
            cost = None if each.cost is None else float(each.cost * scale)
            yield (number, *names, each.unit, stock, cost, each.is_active is not False)

    def _add_variant(self, key: str) -> int:
        number = self._earlier.variants.get(key)
        if number is None or number in self._taken:
            number, self._next_id = self._next_id, self._next_id + 1
        self._taken.add(number)
        self._variant_ids.append(number)
        return number
