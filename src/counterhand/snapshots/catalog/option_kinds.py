"""Telling sizes and colours from other options and words, in the languages that shops commonly use."""

import re
from enum import StrEnum
from functools import lru_cache

from counterhand.snapshots.catalog.model import Option
from counterhand.snapshots.catalog.sizes import LETTER_SIZE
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


def kind_of(option: Option, language: Language) -> OptionKind | None:
    """Go by the option's name, or where that is only "Title" or the like, by its value."""
    name = fold(option.name.lower())
    if _COLOR_NAME.search(name):
        return OptionKind.COLOR
    if _SIZE_NAME.search(name) or LETTER_SIZE.fullmatch(option.value.lower()):
        return OptionKind.SIZE
    return OptionKind.COLOR if " ".join(language.main_terms(option.value)) in basic_colors(language) else None
