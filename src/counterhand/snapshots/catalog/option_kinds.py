"""Telling sizes and colours from other options and words, in the languages that shops commonly use."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from enum import StrEnum
from functools import lru_cache

from counterhand.snapshots.catalog.model import Option, Product, Variant
from counterhand.snapshots.catalog.sizes import LETTER_SIZE, in_size_order, offered_values
from counterhand.snapshots.catalog.tokenizer import Language, fold

SIZE_WORDS = ("size", "größe", "grösse", "groesse", "taille", "pointure", "talla", "размер", "размера")
COLOR_WORDS = ("color", "colour", "farbe", "couleur", "цвет", "цвета")

_SIZE_NAME = re.compile(
    "|".join((*map(fold, SIZE_WORDS), "taglia", "tamanho", "maat", "rozmiar", "サイズ", "尺码"))
)
_COLOR_NAME = re.compile("|".join((*COLOR_WORDS, "kleur", "kolor", r"\bcor\b", "カラー", "颜色")))
# Gold and silver are left out, since they are as often what a thing is made of.
_BASIC_COLORS = {
    "en": "black white gray grey red blue navy green yellow orange pink purple brown beige",
    "de": "schwarz weiß grau rot blau grün gelb orange rosa lila braun beige",
    "es": "negro blanco gris rojo azul verde amarillo naranja rosa morado marrón beige",
    "fr": "noir blanc blanche gris rouge bleu vert jaune orange rose violet marron beige",
    "ru": "чёрный белый серый красный синий голубой зелёный жёлтый оранжевый розовый фиолетовый коричневый",
}


class OptionKind(StrEnum):
    SIZE = "size"
    COLOR = "color"


@lru_cache(maxsize=16)
def basic_colors(language: Language) -> dict[str, str]:
    """Map each basic colour's term to its word."""
    return {language.main_term(word): word for word in _BASIC_COLORS.get(language.code, "").split()}


def size_options(product: Product) -> tuple[str, ...]:
    """Return the names of the options that are sizes: by their names, or because most of their values are."""
    offered = offered_values(product.variants).items()
    return tuple(name for name, values in offered if _are_sizes(name, tuple(values)))


@lru_cache(maxsize=8192)
def _are_sizes(name: str, values: tuple[str, ...]) -> bool:
    """A lone "Medium" is as often a roast or a firmness, unless the option is Shopify's unnamed "Title"."""
    name = fold(name.lower())
    if _COLOR_NAME.search(name):
        return False
    letters = [value for value in map(str.lower, values) if LETTER_SIZE.fullmatch(value)]
    is_doubtful = letters == ["medium"] and name != "title"
    return bool(_SIZE_NAME.search(name)) or (2 * len(letters) >= max(len(values), 1) and not is_doubtful)


def by_size(product: Product, variants: Sequence[Variant]) -> list[Variant]:
    """Put each colour's sizes in order, in the places that the shop gave that colour."""
    name = next(iter(size_options(product)), None)
    order = {
        value: at for at, value in enumerate(in_size_order(offered_values(variants).get(name or "", ())))
    }

    def others(variant: Variant) -> tuple[Option, ...]:
        return tuple(option for option in variant.options if option.name != name)

    def rank(variant: Variant) -> int:
        return next((order.get(option.value, 0) for option in variant.options if option.name == name), 0)

    rows: dict[tuple[Option, ...], deque[Variant]] = defaultdict(deque)
    for variant in sorted(variants, key=rank):
        rows[others(variant)].append(variant)
    return [rows[others(variant)].popleft() for variant in variants]


def is_false_size(option: Option, sizes: Collection[str]) -> bool:
    """Whether it only reads like a size, as "Roast: Medium" does. `sizes` is from `size_options`."""
    return option.name not in sizes and bool(LETTER_SIZE.fullmatch(option.value.lower()))


@lru_cache(maxsize=8192)
def is_color(option: Option, language: Language) -> bool:
    """Go by the option's name, or where that is only "Title" or the like, by its value."""
    name = fold(option.name.lower())
    is_basic = " ".join(language.main_terms(option.value)) in basic_colors(language)
    return bool(_COLOR_NAME.search(name)) or (is_basic and not _SIZE_NAME.search(name))


def kind_of(option: Option, sizes: Collection[str], language: Language) -> OptionKind | None:
    if is_color(option, language):
        return OptionKind.COLOR
    return OptionKind.SIZE if option.name in sizes else None
