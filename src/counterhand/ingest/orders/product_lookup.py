"""Finding the listed variant that a line of an order names only by SKU and title."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, Protocol, TypeVar

from counterhand.core.text import lookup_key

_Key = tuple[str | None, str | None]


class _Variant(Protocol):
    @property
    def sku(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def cost(self) -> object: ...
    @property
    def is_active(self) -> bool | None: ...


V = TypeVar("V", bound=_Variant)


class ProductLookup(Generic[V]):
    """Real shops repeat or omit SKUs, so a variant is found only where its cost is not in doubt."""

    def __init__(self, variants: Iterable[V]) -> None:
        groups: dict[_Key, list[V]] = defaultdict(list)
        for variant in variants:
            for key in _keys(variant.sku, variant.name):
                groups[key].append(variant)
        self._found = {key: _the_one(group) for key, group in groups.items()}

    def find(self, sku: str, name: str) -> V | None:
        return next(filter(None, map(self._found.get, _keys(sku, name))), None)


def _keys(sku: str, name: str) -> list[_Key]:
    """The ways to find a variant, the most exact first. None stands for any SKU or name."""
    sku, name = lookup_key(sku), lookup_key(name)
    return [(sku, name), (sku, None), (None, name)] if sku else [(sku, name), (None, name)]


def _the_one(variants: list[V]) -> V | None:
    """A draft is often a copy of an active product, so it yields. Copies with one cost count as one."""
    preferred = [variant for variant in variants if variant.is_active] or variants
    return preferred[0] if len({variant.cost for variant in preferred}) == 1 else None
