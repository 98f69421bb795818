"""The imports in use, as the owner is shown them."""

from dataclasses import dataclass
from datetime import date, datetime, tzinfo

from counterhand.ingest.history.imports import Import
from counterhand.ingest.history.store import History


@dataclass(frozen=True)
class ListedImport:
    number: int
    at: datetime
    outlet: str
    files: list[str]
    # How many it has, whether or not other imports have them too.
    orders: int
    # The days of its first and last order, in the shop's zone. None if no order has a time.
    since: date | None
    until: date | None


def listed(history: History, each: Import, zone: tzinfo) -> ListedImport:
    with_ids = [part.number for part in each.parts if not part.sheet and not part.is_addendum]
    without_ids = [part.number for part in each.parts if part.sheet]
    (orders,) = history.select(with_ids, "count(DISTINCT key)").fetchone()
    (rows,) = history.select(without_ids, "count(*)").fetchone()
    ends = history.select(with_ids + without_ids, "min(time), max(time), min(day), max(day)").fetchone()
    days = [
        date.fromisoformat(end) if isinstance(end, str) else datetime.fromtimestamp(end, zone).date()
        for end in ends
        if end is not None
    ]
    return ListedImport(
        each.number,
        each.at,
        each.outlet,
        each.files,
        orders + rows,
        min(days, default=None),
        max(days, default=None),
    )
