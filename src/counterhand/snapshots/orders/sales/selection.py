"""Turning a report's filters, as somebody typed them, into the variants and labels that they mean."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from sqlite3 import Row

from counterhand.core.errors import RequestError
from counterhand.core.notices import Notice
from counterhand.core.text import comma_list, lookup_key, quoted, without_accents
from counterhand.snapshots.orders.metrics.definitions import BOUGHT_WITH, SALES_FILTERS, VARIANT_ID, Dimension
from counterhand.snapshots.orders.metrics.query import Filters
from counterhand.snapshots.orders.model import NONE
from counterhand.snapshots.orders.naming import with_known_channels
from counterhand.snapshots.orders.reader import OrdersReader

_NAMES_OFFERED = 8
# Of 100. "titanum" is 93 like "titanium", and "кружек" 83 like "кружка".
_LEAST_LIKENESS = 80
# What follows the last of these in a name is often a size or a colour.
_LAST_PART = re.compile(r"(?:,| [-–—/]| \()(?!.*(?:,| [-–—/]| \()).*")
# Each call compares the same names again.
_key = lru_cache(maxsize=2**15)(lookup_key)


def select(reader: OrdersReader, typed: Mapping[str, str], *, is_loose: bool) -> tuple[Filters, list[str]]:
    """Also returns warnings, which say how a filter was understood or that it matches nothing.

    With `is_loose`, `product` means all that it fits, as in `fitting_variants`.
    """
    warnings: list[str] = []
    filters: dict[Dimension, Sequence[object]] = {
        SALES_FILTERS[name]: values_named(reader, SALES_FILTERS[name], text, warnings)
        for name, text in typed.items()
        if name not in ("product", BOUGHT_WITH.name)
    }
    if product := typed.get("product"):
        if (rows := reader.variants(filters)) and is_loose:
            rows = fitting_variants(rows, product, warnings)
        elif rows and len(rows := _product(rows, product)) > 1:
            names = comma_list([quoted(row["name"]) for row in rows], 3)
            warnings.append(Notice("counted_for", text=quoted(product), names=names))
        filters[VARIANT_ID] = [row["id"] for row in rows]
        warnings += _near_names(reader, rows)
    if held := typed.get(BOUGHT_WITH.name):
        rows = reader.variants()
        rows = fitting_variants(rows, held, warnings) if is_loose else _product(rows, held)
        filters[BOUGHT_WITH] = [row["id"] for row in rows]
    return filters, warnings


def _near_names(reader: OrdersReader, counted: Sequence[Row]) -> list[str]:
    """A marketplace's title for a product often holds its name and more, and is then another product here."""
    products = {row["product"]: _words(row["product_name"]) for row in counted}
    near = [
        quoted(row["product_name"])
        for row in (reader.variants() if len(products) <= _NAMES_OFFERED else ())
        if row["product"] not in products
        and any(own and own <= _words(row["product_name"]) for own in products.values())
    ]
    return [Notice("not_counted", "join_products", names=comma_list(dict.fromkeys(near), 3))] if near else []


def values_named(reader: OrdersReader, dimension: Dimension, typed: str, warnings: list[str]) -> list[str]:
    """Return the dimension's stored values that the text means, in any letter case."""
    if typed == NONE:
        return [""]
    keys, typed = reader.keys_of(dimension), dimension.key_of_typed(typed) or typed
    if dimension.name == "channel":
        typed = with_known_channels(reader.metadata.channel_names).get(typed.casefold(), typed)
    wanted = lookup_key(typed)
    tests: tuple[Callable[[str], bool], ...] = (
        lambda key: dimension.is_list and wanted in map(lookup_key, key.split(",")),
        lambda key: wanted == lookup_key(key),
        lambda key: wanted == lookup_key(dimension.name_of(key)),
        lambda key: _words(typed) == _words(key) and dimension.name != "promo_code",
        lambda key: dimension.name == "region" and wanted == lookup_key(key.partition("-")[2]),
    )
    for is_meant in tests:
        if found := [value for value, key in keys.items() if is_meant(key)]:
            return found
    if dimension.name == "payment_method" and (
        longer := [
            value for value, key in keys.items() if "+" not in key and lookup_key(key).startswith(wanted)
        ]
    ):
        names = comma_list([quoted(keys[value]) for value in longer], 3)
        warnings.append(Notice("counted_for", text=quoted(typed), names=names))
        return longer
    names = _nearest(typed, keys.values())
    code = "no_such_label" if keys else "no_labels"
    warnings.append(Notice(code, dimension=dimension.name, text=quoted(typed), names=names))
    return []


