"""Currency codes, rounding and minor units."""

from decimal import ROUND_HALF_UP, Decimal
from functools import cache

from babel.numbers import get_currency_precision, list_currencies

from counterhand.core.errors import CounterhandError
from counterhand.core.text import quoted

# ISO 4217 exponents other than 2. They can differ from the decimal places in daily use: the Serbian dinar has
# an exponent of 2, but is written without decimals.
_ISO_EXPONENTS = {
    **dict.fromkeys(
        [
            "BIF",
            "CLP",
            "DJF",
            "GNF",
            "ISK",
            "JPY",
            "KMF",
            "KRW",
            "PYG",
            "RWF",
            "UGX",
            "UYI",
            "VND",
            "VUV",
            "XAF",
            "XOF",
            "XPF",
        ],
        0,
    ),
    **dict.fromkeys(["BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"], 3),
    **dict.fromkeys(("CLF", "UYW"), 4),
}


@cache
def is_currency(code: str) -> bool:
    return code in list_currencies()


def currency_code(text: str) -> str:
    code = text.strip().upper()
    if not is_currency(code):
        raise CounterhandError(f"{quoted(text)} is not a currency code. Use one such as USD or EUR.")
    return code


@cache
def currency_digits(currency: str) -> int:
    return get_currency_precision(currency)


@cache
def smallest_unit(currency: str) -> Decimal:
    return Decimal(1).scaleb(-currency_digits(currency))


@cache
def currency_scale(currency: str) -> Decimal:
    """Return how many of the currency's smallest unit make one."""
    return Decimal(10 ** currency_digits(currency))


def round_to_currency(amount: Decimal, currency: str) -> Decimal:
    return amount.quantize(smallest_unit(currency), ROUND_HALF_UP)


def to_minor_units(amount: Decimal, currency: str) -> int:
    return int(amount.scaleb(_ISO_EXPONENTS.get(currency, 2)).to_integral_value(ROUND_HALF_UP))


def from_minor_units(amount: int, currency: str) -> Decimal:
    return Decimal(amount).scaleb(-_ISO_EXPONENTS.get(currency, 2))
