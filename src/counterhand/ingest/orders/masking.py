"""Masking contact details in free text, while order numbers, dates and amounts stay as they are."""

import re
import string
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

import phonenumbers
from msgspec.structs import replace

from counterhand.core.masking import mask_emails
from counterhand.core.text import clean_line, shorten
from counterhand.ingest.orders.masking_exceptions import (
    DASHES,
    IsOrder,
    amounts,
    dates_and_times,
    is_order_number,
    labelled_order_numbers,
)
from counterhand.ingest.orders.model import Event, Order, OrderedProduct
from counterhand.ingest.orders.names_and_addresses import (
    Contact,
    mask_addresses,
    mask_contact,
    mask_full_name,
    mask_name_in_code,
)

MAX_MESSAGE_LENGTH = 1000
MAX_LABEL_LENGTH = 200
_MAX_SCANNED_LENGTH = 3 * MAX_MESSAGE_LENGTH

_NUMBER = re.compile(rf"(?:[+＋] ?)?[(（]?\d(?:(?:[ ()（）/{DASHES}]{{0,3}}|[.·]| \. )\d){{5,}}")
_DIGIT = re.compile(r"\d")
_GROUPED_AS_CARD = re.compile(r"\d{4}([ -])\d{4}\1\d{4}\1\d{4}")
_SPACING = f" ._{DASHES}"
# Not str.lower, which can change a text's length.
_LOWERCASE_WITHOUT_SPACING = str.maketrans(string.ascii_uppercase, string.ascii_lowercase, _SPACING)
# Placeholder for text that is exempt from masking. Cleaned text never contains it.
_BLANK = "\0"


def mask_text(
    text: str,
    country: str = "",
    tracking_numbers: Iterable[str] = (),
    is_order: IsOrder = lambda _: False,
) -> str:
    """Replace emails, phones, card numbers and tracking numbers, and any long number that could be one."""
    text = _mask_tracking(mask_emails(clean_line(text)), tracking_numbers)
    if not _NUMBER.search(text):
        return text
    # Each step blanks its exempt spans, so that later steps do not read two adjacent numbers as one.
    maskable = _blanked(text, dates_and_times(text))
    orders = labelled_order_numbers(maskable, is_order)
    maskable = _blanked(
        maskable, (span for span in orders if _may_be_order(text[slice(*span)], country, is_order))
    )
    maskable = _blanked(maskable, amounts(maskable))
    for found in reversed(list(_NUMBER.finditer(maskable))):
        start, end = found.span()
        # A bracket around the whole number is punctuation, so it stays outside the mask.
        start += found[0][0] in "(（" and not re.search("[)）]", found[0])
        start, end = _without_order_beside(text, start, end, is_order)
        mask = _mask_for(text[start:end], country)
        if mask and not is_order_number(text, start, end, is_order):
            text = text[:start] + mask + text[end:]
    return text


@lru_cache(maxsize=20_000)
def mask_label(text: str) -> str:
    """Mask a product name, code or method. Long numbers there are usually barcodes, so most are kept."""
    masked = _NUMBER.sub(
        lambda found: "[phone]" if _has_phone_format(found[0]) else found[0],
        mask_emails(text[: 5 * MAX_LABEL_LENGTH]),
    )
    return shorten(masked, MAX_LABEL_LENGTH)


def mask_order(order: Order, contact: Contact, country: str, is_order: IsOrder) -> None:
    """Mask the order's free text in place. Labels had their emails and phones masked when they were read."""
    if contact.names:
        order.promo_code = order.promo_code and mask_name_in_code(order.promo_code, contact.names)
        for item in order.items:
            if (
                not item.product.listed_id
                and (name := mask_full_name(item.product.name, contact)) != item.product.name
            ):
                group_name = mask_full_name(item.product.group_name, contact)
                item.product = replace(item.product, name=name, group_name=group_name)
    tracking = list({shipment.tracking_number for shipment in order.shipments} - {"", order.id})
    if len(tracking) > 1:
        tracking.sort(key=lambda number: (-len(number), number))
    parcels: dict[tuple[int, str], int] = {}
    for shipment in order.shipments:
        shipment.carrier = _mask_tracking(shipment.carrier, tracking)
        shipment.status = _mask_tracking(shipment.status, tracking)
        # A carrier's status may say who signed for the parcel, and where.
        if " " in shipment.status:
            shipment.status = mask_contact(mask_addresses(shipment.status), contact)
        shipment.parcel = parcels.setdefault((shipment.parcel, shipment.tracking_number), len(parcels))
    if order.events:
        order.events = [mask_event(event, contact, country, tracking, is_order) for event in order.events]


