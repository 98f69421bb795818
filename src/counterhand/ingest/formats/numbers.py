"""Amounts and counts as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple

from counterhand.core.errors import BadValueError, CounterhandError
from counterhand.core.money import currency_digits, is_currency
from counterhand.core.notation import DecimalMark
from counterhand.core.notices import Notice
from counterhand.core.text import quoted_cell

_MARK_CHARACTERS = {"point": ".", "comma": ","}

# A symbol that several currencies share maps to None.
_SIGNS = {
    "€": "EUR",
    "£": "GBP",
    "₹": "INR",
    "₽": "RUB",
    "₴": "UAH",
    "₺": "TRY",
    "₪": "ILS",
    "₩": "KRW",
    "₫": "VND",
    "฿": "THB",
    "₱": "PHP",
    "ZŁ": "PLN",
    "KČ": "CZK",
    "FT": "HUF",
    "R$": "BRL",
    "US$": "USD",
    "CA$": "CAD",
    "A$": "AUD",
    "$": None,
    "¥": None,
    "KR": None,
    "RS": None,
}
_AMOUNT = re.compile(r"([^\d.,-]+\.?(?= )|[^\d.,-]*) ?([\d.,](?:[\d.,' ]*\d)?(?:E[+-]?\d\d?)?) ?(\D*)")
_PLAIN_AMOUNT = re.compile(r"[0-9]{1,12}\.[0-9]{1,2}")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,' ])(?:\d{2,3}\1)*\d{3})")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_NEGATIVE = re.compile(r"'?([^\d.,]{0,5}?)[-−] ?([^-−]{1,60})|\(([^-−]{1,60})\)|([^-−]{0,60}\d)-")
LARGEST_AMOUNT = Decimal(10) ** 13


class Amount(NamedTuple):
    value: Decimal
    currency: str | None


class AmountReader:
    """Parses the amounts of one file.

    The point in `1.234` may be a decimal mark or a thousands separator. The file's other amounts decide
    which. If they do not, the owner must specify it.
    """

    def __init__(
        self,
        every_amount: Callable[[], Iterable[str]],
        currency: str | None = None,
        decimal_mark: DecimalMark | None = None,
    ) -> None:
        self._every_amount = every_amount
        self._currency = currency
        self._given_mark = _MARK_CHARACTERS[decimal_mark] if decimal_mark else None

    def read(self, text: str, place: str) -> Amount | None:
        """Return the amount, or None for a blank. `place` names the cell, for a message about it."""
        if not text:
            return None
        if _PLAIN_AMOUNT.fullmatch(text):
            return Amount(Decimal(text), None)
        digits, currency = _split(text)
        is_ambiguous = _AMBIGUOUS.fullmatch(digits)
        if not is_ambiguous:
            return Amount(_value(digits, _decimal_mark(digits), text), currency)
        mark = self.decimal_mark
        code = currency or self._currency
        if not mark and code and currency_digits(code) == 0:
            return Amount(_value(digits, None, text), currency)
        if not mark:
            raise CounterhandError(
                Notice("unclear_decimal", "set_decimal", place=place, text=quoted_cell(text))
            )
        return Amount(_value(digits, mark if mark in digits else None, text), currency)

    def read_signed(self, text: str, place: str) -> Amount | None:
        """Like `read`, for amounts that may be negative: -5, 5-, (5) or $-5."""
        unsigned = without_minus(text)
        amount = self.read(unsigned, place)
        return amount if not amount or unsigned == text else Amount(-amount.value, amount.currency)

    @cached_property
    def decimal_mark(self) -> str | None:
        """The point or the comma. None means that neither the owner nor the file's amounts say which."""
        if self._given_mark:
            return self._given_mark
        marks = set()
        for text in self._every_amount():
            try:
                digits, _ = _split(without_minus(text))
            except BadValueError:
                continue
            if not _AMBIGUOUS.fullmatch(digits):
                marks.add(_decimal_mark(digits))
        marks.discard(None)
        return marks.pop() if len(marks) == 1 else None


def without_minus(text: str) -> str:
    match = _NEGATIVE.fullmatch(text)
    return "".join(filter(None, match.groups())) if match else text


def unambiguous_text(number: Decimal) -> str:
    """Format a number, adding a fourth decimal to one such as 1.234 so it is not read as thousands."""
    text = f"{number:f}"
    return text + "0" if len(text.partition(".")[2]) == 3 else text


def is_amount(text: str) -> bool:
    try:
        digits, _ = _split(text)
        _value(digits, _decimal_mark(digits), text)
    except BadValueError:
        return False
    return True


def is_ambiguous_count(text: str) -> bool:
    return bool(_AMBIGUOUS.fullmatch(text.strip("'()+-−")))


@lru_cache(maxsize=4096)
def read_count(text: str, decimal_mark: str | None = None) -> Decimal | None:
    """A stock count, which may be negative. None for a blank. With no `decimal_mark`, 1.200 is 1200."""
    if not text:
        return None
    plain = _normalised(text).removeprefix("'").replace("−", "-")
    match = re.fullmatch(r"([-+]?)([\d.,' ]+(?:E[+-]?\d\d?)?)|\(([\d.,]+)\)|([\d.,]+)-", plain)
    if not match:
        raise BadValueError(f"{quoted_cell(text)} is not a number")
    digits = match[2] or match[3] or match[4]
    is_grouped = (ambiguous := _AMBIGUOUS.fullmatch(digits)) and ambiguous[1] != decimal_mark
    value = _value(digits, None if is_grouped else _decimal_mark(digits), text)
    return value if match[2] and match[1] != "-" else -value


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:80]).upper().replace("’", "'").replace("\u066b", ".")


@lru_cache(maxsize=4096)
def _split(text: str) -> tuple[str, str | None]:
    """Split an amount into its digits and its currency, if it names one."""
    match = _AMOUNT.fullmatch(re.sub(r"(?<=\d)[.,]-(?!\d)", "", _normalised(text).removeprefix("'")))
    signs = [sign.strip(" .") for sign in (match[1], match[3]) if sign.strip()] if match else []
    if not match or not all(sign in _SIGNS or is_currency(sign) for sign in signs):
        raise BadValueError(f"{quoted_cell(text)} is not an amount")
    codes = [sign for sign in signs if sign not in _SIGNS] or [_SIGNS[sign] for sign in signs]
    return match[2], next(filter(None, codes), None)


def _decimal_mark(digits: str) -> str | None:
    """Return the last point or comma, or None if it repeats and so must be a thousands separator."""
    marks = re.findall("[.,]", digits)
    return marks[-1] if marks and marks.count(marks[-1]) == 1 else None


@lru_cache(maxsize=4096)
def _value(digits: str, mark: str | None, text: str) -> Decimal:
    number, _, exponent = digits.partition("E")
    whole, _, fraction = number.partition(mark) if mark else (number, "", "")
    if _GROUPED.fullmatch(whole):
        whole = re.sub(r"\D", "", whole)
    if not (whole + fraction).isdecimal():
        raise BadValueError(f"{quoted_cell(text)} is not a number")
    value = Decimal(f"{whole or 0}.{fraction or 0}E{exponent or 0}")
    if value >= LARGEST_AMOUNT:
        raise BadValueError(f"{quoted_cell(text)} is too large")
    return value
