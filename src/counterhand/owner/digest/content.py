"""What a digest says. Its figures are the orders server's, and its shoppers are those of `report`."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice, code_of
from counterhand.core.periods import Days, Period, TimeRange, named_range
from counterhand.core.text import shorten
from counterhand.core.wording import Wording
from counterhand.owner.digest.changes import Item, change_in_words, sales_in_words
from counterhand.owner.own_calls import Result, call, owners_access
from counterhand.owner.report.spikes import SPIKE_WINDOW
from counterhand.owner.report.summary import summarise
from counterhand.serve.orders.server import create_server
from counterhand.settings.loading import Settings
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.freshness import is_stale
from counterhand.snapshots.manifest import is_published, served_manifest
from counterhand.snapshots.orders.storage import ORDERS
from counterhand.snapshots.services.model import SERVICES

_MOST_LINES = 5
_SAID_OTHERWISE = ("old_data", "compare_outside", "compare_needs_start")
# With one of these warnings, sales of 0 would not be true.
_NO_ORDERS_KNOWN = {"outside", "no_times"}
# These wait for the owner to act. A failed payment or a cancellation is over.
_OPEN_PROBLEMS = ("double_charge", "stuck_in_delivery", "refund_not_arrived")
# A mail program would turn this into a link, and anybody can type it into a search.
_WEB_ADDRESS = re.compile(r"://|\w\.[^\W\d]{2}")


@dataclass(frozen=True)
class Section:
    # sales, problems, reorder, waiting, not_found or quiet.
    name: str
    title: str
    # Sentences, which the list of `items` follows.
    lines: list[str] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)


@dataclass(frozen=True)
class Digest:
    language: str
    subject: str
    # What the reader must know before any figure, such as that the data is old.
    cautions: list[str]
    sections: list[Section]


def has_news(home: Path) -> bool:
    return any(is_published(home, kind) for kind in (ORDERS, CATALOG, SERVICES))


async def make_digest(home: Path, settings: Settings, period: Period, now: datetime) -> Digest:
    if not has_news(home):
        raise CounterhandError(f"There is nothing to tell of in {home} yet. Run: {ORDERS.command}")
    shop = settings.shop
    span = named_range(period, now, shop.zone, shop.first_weekday)
    orders = partial(call, create_server(home, settings, lambda: now, access=owners_access()))
    return await DigestWriter(home, settings, span, now, Wording(shop.language, shop.zone), orders).digest()


def _with_cure(warning: str) -> str:
    """Last week lies outside the data when the owner's export is an old one."""
    if isinstance(warning, Notice) and warning.code == "outside":
        return warning.with_remedy("import_newer")
    return warning


class DigestWriter:
    def __init__(
        self,
        home: Path,
        settings: Settings,
        span: TimeRange,
        now: datetime,
        words: Wording,
        orders: Callable[..., Awaitable[Result]],
    ) -> None:
        """`orders` calls a tool of the orders server."""
        assert span.start
        self._home, self._settings, self._now, self._words, self._call = home, settings, now, words, orders
        self._start, self._days = span.start, Days.of(span, settings.shop.zone)
        self._cautions: list[str] = []

    async def digest(self) -> Digest:
        sections = [each async for each in self._about_orders()] if is_published(self._home, ORDERS) else []
        sections += self._about_shoppers()
        subject = self._say("subject", shop=self._settings.shop.name, days=self._words.days(self._days))
        told = [each for each in sections if each.lines or each.items]
        return Digest(self._words.language, subject, self._cautions, told or [self._section("quiet")])

    async def _about_orders(self) -> AsyncIterator[Section]:
        served = served_manifest(self._home, ORDERS)
        if served and is_stale(served.data_as_of, self._now, self._settings.orders.stale_after_hours):
            self._cautions.append(self._say("old_data", time=self._words.time(served.data_as_of.isoformat())))
        days = {"since": str(self._days.first), "until": str(self._days.last)}
        explained = await self._call("explain_change", **days)
        warnings = [each for each in explained["warnings"] if code_of(each) not in _SAID_OTHERWISE]
        self._cautions += (self._words.notice(_with_cure(each)) for each in warnings)
        for change in explained["changes"]:
            yield self._section("sales", *change_in_words(change, self._words))
        if not explained["changes"] and _NO_ORDERS_KNOWN.isdisjoint(map(code_of, warnings)):
            totals = (await self._call("sales_report", **days))["totals"]
            yield self._section("sales", [sales_in_words(each, self._words) for each in totals])
        yield await self._problems()
        yield await self._reorder()

    async def _problems(self) -> Section:
        """An order may go wrong weeks after it was placed, so those from before the range are counted too."""
        since = self._start.isoformat()
        recent, ever = [
            (await self._call("summary_stats", since=start))["signals"] for start in (since, None)
        ]
        items = []
        for cause, count in recent.items():
            if count:
                listed = await self._call("list_orders", signal=cause, since=since, limit=_MOST_LINES)
                ids = [order["id"] for order in listed["orders"]] + ["…"] * listed["truncated"]
                problem = self._say("problem", name=self._words.label("problem", cause), count=count)
                items.append(Item(f"{problem} ({', '.join(ids)})", "problem", cause))
        if earlier := sum(ever[cause] - recent[cause] for cause in _OPEN_PROBLEMS):
            items.append(Item(self._say("earlier", count=earlier)))
        return self._section("problems", items=items)

    async def _reorder(self) -> Section:
        report = await self._call("stock_report", limit=_MOST_LINES)
        lines = [
            self._say(
                "to_order",
                name=each["name"],
                stock=self._words.quantity(each["stock"], each["unit"]),
                quantity=self._words.quantity(each["suggested_quantity"], each["unit"]),
            )
            for each in report["items"]
            if each["suggested_quantity"]
        ]
        return self._section("reorder", items=self._cut(list(map(Item, lines)), report["matched_count"]))

    def _about_shoppers(self) -> Iterator[Section]:
        seen = summarise(self._home, self._settings, self._now, self._now - self._start, SPIKE_WINDOW)
        wanted = []
        for each in seen.sold_out:
            asked = max(each.searches + each.checks + each.alert_requests, each.unconfirmed)
            text = self._say("wanted", name=each.name, waiting=each.waiting, asked=asked)
            wanted.append(Item(text, "sku", each.sku))
        yield self._section("waiting", items=self._cut(wanted, seen.matched_counts["sold_out"]))
        sought = [
            Item(
                self._say("sought", text=shorten(each.query, 60), count=each.searches),
                each.server,
                each.query,
            )
            for each in seen.empty_searches
            if not _WEB_ADDRESS.search(each.query)
        ]
        yield self._section("not_found", items=self._cut(sought, len(sought)))

    def _cut(self, items: list[Item], count: int) -> list[Item]:
        more = [Item(self._say("more", count=count - _MOST_LINES))] if count > _MOST_LINES else []
        return items[:_MOST_LINES] + more

    def _section(self, name: str, lines: list[str] | None = None, items: list[Item] | None = None) -> Section:
        return Section(name, self._say(name), lines or [], items or [])

    def _say(self, name: str, /, **values: object) -> str:
        return self._words.say(name, "digest", **values)
