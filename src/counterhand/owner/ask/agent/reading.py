"""A tool's result as a small model is given it. On two cores, every dozen tokens cost it a second."""

import json
import re
from datetime import date, timedelta
from typing import Any

from counterhand.core.text import shorten

# The trace keeps these.
_STAMPS = ("snapshot_at", "data_as_of", "data_label")
_SAID_BY_SILENCE = {
    "warnings": [],
    "data_gaps": [],
    "groups": [],
    "truncated": False,
    "likely": False,
    "unit": "pcs",
}
_NEVER_CUT = ("signals", "money", "warnings", "data_gaps", "columns")
_LATEST_LAST = ("payments", "shipments", "events")
_SECONDS = re.compile(r"\b(\d{4}-\d\d-\d\d)T(\d\d:\d\d):\d\dZ")


def for_model(result: dict[str, Any], most_characters: int, question: str = "") -> str:
    """JSON without what says nothing. If it is too long it loses whole rows, and says so."""
    kept = _brief({name: value for name, value in result.items() if name not in _STAMPS})
    if "range" in kept:
        kept["range"] = _range_in_words(kept["range"])
    lists = {name: rows for name, rows in kept.items() if isinstance(rows, list) and name not in _NEVER_CUT}
    counts = {name: len(rows) for name, rows in lists.items()}
    # A single order has its latest rows last. Every other list starts with what matters most.
    latest_last = _LATEST_LAST if "id" in kept else ()
    while len(text := _json(kept)) > most_characters:
        spare = [name for name in lists if len(kept[name]) > 1]
        if not spare:
            break
        name = max(spare, key=lambda name: len(_json(kept[name])))
        kept[name] = kept[name][1:] if name in latest_last else kept[name][:-1]
        # The cursor would skip the rows that were cut.
        kept.pop("next_cursor", None)
        cuts = ", ".join(
            f"the {'last' if each in latest_last else 'first'} {len(kept[each])} of these {count} {each}"
            for each, count in counts.items()
            if len(kept[each]) < count
        )
        kept["truncated"] = True
        kept["cut"] = f"Only {cuts} fit here. Counts and totals are of all. Narrow the call to see others."
    # By the end of a result, a small model has lost the question. Instructions put here get recited.
    return _json(kept | {"question": shorten(question, 200)}) if question else text


def _brief(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            name: _brief(item)
            for name, item in value.items()
            if item is not None and _SAID_BY_SILENCE.get(name, ...) != item
        }
    if isinstance(value, str):
        return _SECONDS.sub(r"\1 \2Z", value)
    return [_brief(item) for item in value] if isinstance(value, list) else value


def _range_in_words(used: dict[str, str]) -> str:
    """Whole days are named inclusively, as the owner would: a model repeats an exclusive end as a day."""
    since, until = used.get("local_since"), used.get("local_until")
    ends = [f"from {since.partition('T00:00:00')[0]}"] if since else []
    if until and "T00:00:00" in until:
        ends.append(f"through {date.fromisoformat(until[:10]) - timedelta(days=1)}")
    elif until:
        ends.append(f"before {until}")
    return " ".join(ends) or "all time"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
