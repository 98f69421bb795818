"""Writing a query out, in words that parse back to it."""

from counterhand.core.wording import Wording
from counterhand.owner.ask.planning.lexicon import lexicon
from counterhand.owner.ask.planning.query import BOUNDS, CONDITIONS, Query

_CONDITION_NAMES = {condition: name for name, condition in CONDITIONS.items()}


def spelled(query: Query, words: Wording) -> str:
    """As in: Net sales by product in May 2026, country "Canada", top 5."""
    spelling = lexicon(words.language).spelling
    head = [
        ", ".join(map(spelling, (query.subject, *query.beside))),
        *(spelling(f"each {name}") for name in query.by),
    ]
    ranges = f" {words.say('versus')} ".join(map(words.days, query.ranges))
    parts = [
        " ".join(filter(None, [*head, ranges])),
        *(spelled_filter(name, value, words) for name, value in query.filters.items()),
        query.compare and spelling(query.compare),
        query.rank and f"{spelling(query.rank)} {query.limit or ''}".strip(),
    ]
    text = ", ".join(filter(None, parts))
    return text[0].upper() + text[1:]


def spelled_filter(name: str, value: str | bool, words: Wording) -> str:
    spelling = lexicon(words.language).spelling
    if condition := _CONDITION_NAMES.get((name, value)):
        return spelling(condition)
    if name in BOUNDS:
        return f"{spelling(name)} {value}"
    if name == "lead_days":
        return words.say("lead_days", count=int(value))
    label = {"order": spelling("order_number"), "text": ""}.get(name)
    text = str(value).replace('"', " ")
    return words.say("filter", name=spelling(name) if label is None else label, value=text)
