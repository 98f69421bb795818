"""Turning a report's filters, as somebody typed them, into the variants and labels that they mean."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from sqlite3 import Row
from typing import NamedTuple

from counterhand.core.countries import country_code
from counterhand.core.errors import RequestError
from counterhand.core.text import comma_list, lookup_key, quoted
from counterhand.snapshots.orders.model import NONE
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.sales.sums import Selection

_NAMES_OFFERED = 8
# Of 100. "titanum" is 93 like "titanium", and "кружек" 83 like "кружка".
_LEAST_LIKENESS = 80
# What follows the last of these in a name is often a size or a colour.
_LAST_PART = re.compile(r"(?:,| [-–—/]| \()(?!.*(?:,| [-–—/]| \()).*")


class Filters(NamedTuple):
    product: str | None = None
    category: str | None = None
    country: str | None = None
    channel: str | None = None
    promo_code: str | None = None
    # Whether `product` means all that it fits, as in `fitting_variants`.
    is_loose: bool = False


def select(reader: OrdersReader, filters: Filters) -> tuple[Selection, list[str]]:
    """Also returns warnings, which say how a filter was understood or that it matches nothing."""
    warnings: list[str] = []
    variants = None
    if filters.product or filters.category:
        rows = reader.database.execute("SELECT * FROM variants").fetchall()
        if filters.category:
            known = sorted({row["category"] for row in rows} - {""})
            categories = _labels("category", filters.category, known, warnings, _words)
            rows = [row for row in rows if row["category"] in categories]
        if filters.product and rows and filters.is_loose:
            rows = fitting_variants(rows, filters.product, warnings)
        elif filters.product and rows:
            rows = _product(rows, filters.product)
            names = comma_list([quoted(row["name"]) for row in rows], 3)
            warnings += [f"Counted for {quoted(filters.product)}: {names}."] if len(rows) > 1 else []
        variants = [row["id"] for row in rows]
    country = channel = None
    if filters.country:
        code = country_code(filters.country) or filters.country
        country = _labels("country", code, reader.labels("country"), warnings)
    if filters.channel:
        channel = _labels("channel", filters.channel, reader.labels("channel"), warnings)
    codes = promo_codes(reader, filters.promo_code, warnings) if filters.promo_code else None
    return Selection(variants, country, channel, codes), warnings


def promo_codes(reader: OrdersReader, code: str, warnings: list[str]) -> list[str]:
    """Return the stored values that hold this code. An order may have several, set apart by commas."""
    known, key = reader.labels("promo_code"), lookup_key(code)
    found = [label for label in known if key in map(lookup_key, label.split(","))]
    return found or _labels("promo_code", code, known, warnings)


def _labels(
    name: str,
    typed: str,
    known: Sequence[str],
    warnings: list[str],
    loosely: Callable[[str], object] = lookup_key,
) -> list[str]:
    if typed == NONE:
        return [""]
    for key in (lookup_key, loosely):
        if found := [label for label in known if key(label) == key(typed)]:
            return found
    advice = f"The nearest are: {_nearest(typed, known)}." if known else "The data has none at all."
    warnings.append(f"No order has the {name} {quoted(typed)}. {advice}")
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
                warnings.append(f"Counted for {quoted(typed)}: {comma_list(names, _NAMES_OFFERED)}.")
            return found
    raise _no_product(rows, typed)


def goods_named(reader: OrdersReader, typed: str, warnings: list[str]) -> list[int]:
    """Return the goods on orders' lines that are among the `fitting_variants`."""
    variants = fitting_variants(reader.database.execute("SELECT * FROM variants").fetchall(), typed, warnings)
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
        lambda row: key in (lookup_key(row["product"]), lookup_key(row["key"])),
        lambda row: key == lookup_key(row["sku"]),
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
                f"`product` {quoted(typed)} matches {len(products):,} products: "
                f"{comma_list(names, _NAMES_OFFERED)}. Pass one of them, or use group_by=product.",
                code="several_products",
            )
    raise _no_product(rows, typed)


def _no_product(rows: Sequence[Row], typed: str) -> RequestError:
    nearest = _nearest(typed, dict.fromkeys(row["product_name"] for row in rows))
    advice = f"The nearest are: {nearest}." if nearest else "The data has none at all."
    return RequestError(f"No product matches {quoted(typed)}. {advice}", code="not_found")


def _are_sizes_of_one(rows: Sequence[Row]) -> bool:
    """For a source that does not group its products: "Jacket, S" and "Jacket, M" are one thing."""
    return len({_words(_LAST_PART.sub("", row["product_name"])) for row in rows}) == 1


def _nearest(typed: str, names: Iterable[str]) -> str:
    from rapidfuzz import process  # Most filters match, and a server starts sooner without it.

    by_key = {lookup_key(name): name for name in names}
    nearest = process.extract(lookup_key(typed), list(by_key), limit=5)
    return comma_list([quoted(by_key[key]) for key, *_ in nearest])


def _words(text: str) -> frozenset[str]:
    """Without accents, trademark signs or a plural's s."""
    plain = unicodedata.normalize("NFKD", re.sub("[™®℠]", " ", text)).casefold()
    plain = "".join(character for character in plain if not unicodedata.combining(character))
    return frozenset(word.removesuffix("s") if len(word) > 3 else word for word in re.findall(r"\w+", plain))
