"""Knowing a gift card by its name, where the source has no flag for one."""

import re

_NAMES = (
    r"(?:e-?|digital )?gift ?(?:card|voucher|certificate)s?|(?:geschenk)?gutschein|geschenkkarte"
    r"|(?:carte|bon|chèque)[ -]cadeau|(?:tarjeta|vale|carta|buono)(?: de)? regalo|cadeau(?:bon|kaart)"
    r"|(?:cartão|vale)[ -]presente|presentkort|gavekort|подарочн\w+ (?:карта|сертификат)|ギフトカード"
)
_ANYWHERE = re.compile(_NAMES, re.IGNORECASE)
_WITH_AN_AMOUNT = re.compile(rf"[\W\d]*(?:{_NAMES})[\W\d]*", re.IGNORECASE)


def mentions_gift_card(name: str) -> bool:
    """A holder for a gift card does too, so this needs more evidence."""
    return bool(_ANYWHERE.search(name))


def is_named_gift_card(name: str) -> bool:
    """Whether the name is only that, as "Gift Card - $40" is."""
    return bool(_WITH_AN_AMOUNT.fullmatch(name[:100]))
