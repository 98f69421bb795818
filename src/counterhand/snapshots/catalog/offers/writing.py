"""Writing the offers' files."""

import math
import mmap
import sqlite3
import struct
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from msgspec import Struct

from counterhand.core.text import lookup_key
from counterhand.snapshots.catalog.codes import without_separators
from counterhand.snapshots.catalog.model import Offer, Option, Product, StockStatus, Variant
from counterhand.snapshots.catalog.offers import files, keys
from counterhand.snapshots.catalog.option_kinds import (
    OptionKind,
    basic_colors,
    is_color,
    kind_of,
    size_options,
)
from counterhand.snapshots.catalog.things import head_terms
from counterhand.snapshots.catalog.tokenizer import Language

T = TypeVar("T", bound=Hashable)

# A variant's options, the names of those that are sizes, and the colours in its product's name that stand in
# for an option.
_OptionGroup = tuple[tuple[Option, ...], tuple[str, ...], tuple[str, ...]]

# These stand in for the variants of a group whose members are all unpublished, so that it is still found.
_NO_VARIANTS, _NO_OFFERS = (Variant(""),), (Offer(StockStatus.UNKNOWN, None, None, None),)


def _row_format(fields: Sequence[tuple[str, str]]) -> struct.Struct:
    """An import writes the rows without NumPy, which takes longer to load than a small update takes."""
    codes = {"<i4": "i", "<i8": "q", "<f8": "d", "?": "?"}
    return struct.Struct("<" + "".join(codes[kind] for _, kind in fields))


_PRODUCT_ROW, _OFFER_ROW = _row_format(files.PRODUCT_FIELDS), _row_format(files.OFFER_FIELDS)


class OfferLabels(Struct, array_like=True):
    """What the offers' files take from a product's text."""

    brand: str
    categories: tuple[str, ...]
    noun: str
    created_at: float
    is_by_weight: bool
    # For each variant, its options and its lines of the codes file.
    variants: list[tuple[_OptionGroup, bytes]]


def offer_labels(product: Product, language: Language) -> OfferLabels | None:
    """Return the labels that filters test, or None for a product that is kept out of search."""
    if not product.is_searchable:
        return None
    colors, sizes, variants = basic_colors(language), size_options(product), []
    in_name = tuple([colors[term] for term in language.main_terms(product.name) if term in colors])
    for variant in product.variants or _NO_VARIANTS:
        has_color = in_name and any(is_color(each, language) for each in variant.options)
        codes = _code_lines(product.sku, "" if product.is_group else variant.sku)
        variants.append(((variant.options, sizes, () if has_color else in_name), codes))
    created_at = product.created_at.timestamp() if product.created_at else math.nan
    noun = next(iter(head_terms(product.name, language)), "")
    return OfferLabels(product.brand, product.categories, noun, created_at, bool(product.price_per), variants)


class _Groups(Generic[T]):
    """Numbers the distinct values of one field."""

    def __init__(self, keys_of: Callable[[T], Iterable[str]]) -> None:
        self._keys_of = keys_of
        self.numbers: dict[T, int] = {}

    def number(self, value: T) -> int:
        return self.numbers.setdefault(value, len(self.numbers))

    def keys(self) -> Iterator[tuple[str, int]]:
        return ((key, number) for value, number in self.numbers.items() for key in self._keys_of(value))


def replace_offers(folder: Path, offers: Mapping[int, Sequence[Offer]]) -> None:
    """Change the prices and stock of these products, in files that nothing serves yet."""
    with (
        (folder / files.PRODUCTS_FILE).open("r+b") as product_file,
        (folder / files.OFFERS_FILE).open("r+b") as offer_file,
        mmap.mmap(product_file.fileno(), 0) as products,
        mmap.mmap(offer_file.fileno(), 0) as rows,
    ):
        for number, own in offers.items():
            first, count, *labels, _ = _PRODUCT_ROW.unpack_from(products, number * _PRODUCT_ROW.size)
            if not count:
                continue
            _PRODUCT_ROW.pack_into(
                products, number * _PRODUCT_ROW.size, first, count, *labels, _any_on_hand(own)
            )
            for row, offer in enumerate(own, first):
                terms, at = _terms_of_sale(offer), row * _OFFER_ROW.size
                _OFFER_ROW.pack_into(rows, at, *_OFFER_ROW.unpack_from(rows, at)[: -len(terms)], *terms)


