"""Which of an answer's amounts and order numbers come from nowhere.

It cannot tell whether a figure that is in the results was put to the right use.
"""

import re
from collections.abc import Iterable
from decimal import Decimal

from counterhand.core.money import is_currency
from counterhand.core.text import lookup_key
from counterhand.owner.ask.figures import Figure, figures_in, without_dates

_WORD = re.compile(r"\w+(?:-\w+)*")
# 37 orders do not vouch for $37.
_NOT_MONEY = re.compile(
    r'"(?:\w*id|sku|\w+_count|profit_orders|quantity|stock|price_per)": ?(?:"[^"]*"|[\d.]+)'
)
# Below this, a bare whole number is a count, a quantity or a list's numbering.
_LEAST_CHECKED = 100


def ungrounded(answer: str, sources: Iterable[str], this_year: int) -> list[str]:
    """`sources` are the questions, and the results as the model read them."""
    text = "\n".join(sources)
    known, amounts = _values_in(text), _values_in(_NOT_MONEY.sub("", text))
    years = {Decimal(year) for year in (this_year - 1, this_year, *re.findall(r"\b(\d{4})-\d\d\b", text))}
    words = set(_WORD.findall(lookup_key(text)))

    codes = [word for word in _WORD.findall(without_dates(answer)) if _is_code(word)]
    rest = _WORD.sub(lambda word: " | " if word[0] in codes else word[0], answer)
    invented = [code for code in codes if lookup_key(code) not in words]
    invented += [
        f.text
        for f in figures_in(rest)
        if _is_checked(f, years) and not _is_known(f, amounts if f.is_money else known)
    ]
    return list(dict.fromkeys(invented))


def _values_in(text: str) -> set[Decimal]:
    spelled = {value for figure in figures_in(text) for value in figure.values}
    return spelled | {Decimal(plain) for plain in re.findall(r"\d{1,40}(?:\.\d{1,9})?", without_dates(text))}


def _is_code(word: str) -> bool:
    """Such as the order PS-1042, but not 100g or USD1500."""
    is_amount = is_currency(word[:3]) and word[3:].isdecimal()
    return bool(re.search(r"[^\W\d_][-_]?\d", word)) and sum(map(str.isdecimal, word)) >= 3 and not is_amount


def _is_checked(figure: Figure, years: set[Decimal]) -> bool:
    if figure.is_money or figure.is_order_number:
        return True
    if figure.is_percentage:
        return False
    return not figure.text.isdecimal() or (int(figure.text) >= _LEAST_CHECKED and not figure.values & years)


def _is_known(figure: Figure, known: set[Decimal]) -> bool:
    if figure.values & known:
        return True
    # "2 250 g packs" is two numbers, and "101,102,103" may be three.
    parts = re.split("[ ,]", figure.text)
    return not figure.is_money and len(parts) > 1 and all(p.isdecimal() and int(p) in known for p in parts)
