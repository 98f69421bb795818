"""Dates as people and spreadsheets write them."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cached_property

from dateutil import parser

from counterhand.core.errors import BadValueError, CounterhandError
from counterhand.core.notation import DateOrder
from counterhand.core.notices import Notice
from counterhand.core.text import quoted_cell

# The ISO format of databases and exports. The standard library parses it 100 times faster than dateutil.
_ISO = re.compile(r"2\d{3}-\d\d-\d\d(?:[ T]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z| ?[+-]\d\d(?::?\d\d)?)?)?")
# Three numbers that are no part of a clock time, with any of the usual marks between them.
_NUMERIC_DATE = re.compile(
    r"(?<![\d:])(\d{4}|\d\d?)( ?[-./,年] ?| )(\d\d?)(?: ?[-./,月] ?| )(\d{4}|\d\d?)(?![\d:])(?:\.(?!\d)|日)?"
)
_MONTH_NAME = re.compile(r"(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)
_COMPACT_DATE = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d")
_DOTTED_CLOCK = re.compile(r"(?<= )(\d\d?)\.(\d\d)(?:\.(\d\d))?$")
_STARTS_AS_A_DATE = re.compile(
    r"(?:[^\W\d]{2,9}\.?,? |\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?,? )?"
    r"(?:\d{4}([-/.]) ?\d\d?\1 ?\d\d?(?!\d)|\d\d?([-/.]) ?\d\d?\2 ?\d\d|\d\d? \d\d? (?:19|20)\d\d"
    r"|(?:\d\d?\.?[ -][A-Za-z]{3,9}\.?,?[ -]|[A-Za-z]{3,9}\.? \d\d?,? )\d\d)"
)
_HAS_TIME = re.compile(r"\d:\d\d|T\d\d")
_ZONE_NAME = re.compile(r":\d\d\s*(?:[AP]M\s*)?(?!(?:[AP]M|UTC|GMT|Z)\b)[A-Z]{2,5}\b")
_SERIAL = re.compile(r"[345][0-9]{4}(?:[.,][0-9]{1,12})?")
_SERIAL_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
# These differ in year, month and day, so an incomplete date parses differently with each as the default.
_DEFAULT_DATES = datetime(2000, 1, 1), datetime(2004, 3, 3)  # noqa: DTZ001


def looks_like_a_date(text: str) -> bool:
    return bool(_STARTS_AS_A_DATE.match(text))


def is_serial_date(text: str) -> bool:
    """Whether it may be a spreadsheet's count of days, from 1982 to 2063: 46083.5 is noon on 2 March 2026."""
    return bool(_SERIAL.fullmatch(text))


def is_day(written: datetime) -> bool:
    """Whether a time as it was written is only a day. A workbook gives each day a time of midnight."""
    return not written.tzinfo and written.time() == time()


