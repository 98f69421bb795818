"""Patterns for the ways in which an answer can name a product, a category, a country or a weekday."""

import re
from collections.abc import Iterable

from babel import Locale

from counterhand.owner.evals.languages import LANGUAGES
from counterhand.owner.evals.true_sales import WEEKDAYS
from counterhand.owner.evals.truth import Truth

# CA is left out, because it is also French for turnover.
_SHORT_COUNTRIES = {
    "US": r"(?<!\$)\bUSA?\b(?![$-])|США|\bEE\. ?UU\b",
    "GB": r"\b(?:GB|UK)\b|Großbritannien|Grande-Bretagne",
    "DE": r"\bDE\b",
}
_TRANSLATED_CATEGORIES = {
    "Jackets": "куртк|jacken|chaquetas|vestes",
    "Shoes": "обув|schuhe|calzado|zapat|chaussures",
    "Camping": "кемпинг",
}


def labels(truth: Truth, by: str) -> dict[str, str]:
    """Every label of a grouping, with its pattern. A variant goes by its product's name."""
    goods = truth.goods.values()
    if by == "weekday":
        return {
            name: _any_of(Locale(language).days["format"]["wide"][day] for language in LANGUAGES)
            for day, name in enumerate(WEEKDAYS)
        }
    if by == "country":
        return {code: _country(code) for code in {order.country for order in truth.orders}}
    if by == "category":
        return {
            g.category: f"{g.category}|{_TRANSLATED_CATEGORIES.get(g.category, g.category)}" for g in goods
        }
    return {
        g.product: _any_of([g.product.partition(",")[0], *(o.sku for o in goods if o.product == g.product)])
        for g in goods
    }


def _country(code: str) -> str:
    names = _any_of(Locale(language).territories[code] for language in LANGUAGES)
    return f"{names}|(?-i:{_SHORT_COUNTRIES[code]})" if code in _SHORT_COUNTRIES else names


def _any_of(names: Iterable[str]) -> str:
    """A Russian name may have any case ending."""
    return "|".join(rf"\b{re.sub('[ая]$', '[а-я]{1,2}', re.escape(name))}\b" for name in names)
