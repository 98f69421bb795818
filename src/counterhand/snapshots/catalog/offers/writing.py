"""Writing the offers' files from products."""

import math
import sqlite3
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import closing
from functools import lru_cache, partial
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from counterhand.core.text import lookup_key
from counterhand.snapshots.catalog.codes import without_separators
from counterhand.snapshots.catalog.model import Option, Product, StockStatus, Variant
from counterhand.snapshots.catalog.offers import files, keys
from counterhand.snapshots.catalog.option_kinds import OptionKind, basic_colors, kind_of
from counterhand.snapshots.catalog.tokenizer import Language

T = TypeVar("T", bound=Hashable)

# Stands in for the variants of a group whose members are all unpublished, so that it is still found.
_NO_VARIANT = Variant("", StockStatus.UNKNOWN)
_BATCH = 5000


class _Groups(Generic[T]):
    """Numbers the distinct values of one field."""

    def __init__(self, keys_of: Callable[[T], Iterable[str]]) -> None:
        self._keys_of = keys_of
        self.numbers: dict[T, int] = {}

    def number(self, value: T) -> int:
        return self.numbers.setdefault(value, len(self.numbers))

    def keys(self) -> Iterator[tuple[str, int]]:
        return ((key, number) for value, number in self.numbers.items() for key in self._keys_of(value))


def write_offers(folder: Path, products: Iterable[Product], language: Language) -> None:
    """`products` are numbered from 1. The first row of each array is a blank."""
    writer = _OfferWriter(language)
    with (
        (folder / files.PRODUCTS_FILE).open("wb") as product_file,
        (folder / files.OFFERS_FILE).open("wb") as offer_file,
        (folder / files.CODES_FILE).open("wb") as code_file,
    ):

        def flush() -> None:
            product_file.write(np.array(writer.products, files.PRODUCT_FIELDS).tobytes())
            offer_file.write(np.array(writer.offers, files.OFFER_FIELDS).tobytes())
            code_file.writelines(writer.codes)
            writer.products, writer.offers, writer.codes = [], [], []

        for number, product in enumerate(products, 1):
            writer.add(number, product)
            if number % _BATCH == 0:
                flush()
        flush()
    with closing(sqlite3.connect(folder / files.KEYS_FILE)) as database:
        database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {files.TABLES}")
        writer.write_keys(database)
        database.commit()


class _OfferWriter:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._brands: _Groups[str] = _Groups(partial(keys.of_brand, language=language))
        self._categories: _Groups[tuple[str, ...]] = _Groups(partial(keys.of_categories, language=language))
        self._nouns: _Groups[str] = _Groups(lambda term: [keys.word(term)])
        self._options: _Groups[tuple[tuple[Option, ...], tuple[str, ...]]] = _Groups(
            lambda group: keys.of_options(*group, language)
        )
        self._kind_of = lru_cache(maxsize=8192)(partial(kind_of, language=language))
        self._offer_count, self._codes_length = 1, 1
        self.products: list[tuple[object, ...]] = [(0, 0, 0, 0, 0, math.nan, False, False)]
        self.offers: list[tuple[object, ...]] = [(0,) * len(files.OFFER_FIELDS)]
        self.codes = [b"\n"]

    def add(self, number: int, product: Product) -> None:
        if not product.is_searchable:
            self.products.append((self._offer_count, 0, 0, 0, 0, math.nan, False, False))
            return
        variants = product.variants or (_NO_VARIANT,)
        self.products.append(
            (
                self._offer_count,
                len(variants),
                self._brands.number(product.brand),
                self._categories.number(product.categories),
                self._nouns.number(keys.head_term(product.name, self._language)),
                product.created_at.timestamp() if product.created_at else math.nan,
                bool(product.price_per),
                any(variant.status.is_on_hand for variant in variants),
            )
        )
        colors = basic_colors(self._language)
        in_name = tuple(colors[term] for term in self._language.main_terms(product.name) if term in colors)
        for position, variant in enumerate(variants):
            has_color = in_name and OptionKind.COLOR in map(self._kind_of, variant.options)
            options = self._options.number((variant.options, () if has_color else in_name))
            self.offers.append((number, position, options, self._codes_length, *_terms_of_sale(variant)))
            self.codes.append(_code_lines(product.sku, "" if product.is_group else variant.sku))
            self._codes_length += len(self.codes[-1])
        self._offer_count += len(variants)

    def write_keys(self, database: sqlite3.Connection) -> None:
        for field, groups in (
            ("brand", self._brands),
            ("category", self._categories),
            ("noun", self._nouns),
            ("options", self._options),
        ):
            database.execute("INSERT INTO group_counts VALUES (?, ?)", (field, len(groups.numbers)))
            database.executemany(f"INSERT INTO keys VALUES ('{field}', ?, ?)", groups.keys())
        first_spellings: dict[tuple[str, str], str] = {}
        for facet, key, label in self._facet_values():
            first_spellings.setdefault((facet, key), label)
        rows = ((facet, key, label) for (facet, key), label in first_spellings.items())
        database.executemany("INSERT INTO facets VALUES (?, ?, ?)", rows)

    def _facet_values(self) -> Iterator[tuple[str, str, str]]:
        language = self._language
        for brand in self._brands.numbers:
            yield "brands", keys.whole(brand, language), brand
        for path in dict.fromkeys(path for paths in self._categories.numbers for path in paths):
            yield "categories", keys.whole(path, language), path
        for option in dict.fromkeys(option for options, _ in self._options.numbers for option in options):
            if self._kind_of(option) is OptionKind.SIZE:
                yield from (("sizes", keys.size(value), value) for value in option.values)
            elif self._kind_of(option) is OptionKind.COLOR:
                yield from (("colors", keys.color(value, language), value) for value in option.values)
        for name in dict.fromkeys(name for _, names in self._options.numbers for name in names):
            yield "colors", keys.color(name, language), name.title()


def _terms_of_sale(variant: Variant) -> tuple[float, float, float, float, bool, bool]:
    sale = variant.sale
    # With no sale, the period is one that no moment is in.
    starts = math.inf if not sale else sale.starts.timestamp() if sale.starts else -math.inf
    return (
        math.nan if variant.price is None else float(variant.price),
        float(sale.price) if sale else math.nan,
        starts,
        sale.ends.timestamp() if sale and sale.ends else math.inf,
        variant.compare_at is not None,
        variant.status.is_on_hand,
    )


def _code_lines(*skus: str) -> bytes:
    """Each SKU as written and without its separators."""
    forms = (form for key in map(lookup_key, filter(None, skus)) for form in (key, without_separators(key)))
    return "".join(f"{form}\n" for form in dict.fromkeys(forms) if form).encode()