class OfferWriter:
    """Products are numbered from 1, as they are added. The first row of each array is a blank."""

    def __init__(self, folder: Path, language: Language) -> None:
        self._folder, self._language = folder, language
        self._brands: _Groups[str] = _Groups(partial(keys.of_brand, language=language))
        self._categories: _Groups[tuple[str, ...]] = _Groups(partial(keys.of_categories, language=language))
        self._nouns: _Groups[str] = _Groups(lambda term: [keys.word(term)])
        self._options: _Groups[_OptionGroup] = _Groups(lambda group: keys.of_options(*group, language))
        with ExitStack() as opened:
            names = (files.PRODUCTS_FILE, files.OFFERS_FILE, files.CODES_FILE)
            self._products, self._offers, self._codes = (
                opened.enter_context((folder / name).open("wb")) for name in names
            )
            self.close = opened.pop_all().close
        self._products.write(_PRODUCT_ROW.pack(0, 0, 0, 0, 0, math.nan, False, False))
        self._offers.write(bytes(_OFFER_ROW.size))
        self._number, self._offer_count, self._codes_length = 0, 1, self._codes.write(b"\n")

    def add(self, labels: OfferLabels | None, offers: Sequence[Offer | Variant]) -> None:
        self._number += 1
        if not labels:
            self._products.write(_PRODUCT_ROW.pack(self._offer_count, 0, 0, 0, 0, math.nan, False, False))
            return
        for at, ((options, codes), offer) in enumerate(
            zip(labels.variants, offers or _NO_OFFERS, strict=True)
        ):
            self._offers.write(
                _OFFER_ROW.pack(
                    self._number,
                    at,
                    self._options.number(options),
                    self._codes_length,
                    *_terms_of_sale(offer),
                )
            )
            self._codes_length += self._codes.write(codes)
        self._products.write(
            _PRODUCT_ROW.pack(
                self._offer_count,
                len(labels.variants),
                self._brands.number(labels.brand),
                self._categories.number(labels.categories),
                self._nouns.number(labels.noun),
                labels.created_at,
                labels.is_by_weight,
                _any_on_hand(offers),
            )
        )
        self._offer_count += len(labels.variants)

    def finish(self) -> None:
        with closing(sqlite3.connect(self._folder / files.KEYS_FILE)) as database:
            database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {files.TABLES}")
            self._write_keys(database)
            database.commit()

    def _write_keys(self, database: sqlite3.Connection) -> None:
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
        groups = self._options.numbers
        kinds = ((each, kind_of(each, sizes, language)) for options, sizes, _ in groups for each in options)
        for option, kind in dict.fromkeys(kinds):
            if kind is OptionKind.SIZE:
                yield from (("sizes", keys.size(value), value) for value in option.values)
            elif kind is OptionKind.COLOR:
                yield from (("colors", keys.color(value, language), value) for value in option.values)
        for name in dict.fromkeys(name for _, _, names in groups for name in names):
            yield "colors", keys.color(name, language), name.title()


def _any_on_hand(offers: Iterable[Offer | Variant]) -> bool:
    return any(offer.status.is_on_hand for offer in offers)


def _terms_of_sale(variant: Offer | Variant) -> tuple[float, float, float, float, bool, bool, bool]:
    """Return the last of `OFFER_FIELDS`, from `price` on."""
    sale = variant.sale
    # With no sale, the period is one that no moment is in.
    starts = math.inf if not sale else sale.starts.timestamp() if sale.starts else -math.inf
    return (
        math.nan if variant.price is None else float(variant.price),
        float(sale.price) if sale else math.nan,
        starts,
        sale.ends.timestamp() if sale and sale.ends else math.inf,
        variant.compare_at is not None,
        variant.status is StockStatus.OUT_OF_STOCK,
        variant.status.is_on_hand,
    )


def _code_lines(product_sku: str, sku: str) -> bytes:
    """Each SKU as written and without its separators."""
    lines: dict[str, None] = {}
    for each in (product_sku, sku):
        if each and (key := lookup_key(each)):
            lines[key] = lines[without_separators(key) or key] = None
    return "\n".join([*lines, ""]).encode()
