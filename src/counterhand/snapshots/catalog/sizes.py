"""Which variants a shopper means by `M`, `medium`, `10` or `M / Blue`."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain, combinations, islice, product

from counterhand.core.text import lookup_key
from counterhand.snapshots.catalog.model import Option, Variant
from counterhand.snapshots.catalog.tokenizer import fold

_PART = re.compile(r"(?:(?<![\w.])[-+])?\d+(?:\.\d+)?|[^\W\d_]+|[^\w\s/,;:|()\[\]'\".\-–—]")
_LETTER_SIZES = {"small": "s", "sm": "s", "medium": "m", "med": "m", "large": "l", "lg": "l", "м": "m"}
_SPELLED_SIZE = re.compile(r"(?<![\w.])(?:([2-6]) ?-?x|((?:extra[ -]?|x[ -]?){1,6}))[ -]?(small|large|s|l)\b")
# S, M, L or another way to write one of their series, in lower case. The m of "5 m" is a unit.
LETTER_SIZE = re.compile(
    rf"{_SPELLED_SIZE.pattern}|(?<![\w.'’])(?:small|medium|large|(?<!\d )[sml])(?![\w'’])"
)
_ONE_SIZE = re.compile(r"\b(?:one[ -]?size(?: fits (?:all|most))?|o/s|osfa|osfm|default title)\b")
_NUMBER_AND_SCALE = re.compile(
    r"(?:(?:us|uk|eu|eur|au|fr|it|de|jp|italian|french|german|japanese|european|euro) ?)?"
    r"(\d+(?:[.,]\d+)?) ?(?:us|uk|eu|eur|cm|mm|in|\")?"
)
_NO_OPTIONS = frozenset({"os"})
_MAX_KEYS = 500


def size_key(text: str) -> str:
    """Return a canonical form for equivalent sizes. Numbers keep their order: 32/34 is not 34/32."""
    return _join(_parts(text))


@lru_cache(maxsize=8192)
def _parts(text: str) -> tuple[str, ...]:
    text = _ONE_SIZE.sub("os", fold(lookup_key(text)))
    text = _SPELLED_SIZE.sub(lambda m: "x" * (int(m[1]) if m[1] else m[2].count("x")) + m[3][0], text)
    text = re.sub(r"(?<=\d),(?=5\b)", ".", re.sub(r"(?<=\d) ?[x×] ?(?=\d)", " ", text))
    text = re.sub(r"(?<=\d) 1[/⁄]2$", ".5", text)
    parts = [
        _LETTER_SIZES.get(part, part)
        for part in _PART.findall(text)
        if part not in ("size", "color", "colour")
    ]
    return tuple(re.sub(r"(\.\d*[1-9])0+$|\.0+$", r"\1", part) for part in parts)


@lru_cache(maxsize=8192)
def size_keys(options: tuple[Option, ...]) -> frozenset[str]:
    """Return every size key that selects a variant: for one of its option values, several, or all."""
    if not options:
        return _NO_OPTIONS
    keys_by_option = [
        sorted({key for value in option.values for key in _alternative_keys(value)}) for option in options
    ]
    counts = sorted({1, 2, 3, len(options)} if len(options) <= 8 else {1, len(options)})
    choices = chain.from_iterable(
        product(*some) for count in counts for some in combinations(keys_by_option, count)
    )
    max_keys = _MAX_KEYS + sum(map(len, keys_by_option))
    return frozenset(_join(" ".join(choice).split()) for choice in islice(choices, max_keys))


def pick_variants(variants: Sequence[Variant], size: str) -> list[Variant]:
    """Return the variants that `size` selects. An exact match on the shop's value wins over a looser one."""
    normalisers: tuple[Callable[[str], object], ...] = (lookup_key, _parts)
    for normalise in normalisers:
        if typed := normalise(size):
            picked = [variant for variant in variants if typed in map(normalise, _names(variant))]
            if picked:
                return picked
    key = size_key(size)
    return [variant for variant in variants if key and key in size_keys(variant.options)]


def _names(variant: Variant) -> list[str]:
    return [variant.title, *(value for option in variant.options for value in option.values)]


def closest_variants(named: Variant, variants: Sequence[Variant]) -> list[Variant]:
    """Return the variants sharing the most options with `named`: given the blue S, "M" means the blue M."""
    shared = [len(set(named.options) & set(variant.options)) for variant in variants]
    most = max(shared, default=0)
    return [variant for variant, count in zip(variants, shared, strict=True) if count == most]


def offered_values(variants: Iterable[Variant]) -> dict[str, list[str]]:
    offered: dict[str, dict[str, None]] = {}
    for variant in variants:
        for option in variant.options:
            offered.setdefault(option.name, {}).update(dict.fromkeys(option.values))
    return {name: list(values) for name, values in offered.items()}


def alternatives(value: str) -> list[str]:
    """Return the sizes that one value stands for, as `S/M` and `US 8 / UK 7` do. `32/34` is one size."""
    pieces = [piece.strip() for piece in value.split("/")]
    are_sizes = all(
        LETTER_SIZE.fullmatch(piece) or (piece[:1].isalpha() and _NUMBER_AND_SCALE.fullmatch(piece))
        for piece in map(str.lower, pieces)
    )
    return [value, *pieces] if pieces[1:] and are_sizes else [value]


def _alternative_keys(value: str) -> set[str]:
    """Return a value's alternative keys: `Medium (38-40)` is also `M`, and `US 10` is also `10`."""
    keys = {size_key(value)}
    for short in alternatives(re.sub(r" ?\([^(\d]*\d.*", "", lookup_key(value))):
        number = _NUMBER_AND_SCALE.fullmatch(short)
        keys |= {size_key(short), size_key(number[1]) if number else ""}
    return keys - {""}


def _join(parts: Iterable[str]) -> str:
    return " ".join(sorted(parts, key=lambda part: "" if part[-1].isdigit() else part))


def in_size_order(values: Iterable[str]) -> list[str]:
    """Return XS, S, M, L, XL, or numbers rising. If most values are no sizes, the shop's order stands."""
    ranks = {value: _size_rank(value) for value in values}
    ranked = {value: rank for value, rank in ranks.items() if rank}
    if 2 * len(ranked) <= len(ranks):
        return list(ranks)
    patterns = [pattern for pattern, _ in ranked.values()]
    by_size = sorted(ranked, key=lambda value: (patterns.index(ranked[value][0]), ranked[value][1]))
    return [*by_size, *(value for value in ranks if value not in ranked)]


def _size_rank(value: str) -> tuple[str, list[float]] | None:
    """Numbers are compared only among values of one pattern, so "500 g" and "1 kg" are not."""
    parts = _parts(value)
    if parts and (letters := re.fullmatch(r"(x*)([sml])", parts[0])):
        return "", [("sml".index(letters[2]) - 1) * (len(letters[1]) + 1)]
    numbers = [float(part) for part in parts if re.fullmatch(r"[-+]?\d+(?:\.\d+)?", part)]
    return (" ".join(part for part in parts if part.isalpha()) + " ", numbers) if numbers else None
