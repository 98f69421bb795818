"""The active offers of a JSON file, without their internal fields."""

import json
import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

from counterhand.core.errors import BadValueError, CounterhandError
from counterhand.core.money import currency_code
from counterhand.core.text import and_list, clean_line, comma_list, quoted
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.json_files import read_json
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.numbers import unambiguous_text
from counterhand.ingest.sources.services_file.terms import PriceReader, read_link, read_minutes
from counterhand.snapshots.services.model import (
    ID_PATTERN,
    MAX_ID_LENGTH,
    MAX_LIST_LENGTH,
    MAX_TEXT_LENGTH,
    ServiceCatalog,
    ServiceOffer,
)

# These stay internal unless the file's "publish" lists them.
_PUBLISHABLE = ("category", "price", "duration", "booking_url")
_ALWAYS_READ = ("id", "name", "summary", "tags", "inputs", "exclusions", "active")


class FileOffers(NamedTuple):
    published: ServiceCatalog
    revision: str
    hidden: int
    internal_fields: list[str]


def is_services_file(file: SourceFile) -> bool:
    """Only the start is looked at, since a list of products may be huge. A key has a colon after it."""
    return bool(re.search(r'"services"\s*:\s*\[', file.text(4096)))


def read_offers(file: SourceFile, context: ImportContext) -> FileOffers:
    document, notes = read_json(file), context.notes
    if not isinstance(document, dict) or not isinstance(document.get("services"), list):
        raise CounterhandError(
            f'{file.name} is not a services file: it needs "business", "revision" and "services".'
        )
    entries = document["services"]
    notes.unit = "service"
    try:
        business, revision = _text(document, "business"), _text(document, "revision")
        _check_ids(entries)
        listed = _listed_fields(document)
        if "price" in listed and "currency" in document:
            context = replace(context, currency=currency_code(_text(document, "currency")))
        prices = PriceReader(lambda: (_optional(entry, "price", listed) for entry in entries), context)
        offers = [
            _with_terms(_offer(entry, place, notes), entry, listed, place, prices, context)
            for place, entry in enumerate(entries, 1)
            if _is_active(entry, place, notes)
        ]
    except BadValueError as error:
        raise CounterhandError(f"{file.name}: {error}.") from None
    if not offers:
        state = 'none has "active": true, so nothing is published' if entries else "the list is empty"
        raise CounterhandError(f"{file.name} has no services to publish: {state}.")
    published = ServiceCatalog(business=business, offers=sorted(offers, key=lambda offer: offer.id))
    internal = {clean_line(key) for entry in entries for key in entry} - {*_ALWAYS_READ, *listed}
    if unlisted := [name for name in _PUBLISHABLE if name in internal]:
        notes.about_file(
            f"Assistants are not told each service's {and_list(unlisted)}. To publish that, add this at "
            f"the top of "
            f'the file: "publish": {json.dumps([*listed, *unlisted])}'
        )
    return FileOffers(published, revision, len(entries) - len(offers), sorted(internal))


def _listed_fields(document: dict[str, Any]) -> list[str]:
    """A "publish" that is no list is one of the owner's own fields, and publishes nothing."""
    if not isinstance(written := document.get("publish"), list):
        return []
    listed = [clean_line(str(name)).lower() for name in written]
    if unknown := [quoted(name) for name in listed if name not in _PUBLISHABLE]:
        raise BadValueError(f'"publish" may list {comma_list(_PUBLISHABLE)}, and not {comma_list(unknown)}')
    return listed


def _with_terms(
    offer: ServiceOffer,
    entry: dict[str, Any],
    listed: list[str],
    place: int,
    prices: PriceReader,
    context: ImportContext,
) -> ServiceOffer:
    with context.optional("category", place):
        offer.category = _optional(entry, "category", listed) or None
    offer.price = prices.read(_optional(entry, "price", listed), place)
    with context.optional("duration", place):
        offer.duration_minutes = read_minutes(_optional(entry, "duration", listed))
    with context.optional("booking link", place):
        offer.booking_url = read_link(_optional(entry, "booking_url", listed))
    return offer


def _optional(entry: dict[str, Any], key: str, listed: list[str]) -> str:
    """Return a blank unless the field is listed and has a value."""
    if key not in listed or entry.get(key) in (None, ""):
        return ""
    return unambiguous_text(value) if isinstance(value := entry[key], Decimal) else _text(entry, key)


def _check_ids(entries: list[Any]) -> None:
    for place, entry in enumerate(entries, 1):
        if not isinstance(entry, dict):
            raise BadValueError(f"service {place} is not an object")
    uses = Counter(clean_line(str(entry["id"])) for entry in entries if "id" in entry)
    if repeated := [quoted(service_id) for service_id, count in uses.items() if count > 1]:
        raise BadValueError(f"duplicate service IDs: {comma_list(repeated)}. Give each service its own")


def _is_active(entry: dict[str, Any], place: int, notes: Notes) -> bool:
    if not isinstance(entry.get("active"), bool):
        found = f"it is {quoted(entry['active'])}" if "active" in entry else "it is missing"
        notes.about_row(place, 'hidden, because "active" is neither true nor false, without quotes', found)
    return entry.get("active") is True


def _offer(entry: dict[str, Any], place: int, notes: Notes) -> ServiceOffer:
    try:
        service_id = _text(entry, "id")
        if not re.fullmatch(ID_PATTERN, service_id) or len(service_id) > MAX_ID_LENGTH:
            raise BadValueError(
                f"the ID {quoted(service_id)} must be at most {MAX_ID_LENGTH} "
                "lower-case letters, digits and hyphens"
            )
        for key in ("inputs", "exclusions"):
            if key not in entry:
                notes.about_row(place, f'there is no "{key}" list, so an empty one is published')
        lists = {key: _texts(entry, key) for key in ("tags", "inputs", "exclusions")}
        return ServiceOffer(
            id=service_id, name=_text(entry, "name"), summary=_text(entry, "summary"), **lists
        )
    except BadValueError as error:
        raise BadValueError(f"in service {place}, {error}") from None


def _text(holder: dict[str, Any], key: str) -> str:
    value = holder.get(key)
    is_text = isinstance(value, str | int | Decimal) and not isinstance(value, bool)
    text = clean_line(str(value)) if is_text else ""
    if not 0 < len(text) <= MAX_TEXT_LENGTH:
        raise BadValueError(f'"{key}" must be text of 1 to {MAX_TEXT_LENGTH:,} characters')
    return text


def _texts(holder: dict[str, Any], key: str) -> list[str]:
    value = holder.get(key) or []
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or len(items) > MAX_LIST_LENGTH:
        raise BadValueError(f'"{key}" must be a list of at most {MAX_LIST_LENGTH} texts')
    return [_text({key: item}, key) for item in items if item != ""]
