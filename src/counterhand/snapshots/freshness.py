"""Warnings about stale data, which an assistant would otherwise assume is current."""

from datetime import datetime, timedelta

from counterhand.core.notices import Notice
from counterhand.core.text import counted
from counterhand.settings.loading import Settings
from counterhand.snapshots.manifest import SnapshotKind


def format_age(age: timedelta) -> str:
    if age >= timedelta(days=2):
        return counted(age.days, "day")
    minutes = max(0, int(age.total_seconds() // 60))
    return counted(minutes // 60, "hour") if minutes >= 120 else counted(minutes, "minute")


def is_stale(data_as_of: datetime, now: datetime, after_hours: float) -> bool:
    """An `after_hours` of 0 turns the check off."""
    return 0 < after_hours < (now - data_as_of) / timedelta(hours=1)


def age_warnings(data_as_of: datetime, now: datetime, after_hours: float, consequence: str) -> list[str]:
    if not is_stale(data_as_of, now, after_hours):
        return []
    return [Notice("old_data", "import_newer", age=format_age(now - data_as_of), consequence=consequence)]


def stale_after_hours(kind: SnapshotKind, settings: Settings) -> float:
    """0 for services and pages, which do not go out of date."""
    limits = {"catalog": settings.catalog.stale_after_hours, "orders": settings.orders.stale_after_hours}
    return limits.get(kind.name, 0)
