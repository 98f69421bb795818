"""Finding variants by a reference, a barcode, or all or part of a SKU."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from counterhand.core.text import lookup_key
from counterhand.snapshots.catalog.codes import without_separators
from counterhand.snapshots.catalog.offers.table import Numbers, Selection
from counterhand.snapshots.catalog.reader import CatalogReader

_SHORTEST_PART = 3
_MAX_WORDS = 6
_LOOKS_LIKE_A_SKU = re.compile(r".*[^\W\d].*\d.*|.*\d.*[^\W\d].*|.*[-_/.#].*|\d{4,}")
_ONE_LONG_CODE = re.compile(r"(?=.*\d\d\d)\S{5,}")


class CodeMatches(NamedTuple):
    # The best first.
    products: list[int]
    offers: Selection


def looks_like_a_sku(text: str) -> bool:
    return bool(_LOOKS_LIKE_A_SKU.fullmatch(text))


def code_matches(
    catalog: CatalogReader, text: str, *, has_unknown_word: bool, has_word_matches: bool
) -> CodeMatches:
    """A whole code comes first, then SKUs that start with the text. Failing those, SKUs that contain it."""
    key = lookup_key(text)
    bare = without_separators(key)
    tiers = [_named(catalog, key)]
    # A catalog word is not treated as part of a SKU: "red" must not match REDLINE-2.
    is_code = looks_like_a_sku(key) or has_unknown_word
    if len(key) == _SHORTEST_PART - 1 and is_code and not has_word_matches and key.isalnum():
        tiers.append(_containing(catalog, key, as_word=True))
    if len(key) >= _SHORTEST_PART and key.count(" ") < _MAX_WORDS and _is_in_some_code(catalog, bare):
        # Without its point or slash, the measure 1.5 or 3/4 would be the SKU 15 or 34.
        is_measure = len(bare) < 5 and bare.isdigit() and bare != key
        is_joinable = len(bare) >= _SHORTEST_PART and not is_measure
        if not len(tiers[0]) and is_joinable and (is_code or not has_word_matches):
            tiers.append(_containing(catalog, f"\n{bare}\n"))
        if is_code:
            tiers.append(_containing(catalog, f"\n{key}"))
        may_be_part = is_code and (not has_word_matches or _ONE_LONG_CODE.fullmatch(key))
        if may_be_part and is_joinable and not any(map(len, tiers)):
            # Letters alone, or a few characters, must be a whole part of the SKU, since they hide in many
            # codes.
            tiers.append(_containing(catalog, bare, as_word=key.isalpha() or len(bare) == _SHORTEST_PART))
    return _best_for_each_product(catalog, tiers)


def _named(catalog: CatalogReader, key: str) -> Numbers:
    products = catalog.offers.products
    rows: list[int] = []
    for number, position in catalog.named(key):
        first, count = int(products["first_offer"][number]), int(products["offers"][number])
        rows += range(first, first + count) if position < 0 or not count else [first + position]
    return np.array(rows, np.int64)


def _is_in_some_code(catalog: CatalogReader, bare: str) -> bool:
    """At most one scan, which spares most queries the others."""
    table, text = catalog.offers, bare.encode()
    return table.code_filter.may_contain(text) and bool(re.search(re.escape(text), table.files.codes))


def _containing(catalog: CatalogReader, text: str, *, as_word: bool = False) -> Numbers:
    codes, wanted = catalog.offers.files.codes, text.encode()
    places, at = [], codes.find(wanted)
    while at >= 0:
        around = codes[at - 1 : at], codes[at + len(wanted) : at + len(wanted) + 1]
        if not as_word or not any(map(bytes.isalpha if text.isalpha() else bytes.isalnum, around)):
            places.append(at + 1)
        at = codes.find(wanted, at + 1)
    if not places:
        return np.array([], np.int64)
    return np.searchsorted(catalog.offers.offers["codes_at"], places, side="right") - 1


def _best_for_each_product(catalog: CatalogReader, tiers: Sequence[Numbers]) -> CodeMatches:
    products: list[int] = []
    rows = np.array([], np.int64)
    for tier in filter(len, tiers):
        found = Selection(catalog.offers, np.unique(tier))
        found = found.where(~np.isin(found.owners, products))
        products += found.products.tolist()
        rows = np.union1d(rows, found.rows)
    return CodeMatches(products, Selection(catalog.offers, rows))
