"""Masking contact details in free text, while order numbers, dates and amounts stay as they are."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

import phonenumbers

from counterhand.core.masking import mask_emails
from counterhand.core.text import clean_line, shorten
from counterhand.orders.model import COMMENT, Event, Order

MAX_MESSAGE_LENGTH = 1000
MAX_LABEL_LENGTH = 200

_DASHES = r"\-‐-―−－"
_NUMBER = re.compile(rf"(?:[+＋] ?)?[(（]?\d(?:(?:[ ()（）/{_DASHES}]{{0,3}}|[.·]| \. )\d){{5,}}")
_JOINED_BEFORE, _JOINED_AFTER = rf"(?<![\d+])(?<!\d[./{_DASHES}])", rf"(?![./{_DASHES}]?\d)"
_DAY, _MONTH, _YEAR = r"(?:[0-2]?\d|3[01])", r"(?:0?\d|1[0-2])", r"(?:19|20)\d\d"
_CLOCK = r"[0-2]?\d:[0-5]\d(?::[0-5]\d(?:\.\d{1,6})?)?(?: ?[+-][01]\d:?[0-5]\d(?![ -]?\d))?"
_DATE = (
    rf"{_YEAR}[-./]{_MONTH}[-./]{_DAY}|{_DAY}[-./]{_DAY}[-./]{_YEAR}"
    rf"|{_DAY}/{_DAY}/\d\d|{_DAY}\.{_MONTH}\.\d\d"
)
_CURRENCY = (
    r"(?:[$€£¥₹₽₴₺₪₩₫฿₱₸₦]|(?<![^\W\d])(?:(?-i:USD|EUR|GBP|RUB|BRL|JPY|CAD|AUD|CHF|CNY|INR|IDR|VND|"
    r"KRW|KZT|UAH|UZS|PLN"
    r"|CZK|HUF|SEK|NOK|DKK|MXN|COP|CLP|ARS|TRY|NGN|ZAR)|rp|kr|zł|kč|руб\w*|р\.|грн|тенге|dollars?|"
    r"euros?|pounds?"
    r"|roubles?|rubles?|reais|yen|rupees?|円|元|원)(?![^\W\d]))"
)
_SUM = r"(?:\d{1,3}(?:[ .,']\d{3}){1,3}|\d{1,10})(?:[.,]\d{1,3})?"
_DECIMAL = r"(?:(?<!\d )\d{1,3}(?: \d{3}){1,2}|\d{1,3}(?:[.,']\d{3}){1,3}|\d{1,10})[.,]\d{1,2}"
# Days, times and sums of money. None may be a piece of a longer number: 06.12.34.56.78 is a French phone.
_KEPT = re.compile(
    rf"{_JOINED_BEFORE}(?:(?:{_DATE})(?: ?[{_DASHES}] ?(?:{_DATE}))?|"
    rf"{_CLOCK}(?:[{_DASHES}]{_CLOCK})?|{_DECIMAL}"
    rf"|{_SUM}(?= ?{_CURRENCY})){_JOINED_AFTER}|(?<!\d){_CURRENCY}\.? ?{_SUM}{_JOINED_AFTER}",
    re.IGNORECASE,
)
_ORDER_WORD = r"(?:order|invoice|заказ|bestell|commande|pedido|ordine|zamówieni)\w{0,9}"
_ANNOUNCED = re.compile(
    rf"(?:\b{_ORDER_WORD}(?: (?:number|no\.?|nr\.?|id|номер))?(?: is)?:? ?[#№]? ?|(?P<sign>[#№]) ?)"
    rf"(?P<id>[^\W\d]{{0,5}}-?\d[\w-]{{0,40}})",
    re.IGNORECASE,
)
_PHONE_WORD = re.compile(
    r"(?:phone|tel|cell|mobile|fax|whatsapp|card|тел\w*|карт\w*|my)\W{0,3}$", re.IGNORECASE
)
_GROUPED_AS_CARD = re.compile(r"\d{4}([ -])\d{4}\1\d{4}\1\d{4}")
_WORD_END, _WORD_START = re.compile(r"[\w-]*$"), re.compile(r"[\w-]*")
# Stands where kept text was. Cleaned text never has it.
_BLANK = "\0"


def mask_text(
    text: str,
    country: str = "",
    tracking_numbers: Iterable[str] = (),
    is_order: Callable[[str], bool] = lambda _: False,
) -> str:
    """Replace emails, phones, card numbers and tracking numbers. A long number that could be one goes too.

    `is_order` tells whether a piece of text is the ID of one of the shop's orders.
    """
    text = _mask_tracking(mask_emails(clean_line(text)), tracking_numbers)
    if not _NUMBER.search(text):
        return text
    rest = list(text)
    for start, end in [*(kept.span() for kept in _KEPT.finditer(text)), *_order_numbers(text, is_order)]:
        rest[start:end] = _BLANK * (end - start)
    for found in reversed(list(_NUMBER.finditer("".join(rest)))):
        start, end = found.span()
        # A bracket around the whole number is the sentence's, not the number's.
        start += found[0][0] in "(（" and not re.search("[)）]", found[0])
        mask = _mask_for(text[start:end], country)
        if mask and not _is_order_number(text, start, end, is_order):
            text = text[:start] + mask + text[end:]
    return text


@lru_cache(maxsize=20_000)
def mask_label(text: str) -> str:
    """For names of goods, codes and methods, where a long number is far likelier a barcode than a phone."""
    masked = _NUMBER.sub(
        lambda found: "[phone]" if _is_dialled(found[0]) else found[0],
        mask_emails(text[: 5 * MAX_LABEL_LENGTH]),
    )
    return shorten(masked, MAX_LABEL_LENGTH)


def redacted(order: Order, country: str, is_order: Callable[[str], bool], *, keep_comments: bool) -> Order:
    """The order with its free text masked and no tracking numbers. Labels are masked as they are read."""
    tracking = [s.tracking_number for s in order.shipments if s.tracking_number not in ("", order.id)]
    return replace(
        order,
        shipments=[
            replace(
                s,
                tracking_number="",
                carrier=_mask_tracking(s.carrier, tracking),
                status=_mask_tracking(s.status, tracking),
            )
            for s in order.shipments
        ],
        events=[
            redacted_event(event, country, tracking, is_order)
            for event in order.events
            if keep_comments or event.type != COMMENT
        ],
    )


def redacted_event(
    event: Event, country: str, tracking: Iterable[str], is_order: Callable[[str], bool]
) -> Event:
    message = event.message
    if len(message) > 5 * MAX_MESSAGE_LENGTH:
        # Cut before masking to bound the work, and not through an address or a number.
        message = re.sub(r"[\d\W]{0,60}[!-~]{0,200}$", "…", message[: 5 * MAX_MESSAGE_LENGTH], count=1)
    return replace(
        event, message=shorten(mask_text(message, country, tracking, is_order), MAX_MESSAGE_LENGTH)
    )


def _mask_tracking(text: str, tracking_numbers: Iterable[str]) -> str:
    """In any letter case, and however the writer spaced it."""
    for written in tracking_numbers:
        for number in re.split(r"[,;|/?=&]", written[:500]):
            squeezed = _squeezed(number)
            if len(squeezed) >= 5 and squeezed in _squeezed(text) and re.search(r"\d", squeezed):
                pattern = rf"[ ._{_DASHES}]*".join(map(re.escape, squeezed))
                text = re.sub(rf"(?<!\d){pattern}(?!\d)", "[tracking]", text, flags=re.IGNORECASE)
    return text


def _squeezed(text: str) -> str:
    return re.sub(rf"[\s._{_DASHES}]+", "", text).lower()


def _order_numbers(text: str, is_order: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    """Where the text itself says that an order's number follows."""
    for found in _ANNOUNCED.finditer(text):
        number, (start, end) = found["id"], found.span("id")
        if found["sign"] and _PHONE_WORD.search(text[max(0, found.start() - 15) : found.start()]):
            continue
        # In "about my order 415 555 0132", the first group is no order's number.
        goes_on = re.search(r"\d-\d", number) or (
            len(number) < 4 and re.match(r"[ .]\d{3}", text[end : end + 4])
        )
        if is_order(number) or not (goes_on or _is_card(number)):
            while (
                more := re.match(rf" ?[ /] ?(\d{{{len(number)}}})(?!\d)", text[end : end + 50])
            ) and is_order(more[1]):
                end += more.end()
            yield start, end


