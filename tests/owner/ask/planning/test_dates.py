import re
from datetime import date

import pytest

from counterhand.core.periods import Days
from counterhand.owner.ask.planning.dates import DateReader

# Today is Wednesday, 2026-06-17. A day without its year is of 2026.
SAID = {
    "06-16": "en:yesterday ru:за вчера de:gestern es:ayer fr:hier en:on tuesday en:the 16th de:am 16.6.",
    "06-15": "en:day before yesterday ru:позавчера de:vorgestern es:anteayer fr:avant-hier en:2 days ago",
    "06-10": "en:last wednesday ru:в прошлую среду en:Wednesday 10 June en:last week wednesday",
    "05-06": "en:5/6 en:May 6th fr:le 6/5 es:6 de mayo de:06.05.2026 ru:6 мая en:2026-05-06 de:6. Mai",
    "05-31": "en:the last day of May en:31/5",
    "06-08 06-14": "en:last week ru:на прошлой неделе de:letzte Woche es:la semana pasada de:KW 24 "
    "fr:la semaine dernière de:Vorwoche",
    "06-01 06-07": "en:the week before last ru:позапрошлая неделя de:vorletzte Woche en:first week of June",
    "06-13 06-14": "en:last weekend ru:на выходных de:am Wochenende es:el finde fr:ce week-end",
    "06-11 06-17": "en:last 7 days en:past week ru:за неделю de:letzte sieben Tage fr:7 derniers jours",
    "05-19 06-17": "en:last thirty days es:últimos 30 días ru:за последние 30 дней en:30d",
    "06-01 06-30": "en:this month en:mtd ru:в этом месяце de:im Juni es:este mes fr:ce mois-ci",
    "05-01 05-31": "en:in may ru:в мае de:Mai 2026 es:el mes pasado fr:mois de mai en:2026-05 de:Vormonat",
    "05-01 05-15": "en:May 1-15 en:between May 1 and May 15 ru:с 1 по 15 мая de:vom 1. bis 15. Mai "
    "es:del 1 al 15 de mayo fr:du 1er au 15 mai ru:с 01.05 по 15.05 de:1.-15.5. es:primera quincena de mayo",
    "04-20 05-10": "en:April 20 to May 10 en:20 Apr - 10 May fr:entre le 20 avril et le 10 mai",
    "06-01 06-17": "en:since June 1st ru:с 1 июня de:seit 1.6. es:desde el 1 de junio fr:depuis le 1er juin",
    "04-01 06-30": "en:Q2 en:this quarter de:im 2. Quartal ru:второй квартал en:April to June",
    "2025-12-01 2025-12-31": "en:December ru:в декабре",
    "2025-11-01 02-28": "en:November to February",
    "2025-05-01 2025-05-31": "en:May last year ru:май 2025 es:mayo de 2025",
    "2025-05-01 2025-05-15": "ru:с 1 по 15 мая 2025 года ru:с 1 по 15 мая прошлого года en:May 1-15, 2025 "
    "ru:с 1 мая 2025 г. по 15 мая 2025 г. "
    "ru:с 1 мая по 15 мая 2025 г. de:vom 1. bis 15. Mai 2025 es:del 1 al 15 de mayo de 2025",
    "2025-05-01 06-17": "ru:с 1 мая 2025 года ru:с мая 2025 en:since May 2025",
    "2025-01-01 2025-12-31": "en:last year en:in 2025 fr:l'an dernier",
    "- 04-30": "en:before May en:up to April de:bis Ende April",
    "- 06-14": "en:older than 3 days",
}


def read(text, language="en", earlier=None, today=date(2026, 6, 17)):
    return DateReader(language, today, is_month_first=language == "en", earlier=earlier).read(text)


def days(written):
    ends = [None if end == "-" else date.fromisoformat(f"2026-{end}"[-10:]) for end in written.split()]
    return Days(ends[0], ends[-1])


@pytest.mark.parametrize("wanted", SAID)
def test_each_way_to_name_some_days_gives_those_days(wanted):
    phrases = re.findall(r"(\w\w):(.+?)(?= \w\w:|$)", SAID[wanted])
    found = {text: read(f"sales {text}?", language).ranges for language, text in phrases}
    assert found == {text: [days(wanted)] for _, text in phrases}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("compare May to April", ["05-01 05-31", "04-01 04-30"]),
        ("April and May 2025", ["2025-04-01 2025-04-30", "2025-05-01 2025-05-31"]),
        ("last week and the week before", ["06-08 06-14", "06-01 06-07"]),
        ("better than last week", ["06-15 06-21", "06-08 06-14"]),
        ("May vs last year", ["05-01 05-31", "2025-05-01 2025-05-31"]),
        ("last 7 days against the previous 7 days", ["06-11 06-17", "06-04 06-10"]),
        ("may I see the top 5 by day of the week, at 29.90 or #2019", []),
    ],
)
def test_ranges_that_are_compared_stay_apart(text, wanted):
    assert read(text).ranges == [days(each) for each in wanted]


def test_the_one_before_counts_back_from_the_last_question():
    assert read("and the month before?", earlier=days("03-01 03-31")).ranges == [days("02-01 02-28")]


def test_last_month_crosses_the_new_year():
    assert read("last month", today=date(2027, 1, 31)).ranges == [days("12-01 12-31")]


def test_a_german_here_is_no_french_yesterday():
    assert read("Umsatz hier", "de").ranges == []


def test_a_day_that_does_not_exist_is_not_rounded():
    with pytest.raises(ValueError, match="day"):
        read("31 June")
