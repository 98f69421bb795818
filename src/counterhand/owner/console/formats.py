"""Money and times as a page shows them."""

from datetime import date, datetime, tzinfo
from decimal import Decimal

from babel.numbers import format_currency

from counterhand.owner.pages.tables import Cell


def money(amount: str | float | None, currency: str) -> str:
    if amount is None:
        return "–"
    return format_currency(Decimal(str(amount)), currency, locale="en_US", decimal_quantization=False)


def money_cell(amount: str | None, currency: str) -> Cell:
    return Cell(money(amount, currency), amount or "")


def percent_cell(percent: float | None, *, is_change: bool = False) -> Cell:
    return Cell("–", "") if percent is None else Cell(f"{percent:{'+' * is_change},.1f}%", str(percent))


def local_day(moment: str, zone: tzinfo) -> date:
    return datetime.fromisoformat(moment).astimezone(zone).date()


def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def time(moment: str | datetime | None, zone: tzinfo) -> str:
    if not moment:
        return ""
    local = (datetime.fromisoformat(moment) if isinstance(moment, str) else moment).astimezone(zone)
    return f"{day(local)}, {local:%H:%M}"
