"""Scanning tool results for secret fields and contact details."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from counterhand.ingest.orders.masking import mask_label, mask_text
from counterhand.ingest.orders.masking_exceptions import IsOrder

_MASK = re.compile(r"\[(?:email|phone|card)\]")
# A truncated number can no longer be recognised as a date or an order number, so it is ignored.
_CUT_NUMBER = re.compile(r"^…[\d\W]+|[\d\W]+…$")


def fields_of(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield every field at any depth with its dotted path, such as `results.sku`."""
    if isinstance(value, list):
        for item in value:
            yield from fields_of(item, path)
        return
    yield path, value
    if isinstance(value, dict):
        for name, item in value.items():
            yield from fields_of(item, f"{path}.{name}".lstrip("."))


def declared_fields(schema: dict[str, Any]) -> Iterator[str]:
    for _, node in fields_of(schema):
        if isinstance(node, dict) and isinstance(node.get("properties"), dict):
            yield from node["properties"]


def is_secret(path: str, secrets: Collection[str]) -> bool:
    # A sum of gift cards is no payment card.
    path = path.replace("gift_cards_sold", "")
    words = re.findall("[A-Z]?[a-z]+", path.rpartition(".")[2])
    return any(word.lower() in secrets or word.lower().removesuffix("s") in secrets for word in words)


def has_contact_detail(path: str, text: str, country: str, is_order: IsOrder) -> bool:
    """Whether an import would have masked the text. Only messages treat every long number as suspect."""
    if path.endswith("url"):
        return False
    if path.endswith("message"):
        text = _CUT_NUMBER.sub("", text)
        return len(_MASK.findall(mask_text(text, country, (), is_order))) > len(_MASK.findall(text))
    pieces = (text[start : start + 190] for start in range(0, len(text), 95))
    return any(len(_MASK.findall(mask_label(piece))) > len(_MASK.findall(piece)) for piece in pieces)
