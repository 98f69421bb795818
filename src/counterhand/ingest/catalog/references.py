"""Unique references by which tools find products and variants, even if SKUs are missing or repeated."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from counterhand.core.text import clean_line, lookup_key
from counterhand.snapshots.catalog.model import MAX_REFERENCE_LENGTH, Option


class Names(Struct, gc=False):
    """What a product's references are made from."""

    handle: str
    source_id: str
    is_handle_generated: bool
    sku: str
    # Of each variant.
    skus: tuple[str, ...]
    options: tuple[tuple[Option, ...], ...]


class References(Struct, array_like=True, gc=False):
    handle: str
    product: str
    variants: tuple[str, ...]


def assign_references(products: Sequence[Names]) -> list[References]:
    """Give every product a unique handle, and every product and variant an unambiguous reference."""
    handles = _unique_handles(_preferred_handles(products))
    handle_keys = set(map(lookup_key, handles))
    uses = Counter(lookup_key(sku) for product in products for sku in _skus(product) if sku)
    # Most catalogs need no name made up, and so are spared this copy.
    taken = cache(lambda: handle_keys | uses.keys())

    def is_usable(sku: str, own_handle: str) -> bool:
        if not sku:
            return False
        key = lookup_key(sku)
        is_free = key not in handle_keys or key == lookup_key(own_handle)
        return uses[key] == 1 and is_free and len(sku) <= MAX_REFERENCE_LENGTH

    def variant_reference(handle: str, sku: str, options: tuple[Option, ...], is_only: bool) -> str:
        if is_usable(sku, handle if is_only else ""):
            return sku
        if is_only and not options:
            return handle
        values = "/".join(option.value or "any" for option in options)
        return _unique_name(f"{handle}:{values or sku or 'default'}", taken())

    referenced = []
    for product, handle in zip(products, handles, strict=True):
        is_only = len(product.skus) == 1
        variants = [
            variant_reference(handle, *each, is_only)
            for each in zip(product.skus, product.options, strict=True)
        ]
        own_skus = (product.sku, *product.skus) if is_only else (product.sku,)
        reference = next((sku for sku in own_skus if is_usable(sku, handle)), handle)
        referenced.append(References(handle, reference, tuple(variants)))
    return referenced


def _preferred_handles(products: Sequence[Names]) -> list[tuple[str, str]]:
    """Return (handle, source ID) pairs. A generated handle gets a suffix if it is another item's SKU."""
    if not any(product.is_handle_generated for product in products):
        return [(product.handle, clean_line(product.source_id)) for product in products]
    skus = Counter(lookup_key(sku) for product in products for sku in (product.sku, *product.skus))
    preferred = []
    for product in products:
        key, source_id = lookup_key(product.handle), clean_line(product.source_id)
        own_skus = [product.sku, *(product.skus if len(product.skus) == 1 else ())]
        clashes = product.is_handle_generated and skus[key] > list(map(lookup_key, own_skus)).count(key)
        preferred.append(
            (f"{product.handle}-{source_id or 'product'}" if clashes else product.handle, source_id)
        )
    return preferred


def _unique_handles(handles: Sequence[tuple[str, str]]) -> list[str]:
    """Every duplicate gets its source ID appended, so input order does not matter."""
    uses = Counter(lookup_key(handle) for handle, _ in handles)
    taken: set[str] = set()
    return [
        _unique_name(f"{handle}-{source_id}" if source_id and uses[lookup_key(handle)] > 1 else handle, taken)
        for handle, source_id in handles
    ]


def _skus(product: Names) -> Sequence[str]:
    is_shared = (
        len(product.skus) == 1 and product.sku and lookup_key(product.skus[0]) == lookup_key(product.sku)
    )
    return product.skus if is_shared else (*product.skus, product.sku)


def _unique_name(wanted: str, taken: set[str]) -> str:
    if len(wanted) > MAX_REFERENCE_LENGTH - 8:
        wanted = f"{wanted[:200].rstrip()}~{hashlib.sha256(wanted.encode()).hexdigest()[:12]}"
    name, number = wanted, 1
    while lookup_key(name) in taken:
        # Counting up one by one would take quadratic time where thousands of names collide.
        number = number + 1 if number < 9 else len(taken) + number
        name = f"{wanted}~{number}"
    taken.add(lookup_key(name))
    return name
