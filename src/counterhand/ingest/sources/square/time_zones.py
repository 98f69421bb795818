"""The names that Square gives time zones. Most are a city's, and the rest are listed here."""

from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from counterhand.ingest.formats.tables import column_key

# For the countries in which Square takes payments.
_OTHER_NAMES = {
    "America/New_York": ("Eastern Time (US & Canada)",),
    "America/Chicago": ("Central Time (US & Canada)",),
    "America/Denver": ("Mountain Time (US & Canada)",),
    "America/Los_Angeles": ("Pacific Time (US & Canada)",),
    "America/Halifax": ("Atlantic Time (Canada)",),
    "America/Indiana/Indianapolis": ("Indiana (East)",),
    "Europe/London": ("Edinburgh",),
    "Asia/Tokyo": ("Osaka", "Sapporo"),
}


def square_zone(name: str) -> ZoneInfo | None:
    key = _zones().get(column_key(name))
    return ZoneInfo(key) if key else None


@cache
def _zones() -> dict[str, str]:
    # An abbreviation such as EST would mean no summer time here, and the shop's own zone is likelier.
    names = sorted(name for name in available_timezones() if "/" in name or name == "UTC")
    zones = {column_key(part): name for name in names for part in (name.rpartition("/")[2], name)}
    return zones | {column_key(other): name for name, others in _OTHER_NAMES.items() for other in others}
