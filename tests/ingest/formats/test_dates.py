from zoneinfo import ZoneInfo

import pytest

from counterhand.core.errors import BadValueError, CounterhandError
from counterhand.ingest.formats.dates import DateReader


def reader(*dates):
    return DateReader(lambda: dates, ZoneInfo("Europe/Paris"))


@pytest.mark.parametrize(
    "text",
    ["2026-07-02", "2026-07-02 0:00:00", "2026/07/02", "02.07.2026", "2 Jul 2026", "2026-07-01T17:00-0500"],
)
def test_a_start_is_the_same_moment_in_any_spelling(text):
    assert reader().start(text, "").isoformat() == "2026-07-01T22:00:00+00:00"


@pytest.mark.parametrize("text", ["2026-07-02", "2026-07-02 23:59:59", "2026-07-02 23:59"])
def test_an_end_includes_its_whole_day(text):
    assert reader().end(text, "").isoformat() == "2026-07-02T22:00:00+00:00"


def test_other_dates_settle_day_and_month():
    assert reader("25/12/2026").start("02/07/2026 12:00", "").month == 7
    assert reader("12/25/2026").start("02/07/2026 12:00", "").month == 2


def test_an_unsettled_date_names_its_place():
    with pytest.raises(CounterhandError, match='row 4: "02/07/2026" can be read day first or month first'):
        reader("03/07/2026").start("02/07/2026", "row 4")


@pytest.mark.parametrize("text", ["soon", "4600", "July", "2026-07", "2026-02-30", "2026-07-02 10:00 EST"])
def test_no_part_of_a_date_is_made_up(text):
    with pytest.raises(BadValueError):
        reader().start(text, "")


SPELLINGS = [
    "{0}. {1}. 2026 12:00",
    "{0}. {1}. 2026. 12.00",
    "Mon {0:02}/{1:02}/2026 12:00",
    "Monday, {0}-{1}-26 12:00",
    "{0} {1} 2026 12:00",
    "{0} / {1} / 2026 12:00 PM",
    "12:00 {0:02}/{1:02}/2026",
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_no_spelling_escapes_the_files_day_order(spelling):
    text, zone = spelling.format(5, 1), ZoneInfo("Europe/Paris")
    for dates, expected in (
        (DateReader(lambda: [text], zone, "day-first"), "2026-01-05"),
        (DateReader(lambda: [text], zone, "month-first"), "2026-05-01"),
        (reader(text, spelling.format(25, 1)), "2026-01-05"),
        (reader(text, spelling.format(1, 25)), "2026-05-01"),
    ):
        assert dates.start(text, "").date().isoformat() == expected


def test_a_date_that_cannot_be_read_is_quoted():
    with pytest.raises(BadValueError, match=r'"31\. 2\. 2026" is not a date'):
        reader().start("31. 2. 2026", "")
