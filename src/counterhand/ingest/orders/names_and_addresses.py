"""Masking a buyer's name and address in free text, and whatever else is shaped like an address."""

import re
from typing import NamedTuple

from counterhand.core.text import without_accents

_WORD = r"[^\W\d_][\w'’.-]{0,24}"
_CAPITALISED = rf"(?-i:(?![a-zà-ÿа-я])){_WORD}"
_HOUSE = r"\d{1,5}[a-z]?(?:[/-]\d{1,4})?"
# These end a street's name in any letter case. The second list's words are also ordinary ones or initials.
_STREETS = "street|road|avenue|lane|boulevard|crescent|terrace|parkway|highway|ave|blvd|rd|ln|hwy|pkwy"
_STREETS_IF_CAPITALISED = (
    "st|dr|ct|pl|drive|court|place|way|close|circle|square|trail|row|loop|grove|gardens|hill|walk|mews|parade"
)
_SHAPES = (
    rf"{_HOUSE},?(?: (?:{_WORD}|\d+(?:st|nd|rd|th))){{1,3}} (?:{_STREETS})",
    rf"{_HOUSE},?(?: (?:{_CAPITALISED}|\d+(?:st|nd|rd|th))){{1,3}} (?:{_STREETS_IF_CAPITALISED})",
    r"(?:p\.? ?o\.? box|postfach|apt\.?|apartment|suite|flat|кв\.?) ?#?\d{1,6}[a-z]?(?![.,]?\d)",
    # Hauptstraße 12, Berliner Allee 4 and Kerkstraat 7.
    rf"(?:{_CAPITALISED} )?[\w-]{{0,30}}(?:stra(?:ß|ss)e|str\.|gasse|allee|straat|gracht|vägen|gatan)"
    rf" ?{_HOUSE}",
    rf"{_CAPITALISED}(?:weg|platz|damm|ring|ufer|laan|plein|vej) {_HOUSE}",
    # 12 rue de la Paix.
    rf"{_HOUSE}(?: bis| ter)?,? (?:rue|avenue|av\.|boulevard|bd|chemin|impasse|allée|quai"
    r"|(?:place|route)(?= (?:d[eu]s?\b|(?-i:[A-Z]))))"
    rf"(?: (?:de|du|des|la|le|les)\b)* {_WORD}(?: {_CAPITALISED}){{0,2}}",
    # Calle Mayor 5, Rua das Flores, 20 and ул. Ленина, д. 5. In English, "via" comes before a carrier.
    rf"(?:calle|c/|avenida|avda\.|av\.|paseo|plaza|carrer|rua|travessa|(?-i:Via)|viale|piazza|corso|ul\.|ул\."
    rf"|улица|проспект|пр-т|переулок|пер\.) ?{_WORD}(?: {_WORD}){{0,3}},? "
    rf"(?:д\.? ?|дом |n[º°o]\.? ?)?{_HOUSE}",
    # The postcodes of Britain, Canada and the Netherlands, and of the USA after a state or as ZIP+4.
    r"(?-i:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)",
    r"[a-z]{1,2}\d[a-z\d]? \d(?!st|nd|rd|th|am|pm)[abd-hjlnp-uw-z]{2}",
    rf"(?-i:[1-9]\d{{3}} ?[A-Z]{{2}})(?= {_CAPITALISED})",
    r"(?<=, )(?-i:(?!ID|NO)[A-Z]{2}) \d{5}(?:-\d{4})?",
    r"(?:zip|zip ?code|post ?code|postal code|plz|cep|code postal|código postal|индекс|〒)(?: is)?:? ?"
    r"\d[\d-]{2,8}\d",
)
_ADDRESS = re.compile(rf"(?<![\w#$€£.-])(?:{'|'.join(_SHAPES)})(?!\w)", re.IGNORECASE)
# A postcode that is only digits is known by the address before it: "[address], Denver 80202".
_TOWN_AND_POSTCODE = re.compile(
    rf"\[address\]\.?,?(?: {_CAPITALISED},?){{0,3}} (?:\d{{2,5}}-\d{{3,4}}|\d{{4,6}})(?![\w:/-]|[.,]\d)"
)
_ADJACENT_ADDRESSES = re.compile(rf"\[address\](?:\.?(?:,(?: {_CAPITALISED}){{1,3}})?,? \[address\])+")
_ADJACENT_NAMES = re.compile(r"(?:(?<![\w.])[A-ZÀ-ÞА-Я]\. ?)*\[name\](?:[ -](?:[A-Z]\.? )?\[name\])*")


class Contact(NamedTuple):
    """What the source says of an order's buyer. It is read only to be masked, and is never stored."""

    # Each holds one value a line, such as the billing name and the shipping name.
    names: str = ""
    addresses: str = ""


def mask_contact(text: str, contact: Contact) -> str:
    """Mask each of the buyer's address lines and each word of their name, in any letter case."""
    for line in sorted(contact.addresses.splitlines(), key=len, reverse=True):
        # A short line, such as a house number or a state's code, would match too much by itself.
        if len(line) >= 4:
            text = _masked(text, re.findall(r"\w+", line), "[address]")
    masked = text = _joined(text)
    for word in re.findall(r"[^\W\d_]{2,}", contact.names):
        # People leave accents out when they type.
        for spelling in {word, without_accents(word)}:
            masked = _masked(masked, [spelling], "[name]")
    return text if masked == text else _ADJACENT_NAMES.sub("[name]", masked)


def mask_addresses(text: str) -> str:
    return _joined(_ADDRESS.sub("[address]", text)) if re.search(r"\d", text) else text


def _joined(text: str) -> str:
    """Make one mask of an address's parts, with the town and postcode that follow them."""
    if "[address]" not in text:
        return text
    return _ADJACENT_ADDRESSES.sub("[address]", _TOWN_AND_POSTCODE.sub("[address]", text))


def mask_full_name(label: str, contact: Contact) -> str:
    """Mask the name in an item such as "Custom order for Jane Doe". One word of it may be the product's."""
    for name in contact.names.splitlines():
        if len(words := name.split()) > 1:
            label = _masked(label, words, "[name]")
    return label


def mask_name_in_code(code: str, name: str) -> str:
    """Mask a customer's name in a code such as JANEDOE10. One word may be coincidence, as in WINTER10."""
    words = [
        word for word in dict.fromkeys(re.findall(r"[^\W\d_]{3,}", name.lower())) if word in code.lower()
    ]
    if len(words) < 2:
        return code
    return re.sub(
        f"(?:{'|'.join(sorted(words, key=len, reverse=True))})+", "[name]", code, flags=re.IGNORECASE
    )


def _masked(text: str, words: list[str], mask: str) -> str:
    """Replace the phrase wherever it stands as whole words. Chinese and Japanese put no spaces around one."""
    # Compiling a pattern for every buyer would take longer than all the rest of an import.
    if not words or not all(word.casefold() in text.casefold() for word in words):
        return text
    phrase = r"\W{0,3}".join(map(re.escape, words))
    is_unspaced = re.search("[\u2e80-\ud7ff]", phrase)
    return re.sub(
        phrase if is_unspaced else rf"(?<![\w\[]){phrase}(?![\w\]])", mask, text, flags=re.IGNORECASE
    )