def _is_order_number(text: str, start: int, end: int, is_order: Callable[[str], bool]) -> bool:
    """Whether the number, or the word it is a part of, is the ID of an order."""
    before, after = (
        _WORD_END.search(text[max(0, start - 40) : start]),
        _WORD_START.match(text[end : end + 40]),
    )
    return is_order(f"{before[0] if before else ''}{text[start:end]}{after[0] if after else ''}")


def _mask_for(number: str, country: str) -> str | None:
    digits = re.sub(r"\D", "", number)
    is_grouped = number != digits
    if _is_card(number):
        return "[card]"
    if len(digits) > 15:
        return "[number]"
    if len(digits) >= 7 and number[0] in "+＋":
        return "[phone]"
    if _is_local_phone(number, country, is_grouped):
        return "[phone]"
    # A customer abroad, or a shop that has not set its country.
    if is_grouped and (len(digits) >= 9 or (len(digits) >= 7 and not country)):
        return "[phone]"
    return "[number]" if len(digits) >= (10 if country else 9) else None


def _is_local_phone(number: str, country: str, is_grouped: bool) -> bool:
    if not country:
        return False
    if is_grouped and sum(map(str.isdigit, number)) >= 7:
        return phonenumbers.is_possible_number_string(number, country)
    return phonenumbers.PhoneNumberMatcher(number, country).has_next()


def _is_dialled(number: str) -> bool:
    """Written as only phones are: with a country code, an area code in brackets, or as 415-555-0132."""
    is_shaped = re.match(r"[+＋]|.{0,3}\(\d{2,5}\) ?\d|(?:1-)?\d{3}([-.])\d{3}\1\d{4}$", number)
    return bool(is_shaped) and sum(map(str.isdigit, number)) >= 9


def _is_card(number: str) -> bool:
    digits = [int(character) for character in number if character.isdecimal()]
    if not 13 <= len(digits) <= 19 or number[0] in "+＋":
        return False
    luhn = sum(digits[-1::-2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return luhn % 10 == 0 or bool(_GROUPED_AS_CARD.fullmatch(number))
