"""A call's range in the shop's time, and the warnings that go with a range or with old data."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TypeVar

from counterhand.core.periods import TimeRange, named_range, parse_range
from counterhand.serve.gate.current_call import told
from counterhand.serve.orders.arguments import PeriodName
from counterhand.serve.orders.results import OrdersResult
from counterhand.settings.loading import Settings
from counterhand.snapshots.freshness import age_warnings
from counterhand.snapshots.orders.range_warnings import order_warnings
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.sales.outlets import outlet_warnings

Result = TypeVar("Result", bound=OrdersResult)


class ShopTimes:
    def __init__(self, settings: Settings, clock: Callable[[], datetime]) -> None:
        self.zone, self.now = settings.shop.zone, clock
        self._first_weekday = settings.shop.first_weekday
        self._stale_after_hours = settings.orders.stale_after_hours

    def range_of(
        self,
        period: PeriodName,
        start: str | None,
        end: str | None,
        names: tuple[str, str] = ("since", "until"),
    ) -> tuple[TimeRange, list[str]]:
        if period == "all_time":
            return parse_range(start, end, self.zone, names), []
        warnings = [f"The range is period={period}. The dates were ignored."] if start or end else []
        return named_range(period, self.now(), self.zone, self._first_weekday), warnings

    def range_of_orders(
        self, reader: OrdersReader, period: PeriodName, start: str | None, end: str | None
    ) -> tuple[TimeRange, list[str]]:
        span, warnings = self.range_of(period, start, end)
        warnings += order_warnings(reader, span, self.now(), self.zone)
        return span, warnings + outlet_warnings(reader, span)

    def warned(self, result: Result, warnings: Sequence[str] = ()) -> Result:
        """Add these warnings to the result, and one if its data is old."""
        old = age_warnings(result.data_as_of, self.now(), self._stale_after_hours, "Nothing later is known.")
        result.warnings += told([*warnings, *old])
        return result
