"""The moment at which every question is asked, and the ranges that the questions name."""

from datetime import UTC, datetime

# The first and the last day, as YYYY-MM-DD in the shop's zone.
Days = tuple[str, str]

# A Wednesday noon in the shop. The server's clock is stopped here, so a run can resume on another day.
NOW = datetime(2026, 6, 17, 18, tzinfo=UTC)
YESTERDAY = ("2026-06-16", "2026-06-16")
THIS_WEEK = ("2026-06-15", "2026-06-21")
LAST_WEEK = ("2026-06-08", "2026-06-14")
LAST_7_DAYS = ("2026-06-11", "2026-06-17")
LAST_14_DAYS = ("2026-06-04", "2026-06-17")
LAST_30_DAYS = ("2026-05-19", "2026-06-17")
JUNE = ("2026-06-01", "2026-06-30")
MAY = ("2026-05-01", "2026-05-31")
APRIL = ("2026-04-01", "2026-04-30")