class DateReader:
    """Parses one file's dates, using its other dates to decide whether 01/02 is day-first."""

    def __init__(
        self,
        every_date: Callable[[], Iterable[str]],
        zone: tzinfo,
        date_order: DateOrder | None = None,
        usual_order: DateOrder | None = None,
    ) -> None:
        """`usual_order` is the platform's, which holds unless the file shows that it was saved in another."""
        self._usual_order = usual_order
        self._every_date = every_date
        self._zone = zone
        self._given_order = date_order
        self.has_assumed_zone = False

    def start(self, text: str, place: str) -> datetime | None:
        # A database's times, such as 2026-01-31 09:00:00, take this path, which saves two conversions.
        if self._zone is UTC and len(text) == 19 and text[0] == "2" and text[4:17:3] == "-- ::":
            try:
                moment = datetime.fromisoformat(text + "Z")
            except ValueError:
                moment = self._read(text, place)
            self.has_assumed_zone = True
            return moment
        return self._read(text, place).astimezone(UTC) if text else None

    def end(self, text: str, place: str) -> datetime | None:
        """Return the exclusive end of a period ending at `text`. A date alone includes its whole day."""
        if not text:
            return None
        moment = self._read(text, place)
        if not _HAS_TIME.search(text):
            moment += timedelta(days=1)
        elif (moment.hour, moment.minute) == (23, 59):
            moment = moment.replace(second=0, microsecond=0) + timedelta(minutes=1)
        return moment.astimezone(UTC)

    def _read(self, text: str, place: str) -> datetime:
        moment = self.as_written(text, place)
        if moment.tzinfo:
            return moment
        self.has_assumed_zone = True
        return moment.replace(tzinfo=self._zone)

    def as_written(self, text: str, place: str) -> datetime:
        """Return a naive datetime if the text has no offset."""
        if _ISO.fullmatch(text):
            with suppress(ValueError):
                return datetime.fromisoformat(text)
        if is_serial_date(text):
            return _SERIAL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
        try:
            if len(text) > 60 or _ZONE_NAME.search(text):
                raise ValueError(text)
            # dateutil gives GMT+3 the POSIX meaning, three hours behind.
            plain = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)", "", self._with_iso_date(" ".join(text.split()), place))
            moment, again = (parser.parse(plain, default=day) for day in _DEFAULT_DATES)
            if moment != again or not 1900 < moment.year < 9999:
                raise ValueError(text)
            moment.utcoffset()  # Raises for an offset of a day or more.
        except (ValueError, ArithmeticError):
            raise BadValueError(f"{quoted_cell(text)} is not a date such as 2026-01-31") from None
        return moment

    def _with_iso_date(self, text: str, place: str) -> str:
        """Rewrite a date of numbers as ISO, so that dateutil is never left to guess which is the day."""
        if not (match := _numeric_date(text)):
            if _MONTH_NAME.search(text) or _COMPACT_DATE.match(text):
                return text
            raise ValueError(text)
        first, second, third = map(int, match.group(1, 3, 4))
        if len(match[1]) == 4:
            day = date(first, second, third)
        else:
            year = third if len(match[4]) == 4 else parser.parserinfo().convertyear(third)
            is_day_first = self._is_day_first(match, place)
            day = date(year, second, first) if is_day_first else date(year, first, second)
        rest = _DOTTED_CLOCK.sub(lambda clock: ":".join(filter(None, clock.groups())), text[match.end() :])
        return f"{day} {text[: match.start()]} {rest.removeprefix('T')}"

    def _is_day_first(self, match: re.Match[str], place: str) -> bool:
        if own := _order_of(match):
            return own == "day-first"
        if int(match[1]) == int(match[3]) or max(int(match[1]), int(match[3])) > 12:
            return True
        given, in_file = self._given_order, self._orders_in_file
        if given and (given in in_file or not in_file):
            return given == "day-first"
        if given:
            raise CounterhandError(
                Notice("dates_do_not_fit", place=place, order=given, text=quoted_cell(*in_file.values()))
            )
        # No country writes the month first with points.
        if len(in_file) == 1 or (not in_file and "." in match[2]):
            return "month-first" not in in_file
        if self._usual_order and not in_file:
            return self._usual_order == "day-first"
        raise CounterhandError(
            Notice("unclear_date", "set_dates", place=place, text=quoted_cell(match.string))
        )

    @cached_property
    def _orders_in_file(self) -> dict[DateOrder, str]:
        """Each order that some date of the file must be in, with such a date."""
        matches = filter(None, (_numeric_date(" ".join(text[:60].split())) for text in self._every_date()))
        return {order: match[0] for match in matches if (order := _order_of(match))}


def _numeric_date(text: str) -> re.Match[str] | None:
    return None if _MONTH_NAME.search(text) else _NUMERIC_DATE.search(text)


def _order_of(match: re.Match[str]) -> DateOrder | None:
    """Return the order of day and month that a date shows. None if it shows none or starts with its year."""
    first, second = int(match[1]), int(match[3])
    if second <= 12 < first <= 31:
        return "day-first"
    return "month-first" if first <= 12 < second <= 31 else None