def mask_tracking_numbers(order: Order) -> None:
    """Clean the numbers that shoppers are shown, since a shop may have typed anything there."""
    for shipment in order.shipments:
        shipment.tracking_number = shorten(
            mask_emails(clean_line(shipment.tracking_number)), MAX_LABEL_LENGTH
        )


def mask_event(
    event: Event, contact: Contact, country: str, tracking: Iterable[str], is_order: IsOrder
) -> Event:
    masked = mask_text(event.message[:_MAX_SCANNED_LENGTH], country, tracking, is_order)
    # Shapes come first, since a street that has lost a word to a mask no longer looks like one.
    masked = mask_contact(mask_addresses(masked), contact)
    if len(event.message) > _MAX_SCANNED_LENGTH:
        # Truncation may have split an email address, and the remaining part would not be recognised.
        masked = masked[:-200] + "…"
    return Event(event.type, shorten(masked, MAX_MESSAGE_LENGTH), event.time)


def _mask_tracking(text: str, tracking_numbers: Iterable[str]) -> str:
    """Mask the tracking numbers, ignoring letter case and spacing."""
    if not _DIGIT.search(text):
        return text
    for number in chain.from_iterable(map(_tracking_keys, tracking_numbers)):
        compact = text.translate(_LOWERCASE_WITHOUT_SPACING)
        if number not in compact:
            continue
        places = [place for place, character in enumerate(text) if character not in _SPACING]
        end = len(compact)
        while (found := compact.rfind(number, 0, end)) >= 0:
            text = f"{text[: places[found]]}[tracking]{text[places[found + len(number) - 1] + 1 :]}"
            end = found
    return text


@lru_cache(maxsize=64)
def _tracking_keys(written: str) -> tuple[str, ...]:
    """Extract tracking numbers from a field, which may hold several, or a URL that contains one."""
    pieces = re.split(r"[,;|/?=&]", written[:500].translate(_LOWERCASE_WITHOUT_SPACING))
    return tuple(piece for piece in pieces if len(piece) >= 6 and re.search(r"\d", piece))


def _blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = _BLANK * (end - start)
    return "".join(characters)


def _may_be_order(number: str, country: str, is_order: IsOrder) -> bool:
    """False for a likely phone or card number: in "about my order 4155552671", the number is a phone."""
    if not number.isdecimal() or len(number) < 9 or is_order(number):
        return True
    is_phone = _is_local_phone(number, country, is_grouped=False) if country else len(number) in (10, 11)
    return not (is_phone or _is_card(number))


def _without_order_beside(text: str, start: int, end: int, is_order: IsOrder) -> tuple[int, int]:
    """Exclude an adjacent order number from a phone number's span, as in "1042 415-555-2671"."""
    number = text[start:end]
    first, last = number.partition(" ")[0], number.rpartition(" ")[2]
    for group, span in ((first, (start + len(first) + 1, end)), (last, (start, end - len(last) - 1))):
        others = sum(map(str.isdigit, number)) - len(group)
        if len(group) >= 4 and 10 <= others <= 11 and not _is_card(number) and is_order(group):
            return span
    return start, end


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
    # The customer may be abroad, or the shop may not have set its country.
    if is_grouped and (len(digits) >= 9 or (len(digits) >= 7 and not country)):
        return "[phone]"
    return "[number]" if len(digits) >= (10 if country else 9) else None


def _is_local_phone(number: str, country: str, is_grouped: bool) -> bool:
    if not country:
        return False
    if is_grouped and sum(map(str.isdigit, number)) >= 7:
        return phonenumbers.is_possible_number_string(number, country)
    return phonenumbers.PhoneNumberMatcher(number, country).has_next()


def _has_phone_format(number: str) -> bool:
    """Whether the format is unique to phones: a country code, a bracketed area code, or 415-555-0132."""
    is_shaped = re.match(r"[+＋]|.{0,3}\(\d{2,5}\) ?\d|(?:1-)?\d{3}([-.])\d{3}\1\d{4}$", number)
    return bool(is_shaped) and sum(map(str.isdigit, number)) >= 9


def _is_card(number: str) -> bool:
    digits = [int(character) for character in number if character.isdecimal()]
    if not 13 <= len(digits) <= 19 or number[0] in "+＋":
        return False
    luhn = sum(digits[-1::-2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return luhn % 10 == 0 or bool(_GROUPED_AS_CARD.fullmatch(number))


def masked_product(product: OrderedProduct) -> OrderedProduct:
    labels = ("sku", "name", "category", "group_name", "brand")
    return replace(product, **{name: mask_label(clean_line(getattr(product, name))) for name in labels})