def fitting_variants(rows: Sequence[Row], typed: str, warnings: list[str]) -> list[Row]:
    """Return all that the text means, as a SKU, a category or words of names, even misspelt.

    A warning names the products, unless the text is the SKU or the name of just one.
    """
    key, words = lookup_key(typed), _words(typed)
    tests = _name_tests(typed)
    exact, partial = tests[:4], tests[4:]
    for test in (
        *exact,
        lambda row: words and words == _words(row["category"]),
        *partial,
        lambda row: _has_similar_words(row["category"], words) and len(_words(row["category"])) == len(words),
        lambda row: _has_similar_words(f"{row['product_name']} {row['name']}", words),
        lambda row: _has_similar_words(f"{row['product_name']} {row['name']} {row['category']}", words),
        lambda row: lookup_key(row["sku"]).startswith(f"{key}-"),
    ):
        if found := list(filter(test, rows)):
            names = list(dict.fromkeys(quoted(row["product_name"]) for row in found))
            if test not in exact or len(names) > 1:
                warnings.append(
                    Notice("counted_for", text=quoted(typed), names=comma_list(names, _NAMES_OFFERED))
                )
            return found
    raise _no_product(rows, typed)


def goods_named(reader: OrdersReader, typed: str, warnings: list[str]) -> list[int]:
    """Return the goods on orders' lines that are among the `fitting_variants`."""
    variants = fitting_variants(reader.variants(), typed, warnings)
    own_skus = {row["sku"] for row in variants if row["sku"] == row["key"]}
    names = {(row["sku"], row["name"]) for row in variants}
    goods = reader.database.execute("SELECT id, coalesce(sku, ''), coalesce(name, '') FROM goods")
    return [number for number, sku, name in goods if sku in own_skus or (sku, name) in names]


def _has_similar_words(name: str, words: frozenset[str]) -> bool:
    from rapidfuzz import fuzz

    known = _words(name)
    return bool(words) and all(
        word in known
        or (len(word) > 4 and word.isalpha() and any(fuzz.ratio(word, k) >= _LEAST_LIKENESS for k in known))
        for word in words
    )


def _name_tests(typed: str) -> tuple[Callable[[Row], object], ...]:
    """The ways in which text can name a variant. The first four take a whole SKU or name."""
    key, words = lookup_key(typed), _words(typed)
    return (
        lambda row: key in (_key(row["product"]), _key(row["key"])),
        lambda row: key == _key(row["sku"]),
        lambda row: words and words == _words(row["product_name"]),
        lambda row: words and words == _words(row["name"]),
        lambda row: words and words <= _words(f"{row['product_name']} {row['name']}"),
        lambda row: words and all(word in lookup_key(row["name"]) for word in words),
    )


def _product(rows: Sequence[Row], typed: str) -> list[Row]:
    for test in _name_tests(typed):
        if found := list(filter(test, rows)):
            products = {row["product"]: row["product_name"] for row in found}
            if len(products) == 1 or _are_sizes_of_one(found):
                return found
            names = [
                quoted(each) if name == each else f"{quoted(each)} ({name})"
                for each, name in products.items()
            ]
            raise RequestError(
                Notice(
                    "several_products",
                    text=quoted(typed),
                    count=len(products),
                    names=comma_list(names, _NAMES_OFFERED),
                ),
                code="several_products",
            )
    raise _no_product(rows, typed)


def _no_product(rows: Sequence[Row], typed: str) -> RequestError:
    nearest = _nearest(typed, dict.fromkeys(row["product_name"] for row in rows))
    notice = Notice("no_product" if nearest else "no_product_at_all", text=quoted(typed), names=nearest)
    return RequestError(notice, code="not_found")


def _are_sizes_of_one(rows: Sequence[Row]) -> bool:
    """Whether the names differ only in a size or colour, as "Jacket, S" and "Jacket, M" do."""
    return len({_words(_LAST_PART.sub("", row["product_name"])) for row in rows}) == 1


def _nearest(typed: str, names: Iterable[str]) -> str:
    from rapidfuzz import process  # Most filters match, and a server starts sooner without it.

    by_key = {lookup_key(name): name for name in names}
    nearest = process.extract(lookup_key(typed), list(by_key), limit=5)
    return comma_list([quoted(by_key[key]) for key, *_ in nearest])


@lru_cache(maxsize=2**15)
def _words(text: str) -> frozenset[str]:
    """Without accents, trademark signs or a plural's s."""
    plain = without_accents(re.sub("[™®℠]", " ", text)).casefold()
    return frozenset(word.removesuffix("s") if len(word) > 3 else word for word in re.findall(r"\w+", plain))
