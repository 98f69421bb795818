"""Prices and durations as price lists write them: "from 180", "250-350", "$40/hr", "1h 45m"."""

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal

from counterhand.core.errors import BadValueError
from counterhand.core.money import round_to_currency
from counterhand.core.text import quoted_cell, web_url
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.numbers import is_amount
from counterhand.snapshots.services.model import ServicePrice

FROM_WORDS = (
    r"(?:start(?:s|ing) )?from|start(?:s|ing) at|ab|desde|[àa] partir de|dès|(?:a partire )?da|vanaf|от"
)
MAX_PRICE_LENGTH = 200

_PRICE = re.compile(
    rf"(?i)(?:(?P<from>{FROM_WORDS})[: ]+|(?P<at_most>up to|bis|hasta|jusqu.à|до) "
    rf")?(?P<amount>[^/+]*?\d[^/+]*?)"
    r"(?:(?: ?[-–—] ?| (?:to|bis|a|à|до) )(?P<up_to>[^/+]*?\d[^/+]*?))?(?P<and_up> ?\+| (?:and|&) up)?"
    r"(?:(?: ?/ ?| (?:per|an?|pro|por|par|за|в) )(?P<per>(?:\d+ ?)?[^\W\d][^\d/]*))?"
)
_FREE = re.compile(r"(?i)free|no charge|complimentary|kostenlos|gratis|gratuite?|бесплатно")
_HOURS = r"h|hrs?|hours?|std|stunden?|horas?|heures?|or[ae]|ч|час(?:а|ов)?"
_DURATION = re.compile(
    rf"(?i)(?:(?P<hours>\d{{1,3}}(?:[.,]\d\d?)?) ?(?:{_HOURS})\.?,? ?)?"
    r"(?:(?P<minutes>\d{1,4}) ?(?P<unit>m|mins?|minut\w*|мин\w*|')?\.?)?"
)
_CLOCK_TIME = re.compile(r"(\d\d?):([0-5]\d)(?::00)?")
# A bare number below this is as likely hours as minutes.
_FEWEST_MINUTES = 5


class PriceReader:
    """Reads the prices of one file, whose other amounts decide what the point in 1.200 is."""

    def __init__(self, every_price: Callable[[], Iterable[str]], context: ImportContext) -> None:
        self._context = context
        self._amounts = context.amounts(lambda: _amounts_in(every_price()))

    def read(self, text: str, place: int) -> ServicePrice | None:
        """What is not understood, such as "POA" or "40 short, 55 long", keeps its words and has no amount."""
        if not text:
            return None
        if len(text) > MAX_PRICE_LENGTH:
            raise BadValueError(f"a price may have {MAX_PRICE_LENGTH} characters")
        parts = _PRICE.fullmatch("0" if _FREE.fullmatch(text) else text)
        written = [parts["amount"], *filter(None, [parts["up_to"]])] if parts else []
        amounts = [
            self._amounts.read(each, f"{self._context.notes.unit} {place}")
            for each in filter(is_amount, written)
        ]
        values = [each.value for each in amounts if each]
        currency = next((each.currency for each in amounts if each and each.currency), self._context.currency)
        # Many currencies are written with $, but these are not, so it cannot mean the shop's.
        is_foreign = "$" in text and currency in ("EUR", "GBP", "CHF", "INR", "JPY", "RUB")
        if not parts or len(values) < len(written) or values != sorted(values) or is_foreign:
            if any(map(str.isdigit, text)):
                self._context.notes.about_row(
                    place, "its price is published as words only", quoted_cell(text)
                )
            return ServicePrice(text=text)
        low, *high = (f"{round_to_currency(each, currency) if currency else each:f}" for each in values)
        per = (parts["per"] or "").strip(". ") or None
        return ServicePrice(
            amount=None if parts["at_most"] else low,
            up_to=low if parts["at_most"] else next(iter(high), None),
            is_from=bool(parts["from"] or parts["and_up"]) and not high,
            per="hour" if per and re.fullmatch(f"(?i){_HOURS}", per) else per,
            currency=currency or None,
            text=text,
        )


def _amounts_in(prices: Iterable[str]) -> Iterator[str]:
    for text in prices:
        if len(text) <= MAX_PRICE_LENGTH and (parts := _PRICE.fullmatch(text)):
            yield from filter(None, (parts["amount"], parts["up_to"]))


def read_minutes(text: str, header: str = "") -> int | None:
    """A bare number is of hours if its column's header says so. Raises `BadValueError`."""
    if not text:
        return None
    if re.search(rf"(?i)\b(?:{_HOURS})\b", header) and re.fullmatch(r"[\d.,]+", text):
        text += " h"
    minutes = 0
    if clock := _CLOCK_TIME.fullmatch(text):
        minutes = 60 * int(clock[1]) + int(clock[2])
    elif parts := _DURATION.fullmatch(text):
        minutes = round(60 * Decimal((parts["hours"] or "0").replace(",", "."))) + int(parts["minutes"] or 0)
        if minutes < _FEWEST_MINUTES and not parts["unit"]:
            minutes = 0
    if not minutes:
        raise BadValueError(f'{quoted_cell(text)} is not one length of time, such as "45 min" or "1.5 h"')
    return minutes


def read_link(text: str) -> str | None:
    if text and not web_url(text):
        raise BadValueError("it does not start with https://")
    return web_url(text)
