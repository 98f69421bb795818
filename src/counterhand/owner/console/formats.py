"""Money, figures and times as a page shows them."""

import re
from datetime import date, datetime, tzinfo
from decimal import Decimal

from babel.numbers import format_currency

from counterhand.core.wording import Number, Wording
from counterhand.locales import FALLBACK
from counterhand.owner.pages.tables import Cell
from counterhand.snapshots.orders.metrics.definitions import Unit

_UTC_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")


class PageWording(Wording):
    """Sentences that other commands share, with amounts as the rest of a page has them."""

    def __init__(self, zone: tzinfo) -> None:
        super().__init__(FALLBACK, zone, "console")

    def money(self, amount: Number | None, currency: str, *, is_signed: bool = False) -> str:
        return money(amount, currency, is_signed=is_signed)

    def day(self, value: date | str | None) -> str:
        return day(self.local(value).date() if isinstance(value, str) else value) if value else ""

    def time(self, moment: str | None) -> str:
        return time(moment, self._zone)


def money(amount: Number | None, currency: str, *, is_signed: bool = False) -> str:
    if amount is None:
        return "–"
    sign = "+" if is_signed and Decimal(str(amount)) > 0 else ""
    return sign + format_currency(Decimal(str(amount)), currency, locale="en_US", decimal_quantization=False)


def money_cell(amount: Number | None, currency: str, *, is_signed: bool = False) -> Cell:
    return Cell(money(amount, currency, is_signed=is_signed), "" if amount is None else str(amount))


def figure_cell(value: Number | None, unit: Unit, currency: str, *, is_signed: bool = False) -> Cell:
    if unit == "money" or value is None:
        return money_cell(value, currency, is_signed=is_signed)
    number = Decimal(str(value))
    sign = "+" if is_signed and number > 0 else ""
    return Cell(f"{sign}{number.normalize():,f}{'%' if unit == 'percent' else ''}", str(value))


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


def day_cell(value: date) -> Cell:
    return Cell(day(value), iso=str(value))


def time_cell(moment: str | None, zone: tzinfo) -> Cell:
    local = moment and datetime.fromisoformat(moment).astimezone(zone)
    return Cell(time(moment, zone), iso=f"{local:%Y-%m-%d %H:%M}" if local else "")


def with_local_times(text: str, zone: tzinfo) -> str:
    """Tools write times in UTC, also within a sentence."""
    return _UTC_TIME.sub(lambda found: time(found[0], zone), text)
